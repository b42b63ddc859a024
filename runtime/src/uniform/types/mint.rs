//! `mint` types, which nalgebra and cgmath convert to.

use ::mint::*;
use glam::*;

use super::{matrix::Matrix, uniform_as};

macro_rules! vectors {
    ($($ty:ty => $known:ty),*) => {
        $(uniform_as!($ty => $known, |v| <$known>::from_array(v.into()), |v| Self::from(v.to_array()));)*
    };
}

vectors!(Vector2<f32> => Vec2, Vector3<f32> => Vec3, Vector4<f32> => Vec4, Quaternion<f32> => Vec4);
vectors!(Vector2<i32> => IVec2, Vector3<i32> => IVec3, Vector4<i32> => IVec4);
vectors!(Vector2<u32> => UVec2, Vector3<u32> => UVec3, Vector4<u32> => UVec4);
vectors!(Point2<f32> => Vec2, Point2<i32> => IVec2, Point2<u32> => UVec2);
vectors!(Point3<f32> => Vec3, Point3<i32> => IVec3, Point3<u32> => UVec3);

// In the name of a matrix, mint puts the rows first, and GLSL the columns.
macro_rules! matrices {
    ($($by_columns:ident $by_rows:ident $known:ty,)*) => {$(
        uniform_as!($by_columns<f32> => $known, |m| Matrix(m.into()), |m| m.0.into());
        uniform_as!($by_rows<f32> => $known, |m| Matrix($by_columns::from(m).into()), |m| $by_columns::from(m.0).into());
    )*};
}

matrices! {
    ColumnMatrix2 RowMatrix2 Matrix<2, 2>,
    ColumnMatrix3 RowMatrix3 Matrix<3, 3>,
    ColumnMatrix4 RowMatrix4 Matrix<4, 4>,
    ColumnMatrix2x3 RowMatrix2x3 Matrix<3, 2>,
    ColumnMatrix2x4 RowMatrix2x4 Matrix<4, 2>,
    ColumnMatrix3x2 RowMatrix3x2 Matrix<2, 3>,
    ColumnMatrix3x4 RowMatrix3x4 Matrix<4, 3>,
    ColumnMatrix4x2 RowMatrix4x2 Matrix<2, 4>,
    ColumnMatrix4x3 RowMatrix4x3 Matrix<3, 4>,
}
