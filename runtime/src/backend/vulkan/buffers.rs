//! The buffers behind blocks and meshes.
//!
//! The CPU never writes to memory that a frame may still read. A uniform block is kept in our own memory, and copied to
//! the ring for the draws that read it. The other kinds lie in the device's memory, and are changed by copy commands,
//! which run in order with the draws.

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::{device::Device, memory, ring::Slice, timeline::Timeline, usage::Use};
use crate::{
    backend::{BufferRange, Buffers},
    error::Result,
    resource::{BufferId, BufferKind},
};

pub(super) enum Buffer {
    Streamed(Streamed),
    Resident(Resident),
    /// Vertices or indices for the host's own draws, which never change. No block is ever bound to one.
    Mesh(memory::Buffer),
}

/// Bytes that are copied to the ring when they have changed, and once in each frame that reads them.
#[derive(Default)]
pub(super) struct Streamed {
    bytes: Vec<u8>,
    last_copy: Slice,
}

/// A buffer in the device's memory.
pub(super) struct Resident {
    buffer: memory::Buffer,
    last_use: Use,
    /// While it is being written, where the last span ended. Spans that do not overlap need no barrier between them.
    written_to: usize,
    /// Its name in a debugger.
    label: String,
    /// Whether it holds only vertices or indices.
    is_geometry: bool,
}

/// A new [`Buffer::Mesh`].
pub(super) struct NewMeshBuffer {
    pub id: BufferId,
    pub raw: vk::Buffer,
}

impl Buffer {
    /// Where the present frame can read a range of this buffer as a uniform block.
    #[inline]
    pub fn locate(&mut self, timeline: &mut Timeline, range: BufferRange) -> Result<Slice> {
        let (start, size) = match self {
            Self::Streamed(streamed) => {
                if streamed.last_copy.frame != timeline.frame() {
                    streamed.last_copy = timeline.stage(&streamed.bytes)?;
                }
                (streamed.last_copy, streamed.bytes.len())
            }
            Self::Resident(Resident { buffer, .. }) | Self::Mesh(buffer) => {
                (Slice { buffer: buffer.raw, serial: buffer.serial, ..Slice::default() }, buffer.size)
            }
        };
        assert!(range.offset + range.size <= size, "the GPU would read past the buffer");
        Ok(Slice { offset: start.offset + range.offset as u32, ..start })
    }

    /// Readies a buffer of the device's memory for its next use, and returns its handle.
    #[inline]
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<vk::Buffer> {
        let Self::Resident(resident) = self else { unreachable!("only buffers in the device's memory are drawn from") };
        if !next.can_follow(resident.last_use) {
            resident.prepare(timeline, next)?;
        }
        Ok(resident.buffer.raw)
    }

    /// Whether it holds only vertices or indices. Such a buffer is readied for draws whenever it is written.
    pub fn is_geometry(&self) -> bool {
        matches!(self, Self::Resident(Resident { is_geometry: true, .. }))
    }

    pub fn free(self, timeline: &mut Timeline) {
        match self {
            Self::Streamed(_) => {}
            Self::Resident(Resident { buffer, .. }) | Self::Mesh(buffer) => discard(timeline, buffer),
        }
    }
}

fn discard(timeline: &mut Timeline, buffer: memory::Buffer) {
    timeline.discard(buffer.size, move |device, allocator| buffer.destroy(device, allocator));
}

impl Resident {
    pub fn new(buffer: memory::Buffer) -> Self {
        Self { buffer, last_use: Use::NONE, written_to: 0, label: String::new(), is_geometry: false }
    }

    pub fn buffer(&self) -> &memory::Buffer {
        &self.buffer
    }

