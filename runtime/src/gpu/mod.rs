//! A context of either backend, and the textures and targets that it makes.
//!
//! This layer checks everything that a backend takes on trust: that a handle belongs to the context, that sizes and
//! formats fit the device, and that a texture is up to date before it is sampled or read.

mod api;
mod attachments;
mod context;
mod fallback_textures;
mod fence;
mod memory;
#[cfg(feature = "image")]
mod pictures;
mod program;
mod read_back;
mod stats;
mod stencil;
mod target;
mod texture;
#[cfg(feature = "window")]
pub(crate) mod window_surface;

pub(crate) use api::Sealed;
pub use api::{Api, Native};
pub use attachments::Attachments;
pub use context::Gpu;
pub(crate) use context::{Context, FOREIGN_OBJECT, Scope, SharedContext};
pub(crate) use fallback_textures::FallbackTextures;
pub use fence::Fence;
#[cfg(feature = "image")]
pub use pictures::{Exif, OpenAs, OpenOptions, SaveOptions};
pub(crate) use program::{BlockState, Program, ProgramRequest, UniformState, Writer};
pub use stats::Stats;
pub use stencil::Stencil;
pub use target::{Encoding, Target};
pub(crate) use texture::refresh_texture;
pub use texture::{Texture, Texture2DArray, Texture3D, TextureCube, TextureOf};

pub use crate::backend::{Limits, Rows, StageLimits, Viewport};
