use glam::{UVec2, Vec2, uvec2, vec2};

use super::{
    Stages,
    sweep::{Span, Sweeps},
};
use crate::{
    chain::ChainContext,
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Cuts whole pixels off the edges, and gives the rest another size.
///
/// It resamples with a Catmull-Rom kernel that weighs by alpha, and that is widened as far as the picture shrinks, so
/// nothing aliases. No result is below 0.
#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
pub struct CropResize {
    /// The picture.
    #[uniform(expects = Meaning::Linear)]
    pub source: Sampler2D,
    /// The share of the width to cut off on the left.
    #[uniform(range = 0.0..=1.0)]
    pub left: f32,
    /// The share of the width to cut off on the right.
    #[uniform(range = 0.0..=1.0)]
    pub right: f32,
    /// The share of the height to cut off at the top.
    #[uniform(range = 0.0..=1.0)]
    pub top: f32,
    /// The share of the height to cut off at the bottom.
    #[uniform(range = 0.0..=1.0)]
    pub bottom: f32,
    /// The result's width in pixels. 0 keeps the crop's shape, or with a `height` of 0 its size.
    #[uniform(range = 0..=16384)]
    pub width: u32,
    /// The result's height in pixels. 0 keeps the crop's shape, or with a `width` of 0 its size.
    #[uniform(range = 0..=16384)]
    pub height: u32,
}

impl CropResize {
    /// The origin and the size of what is kept, which is at least one pixel.
    fn crop(&self, input: UVec2) -> (UVec2, UVec2) {
        let pixels = |shares: Vec2| (shares * input.as_vec2()).round().as_uvec2();
        let origin = pixels(vec2(self.left, self.bottom)).min(input.saturating_sub(UVec2::ONE));
        (origin, (input - origin).saturating_sub(pixels(vec2(self.right, self.top))).max(UVec2::ONE))
    }
}

pub struct Passes(Sweeps);

impl Default for Passes {
    fn default() -> Self {
        Self(Sweeps::new(&["STRAIGHT_IN"], &["STRAIGHT_OUT"]))
    }
}

impl Stages for CropResize {
    type Passes = Passes;

    fn output_size(&self, input: UVec2) -> UVec2 {
        let (_, crop) = self.crop(input);
        let scaled = |scale: f32| (crop.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        match (self.width, self.height) {
            _ if input.min_element() == 0 => UVec2::ZERO,
            (0, 0) => crop,
            (width, 0) => scaled(width as f32 / crop.x as f32),
            (0, height) => scaled(height as f32 / crop.y as f32),
            (width, height) => uvec2(width, height),
        }
    }

    fn run(&self, passes: &mut Passes, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        for (fields, cut) in
            [("`left` and `right`", self.left + self.right), ("`top` and `bottom`", self.top + self.bottom)]
        {
            if cut >= 1.0 {
                return Err(Error::Value {
                    field: fields.into(),
                    reason: format!("add up to {cut}, which leaves nothing"),
                });
            }
        }
        let (origin, crop) = self.crop(self.source.size().unwrap_or_default());
        let spans = [0, 1].map(|axis| {
            let (first, stride) = (origin[axis] as i32, crop[axis] as f32 / output.size()[axis] as f32);
            let width = stride.max(1.0);
            // At its own size, every other texel would have the weight 0.
            let reach = if stride == 1.0 { 0.5 } else { 2.0 * width };
            Span { start: first as f32, stride, first, last: first + crop[axis] as i32 - 1, width, reach }
        });
        passes.0.draw(gpu, context, &self.source, spans, output)
    }
}
