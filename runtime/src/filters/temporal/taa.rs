//! Temporal antialiasing.

use glam::Vec2;

use super::{
    Frame, Technique, Temporal, UpscaleSettings,
    accumulate::{Accumulator, SAMPLES_A_PERIOD, Tuning},
};
use crate::{
    error::Result,
    gpu::{Gpu, Target, Texture},
    uniform::Uniforms,
};

/// Temporal antialiasing. Its settings are fields: `taa.quality = TaaQuality::Highest`.
///
/// It reads the frame's colour and depth, and its motion and mask if it has them.
pub type Taa = Temporal<TaaPasses>;

/// How fine a history [`Taa`] keeps.
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TaaQuality {
    /// The frame's size.
    #[default]
    Standard,
    /// Twice that along each axis: much sharper in motion, for about three times the time.
    Highest,
}

/// The settings of [`Taa`], which derefs to them.
#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
pub struct TaaSettings {
    /// How fine the history is. Changing it starts the history afresh.
    pub quality: TaaQuality,
    /// About how many samples a pixel at rest averages. More flickers less, and is slower to follow a faint change.
    #[uniform(range = 1.0..=256.0)]
    pub max_samples: f32,
    /// Scales how far history may lie outside its new neighbours' colours. Less ghosts less, and makes wires flicker.
    #[uniform(range = 0.0..=4.0)]
    pub clip: f32,
    /// The level of the frame's colour that the screen will show as about white: 1 over the exposure still to come.
    #[uniform(range = 0.01..=1000.0)]
    pub white: f32,
}

impl Default for TaaSettings {
    fn default() -> Self {
        let UpscaleSettings { max_samples, clip, white } = UpscaleSettings::default();
        Self { quality: TaaQuality::Standard, max_samples, clip, white }
    }
}

impl Taa {
    /// The jitter to draw this frame with, in pixels; see [`jittered`](crate::jittered).
    pub fn jitter(&self, frame_id: u64) -> Vec2 {
        crate::history::jitter(
            frame_id,
            if self.quality == TaaQuality::Highest { 2 * SAMPLES_A_PERIOD } else { SAMPLES_A_PERIOD },
        )
    }
}

/// The passes of [`Taa`].
#[derive(Debug, Default)]
pub struct TaaPasses {
    accumulator: Accumulator,
}

impl TaaPasses {
    /// For debugging: red is how many samples each texel of the history is worth, and alpha is the share of them that
    /// the last frame rejected. `None` before the first frame.
    pub fn state(&self) -> Option<&Texture> {
        self.accumulator.state()
    }
}

impl Technique for TaaPasses {
    type Settings = TaaSettings;

    fn draw(&mut self, gpu: &mut Gpu, settings: &TaaSettings, frame: &Frame, output: &Target) -> Result<()> {
        let TaaSettings { quality, max_samples, clip, white } = *settings;
        let (size, tuning) = match quality {
            TaaQuality::Standard => (output.size(), Tuning::Same),
            TaaQuality::Highest => (output.size() * 2, Tuning::Halved),
        };
        self.accumulator.draw(gpu, UpscaleSettings { max_samples, clip, white }, frame, size, tuning, output)
    }
}
