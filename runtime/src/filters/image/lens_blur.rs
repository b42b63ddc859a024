//! The filter that blurs as a lens that is out of focus.

use super::{
    blur::{Blur, stride_for},
    gaussian_blur::Enlarge,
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

/// Spreads each point over a disc, so that small lights become circles. It weighs by alpha, and repeats the edge.
///
/// The rim of the disc is softened by a Gaussian of an eighth of the radius. So a wide blur can be computed on a
/// coarser grid, and costs no more.
#[derive(Uniforms, Clone, Debug, PartialEq)]
pub struct LensBlur {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// The disc's radius, in pixels.
    #[uniform(range = 0.0..=500.0)]
    pub radius: f32,
}

impl Default for LensBlur {
    fn default() -> Self {
        Self { source: Sampler2D::default(), radius: 8.0 }
    }
}

/// The standard deviation of the Gaussian, as a share of the radius.
const SOFTNESS: f32 = 0.125;

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/lens_blur.frag", allow_compute)]
struct MeanOfDisc {
    /// A picture that is premultiplied, as the result is.
    source: Sampler2D,
    /// The radius in the texels of `source`.
    radius: f32,
}

/// The shaders of [`LensBlur`].
pub struct LensBlurPasses {
    kernel: Separable,
    disc: Shader<MeanOfDisc>,
    enlarge: Shader<Enlarge>,
}

impl Default for LensBlurPasses {
    fn default() -> Self {
        Self { kernel: Separable::gaussian(), disc: Shader::default(), enlarge: Shader::default() }
    }
}

impl Technique for LensBlur {
    type Passes = LensBlurPasses;

    fn run(&self, passes: &mut Self::Passes, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let sigma = SOFTNESS * self.radius;
        let mut blurred = Blur { source: &self.source, sigma, highlights: Default::default() }.draw(
            gpu,
            context,
            &mut passes.kernel,
        )?;
        let spread = context.scratch(gpu, blurred.blurred.size().unwrap_or_default())?;
        let values = MeanOfDisc { source: blurred.blurred, radius: self.radius / stride_for(sigma) };
        passes.disc.draw_values(gpu, values, &spread)?;
        blurred.blurred = spread.sampler();
        passes.enlarge.draw_values(gpu, Enlarge { blurred }, output)
    }
}
