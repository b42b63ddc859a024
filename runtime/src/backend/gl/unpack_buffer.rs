//! The buffer through which a large write passes.
//!
//! A driver copies from our memory on one thread. Several of ours can fill a mapped buffer, from which the GPU then copies.

use glow::{HasContext, PIXEL_UNPACK_BUFFER};

use super::{device::Device, state_item::StateItem};
use crate::{
    backend::{copy_threads::LEAST_BYTES_TO_SHARE, is_software},
    error::Result,
    resource::Format,
};

/// The buffer is kept, so a write of more bytes than this does without it.
const MOST_BYTES: usize = 512 << 20;

impl Device {
    /// Whether this many bytes of texels reach a texture sooner through the buffer.
    pub fn gains_from_unpack_buffer(&self, format: Format, length: usize) -> bool {
        // A driver may convert other formats on the CPU, and would then have to read the buffer back.
        let is_plain = !format.is_compressed() && !format.is_depth() && format.bytes().is_power_of_two();
        // WebGL cannot map a buffer, and to a software driver it is only one more copy.
        !cfg!(target_arch = "wasm32")
            && (LEAST_BYTES_TO_SHARE..=MOST_BYTES).contains(&length)
            && is_plain
            && !is_software(&self.capabilities.name)
    }

    /// Binds the buffer, and has `fill` write its first `length` bytes. It should not read them, since they may not be cached.
    pub fn fill_unpack_buffer(&mut self, length: usize, fill: impl FnOnce(&mut [u8])) -> Result<()> {
        assert!(length <= MOST_BYTES, "glow takes the length as an `i32`");
        self.bind_unpack_buffer(length)?;
        // Invalidating lets the driver give us other memory while the GPU still reads the last write.
        let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT;
        // SAFETY: the context is current. A mapping that is not null has the length asked for, and is not used after it is unmapped.
        unsafe {
            let mapped = self.gl.map_buffer_range(PIXEL_UNPACK_BUFFER, 0, length as i32, access);
            if mapped.is_null() {
                return Err(self.failure("map the room for texels"));
            }
            fill(std::slice::from_raw_parts_mut(mapped, length));
            self.gl.unmap_buffer(PIXEL_UNPACK_BUFFER);
        }
        Ok(())
    }

    /// The state cache never keeps its name, since it is bound only in a nested scope.
    pub fn free_unpack_buffer(&mut self) {
        if let Some(buffer) = self.helpers.unpack_buffer.take() {
            self.delete_pixel_buffer(buffer);
        }
    }

    /// Binds the buffer, which is first made anew if it lacks room for `length` bytes.
    fn bind_unpack_buffer(&mut self, length: usize) -> Result<()> {
        let buffer = match self.helpers.unpack_buffer {
            Some(kept) if kept.size >= length => kept,
            _ => {
                self.free_unpack_buffer();
                self.create_pixel_buffer(PIXEL_UNPACK_BUFFER, length)?
            }
        };
        self.helpers.unpack_buffer = Some(buffer);
        self.state.force(StateItem::Buffer(PIXEL_UNPACK_BUFFER, Some(buffer.raw)));
        Ok(())
    }
}
