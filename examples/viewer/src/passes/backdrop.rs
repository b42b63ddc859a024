//! Fills the picture with the sky.

use uniformly::{Block, Uniforms};

use super::environment::Daylight;
use crate::View;

#[derive(Uniforms, Default)]
#[shader(fragment = "shaders/backdrop.frag")]
pub struct Backdrop {
    pub view: Block<View>,
    #[uniform(flatten)]
    pub daylight: Daylight,
}
