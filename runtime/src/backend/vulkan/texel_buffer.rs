//! The storage of buffer textures.

use ash::vk::{self, BufferUsageFlags as Usage, FormatFeatureFlags as Feature};
use gpu_allocator::MemoryLocation;

use super::{descriptors::Descriptor, device::Device, error::Doing, memory, timeline::Timeline, usage::Use};
use crate::{error::Result, resource::TextureId};

pub(super) struct TexelBuffer {
    buffer: memory::Buffer,
    view: vk::BufferView,
    last_use: Use,
}

impl TexelBuffer {
    fn new(timeline: &mut Timeline, size: usize, format: vk::Format, features: Feature) -> Result<Self> {
        let mut usage = Usage::UNIFORM_TEXEL_BUFFER | Usage::TRANSFER_DST;
        if features.contains(Feature::STORAGE_TEXEL_BUFFER) {
            usage |= Usage::STORAGE_TEXEL_BUFFER;
        }
        let buffer = timeline.memory.buffer(size, usage, MemoryLocation::GpuOnly)?;
        let info = vk::BufferViewCreateInfo::default().buffer(buffer.raw).format(format).range(vk::WHOLE_SIZE);
        // SAFETY: the buffer has memory, and whole texels within the limit, of a format that has these features.
        match unsafe { timeline.device().create_buffer_view(&info, None) }.doing("make a buffer's view") {
            Ok(view) => Ok(Self { buffer, view, last_use: Use::NONE }),
            Err(error) => {
                timeline.memory.free(buffer);
                Err(error)
            }
        }
    }

    /// Records the barrier between the buffer's last use and the next, if one is needed.
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        self.last_use.advance_buffer(timeline, self.buffer.raw, next)
    }

    pub fn descriptor(&self) -> Descriptor {
        Descriptor::TexelBuffer { serial: self.buffer.serial, view: self.view }
    }

    pub fn free(self, timeline: &mut Timeline) {
        let Self { buffer, view, .. } = self;
        timeline.discard(buffer.size, move |device, allocator| {
            // SAFETY: the GPU is done with it.
            unsafe { device.destroy_buffer_view(view, None) };
            buffer.destroy(device, allocator);
        });
    }
}

impl Device {
    /// Gives a buffer texture these texels, in a new buffer unless they fit the old one exactly.
    pub fn fill_buffer_texture(&mut self, id: TextureId, bytes: &[u8]) -> Result<()> {
        let Self { timeline, textures, .. } = self;
        let texture = &mut textures[id];
        let commands = timeline.transfer_commands()?;
        let staged = timeline.stage(bytes)?;
        let texels = match &mut texture.buffer {
            Some(old) if old.buffer.size == bytes.len() => old,
            slot => {
                let new =
                    TexelBuffer::new(timeline, bytes.len(), texture.image.description().stored, texture.features)?;
                if let Some(old) = slot.take() {
                    old.free(timeline);
                }
                slot.insert(new)
            }
        };
        texels.prepare(timeline, Use::COPY_TO)?;
        let copy = [vk::BufferCopy { src_offset: staged.offset.into(), dst_offset: 0, size: bytes.len() as u64 }];
        // SAFETY: the buffer is recording, outside a pass, and both buffers hold that many bytes.
        unsafe { timeline.device().cmd_copy_buffer(commands, staged.buffer, texels.buffer.raw, &copy) };
        Ok(())
    }
}
