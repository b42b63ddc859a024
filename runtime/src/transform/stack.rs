//! The matrix stack, which records operations and multiplies nothing.

use std::{fmt, mem};

use glam::{Mat4, Quat, Vec3, Vec4, camera::rh::proj::opengl};

use super::{Matrix, Node, Operation, Transform, reserve_ids};
use crate::error::{Error, Result};

/// A stack takes this many ids at a time, so that an operation needs no atomic.
const IDS: u64 = 4096;
/// A chain gets a save at least this often, so that composing its end costs the same however long it has grown.
const SAVE_EVERY: usize = 32;

/// A matrix stack whose every state is a [`Transform`] that can be kept.
///
/// Each operation applies to a mesh before those that were made earlier, as in `top * operation`.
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
/// A transform holds all the operations since the last [`load`](Self::load), so load a stack that lives across frames,
/// or pop it, in each.
#[derive(Default)]
pub struct TransformStack {
    /// The top, but for `pending`.
    base: Transform,
    /// The last operation, whose id is `last_id`. It gets a node only from `top` or the next operation, so the stack never shares
    /// a leaf, and counts no reference to it.
    pending: Pending,
    /// How many pops go back to `base` itself.
    pushes: usize,
    /// What the pops after those go back to.
    outer: Vec<(Transform, usize)>,
    last_id: u64,
    last_reserved: u64,
}

#[derive(Clone, Copy, Default)]
struct Pending {
    operation: Option<Operation>,
    numbers: Vec4,
    matrix: Mat4,
}

impl Pending {
    #[inline(always)]
    fn write(&self, operation: Operation, node: &mut Node) {
        (node.operation, node.numbers) = (operation, self.numbers.to_array());
        if operation == Operation::Multiply {
            node.matrix = Matrix::Given(self.matrix.to_cols_array());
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

    /// [`save`](Self::save)s the top, for [`pop`](Self::pop) to go back to.
    #[inline(always)]
    pub fn push(&mut self) -> &mut Self {
        self.save().pushes += 1;
        self
    }

    /// Makes the top keep its matrix once it is composed, so that all that is built on it shares that work.
    #[inline(always)]
    pub fn save(&mut self) -> &mut Self {
        if self.pending.operation.is_some() || self.base.0.as_ref().is_some_and(|node| !node.keeps_matrix()) {
            self.settle();
            self.add_save();
        }
        self
    }

    /// Goes back to the top at the matching [`push`](Self::push). Without one it is an error, and changes nothing.
    #[inline(always)]
    pub fn pop(&mut self) -> Result<()> {
        match self.pushes.checked_sub(1) {
            Some(pushes) => self.pushes = pushes,
            None => (self.base, self.pushes) = self.outer.pop().ok_or_else(unmatched_pop)?,
        }
        self.pending.operation = None;
        Ok(())
    }

    /// Moves by `offset`.
    #[inline(always)]
    pub fn translate(&mut self, offset: Vec3) -> &mut Self {
        self.step(Operation::Translate, offset.extend(0.0))
    }

    /// Turns by a quaternion of length 1.
    #[inline(always)]
    pub fn rotate(&mut self, rotation: Quat) -> &mut Self {
        self.step(Operation::Rotate, rotation.into())
    }

    /// Scales along each axis.
    #[inline(always)]
    pub fn scale(&mut self, factors: Vec3) -> &mut Self {
        self.step(Operation::Scale, factors.extend(0.0))
    }

    /// Multiplies by `matrix`, on the right.
    #[inline(always)]
    pub fn multiply(&mut self, matrix: Mat4) -> &mut Self {
        self.step(Operation::Multiply, Vec4::ZERO).pending.matrix = matrix;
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

    #[inline(always)]
    fn step(&mut self, operation: Operation, numbers: Vec4) -> &mut Self {
        if self.pending.operation.is_some() {
            self.settle();
        }
        if self.last_id == self.last_reserved {
            self.last_id = reserve_ids(IDS) - 1;
            self.last_reserved = self.last_id + IDS;
        }
        self.last_id += 1;
        (self.pending.operation, self.pending.numbers) = (Some(operation), numbers);
        self
    }

    /// Makes `base` the whole of the top.
    fn settle(&mut self) {
        let Some(operation) = self.pending.operation else { return };
        let node = extend(&mut self.base, self.pushes, self.last_id, |node| self.pending.write(operation, node));
        self.pending.operation = None;
        self.replace_base(node);
        if self.base.depth() % SAVE_EVERY == SAVE_EVERY - 1 {
            self.add_save();
        }
    }

    fn add_save(&mut self) {
        if let Some(id) = self.base.0.as_ref().filter(|node| !node.keeps_matrix()).map(|node| node.id) {
            let node = extend(&mut self.base, self.pushes, id, |node| {
                (node.operation, node.matrix) = (Operation::Save, Matrix::Kept(Default::default()))
            });
            self.replace_base(node);
        }
    }

    #[inline]
    fn replace_base(&mut self, base: Transform) {
        let old = mem::replace(&mut self.base, base);
        if let Some(pushes) = mem::take(&mut self.pushes).checked_sub(1) {
            self.outer.push((old, pushes));
        }
    }
}

/// A child of `base`, which takes over the stack's reference unless a pop will need that.
#[inline(always)]
fn extend(base: &mut Transform, pushes: usize, id: u64, write: impl FnOnce(&mut Node)) -> Transform {
    if pushes == 0 { mem::take(base).into_child(id, write) } else { base.child(id, write) }
}

#[cold]
fn unmatched_pop() -> Error {
    Error::Usage("a transform stack was popped more often than it was pushed".into())
}

/// The clone shares every node, and can be popped as far as the original.
impl Clone for TransformStack {
    fn clone(&self) -> Self {
        Self { base: self.base.clone(), outer: self.outer.clone(), last_reserved: self.last_id, ..*self }
    }
}

impl fmt::Debug for TransformStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TransformStack").field("top", &self.top()).finish_non_exhaustive()
    }
}
