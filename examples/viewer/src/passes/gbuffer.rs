//! Draws the opaque surfaces, without light.

use anyhow::Result;
use uniformly::{
    Attachments, Block, Format, Gpu, Target, Uniforms,
    glam::{UVec2, Vec4},
};

use super::parts::{self, Paint, Parts, Sight};
use crate::View;

/// The outputs. The first three hold a second value in alpha: occlusion, roughness and metalness.
pub const ALBEDO: usize = 0;
pub const NORMAL: usize = 1;
pub const EMISSION: usize = 2;
pub const MOTION: usize = 3;

#[derive(Uniforms)]
#[shader(vertex = "shaders/surface.vert", fragment = "shaders/gbuffer.frag")]
#[uniform(external(model, previous_model, normal_matrix))]
struct Surfaces {
    view: Block<View>,
    #[uniform(flatten)]
    paint: Paint,
}

pub struct GBuffer {
    pub target: Target,
    batch: Parts<Surfaces>,
}

impl GBuffer {
    pub fn new(gpu: &mut Gpu, view: Block<View>) -> Result<Self> {
        let colors = &[Format::Srgba8, Format::Rgba16F, Format::Rgba16F, Format::Rg16F];
        let target = Target::with(gpu, UVec2::ZERO, Attachments { colors, depth: Some(Format::Depth32F), samples: 1 })?;
        Ok(Self { target, batch: Parts::new(Surfaces { view, paint: Paint::default() }) })
    }

    /// Returns how many instances it drew.
    pub fn draw(&mut self, gpu: &mut Gpu, sight: Sight, size: UVec2) -> Result<usize> {
        self.target.resize(gpu, size)?;
        self.target.clear(gpu, Vec4::ZERO, 0.0)?;
        self.target.bind(gpu)?;
        let opaque = sight.scene.visible(sight.frustum, false);
        parts::draw(gpu, &mut self.batch, sight.scene, opaque, sight.state(), |pass, paint| pass.set_paint(paint))
    }
}
