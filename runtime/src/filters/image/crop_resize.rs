//! The filter that crops and resizes.

use glam::{UVec2, Vec2, uvec2, vec2};

use super::separable::{AxisMapping, Convolution, Separable};
use crate::{
    chain::{ChainContext, Technique},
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

/// The rectangle of the input that is kept, in texels. It has at least one.
struct Crop {
    origin: UVec2,
    size: UVec2,
}

impl CropResize {
    fn crop(&self, input: UVec2) -> Crop {
        let pixels = |shares: Vec2| (shares * input.as_vec2()).round().as_uvec2();
        let origin = pixels(vec2(self.left, self.bottom)).min(input.saturating_sub(UVec2::ONE));
        let size = (input - origin).saturating_sub(pixels(vec2(self.right, self.top))).max(UVec2::ONE);
        Crop { origin, size }
    }
}

impl Crop {
    /// How the crop is resampled along one axis, which is 0 for x and 1 for y.
    fn mapping(&self, axis: usize, output: UVec2) -> AxisMapping {
        let first = self.origin[axis] as i32;
        let last = first + self.size[axis] as i32 - 1;
        let stride = self.size[axis] as f32 / output[axis] as f32;
        let kernel_scale = stride.max(1.0);
        // Where the size stays the same, all texels but the nearest would have the weight 0.
        let kernel_radius = if stride == 1.0 { 0.5 } else { 2.0 * kernel_scale };
        AxisMapping { start: first as f32, stride, first, last, kernel_scale, kernel_radius }
    }
}

/// The shaders of [`CropResize`].
pub struct ResizePasses {
    kernel: Separable,
}

impl Default for ResizePasses {
    fn default() -> Self {
        Self { kernel: Separable::catmull_rom() }
    }
}

impl Technique for CropResize {
    type Passes = ResizePasses;

    fn output_size(&self, input: UVec2, _: UVec2) -> UVec2 {
        if input.min_element() == 0 {
            return UVec2::ZERO;
        }
        let crop = self.crop(input).size;
        let scaled = |scale: f32| (crop.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        match (self.width, self.height) {
            (0, 0) => crop,
            (width, 0) => scaled(width as f32 / crop.x as f32),
            (0, height) => scaled(height as f32 / crop.y as f32),
            (width, height) => uvec2(width, height),
        }
    }

    fn run(&self, passes: &mut ResizePasses, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        check_leaves_something("`left` and `right`", self.left + self.right)?;
        check_leaves_something("`top` and `bottom`", self.top + self.bottom)?;
        let crop = self.crop(self.source.size().unwrap_or_default());
        let x = crop.mapping(0, output.size());
        let y = crop.mapping(1, output.size());
        passes.kernel.draw(
            gpu,
            context,
            Convolution { source: &self.source, x, y, highlights: Default::default() },
            output,
        )
    }
}

/// Refuses a pair of opposite `fields` that together cut off the whole picture.
fn check_leaves_something(fields: &str, share_cut: f32) -> Result<()> {
    if share_cut >= 1.0 {
        let reason = format!("add up to {share_cut}, which leaves nothing");
        return Err(Error::Value { field: fields.into(), reason });
    }
    Ok(())
}
