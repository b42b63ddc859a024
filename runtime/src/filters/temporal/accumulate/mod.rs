//! The passes that `Taa` and `Upscale` share: jittered samples are gathered into a history at least as fine as they.
//!
//! `track` finds each sample's motion, and compares it with the history. `gather` averages those differences widely,
//! to tell a change of light from aliasing. `resolve` then updates each texel as a Kalman filter would: it keeps a
//! count of the samples that the texel is worth, which blur, disocclusion and change reduce, in place of a fixed
//! feedback.

use glam::{UVec2, Vec2};

use super::{Frame, PingPong, Present, Reprojection, Scratch, UpscaleSettings};
use crate::{Format, Gpu, Result, Sampler2D, Sampling, Shader, Target, Texture, Uniforms, shader::draw_once};

/// What both `track` and `resolve` read.
#[derive(Uniforms, Clone, Debug, Default)]
struct Inputs {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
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
    past_glints: Option<Sampler2D>,
    size: Vec2,
    mask: Option<Sampler2D>,
    tracks: Sampler2D,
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
        const PAIR: &[Format] = &[Format::Rgba16F; 2];
        const HISTORY: &[Format] = &[Format::Rgba16F, Format::Rgba16F, Format::Rg16F];
        if std::mem::replace(&mut self.tuning, tuning) != tuning {
            self.track.define("TUNING", tuning as u32);
            self.resolve.define("TUNING", tuning as u32);
        }
        let frame_size = frame.history.size();
        let parity = frame.history.frame_id().map_or(0, |id| id as usize % 2);

        let history = self.history.advance(gpu, &frame.history, size, HISTORY, |gpu, history, past| {
            let mut inputs = Inputs {
                frame: Reprojection::new(frame, past.is_some()),
                color: frame.color.clone(),
                past: past.map(Target::sampler),
                past_state: past.map(|past| past.output_sampler(1)),
                past_tracks: None,
                past_jitter: self.jitters[1 - parity],
            };
            self.jitters[parity] = inputs.frame.jitter;
            let tracks = self.tracks.advance(gpu, &frame.history, frame_size, PAIR, |gpu, tracks, past_tracks| {
                inputs.past_tracks = past_tracks.map(Target::sampler);
                draw_once(&mut self.track, Track { inputs: inputs.clone(), white: settings.white }, gpu, tracks)
            })?;

            let wide_changes = self.wide_changes.get(gpu, frame_size.map(|side| side.div_ceil(4)), &PAIR[..1])?;
            self.gather.set_changes(tracks.output_sampler(1));
            self.gather.draw(gpu, wide_changes)?;

            let values = Resolve {
                settings,
                inputs,
                past_glints: past.map(|past| past.output_sampler(2)),
                size: size.as_vec2(),
                mask: frame.mask.clone().map(|mask| mask.with(Sampling::NEAREST)),
                tracks: tracks.sampler(),
                changes: tracks.output_sampler(1),
                wide_changes: wide_changes.sampler(),
            };
            draw_once(&mut self.resolve, values, gpu, history)
        })?;
        self.present.draw(gpu, history.sampler(), output)
    }

    pub fn state(&self) -> Option<&Texture> {
        self.history.latest()?.output(1)
    }
}
