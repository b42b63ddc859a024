//! What the host's own draws are given on each API.

use super::Gpu;
use crate::backend::ApiFunctions;

/// A context that [`Shader::bound`](crate::Shader::bound) takes: `Gl`, `Vulkan`, or a [`Gpu`] that is either.
pub trait Api: Sealed + 'static {
    /// What your draw call gets: glow's context, Vulkan's `Commands`, or a [`Native`] that holds one of them.
    type Raw<'a>;

    /// Whether the backend may have work to do between the last upload and the host's draw.
    #[doc(hidden)]
    const DEFERS_WORK: bool;

    /// The part that all contexts share.
    fn gpu(&mut self) -> &mut Gpu;

    /// The result is valid only straight after a call that has readied the backend for the host.
    #[doc(hidden)]
    fn raw_for_draw(&self) -> Self::Raw<'_>;
}

/// No other crate can name this trait, and so none can implement [`Api`].
pub trait Sealed {}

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

impl Sealed for Gpu {}

impl Api for Gpu {
    type Raw<'a> = Native<'a>;
    const DEFERS_WORK: bool = true;

    #[inline(always)]
    fn gpu(&mut self) -> &mut Gpu {
        self
    }

    #[inline(always)]
    fn raw_for_draw(&self) -> Native<'_> {
        match *self.functions() {
            #[cfg(feature = "gl")]
            ApiFunctions::Gl(ref glow) => Native::Gl(glow),
            #[cfg(feature = "vulkan")]
            ApiFunctions::Vulkan(ref functions) => Native::Vulkan(functions.commands()),
        }
    }
}
