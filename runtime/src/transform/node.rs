//! One operation, and the walks from it to the root.

use std::sync::OnceLock;

use glam::{DVec3, Mat4, Quat, Vec3};

use super::Transform;

/// Composing recurses through this many nodes, and needs no memory for them. The rest of a longer way is a loop.
const RECURSION: usize = 128;

/// In this order, a translation touches only the first 48 bytes or so.
#[repr(C)]
pub(super) struct Node {
    pub id: u64,
    /// How many nodes lead from the root to this one.
    pub depth: usize,
    pub parent: Transform,
    pub operation: Operation,
}

pub(super) enum Operation {
    Step(Step),
    /// Changes nothing, and keeps the matrix once a descendant has composed it.
    Save(OnceLock<[f32; 16]>),
}

/// Arrays, since the alignment of glam's types would widen every node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Translate(Vec3),
    Rotate([f32; 4]),
    Scale(Vec3),
    Multiply([f32; 16]),
    /// Only ever a root.
    Load([f32; 16]),
}

impl Operation {
    pub fn save() -> Self {
        Self::Save(OnceLock::new())
    }

    /// Copies only what the step holds. Reading all of one that was just written in part would stall the processor.
    #[inline(always)]
    pub fn set(&mut self, step: &Step) {
        match *step {
            Step::Translate(by) => *self = Self::Step(Step::Translate(by)),
            Step::Rotate(by) => *self = Self::Step(Step::Rotate(by)),
            Step::Scale(by) => *self = Self::Step(Step::Scale(by)),
            _ => self.set_matrix(step),
        }
    }

    #[inline(never)]
    fn set_matrix(&mut self, step: &Step) {
        *self = Self::Step(*step);
    }
}

impl Node {
    /// Whether a walk to the root ends here, or will once it has been made.
    #[inline(always)]
    pub fn keeps_matrix(&self) -> bool {
        matches!(self.operation, Operation::Save(_) | Operation::Step(Step::Load(_)))
    }

    #[inline(always)]
    fn kept_matrix(&self) -> Option<Mat4> {
        match &self.operation {
            Operation::Save(kept) => kept.get().map(Mat4::from_cols_array),
            Operation::Step(Step::Load(matrix)) => Some(Mat4::from_cols_array(matrix)),
            Operation::Step(_) => None,
        }
    }

    /// This node's matrix, from its parent's.
    #[inline(always)]
    fn apply(&self, parent: Mat4) -> Mat4 {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = parent;
        match &self.operation {
            Operation::Step(Step::Translate(by)) => Mat4::from_cols(x, y, z, x * by.x + y * by.y + z * by.z + w),
            Operation::Step(Step::Scale(by)) => Mat4::from_cols(x * by.x, y * by.y, z * by.z, w),
            Operation::Step(Step::Rotate(by)) => parent * Mat4::from_quat(Quat::from_array(*by)),
            Operation::Step(Step::Multiply(by)) => parent * Mat4::from_cols_array(by),
            Operation::Step(Step::Load(matrix)) => Mat4::from_cols_array(matrix),
            Operation::Save(kept) => Mat4::from_cols_array(kept.get_or_init(|| parent.to_cols_array())),
        }
    }
}

impl Transform {
    /// Multiplies from the root down, so the bits are the same whichever saves were composed before.
    #[inline(always)]
    pub(super) fn compose(&self, nesting: usize) -> Mat4 {
        let Some(node) = &self.0 else { return Mat4::IDENTITY };
        if let Some(matrix) = node.kept_matrix() {
            return matrix;
        }
        let kept = node.parent.0.as_ref().map_or(Some(Mat4::IDENTITY), |parent| parent.kept_matrix());
        node.apply(kept.unwrap_or_else(|| node.parent.compose_ancestor(nesting)))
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

    /// The last operation that is not a save, and what came before it.
    fn split(&self) -> Option<(&Step, &Self)> {
        let mut node = self.0.as_deref()?;
        loop {
            match &node.operation {
                Operation::Step(step) => return Some((step, &node.parent)),
                Operation::Save(_) => node = node.parent.0.as_deref()?,
            }
        }
    }

    fn split_translation(&self) -> Option<(DVec3, &Self)> {
        match self.split()? {
            (Step::Translate(by), before) => Some((by.as_dvec3(), before)),
            _ => None,
        }
    }
}

impl PartialEq for Transform {
    fn eq(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = (self, other);
        while ours.id() != theirs.id() {
            match (ours.split(), theirs.split()) {
                (Some(our), Some(their)) if our.0 == their.0 => (ours, theirs) = (our.1, their.1),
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
