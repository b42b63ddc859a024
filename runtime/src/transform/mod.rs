//! Transformations as a graph of shared, immutable nodes, which are composed only when a matrix is needed.
//!
//! Each node is one operation and points to its parent; no node at all is the identity. `stack` makes nodes, `node`
//! composes and compares them, and `pool` reuses their memory.

mod node;
mod pool;
mod stack;

use std::{
    fmt,
    sync::atomic::{AtomicU64, Ordering},
};

use glam::{Mat3, Mat4, Vec3};
use node::{Matrix, Node, Operation};
pub use stack::TransformStack;
use triomphe::Arc;

use crate::uniform::{Key, Type, Uniform, Visitor};

/// A complete and immutable transformation, in one pointer. It comes from a [`TransformStack`] or a `Mat4`.
///
/// As a field it is a `mat4`, which is composed only if the program holds another.
///
/// Two are equal if the same operations made them, on any stacks. That is decided without composing, so two that reach
/// one matrix by different ways are not equal.
#[derive(Clone, Default)]
pub struct Transform(Option<Arc<Node>>);

impl Transform {
    /// The transformation that changes nothing.
    pub const IDENTITY: Self = Self(None);

    /// The product of its operations, from the nearest save that has been composed before.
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
        Some(cofactors / x.dot(cofactors.x_axis)).filter(Mat3::is_finite).unwrap_or(cofactors)
    }

    /// The offset by which to [`translate`](TransformStack::translate) this to get `other`, if only translations
    /// follow what they have in common. Nothing is composed.
    pub fn translation_to(&self, other: &Self) -> Option<Vec3> {
        node::translation(self, other)
    }

    /// Never given to another transformation, and shared only by clones and saves of this one.
    #[inline(always)]
    fn id(&self) -> u64 {
        self.0.as_ref().map_or(0, |node| node.id)
    }

    /// Tells apart the matrices that one transformation gives.
    #[inline(always)]
    fn key(&self, matrix: u64) -> Key {
        Key::new(self.id() * 4 + matrix)
    }
}

/// The first of `count` ids that this process never gives out again. It is never 0.
fn reserve_ids(count: u64) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(count, Ordering::Relaxed)
}

impl From<Mat4> for Transform {
    fn from(matrix: Mat4) -> Self {
        Self::IDENTITY.into_child(reserve_ids(1), |node| {
            (node.operation, node.matrix) = (Operation::Load, Matrix::Given(matrix.to_cols_array()))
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
        visitor.keyed(self.key(0), || self.matrix());
    }

    fn assign(&mut self, words: &mut dyn Iterator<Item = u32>) -> Option<()> {
        let mut matrix = Mat4::IDENTITY;
        matrix.assign(words).map(|()| *self = matrix.into())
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
        visitor.keyed(self.0.key(1), || self.0.inverse().unwrap_or(Mat4::ZERO));
    }
}

/// A `mat3` field that holds a [`Transform::normal_matrix`]. It is computed only when it is sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NormalMatrix(pub Transform);

impl Uniform for NormalMatrix {
    const TYPE: Type = Mat3::TYPE;

    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.keyed(self.0.key(2), || self.0.normal_matrix());
    }
}
