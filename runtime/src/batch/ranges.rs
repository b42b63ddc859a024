//! Cuts a batch's objects into the ranges that one uniform block can hold.

use std::ops::Range;

use crate::{
    backend::Limits,
    error::{Error, Result},
    resource::{BufferId, Handle},
    shader::ObjectRange,
    source::ObjectLayout,
    uniform::{Schema, object_stride},
};

/// Some drivers allow far larger blocks, and then compile slowly or copy all of one at each draw.
const MAX_BLOCK_SIZE: usize = 64 << 10;
const VEC4_SIZE: usize = 16;

/// How objects of this schema lie in a uniform block of this device.
pub(super) fn object_layout(schema: &'static Schema, limits: &Limits) -> Result<ObjectLayout> {
    let block_size = limits.uniform_block_size.min(MAX_BLOCK_SIZE) / VEC4_SIZE * VEC4_SIZE;
    // A block starts at an aligned offset, and its first object may start up to one alignment later.
    let largest_object = (block_size + VEC4_SIZE).saturating_sub(block_alignment(limits));
    let what = format_args!("the size in bytes of `{}` in a batch", schema.name);
    Error::check_limit(what, object_stride(schema) * VEC4_SIZE, largest_object)?;
    Ok(ObjectLayout { schema, block_size })
}

/// Neighbouring objects with an equal key. A run ends where the next one starts.
pub(super) struct Run<K> {
    pub key: K,
    /// The index of its first object.
    pub start: usize,
}

/// One instanced draw of a batch.
pub(super) struct Call<'a, K> {
    pub key: &'a K,
    /// The indices of the objects that it draws.
    pub indices: Range<usize>,
    /// The indices of the whole run that those belong to.
    pub run: Range<usize>,
    pub range: ObjectRange<'a>,
}

/// Yields the calls that draw a batch, in order.
pub(super) struct Calls<'a, K> {
    /// The runs that have objects left to draw.
    runs: &'a [Run<K>],
    next_object: usize,
    object_count: usize,
    cursor: BlockCursor<'a>,
}

impl<'a, K> Calls<'a, K> {
    pub fn new(runs: &'a [Run<K>], object_count: usize, cursor: BlockCursor<'a>) -> Self {
        Self { runs, next_object: 0, object_count, cursor }
    }
}

impl<'a, K> Iterator for Calls<'a, K> {
    type Item = Call<'a, K>;

    fn next(&mut self) -> Option<Self::Item> {
        let (Run { key, start }, later_runs) = self.runs.split_first()?;
        let run = *start..later_runs.first().map_or(self.object_count, |next| next.start);
        let first = self.next_object;
        self.next_object += self.cursor.advance_to(first..run.end);
        if self.next_object == run.end {
            self.runs = later_runs;
        }
        Some(Call { key, indices: first..self.next_object, run, range: self.cursor.range })
    }
}

/// Moves a uniform block forward through a batch's buffer.
pub(super) struct BlockCursor<'a> {
    range: ObjectRange<'a>,
    alignment: usize,
}

impl<'a> BlockCursor<'a> {
    pub fn new(layout: ObjectLayout, buffer: &'a Handle<BufferId>, limits: &Limits) -> Self {
        let range = ObjectRange { layout, buffer, block_start: 0, first_object: 0 };
        Self { range, alignment: block_alignment(limits) }
    }

    /// Moves on to the objects of these indices, and returns how many of them the block holds.
    ///
    /// Binding a block costs more than setting a uniform, so the block stays where it is if it holds them all.
    fn advance_to(&mut self, objects: Range<usize>) -> usize {
        let ObjectRange { layout, block_start, first_object, .. } = &mut self.range;
        let stride = object_stride(layout.schema) * VEC4_SIZE;
        *first_object = objects.start * stride;
        if objects.end * stride > *block_start + layout.block_size {
            *block_start = *first_object / self.alignment * self.alignment;
        }
        objects.len().min((*block_start + layout.block_size - *first_object) / stride)
    }
}

fn block_alignment(limits: &Limits) -> usize {
    limits.block_alignment.max(VEC4_SIZE)
}
