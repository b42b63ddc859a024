//! A pool of spare nodes for each thread, so that a steady frame allocates nothing.
//!
//! An atomic read-modify-write costs as much as a matrix product, so the usual path has none. A node with one owner is
//! reused after a plain load of its count. `triomphe::Arc` allows that, and `std`'s `Arc`, with its weak count, does not.
//!
//! A spare node keeps its reference to its parent until it is reused, since the next node is most often a sibling. So
//! dropping a transform of any depth also takes only one step.

use std::cell::RefCell;

use triomphe::{Arc, UniqueArc};

use super::{Node, NodeMatrix, Operation, Transform};

struct Pool {
    spare: Vec<UniqueArc<Node>>,
    /// How many nodes this thread has allocated, which is the capacity that `spare` is given. So a thread that only drops
    /// other threads' nodes keeps none.
    allocated: usize,
}

thread_local! {
    static POOL: RefCell<Pool> = const { RefCell::new(Pool { spare: Vec::new(), allocated: 0 }) };
}

impl Transform {
    /// A transform with one more node, whose operation `write` fills in.
    #[inline(always)]
    pub(super) fn child(&self, id: u64, write: impl FnOnce(&mut Node)) -> Self {
        let mut node = take_node(id, self.depth() + 1);
        write(&mut node);
        // A reused node often has this parent already, which saves changing two reference counts.
        if node.parent.0.as_ref().map(Arc::as_ptr) != self.0.as_ref().map(Arc::as_ptr) {
            node.parent = self.clone();
        }
        Self(Some(node.shareable()))
    }

    /// Does what [`child`](Self::child) does, but moves this reference into the new node.
    #[inline(always)]
    pub(super) fn into_child(self, id: u64, write: impl FnOnce(&mut Node)) -> Self {
        let mut node = take_node(id, self.depth() + 1);
        write(&mut node);
        node.parent = self;
        Self(Some(node.shareable()))
    }
}

/// A spare or new node. Its parent and its operation are left over from its last use, for the caller to overwrite.
#[inline(always)]
fn take_node(id: u64, depth: usize) -> UniqueArc<Node> {
    let mut node = POOL.try_with(|pool| pool.borrow_mut().spare.pop()).ok().flatten().unwrap_or_else(allocate);
    node.id = id;
    node.depth = depth;
    node
}

#[cold]
fn allocate() -> UniqueArc<Node> {
    // `try_with` fails while the thread ends, when its pool has been destroyed.
    _ = POOL.try_with(|pool| {
        let Pool { spare, allocated } = &mut *pool.borrow_mut();
        *allocated += 1;
        // Room for the node is reserved now, so that dropping it never allocates.
        spare.reserve(*allocated);
    });
    UniqueArc::new(Node {
        id: 0,
        depth: 0,
        parent: Transform::IDENTITY,
        numbers: [0.0; 4],
        operation: Operation::Load,
        matrix: NodeMatrix::Operand([0.0; 16]),
    })
}

impl Drop for Transform {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(node) = self.0.take() {
            release(node);
        }
    }
}

/// Gives up one reference to a node. After the last, the node goes to the pool, or is freed if the pool is full.
#[inline]
fn release(node: Arc<Node>) {
    // `try_unique` only loads the count. `into_unique` decrements it, and still returns the node if that was the last.
    let Some(node) = Arc::try_unique(node).map_or_else(Arc::into_unique, Some) else { return };
    let mut node = Some(node);
    _ = POOL.try_with(|pool| {
        if let Ok(mut pool) = pool.try_borrow_mut()
            && pool.spare.len() < pool.spare.capacity()
        {
            let Some(node) = node.take() else { return };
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
