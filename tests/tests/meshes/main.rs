//! Meshes and draw state, through safe calls alone, with no more than OpenGL 3.3, GLES 3.0 or Vulkan 1.1.
//!
//! The `oldest-gl` suite of `tests/run` repeats these tests with Mesa held to those versions of OpenGL and GLES.

#![forbid(unsafe_code)]

mod attributes;
mod batches;
mod blending;
mod bounds;
mod built_ins;
mod depth_and_stencil;
mod passes;
mod stage;
mod steady_values;
mod topologies;
