//! The filter that makes highlights glow.

use super::{
    blur::{Blur, Blurred},
    separable::{Highlights, Separable},
};
use crate::{
    chain::{ChainContext, Technique},
    error::Result,
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    shader::Shader,
    uniform::Uniforms,
};

/// Makes highlights glow, in linear light: `rgb + intensity * blur(rgb * max(peak - threshold, 0) / peak)`.
///
/// `peak` is a pixel's largest channel. Over a transparent part, the glow brings its own alpha. In a
/// [`Frame`](crate::Frame) that is not [`transparent`](crate::Frame::transparent()), alpha is only passed on.
#[derive(Uniforms, Clone, Debug, PartialEq)]
pub struct Bloom {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// Only light above this level glows.
    #[uniform(range = 0.0..=16.0)]
    pub threshold: f32,
    /// The glow's standard deviation, in pixels.
    #[uniform(range = 0.0..=500.0)]
    pub radius: f32,
    /// How much of the glow is added.
    #[uniform(range = 0.0..=8.0)]
    pub intensity: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { source: Sampler2D::default(), threshold: 0.6, radius: 16.0, intensity: 1.0 }
    }
}

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/bloom.frag", allow_compute)]
struct AddGlow {
    source: Sampler2D,
    #[uniform(flatten)]
    blurred: Blurred,
    intensity: f32,
    ignores_alpha: bool,
}

/// The shaders of [`Bloom`].
pub struct BloomPasses {
    kernel: Separable,
    add_glow: Shader<AddGlow>,
}

impl Default for BloomPasses {
    fn default() -> Self {
        Self { kernel: Separable::gaussian_of_highlights(), add_glow: Shader::default() }
    }
}

impl Technique for Bloom {
    type Passes = BloomPasses;

    fn run(&self, passes: &mut BloomPasses, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let ignores_alpha = !context.is_alpha_coverage();
        let highlights = Highlights { threshold: self.threshold, ignores_alpha };
        let blur = Blur { source: &self.source, sigma: self.radius, highlights };
        let blurred = blur.draw(gpu, context, &mut passes.kernel)?;
        let values = AddGlow { source: self.source.clone(), blurred, intensity: self.intensity, ignores_alpha };
        passes.add_glow.draw_values(gpu, values, output)
    }
}
