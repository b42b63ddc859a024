//! The filter that sharpens.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// An unsharp mask over 3x3 pixels: `max(rgb + amount * (rgb - mean), 0)`. Alpha is kept.
///
/// The mean weighs by alpha, and by 1, 2, 1 along each axis.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/sharpen.frag", allow_compute)]
pub struct Sharpen {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// 0 changes nothing.
    #[uniform(range = 0.0..=8.0)]
    pub amount: f32,
}

impl Default for Sharpen {
    fn default() -> Self {
        Self { source: Sampler2D::default(), amount: 1.0 }
    }
}
