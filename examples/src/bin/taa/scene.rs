//! A knot in a cage of thin struts, on a finely tiled floor: things that alias badly. A ball flies around it.

use anyhow::Result;
use uniformly::{
    Attachments, Compare, Convention, DrawState, Format, Gpu, Mesh, Sampler2D, Sampler2DShadow, Shader, Target,
    Uniforms,
    glam::{
        Mat4, Quat, UVec2, Vec2, Vec3, Vec4,
        camera::rh::{proj::opengl, view},
        vec3,
    },
    history::{HistorySnapshot, PackedHistory},
};

use crate::shapes::{self, Corner, ring};

const TO_SUN: Vec3 = vec3(-0.6, 0.64, 0.48);
const HAZE: Vec3 = vec3(0.5, 0.62, 0.8);
const BALL_RADIUS: f32 = 0.28;

/// What the scene writes: light, motion vectors, normals, albedo and depth.
pub const OUTPUTS: Attachments = Attachments {
    colors: &[Format::Rgba16F, Format::Rg16F, Format::Rgba16F, Format::Rgba8],
    depth: Some(Format::Depth24),
    samples: 1,
};

#[derive(Uniforms)]
#[shader(vertex = "src/bin/taa/mesh.vert", fragment = "src/bin/taa/lit.frag", attributes = Corner)]
struct Lit {
    history: PackedHistory,
    convention: Convention,
    jitter: Vec2,
    eye: Vec3,
    to_sun: Vec3,
    sun_view_projection: Mat4,
    shadow_map: Sampler2DShadow,
    cloud_shade: Option<Sampler2D>,
    sun_size: f32,
    seed: u32,
    haze: Vec3,
    ball: Vec4,
    model: Mat4,
    previous_model: Mat4,
    material: Material,
}

#[derive(Uniforms)]
#[shader(vertex = "src/bin/taa/depth_only.vert", fragment = "src/bin/taa/depth_only.frag", attributes = Corner)]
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
    mesh: Mesh<Corner>,
    model: Mat4,
    previous_model: Mat4,
    material: Material,
}

pub struct Scene {
    objects: Vec<Object>,
    ball: Object,
    shader: Shader<Lit>,
}

impl Scene {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let objects = still_objects(gpu)?;
        let sun_view_projection =
            opengl::orthographic(-4.5, 4.5, -4.5, 4.5, -8.0, 8.0) * view::look_to_mat4(Vec3::Y, -TO_SUN, Vec3::Y);
        let shader = Shader::new(Lit {
            history: PackedHistory::default(),
            convention: Convention::OPENGL,
            jitter: Vec2::ZERO,
            eye: Vec3::ZERO,
            to_sun: TO_SUN,
            sun_view_projection,
            // These objects stand still, so their shadows are drawn once.
            shadow_map: draw_shadow_map(gpu, &objects, sun_view_projection)?,
            cloud_shade: None,
            sun_size: 0.0,
            seed: 0,
            haze: HAZE,
            ball: Vec4::ZERO,
            model: Mat4::IDENTITY,
            previous_model: Mat4::IDENTITY,
            material: Material::default(),
        });
        let mesh = shapes::sphere().upload(gpu)?;
        let model = ball_transform(0.0);
        let material = Material { albedo: vec3(0.25, 0.06, 0.7), gloss: 1.0, tiled: false };
        Ok(Self { objects, ball: Object { mesh, model, previous_model: model, material }, shader })
    }

    /// Moves on to the next frame. Call it once, however many cameras draw that frame.
    pub fn advance(&mut self, seconds: f32, is_noisy: bool, cloud_shade: Option<Sampler2D>) {
        self.ball.previous_model = self.ball.model;
        self.ball.model = ball_transform(seconds);
        let lit = &mut *self.shader;
        lit.ball = self.ball.model.w_axis.with_w(BALL_RADIUS);
        lit.sun_size = if is_noisy { 0.12 } else { 0.0 };
        lit.seed = lit.seed.wrapping_add(1);
        lit.cloud_shade = cloud_shade;
    }

    /// Draws the scene from the history's current camera, into a target that has the attachments of [`OUTPUTS`].
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        target: &Target,
        history: &HistorySnapshot,
        jitter: Vec2,
        eye: Vec3,
    ) -> Result<()> {
        target.clear(gpu, HAZE.extend(1.0), 1.0)?;
        let lit = &mut *self.shader;
        lit.history = history.packed();
        lit.convention = history.convention();
        lit.jitter = jitter;
        lit.eye = eye;
        Ok(self.shader.draw_meshes(gpu, target, &DrawState::default().depth(Compare::Less), |pass| {
            for object in self.objects.iter().chain([&self.ball]) {
                // The struts share a material, so between them only the matrices are uploaded.
                pass.set_model(object.model);
                pass.set_previous_model(object.previous_model);
                pass.set_material(object.material);
                pass.mesh(&object.mesh)?;
            }
            Ok(())
        })?)
    }
}

