//! Buffers as large as a picture, for which finding no memory is an error and not an abort.

use bytemuck::Zeroable;
use glam::UVec2;

use crate::error::{Error, Result};

/// The number of texels in a picture of this size.
pub fn area(size: UVec2) -> u64 {
    u64::from(size.x) * u64::from(size.y)
}

/// A buffer of `length` zeros.
pub fn zeroed<T: Zeroable>(length: u64) -> Result<Vec<T>> {
    let buffer = usize::try_from(length).ok().and_then(|length| bytemuck::try_zeroed_vec(length).ok());
    buffer.ok_or_else(|| out_of_memory::<T>(length))
}

/// An empty buffer with room for `length` elements.
#[cfg(feature = "image")]
pub fn with_capacity<T>(length: u64) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    match usize::try_from(length).map(|length| buffer.try_reserve_exact(length)) {
        Ok(Ok(())) => Ok(buffer),
        _ => Err(out_of_memory::<T>(length)),
    }
}

pub fn out_of_memory<T>(length: u64) -> Error {
    let mebibytes = length.saturating_mul(size_of::<T>() as u64).div_ceil(1 << 20);
    Error::OutOfMemory(format!("out of memory: there is no room for {mebibytes} MiB"))
}
