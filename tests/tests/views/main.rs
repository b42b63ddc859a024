//! Views of textures, the ways to sample them, images, and the formats and shapes that go with those.

mod as_compute;
mod attachments;
mod buffers_and_samples;
mod formats;
mod host;
mod images;
mod mesh_passes;
mod oldest;
mod renderer;
mod sampling;
mod support;
mod texels;
