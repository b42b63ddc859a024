//! What the user's own draws are given, on each API.

use super::Gpu;
use crate::{backend::Backend, gpu::Slot, uniform::Numeric};

/// A context that [`Shader::bound`](crate::Shader::bound) takes: `Gl`, `Vulkan`, or a [`Gpu`] that is either.
pub trait Api: sealed::Sealed + 'static {
    /// What your draw call gets: glow's context, Vulkan's `Commands`, or a [`Native`] that holds one of them.
    type Raw<'a>;

    /// Whether the backend may have work between the last upload and the host's draw.
    #[doc(hidden)]
    const DEFERS: bool;

    /// The part that all contexts share.
    fn gpu(&mut self) -> &mut Gpu;

    /// Valid only straight after a call that readied the backend.
    #[doc(hidden)]
    fn raw_for_draw(&self) -> Self::Raw<'_>;
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// The API behind a [`Gpu`], for a draw call that is written for several.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Native<'a> {
    /// OpenGL.
    #[cfg(feature = "gl")]
    Gl(&'a glow::Context),
    /// Vulkan.
    #[cfg(feature = "vulkan")]
    Vulkan(crate::backend::vulkan::Commands<'a>),
    #[cfg(not(any(feature = "gl", feature = "vulkan")))]
    #[doc(hidden)]
    Never(&'a std::convert::Infallible),
}

/// What a backend needs in order to work. A [`Gpu`] holds it, so that a parked backend does not keep it alive.
#[derive(Clone)]
pub(crate) enum Functions {
    #[cfg(feature = "gl")]
    Gl(std::sync::Arc<glow::Context>),
    #[cfg(feature = "vulkan")]
    Vulkan(std::rc::Rc<crate::backend::vulkan::Functions>),
}

impl sealed::Sealed for Gpu {}

impl Api for Gpu {
    type Raw<'a> = Native<'a>;
    const DEFERS: bool = true;

    #[inline(always)]
    fn gpu(&mut self) -> &mut Gpu {
        self
    }

    #[inline(always)]
    fn raw_for_draw(&self) -> Native<'_> {
        match self.functions {
            #[cfg(feature = "gl")]
            Functions::Gl(ref glow) => Native::Gl(glow),
            #[cfg(feature = "vulkan")]
            Functions::Vulkan(ref functions) => Native::Vulkan(functions.commands()),
        }
    }
}

/// One scalar, vector or matrix on its way to the program in use.
pub(crate) struct Upload<'a> {
    pub backend: &'a mut dyn Backend,
    pub uniform: usize,
    pub slot: &'a mut Slot,
    pub numeric: Numeric,
    pub words: &'a [u32],
}

impl Upload<'_> {
    /// Takes the shortest way that the API has. `backend` must be that of `gpu`, and ready.
    #[inline(always)]
    pub fn send(self, gpu: &Gpu) {
        match gpu.functions {
            #[cfg(feature = "gl")]
            Functions::Gl(ref glow) => self.send_to_gl(glow),
            #[cfg(feature = "vulkan")]
            Functions::Vulkan(_) => self.send_to_vulkan(),
        }
    }
}
