//! Tests on real drivers that need only OpenGL 3.3, GLES 3.0 or Vulkan 1.1. `tests/run` runs them again with Mesa held to those.

mod bad_input;
mod blocks;
mod contexts;
mod conventions;
mod debug_views;
mod declared_sizes;
mod defines;
mod delegation;
mod files;
mod frameless;
mod full_screen;
mod history;
mod host_state;
mod host_state_in_passes;
mod hygiene;
mod names;
mod never_stale;
mod out_of_memory;
mod previews;
mod samplers;
mod source_text;
mod targets;
mod temporal;
mod threads;
mod types;
