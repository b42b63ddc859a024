//! The one record of a buffer's state, which its clones and its meshes share.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};

use super::{BufferId, Handle};

/// A buffer of any type, as a [`Visitor`](crate::schema::Visitor) sees it.
///
/// Every draw of a mesh reads this, so it has no lock. Only calls on the buffer's own context change it, and those are
/// all on one thread, so the atomics need no ordering.
#[derive(Debug)]
pub struct BufferRecord {
    pub(crate) handle: Handle<BufferId>,
    pub(crate) kind: BufferKind,
    /// The name of the elements' type, for errors.
    pub(crate) name: &'static str,
    /// The bytes from one element to the next.
    pub(crate) stride: usize,
    len: AtomicU32,
    /// How many bytes the backend's buffer has.
    capacity: AtomicUsize,
    vertices_needed: AtomicU32,
    has_restart: AtomicBool,
}

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferKind {
    /// One uniform block, which may change between any two draws.
    Uniform,
    /// The objects of a batch, of which each draw reads a range as a uniform block. Most of them last from frame to frame.
    Objects,
    /// A storage block. What shaders write to it can also be drawn from, as vertices, indices or commands.
    Storage,
    Vertices,
    /// WebGL2 lets a buffer of indices be nothing else.
    Indices,
}

/// What a draw must know about a buffer of indices.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct IndexSummary {
    /// One more than the greatest index that is not the restart index.
    pub vertices_needed: u32,
    pub has_restart: bool,
}

impl IndexSummary {
    pub fn union(self, other: Self) -> Self {
        Self {
            vertices_needed: self.vertices_needed.max(other.vertices_needed),
            has_restart: self.has_restart || other.has_restart,
        }
    }
}

impl BufferRecord {
    /// The record of a buffer that has no bytes yet.
    pub(crate) fn new(handle: Handle<BufferId>, kind: BufferKind, name: &'static str, stride: usize) -> Self {
        Self {
            handle,
            kind,
            name,
            stride,
            len: 0.into(),
            capacity: 0.into(),
            vertices_needed: 0.into(),
            has_restart: false.into(),
        }
    }

    /// How many elements it holds.
    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len.load(Relaxed)
    }

    pub(crate) fn set_len(&self, len: u32) {
        self.len.store(len, Relaxed);
    }

    /// How many bytes its elements take.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.len() as usize * self.stride
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity.load(Relaxed)
    }

    pub(crate) fn set_capacity(&self, capacity: usize) {
        self.capacity.store(capacity, Relaxed);
    }

    #[inline]
    pub(crate) fn indices(&self) -> IndexSummary {
        IndexSummary {
            vertices_needed: self.vertices_needed.load(Relaxed),
            has_restart: self.has_restart.load(Relaxed),
        }
    }

    pub(crate) fn set_indices(&self, summary: IndexSummary) {
        self.vertices_needed.store(summary.vertices_needed, Relaxed);
        self.has_restart.store(summary.has_restart, Relaxed);
    }
}
