//! The passes that `Taa` and `Upscale` share: jittered samples are gathered into a history at least as fine as they.
//!
//! # The method
//!
//! Each texel of the history is a running mean, with a *count* of the samples that it is worth. In each frame it is
//! carried along the motion, its count is cut by every reason to distrust it, and the nearest sample is added. So it is
//! a Kalman filter whose variance is 1 / count, and a *doubt* of d leaves it at most 1 / d samples. At rest the count
//! grows, and the mean reaches the pixel's true coverage. In motion, the blur of resampling holds it to a few.
//!
//! ```text
//!                                  +--------+ wide change
//!              +-------+ white +-> | gather | --------------> +---------+
//!   frame ---> | meter | ------+   +--------+                 | resolve | ---> output
//!              +-------+       |   +--------+ motion, clues   |         |
//!                              +-> | track  | --------------> +---------+
//!                                  +--------+                     |
//!                                      ^   history and state, for | the next frame's three passes
//!                                      +--------------------------+
//! ```
//!
//! `meter` writes one texel, `gather` one for 8x8 samples, `track` one for each sample, and `resolve` the history.
//!
//! The hard part is to tell aliasing, which must be averaged, from change, which must not. A texel therefore learns its
//! *swing*: the gap between it and its samples that keeps recurring. A sample's *score* is its gap in swings.
//!
//! | What happened | How it shows | What is done | Where |
//! |---|---|---|---|
//! | A light changed | The samples of a wide area differ by one factor | The history is rescaled | `gather.frag`, `relight.glsl` |
//! | A surface was uncovered | Something nearer, with another motion, was there | Doubt | `track.frag` |
//! | A particle or a lamp passed | Neighbours have high scores: *surprise* | Doubt | `track.frag`, `recall.glsl` |
//! | A shadow crept | Scores keep one sign: *lean* | Doubt | The same |
//! | Anything else | The history lies outside the 3x3 samples by more than its swing | It is clipped | `recall.glsl` |
//!
//! While the count is low, an estimate from the 3x3 samples stands in. Every threshold is relative to a colour's own
//! level or to *white*, which `meter` finds from the frame, so the exposure does not matter.
//!
//! Reprojection, the motion of the nearest depth and the clip are the usual TAA, as Brian Karis describes it in "High
//! Quality Temporal Supersampling" (2014). Yang, Liu and Salvi's "A Survey of Temporal Antialiasing Techniques" (2020)
//! covers sample counts, resampling blur and upscaling. The swing, the lean and the relighting are our own.
//!
//! # Changing it
//!
//! The constants are in `tuning.glsl`. After a change to the GLSL, run the tuner for each variant, and then the tests
//! `temporal::` of the suite `drawing`, which hold what its loss does not. CONTRIBUTING.md has the commands.

mod meter;
mod track;

use glam::Vec2;

use self::{
    meter::Meter,
    track::{Tracked, Tracker},
};
use super::{PingPong, Reprojection, UpscaleSettings};
use crate::{
    chain::{ChainContext, Frame},
    error::Result,
    gpu::{Gpu, Target, Texture},
    resource::{Format, Sampler2D},
    shader::{Present, Shader},
    source::Source,
    uniform::Uniforms,
};

/// How many samples a period of the jitter puts in each pixel of the output, at the least.
///
/// A still pixel is only as accurate as its samples: with 32, the coverage of a thin diagonal line is off by up to 0.2.
pub(super) const SAMPLES_PER_PERIOD: u16 = 896;

const HALF_FLOATS: &[Format] = &[Format::Rgba16F];

/// The outputs of `resolve`: the colour of the history, and its state. A third one is the picture to show.
const HISTORY_FORMATS: &[Format] = &[Format::Rgba16F; 2];
const HISTORY_STATE: usize = 1;

/// The side of the square of samples that a texel of `gather` stands for.
const GATHER_BLOCK: u32 = 8;

