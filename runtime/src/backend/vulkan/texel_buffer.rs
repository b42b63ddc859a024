//! The storage of buffer textures.

use ash::vk::{self, BufferUsageFlags as Usage, FormatFeatureFlags as Feature};
use gpu_allocator::MemoryLocation;

use super::{buffers::Resident, descriptors::Descriptor, device::Device, error::Doing, timeline::Timeline, usage::Use};
use crate::{error::Result, resource::TextureId};

pub(super) struct TexelBuffer {
    texels: Resident,
    view: vk::BufferView,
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
            Ok(view) => Ok(Self { texels: Resident::new(buffer), view }),
            Err(error) => {
                timeline.memory.free(buffer);
                Err(error)
            }
        }
    }

    /// Records the barrier between the buffer's last use and the next, if one is needed.
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        self.texels.prepare(timeline, next)
    }

    pub fn descriptor(&self) -> Descriptor {
        Descriptor::TexelBuffer { serial: self.texels.buffer().serial, view: self.view }
    }

    pub fn free(self, timeline: &mut Timeline) {
        let Self { texels, view } = self;
        // SAFETY: the GPU is done with it.
        timeline.discard(0, move |device, _| unsafe { device.destroy_buffer_view(view, None) });
        texels.free(timeline);
    }
}

impl Device {
    /// Gives a buffer texture these texels, in a new buffer unless they fit the old one exactly.
    pub fn fill_buffer_texture(&mut self, id: TextureId, bytes: &[u8]) -> Result<()> {
        let Self { timeline, textures, .. } = self;
        let texture = &mut textures[id];
        if let Some(old) = texture.buffer.as_mut().filter(|old| old.texels.buffer().size == bytes.len()) {
            return old.texels.write(timeline, 0, bytes);
        }
        let mut new = TexelBuffer::new(timeline, bytes.len(), texture.image.description().stored, texture.features)?;
        let written = new.texels.write(timeline, 0, bytes);
        let unwanted = if written.is_ok() { texture.buffer.replace(new) } else { Some(new) };
        if let Some(unwanted) = unwanted {
            unwanted.free(timeline);
        }
        written
    }
}
