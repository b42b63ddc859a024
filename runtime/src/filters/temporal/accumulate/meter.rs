//! The pass that finds a frame's white.

use glam::UVec2;

use super::HALF_FLOATS;
use crate::{
    chain::Frame,
    error::Result,
    filters::temporal::{PingPong, Reprojection},
    gpu::{Gpu, Target},
    resource::Sampler2D,
    shader::Shader,
    uniform::Uniforms,
};

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/meter.frag", allow_compute)]
pub(super) struct Metering {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    past_white: Option<Sampler2D>,
    exposure_change: f32,
    white: f32,
}

/// The shader, and the white that it found for the last frame.
#[derive(Debug, Default)]
pub(super) struct Meter {
    pub shader: Shader<Metering>,
    whites: PingPong,
}

impl Meter {
    /// Returns the one texel that holds this frame's white.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        frame: &Frame,
        reprojection: Reprojection,
        exposure_change: f32,
        white: f32,
    ) -> Result<Sampler2D> {
        let metered = self.whites.advance(gpu, &frame.history, UVec2::ONE, HALF_FLOATS, |gpu, metered, past| {
            let past_white = past.map(Target::sampler);
            let values =
                Metering { frame: reprojection, color: frame.color.clone(), past_white, exposure_change, white };
            self.shader.draw_values(gpu, values, metered)
        })?;
        Ok(metered.sampler())
    }
}
