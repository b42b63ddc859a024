//! The filter that corrects the colour of the light.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Corrects linear colours for the light that they were seen in.
///
/// A Bradford adaptation from a black body at `temperature` to one at 6500 K, then `green * 2^(-tint / 2)`, with no
/// result below 0.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/white_balance.frag", allow_compute)]
pub struct WhiteBalance {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// The light's temperature, in kelvin. More makes the picture warmer, and 6500 changes nothing.
    #[uniform(range = 2000.0..=15000.0)]
    pub temperature: f32,
    /// Below 0 the picture turns green, and above it magenta.
    #[uniform(range = -1.0..=1.0)]
    pub tint: f32,
}

impl Default for WhiteBalance {
    fn default() -> Self {
        Self { source: Sampler2D::default(), temperature: 6500.0, tint: 0.0 }
    }
}
