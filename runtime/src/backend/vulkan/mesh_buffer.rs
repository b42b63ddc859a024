//! Vertices and indices for the user's own draws, freed as our own objects are.

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::{
    Vulkan,
    buffers::{Buffer, Resident},
    device::Device,
};
use crate::{
    backend::Access,
    error::Result,
    resource::{Handle, Object},
};

/// A vertex or index buffer that never changes. For new contents make another, which costs little.
///
/// Drop it whenever you like: it is freed once the frames that were recorded until then have finished.
#[derive(Debug)]
pub struct MeshBuffer {
    raw: vk::Buffer,
    _handle: Handle,
}

impl MeshBuffer {
    /// Copies `bytes` to memory that the GPU can read. It records nothing, so it works outside a frame too.
    pub fn new(vulkan: &mut Vulkan, bytes: &[u8]) -> Result<Self> {
        vulkan.run(Access::Leave, |context| {
            let (device, usage) = (Device::of(context)?, Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER);
            let mut buffer = device.timeline.memory.buffer(bytes.len(), usage, MemoryLocation::CpuToGpu)?;
            buffer.allocation.mapped_slice_mut().unwrap_or_default()[..bytes.len()].copy_from_slice(bytes);
            let (raw, id) = (buffer.raw, device.buffers.insert(Buffer::Resident(Resident::new(buffer))));
            Ok(Self { raw, _handle: context.handle(Object::Buffer(id)) })
        })
    }

    /// For `cmd_bind_vertex_buffers` and `cmd_bind_index_buffer`. Valid while this and its context live.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }
}
