//! Reads that do not wait. GL writes the texels to a buffer, which is copied out once a sync object has been signalled.

use glow::{HasContext, PIXEL_PACK_BUFFER};

use super::{device::Device, pixel_buffer::PixelBuffer, read_back::Destination, state_item::StateItem};
use crate::{backend::TextureRead, error::Result, resource::Format};

/// How many buffers are kept for later reads. A steady stream of frames needs only one.
///
/// Chromium warns in the console whenever a buffer is read into for a second time, so none is kept on the web.
const MOST_SPARE_BUFFERS: usize = if cfg!(target_arch = "wasm32") { 0 } else { 4 };

#[derive(Clone, Copy)]
pub(super) struct LateRead {
    pub sync: glow::Fence,
    read: TextureRead,
    buffer: PixelBuffer,
    /// The format of the texels in the buffer.
    format: Format,
}

impl Device {
    pub fn start_late_read(&mut self, read: TextureRead) -> Result<LateRead> {
        let transfer = self.plan_transfer(read)?;
        let buffer = self.pack_buffer(transfer.format.byte_count(read.texels.size).try_into().unwrap_or(usize::MAX))?;
        let sync = self.read_layers(read, transfer, Destination::Buffer(buffer.raw)).and_then(|()| self.new_sync());
        let sync = sync.inspect_err(|_| self.delete_pack_buffer(buffer))?;
        Ok(LateRead { sync, read, buffer, format: transfer.format })
    }

    /// Reversing or converting the rows is part of the one copy out of the buffer.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn fetch_late_read(&mut self, late: LateRead, bytes: &mut [u8]) -> Result<()> {
        let LateRead { read, buffer, format, .. } = late;
        self.state.force(StateItem::Buffer(PIXEL_PACK_BUFFER, Some(buffer.raw)));
        // SAFETY: the context is current. A mapping that is not null has the length asked for, and is not used after it is unmapped.
        unsafe {
            let mapped = self.gl.map_buffer_range(PIXEL_PACK_BUFFER, 0, buffer.size as i32, glow::MAP_READ_BIT);
            if mapped.is_null() {
                return Err(self.failure("map the texels that were read"));
            }
            let mapped = std::slice::from_raw_parts(mapped, buffer.size);
            read.copy_rows(mapped, bytes, |from, to| crate::backend::texels::convert(format, read.format, from, to));
            self.gl.unmap_buffer(PIXEL_PACK_BUFFER);
        }
        Ok(())
    }

    /// WebGL cannot map a buffer.
    #[cfg(target_arch = "wasm32")]
    pub fn fetch_late_read(&mut self, late: LateRead, bytes: &mut [u8]) -> Result<()> {
        self.state.force(StateItem::Buffer(PIXEL_PACK_BUFFER, Some(late.buffer.raw)));
        super::read_back::receive(late.read, late.format, bytes, |room| {
            // SAFETY: the context is current, and glow passes the slice's own length.
            self.checked("read pixels back", || unsafe { self.gl.get_buffer_sub_data(PIXEL_PACK_BUFFER, 0, room) })
        })
    }

    pub fn free_late_read(&mut self, late: LateRead) {
        // SAFETY: the context is current, and the sync object is ours.
        unsafe { self.gl.delete_sync(late.sync) };
        self.helpers.pack_buffers.push(late.buffer);
        if self.helpers.pack_buffers.len() > MOST_SPARE_BUFFERS {
            let oldest = self.helpers.pack_buffers.remove(0);
            self.delete_pack_buffer(oldest);
        }
    }

    pub fn free_pack_buffers(&mut self) {
        while let Some(buffer) = self.helpers.pack_buffers.pop() {
            self.delete_pack_buffer(buffer);
        }
    }

    /// A spare buffer of this size, or a new one. GL keeps a spare one's old read and its new one in order.
    fn pack_buffer(&mut self, size: usize) -> Result<PixelBuffer> {
        if let Some(index) = self.helpers.pack_buffers.iter().position(|spare| spare.size == size) {
            return Ok(self.helpers.pack_buffers.remove(index));
        }
        self.create_pixel_buffer(PIXEL_PACK_BUFFER, size)
    }

    fn delete_pack_buffer(&mut self, buffer: PixelBuffer) {
        // The read or the fetch may have left the buffer bound.
        self.state.restore();
        self.delete_pixel_buffer(buffer);
    }
}
