//! Values by name, chains and presets.

mod alone;
mod by_name;
mod chain_presets;
mod colour;
mod declarations;
mod failed_glsl;
mod graph;
mod host_files;
mod isf;
mod joining;
mod migration;
mod outputs;
mod own_size;
mod preset_files;
mod presets;
mod random;
mod ranges;
mod reopening;
mod rig;
mod shadertoy;
mod skipping;
mod stored_pictures;
mod strangers;
mod temporal;
mod time;
mod timing;
