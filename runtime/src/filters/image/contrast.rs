//! The filter that changes contrast.

use super::Space;
use crate::{resource::Sampler2D, uniform::Uniforms};

/// Moves values away from mid grey, as CSS does: `max((rgb - 0.5) * contrast + 0.5, 0)`.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/contrast.frag", allow_compute)]
pub struct Contrast {
    /// The picture.
    #[uniform(expects = self.space.expected())]
    pub source: Sampler2D,
    /// 0 is flat grey, and 1 changes nothing.
    #[uniform(range = 0.0..=4.0)]
    pub contrast: f32,
    /// The values that the formula is applied to.
    pub space: Space,
}

impl Default for Contrast {
    fn default() -> Self {
        Self { source: Sampler2D::default(), contrast: 1.0, space: Space::Srgb }
    }
}
