//! The choice of the API that draws in a window.

use winit::{event_loop::ActiveEventLoop, window::WindowAttributes};

#[cfg(feature = "gl")]
use crate::backend::gl::interop::window::GlWindow;
#[cfg(feature = "vulkan")]
use crate::backend::vulkan::interop::window::VulkanWindow;
use crate::{
    error::{Error, Result},
    gpu::window_surface::WindowSurface,
};

/// The API that draws in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The newest OpenGL, or else GLES. It needs the feature `gl`.
    Gl,
    /// Vulkan 1.1. It needs the feature `vulkan`.
    Vulkan,
}

impl Backend {
    /// The backend of a program that has not chosen one.
    pub(super) fn from_environment() -> Result<Self> {
        let name = std::env::var_os("UNIFORMLY_BACKEND").unwrap_or_default();
        match name.to_ascii_lowercase().to_str() {
            Some("") if cfg!(feature = "vulkan") && !cfg!(feature = "gl") => Ok(Self::Vulkan),
            Some("" | "gl") => Ok(Self::Gl),
            Some("vulkan") => Ok(Self::Vulkan),
            _ => Err(Error::Usage(format!("UNIFORMLY_BACKEND is {name:?}; set it to `gl` or `vulkan`"))),
        }
    }

    #[cfg_attr(not(feature = "vulkan"), allow(unused_variables, reason = "only Vulkan has a validation layer"))]
    pub(super) fn open(
        self,
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        validation: Option<fn(&str)>,
    ) -> Result<Box<dyn WindowSurface>> {
        match self {
            #[cfg(feature = "gl")]
            Self::Gl => Ok(Box::new(GlWindow::open(event_loop, attributes)?)),
            #[cfg(not(feature = "gl"))]
            Self::Gl => Err(Error::Unsupported("a window on OpenGL needs uniformly's feature `gl`".into())),
            #[cfg(feature = "vulkan")]
            Self::Vulkan => Ok(Box::new(VulkanWindow::open(event_loop, attributes, validation)?)),
            #[cfg(not(feature = "vulkan"))]
            Self::Vulkan => Err(Error::Unsupported("a window on Vulkan needs uniformly's feature `vulkan`".into())),
        }
    }
}
