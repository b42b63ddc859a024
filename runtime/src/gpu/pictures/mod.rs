//! Picture files.
//!
//! To open one, a decoder for its kind describes it in a `Header` and then hands over its pixels, a strip at a time.
//! `upload` turns each strip upright, converts its colour by `color`, and writes it to the texture. So little more than
//! the texture is in memory at once.
//!
//! To save one, `save` reads strips back and converts them to the file's samples, which `encode` writes.
//!
//! Our own large buffers are allocated fallibly. A codec would abort where it finds no memory, so `check_room` makes
//! sure of its share before it runs.

mod color;
mod decode;
mod encode;
mod metadata;
mod open;
mod preview;
mod save;
mod transfer;
mod upload;

pub use metadata::Exif;
pub use open::{OpenAs, OpenOptions};
pub use save::SaveOptions;

use super::memory;
use crate::error::Result;

/// Why a file could not be opened or saved. The caller adds the file's name.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// How many rows of this width are converted at a time. As floats they take about 1 MiB.
fn rows_per_strip(width: u32) -> u32 {
    ((1 << 16) / width.max(1)).max(1)
}

/// Fails unless there is memory for `bytes`, and for the strips and small buffers of a codec besides.
fn check_room(bytes: u64) -> Result<()> {
    const SMALL_BUFFERS: u64 = 16 << 20;
    let room = memory::with_capacity::<u8>(bytes.saturating_add(SMALL_BUFFERS))?;
    // The compiler may remove an allocation that nothing uses.
    std::hint::black_box(room);
    Ok(())
}
