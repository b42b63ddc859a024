//! One description of how meshes are drawn, for both backends.

use uniformly::{Gpu, Result};

use super::Stream;

/// The default has no depth test, culling or blending.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrawState {
    /// Without a test, depth is not written either.
    pub depth_test: Option<Compare>,
    pub depth_write: bool,
    /// Clip depth runs from 0 to 1, and not from -1 to 1. OpenGL needs clip control for this.
    pub zero_to_one: bool,
    /// The factor and the units of `glPolygonOffset`.
    pub depth_bias: Option<[f32; 2]>,
    pub cull: Option<Cull>,
    /// Front faces are clockwise, as they are under a mirroring transform.
    pub clockwise: bool,
    pub blending: Option<Blending>,
}

/// When a fragment passes, by its depth against the stored one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compare {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The faces that are not drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cull {
    Back,
    Front,
}

/// How a fragment joins what is there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blending {
    /// Over it, with straight alpha.
    Alpha,
    /// Over it, with premultiplied alpha.
    Premultiplied,
    Add,
}

impl DrawState {
    /// The nearest surface wins, whichever way it faces.
    pub const OPAQUE: Self = Self {
        depth_test: Some(Compare::Less),
        depth_write: true,
        zero_to_one: false,
        depth_bias: None,
        cull: None,
        clockwise: false,
        blending: None,
    };

    /// Holds from now on, for meshes of this layout. Inside `bound`, give it `pass.api()`.
    #[cfg_attr(not(feature = "vulkan"), expect(unused_variables))]
    pub fn apply(&self, gpu: &mut Gpu, layout: &[Stream]) -> Result<()> {
        #[cfg(feature = "vulkan")]
        if let Some(mut vulkan) = gpu.as_vulkan() {
            super::vulkan::apply(&mut vulkan, self, layout);
        }
        gpu.as_gl().map_or(Ok(()), |gl| super::gl::apply(gl.glow(), self))
    }
}
