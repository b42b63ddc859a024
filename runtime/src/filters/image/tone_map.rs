//! The filter that compresses bright light for a screen.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Brings linear light of any brightness into 0 to 1. The result is linear too.
#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
#[shader(fragment = "src/filters/image/tone_map.frag", allow_compute)]
pub struct ToneMap {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// How highlights are rolled off.
    pub curve: ToneCurve,
}

/// A curve of [`ToneMap`].
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneCurve {
    /// Khronos PBR Neutral, which keeps hues, and leaves the middle tones almost as they are.
    #[default]
    Neutral,
    /// `c / (1 + c)` for each channel.
    Reinhard,
    /// Narkowicz's fit of the ACES film curve, for each channel: `c (2.51 c + 0.03) / (c (2.43 c + 0.59) + 0.14)`.
    Aces,
}
