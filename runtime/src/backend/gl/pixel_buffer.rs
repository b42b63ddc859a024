//! The buffers through which texels pass: pack buffers for late reads, and the unpack buffer for large writes.

use glow::HasContext;

use super::{buffers::check_length, device::Device, state_item::StateItem};
use crate::error::Result;

#[derive(Clone, Copy)]
pub(super) struct PixelBuffer {
    pub raw: glow::Buffer,
    /// The size of its storage in bytes, which never changes.
    pub size: usize,
}

impl Device {
    /// Makes a buffer of `size` bytes for `PIXEL_PACK_BUFFER` or `PIXEL_UNPACK_BUFFER`, and leaves it unbound.
    pub fn create_pixel_buffer(&mut self, target: u32, size: usize) -> Result<PixelBuffer> {
        check_length(size)?;
        let usage = if target == glow::PIXEL_PACK_BUFFER { glow::STREAM_READ } else { glow::STREAM_DRAW };
        let raw = self.new_buffer_object()?;
        let buffer = PixelBuffer { raw, size };
        let allocated = self.restoring_state(|device| {
            device.state.force(StateItem::Buffer(target, Some(raw)));
            // SAFETY: the context is current, and no memory is passed.
            device.checked("make room for texels", || unsafe { device.gl.buffer_data_size(target, size as i32, usage) })
        });
        allocated.inspect_err(|_| self.delete_pixel_buffer(buffer))?;
        Ok(buffer)
    }

    /// The state cache must no longer hold the buffer's name, since GL reuses names.
    pub fn delete_pixel_buffer(&self, buffer: PixelBuffer) {
        // SAFETY: the context is current, and the buffer is ours.
        unsafe { self.gl.delete_buffer(buffer.raw) };
    }
}
