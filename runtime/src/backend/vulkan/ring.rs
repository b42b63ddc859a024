//! Memory that the CPU writes once and one frame reads: uniforms, and bytes on their way to a texture or a buffer.

use std::collections::VecDeque;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::memory::{Buffer, Memory};
use crate::error::Result;

const CHUNK: usize = 1 << 20;

/// Bytes in the ring, valid for one frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Slice {
    pub frame: u64,
    pub buffer: vk::Buffer,
    pub serial: u64,
    pub offset: u32,
}

pub(super) struct Ring {
    /// A power of two.
    alignment: usize,
    current: Buffer,
    used: usize,
    /// In order, each with the frame that reads it.
    in_flight: VecDeque<(u64, Buffer)>,
    spare: Vec<Buffer>,
    /// The bytes that the frame has taken.
    pub taken: usize,
}

impl Ring {
    pub fn new(alignment: usize) -> Self {
        // A copy to an image starts at a multiple of its texel, and the widest has 16 bytes.
        let (current, in_flight, spare) = Default::default();
        Self { alignment: alignment.max(16), current, used: 0, in_flight, spare, taken: 0 }
    }

    #[inline]
    pub fn push(&mut self, memory: &mut Memory, frame: u64, bytes: &[u8]) -> Result<Slice> {
        if self.used + bytes.len() >= self.current.size {
            self.advance(memory, frame, bytes.len())?;
        }
        let offset = self.used;
        let mapped = self.current.allocation.mapped_slice_mut().unwrap_or_default();
        mapped[offset..offset + bytes.len()].copy_from_slice(bytes);
        self.used = (offset + bytes.len() + self.alignment - 1) & !(self.alignment - 1);
        Ok(Slice { frame, buffer: self.current.raw, serial: self.current.serial, offset: offset as u32 })
    }

    #[cold]
    fn advance(&mut self, memory: &mut Memory, frame: u64, needed: usize) -> Result<()> {
        self.close(frame);
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::TRANSFER_SRC;
        self.current = match self.spare.pop_if(|_| needed <= CHUNK) {
            Some(spare) => spare,
            None => memory.buffer(needed.max(CHUNK), usage, MemoryLocation::CpuToGpu)?,
        };
        self.taken += self.current.size;
        Ok(())
    }

    /// Leaves what was written so far to `frame`.
    pub fn close(&mut self, frame: u64) {
        if self.current.size > 0 {
            self.in_flight.push_back((frame, std::mem::take(&mut self.current)));
        }
        self.used = 0;
    }

    pub fn recycle(&mut self, memory: &mut Memory, finished: u64) {
        while let Some((_, chunk)) = self.in_flight.pop_front_if(|(frame, _)| *frame <= finished) {
            if chunk.size == CHUNK { self.spare.push(chunk) } else { memory.free(chunk) }
        }
    }

    /// Frees the chunks that no frame uses.
    pub fn trim(&mut self, memory: &mut Memory) {
        self.spare.drain(..).for_each(|chunk| memory.free(chunk));
    }
}
