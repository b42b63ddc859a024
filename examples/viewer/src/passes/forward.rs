//! Lights surfaces as it draws them, where a G-buffer cannot hold them: those that are blended, and all under MSAA.

use anyhow::Result;
use uniformly::{Gpu, Sampler2D, Uniforms, glam::Vec3};
use uniformly_examples::mesh::{Blending, DrawState};

use super::{
    Lights,
    parts::{self, Paint, Parts, Sight},
};

#[derive(Uniforms, Default)]
#[shader(vertex = "shaders/surface.vert", fragment = "shaders/forward.frag")]
#[uniform(external(model, previous_model, normal_matrix))]
struct Lit {
    #[uniform(flatten)]
    lights: Lights,
    #[uniform(flatten)]
    paint: Paint,
    is_blended: bool,
    depths: Option<Sampler2D>,
}

/// Both draw to the target that is bound, and return how many instances they drew.
pub struct Forward {
    opaque: Parts<Lit>,
    blended: Parts<Lit>,
}

impl Default for Forward {
    fn default() -> Self {
        Self { opaque: Parts::new(Lit::default()), blended: Parts::new(Lit { is_blended: true, ..Lit::default() }) }
    }
}

impl Forward {
    pub fn draw_opaque(&mut self, gpu: &mut Gpu, sight: Sight, lights: Lights) -> Result<usize> {
        self.opaque.set_lights(lights);
        let opaque = sight.scene.visible(sight.frustum, false);
        parts::draw(gpu, &mut self.opaque, sight.scene, opaque, sight.state(), |pass, paint| pass.set_paint(paint))
    }

    /// From the farthest to the nearest. A target without depth of its own needs the G-buffer's `depths`.
    pub fn draw_blended(
        &mut self,
        gpu: &mut Gpu,
        sight: Sight,
        lights: Lights,
        depths: Option<Sampler2D>,
    ) -> Result<usize> {
        let eye = lights.view.get().eye;
        let distance = |center: Vec3| center.distance_squared(eye);
        let mut sorted: Vec<_> = sight.scene.visible(sight.frustum, true).collect();
        sorted.sort_by(|a, b| distance(b.bounds.center).total_cmp(&distance(a.bounds.center)));

        self.blended.set_lights(lights);
        self.blended.set_depths(depths);
        let state = DrawState { depth_write: false, blending: Some(Blending::Premultiplied), ..sight.state() };
        parts::draw(gpu, &mut self.blended, sight.scene, sorted.into_iter(), state, |pass, paint| pass.set_paint(paint))
    }
}
