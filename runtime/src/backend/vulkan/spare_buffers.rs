//! Staging buffers that are kept for a few frames, because mapping a large one takes longer than filling it.

use super::memory::{Buffer, Memory};

/// A buffer that nothing has used for this many frames is freed.
const FRAMES_KEPT: u64 = 16;

/// Buffers that all have one usage and one kind of memory.
#[derive(Default)]
pub(super) struct SpareBuffers {
    spares: Vec<Spare>,
    last_finished: u64,
}

struct Spare {
    buffer: Buffer,
    /// The last frame that can have used it.
    frame: u64,
}

impl SpareBuffers {
    pub fn keep(&mut self, buffer: Buffer, frame: u64) {
        self.spares.push(Spare { buffer, frame });
    }

    /// A buffer that the GPU is done with, of this size or up to twice that.
    ///
    /// If there is none, the smaller ones are freed, so that pictures of many sizes do not leave a buffer each.
    pub fn take(&mut self, memory: &mut Memory, size: usize) -> Option<Buffer> {
        let fits = |spare: &Spare| (size..=size.saturating_mul(2)).contains(&spare.buffer.size);
        if let Some(index) = self.spares.iter().rposition(|spare| spare.frame <= self.last_finished && fits(spare)) {
            return Some(self.spares.remove(index).buffer);
        }
        self.free_idle(memory, |spare| spare.buffer.size < size);
        None
    }

    /// Notes that the frames up to this one have finished.
    pub fn retire(&mut self, memory: &mut Memory, last_finished: u64) {
        self.last_finished = last_finished;
        self.free_idle(memory, |spare| last_finished - spare.frame >= FRAMES_KEPT);
    }

    /// Frees all that the GPU is done with.
    pub fn free(&mut self, memory: &mut Memory) {
        self.free_idle(memory, |_| true);
    }

    fn free_idle(&mut self, memory: &mut Memory, is_unwanted: impl Fn(&Spare) -> bool) {
        for spare in self.spares.extract_if(.., |spare| spare.frame <= self.last_finished && is_unwanted(spare)) {
            memory.free(spare.buffer);
        }
    }
}
