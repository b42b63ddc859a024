//! Vertices and indices for the user's own draws, freed as our own objects are.

use ash::vk;

use super::Vulkan;
use crate::{
    backend::{HostState, vulkan::device::Device},
    error::Result,
    resource::{BufferId, Handle},
};

/// A vertex or index buffer that never changes. For new contents make another, which costs little.
///
/// Drop it whenever you like: it is freed once the frames that were recorded until then have finished.
#[derive(Debug)]
pub struct MeshBuffer {
    raw: vk::Buffer,
    _handle: Handle<BufferId>,
}

impl MeshBuffer {
    /// Copies `bytes` to memory that the GPU can read. It records nothing, so it works outside a frame too.
    pub fn new(vulkan: &mut Vulkan, bytes: &[u8]) -> Result<Self> {
        vulkan.run(HostState::Overwrite, |context| {
            let buffer = Device::of(context)?.create_mesh_buffer(bytes)?;
            Ok(Self { raw: buffer.raw, _handle: context.own(buffer.id) })
        })
    }

    /// The handle to give to `cmd_bind_vertex_buffers` or `cmd_bind_index_buffer`. It is valid while this and its context live.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }
}
