//! The matrix shapes that glam lacks.

use super::stored_as_words;
use crate::uniform::{Numeric, Type, Uniform};

/// A matrix as its columns. As in GLSL, `Mat2x3` has two columns and three rows.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Matrix<const COLUMNS: usize, const ROWS: usize>(pub [[f32; ROWS]; COLUMNS]);

/// A `mat2x3`.
pub type Mat2x3 = Matrix<2, 3>;
/// A `mat2x4`.
pub type Mat2x4 = Matrix<2, 4>;
/// A `mat3x2`.
pub type Mat3x2 = Matrix<3, 2>;
/// A `mat3x4`.
pub type Mat3x4 = Matrix<3, 4>;
/// A `mat4x2`.
pub type Mat4x2 = Matrix<4, 2>;
/// A `mat4x3`.
pub type Mat4x3 = Matrix<4, 3>;

/// The default has ones on its diagonal, as glam's matrices do.
impl<const COLUMNS: usize, const ROWS: usize> Default for Matrix<COLUMNS, ROWS> {
    fn default() -> Self {
        Self(std::array::from_fn(|column| std::array::from_fn(|row| f32::from(row == column))))
    }
}

impl<const COLUMNS: usize, const ROWS: usize> Uniform for Matrix<COLUMNS, ROWS> {
    const TYPE: Type = Type::Numeric(Numeric::matrix(COLUMNS, ROWS));
    stored_as_words!();
}
