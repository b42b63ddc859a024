//! Storage that grows while its values are borrowed, so that tokens can be plain `&str`s.

use std::cell::{Cell, OnceCell};

/// An append-only list. Chunk `n` holds `2^n` values and never moves, so adding a value invalidates no reference.
pub struct Arena<T> {
    chunks: [OnceCell<Box<[OnceCell<T>]>>; 32],
    len: Cell<usize>,
}

impl<T> Arena<T> {
    /// Adds `value`, which then lives as long as the arena.
    pub fn keep(&self, value: T) -> &T {
        self.len.set(self.len.get() + 1);
        let chunk = self.len.get().ilog2() as usize;
        let slots = self.chunks[chunk].get_or_init(|| (0..1 << chunk).map(|_| OnceCell::new()).collect());
        slots[self.len.get() - slots.len()].get_or_init(|| value)
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { chunks: Default::default(), len: Cell::new(0) }
    }
}
