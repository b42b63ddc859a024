//! The filter that scales alpha.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Fades the picture: `alpha * opacity`.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/opacity.frag", allow_compute)]
pub struct Opacity {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// 0 is transparent, and 1 changes nothing.
    #[uniform(range = 0.0..=1.0)]
    pub opacity: f32,
}

impl Default for Opacity {
    fn default() -> Self {
        Self { source: Sampler2D::default(), opacity: 1.0 }
    }
}
