//! One operation, and the walks from it to the root.

use std::sync::OnceLock;

use glam::{DVec3, Mat4, Quat, Vec3};

use super::Transform;

/// Composing recurses through this many nodes, and needs no memory for them. The rest of a longer way is a loop.
const RECURSION: usize = 128;

/// Not an enum, which is copied whole: most operations touch only the start of this.
#[repr(C)]
pub(super) struct Node {
    pub id: u64,
    /// How many nodes lead from the root to this one.
    pub depth: usize,
    pub parent: Transform,
    /// Of a translation, a rotation or a scale.
    pub numbers: [f32; 4],
    pub operation: Operation,
    /// Of any other operation.
    pub matrix: Matrix,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Translate,
    Rotate,
    Scale,
    Multiply,
    /// Only ever a root.
    Load,
    /// Changes nothing, and keeps the matrix once a descendant has composed it.
    Save,
}

/// Arrays, since the alignment of glam's types would widen every node.
pub(super) enum Matrix {
    Given([f32; 16]),
    Kept(OnceLock<[f32; 16]>),
}

impl Matrix {
    #[inline(always)]
    fn get(&self) -> Option<&[f32; 16]> {
        match self {
            Self::Given(matrix) => Some(matrix),
            Self::Kept(matrix) => matrix.get(),
        }
    }
}

impl Node {
    /// Whether a walk to the root ends here, or will once it has been made.
    #[inline(always)]
    pub fn keeps_matrix(&self) -> bool {
        matches!(self.operation, Operation::Load | Operation::Save)
    }

    #[inline(always)]
    fn kept_matrix(&self) -> Option<&[f32; 16]> {
        if self.keeps_matrix() { self.matrix.get() } else { None }
    }

    /// This node's matrix, from its parent's.
    #[inline(always)]
    fn apply(&self, parent: Mat4) -> Mat4 {
        let (Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w }, [a, b, c, _]) = (parent, self.numbers);
        match self.operation {
            Operation::Translate => Mat4::from_cols(x, y, z, x * a + y * b + z * c + w),
            Operation::Scale => Mat4::from_cols(x * a, y * b, z * c, w),
            _ => self.apply_in_full(parent),
        }
    }

    fn apply_in_full(&self, parent: Mat4) -> Mat4 {
        match (self.operation, &self.matrix) {
            (Operation::Rotate, _) => parent * Mat4::from_quat(Quat::from_array(self.numbers)),
            (_, Matrix::Given(matrix)) => parent * Mat4::from_cols_array(matrix),
            (_, Matrix::Kept(kept)) => Mat4::from_cols_array(kept.get_or_init(|| parent.to_cols_array())),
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
    /// Multiplies from the root down, so the bits are the same whichever saves were composed before.
    #[inline(always)]
    pub(super) fn compose(&self, nesting: usize) -> Mat4 {
        let Some(node) = &self.0 else { return Mat4::IDENTITY };
        if let Some(matrix) = node.kept_matrix() {
            return Mat4::from_cols_array(matrix);
        }
        match node.parent.0.as_ref().and_then(|parent| parent.kept_matrix()) {
            Some(parent) => node.apply(Mat4::from_cols_array(parent)),
            None => node.apply(node.parent.compose_ancestor(nesting)),
        }
    }

    #[inline(never)]
    fn compose_ancestor(&self, nesting: usize) -> Mat4 {
        if nesting < RECURSION { self.compose(nesting + 1) } else { self.compose_in_a_loop() }
    }

    #[cold]
    fn compose_in_a_loop(&self) -> Mat4 {
        let (mut way, mut start) = (Vec::new(), self);
        while let Some(node) = start.0.as_deref().filter(|node| node.kept_matrix().is_none()) {
            way.push(node);
            start = &node.parent;
        }
        way.iter().rfold(start.matrix(), |matrix, node| node.apply(matrix))
    }

    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |node| node.depth)
    }

    /// The last node that is not a save.
    fn last_step(&self) -> Option<&Node> {
        std::iter::successors(self.0.as_deref(), |node| node.parent.0.as_deref())
            .find(|node| node.operation != Operation::Save)
    }

    /// The last step if it is a translation, and what came before it.
    fn split_translation(&self) -> Option<(DVec3, &Self)> {
        let node = self.last_step().filter(|node| node.operation == Operation::Translate)?;
        Some((Vec3::from_slice(&node.numbers).as_dvec3(), &node.parent))
    }
}

impl PartialEq for Transform {
    fn eq(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = (self, other);
        while ours.id() != theirs.id() {
            match (ours.last_step(), theirs.last_step()) {
                (Some(our), Some(their)) if our.does_the_same_as(their) => {
                    (ours, theirs) = (&our.parent, &their.parent)
                }
                _ => return false,
            }
        }
        true
    }
}

/// Climbs from the deeper side, so the cost is the distance to the common ancestor and not to the root.
pub(super) fn translation<'a>(mut from: &'a Transform, mut to: &'a Transform) -> Option<Vec3> {
    let mut offset = DVec3::ZERO;
    while from.id() != to.id() {
        match (from.split_translation(), to.split_translation()) {
            (Some((by, before)), other) if other.is_none_or(|(_, theirs)| before.depth() >= theirs.depth()) => {
                (offset, from) = (offset - by, before)
            }
            (_, Some((by, before))) => (offset, to) = (offset + by, before),
            _ => break,
        }
    }
    (from == to).then(|| offset.as_vec3())
}
