//! The filter that scales light.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Scales linear light: `rgb * 2^stops`.
#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
#[shader(fragment = "src/filters/image/exposure.frag", allow_compute)]
pub struct Exposure {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// Each stop doubles the light.
    #[uniform(range = -10.0..=10.0)]
    pub stops: f32,
}
