//! The buffers behind blocks and meshes.

use glow::HasContext;

use super::{device::Device, state_item::StateItem};
use crate::{
    backend::Buffers,
    error::{Error, Result},
    resource::{BufferId, BufferKind},
};

/// The buffer target through which we fill and read. It is the one that a host is least likely to rely on.
const TRANSFER: u32 = glow::COPY_WRITE_BUFFER;
/// The buffer target from which bytes are copied to a storage buffer.
const STAGING: u32 = glow::COPY_READ_BUFFER;

pub(super) struct Buffer {
    pub raw: glow::Buffer,
    pub kind: BufferKind,
}

impl Buffers for Device {
    #[cfg_attr(target_arch = "wasm32", expect(unused_variables, reason = "WebGL has no labels"))]
    fn create_buffer(&mut self, kind: BufferKind, label: &str) -> Result<BufferId> {
        if kind == BufferKind::Indices {
            // The binding of indices is part of the vertex array, so the host's must not be bound.
            self.bind_empty_vertex_array()?;
        }
        let raw = self.new_buffer_object()?;
        if kind == BufferKind::Indices {
            // On WebGL, the first binding decides whether a buffer can hold indices.
            // SAFETY: the context is current.
            unsafe {
                self.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(raw));
                self.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, None);
            }
        }
        let buffer = self.buffers.insert(Buffer { raw, kind });
        // A name becomes an object, which can have a label, only when it is bound.
        #[cfg(not(target_arch = "wasm32"))]
        self.with_bound(buffer, |device| device.label_object(glow::BUFFER, raw.0, label));
        Ok(buffer)
    }

    fn fill_buffer(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<()> {
        check_length(bytes.len())?;
        let usage = match self.buffers[buffer].kind {
            BufferKind::Vertices | BufferKind::Indices => glow::STATIC_DRAW,
            BufferKind::Uniform | BufferKind::Objects => glow::DYNAMIC_DRAW,
            BufferKind::Storage => return self.fill_storage(buffer, bytes),
        };
        self.with_bound(buffer, |device| {
            // SAFETY: the context is current, and glow passes the slice's own length.
            device.checked("fill a buffer", || unsafe { device.gl.buffer_data_u8_slice(TRANSFER, bytes, usage) })
        })
    }

    fn write_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]) -> Result<()> {
        if self.buffers[buffer].kind == BufferKind::Storage {
            return self.write_storage(buffer, offset, bytes);
        }
        // SAFETY: the context is current, and glow passes the slice's own length.
        self.with_bound(buffer, |device| unsafe { device.gl.buffer_sub_data_u8_slice(TRANSFER, offset as i32, bytes) });
        Ok(())
    }

    fn prefers_refills(&self) -> bool {
        // On NVIDIA's driver a large `glBufferSubData` can take four times as long as `glBufferData`. In a browser, the
        // check for errors after a fill would wait for the GPU's process.
        !cfg!(target_arch = "wasm32")
    }

    fn grow_buffer(&mut self, buffer: BufferId, old_size: usize, new_size: usize) -> Result<()> {
        // The buffer must keep its name, which programs have cached, so the bytes pass through our memory.
        let mut bytes = vec![0; new_size];
        self.read_buffer(buffer, &mut bytes[..old_size])?;
        self.fill_buffer(buffer, &bytes)
    }

    fn read_buffer(&mut self, buffer: BufferId, bytes: &mut [u8]) -> Result<()> {
        check_length(bytes.len())?;
        self.finish_before_read();
        // SAFETY: the context is current, and only storage blocks are read, so the context has these functions. A mapping that is not
        // null has the length asked for, and is not used after it is unmapped.
        self.with_bound(buffer, |device| unsafe {
            let gl = &device.gl;
            // The host's own draws may have written to it.
            gl.memory_barrier(glow::BUFFER_UPDATE_BARRIER_BIT);
            let mapped = gl.map_buffer_range(TRANSFER, 0, bytes.len() as i32, glow::MAP_READ_BIT);
            if mapped.is_null() {
                return Err(device.failure("map a storage block to read it"));
            }
            bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
            gl.unmap_buffer(TRANSFER);
            Ok(())
        })
    }
}

impl Device {
    pub fn new_buffer_object(&self) -> Result<glow::Buffer> {
        // SAFETY: the context is current.
        unsafe { self.gl.create_buffer() }.map_err(|_| self.failure("make a buffer"))
    }

    fn fill_storage(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<()> {
        self.with_bound(buffer, |device| {
            // SAFETY: the context is current, and no memory is passed.
            device.checked("fill a buffer", || unsafe {
                device.gl.buffer_data_size(TRANSFER, bytes.len() as i32, glow::DYNAMIC_DRAW)
            })
        })?;
        self.write_storage(buffer, 0, bytes)
    }

    /// Writes to a storage buffer by a copy on the GPU, which keeps its place among the commands.
    ///
    /// NVIDIA's driver lets `glBufferData` and `glBufferSubData` overtake queued shaders that use the buffer as a storage
    /// block, whatever barriers lie between.
    fn write_storage(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let staging = self.new_buffer_object()?;
        let written = self.restoring_state(|device| {
            device.state.force(StateItem::Buffer(STAGING, Some(staging)));
            device.with_bound(buffer, |device| {
                // SAFETY: the context is current, glow passes the slice's own length, and GL checks the ranges of the copy.
                device.checked("write to a buffer", || unsafe {
                    device.gl.buffer_data_u8_slice(STAGING, bytes, glow::STREAM_DRAW);
                    device.gl.copy_buffer_sub_data(STAGING, TRANSFER, 0, offset as i32, bytes.len() as i32);
                })
            })
        });
        // SAFETY: the context is current, and the buffer is ours. GL keeps its memory until the copy is done.
        unsafe { self.gl.delete_buffer(staging) };
        written
    }

    /// Runs `work` while the buffer is bound to [`TRANSFER`].
    fn with_bound<R>(&mut self, buffer: BufferId, work: impl FnOnce(&Self) -> R) -> R {
        // This is forced because between the draws of a `bound`, the host may fill buffers of its own.
        self.state.force(StateItem::Buffer(TRANSFER, Some(self.buffers[buffer].raw)));
        let result = work(self);
        self.unbind_unless_restored(TRANSFER);
        result
    }

    /// Leaves nothing bound to a buffer target unless the host's binding will be restored, so that a write which the
    /// host means for its own buffer cannot reach ours.
    pub fn unbind_unless_restored(&mut self, target: u32) {
        if !self.state.restores_changes() {
            self.state.force(StateItem::Buffer(target, None));
        }
    }
}

/// glow takes every offset and length as an `i32`.
pub(super) fn check_length(length: usize) -> Result<()> {
    Error::check_limit("the size in bytes of a buffer", length, i32::MAX as usize)
}
