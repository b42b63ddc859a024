//! The node of one operation, and the walks towards the root that compose and compare transforms.

use std::sync::OnceLock;

use glam::{DVec3, Mat4, Quat, Vec3};

use super::Transform;

/// Composing recurses through at most this many nodes, which allocates nothing. A longer path continues in a loop.
const MAX_RECURSION: usize = 128;

/// One operation. It is a struct and not an enum, so that most operations write only its first bytes and not the matrix.
#[repr(C)]
pub(super) struct Node {
    pub id: u64,
    /// How many nodes lead from the root to this one.
    pub depth: usize,
    pub parent: Transform,
    /// The offset of a translation, the quaternion of a rotation, or the factors of a scale.
    pub numbers: [f32; 4],
    pub operation: Operation,
    /// The matrix of any other operation. In a translation, rotation or scale, it is left over from an earlier use.
    pub matrix: NodeMatrix,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Translate,
    Rotate,
    Scale,
    Multiply,
    /// Replaces the matrix. Such a node is always a root.
    Load,
    /// Changes nothing, and caches the matrix when it is first composed.
    Save,
}

/// A node's matrix. It is an array, since the alignment of `Mat4` would make every node larger.
pub(super) enum NodeMatrix {
    /// The matrix of a `Load` or a `Multiply`.
    Operand([f32; 16]),
    /// The composed matrix of a `Save`.
    Cache(OnceLock<[f32; 16]>),
}

impl NodeMatrix {
    #[inline(always)]
    fn get(&self) -> Option<&[f32; 16]> {
        match self {
            Self::Operand(matrix) => Some(matrix),
            Self::Cache(matrix) => matrix.get(),
        }
    }
}

impl Node {
    /// Whether this node holds its composed matrix, or will once it is composed, so that composing can start here.
    #[inline(always)]
    pub fn caches_matrix(&self) -> bool {
        matches!(self.operation, Operation::Load | Operation::Save)
    }

    #[inline(always)]
    fn cached_matrix(&self) -> Option<&[f32; 16]> {
        if self.caches_matrix() { self.matrix.get() } else { None }
    }

    /// Computes this node's composed matrix from that of its parent.
    #[inline(always)]
    fn apply(&self, parent: Mat4) -> Mat4 {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = parent;
        let [a, b, c, _] = self.numbers;
        match self.operation {
            Operation::Translate => Mat4::from_cols(x, y, z, x * a + y * b + z * c + w),
            Operation::Scale => Mat4::from_cols(x * a, y * b, z * c, w),
            _ => self.apply_out_of_line(parent),
        }
    }

    /// Does what [`apply`](Self::apply) does, for the operations that are too large to inline.
    fn apply_out_of_line(&self, parent: Mat4) -> Mat4 {
        match (self.operation, &self.matrix) {
            (Operation::Rotate, _) => parent * Mat4::from_quat(Quat::from_array(self.numbers)),
            (_, NodeMatrix::Operand(matrix)) => parent * Mat4::from_cols_array(matrix),
            (_, NodeMatrix::Cache(cache)) => Mat4::from_cols_array(cache.get_or_init(|| parent.to_cols_array())),
        }
    }

    fn does_the_same_as(&self, other: &Self) -> bool {
        self.operation == other.operation
            && match self.operation {
                Operation::Multiply | Operation::Load => self.matrix.get() == other.matrix.get(),
                _ => self.numbers == other.numbers,
            }
    }
}

impl Transform {
    /// Multiplies from the root down, so the result has the same bits whichever saves were composed before.
    ///
    /// `nesting` is the depth of the recursion so far.
    #[inline(always)]
    pub(super) fn compose(&self, nesting: usize) -> Mat4 {
        let Some(node) = &self.0 else { return Mat4::IDENTITY };
        if let Some(matrix) = node.cached_matrix() {
            return Mat4::from_cols_array(matrix);
        }
        match node.parent.0.as_ref().and_then(|parent| parent.cached_matrix()) {
            Some(parent) => node.apply(Mat4::from_cols_array(parent)),
            None => node.apply(node.parent.compose_ancestor(nesting)),
        }
    }

    /// The recursive step. It is a function of its own, so that `compose` can be inlined.
    #[inline(never)]
    fn compose_ancestor(&self, nesting: usize) -> Mat4 {
        if nesting < MAX_RECURSION { self.compose(nesting + 1) } else { self.compose_in_a_loop() }
    }

    #[cold]
    fn compose_in_a_loop(&self) -> Mat4 {
        let mut path = Vec::new();
        let mut start = self;
        while let Some(node) = start.0.as_deref().filter(|node| node.cached_matrix().is_none()) {
            path.push(node);
            start = &node.parent;
        }
        path.iter().rfold(start.matrix(), |matrix, node| node.apply(matrix))
    }

    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |node| node.depth)
    }

    /// The last node that is not a save.
    fn last_operation(&self) -> Option<&Node> {
        std::iter::successors(self.0.as_deref(), |node| node.parent.0.as_deref())
            .find(|node| node.operation != Operation::Save)
    }

    /// If the last operation is a translation, this gives its offset and the transform before it.
    fn split_translation(&self) -> Option<(DVec3, &Self)> {
        let node = self.last_operation().filter(|node| node.operation == Operation::Translate)?;
        Some((Vec3::from_slice(&node.numbers).as_dvec3(), &node.parent))
    }
}

impl PartialEq for Transform {
    fn eq(&self, other: &Self) -> bool {
        let mut ours = self;
        let mut theirs = other;
        while ours.id() != theirs.id() {
            match (ours.last_operation(), theirs.last_operation()) {
                (Some(our), Some(their)) if our.does_the_same_as(their) => {
                    ours = &our.parent;
                    theirs = &their.parent;
                }
                _ => return false,
            }
        }
        true
    }
}

/// Implements [`Transform::translation_to`], by taking translations off the ends of both transforms until they are equal.
///
/// It takes from the deeper transform first, so it stops at the common ancestor and does not go on to the root.
pub(super) fn translation<'a>(mut from: &'a Transform, mut to: &'a Transform) -> Option<Vec3> {
    let mut offset = DVec3::ZERO;
    while from.id() != to.id() {
        match (from.split_translation(), to.split_translation()) {
            (Some((by, before)), other) if other.is_none_or(|(_, theirs)| before.depth() >= theirs.depth()) => {
                offset -= by;
                from = before;
            }
            (_, Some((by, before))) => {
                offset += by;
                to = before;
            }
            _ => break,
        }
    }
    (from == to).then(|| offset.as_vec3())
}
