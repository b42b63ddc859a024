//! The passes that `Taa` and `Upscale` share: jittered samples are gathered into a history at least as fine as they.
//!
//! `track` finds each sample's motion, and compares it with the history and with the last sample. `gather` averages the
//! differences widely, to tell a change of light from aliasing. `resolve` then updates each texel as a Kalman filter
//! would: it keeps a count of the samples that the texel is worth, which blur, disocclusion and change reduce, in place
//! of a fixed feedback.

use glam::Vec2;

use super::{PingPong, Reprojection, UpscaleSettings};
use crate::{
    chain::{ChainContext, Frame},
    error::{Error, Result},
    gpu::{Gpu, Target, Texture},
    resource::{Format, Sampler2D, Sampling},
    shader::{Present, Scratch, Shader},
    source::Source,
    uniform::Uniforms,
};

/// How many samples a period of the jitter puts in each pixel of the output, at the least.
///
/// A still pixel is only as accurate as its samples: with 32, the coverage of a thin diagonal line is off by up to 0.2.
pub(super) const SAMPLES_PER_PERIOD: u16 = 896;

/// The outputs of `track` that the next frame reads, which have the frame's size. Its last one is the changes.
const TRACK_FORMATS: &[Format] = &[Format::Rgba16F; 3];
const TRACK_SAMPLES: usize = 1;
const TRACK_FLIPS: usize = 2;

/// The outputs of `resolve`: the colour of the history, and its state. A third one is the picture to show.
const HISTORY_FORMATS: &[Format] = &[Format::Rgba16F; 2];
const HISTORY_STATE: usize = 1;

/// How many times smaller than the frame the output of `gather` is, along each axis.
const GATHER_SHRINK: u32 = 4;

/// What both `track` and `resolve` read.
#[derive(Uniforms, Clone, Debug, Default)]
struct Inputs {
    #[uniform(flatten)]
    frame: Reprojection,
    past: Option<Sampler2D>,
    past_state: Option<Sampler2D>,
    past_tracks: Option<Sampler2D>,
    past_jitter: Vec2,
    #[uniform(optional)]
    candidate: Vec<f32>,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/track.frag", defines(TUNING = 0), allow_compute)]
struct Track {
    #[uniform(flatten)]
    inputs: Inputs,
    color: Sampler2D,
    past_samples: Option<Sampler2D>,
    past_flips: Option<Sampler2D>,
    white: f32,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/gather.frag", allow_compute)]
struct Gather {
    changes: Sampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/resolve.frag", defines(TUNING = 0), allow_compute)]
struct Resolve {
    #[uniform(flatten)]
    settings: UpscaleSettings,
    #[uniform(flatten)]
    inputs: Inputs,
    size: Vec2,
    mask: Option<Sampler2D>,
    tracks: Sampler2D,
    samples: Sampler2D,
    flips: Sampler2D,
    changes: Sampler2D,
    wide_changes: Sampler2D,
}

/// How the history's size relates to those of the frame and the output. It selects a column of constants in `tuning.glsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tuning {
    /// The history has about the frame's size.
    #[default]
    Same,
    /// The history has twice the size, and is shown halved.
    Halved,
    /// The history is larger than the frame, and is shown as it is.
    Enlarged,
}

/// The shaders and the history of one `Taa` or `Upscale`.
#[derive(Debug, Default)]
pub struct Accumulator {
    /// The constants that the tuner is trying. The shipped GLSL does not read them.
    pub candidate: Vec<f32>,
    track: Shader<Track>,
    gather: Shader<Gather>,
    resolve: Shader<Resolve>,
    tuning: Tuning,
    /// Whether the history is premultiplied.
    transparent: bool,
    /// The jitters of the last even frame and the last odd one, in texels. A frame that is drawn twice finds the same past.
    jitters: [Vec2; 2],
    tracks: PingPong,
    /// The changes of light, which only their own frame reads.
    changes: Scratch,
    history: PingPong,
    present: Present,
}

impl Accumulator {
    /// The GLSL of the passes.
    pub fn sources(&self) -> [&Source; 3] {
        [self.track.source(), self.gather.source(), self.resolve.source()]
    }

    /// Passes with other GLSL, in the order of [`sources`](Self::sources).
    pub fn with_sources(sources: &[Source]) -> Self {
        let mut passes = Self::default();
        passes.track.replace_source(sources[0].clone());
        passes.gather.replace_source(sources[1].clone());
        passes.resolve.replace_source(sources[2].clone());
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
        let frame = &context.frame()?;
        let settings = UpscaleSettings { white: if settings.white == 0.0 { 1.0 } else { settings.white }, ..settings };
        self.adapt(frame, tuning);
        let frame_size = frame.history.size();
        let size = if tuning == Tuning::Halved { output.size() * 2 } else { output.size() };
        let parity = frame.history.frame_id().map_or(0, |id| id as usize % 2);

        let changes = self.changes.get(gpu, frame_size, &[Format::Rgba16F])?;
        let mut has_drawn_output = false;
        let history = self.history.advance(gpu, &frame.history, size, HISTORY_FORMATS, |gpu, history, past| {
            let mut inputs = Inputs {
                frame: Reprojection::new(frame, past.is_some()),
                past: past.map(Target::sampler),
                past_state: past.map(|past| past.output_sampler(HISTORY_STATE)),
                past_tracks: None,
                past_jitter: self.jitters[1 - parity],
                candidate: self.candidate.clone(),
            };
            self.jitters[parity] = inputs.frame.jitter;
            let tracks = self.tracks.advance(gpu, &frame.history, frame_size, TRACK_FORMATS, |gpu, tracks, past| {
                inputs.frame.has_past &= past.is_some();
                inputs.past_tracks = past.map(Target::sampler);
                let values = Track {
                    inputs: inputs.clone(),
                    color: frame.color.clone(),
                    past_samples: past.map(|past| past.output_sampler(TRACK_SAMPLES)),
                    past_flips: past.map(|past| past.output_sampler(TRACK_FLIPS)),
                    white: settings.white,
                };
                let outputs = tracks.followed_by(gpu, changes)?;
                let too_few = || Error::Unsupported("temporal antialiasing needs targets with four outputs".into());
                self.track.draw_values(gpu, values, &outputs.ok_or_else(too_few)?)
            })?;

            let gathered_size = frame_size.map(|side| side.div_ceil(GATHER_SHRINK));
            let wide_changes = context.scratch_with_formats(gpu, gathered_size, &[Format::Rgba16F])?;
            self.gather.draw_values(gpu, Gather { changes: changes.sampler() }, &wide_changes)?;

            let values = Resolve {
                settings,
                inputs,
                size: size.as_vec2(),
                mask: frame.mask.clone().map(|mask| mask.with(Sampling::NEAREST)),
                tracks: tracks.sampler(),
                changes: changes.sampler(),
                samples: tracks.output_sampler(TRACK_SAMPLES),
                flips: tracks.output_sampler(TRACK_FLIPS),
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
            self.track.define("TUNING", tuning as u32);
            self.resolve.define("TUNING", tuning as u32);
        }
    }

    /// See [`TaaPasses::state`](super::TaaPasses::state).
    pub fn state(&self) -> Option<&Texture> {
        self.history.latest()?.output(HISTORY_STATE)
    }
}
