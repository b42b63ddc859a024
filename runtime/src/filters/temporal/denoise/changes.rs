//! The passes that look for changes of light in blocks of pixels.

use super::Reprojected;
use crate::{
    chain::ChainContext,
    error::Result,
    filters::temporal::{PingPong, Reprojection},
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D},
    shader::Shader,
    uniform::Uniforms,
};

/// The side of a block, in pixels. `blocks.glsl` has the same.
const BLOCK_WIDTH: u32 = 4;

/// The outputs of `gather`.
const GATHERED_FORMATS: &[Format] = &[Format::Rgba16F; 2];
const RESIDUALS: usize = 0;
const STATISTICS: usize = 1;

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/gather.frag", allow_compute)]
pub(super) struct Gather {
    #[uniform(flatten)]
    pub frame: Reprojection,
    #[uniform(flatten)]
    pub reprojected: Reprojected,
    pub materials: Sampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/detect.frag", allow_compute)]
struct Detect {
    #[uniform(flatten)]
    frame: Reprojection,
    block_residuals: Sampler2D,
    block_statistics: Sampler2D,
    past_changes: Option<Sampler2D>,
    response: f32,
}

/// What was found in each block.
#[derive(Uniforms, Debug, Default)]
#[uniform(prefix = "block_")]
pub(super) struct Blocks {
    /// The second output of `gather`.
    statistics: Sampler2D,
    /// The output of `detect`.
    changes: Sampler2D,
}

/// The two shaders, and the drift that one frame leaves for the next.
#[derive(Debug, Default)]
pub(super) struct ChangeDetector {
    gather: Shader<Gather>,
    detect: Shader<Detect>,
    changes: PingPong,
}

impl ChangeDetector {
    /// Compares a frame's samples with its reprojected history.
    pub fn draw(&mut self, gpu: &mut Gpu, context: &mut ChainContext, inputs: Gather, response: f32) -> Result<Blocks> {
        let history = context.frame()?.history;
        let size = history.size().map(|side| side.div_ceil(BLOCK_WIDTH));
        let mut frame = inputs.frame.clone();
        let gathered = context.scratch_with_formats(gpu, size, GATHERED_FORMATS)?;
        self.gather.draw_values(gpu, inputs, &gathered)?;

        let changes = self.changes.advance(gpu, &history, size, &[Format::Rg16F], |gpu, now, past| {
            frame.has_past &= past.is_some();
            let values = Detect {
                frame,
                block_residuals: gathered.output_sampler(RESIDUALS),
                block_statistics: gathered.output_sampler(STATISTICS),
                past_changes: past.map(Target::sampler),
                response,
            };
            self.detect.draw_values(gpu, values, now)
        })?;
        Ok(Blocks { statistics: gathered.output_sampler(STATISTICS), changes: changes.sampler() })
    }
}
