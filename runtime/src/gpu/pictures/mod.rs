//! Opening and saving picture files.
//!
//! Both work on one strip at a time, which is a few whole rows, so that they need little memory beside the texture.
//!
//! | Direction | Steps |
//! |---|---|
//! | Opening | A decoder in `decode` describes the file in a `Header`, and then hands over its pixels. `upload` turns them upright, converts them by `color`, and writes them to the texture |
//! | Saving | `download` reads the texels back and converts them to the file's samples. `encode` writes the file, with the `channels` that it needs |
//!
//! Running out of memory must be an error. Our own large buffers are allocated fallibly. A codec aborts the process
//! instead, so `check_free_memory` tries to allocate what the codec will need before it runs.

mod channels;
mod color;
mod decode;
mod download;
mod encode;
mod header;
mod metadata;
mod open;
mod preview;
mod resolution;
mod save;
mod upload;

pub use metadata::Exif;
pub use open::{OpenAs, OpenOptions};
pub use save::SaveOptions;

use super::memory;
use crate::error::Result;

/// Why a file could not be opened or saved. The caller adds the file's name.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// How many rows of this width make a strip. As floats, a strip takes about 1 MiB.
fn rows_per_strip(width: u32) -> u32 {
    const PIXELS_PER_STRIP: u32 = 1 << 16;
    (PIXELS_PER_STRIP / width.max(1)).max(1)
}

/// Fails unless `bytes` can be allocated now, with a margin for strips and for a codec's small buffers.
fn check_free_memory(bytes: u64) -> Result<()> {
    const MARGIN: u64 = 16 << 20;
    let trial = memory::with_capacity::<u8>(bytes.saturating_add(MARGIN))?;
    // The compiler may remove an allocation that nothing uses.
    std::hint::black_box(trial);
    Ok(())
}
