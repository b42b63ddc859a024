//! One description of how meshes are drawn, for both backends.

use uniformly::{Gpu, Result};

use super::Stream;

/// The default has no depth test, culling or blending.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrawState {
    /// Without a test, depth is not written either.
    pub depth_test: Option<Compare>,
    pub depth_write: bool,
    /// Whether clip depth runs from 0 to 1, and not from -1 to 1. OpenGL needs clip control for this.
    pub zero_to_one: bool,
    /// The factor and the units of `glPolygonOffset`.
    pub depth_bias: Option<[f32; 2]>,
    pub cull: Option<Cull>,
    /// Whether front faces are clockwise, as they are under a mirroring transform.
    pub clockwise: bool,
    pub blending: Option<Blending>,
}

/// The depth test: how a fragment's depth must compare with the stored depth for the fragment to pass.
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

/// How a fragment is combined with the colour in the target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blending {
    /// The fragment lies over the target, with straight alpha.
    Alpha,
    /// The fragment lies over the target, with premultiplied alpha.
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

    /// Sets the state for all later draws of meshes with this layout. Inside `bound`, pass `pass.api()` as `gpu`.
    ///
    /// # Safety
    ///
    /// Until the next call, `layout` must have an attribute of the right type for each input of every vertex shader that
    /// draws meshes.
    #[cfg_attr(not(feature = "vulkan"), expect(unused_variables))]
    pub unsafe fn apply(&self, gpu: &mut Gpu, layout: &[Stream]) -> Result<()> {
        #[cfg(feature = "vulkan")]
        if let Some(mut vulkan) = gpu.as_vulkan() {
            // SAFETY: the caller keeps the same contract.
            unsafe { super::vulkan::apply(&mut vulkan, self, layout) };
        }
        gpu.as_gl().map_or(Ok(()), |gl| super::gl::apply(gl.glow(), self))
    }
}

/// Whether the driver can draw with [`DrawState::zero_to_one`]. Vulkan always can.
pub fn has_clip_control(gpu: &mut Gpu) -> bool {
    gpu.as_gl().is_none_or(|gl| super::gl::clip_control(gl.glow()).is_some())
}
