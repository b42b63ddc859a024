//! Temporal antialiasing.

use glam::Vec2;

use super::{Frame, PingPong, Present, Reprojection, Technique, Temporal};
use crate::{Format, Gpu, Result, Sampler2D, Shader, Target, Uniforms};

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

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/taa.frag")]
struct Resolve {
    #[uniform(flatten)]
    settings: TaaSettings,
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    past: Option<Sampler2D>,
}

/// Temporal antialiasing. Its settings are fields: `taa.feedback = 0.9`.
pub type Taa = Temporal<TaaPasses>;

impl Taa {
    /// The jitter to draw this frame with, in pixels; see [`jittered`](crate::jittered).
    pub fn jitter(&self, frame_id: u64) -> Vec2 {
        crate::jitter(frame_id, 16)
    }
}

/// The passes of [`Taa`].
#[derive(Debug, Default)]
pub struct TaaPasses {
    resolve: Shader<Resolve>,
    frames: PingPong,
    present: Present,
}

impl Technique for TaaPasses {
    type Settings = TaaSettings;

    fn draw(&mut self, gpu: &mut Gpu, settings: &TaaSettings, frame: &Frame, output: &Target) -> Result<()> {
        let now = self.frames.advance(gpu, &frame.history, output.size(), &[Format::Rgba16F], |gpu, now, past| {
            *self.resolve = Resolve {
                settings: *settings,
                frame: Reprojection::new(frame, past.is_some()),
                color: frame.color.clone(),
                past: past.map(Target::sampler),
            };
            self.resolve.draw(gpu, now)
        })?;
        self.present.draw(gpu, now.sampler(), output)
    }
}
