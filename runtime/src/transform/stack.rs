//! The matrix stack, which records operations and multiplies nothing.

use std::{fmt, mem, sync::OnceLock};

use glam::{Mat4, Quat, Vec3, Vec4, camera::rh::proj::opengl};

use super::{Node, NodeMatrix, Operation, Transform, reserve_ids};
use crate::error::{Error, Result};

/// A stack reserves this many ids at a time, so that most operations touch no atomic counter.
const IDS_PER_RESERVATION: u64 = 4096;
/// A save is inserted at least once in this many nodes, so that composing the top costs the same at any depth.
const SAVE_EVERY: usize = 32;

/// A matrix stack whose every state is a [`Transform`] that can be kept.
///
/// Each operation multiplies on the right, as in `top * operation`, so the last one applies to a mesh first.
///
/// ```
/// use uniformly::{TransformStack, glam::{Quat, Vec3}};
///
/// let mut stack = TransformStack::new();
/// stack.rotate(Quat::from_rotation_y(0.5));
/// let car = stack.top();
/// stack.push().translate(Vec3::X);
/// let wheel = stack.top();
/// stack.pop()?;
///
/// assert_eq!(stack.top(), car);
/// assert_eq!(car.translation_to(&wheel), Some(Vec3::X));
/// # Ok::<(), uniformly::Error>(())
/// ```
///
/// A transform holds all the operations since the last [`load`](Self::load), so a stack that lives across frames
/// must be loaded or popped in each frame, or it grows.
#[derive(Default)]
pub struct TransformStack {
    /// The top of the stack, without the `pending` operation.
    base: Transform,
    /// The latest operation. It gets a node only from `top` or from the next operation. So the stack holds no reference
    /// to the leaf that `top` returns, and that leaf can be reused without an atomic operation.
    pending: Pending,
    /// How many pops go back to `base` itself.
    pushes: usize,
    /// The bases that later pops go back to, with the innermost last.
    outer: Vec<PushedBase>,
    /// The id of the latest operation.
    last_id: u64,
    /// The last of the ids that this stack has reserved.
    last_reserved: u64,
}

/// An earlier `base`, which a pop will restore.
#[derive(Clone)]
struct PushedBase {
    base: Transform,
    /// How many further pops go back to this base, once it is restored.
    pushes: usize,
}

/// An operation that has no node yet. The fields are those of a [`Node`].
#[derive(Clone, Copy, Default)]
struct Pending {
    operation: Option<Operation>,
    numbers: Vec4,
    matrix: Mat4,
}

impl Pending {
    #[inline(always)]
    fn write(&self, operation: Operation, node: &mut Node) {
        node.operation = operation;
        node.numbers = self.numbers.to_array();
        if operation == Operation::Multiply {
            node.matrix = NodeMatrix::Operand(self.matrix.to_cols_array());
        }
    }
}

impl TransformStack {
    /// A stack whose top is the identity, with nothing to pop.
    pub fn new() -> Self {
        Self::default()
    }

    /// The transformation so far. Later operations leave it as it is.
    #[inline(always)]
    pub fn top(&self) -> Transform {
        match self.pending.operation {
            Some(operation) => self.base.child(self.last_id, |node| self.pending.write(operation, node)),
            None => self.base.clone(),
        }
    }

    /// Remembers the top, for [`pop`](Self::pop) to go back to. It also makes the top cache its matrix, as [`save`](Self::save) does.
    #[inline(always)]
    pub fn push(&mut self) -> &mut Self {
        self.save();
        self.pushes += 1;
        self
    }

    /// Makes the top cache its matrix when it is first composed, so that all transforms built on it share that work.
    #[inline(always)]
    pub fn save(&mut self) -> &mut Self {
        if self.pending.operation.is_some() || self.base.0.as_ref().is_some_and(|node| !node.caches_matrix()) {
            self.commit_pending();
            self.add_save();
        }
        self
    }

    /// Goes back to the top at the matching [`push`](Self::push).
    ///
    /// # Errors
    ///
    /// Fails, and changes nothing, if there is no such push.
    #[inline(always)]
    pub fn pop(&mut self) -> Result<()> {
        if self.pushes > 0 {
            self.pushes -= 1;
        } else {
            let PushedBase { base, pushes } = self.outer.pop().ok_or_else(unmatched_pop)?;
            self.base = base;
            self.pushes = pushes;
        }
        self.pending.operation = None;
        Ok(())
    }

    /// Moves by `offset`.
    #[inline(always)]
    pub fn translate(&mut self, offset: Vec3) -> &mut Self {
        self.record(Operation::Translate, offset.extend(0.0))
    }

    /// Turns by a quaternion of length 1.
    #[inline(always)]
    pub fn rotate(&mut self, rotation: Quat) -> &mut Self {
        self.record(Operation::Rotate, rotation.into())
    }

