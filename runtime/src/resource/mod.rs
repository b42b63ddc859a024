//! What every layer knows about GPU objects: their ids and handles, texel formats, samplers, and a texture's state.

mod format;
mod handle;
mod meaning;
mod sampler;

pub use format::Format;
pub(crate) use handle::{Content, Handle, Image, Object, Owner, Role};
pub use meaning::Meaning;
pub(crate) use meaning::MeaningRecord;
pub use sampler::*;
