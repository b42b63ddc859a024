//! A knot in a cage of thin struts, on a finely tiled floor: things that alias badly.

use anyhow::Result;
use uniformly::{
    Attachments, Format, Gl, Sampler2DShadow, Shader, Target, Uniforms,
    glam::{
        Mat4, Quat, UVec2, Vec3,
        camera::rh::{proj::opengl, view},
        vec3,
    },
    glow::{self, HasContext},
};

use crate::{
    mesh::Mesh,
    shapes::{self, ring},
};

const TO_SUN: Vec3 = vec3(-0.6, 0.64, 0.48);
const HAZE: Vec3 = vec3(0.5, 0.62, 0.8);

#[derive(Uniforms)]
#[shader(vertex = "src/bin/taa/mesh.vert", fragment = "src/bin/taa/lit.frag")]
struct Lit {
    view_projection: Mat4,
    eye: Vec3,
    to_sun: Vec3,
    sun_view_projection: Mat4,
    shadow_map: Sampler2DShadow,
    haze: Vec3,
    model: Mat4,
    material: Material,
}

#[derive(Uniforms)]
#[shader(vertex = "src/bin/taa/mesh.vert", fragment = "src/bin/taa/depth_only.frag")]
struct DepthOnly {
    view_projection: Mat4,
    model: Mat4,
}

#[derive(Uniforms, Clone, Copy, Default)]
struct Material {
    albedo: Vec3,
    gloss: f32,
    tiled: bool,
}

struct Object {
    mesh: Mesh,
    model: Mat4,
    material: Material,
}

pub struct Scene {
    objects: Vec<Object>,
    shader: Shader<Lit>,
}

impl Scene {
    pub fn new(gl: &mut Gl) -> Result<Self> {
        let objects = arrange(gl.glow())?;
        let sun_view_projection =
            opengl::orthographic(-4.5, 4.5, -4.5, 4.5, -8.0, 8.0) * view::look_to_mat4(Vec3::Y, -TO_SUN, Vec3::Y);
        let shader = Shader::new(Lit {
            view_projection: Mat4::IDENTITY,
            eye: Vec3::ZERO,
            to_sun: TO_SUN,
            sun_view_projection,
            // Only the camera moves, so the shadows are drawn once.
            shadow_map: draw_shadow_map(gl, &objects, sun_view_projection)?,
            haze: HAZE,
            model: Mat4::IDENTITY,
            material: Material::default(),
        });
        Ok(Self { objects, shader })
    }

    /// Fills `target` with linear light and depth.
    pub fn draw(&mut self, gl: &mut Gl, target: &Target, projection: Mat4, view: Mat4) -> Result<()> {
        begin(gl, target)?;
        self.shader.view_projection = projection * view;
        self.shader.eye = view.inverse().w_axis.truncate();
        Ok(self.shader.bound(gl, |pass| {
            for object in &self.objects {
                // The struts share a material, so of these two only the matrix is uploaded between them.
                pass.set_model(object.model);
                pass.set_material(object.material);
                pass.draw(|glow| object.mesh.draw(glow))?;
            }
            Ok(())
        })?)
    }
}

fn begin(gl: &mut Gl, target: &Target) -> Result<()> {
    target.clear(gl, HAZE.extend(1.0), 1.0)?;
    target.bind(gl)?;
    // SAFETY: the example's one context is current.
    unsafe { gl.glow().enable(glow::DEPTH_TEST) };
    Ok(())
}

fn draw_shadow_map(gl: &mut Gl, objects: &[Object], view_projection: Mat4) -> Result<Sampler2DShadow> {
    let depth_only = Attachments { depth: Some(Format::Depth24), ..Attachments::default() };
    let target = Target::with(gl, UVec2::splat(2048), depth_only)?;
    begin(gl, &target)?;
    Shader::new(DepthOnly { view_projection, model: Mat4::IDENTITY }).bound(gl, |pass| {
        objects.iter().try_for_each(|object| {
            pass.set_model(object.model);
            pass.draw(|glow| object.mesh.draw(glow))
        })
    })?;
    Ok(target.depth_sampler().shadow())
}

fn arrange(glow: &glow::Context) -> Result<Vec<Object>> {
    const STRUTS: u8 = 16;
    const CAGE_RADIUS: f32 = 2.0;
    const CAGE_HEIGHT: f32 = 2.9;
    let mut objects = Vec::new();
    let mut add = |mesh, material, scale, rotation, position| {
        objects.push(Object { mesh, model: Mat4::from_scale_rotation_translation(scale, rotation, position), material })
    };
    let paint = |albedo| Material { albedo, gloss: 1.0, tiled: false };
    let (upright, iron) = (Quat::IDENTITY, Material { gloss: 0.2, ..paint(vec3(0.015, 0.02, 0.03)) });

    add(Mesh::new(glow, &shapes::knot())?, paint(vec3(0.85, 0.13, 0.03)), Vec3::ONE, upright, Vec3::Y * 1.4);

    let (sphere, colors) = (Mesh::new(glow, &shapes::sphere())?, [vec3(0.01, 0.3, 0.38), vec3(0.9, 0.5, 0.03)]);
    for index in 0..6 {
        let radius = [0.5, 0.3, 0.4][index % 3];
        let position = ring(index as f32 / 6.0 - 0.04) * 3.0 + Vec3::Y * radius;
        add(sphere, paint(colors[index % 2]), Vec3::splat(radius), upright, position);
    }

    let (hoop, rod) = (Mesh::new(glow, &shapes::hoop(0.016))?, Mesh::new(glow, &shapes::rod())?);
    for height in [0.03, CAGE_HEIGHT] {
        add(hoop, iron, Vec3::splat(CAGE_RADIUS), upright, Vec3::Y * height);
    }
    for turns in (0..STRUTS).map(|strut| f32::from(strut) / f32::from(STRUTS)) {
        for lean in [-0.15, 0.15] {
            let foot = ring(turns) * CAGE_RADIUS;
            let span = ring(turns + lean) * CAGE_RADIUS + Vec3::Y * CAGE_HEIGHT - foot;
            add(rod, iron, vec3(0.012, span.length(), 0.012), Quat::from_rotation_arc(Vec3::Y, span.normalize()), foot);
        }
    }

    let tiles = Material { albedo: vec3(0.62, 0.6, 0.56), gloss: 0.0, tiled: true };
    add(Mesh::new(glow, &shapes::disc())?, tiles, Vec3::splat(60.0), upright, Vec3::ZERO);
    Ok(objects)
}