fn ball_transform(seconds: f32) -> Mat4 {
    Mat4::from_translation(ring(0.5 * seconds - 0.15) * 2.7 + Vec3::Y * 1.4)
        * Mat4::from_scale(Vec3::splat(BALL_RADIUS))
}

fn draw_shadow_map(gpu: &mut Gpu, objects: &[Object], view_projection: Mat4) -> Result<Sampler2DShadow> {
    let depth_only = Attachments { depth: Some(Format::Depth24), ..Attachments::default() };
    let target = Target::with(gpu, UVec2::splat(2048), depth_only)?;
    let mut shader = Shader::new(DepthOnly { view_projection, model: Mat4::IDENTITY });
    shader.draw_meshes(gpu, &target, &DrawState::default().depth(Compare::Less), |pass| {
        for object in objects {
            pass.set_model(object.model);
            pass.mesh(&object.mesh)?;
        }
        Ok(())
    })?;
    Ok(target.depth_sampler().shadow())
}

/// Builds everything but the flying ball: the knot, the spheres around it, the cage and the floor.
fn still_objects(gpu: &mut Gpu) -> Result<Vec<Object>> {
    const STRUTS: u8 = 16;
    const CAGE_RADIUS: f32 = 2.0;
    const CAGE_HEIGHT: f32 = 2.9;
    let mut objects = Vec::new();
    let mut add = |mesh, material, scale, rotation, position| {
        let model = Mat4::from_scale_rotation_translation(scale, rotation, position);
        objects.push(Object { mesh, model, previous_model: model, material })
    };
    let paint = |albedo| Material { albedo, gloss: 1.0, tiled: false };
    let upright = Quat::IDENTITY;
    let iron = Material { gloss: 0.2, ..paint(vec3(0.015, 0.02, 0.03)) };

    add(shapes::knot().upload(gpu)?, paint(vec3(0.85, 0.13, 0.03)), Vec3::ONE, upright, Vec3::Y * 1.4);

    let sphere = shapes::sphere().upload(gpu)?;
    let colors = [vec3(0.01, 0.3, 0.38), vec3(0.9, 0.5, 0.03)];
    for index in 0..6 {
        let radius = [0.5, 0.3, 0.4][index % 3];
        let position = ring(index as f32 / 6.0 - 0.04) * 3.0 + Vec3::Y * radius;
        add(sphere.clone(), paint(colors[index % 2]), Vec3::splat(radius), upright, position);
    }

    let hoop = shapes::hoop(0.016).upload(gpu)?;
    let rod = shapes::rod().upload(gpu)?;
    for height in [0.03, CAGE_HEIGHT] {
        add(hoop.clone(), iron, Vec3::splat(CAGE_RADIUS), upright, Vec3::Y * height);
    }
    for turns in (0..STRUTS).map(|strut| f32::from(strut) / f32::from(STRUTS)) {
        for lean in [-0.15, 0.15] {
            let foot = ring(turns) * CAGE_RADIUS;
            let span = ring(turns + lean) * CAGE_RADIUS + Vec3::Y * CAGE_HEIGHT - foot;
            add(
                rod.clone(),
                iron,
                vec3(0.012, span.length(), 0.012),
                Quat::from_rotation_arc(Vec3::Y, span.normalize()),
                foot,
            );
        }
    }

    let tiles = Material { albedo: vec3(0.62, 0.6, 0.56), gloss: 0.0, tiled: true };
    add(shapes::disc().upload(gpu)?, tiles, Vec3::splat(60.0), upright, Vec3::ZERO);
    Ok(objects)
}
