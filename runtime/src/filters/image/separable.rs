//! A separable convolution: a weighted mean along x, and then along y. Blurring and resizing share it.
//!
//! Each draw can also crop and scale along its axis. Colours are premultiplied by alpha as they are first read.

use glam::{IVec2, UVec2};

use crate::{
    chain::ChainContext,
    error::Result,
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D},
    shader::Shader,
    source::{HasSource, Source},
    uniform::Uniforms,
};

const LARGEST_HALF_FLOAT: f32 = 65504.0;

/// Where the pixels of a result lie along one axis of the source, and how wide the kernel is. All are in source texels.
#[derive(Uniforms, Clone, Copy, Default)]
pub(super) struct AxisMapping {
    /// The lower edge of the result's first pixel.
    pub start: f32,
    /// The distance from one pixel of the result to the next.
    pub stride: f32,
    /// The first texel that may be read. It is repeated for the taps before it.
    pub first: i32,
    /// The last texel that may be read. It is repeated for the taps after it.
    pub last: i32,
    /// The unit of the kernel's argument. For a Gaussian it is the standard deviation.
    pub kernel_scale: f32,
    /// The distance from the kernel's centre at which it is cut off.
    pub kernel_radius: f32,
}

/// One convolution of a picture.
pub(super) struct Convolution<'a> {
    pub source: &'a Sampler2D,
    pub x: AxisMapping,
    pub y: AxisMapping,
    pub highlights: Highlights,
}

/// What counts as a highlight. Only [`Separable::gaussian_of_highlights`] reads it.
#[derive(Uniforms, Clone, Copy, Default)]
pub(super) struct Highlights {
    /// The level below which light is left out.
    pub threshold: f32,
    /// Every pixel counts in full, whatever its alpha.
    pub ignores_alpha: bool,
}

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/separable.frag")]
struct AlongAxis {
    source: Sampler2D,
    /// The unit vector of the axis.
    axis: IVec2,
    /// The row or column of the source that the output's first row or column is made from.
    first_line: i32,
    output_size: UVec2,
    mapping: AxisMapping,
    #[uniform(flatten)]
    highlights: Highlights,
    /// The largest number that the targets between the draws can hold.
    limit: f32,
}

/// The two shaders of one kernel.
pub(super) struct Separable {
    horizontal: Shader<AlongAxis>,
    vertical: Shader<AlongAxis>,
}

impl Separable {
    /// A Gaussian kernel. The result is premultiplied.
    pub fn gaussian() -> Self {
        let gaussian = AlongAxis::source().define("GAUSSIAN", 1);
        Self::new(gaussian.clone(), gaussian)
    }

    /// [`gaussian`](Self::gaussian), of only the light above the threshold.
    pub fn gaussian_of_highlights() -> Self {
        let gaussian = AlongAxis::source().define("GAUSSIAN", 1);
        Self::new(gaussian.clone().define("HIGHLIGHTS", 1), gaussian)
    }

    /// A kernel whose weights are all the same, except that taps past the edge have none. The result is premultiplied.
    pub fn plain_mean() -> Self {
        let plain = AlongAxis::source().define("BOX", 1);
        Self::new(plain.clone(), plain)
    }

    /// A Catmull-Rom kernel. The result has straight alpha.
    pub fn catmull_rom() -> Self {
        Self::new(AlongAxis::source(), AlongAxis::source().define("STRAIGHT_OUT", 1))
    }

    fn new(horizontal: Source, vertical: Source) -> Self {
        let [horizontal, vertical] = [horizontal.define("STRAIGHT_IN", 1), vertical].map(|source| {
            let mut shader = Shader::with_source(AlongAxis::default(), source);
            shader.allow_compute(true);
            shader
        });
        Self { horizontal, vertical }
    }

    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        convolution: Convolution,
        output: &Target,
    ) -> Result<()> {
        let Convolution { source, x, y, highlights } = convolution;
        // The first draw makes only the rows that the second may read.
        let rows = context.scratch(gpu, output.size().with_y((y.last - y.first + 1) as u32))?;
        let limit = if rows.format() == Format::Rgba32F { f32::MAX } else { LARGEST_HALF_FLOAT };
        let horizontal = AlongAxis {
            source: source.clone(),
            axis: IVec2::X,
            first_line: y.first,
            output_size: rows.size(),
            mapping: x,
            highlights,
            limit,
        };
        self.horizontal.draw_values(gpu, horizontal, &rows)?;

        let vertical = AlongAxis {
            source: rows.sampler(),
            axis: IVec2::Y,
            first_line: 0,
            output_size: output.size(),
            mapping: AxisMapping { start: y.start - y.first as f32, first: 0, last: y.last - y.first, ..y },
            highlights,
            limit,
        };
        self.vertical.draw_values(gpu, vertical, output)?;
        context.give_back(rows);
        Ok(())
    }
}
