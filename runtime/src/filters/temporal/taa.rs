//! Temporal antialiasing.

use std::ops::{Deref, DerefMut};

use glam::Vec2;

use super::{Frame, PingPong};
use crate::{
    Convention, Format, Gpu, PushHistory, Result, Sampler2D, Shader, Target, Uniforms,
    shader::{Holder, Store},
};

/// The settings of [`Taa`], which derefs to them.
#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
pub struct TaaSettings {
    /// The share of each pixel that comes from its history. More is smoother, and slower to follow a change.
    #[uniform(range = 0.0..1.0)]
    pub feedback: f32,
    /// How many standard deviations history may lie from its new neighbours. More flickers less, and ghosts more.
    #[uniform(range = 0.0..=16.0)]
    pub clip: f32,
}

impl Default for TaaSettings {
    fn default() -> Self {
        Self { feedback: 0.9, clip: 1.25 }
    }
}

#[derive(Uniforms, Debug)]
#[shader(fragment = "src/filters/temporal/taa.frag")]
struct Resolve {
    #[uniform(flatten)]
    settings: TaaSettings,
    color: Sampler2D,
    depth: Sampler2D,
    past: Option<Sampler2D>,
    history: PushHistory,
    convention: Convention,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/present.frag")]
struct Present {
    source: Sampler2D,
}

/// Temporal antialiasing. Its settings are fields: `taa.feedback = 0.9`.
#[derive(Debug)]
pub struct Taa {
    resolve: Shader<Resolve>,
    present: Shader<Present>,
    frames: PingPong,
}

impl Taa {
    /// The jitter to draw this frame with, in pixels; see [`jittered`](crate::jittered).
    pub fn jitter(&self, frame_id: u64) -> Vec2 {
        crate::jitter(frame_id, 16)
    }

    /// Blends the frame into its history, and draws the result to `output`, which has the frame's size.
    pub fn apply(&mut self, gpu: &mut Gpu, frame: &Frame, output: &Target) -> Result<()> {
        if output.viewport().is_empty() {
            return Ok(());
        }
        frame.check_sizes(output.size())?;
        let Self { resolve, present, frames } = self;
        gpu.scope(|gpu| {
            let now = frames.advance(gpu, &frame.history, output.size(), &[Format::Rgba16F], |gpu, now, past| {
                let mut history = frame.history.push();
                history.params.z = past.is_some().into();
                resolve.set_history(history);
                resolve.set_convention(frame.history.convention());
                resolve.set_color(frame.color.clone());
                resolve.set_depth(frame.depth.clone());
                resolve.set_past(past.map(Target::sampler));
                resolve.draw(gpu, now)
            })?;
            present.set_source(now.sampler());
            present.draw(gpu, output)
        })
    }
}

impl Default for Taa {
    fn default() -> Self {
        let (settings, color, depth, past, history) = Default::default();
        let resolve = Resolve { settings, color, depth, past, history, convention: Convention::OPENGL };
        Self { resolve: Shader::new(resolve), present: Shader::default(), frames: PingPong::default() }
    }
}

impl Deref for Taa {
    type Target = TaaSettings;

    fn deref(&self) -> &TaaSettings {
        &self.resolve.settings
    }
}

impl DerefMut for Taa {
    fn deref_mut(&mut self) -> &mut TaaSettings {
        &mut self.resolve.settings
    }
}

impl Holder for &mut Taa {
    type Values = TaaSettings;
}

impl<T> Store<T> for &mut Taa {
    fn store(self, _: usize, field: fn(&mut TaaSettings) -> &mut T, value: T) {
        *field(self) = value;
    }
}
