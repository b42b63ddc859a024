//! Tests that need storage blocks or compute shaders: OpenGL 4.3 or GLES 3.1.

mod buffers;
mod compute;
mod declared_values;
mod edits;
mod out_of_range;
mod queued;
mod random_layouts;
