//! Cascaded shadow maps. The four cascades are the quarters of one depth texture.
//!
//! A shadow's edge crawls if the texels move under it. So each cascade covers a sphere, whose size stays the same however
//! the camera turns. The sphere's radius is rounded up to a power of two, and its centre moves by whole texels.

use anyhow::Result;
use uniformly::{
    Attachments, Compare, DrawState, Format, Gpu, Sampler2DShadow, Target, Uniforms,
    glam::{Mat4, Quat, UVec2, Vec3, Vec3Swizzles, Vec4, uvec2},
};

use super::{
    environment::Daylight,
    parts::{self, MaterialUniforms, PartBatch},
};
use crate::{Bounds, Camera, Frustum, Scene, model::Vertex};

#[derive(Uniforms, Clone, Copy, PartialEq)]
pub struct ShadowSettings {
    /// The greatest number of cascades. With 0, there are no shadows.
    #[uniform(range = 0..=4)]
    pub cascades: u32,
    /// The side of each cascade, in texels.
    #[uniform(range = 64..=4096)]
    pub resolution: u32,
    /// The distance between the filter's taps, in texels.
    #[uniform(range = 0.0..=2.0)]
    pub softness: f32,
    /// Too little makes surfaces shadow themselves, and too much parts a shadow from its caster.
    #[uniform(range = 0.0..=3.0)]
    pub bias: f32,
    /// Moves each cascade by whole texels. Without it, edges crawl as the camera moves.
    pub snap: bool,
    /// Colours the sunlight by cascade: red, green, blue and yellow.
    pub tint: bool,
}

/// The uniforms that `sunlit.glsl` declares.
#[derive(Uniforms, Clone, Default)]
pub struct Cascades {
    shadow_maps: Sampler2DShadow,
    cascades: [Mat4; 4],
    cascade_texels: Vec4,
    shadow_softness: f32,
    shadow_bias: f32,
    tints_cascades: bool,
}

#[derive(Uniforms, Default)]
#[shader(vertex = "shaders/shadow.vert", fragment = "shaders/shadow.frag", attributes = Vertex)]
#[uniform(external(model, previous_model, normal_matrix))]
struct Caster {
    cascade: Mat4,
    #[uniform(flatten)]
    material: MaterialUniforms,
}

pub struct Shadows {
    pub settings: ShadowSettings,
    pub maps: Target,
    /// How many instances the last frame drew, summed over the cascades.
    pub casters: usize,
    /// Each cascade has its own batch, so that an instance that has not moved is not uploaded again.
    batches: [PartBatch<Caster>; 4],
}

impl Shadows {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let maps = Target::with(gpu, UVec2::ZERO, Attachments { depth: Some(Format::Depth32F), ..Default::default() })?;
        let settings =
            ShadowSettings { cascades: 4, resolution: 1024, softness: 1.0, bias: 1.0, snap: true, tint: false };
        Ok(Self { settings, maps, casters: 0, batches: [(); 4].map(|()| PartBatch::new(Caster::default())) })
    }

    /// Draws the shadow maps, and returns the uniforms for sampling them.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        camera: &Camera,
        size: UVec2,
        sun: &Daylight,
    ) -> Result<Cascades> {
        let ShadowSettings { cascades, resolution, softness, bias, snap, tint } = self.settings;
        let mut uniforms = Cascades {
            shadow_maps: self.maps.depth_sampler().shadow(),
            // This matrix maps every point outside the cascade, so the shader passes over those that are not used.
            cascades: [Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::splat(2.0)); 4],
            shadow_softness: softness,
            shadow_bias: bias,
            tints_cascades: tint,
            ..Cascades::default()
        };
        self.maps.resize(gpu, UVec2::splat(2 * resolution))?;
        self.maps.clear(gpu, Vec4::ZERO, 1.0)?;
        self.casters = 0;

        let to_sun_space = Quat::from_rotation_arc(sun.sun_direction, Vec3::Z);
        let middle_depth = (to_sun_space * scene.bounds.center).z;
        // The scene's bounds come from samples of its animation, so a part may reach a little beyond them.
        let half_depth = 1.5 * scene.bounds.radius();
        let count = if sun.sun_light == Vec3::ZERO { 0 } else { cascades };
        for (index, Sphere { center, radius }) in
            cascade_spheres(scene.bounds, camera, size, count).into_iter().enumerate()
        {
            let center = (to_sun_space * center).xy();
            let texel = 2.0 * radius / resolution as f32;
            let center = if snap { (center / texel).round() * texel } else { center };
            let cascade = Mat4::from_scale(Vec3::new(radius, radius, -half_depth).recip())
                * Mat4::from_translation(-center.extend(middle_depth))
                * Mat4::from_quat(to_sun_space);
            uniforms.cascades[index] = cascade;
            uniforms.cascade_texels[index] = texel;

            let corner = uvec2(index as u32 % 2, index as u32 / 2) * resolution;
            let map = self.maps.region(corner, UVec2::splat(resolution));
            let batch = &mut self.batches[index];
            let casters = scene.visible_opaque(Frustum::of(cascade));
            batch.set_cascade(cascade);
            let state = DrawState::default().depth(Compare::Less);
            let instance_count =
                parts::draw(gpu, &map, batch, scene, casters, state, |pass, material| pass.set_material(material))?;
            self.casters += instance_count;
        }
        Ok(uniforms)
    }
}

struct Sphere {
    center: Vec3,
    radius: f32,
}

/// Cuts the part of the view that the scene fills into `count` slices, and returns a sphere around each, nearest first.
///
/// The list ends early at a sphere that would be as large as the whole scene.
fn cascade_spheres(scene: Bounds, camera: &Camera, size: UVec2, count: u32) -> Vec<Sphere> {
    // The extra 5% is room for the filter's taps, and for snapping to texels.
    let rounded = |radius: f32| (1.05 * radius).log2().ceil().exp2();
    let rays = camera.rays(size);
    // This is how far a corner of the view lies from its axis, at a distance of 1.
    let spread = (rays.x_axis + rays.y_axis).length();

    // The splits between the slices grow by a constant factor, as the size of a pixel does.
    let distance = camera.eye().distance(scene.center);
    let first = (distance - scene.radius()).max(0.3 * camera.distance);
    let last = distance + scene.radius();
    let split = |index: u32| first * (last / first).max(1.0).powf(index as f32 / count as f32);

    let mut spheres = Vec::new();
    for index in 0..count {
        let near = if index == 0 { (distance - scene.radius()).max(0.0) } else { split(index) };
        let far = split(index + 1);
        // At this depth on the axis, the slice's near corners and its far corners are equally far away.
        let depth = (0.5 * (near + far) * (1.0 + spread * spread)).min(far);
        let radius = rounded((far - depth).hypot(far * spread));
        if radius >= rounded(scene.radius()) {
            spheres.push(Sphere { center: scene.center, radius: rounded(scene.radius()) });
            break;
        }
        spheres.push(Sphere { center: camera.eye() + rays.z_axis * depth, radius });
    }
    spheres
}
