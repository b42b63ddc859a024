//! The filter that changes saturation.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Moves linear colours away from the grey of their Rec. 709 luminance: `max(mix(grey, rgb, saturation), 0)`.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/saturation.frag", allow_compute)]
pub struct Saturation {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// 0 is black and white, and 1 changes nothing.
    #[uniform(range = 0.0..=4.0)]
    pub saturation: f32,
}

impl Default for Saturation {
    fn default() -> Self {
        Self { source: Sampler2D::default(), saturation: 1.0 }
    }
}
