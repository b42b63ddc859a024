//! Transformations as a graph of shared, immutable nodes, which are composed only when a matrix is needed.
//!
//! Each node is one operation and points to its parent. A transform without a node is the identity. To *compose* a
//! transform is to multiply the operations from the root down to its node. A *save* is a node that changes nothing, but
//! caches the composed matrix for its descendants.
//!
//! `stack` makes nodes, `node` composes and compares them, and `pool` reuses their memory.

mod node;
mod pool;
mod stack;

use std::{
    fmt,
    sync::atomic::{AtomicU64, Ordering},
};

use glam::{Mat3, Mat4, Vec3};
use node::{Node, NodeMatrix, Operation};
pub use stack::TransformStack;
use triomphe::Arc;

use crate::uniform::{Key, Type, Uniform, Visitor};

/// A complete and immutable transformation, in one pointer. It comes from a [`TransformStack`] or a `Mat4`.
///
/// As a field it is a `mat4`. A draw composes the matrix only if the program holds a different transform.
///
/// Two transforms are equal if the same operations made them, on any stacks. The comparison composes nothing, so two
/// different sequences of operations are unequal even if they give the same matrix.
#[derive(Clone, Default)]
pub struct Transform(Option<Arc<Node>>);

impl Transform {
    /// The transformation that changes nothing.
    pub const IDENTITY: Self = Self(None);

    /// The product of the operations. The work starts at the nearest [save](TransformStack::save) that was composed before.
    #[inline(always)]
    pub fn matrix(&self) -> Mat4 {
        self.compose(0)
    }

    /// The inverse of [`matrix`](Self::matrix), if it has one.
    pub fn inverse(&self) -> Option<Mat4> {
        self.matrix().try_inverse().filter(Mat4::is_finite)
    }

    /// The matrix for normals: the inverse transpose of the upper 3x3.
    ///
    /// Where a scale of zero leaves no inverse, it is the cofactor matrix, which gives a flattened mesh its normals.
    pub fn normal_matrix(&self) -> Mat3 {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(self.matrix());
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let determinant = x.dot(cofactors.x_axis);
        let inverse_transpose = cofactors / determinant;
        if inverse_transpose.is_finite() { inverse_transpose } else { cofactors }
    }

    /// The offset by which to [`translate`](TransformStack::translate) this transform to get `other`.
    ///
    /// It is `None` unless the two differ only by translations at their ends. Nothing is composed.
    pub fn translation_to(&self, other: &Self) -> Option<Vec3> {
        node::translation(self, other)
    }

    /// A number that only the clones and saves of this transform share. It is never reused, and the identity has 0.
    #[inline(always)]
    fn id(&self) -> u64 {
        self.0.as_ref().map_or(0, |node| node.id)
    }

    /// The key by which a draw recognises one of this transform's matrices without composing it.
    #[inline(always)]
    fn key(&self, kind: MatrixKind) -> Key {
        Key::new(self.id() * MatrixKind::KEYS_PER_ID + kind as u64)
    }
}

/// The matrices that a field can hold for one transform.
#[derive(Clone, Copy)]
enum MatrixKind {
    Plain,
    Inverse,
    Normal,
}

impl MatrixKind {
    /// This is a power of two, so that making a key takes a shift and no multiplication.
    const KEYS_PER_ID: u64 = 4;
}

/// Reserves `count` consecutive ids for the life of the process, and returns the first, which is never 0.
fn reserve_ids(count: u64) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(count, Ordering::Relaxed)
}

impl From<Mat4> for Transform {
    fn from(matrix: Mat4) -> Self {
        Self::IDENTITY.into_child(reserve_ids(1), |node| {
            node.operation = Operation::Load;
            node.matrix = NodeMatrix::Operand(matrix.to_cols_array());
        })
    }
}

impl fmt::Debug for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Transform").field(&self.matrix().to_cols_array_2d()).finish()
    }
}

impl Uniform for Transform {
    const TYPE: Type = Mat4::TYPE;

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.keyed(self.key(MatrixKind::Plain), || self.matrix());
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        let mut matrix = Mat4::IDENTITY;
        matrix.assign(words)?;
        *self = matrix.into();
        Some(())
    }

    fn blank() -> Option<Self> {
        Some(Self::IDENTITY)
    }
}

/// A `mat4` field that holds a transformation's inverse, or zero if it has none. It is computed only when it is sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InverseMatrix(pub Transform);

impl Uniform for InverseMatrix {
    const TYPE: Type = Mat4::TYPE;

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.keyed(self.0.key(MatrixKind::Inverse), || self.0.inverse().unwrap_or(Mat4::ZERO));
    }
}

/// A `mat3` field that holds a [`Transform::normal_matrix`]. It is computed only when it is sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NormalMatrix(pub Transform);

impl Uniform for NormalMatrix {
    const TYPE: Type = Mat3::TYPE;

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.keyed(self.0.key(MatrixKind::Normal), || self.0.normal_matrix());
    }
}
