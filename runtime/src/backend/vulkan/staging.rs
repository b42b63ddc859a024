//! The CPU's copy of a program's loose uniforms, where they wait for the next draw.

use std::{cell::Cell, ptr::NonNull, rc::Rc};

use crate::uniform::differ;

/// In std140, each column of a matrix and each element of an array starts this many words after the last.
const COLUMN_STRIDE: usize = 4;
/// The words of the largest value, a `mat4`.
const MOST_WORDS: usize = 16;

/// The words of one block in std140.
#[derive(Default)]
pub(super) struct StagingBlock {
    /// [`MOST_WORDS`] spare ones follow the block's own, so that a value of any type fits at any uniform's place.
    words: Box<[Cell<u32>]>,
    /// The block's own size in bytes.
    size: usize,
    has_changed: Cell<bool>,
}

/// The place of one uniform in a staging block. It shares the block, so that a direct upload need not find its program.
#[derive(Clone)]
pub(crate) struct StagedUniform {
    block: Rc<StagingBlock>,
    first_word: usize,
    /// The words of each column.
    rows: usize,
    /// The block's words from `first_word` on.
    start: NonNull<[Cell<u32>; MOST_WORDS]>,
}

impl StagedUniform {
    pub(super) fn new(block: &Rc<StagingBlock>, first_word: usize, rows: usize) -> Self {
        let start = block.words[first_word..].first_chunk().expect("a uniform starts inside its block");
        Self { block: block.clone(), first_word, rows, start: start.into() }
    }

    /// Writes one value unless the block holds it already, and returns whether it did.
    #[inline(never)]
    pub(in crate::backend) fn update(&self, words: &[u32]) -> bool {
        self.update_as(self.rows, words)
    }

    /// [`update`](Self::update), for a caller whose `rows` is a constant. It is then a comparison and a few stores.
    #[inline(always)]
    pub(in crate::backend) fn update_as(&self, rows: usize, words: &[u32]) -> bool {
        // SAFETY: `block` keeps the cells alive, and they never move. Nothing writes to them while they are compared.
        let held = unsafe { self.start.cast::<[u32; MOST_WORDS]>().as_ref() };
        let has_changed = if rows == COLUMN_STRIDE {
            differ(held, words)
        } else {
            words.chunks_exact(rows).zip(held.chunks_exact(COLUMN_STRIDE)).any(|(new, old)| differ(old, new))
        };
        if has_changed {
            // SAFETY: as above.
            write_columns(unsafe { self.start.as_ref() }, rows, words);
            self.block.has_changed.set(true);
        }
        has_changed
    }

    /// Writes unpadded columns, starting at this column of the uniform.
    pub(super) fn write(&self, first_column: usize, words: &[u32]) {
        write_columns(&self.block.words[self.first_word + COLUMN_STRIDE * first_column..], self.rows, words);
        self.block.has_changed.set(true);
    }

    /// The unpadded words of the uniform's first `columns` columns.
    pub(super) fn read(&self, columns: usize) -> Vec<u32> {
        let padded = self.block.words[self.first_word..].chunks(COLUMN_STRIDE).take(columns);
        padded.flat_map(|column| &column[..self.rows]).map(Cell::get).collect()
    }
}

#[inline(always)]
fn write_columns(room: &[Cell<u32>], rows: usize, words: &[u32]) {
    if rows == COLUMN_STRIDE {
        return copy(room, words);
    }
    for (index, column) in words.chunks_exact(rows).enumerate() {
        copy(&room[COLUMN_STRIDE * index..], column);
    }
}

#[inline(always)]
fn copy(room: &[Cell<u32>], words: &[u32]) {
    let room = &room[..words.len()];
    // SAFETY: `room` is as long as `words`, and cells may be written through a shared reference. One copy is vectorised,
    // unlike a loop of `set`.
    unsafe { room.as_ptr().cast::<u32>().cast_mut().copy_from_nonoverlapping(words.as_ptr(), words.len()) };
}

impl StagingBlock {
    pub fn zeroed(bytes: usize) -> Rc<Self> {
        let words = vec![Cell::new(0); bytes / 4 + MOST_WORDS].into();
        Rc::new(Self { words, size: bytes / 4 * 4, has_changed: Cell::new(bytes > 0) })
    }

    #[inline]
    pub fn has_changed(&self) -> bool {
        self.has_changed.get()
    }

    /// Whether any word was written since this was last asked.
    #[inline]
    pub fn take_changed(&self) -> bool {
        self.has_changed.take()
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// # Safety
    ///
    /// Nothing may be written while the bytes are in use.
    #[inline]
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: a `Cell<u32>` is laid out as a `u32`, and the rest is the caller's promise.
        unsafe { std::slice::from_raw_parts(self.words.as_ptr().cast(), self.size()) }
    }
}
