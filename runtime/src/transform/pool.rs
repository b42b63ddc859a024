//! Each thread's spare nodes.
//!
//! An atomic operation costs as much as a matrix product, so the usual way has none. A node with one owner is reused
//! after a plain load of its count, which `triomphe` can do and `std`, with its weak count, cannot. A spare node keeps
//! its parent until it is reused, since the next node is most often a sibling. That also makes dropping a chain of any
//! length one step.

use std::cell::RefCell;

use triomphe::{Arc, UniqueArc};

use super::{Matrix, Node, Operation, Transform};

struct Pool {
    spare: Vec<UniqueArc<Node>>,
    /// How many nodes this thread has allocated. It keeps no more, so one that only drops others' nodes keeps none.
    made: usize,
}

thread_local! {
    static POOL: RefCell<Pool> = const { RefCell::new(Pool { spare: Vec::new(), made: 0 }) };
}

impl Transform {
    #[inline(always)]
    pub(super) fn child(&self, id: u64, write: impl FnOnce(&mut Node)) -> Self {
        let mut node = take(id, self.depth() + 1);
        write(&mut node);
        if node.parent.0.as_ref().map(Arc::as_ptr) != self.0.as_ref().map(Arc::as_ptr) {
            node.parent = self.clone();
        }
        Self(Some(node.shareable()))
    }

    #[inline(always)]
    pub(super) fn into_child(self, id: u64, write: impl FnOnce(&mut Node)) -> Self {
        let mut node = take(id, self.depth() + 1);
        write(&mut node);
        node.parent = self;
        Self(Some(node.shareable()))
    }
}

/// A node with whichever parent and operation it last had.
#[inline(always)]
fn take(id: u64, depth: usize) -> UniqueArc<Node> {
    let mut node = POOL.try_with(|pool| pool.borrow_mut().spare.pop()).ok().flatten().unwrap_or_else(allocate);
    (node.id, node.depth) = (id, depth);
    node
}

#[cold]
fn allocate() -> UniqueArc<Node> {
    // The pool is gone while its thread ends.
    _ = POOL.try_with(|pool| {
        let Pool { spare, made } = &mut *pool.borrow_mut();
        *made += 1;
        // Now, so that dropping never allocates.
        spare.reserve(*made);
    });
    let (operation, matrix) = (Operation::Load, Matrix::Given([0.0; 16]));
    UniqueArc::new(Node { id: 0, depth: 0, parent: Transform::IDENTITY, numbers: [0.0; 4], operation, matrix })
}

impl Drop for Transform {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(node) = self.0.take() {
            release(node);
        }
    }
}

#[inline]
fn release(node: Arc<Node>) {
    let Some(node) = Arc::try_unique(node).map_or_else(Arc::into_unique, Some) else { return };
    let mut node = Some(node);
    _ = POOL.try_with(|pool| {
        if let Ok(mut pool) = pool.try_borrow_mut()
            && pool.spare.len() < pool.spare.capacity()
            && let Some(node) = node.take()
        {
            pool.spare.push(node);
        }
    });
    if let Some(node) = node {
        free(node);
    }
}

/// Frees a node and the ancestors that only it held, without recursion.
#[cold]
fn free(node: UniqueArc<Node>) {
    let mut next = Some(node);
    while let Some(mut node) = next {
        next = node.parent.0.take().and_then(Arc::into_unique);
    }
}
