//! Pictures of what the temporal filters see and do.

use super::Reprojection;
use crate::{
    chain::Frame,
    error::Result,
    gpu::{Gpu, Target, Texture},
    resource::Sampler2D,
    shader::Shader,
    uniform::Uniforms,
};

/// The channels of a [state texture](super::TaaPasses::state).
const AGE_CHANNEL: i32 = 0;
const REJECTION_CHANNEL: i32 = 3;

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/debug/motion.frag", allow_compute)]
struct Motion {
    #[uniform(flatten)]
    frame: Reprojection,
    #[uniform(range = 0.000_001..=1e9)]
    fastest: f32,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/debug/depth.frag", allow_compute)]
struct Depth {
    #[uniform(flatten)]
    frame: Reprojection,
    #[uniform(range = 0.000_001..=1e9)]
    farthest: f32,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/debug/state.frag", allow_compute)]
struct State {
    state: Sampler2D,
    channel: i32,
    #[uniform(range = 0.000_001..=1e9)]
    white_at: f32,
}

/// Draws what the temporal filters see and do. Each view is opaque, and is stretched over an output of any size.
#[derive(Debug, Default)]
pub struct DebugViews {
    motion: Shader<Motion>,
    depth: Shader<Depth>,
    state: Shader<State>,
}

impl DebugViews {
    /// The motion that the filters use: from the frame's vectors, or else from its depth and cameras.
    ///
    /// Rest is 0.5 in every channel. Red and green reach 0 and 1 at `fastest` pixels a frame along u and v.
    pub fn motion(&mut self, gpu: &mut Gpu, frame: &Frame, fastest: f32, output: &Target) -> Result<()> {
        check_frame(frame, output)?;
        *self.motion = Motion { frame: Reprojection::new(frame, false), fastest };
        self.motion.draw(gpu, output)
    }

    /// Linear depth as grey, which reaches 1 at `farthest` world units. The sky is blue.
    pub fn depth(&mut self, gpu: &mut Gpu, frame: &Frame, farthest: f32, output: &Target) -> Result<()> {
        check_frame(frame, output)?;
        *self.depth = Depth { frame: Reprojection::new(frame, false), farthest };
        self.depth.draw(gpu, output)
    }

    /// The share of each pixel's history that the last frame threw away, as grey: 1 is all of it.
    ///
    /// `state` is [`taa.passes().state()`](super::TaaPasses::state), or that of an [`Upscale`](super::Upscale).
    pub fn rejection(&mut self, gpu: &mut Gpu, state: &Texture, output: &Target) -> Result<()> {
        *self.state = State { state: state.sampler(), channel: REJECTION_CHANNEL, white_at: 1.0 };
        self.state.draw(gpu, output)
    }

    /// How many samples each pixel's history is worth, as grey, which reaches 1 at `white_at` samples.
    ///
    /// `state` is as for [`rejection`](Self::rejection).
    pub fn age(&mut self, gpu: &mut Gpu, state: &Texture, white_at: f32, output: &Target) -> Result<()> {
        *self.state = State { state: state.sampler(), channel: AGE_CHANNEL, white_at };
        self.state.draw(gpu, output)
    }
}

/// Checks the frame, unless the output is empty: a minimised window has nothing to show, whatever its textures hold.
fn check_frame(frame: &Frame, output: &Target) -> Result<()> {
    if output.viewport().is_empty() { Ok(()) } else { frame.check_inputs() }
}
