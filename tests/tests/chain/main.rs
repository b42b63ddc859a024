//! Values by name, chains and presets.

mod by_name;
mod chain_presets;
mod graph;
mod preset_files;
mod presets;
mod random;
mod rig;
mod skipping;
mod stored_pictures;
mod temporal;
