//! The filter that blurs.

use super::{
    blur::{Blur, Blurred},
    separable::Separable,
};
use crate::{
    chain::{ChainContext, Technique},
    error::Result,
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    shader::Shader,
    uniform::Uniforms,
};

/// A Gaussian blur that weighs by alpha and repeats the picture's edge. A wider one costs no more.
#[derive(Uniforms, Clone, Debug, PartialEq)]
pub struct GaussianBlur {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// The standard deviation in pixels, as in CSS's `blur()`.
    #[uniform(range = 0.0..=500.0)]
    pub radius: f32,
}

impl Default for GaussianBlur {
    fn default() -> Self {
        Self { source: Sampler2D::default(), radius: 4.0 }
    }
}

/// The last draw of a blur, which brings it to the picture's size and to straight alpha.
#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/gaussian_blur.frag", allow_compute)]
pub(super) struct Enlarge {
    #[uniform(flatten)]
    pub blurred: Blurred,
}

/// The shaders of [`GaussianBlur`].
pub struct BlurPasses {
    kernel: Separable,
    enlarge: Shader<Enlarge>,
}

impl Default for BlurPasses {
    fn default() -> Self {
        Self { kernel: Separable::gaussian(), enlarge: Shader::default() }
    }
}

impl Technique for GaussianBlur {
    type Passes = BlurPasses;

    fn run(&self, passes: &mut BlurPasses, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let blur = Blur { source: &self.source, sigma: self.radius, highlights: Default::default() };
        let blurred = blur.draw(gpu, context, &mut passes.kernel)?;
        passes.enlarge.draw_values(gpu, Enlarge { blurred }, output)
    }
}
