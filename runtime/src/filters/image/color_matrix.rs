//! The filter that mixes the four channels by a matrix.

use glam::{Mat4, Vec4};

use super::Space;
use crate::{resource::Sampler2D, uniform::Uniforms};

/// Mixes the four channels: `matrix * rgba + offset`, with no result below 0 and no alpha above 1.
#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
#[shader(fragment = "src/filters/image/color_matrix.frag", allow_compute)]
pub struct ColorMatrix {
    /// The picture.
    #[uniform(expects = self.space.expected())]
    pub source: Sampler2D,
    /// Each column is what one input channel adds to the output.
    #[uniform(range = -16.0..=16.0)]
    pub matrix: Mat4,
    /// What is added after the matrix has been applied.
    #[uniform(range = -16.0..=16.0)]
    pub offset: Vec4,
    /// The values that the formula is applied to.
    pub space: Space,
}
