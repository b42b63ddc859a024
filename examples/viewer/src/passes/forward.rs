//! Forward shading, for the surfaces that a G-buffer cannot hold: blended ones, and all of them under MSAA.

use anyhow::Result;
use uniformly::{Blending, Gpu, Sampler2D, Target, Uniforms, glam::Vec3};

use super::{
    Lights,
    parts::{self, MaterialUniforms, PartBatch, SceneView},
};
use crate::model::Vertex;

#[derive(Uniforms, Default)]
#[shader(vertex = "shaders/surface.vert", fragment = "shaders/forward.frag", attributes = Vertex)]
#[uniform(external(model, previous_model, normal_matrix))]
struct Lit {
    #[uniform(flatten)]
    lights: Lights,
    #[uniform(flatten)]
    material: MaterialUniforms,
    is_blended: bool,
    depths: Option<Sampler2D>,
}

/// The two forward passes. Each returns how many instances it drew.
pub struct Forward {
    opaque: PartBatch<Lit>,
    blended: PartBatch<Lit>,
}

impl Default for Forward {
    fn default() -> Self {
        Self {
            opaque: PartBatch::new(Lit::default()),
            blended: PartBatch::new(Lit { is_blended: true, ..Lit::default() }),
        }
    }
}

impl Forward {
    pub fn draw_opaque(
        &mut self,
        gpu: &mut Gpu,
        target: &Target,
        scene_view: SceneView,
        lights: Lights,
    ) -> Result<usize> {
        self.opaque.set_lights(lights);
        let opaque = scene_view.scene.visible_opaque(scene_view.frustum);
        parts::draw(gpu, target, &mut self.opaque, scene_view.scene, opaque, scene_view.state(), |pass, material| {
            pass.set_material(material)
        })
    }

    /// Draws the blended instances from the farthest to the nearest. If the target has no depth buffer, pass the
    /// G-buffer's as `depths`, and the shader makes the depth test itself.
    pub fn draw_blended(
        &mut self,
        gpu: &mut Gpu,
        target: &Target,
        scene_view: SceneView,
        lights: Lights,
        depths: Option<Sampler2D>,
    ) -> Result<usize> {
        let eye = lights.view.get().eye;
        let distance = |center: Vec3| center.distance_squared(eye);
        let mut sorted: Vec<_> = scene_view.scene.visible_blended(scene_view.frustum).collect();
        sorted.sort_by(|a, b| distance(b.bounds.center).total_cmp(&distance(a.bounds.center)));

        self.blended.set_lights(lights);
        self.blended.set_depths(depths);
        let state = if target.depth().is_some() {
            scene_view.state().depth_write(false)
        } else {
            scene_view.state_without_depth()
        };
        let state = state.blend(Blending::PREMULTIPLIED);
        parts::draw(gpu, target, &mut self.blended, scene_view.scene, sorted.into_iter(), state, |pass, material| {
            pass.set_material(material)
        })
    }
}
