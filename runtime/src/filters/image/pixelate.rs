//! The filter that makes a mosaic.

use glam::{UVec2, uvec2};

use super::separable::{AxisMapping, Convolution, Separable};
use crate::{
    chain::{ChainContext, Technique},
    error::Result,
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    shader::Shader,
    uniform::Uniforms,
};

/// Fills each square of a grid with its mean, weighted by alpha. The grid starts at the top left.
///
/// A square that the edge cuts has the mean of its part inside the picture.
#[derive(Uniforms, Clone, Debug, PartialEq)]
pub struct Pixelate {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// The side of a square, in pixels.
    #[uniform(range = 1..=512)]
    pub size: u32,
}

impl Default for Pixelate {
    fn default() -> Self {
        Self { source: Sampler2D::default(), size: 8 }
    }
}

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/pixelate.frag", allow_compute)]
struct FillSquares {
    /// One premultiplied texel for each square.
    means: Sampler2D,
    side: u32,
    /// How far the grid reaches past the bottom left corner of the picture.
    overhang: UVec2,
    output_size: UVec2,
}

/// The shaders of [`Pixelate`].
pub struct PixelatePasses {
    kernel: Separable,
    fill: Shader<FillSquares>,
}

impl Default for PixelatePasses {
    fn default() -> Self {
        Self { kernel: Separable::plain_mean(), fill: Shader::default() }
    }
}

impl Technique for Pixelate {
    type Passes = PixelatePasses;

    fn run(&self, passes: &mut Self::Passes, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let output_size = self.source.size().unwrap_or(output.size());
        let side = self.size;
        let squares = output_size.map(|length| length.div_ceil(side));
        let overhang = uvec2(0, squares.y * side - output_size.y);
        let mapping = |axis: usize| AxisMapping {
            start: -(overhang[axis] as f32),
            stride: side as f32,
            first: 0,
            last: output_size[axis] as i32 - 1,
            kernel_scale: 1.0,
            kernel_radius: 0.5 * side as f32,
        };
        let means = context.scratch(gpu, squares)?;
        let convolution =
            Convolution { source: &self.source, x: mapping(0), y: mapping(1), highlights: Default::default() };
        passes.kernel.draw(gpu, context, convolution, &means)?;
        passes.fill.draw_values(gpu, FillSquares { means: means.sampler(), side, overhang, output_size }, output)
    }
}
