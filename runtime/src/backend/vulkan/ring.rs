//! Memory that the CPU writes once and one frame reads: uniforms, and bytes on their way to a texture or a buffer.
//!
//! The ring is a list of mapped buffers, called chunks. Bytes are appended to the current chunk. A chunk that is full, or
//! whose frame has ended, waits until that frame has finished, and is then used again.

use std::collections::VecDeque;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::{
    memory::{Buffer, Memory},
    spare_buffers::SpareBuffers,
};
use crate::error::Result;

/// The usual size of a chunk. More bytes than this get a chunk of their own, which is kept for only a few frames.
const CHUNK_SIZE: usize = 1 << 20;
/// A copy to an image starts at a multiple of its texel's size, and the widest texel has this many bytes.
const WIDEST_TEXEL: usize = 16;

/// Where the ring holds some bytes. It is valid for one frame, and the default is valid for none.
#[derive(Clone, Copy, Default)]
pub(super) struct Slice {
    pub frame: u64,
    pub buffer: vk::Buffer,
    /// See [`Buffer::serial`].
    pub serial: u64,
    pub offset: u32,
}

pub(super) struct Ring {
    /// Every slice starts at a multiple of this, which is a power of two.
    alignment: usize,
    current: Buffer,
    /// How many bytes of the current chunk are taken.
    used: usize,
    /// The oldest comes first.
    in_flight: VecDeque<ChunkInFlight>,
    spare: Vec<Buffer>,
    large_spares: SpareBuffers,
    bytes_of_frame: usize,
}

struct ChunkInFlight {
    /// The frame that reads it.
    frame: u64,
    chunk: Buffer,
}

impl Ring {
    pub fn new(alignment: usize) -> Self {
        Self {
            alignment: alignment.max(WIDEST_TEXEL),
            current: Buffer::default(),
            used: 0,
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            large_spares: SpareBuffers::default(),
            bytes_of_frame: 0,
        }
    }

    /// Copies bytes to where `frame` can read them.
    pub fn push(&mut self, memory: &mut Memory, frame: u64, bytes: &[u8]) -> Result<Slice> {
        self.push_with(memory, frame, bytes.len(), |room| room.copy_from_slice(bytes))
    }

    /// Has `fill` write this many bytes where `frame` can read them.
    #[inline]
    pub fn push_with(
        &mut self,
        memory: &mut Memory,
        frame: u64,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Slice> {
        if self.used + length >= self.current.size {
            self.take_next_chunk(memory, frame, length)?;
        }
        let offset = self.append(length, fill).expect("the chunk is mapped, and has room");
        Ok(Slice { frame, buffer: self.current.raw, serial: self.current.serial, offset })
    }

    /// Copies bytes to the chunk of a slice of the present frame, and returns their offset, unless that chunk is full.
    #[inline(always)]
    pub fn push_beside(&mut self, earlier: Slice, bytes: &[u8]) -> Option<u32> {
        let has_room = earlier.serial == self.current.serial && self.used + bytes.len() < self.current.size;
        if has_room { self.append(bytes.len(), |room| room.copy_from_slice(bytes)) } else { None }
    }

    #[inline(always)]
    fn append(&mut self, length: usize, fill: impl FnOnce(&mut [u8])) -> Option<u32> {
        let offset = self.used;
        let room = self.current.allocation.mapped_slice_mut()?.get_mut(offset..offset + length)?;
        // This rounds up with a mask, since a division would show in the cost of a draw.
        self.used = (offset + length + self.alignment - 1) & !(self.alignment - 1);
        fill(room);
        Some(offset as u32)
    }

    /// The size of all the chunks that the present frame has taken.
    pub fn bytes_of_frame(&self) -> usize {
        self.bytes_of_frame
    }

    pub fn end_frame(&mut self, frame: u64) {
        self.close_chunk(frame);
        self.bytes_of_frame = 0;
    }

    /// Takes back the chunks of the frames up to `last_finished`.
    pub fn recycle(&mut self, memory: &mut Memory, last_finished: u64) {
        while let Some(ChunkInFlight { chunk, frame }) = self.in_flight.pop_front_if(|next| next.frame <= last_finished)
        {
            if chunk.size == CHUNK_SIZE { self.spare.push(chunk) } else { self.large_spares.keep(chunk, frame) }
        }
        self.large_spares.retire(memory, last_finished);
    }

    pub fn free_spare_chunks(&mut self, memory: &mut Memory) {
        for chunk in self.spare.drain(..) {
            memory.free(chunk);
        }
        self.large_spares.free(memory);
    }

    #[cold]
    fn take_next_chunk(&mut self, memory: &mut Memory, frame: u64, needed: usize) -> Result<()> {
        self.close_chunk(frame);
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::TRANSFER_SRC;
        let spare = if needed <= CHUNK_SIZE { self.spare.pop() } else { self.large_spares.take(memory, needed) };
        self.current = match spare {
            Some(spare) => spare,
            None => memory.buffer(needed.max(CHUNK_SIZE), usage, MemoryLocation::CpuToGpu)?,
        };
        self.bytes_of_frame += self.current.size;
        Ok(())
    }

    /// Leaves the current chunk to `frame`, so that nothing more is written to it.
    fn close_chunk(&mut self, frame: u64) {
        if self.current.size > 0 {
            let chunk = std::mem::take(&mut self.current);
            self.in_flight.push_back(ChunkInFlight { frame, chunk });
        }
        self.used = 0;
    }
}
