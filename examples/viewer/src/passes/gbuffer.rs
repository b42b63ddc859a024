//! Draws the opaque surfaces into the G-buffer, which the deferred pass then lights.

use anyhow::Result;
use uniformly::{
    Attachments, Block, Format, Gpu, Target, Uniforms,
    glam::{UVec2, Vec4},
};

use super::parts::{self, MaterialUniforms, PartBatch, SceneView};
use crate::{View, model::Vertex};

// The indices of the G-buffer's outputs. The first three hold a second value in alpha: occlusion, roughness and metalness.
pub const ALBEDO: usize = 0;
pub const NORMAL: usize = 1;
pub const EMISSION: usize = 2;
pub const MOTION: usize = 3;

#[derive(Uniforms)]
#[shader(vertex = "shaders/surface.vert", fragment = "shaders/gbuffer.frag", attributes = Vertex)]
#[uniform(external(model, previous_model, normal_matrix))]
struct Surfaces {
    view: Block<View>,
    #[uniform(flatten)]
    material: MaterialUniforms,
}

pub struct GBuffer {
    pub target: Target,
    batch: PartBatch<Surfaces>,
}

impl GBuffer {
    pub fn new(gpu: &mut Gpu, view: Block<View>) -> Result<Self> {
        let colors = &[Format::Srgba8, Format::Rgba16F, Format::Rgba16F, Format::Rg16F];
        let target = Target::with(gpu, UVec2::ZERO, Attachments { colors, depth: Some(Format::Depth32F), samples: 1 })?;
        Ok(Self { target, batch: PartBatch::new(Surfaces { view, material: MaterialUniforms::default() }) })
    }

    /// Returns how many instances it drew.
    pub fn draw(&mut self, gpu: &mut Gpu, scene_view: SceneView, size: UVec2) -> Result<usize> {
        self.target.resize(gpu, size)?;
        self.target.clear(gpu, Vec4::ZERO, 0.0)?;
        let opaque = scene_view.scene.visible_opaque(scene_view.frustum);
        parts::draw(
            gpu,
            &self.target,
            &mut self.batch,
            scene_view.scene,
            opaque,
            scene_view.state(),
            |pass, material| pass.set_material(material),
        )
    }
}
