//! A Gaussian blur whose cost does not grow with its radius.
//!
//! A wide blur leaves no fine detail, so it is computed only at every `stride`th pixel along each axis, and enlarged by
//! a cubic B-spline. That is itself a blur of variance `stride² / 3`, which the Gaussian leaves out.

use glam::Vec2;

use super::sweep::{Span, Sweeps};
use crate::{chain::ChainContext, error::Result, gpu::Gpu, resource::Sampler2D, uniform::Uniforms};

/// The least standard deviation, in strides. With less, the result would alias.
const STRIDES: f32 = 1.25;
/// Where the kernel is cut off, in standard deviations. It loses 0.05% of its weight.
const REACH: f32 = 3.5;
/// The texels that the spline reads past each edge of the picture.
const MARGIN: u32 = 2;

/// What `blurred.glsl` reads.
#[derive(Uniforms, Default)]
pub(super) struct Blurred {
    blurred: Sampler2D,
    /// The picture's size in its texels.
    blurred_extent: Vec2,
    /// 0 if it was not shrunk.
    blurred_margin: f32,
}

pub(super) struct Blurrer(pub Sweeps);

impl Blurrer {
    pub fn new(highlights_only: bool) -> Self {
        let across = ["GAUSSIAN", "STRAIGHT_IN", "HIGHLIGHTS"];
        Self(Sweeps::new(&across[..2 + usize::from(highlights_only)], &["GAUSSIAN"]))
    }

    pub fn blur(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        source: &Sampler2D,
        sigma: f32,
    ) -> Result<Blurred> {
        let size = source.size().unwrap_or_default().max(glam::UVec2::ONE);
        // In steps of the root of 2, so that a slider does not need new targets at each move.
        let stride = (0.5 * (2.0 * (sigma / STRIDES).max(1.0).log2()).floor()).exp2();
        let (margin, spline_variance) = if stride > 1.0 { (MARGIN, stride * stride / 3.0) } else { (0, 0.0) };
        let width = (sigma * sigma - spline_variance).sqrt().max(0.01);
        let spans = size.to_array().map(|length| {
            let start = -(margin as f32) * stride;
            Span { start, stride, first: 0, last: length as i32 - 1, width, reach: REACH * width }
        });
        let extent = size.as_vec2() / stride;
        let result = context.scratch(gpu, extent.ceil().as_uvec2() + 2 * margin)?;
        self.0.draw(gpu, context, source, spans, &result)?;
        Ok(Blurred { blurred: result.sampler(), blurred_extent: extent, blurred_margin: margin as f32 })
    }
}
