//! A weighted mean along one axis and then the other, which blurring and resizing share.

use glam::{IVec2, UVec2};

use crate::{
    chain::ChainContext,
    error::Result,
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D},
    shader::{Shader, draw_once},
    source::HasSource,
    uniform::Uniforms,
};

/// Where the pixels of a result lie along one axis of its source.
#[derive(Uniforms, Clone, Copy, Default)]
pub(super) struct Span {
    /// The first pixel's lower edge, in texels.
    pub start: f32,
    /// From one pixel to the next.
    pub stride: f32,
    /// The first and the last texel that may be read. Past them, they repeat.
    pub first: i32,
    pub last: i32,
    /// The kernel's unit, and how far it reaches each way.
    pub width: f32,
    pub reach: f32,
}

#[derive(Uniforms, Default)]
#[shader(fragment = "src/filters/image/sweep.frag")]
struct Sweep {
    source: Sampler2D,
    axis: IVec2,
    /// From a pixel to its line of the source, along the other axis.
    shift: i32,
    size: UVec2,
    span: Span,
    threshold: f32,
    /// The largest number that the targets between the draws can hold.
    limit: f32,
}

pub(super) struct Sweeps {
    across: Shader<Sweep>,
    up: Shader<Sweep>,
    /// With `HIGHLIGHTS`, the light that each texel loses first.
    pub threshold: f32,
}

impl Sweeps {
    /// With the macros of `sweep.frag` that each axis defines.
    pub fn new(across: &[&str], up: &[&str]) -> Self {
        let shader = |defines: &[&str]| {
            Shader::with_source(Sweep::default(), defines.iter().fold(Sweep::source(), |all, name| all.define(name, 1)))
        };
        Self { across: shader(across), up: shader(up), threshold: 0.0 }
    }

    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        source: &Sampler2D,
        [x, y]: [Span; 2],
        output: &Target,
    ) -> Result<()> {
        let (source, threshold) = (source.clone(), self.threshold);
        let between = context.scratch(gpu, output.size().with_y((y.last - y.first + 1) as u32))?;
        let limit = if between.format() == Format::Rgba32F { f32::MAX } else { 65504.0 };
        let across = Sweep { source, axis: IVec2::X, shift: y.first, size: between.size(), span: x, threshold, limit };
        draw_once(&mut self.across, across, gpu, &between)?;

        let span = Span { start: y.start - y.first as f32, first: 0, last: y.last - y.first, ..y };
        let up =
            Sweep { source: between.sampler(), axis: IVec2::Y, shift: 0, size: output.size(), span, threshold, limit };
        draw_once(&mut self.up, up, gpu, output)?;
        context.give_back(between);
        Ok(())
    }
}
