//! A Gaussian blur whose cost does not grow with its radius. `GaussianBlur`, `LensBlur` and `Bloom` share it.
//!
//! A wide blur leaves no fine detail, so it is computed only at every `stride`th pixel along each axis. The filter's
//! last draw enlarges that by a cubic B-spline, with `blur.glsl`. The spline is itself a blur of variance
//! `stride² / 3`, so the Gaussian is made narrower by as much.

use glam::{UVec2, Vec2};

use super::separable::{AxisMapping, Convolution, Highlights, Separable};
use crate::{chain::ChainContext, error::Result, gpu::Gpu, resource::Sampler2D, uniform::Uniforms};

/// The smallest standard deviation, in strides. With a smaller one, the result would alias.
const MIN_SIGMA_IN_STRIDES: f32 = 1.25;
/// Where the kernel is cut off, in standard deviations. It loses 0.05% of its weight.
const KERNEL_RADIUS_IN_SIGMAS: f32 = 3.5;
/// The texels that the spline reads past each edge of the picture.
const SPLINE_MARGIN: u32 = 2;

/// A blurred picture that has yet to be enlarged, as the uniforms of `blur.glsl`.
#[derive(Uniforms, Default)]
pub(super) struct Blurred {
    pub blurred: Sampler2D,
    /// The size of the picture in the texels of `blurred`, without the margin.
    blurred_extent: Vec2,
    /// The texels that `blurred` has past each edge of the picture. It is 0 if the picture was not shrunk.
    blurred_margin: f32,
}

/// The parameters of one blur.
pub(super) struct Blur<'a> {
    pub source: &'a Sampler2D,
    /// The standard deviation, in pixels.
    pub sigma: f32,
    pub highlights: Highlights,
}

impl Blur<'_> {
    /// Blurs with a Gaussian `kernel`, into a scratch target that lasts until the end of the filter's run.
    pub fn draw(self, gpu: &mut Gpu, context: &mut ChainContext, kernel: &mut Separable) -> Result<Blurred> {
        let Self { source, sigma, highlights } = self;
        let size = source.size().unwrap_or_default().max(UVec2::ONE);
        let stride = stride_for(sigma);
        let is_shrunk = stride > 1.0;
        let margin = if is_shrunk { SPLINE_MARGIN } else { 0 };
        let spline_variance = if is_shrunk { stride * stride / 3.0 } else { 0.0 };
        let kernel_sigma = (sigma * sigma - spline_variance).sqrt().max(0.01);
        let mapping = |length: u32| AxisMapping {
            start: -(margin as f32) * stride,
            stride,
            first: 0,
            last: length as i32 - 1,
            kernel_scale: kernel_sigma,
            kernel_radius: KERNEL_RADIUS_IN_SIGMAS * kernel_sigma,
        };

        let extent = size.as_vec2() / stride;
        let result = context.scratch(gpu, extent.ceil().as_uvec2() + 2 * margin)?;
        kernel.draw(
            gpu,
            context,
            Convolution { source, x: mapping(size.x), y: mapping(size.y), highlights },
            &result,
        )?;
        Ok(Blurred { blurred: result.sampler(), blurred_extent: extent, blurred_margin: margin as f32 })
    }
}

/// The longest stride that does not alias. It is a power of √2, so that a slider does not need new targets at each move.
pub(super) fn stride_for(sigma: f32) -> f32 {
    let longest = (sigma / MIN_SIGMA_IN_STRIDES).max(1.0);
    (0.5 * (2.0 * longest.log2()).floor()).exp2()
}
