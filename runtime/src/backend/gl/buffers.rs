//! The buffers behind blocks.

use glow::HasContext;

use super::{device::Device, setting::Setting};
use crate::{Error, Result, backend::Buffers, uniform::Layout};

pub(super) struct Buffer {
    pub raw: glow::Buffer,
    pub target: u32,
}

impl Buffers for Device {
    fn create_buffer(&mut self, layout: Layout) -> Result<usize> {
        let target = if layout == Layout::Std140 { glow::UNIFORM_BUFFER } else { glow::SHADER_STORAGE_BUFFER };
        // SAFETY: current.
        let raw = unsafe { self.gl.create_buffer() }.map_err(Error::Driver)?;
        Ok(self.buffers.insert(Buffer { raw, target }))
    }

    fn fill_buffer(&mut self, buffer: usize, bytes: &[u8]) -> Result<()> {
        let target = self.bind_for_transfer(buffer);
        // SAFETY: current; glow passes the slice's own length.
        self.checked("fill a block's buffer", || unsafe {
            self.gl.buffer_data_u8_slice(target, bytes, glow::DYNAMIC_DRAW)
        })
    }

    fn write_buffer(&mut self, buffer: usize, offset: usize, bytes: &[u8]) {
        let target = self.bind_for_transfer(buffer);
        // SAFETY: current; glow passes the slice's own length.
        unsafe { self.gl.buffer_sub_data_u8_slice(target, offset as i32, bytes) };
    }

    fn read_buffer(&mut self, buffer: usize, bytes: &mut [u8]) -> Result<()> {
        let target = self.bind_for_transfer(buffer);
        let length = i32::try_from(bytes.len()).map_err(|_| Error::Driver("a block of 2 GiB cannot be read".into()))?;
        // SAFETY: current, and only storage blocks are read, so the context has these functions. A mapping that is not
        // null has `length` bytes, and is not used after it is unmapped.
        unsafe {
            // The host's own draws may have written to it.
            self.gl.memory_barrier(glow::BUFFER_UPDATE_BARRIER_BIT);
            let mapped = self.gl.map_buffer_range(target, 0, length, glow::MAP_READ_BIT);
            if mapped.is_null() {
                return Err(Error::Driver("could not map a storage block to read it".into()));
            }
            bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
            self.gl.unmap_buffer(target);
        }
        Ok(())
    }
}

impl Device {
    fn bind_for_transfer(&mut self, buffer: usize) -> u32 {
        let Buffer { raw, target } = self.buffers[buffer];
        // Forced: between the draws of a `bound`, the host may fill buffers of its own.
        self.state.force(Setting::Buffer(target, Some(raw)));
        target
    }
}
