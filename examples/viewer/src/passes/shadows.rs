//! Cascaded shadow maps.
//!
//! An edge crawls if the texels move under it. So a cascade covers a sphere, whose size no turn of the camera changes.
//! Its size is a power of two, and it moves by whole texels.

use anyhow::Result;
use uniformly::{
    Attachments, Format, Gpu, Sampler2DShadow, Target, Uniforms,
    glam::{Mat4, Quat, UVec2, Vec3, Vec3Swizzles, Vec4, uvec2},
};
use uniformly_examples::mesh::DrawState;

use super::{
    environment::Daylight,
    parts::{self, Paint, Parts},
};
use crate::{Bounds, Camera, Frustum, Scene};

#[derive(Uniforms, Clone, Copy, PartialEq)]
pub struct ShadowSettings {
    /// The most that are used. With none, there are no shadows.
    #[uniform(range = 0..=4)]
    pub cascades: u32,
    /// The side of each, in texels.
    #[uniform(range = 64..=4096)]
    pub resolution: u32,
    /// The texels between the filter's taps.
    #[uniform(range = 0.0..=2.0)]
    pub softness: f32,
    /// Less makes surfaces shadow themselves, and more parts a shadow from its caster.
    #[uniform(range = 0.0..=3.0)]
    pub bias: f32,
    /// Moves each cascade by whole texels. Without it, edges crawl as the camera moves.
    pub snap: bool,
    /// Colours the sunlight by cascade: red, green, blue and yellow.
    pub tint: bool,
}

/// What `sunlit.glsl` reads.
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
#[shader(vertex = "shaders/shadow.vert", fragment = "shaders/shadow.frag")]
#[uniform(external(model, previous_model, normal_matrix))]
struct Caster {
    cascade: Mat4,
    #[uniform(flatten)]
    paint: Paint,
}

pub struct Shadows {
    pub settings: ShadowSettings,
    pub maps: Target,
    /// How many instances the last frame drew, in all cascades.
    pub casters: usize,
    /// One for each cascade, so that each keeps its objects.
    batches: [Parts<Caster>; 4],
}

impl Shadows {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let maps = Target::with(gpu, UVec2::ZERO, Attachments { depth: Some(Format::Depth32F), ..Default::default() })?;
        let settings =
            ShadowSettings { cascades: 4, resolution: 1024, softness: 1.0, bias: 1.0, snap: true, tint: false };
        Ok(Self { settings, maps, casters: 0, batches: [(); 4].map(|()| Parts::new(Caster::default())) })
    }

    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        camera: &Camera,
        size: UVec2,
        sun: &Daylight,
    ) -> Result<Cascades> {
        let ShadowSettings { cascades, resolution, softness, bias, snap, tint } = self.settings;
        let mut drawn = Cascades {
            shadow_maps: self.maps.depth_sampler().shadow(),
            // No point is inside a cascade that is not used.
            cascades: [Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::splat(2.0)); 4],
            shadow_softness: softness,
            shadow_bias: bias,
            tints_cascades: tint,
            ..Cascades::default()
        };
        self.maps.resize(gpu, UVec2::splat(2 * resolution))?;
        self.maps.clear(gpu, Vec4::ZERO, 1.0)?;
        self.casters = 0;

        let to_sun = Quat::from_rotation_arc(sun.sun_direction, Vec3::Z);
        // The animation's bounds were sampled, so a part may pass them a little.
        let (middle, reach) = ((to_sun * scene.bounds.center).z, 1.5 * scene.bounds.radius());
        let count = if sun.sun_light == Vec3::ZERO { 0 } else { cascades };
        for (index, (center, radius)) in spheres(scene.bounds, camera, size, count).into_iter().enumerate() {
            let (center, texel) = ((to_sun * center).xy(), 2.0 * radius / resolution as f32);
            let center = if snap { (center / texel).round() * texel } else { center };
            let cascade = Mat4::from_scale(Vec3::new(radius, radius, -reach).recip())
                * Mat4::from_translation(-center.extend(middle))
                * Mat4::from_quat(to_sun);
            (drawn.cascades[index], drawn.cascade_texels[index]) = (cascade, texel);

            let corner = uvec2(index as u32 % 2, index as u32 / 2) * resolution;
            self.maps.region(corner, UVec2::splat(resolution)).bind(gpu)?;
            let (batch, casters) = (&mut self.batches[index], scene.visible(Frustum::of(cascade), false));
            batch.set_cascade(cascade);
            self.casters += parts::draw(gpu, batch, scene, casters, DrawState::OPAQUE, |pass, it| pass.set_paint(it))?;
        }
        Ok(drawn)
    }
}

/// Around slices of the view, from where the scene starts to where it ends. They stop at one that holds all of it.
fn spheres(scene: Bounds, camera: &Camera, size: UVec2, count: u32) -> Vec<(Vec3, f32)> {
    // With room for the filter, and for snapping.
    let rounded = |radius: f32| (1.05 * radius).log2().ceil().exp2();
    let (rays, distance) = (camera.rays(size), camera.eye().distance(scene.center));
    let (first, last) = ((distance - scene.radius()).max(0.3 * camera.distance), distance + scene.radius());
    let spread = (rays.x_axis + rays.y_axis).length();
    let split = |index: u32| first * (last / first).max(1.0).powf(index as f32 / count as f32);

    let mut spheres: Vec<(Vec3, f32)> = Vec::new();
    for index in 0..count {
        let (near, far) =
            (if index == 0 { (distance - scene.radius()).max(0.0) } else { split(index) }, split(index + 1));
        let depth = (0.5 * (near + far) * (1.0 + spread * spread)).min(far);
        let radius = rounded((far - depth).hypot(far * spread));
        if radius >= rounded(scene.radius()) {
            spheres.push((scene.center, rounded(scene.radius())));
            break;
        }
        spheres.push((camera.eye() + rays.z_axis * depth, radius));
    }
    spheres
}
