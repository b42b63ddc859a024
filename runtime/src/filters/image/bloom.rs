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

/// Makes highlights glow, in linear light: `rgb + intensity * blur(rgb * max(peak - threshold, 0) / peak)`.
///
/// `peak` is a pixel's largest channel. Over a transparent part, the glow brings its own alpha.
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
#[shader(fragment = "src/filters/image/bloom.frag")]
struct AddGlow {
    source: Sampler2D,
    #[uniform(flatten)]
    blurred: Blurred,
    intensity: f32,
}

pub struct Passes(Blurrer, Shader<AddGlow>);

impl Default for Passes {
    fn default() -> Self {
        Self(Blurrer::new(true), Shader::default())
    }
}

impl Stages for Bloom {
    type Passes = Passes;

    fn run(&self, passes: &mut Passes, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let Passes(blurrer, add_glow) = passes;
        blurrer.0.threshold = self.threshold;
        let blurred = blurrer.blur(gpu, context, &self.source, self.radius)?;
        draw_once(add_glow, AddGlow { source: self.source.clone(), blurred, intensity: self.intensity }, gpu, output)
    }
}