    /// Records the barrier between the buffer's last use and the next, if one is needed.
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        self.last_use.advance_buffer(timeline, self.buffer.raw, next)
    }

    pub fn write(&mut self, timeline: &mut Timeline, offset: usize, bytes: &[u8]) -> Result<()> {
        assert!(offset + bytes.len() <= self.buffer.size, "the GPU would write past the buffer");
        if bytes.is_empty() {
            return Ok(());
        }
        let commands = timeline.transfer_commands()?;
        let staged = timeline.stage(bytes)?;
        if self.last_use != Use::COPY_TO || offset < self.written_to {
            self.prepare(timeline, Use::COPY_TO)?;
        }
        self.written_to = offset + bytes.len();
        let copy =
            vk::BufferCopy { src_offset: staged.offset.into(), dst_offset: offset as u64, size: bytes.len() as u64 };
        // SAFETY: the buffer is recording, outside a pass, and both spans lie in their buffers.
        unsafe { timeline.device().cmd_copy_buffer(commands, staged.buffer, self.buffer.raw, &[copy]) };
        if self.is_geometry {
            // Left to the draw, this barrier would end the render pass once for each mesh.
            self.prepare(timeline, Use::BUFFER_READ)?;
        }
        Ok(())
    }

    /// Copies its first `length` bytes to the start of `destination`, which must have room for them and need no barrier.
    fn copy_to(&mut self, timeline: &mut Timeline, destination: vk::Buffer, length: usize) -> Result<()> {
        assert!(0 < length && length <= self.buffer.size, "the GPU would read past the buffer");
        let commands = timeline.transfer_commands()?;
        self.prepare(timeline, Use::COPY_FROM)?;
        let copy = [vk::BufferCopy::default().size(length as u64)];
        // SAFETY: the buffer is recording, outside a pass, and both buffers hold that many bytes.
        unsafe { timeline.device().cmd_copy_buffer(commands, self.buffer.raw, destination, &copy) };
        Ok(())
    }

    pub fn free(self, timeline: &mut Timeline) {
        discard(timeline, self.buffer);
    }

    /// Moves to a new buffer of `size` bytes, unless `fill` fails. That is given the old buffer, and then the new.
    fn reallocate(
        &mut self,
        timeline: &mut Timeline,
        size: usize,
        fill: impl FnOnce(&mut Timeline, &mut Self, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let blocks = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        let draws = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
        let usage = blocks | draws | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let buffer = timeline.memory.buffer(size, usage, MemoryLocation::GpuOnly)?;
        timeline.labels.name_object(buffer.raw, &self.label);
        let mut new = Self { label: self.label.clone(), is_geometry: self.is_geometry, ..Self::new(buffer) };
        let filled = fill(timeline, self, &mut new);
        let unwanted = if filled.is_ok() { std::mem::replace(self, new) } else { new };
        unwanted.free(timeline);
        filled
    }
}

impl Buffers for Device {
    fn create_buffer(&mut self, kind: BufferKind, label: &str) -> Result<BufferId> {
        Ok(self.buffers.insert(match kind {
            BufferKind::Uniform => Buffer::Streamed(Streamed::default()),
            _ => Buffer::Resident(Resident {
                label: label.to_owned(),
                is_geometry: matches!(kind, BufferKind::Vertices | BufferKind::Indices),
                ..Resident::new(memory::Buffer::default())
            }),
        }))
    }

    fn fill_buffer(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<()> {
        match &mut self.buffers[buffer] {
            Buffer::Streamed(streamed) => streamed.bytes.resize(bytes.len(), 0),
            Buffer::Resident(resident) if resident.buffer.size != bytes.len() => {
                if resident.is_geometry {
                    self.buffer_moves += 1;
                }
                let fill =
                    |timeline: &mut Timeline, _: &mut Resident, new: &mut Resident| new.write(timeline, 0, bytes);
                return resident.reallocate(&mut self.timeline, bytes.len(), fill);
            }
            Buffer::Resident(_) | Buffer::Mesh(_) => {}
        }
        self.write_buffer(buffer, 0, bytes)
    }

    fn write_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]) -> Result<()> {
        match &mut self.buffers[buffer] {
            Buffer::Streamed(streamed) => {
                streamed.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
                streamed.last_copy = Slice::default();
                Ok(())
            }
            Buffer::Resident(resident) => resident.write(&mut self.timeline, offset, bytes),
            Buffer::Mesh(_) => unreachable!("a mesh buffer never changes"),
        }
    }

    fn prefers_refills(&self) -> bool {
        false
    }

    fn grow_buffer(&mut self, buffer: BufferId, old_size: usize, new_size: usize) -> Result<()> {
        let Buffer::Resident(resident) = &mut self.buffers[buffer] else { unreachable!("only storage blocks grow") };
        assert!(old_size < new_size, "the buffer must grow");
        resident.reallocate(&mut self.timeline, new_size, |timeline, old, new| {
            // This write also makes the next use of the new buffer wait for the copy.
            new.write(timeline, old_size, &vec![0; new_size - old_size])?;
            old.copy_to(timeline, new.buffer.raw, old_size)
        })
    }

    fn read_buffer(&mut self, buffer: BufferId, bytes: &mut [u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.timeline.check_can_wait()?;
        let staging = self.copy_to_cpu(bytes.len(), |Self { buffers, timeline, .. }, destination| {
            let Buffer::Resident(resident) = &mut buffers[buffer] else { unreachable!("only storage blocks are read") };
            resident.copy_to(timeline, destination, bytes.len())
        })?;
        let read = self.timeline.finish().map(|()| bytes.copy_from_slice(staging.bytes()));
        staging.free(&mut self.timeline);
        read
    }
}

impl Device {
    /// Copies vertices or indices to memory that the GPU can read. It records no command.
    pub fn create_mesh_buffer(&mut self, bytes: &[u8]) -> Result<NewMeshBuffer> {
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        let mut buffer = self.timeline.memory.buffer(bytes.len(), usage, MemoryLocation::CpuToGpu)?;
        buffer.allocation.mapped_slice_mut().unwrap_or_default()[..bytes.len()].copy_from_slice(bytes);
        let raw = buffer.raw;
        Ok(NewMeshBuffer { id: self.buffers.insert(Buffer::Mesh(buffer)), raw })
    }
}
