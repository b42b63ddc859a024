//! The pass that sharpens what [`Upscale`](super::Upscale) shows.

use crate::{resource::Sampler2D, uniform::Uniforms};

/// Steepens edges without taking any pixel outside the range of its neighbours. The output has the size of `source`.
#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/sharpen.frag", allow_compute)]
pub(super) struct Sharpen {
    pub source: Sampler2D,
    pub sharpness: f32,
    /// Whether the alpha of `source` is coverage. It is straight, and so is the output's.
    pub transparent: bool,
}
