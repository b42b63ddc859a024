//! Runs the examples as a user does: in a folder, and in a window on an X server.

pub mod support;
pub mod x11;