    /// Scales along each axis.
    #[inline(always)]
    pub fn scale(&mut self, factors: Vec3) -> &mut Self {
        self.record(Operation::Scale, factors.extend(0.0))
    }

    /// Multiplies by `matrix`, on the right.
    #[inline(always)]
    pub fn multiply(&mut self, matrix: Mat4) -> &mut Self {
        self.record(Operation::Multiply, Vec4::ZERO);
        self.pending.matrix = matrix;
        self
    }

    /// Replaces the top with a `Mat4`, or with a [`Transform`] of any stack, whose nodes it then shares.
    pub fn load(&mut self, top: impl Into<Transform>) -> &mut Self {
        self.pending.operation = None;
        self.replace_base(top.into());
        self
    }

    /// Replaces the top with the identity.
    pub fn load_identity(&mut self) -> &mut Self {
        self.load(Transform::IDENTITY)
    }

    /// Replaces the top with a perspective projection. The angle is in radians.
    ///
    /// The three projections are OpenGL's: right-handed, with clip z from -1 to 1. [`load`](Self::load) any other.
    pub fn load_perspective(&mut self, vertical_angle: f32, aspect: f32, near: f32, far: f32) -> &mut Self {
        self.load(opengl::perspective(vertical_angle, aspect, near, far))
    }

    /// Replaces the top with a perspective projection, from the edges of its near plane.
    pub fn load_frustum(&mut self, left: f32, right: f32, bottom: f32, top: f32, near: f32, far: f32) -> &mut Self {
        self.load(opengl::frustum(left, right, bottom, top, near, far))
    }

    /// Replaces the top with an orthographic projection.
    pub fn load_orthographic(
        &mut self,
        left: f32,
        right: f32,
        bottom: f32,
        top: f32,
        near: f32,
        far: f32,
    ) -> &mut Self {
        self.load(opengl::orthographic(left, right, bottom, top, near, far))
    }

    /// Makes an operation the pending one, with a new id.
    #[inline(always)]
    fn record(&mut self, operation: Operation, numbers: Vec4) -> &mut Self {
        if self.pending.operation.is_some() {
            self.commit_pending();
        }
        if self.last_id == self.last_reserved {
            self.last_id = reserve_ids(IDS_PER_RESERVATION) - 1;
            self.last_reserved = self.last_id + IDS_PER_RESERVATION;
        }
        self.last_id += 1;
        self.pending.operation = Some(operation);
        self.pending.numbers = numbers;
        self
    }

    /// Gives the pending operation a node, which becomes the new `base`.
    fn commit_pending(&mut self) {
        let Some(operation) = self.pending.operation else { return };
        let node = child_of_base(&mut self.base, self.pushes, self.last_id, |node| self.pending.write(operation, node));
        self.pending.operation = None;
        self.replace_base(node);
        if self.base.depth() % SAVE_EVERY == SAVE_EVERY - 1 {
            self.add_save();
        }
    }

    /// Puts a save on top of `base`, unless that already caches its matrix. The save has the id of its parent.
    fn add_save(&mut self) {
        if let Some(id) = self.base.0.as_ref().filter(|node| !node.caches_matrix()).map(|node| node.id) {
            let node = child_of_base(&mut self.base, self.pushes, id, |node| {
                node.operation = Operation::Save;
                node.matrix = NodeMatrix::Cache(OnceLock::new());
            });
            self.replace_base(node);
        }
    }

    /// Sets `base`, and keeps the old one in `outer` if a pop will go back to it.
    #[inline]
    fn replace_base(&mut self, base: Transform) {
        let old = mem::replace(&mut self.base, base);
        if self.pushes > 0 {
            self.outer.push(PushedBase { base: old, pushes: self.pushes - 1 });
            self.pushes = 0;
        }
    }
}

/// Makes a child of `base`. The child takes over the stack's reference to `base`, unless a pop will need it.
#[inline(always)]
fn child_of_base(base: &mut Transform, pushes: usize, id: u64, write: impl FnOnce(&mut Node)) -> Transform {
    if pushes == 0 { mem::take(base).into_child(id, write) } else { base.child(id, write) }
}

#[cold]
fn unmatched_pop() -> Error {
    Error::Usage("a transform stack was popped more often than it was pushed".into())
}

/// The clone shares every node, and can be popped as far as the original.
impl Clone for TransformStack {
    fn clone(&self) -> Self {
        // The clone gets none of the reserved ids, or both stacks would give out the same ones.
        Self { base: self.base.clone(), outer: self.outer.clone(), last_reserved: self.last_id, ..*self }
    }
}

impl fmt::Debug for TransformStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TransformStack").field("top", &self.top()).finish_non_exhaustive()
    }
}
