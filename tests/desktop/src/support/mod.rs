//! Runs the examples in a folder of their own, and measures the pictures that they draw.

mod commands;
mod faulty_loader;
mod folder;
mod pictures;

pub use commands::{assert_fails, succeeds};
pub use folder::Folder;
pub use pictures::{BLACK, BLUE, GREEN, RED, count_colors, distance, is_near, is_smoothed, shrink};
