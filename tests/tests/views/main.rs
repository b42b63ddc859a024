//! Views of textures, the ways to sample them, images, and the formats and shapes that go with those.

mod as_compute;
mod attachments;
mod buffers_and_samples;
mod bytes;
mod formats;
mod host;
mod images;
mod late_reads;
mod mesh_passes;
mod oldest;
mod renderer;
mod sampling;
mod support;
mod texels;
