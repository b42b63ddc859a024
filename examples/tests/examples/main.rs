//! The examples, run as a user runs them.

mod command_line;
mod denoise;
mod fractal;
mod opacity;
mod plain_glow;
mod published;
mod swarm;
mod taa;
mod transition;
mod window;

use uniformly_desktop::{support, x11};