/// What `gather`, `track` and `resolve` all read.
#[derive(Uniforms, Clone, Debug, Default)]
struct Inputs {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    metered: Sampler2D,
    past: Option<Sampler2D>,
    past_state: Option<Sampler2D>,
    exposure_change: f32,
    size: Vec2,
    /// See [`Accumulator::candidate`].
    #[uniform(optional)]
    candidate: Vec<f32>,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/gather.frag", defines(TUNING = 0), allow_compute)]
struct Gather {
    #[uniform(flatten)]
    inputs: Inputs,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/resolve.frag", defines(TUNING = 0), allow_compute)]
struct Resolve {
    #[uniform(flatten)]
    inputs: Inputs,
    max_samples: f32,
    clip: f32,
    mask: Option<Sampler2D>,
    has_mask: bool,
    #[uniform(flatten)]
    tracked: Tracked,
    wide_changes: Sampler2D,
}

/// How the history's size relates to those of the frame and the output. It selects a column of constants in `tuning.glsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tuning {
    /// The history has the frame's size.
    #[default]
    Same,
    /// The history has twice the size, and is shown halved.
    Halved,
    /// The history has the output's size, which may be larger than the frame's.
    Enlarged,
}

/// What the next frame needs to know of this one.
#[derive(Clone, Copy, Debug, Default)]
struct Capture {
    jitter: Vec2,
    pre_exposure: f32,
}

/// The shaders and the history of one `Taa` or `Upscale`.
#[derive(Debug, Default)]
pub struct Accumulator {
    /// The constants that the tuner is trying. The shipped GLSL does not read them.
    pub candidate: Vec<f32>,
    meter: Meter,
    gather: Shader<Gather>,
    tracker: Tracker,
    resolve: Shader<Resolve>,
    tuning: Tuning,
    /// Whether the history is premultiplied.
    transparent: bool,
    /// The last even frame and the last odd one. A frame that is drawn twice finds the same past.
    captures: [Capture; 2],
    history: PingPong,
    present: Present,
}

impl Accumulator {
    /// The GLSL of the passes.
    pub fn sources(&self) -> [&Source; 4] {
        [self.meter.shader.source(), self.gather.source(), self.tracker.shader.source(), self.resolve.source()]
    }

    /// Passes with other GLSL, in the order of [`sources`](Self::sources).
    pub fn with_sources(sources: &[Source]) -> Self {
        let mut passes = Self::default();
        passes.meter.shader.replace_source(sources[0].clone());
        passes.gather.replace_source(sources[1].clone());
        passes.tracker.shader.replace_source(sources[2].clone());
        passes.resolve.replace_source(sources[3].clone());
        passes
    }

    /// Adds the context's frame to the history, and draws the history to `output`.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        settings: UpscaleSettings,
        tuning: Tuning,
        output: &Target,
    ) -> Result<()> {
        let mut frame = context.frame()?;
        // The history's size follows the output's, so it outlives a change of the frame's.
        frame.history = frame.history.across_resize();
        let frame = &frame;
        self.adapt(frame, tuning);
        let frame_size = frame.history.size();
        let size = if tuning == Tuning::Halved { output.size() * 2 } else { output.size() };
        let parity = frame.history.frame_id().map_or(0, |id| id as usize % 2);
        let last = self.captures[1 - parity];

        let mut has_drawn_output = false;
        let history = self.history.advance(gpu, &frame.history, size, HISTORY_FORMATS, |gpu, history, past| {
            let reprojection = Reprojection::new(frame, past.is_some());
            let exposure_change = if past.is_some() { frame.pre_exposure / last.pre_exposure } else { 1.0 };
            self.captures[parity] = Capture { jitter: reprojection.jitter, pre_exposure: frame.pre_exposure };

            let metered = self.meter.draw(gpu, frame, reprojection.clone(), exposure_change, settings.white)?;
            let inputs = Inputs {
                frame: reprojection,
                color: frame.color.clone(),
                metered,
                past: past.map(Target::sampler),
                past_state: past.map(|past| past.output_sampler(HISTORY_STATE)),
                exposure_change,
                size: size.as_vec2(),
                candidate: self.candidate.clone(),
            };

            let blocks = frame_size.map(|side| side.div_ceil(GATHER_BLOCK));
            let wide_changes = context.scratch_with_formats(gpu, blocks, HALF_FLOATS)?;
            self.gather.draw_values(gpu, Gather { inputs: inputs.clone() }, &wide_changes)?;

            let tracked = self.tracker.draw(gpu, &frame.history, inputs.clone(), last.jitter)?;

            let values = Resolve {
                inputs,
                max_samples: settings.max_samples,
                clip: settings.clip,
                mask: frame.mask.clone(),
                has_mask: frame.mask.is_some(),
                tracked,
                wide_changes: wide_changes.sampler(),
            };
            let both = history.followed_by(gpu, output)?;
            has_drawn_output = both.is_some();
            self.resolve.draw_values(gpu, values, both.as_ref().unwrap_or(history))
        })?;
        if has_drawn_output {
            return Ok(());
        }
        self.present.unpremultiply(frame.transparent);
        self.present.draw(gpu, history.sampler(), output)
    }

    /// Drops a history whose alpha meant something else than the frame's does, and gives the shaders their tuning.
    fn adapt(&mut self, frame: &Frame, tuning: Tuning) {
        if self.transparent != frame.transparent {
            self.transparent = frame.transparent;
            self.history = PingPong::default();
        }
        if self.tuning != tuning {
            self.tuning = tuning;
            self.gather.define("TUNING", tuning as u32);
            self.tracker.shader.define("TUNING", tuning as u32);
            self.resolve.define("TUNING", tuning as u32);
        }
    }

    /// See [`TaaPasses::state`](super::TaaPasses::state).
    pub fn state(&self) -> Option<&Texture> {
        self.history.latest()?.output(HISTORY_STATE)
    }
}
