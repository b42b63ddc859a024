//! Scalars, and glam's vectors and matrices.

use glam::*;

use super::{
    matrix::{Mat3x2, Mat4x3, Matrix},
    stored_as_words, uniform_as,
};
use crate::uniform::{Numeric, Scalar::*, Type, Uniform, Visitor};

macro_rules! without_padding {
    ($($ty:ty: $shape:ident($($argument:expr),*),)*) => {$(
        impl Uniform for $ty {
            const TYPE: Type = Type::Numeric(Numeric::$shape($($argument),*));
            stored_as_words!();
        }
    )*};
}

without_padding! {
    f32: vector(Float, 1), Vec2: vector(Float, 2), Vec3: vector(Float, 3), Vec4: vector(Float, 4),
    i32: vector(Int, 1), IVec2: vector(Int, 2), IVec3: vector(Int, 3), IVec4: vector(Int, 4),
    u32: vector(Uint, 1), UVec2: vector(Uint, 2), UVec3: vector(Uint, 3), UVec4: vector(Uint, 4),
    Mat2: matrix(2, 2), Mat3: matrix(3, 3), Mat4: matrix(4, 4), Quat: vector(Float, 4),
}

macro_rules! booleans {
    ($($ty:ty: $count:literal, $to:expr, $from:expr;)*) => {$(
        impl Uniform for $ty {
            const TYPE: Type = Type::Numeric(Numeric::vector(Bool, $count));

            #[inline(always)]
            fn visit(&self, visitor: &mut impl Visitor) {
                let flags: [bool; $count] = $to(*self);
                visitor.numbers(&flags.map(u32::from));
            }

            fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
                let mut flags = [0u32; $count];
                flags.assign(words)?;
                *self = $from(flags.map(|word| word != 0));
                Some(())
            }

            fn blank() -> Option<Self> {
                Some(Self::default())
            }
        }
    )*};
}

booleans! {
    bool: 1, |flag| [flag], |[flag]: [bool; 1]| flag;
    BVec2: 2, Into::into, Self::from;
    BVec3: 3, Into::into, Self::from;
    BVec4: 4, Into::into, Self::from;
    BVec3A: 3, Into::into, Self::from;
    BVec4A: 4, Into::into, Self::from;
}

// These types may hold padding, which must be neither compared nor uploaded.
uniform_as!(Vec3A => Vec3, Mat3A => Mat3);
uniform_as!(Affine2 => Mat3x2, |a| Matrix(a.to_cols_array_2d()), |m| Self::from_cols_array_2d(&m.0));
uniform_as!(Affine3 => Mat4x3, |a| Matrix(a.to_cols_array_2d()), |m| Self::from_cols_array_2d(&m.0));
uniform_as!(Affine3A => Mat4x3, |a| Matrix(a.to_cols_array_2d()), |m| Self::from_cols_array_2d(&m.0));
