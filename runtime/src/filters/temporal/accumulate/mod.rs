//! The passes that `Taa` and `Upscale` share: jittered samples are gathered into a history at least as fine as they.
//!
//! `track` finds each sample's motion, and compares it with the history and with the last sample. `gather` averages the
//! differences widely, to tell a change of light from aliasing. `resolve` then updates each texel as a Kalman filter
//! would: it keeps a count of the samples that the texel is worth, which blur, disocclusion and change reduce, in place
//! of a fixed feedback.

use glam::{UVec2, Vec2};

use super::{Frame, PingPong, Present, Reprojection, Scratch, UpscaleSettings};
use crate::{
    error::Result,
    gpu::{Gpu, Target, Texture},
    resource::{Format, Sampler2D, Sampling},
    shader::{Shader, draw_once},
    uniform::Uniforms,
};

/// How many samples a period of the jitter puts in each pixel of the output, at the least.
///
/// A still pixel can be no truer than its samples: with 32, that of a thin diagonal line is off by up to 0.2.
pub(super) const SAMPLES_A_PERIOD: u16 = 896;

/// What both `track` and `resolve` read.
#[derive(Uniforms, Clone, Debug, Default)]
struct Inputs {
    #[uniform(flatten)]
    frame: Reprojection,
    past: Option<Sampler2D>,
    past_state: Option<Sampler2D>,
    past_tracks: Option<Sampler2D>,
    past_jitter: Vec2,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/track.frag", defines(TUNING = 0))]
struct Track {
    #[uniform(flatten)]
    inputs: Inputs,
    color: Sampler2D,
    past_samples: Option<Sampler2D>,
    past_flips: Option<Sampler2D>,
    white: f32,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/gather.frag")]
struct Gather {
    changes: Sampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/accumulate/resolve.frag", defines(TUNING = 0))]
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

/// A column of `tuning.glsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Tuning {
    /// The history has about the frame's size.
    #[default]
    Same,
    /// It has twice the size, and is shown halved.
    Halved,
    /// It is larger, and is shown as it is.
    Enlarged,
}

#[derive(Debug, Default)]
pub(super) struct Accumulator {
    track: Shader<Track>,
    gather: Shader<Gather>,
    resolve: Shader<Resolve>,
    tuning: Tuning,
    /// Whether the history is premultiplied.
    transparent: bool,
    /// Those of the last even frame and the last odd one, in texels.
    jitters: [Vec2; 2],
    tracks: PingPong,
    wide_changes: Scratch,
    history: PingPong,
    present: Present,
}

impl Accumulator {
    /// Adds the frame to a history of `size`, and draws that to `output`.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        settings: UpscaleSettings,
        frame: &Frame,
        size: UVec2,
        tuning: Tuning,
        output: &Target,
    ) -> Result<()> {
        const TRACKS: &[Format] = &[Format::Rgba16F; 4];
        const HISTORY: &[Format] = &[Format::Rgba16F; 2];
        if self.transparent != frame.transparent {
            self.transparent = frame.transparent;
            self.history = PingPong::default();
        }
        if std::mem::replace(&mut self.tuning, tuning) != tuning {
            self.track.define("TUNING", tuning as u32);
            self.resolve.define("TUNING", tuning as u32);
        }
        let frame_size = frame.history.size();
        let parity = frame.history.frame_id().map_or(0, |id| id as usize % 2);

        let history = self.history.advance(gpu, &frame.history, size, HISTORY, |gpu, history, past| {
            let mut inputs = Inputs {
                frame: Reprojection::new(frame, past.is_some()),
                past: past.map(Target::sampler),
                past_state: past.map(|past| past.output_sampler(1)),
                past_tracks: None,
                past_jitter: self.jitters[1 - parity],
            };
            self.jitters[parity] = inputs.frame.jitter;
            let tracks = self.tracks.advance(gpu, &frame.history, frame_size, TRACKS, |gpu, tracks, past_tracks| {
                inputs.past_tracks = past_tracks.map(Target::sampler);
                let values = Track {
                    inputs: inputs.clone(),
                    color: frame.color.clone(),
                    past_samples: past_tracks.map(|past| past.output_sampler(2)),
                    past_flips: past_tracks.map(|past| past.output_sampler(3)),
                    white: settings.white,
                };
                draw_once(&mut self.track, values, gpu, tracks)
            })?;

            let wide_changes =
                self.wide_changes.get(gpu, frame_size.map(|side| side.div_ceil(4)), &[Format::Rgba16F])?;
            self.gather.set_changes(tracks.output_sampler(1));
            self.gather.draw(gpu, wide_changes)?;

            let values = Resolve {
                settings,
                inputs,
                size: size.as_vec2(),
                mask: frame.mask.clone().map(|mask| mask.with(Sampling::NEAREST)),
                tracks: tracks.sampler(),
                changes: tracks.output_sampler(1),
                samples: tracks.output_sampler(2),
                flips: tracks.output_sampler(3),
                wide_changes: wide_changes.sampler(),
            };
            draw_once(&mut self.resolve, values, gpu, history)
        })?;
        self.present.unpremultiply(frame.transparent);
        self.present.draw(gpu, history.sampler(), output)
    }

    pub fn state(&self) -> Option<&Texture> {
        self.history.latest()?.output(1)
    }
}
