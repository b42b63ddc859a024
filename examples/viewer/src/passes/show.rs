//! Puts any target on the screen, under the inspector.

use uniformly::{Sampler2D, Uniforms};

#[derive(Uniforms, Default)]
#[shader(fragment = "shaders/show.frag")]
pub struct Show {
    pub source: Sampler2D,
    pub look: Look,
    /// The fraction of the window's width that the picture takes, at the right of the inspector.
    pub width: f32,
    /// The inspector's picture, which is sRGB-encoded and premultiplied.
    pub overlay: Sampler2D,
}

/// How texels become colours.
#[derive(Uniforms, Clone, Copy, Default)]
pub enum Look {
    #[default]
    Color,
    Alpha,
    Direction,
    /// Rest is grey, and 8 pixels a frame is full colour.
    Motion,
    /// The camera's target is mid grey, and nearer is brighter.
    Depth,
    Red,
}
