//! The backend for Vulkan 1.1, on ash.
//!
//! GLSL means here what it means on OpenGL. Our images keep their bottom row first, so that `gl_FragCoord`, `dFdy` and
//! `uv` need no change; only a target of the host's whose top row is first is drawn upside down. Loose uniforms are
//! gathered into one block, which each draw that changed it copies to the frame's `ring`.
//!
//! Commands run in the order in which they are recorded, so each image and buffer remembers its last use, and the barrier
//! before the next use follows from that. The `timeline` counts frames, and nothing is freed or overwritten before the
//! last frame that used it has finished.
//!
//! [`Device`](device::Device) implements the backend's traits, one in each of `textures`, `buffers`, `program`, `passes`,
//! `meshes`, `host_draws` and `pending`. `compile` turns GLSL into SPIR-V, and `link` gives its uniforms their places. `interop` is the
//! public face: `Vulkan`, and borrowing and lending images.
//!
//! # Safety
//!
//! The backend is reachable only through a `Gpu`, which keeps the contract of `backend`. A SAFETY comment that says "the
//! buffer is recording" means that the command buffer has begun and is ours to use.

mod bindings;
mod buffers;
mod capabilities;
mod clear;
mod compile;
mod copy;
mod descriptors;
mod device;
mod draw_state;
mod error;
mod formats;
mod host_draws;
mod image;
pub(crate) mod interop;
mod labels;
mod link;
mod memory;
mod mesh_state;
mod meshes;
mod mipmaps;
mod owned;
mod passes;
mod pending;
mod pipeline_cache;
mod pipelines;
mod program;
mod raw;
mod read_back;
mod resolve;
mod ring;
mod samplers;
mod spare_buffers;
mod staging;
mod targets;
mod texel_buffer;
mod textures;
mod timeline;
mod timers;
mod usage;

pub use mesh_state::{Blend, MeshState, StencilTest, VertexBuffer};
pub(crate) use raw::Functions;
pub use raw::{Commands, Queue, Raw};
pub(super) use staging::StagedUniform;
