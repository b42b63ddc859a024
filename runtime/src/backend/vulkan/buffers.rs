//! The buffers behind blocks.
//!
//! No buffer that a frame may still read is written by the CPU. A uniform block is copied to the ring. The others are
//! the device's own memory, and are changed by commands, which wait their turn.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::{device::Device, image::Use, memory, ring::Slice, timeline::Timeline};
use crate::{
    backend::{BufferKind, Buffers},
    error::Result,
};

pub(super) enum Buffer {
    Ringed(Ringed),
    Resident(Resident),
}

/// Bytes that are copied to the ring when they have changed, and once in each frame that reads them.
#[derive(Default)]
pub(super) struct Ringed {
    pub bytes: Vec<u8>,
    /// Frame zero if there is none.
    copy: Slice,
}

pub(super) struct Resident {
    pub buffer: memory::Buffer,
    last_use: Use,
    /// While it is being written, where the last span ended. Spans that follow each other need no barrier.
    written_to: usize,
}

impl Ringed {
    #[inline]
    pub fn slice(&mut self, timeline: &mut Timeline) -> Result<Slice> {
        if self.copy.frame != timeline.frame {
            self.copy = timeline.stage(&self.bytes)?;
        }
        Ok(self.copy)
    }
}

impl Resident {
    pub fn new(buffer: memory::Buffer) -> Self {
        Self { buffer, last_use: Use::NONE, written_to: 0 }
    }

    /// Records what must come between its last use and this one.
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        if !next.can_follow(self.last_use) {
            let barrier = vk::BufferMemoryBarrier::default()
                .buffer(self.buffer.raw)
                .size(vk::WHOLE_SIZE)
                .src_access_mask(self.last_use.access)
                .dst_access_mask(next.access)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
            timeline.barrier([self.last_use.stages, next.stages], &[barrier], &[])?;
            self.last_use = next;
        }
        Ok(())
    }

    /// Takes a new buffer of `size` bytes, unless `fill` fails. That gets the old buffer and the new.
    fn replace(
        &mut self,
        timeline: &mut Timeline,
        size: usize,
        fill: impl FnOnce(&mut Timeline, &mut Self, &mut Self) -> Result<()>,
    ) -> Result<()> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let mut other = Self::new(timeline.memory.buffer(size, usage, MemoryLocation::GpuOnly)?);
        let filled = fill(timeline, self, &mut other);
        if filled.is_ok() {
            std::mem::swap(self, &mut other);
        }
        other.free(timeline);
        filled
    }

    pub fn free(self, timeline: &mut Timeline) {
        timeline.discard(self.buffer.size, self.buffer.destroy());
    }
}

impl Buffers for Device {
    fn create_buffer(&mut self, kind: BufferKind) -> Result<usize> {
        Ok(self.buffers.insert(match kind {
            BufferKind::Uniform => Buffer::Ringed(Ringed::default()),
            BufferKind::Objects | BufferKind::Storage => Buffer::Resident(Resident::new(memory::Buffer::default())),
        }))
    }

    fn fill_buffer(&mut self, buffer: usize, bytes: &[u8]) -> Result<()> {
        match &mut self.buffers[buffer] {
            Buffer::Ringed(ringed) => ringed.bytes.resize(bytes.len(), 0),
            Buffer::Resident(resident) if resident.buffer.size != bytes.len() => {
                return resident
                    .replace(&mut self.timeline, bytes.len(), |timeline, _, new| write(timeline, new, 0, bytes));
            }
            Buffer::Resident(_) => {}
        }
        self.write_buffer(buffer, 0, bytes)
    }

    fn write_buffer(&mut self, buffer: usize, offset: usize, bytes: &[u8]) -> Result<()> {
        match &mut self.buffers[buffer] {
            Buffer::Ringed(ringed) => {
                ringed.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
                ringed.copy.frame = 0;
            }
            Buffer::Resident(resident) => write(&mut self.timeline, resident, offset, bytes)?,
        }
        Ok(())
    }

    fn grow_buffer(&mut self, buffer: usize, old: usize, new: usize) -> Result<()> {
        let Buffer::Resident(resident) = &mut self.buffers[buffer] else { unreachable!("only storage blocks grow") };
        assert!(0 < old && old <= resident.buffer.size.min(new), "the GPU would copy past a buffer");
        resident.replace(&mut self.timeline, new, |timeline, from, to| {
            write(timeline, to, old, &vec![0; new - old])?;
            let commands = timeline.transfer_commands()?;
            from.prepare(timeline, Use::COPY_FROM)?;
            let kept = [vk::BufferCopy::default().size(old as u64)];
            // SAFETY: recording, outside a pass, and both buffers hold that many bytes.
            unsafe { timeline.device().cmd_copy_buffer(commands, from.buffer.raw, to.buffer.raw, &kept) };
            Ok(())
        })
    }

    fn read_buffer(&mut self, buffer: usize, bytes: &mut [u8]) -> Result<()> {
        let (Buffer::Resident(resident), false) = (&mut self.buffers[buffer], bytes.is_empty()) else { return Ok(()) };
        assert!(bytes.len() <= resident.buffer.size, "the GPU would read past the buffer");
        self.timeline.check_can_wait()?;
        resident.prepare(&mut self.timeline, Use::COPY_FROM)?;
        let (from, whole) = (resident.buffer.raw, [vk::BufferCopy::default().size(bytes.len() as u64)]);
        self.read_back(
            bytes.len(),
            // SAFETY: recording, and both buffers hold that many bytes.
            |device, commands, to| unsafe { device.cmd_copy_buffer(commands, from, to, &whole) },
            |read| bytes.copy_from_slice(read),
        )
    }
}

fn write(timeline: &mut Timeline, to: &mut Resident, offset: usize, bytes: &[u8]) -> Result<()> {
    assert!(offset + bytes.len() <= to.buffer.size, "the GPU would write past the buffer");
    if bytes.is_empty() {
        return Ok(());
    }
    let commands = timeline.transfer_commands()?;
    let slice = timeline.stage(bytes)?;
    if to.last_use != Use::COPY_TO || offset < to.written_to {
        to.prepare(timeline, Use::COPY_TO)?;
    }
    to.written_to = offset + bytes.len();
    let copy = vk::BufferCopy { src_offset: slice.offset.into(), dst_offset: offset as u64, size: bytes.len() as u64 };
    // SAFETY: recording, outside a pass, and both spans lie in their buffers.
    unsafe { timeline.device().cmd_copy_buffer(commands, slice.buffer, to.buffer.raw, &[copy]) };
    Ok(())
}

impl Device {
    /// Has `copy` fill a buffer of `size` bytes, waits for the GPU, and shows the bytes to `read`.
    pub fn read_back<R>(
        &mut self,
        size: usize,
        copy: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Buffer),
        read: impl FnOnce(&[u8]) -> R,
    ) -> Result<R> {
        let commands = self.timeline.transfer_commands()?;
        let buffer = self.timeline.memory.buffer(size, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu)?;
        let mut landing = Resident { last_use: Use::COPY_TO, ..Resident::new(buffer) };
        copy(self.timeline.device(), commands, landing.buffer.raw);
        let waited = landing.prepare(&mut self.timeline, Use::CPU_READ).and_then(|()| self.timeline.finish());
        let result = waited.map(|()| read(&landing.buffer.allocation.mapped_slice().unwrap_or_default()[..size]));
        landing.free(&mut self.timeline);
        result
    }
}
