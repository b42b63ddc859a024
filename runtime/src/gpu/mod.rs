//! A context of either backend, and the textures and targets that it makes.

pub(crate) mod api;
pub(crate) mod context;
mod memory;
#[cfg(feature = "image")]
mod pictures;
mod programs;
pub(crate) mod target;
pub(crate) mod texture;

pub(crate) use api::Upload;
pub use api::{Api, Native};
pub(crate) use context::Context;
pub use context::{Gpu, Stats};
#[cfg(feature = "image")]
pub use pictures::{Exif, OpenAs, OpenOptions, SaveOptions};
pub(crate) use programs::{BlockSlot, Program, Slot};
pub use target::{Attachments, Encoding, Target};
pub use texture::{Texture, Texture2DArray, Texture3D, TextureCube, TextureOf};

pub use crate::backend::{Limits, Rows, StageLimits, Stencil, Viewport};
