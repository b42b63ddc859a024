//! The part of a block that draws read: its packed bytes, and their copies on each context.

use std::{
    ops::Range,
    sync::{Mutex, atomic::AtomicU64},
};

use super::Layout;
use crate::resource::Handle;

/// A block of any type, as a [`Visitor`](super::Visitor) sees it.
///
/// Writers pack into it, so a draw never waits for a user's closure.
#[derive(Debug)]
pub struct SharedBytes {
    pub(crate) layout: Layout,
    /// Unique among all versions of all blocks, so it alone says whether a binding is current.
    pub(crate) version: AtomicU64,
    pub(crate) published: Mutex<Published>,
}

#[derive(Debug, Default)]
pub(crate) struct Published {
    pub bytes: Vec<u8>,
    /// Each field's bytes.
    pub fields: Vec<Range<usize>>,
    /// The field that breaks its `range` or `check`, and how.
    pub invalid: Option<(String, String)>,
    pub copies: Vec<BufferCopy>,
}

impl Published {
    /// The bytes of one field in `packed`, which holds any value of the block.
    pub fn field_in<'a>(&self, packed: &'a [u8], index: usize) -> &'a [u8] {
        let end = self.fields.get(index + 1).map_or(packed.len(), |next| next.start);
        &packed[self.fields[index].start..end]
    }
}

/// A block's buffer on one context.
#[derive(Debug)]
pub(crate) struct BufferCopy {
    pub buffer: Handle,
    pub version: u64,
    pub size: usize,
    /// From here on the buffer is zero.
    pub used: usize,
    /// What a uniform block's buffer holds. Shaders write to a storage block, so for one of those this is not known.
    pub sent: Vec<u8>,
    /// The spans of a storage block that were written since the last upload: in order, and apart from each other.
    pub dirty: Vec<Range<usize>>,
}

impl BufferCopy {
    pub fn mark_dirty(&mut self, spans: &[Range<usize>]) {
        self.dirty.extend_from_slice(spans);
        self.dirty.sort_unstable_by_key(|span| span.start);
        self.dirty.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
    }
}
