//! The CPU's copy of a program's loose uniforms, where they wait for the next draw.

use std::{cell::Cell, rc::Rc};

/// The words of one block in std140.
#[derive(Default)]
pub(super) struct StagingBlock {
    words: Box<[Cell<u32>]>,
    has_changed: Cell<bool>,
}

/// The place of one uniform in a staging block. It shares the block, so that a direct upload need not find its program.
#[derive(Clone)]
pub(crate) struct StagedUniform {
    block: Rc<StagingBlock>,
    first_word: usize,
}

impl StagedUniform {
    pub(super) fn new(block: &Rc<StagingBlock>, first_word: usize) -> Self {
        Self { block: block.clone(), first_word }
    }

    /// Writes words, starting `offset` words into the uniform. Inlined into the walk over a struct's fields, this is one
    /// copy of a constant length.
    #[inline(always)]
    pub(in crate::backend) fn write(&self, offset: usize, words: &[u32]) {
        let start = self.first_word + offset;
        let room = &self.block.words[start..start + words.len()];
        // SAFETY: `room` is as long as `words`, and cells may be written through a shared reference. One copy is
        // vectorised, unlike a loop of `set`.
        unsafe { room.as_ptr().cast::<u32>().cast_mut().copy_from_nonoverlapping(words.as_ptr(), words.len()) };
        self.block.has_changed.set(true);
    }

    pub(super) fn read(&self, offset: usize, count: usize) -> impl Iterator<Item = u32> {
        self.block.words[self.first_word + offset..][..count].iter().map(Cell::get)
    }
}

impl StagingBlock {
    pub fn zeroed(bytes: usize) -> Rc<Self> {
        Rc::new(Self { words: vec![Cell::new(0); bytes / 4].into(), has_changed: Cell::new(true) })
    }

    /// Whether any word was written since this was last asked.
    #[inline]
    pub fn take_changed(&self) -> bool {
        self.has_changed.take()
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        size_of_val(&*self.words)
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
