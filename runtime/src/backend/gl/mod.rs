//! The backend for OpenGL 3.3 core, GLES 3.0 and WebGL2, on glow.
//!
//! The context is usually someone else's, so nothing here assumes any state. Every change goes through the
//! [`StateCache`](state_cache::StateCache), which queries an item the first time that it is changed, and restores it at the
//! end of the scope.
//!
//! [`Device`](device::Device) implements the backend's traits, one in each of `textures`, `buffers`, `programs`, `passes`,
//! `meshes`, `host_draws` and `pending`. `interop` is the public face: `Gl`, and borrowing and lending raw objects.
//!
//! # Safety
//!
//! Every GL call needs its context to be current. The `from_*` constructors make that the caller's promise, and a
//! context of our own makes itself current in `begin` and `end`. The backend is reachable only through a `Gpu`, which calls
//! `begin` first. A SAFETY comment that says "the context is current" rests on this. Calls that pass memory also say why
//! its length is right.

mod buffers;
mod capabilities;
mod clear;
mod copy;
mod copy_bits;
mod device;
mod draw_features;
mod draw_state;
mod extras;
mod formats;
mod framebuffers;
mod host_draws;
mod images;
pub(crate) mod interop;
mod late_reads;
mod link;
mod meshes;
mod multisample;
mod passes;
mod pending;
mod pixel_buffer;
mod programs;
mod read_back;
mod refusals;
mod samplers;
mod state_cache;
mod state_item;
mod texture_storage;
mod texture_support;
mod textures;
mod timers;
mod unpack_buffer;
mod upload;
#[cfg(target_arch = "wasm32")]
mod web;

pub(super) use programs::upload_directly;
