//! What a way of antialiasing needs of a renderer.

use uniformly::{
    Frame, Gpu, Sampler2D,
    glam::{UVec2, Vec2},
};

use super::{Picture, Shot};

/// One shot, which can be drawn at any size and jitter.
pub trait Film {
    /// The size of the finished pictures.
    fn size(&self) -> UVec2;

    /// What happens.
    fn shot(&self) -> Shot;

    /// The camera's projection.
    fn lens(&self) -> Lens;

    /// What the colour of [frames](Self::frame) is multiplied by.
    fn exposure(&self) -> f32 {
        1.0
    }

    /// Draws a frame for a temporal filter, with motion vectors. Its textures are filtered for the finished size.
    fn frame(&mut self, gpu: &mut Gpu, id: u64, size: UVec2, jitter: Vec2) -> Frame;

    /// Draws the colour alone, without jitter. Its textures are filtered for `size`.
    fn plain(&mut self, gpu: &mut Gpu, id: u64, size: UVec2) -> Sampler2D;

    /// The mean of the samples at [`sample_offsets`], in linear light.
    fn mean_of_samples(&mut self, gpu: &mut Gpu, id: u64, samples: usize) -> Picture;
}

/// A perspective projection, for filters that do not take a matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The vertical angle, in radians.
    pub field_of_view: f32,
    /// The distance of the near plane.
    pub near: f32,
    /// The distance of the far plane, if there is one.
    pub far: Option<f32>,
    /// Whether the near plane is at depth 1.
    pub is_reversed: bool,
}

/// 1, 4, 8 or 64 offsets from a pixel's centre, no two in one row or column.
pub fn sample_offsets(samples: usize) -> Vec<Vec2> {
    let row = |column: usize| match samples {
        1 => 0,
        4 => [1, 3, 0, 2][column],
        8 => [3, 6, 1, 5, 2, 7, 4, 0][column],
        64 => column * 27 % 64,
        _ => panic!("there is no pattern of {samples} samples"),
    };
    (0..samples).map(|column| (Vec2::new(column as f32, row(column) as f32) + 0.5) / samples as f32 - 0.5).collect()
}
