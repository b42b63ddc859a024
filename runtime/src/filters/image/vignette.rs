//! The filter that darkens the corners.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Darkens the corners: `rgb * (1 - amount * smoothstep(start, 1, way))`, in linear light.
///
/// `way` is 0 at the centre and 1 at a corner, on ellipses of the picture's shape.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/vignette.frag", allow_compute)]
pub struct Vignette {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// Where the darkening starts, as a share of the way from the centre to a corner.
    #[uniform(range = 0.0..=1.0)]
    pub start: f32,
    /// The share of their light that the corners lose.
    #[uniform(range = 0.0..=1.0)]
    pub amount: f32,
}

impl Default for Vignette {
    fn default() -> Self {
        Self { source: Sampler2D::default(), start: 0.4, amount: 0.7 }
    }
}
