//! The contract for the buffers behind blocks and meshes.

use crate::{
    error::Result,
    resource::{BufferId, BufferKind},
};

pub(crate) trait Buffers {
    /// Makes a buffer of no bytes. `label` is its name in a debugger.
    ///
    /// Caller: asks for a storage buffer only if [`Limits::storage_block_size`](super::Limits) is not zero.
    fn create_buffer(&mut self, kind: BufferKind, label: &str) -> Result<BufferId>;

    /// Replaces a buffer's bytes and its length. Earlier draws still see the old bytes.
    ///
    /// Backend: refuses a length that its API cannot express.
    fn fill_buffer(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<()>;

    /// Overwrites part of a buffer. Earlier draws still see the old bytes.
    ///
    /// Caller: the part lies within the buffer.
    fn write_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]) -> Result<()>;

    /// Whether filling a buffer anew is faster than overwriting most of it.
    fn prefers_refills(&self) -> bool;

    /// Lengthens a buffer with zeros, and keeps what shaders wrote to it.
    ///
    /// Caller: it is a storage buffer of `old_size` bytes, which is more than zero and less than `new_size`.
    fn grow_buffer(&mut self, buffer: BufferId, old_size: usize, new_size: usize) -> Result<()>;

    /// Waits for the GPU, and reads the start of a buffer.
    ///
    /// Caller: it is a storage buffer, at least as long as `bytes`. Backend: fails where waiting is not allowed.
    fn read_buffer(&mut self, buffer: BufferId, bytes: &mut [u8]) -> Result<()>;
}

/// The bytes of a buffer that a block reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BufferRange {
    pub buffer: BufferId,
    pub offset: usize,
    pub size: usize,
}
