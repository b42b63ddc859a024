use super::{
    Stages,
    blurrer::{Blurred, Blurrer},
};
use crate::{
    chain::ChainContext,
    error::Result,
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    shader::{Shader, draw_once},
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

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/gaussian_blur.frag")]
struct Enlarge {
    #[uniform(flatten)]
    blurred: Blurred,
}

pub struct Passes(Blurrer, Shader<Enlarge>);

impl Default for Passes {
    fn default() -> Self {
        Self(Blurrer::new(false), Shader::default())
    }
}

impl Stages for GaussianBlur {
    type Passes = Passes;

    fn run(&self, passes: &mut Passes, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let Passes(blurrer, enlarge) = passes;
        let blurred = blurrer.blur(gpu, context, &self.source, self.radius)?;
        draw_once(enlarge, Enlarge { blurred }, gpu, output)
    }
}
