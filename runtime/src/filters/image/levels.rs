//! The filter that sets the black point, the white point and gamma.

use super::Space;
use crate::{resource::Sampler2D, uniform::Uniforms};

/// Maps one range of values to another:
/// `mix(output_black, output_white, clamp((rgb - black) / (white - black), 0, 1)^(1 / gamma))`.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/levels.frag", allow_compute)]
pub struct Levels {
    /// The picture.
    #[uniform(expects = self.space.expected())]
    pub source: Sampler2D,
    /// The value that becomes black.
    #[uniform(range = 0.0..=1.0)]
    pub black: f32,
    /// The value that becomes white. At or below `black`, it makes `black` a hard threshold.
    #[uniform(range = 0.0..=1.0)]
    pub white: f32,
    /// Above 1, the middle tones get lighter.
    #[uniform(range = 0.1..=10.0)]
    pub gamma: f32,
    /// What black is written as.
    #[uniform(range = 0.0..=1.0)]
    pub output_black: f32,
    /// What white is written as.
    #[uniform(range = 0.0..=1.0)]
    pub output_white: f32,
    /// The values that the formula is applied to.
    pub space: Space,
}

impl Default for Levels {
    fn default() -> Self {
        Self {
            source: Sampler2D::default(),
            black: 0.0,
            white: 1.0,
            gamma: 1.0,
            output_black: 0.0,
            output_white: 1.0,
            space: Space::Srgb,
        }
    }
}
