//! The buffers behind blocks.

use glow::HasContext;

use super::{device::Device, setting::Setting};
use crate::{
    backend::{BufferKind, Buffers},
    error::{Error, Result},
};

/// The binding that a host is least likely to rely on.
const TRANSFER: u32 = glow::COPY_WRITE_BUFFER;

pub(super) struct Buffer {
    pub raw: glow::Buffer,
    pub target: u32,
}

impl Buffers for Device {
    fn create_buffer(&mut self, kind: BufferKind) -> Result<usize> {
        let target = if kind == BufferKind::Storage { glow::SHADER_STORAGE_BUFFER } else { glow::UNIFORM_BUFFER };
        // SAFETY: current.
        let raw = unsafe { self.gl.create_buffer() }.map_err(Error::Driver)?;
        Ok(self.buffers.insert(Buffer { raw, target }))
    }

    fn fill_buffer(&mut self, buffer: usize, bytes: &[u8]) -> Result<()> {
        // glow takes every offset and length as an `i32`.
        Error::check_limit("the size in bytes of a buffer", bytes.len(), i32::MAX as usize)?;
        self.transfer(buffer, |device| {
            // SAFETY: current; glow passes the slice's own length.
            device.checked("fill a block's buffer", || unsafe {
                device.gl.buffer_data_u8_slice(TRANSFER, bytes, glow::DYNAMIC_DRAW)
            })
        })
    }

    fn write_buffer(&mut self, buffer: usize, offset: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: current; glow passes the slice's own length.
        self.transfer(buffer, |device| unsafe { device.gl.buffer_sub_data_u8_slice(TRANSFER, offset as i32, bytes) });
        Ok(())
    }

    fn grow_buffer(&mut self, buffer: usize, old: usize, new: usize) -> Result<()> {
        // The buffer must keep its name, which programs have cached, so the bytes pass through our memory.
        let mut bytes = vec![0; new];
        self.read_buffer(buffer, &mut bytes[..old])?;
        self.fill_buffer(buffer, &bytes)
    }

    fn read_buffer(&mut self, buffer: usize, bytes: &mut [u8]) -> Result<()> {
        let length = i32::try_from(bytes.len()).map_err(|_| Error::Driver("a block of 2 GiB cannot be read".into()))?;
        // SAFETY: current, and only storage blocks are read, so the context has these functions. A mapping that is not
        // null has `length` bytes, and is not used after it is unmapped.
        self.transfer(buffer, |Self { gl, .. }| unsafe {
            // The host's own draws may have written to it.
            gl.memory_barrier(glow::BUFFER_UPDATE_BARRIER_BIT);
            let mapped = gl.map_buffer_range(TRANSFER, 0, length, glow::MAP_READ_BIT);
            if mapped.is_null() {
                return Err(Error::Driver("could not map a storage block to read it".into()));
            }
            bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
            gl.unmap_buffer(TRANSFER);
            Ok(())
        })
    }
}

impl Device {
    fn transfer<R>(&mut self, buffer: usize, work: impl FnOnce(&Self) -> R) -> R {
        // Forced: between the draws of a `bound`, the host may fill buffers of its own.
        self.state.force(Setting::Buffer(TRANSFER, Some(self.buffers[buffer].raw)));
        let result = work(self);
        self.release(TRANSFER);
        result
    }

    /// Where the host's binding cannot be put back, leaves none, so that a write meant for its buffer cannot reach ours.
    pub fn release(&mut self, target: u32) {
        if !self.state.is_borrowed() {
            self.state.force(Setting::Buffer(target, None));
        }
    }
}
