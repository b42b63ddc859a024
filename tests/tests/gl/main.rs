//! Tests on real drivers that need only OpenGL 3.3 or GLES 3.0. `tests/run` runs them again with Mesa held to those.

mod bad_input;
mod blocks;
mod contexts;
mod delegation;
mod files;
mod history;
mod host_state;
mod names;
mod never_stale;
mod samplers;
mod source_text;
mod taa;
mod targets;
mod threads;
mod types;
