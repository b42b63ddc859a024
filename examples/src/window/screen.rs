//! A window on either backend.

use anyhow::{Context, Result};
use uniformly::{Gpu, Target};
use winit::{dpi::LogicalSize, event_loop::ActiveEventLoop, window::Window};

use super::gl::GlWindow;
use crate::Options;

pub enum Screen {
    Gl(Box<GlWindow>),
    #[cfg(feature = "vulkan")]
    Vulkan(Box<super::VulkanWindow>),
}

impl Screen {
    /// Opens the window hidden, so that it does not flash up when the example then fails on bad input.
    pub fn open(event_loop: &ActiveEventLoop, options: &Options) -> Result<Self> {
        let size = options.size.unwrap_or(Options::WINDOW_SIZE);
        let attributes =
            Window::default_attributes().with_inner_size(LogicalSize::new(size.x, size.y)).with_visible(false);
        #[cfg(feature = "vulkan")]
        if options.backend == crate::Backend::Vulkan {
            return Ok(Self::Vulkan(super::VulkanWindow::open(event_loop, attributes, options.validate)?.into()));
        }
        let window = GlWindow::open(event_loop, attributes);
        Ok(Self::Gl(window.context("no usable OpenGL driver for a window; `examples/run` installs Mesa's")?.into()))
    }

    pub fn window(&self) -> &Window {
        match self {
            Self::Gl(window) => &window.window,
            #[cfg(feature = "vulkan")]
            Self::Vulkan(window) => &window.window,
        }
    }

    pub fn gpu(&mut self) -> &mut Gpu {
        match self {
            Self::Gl(window) => &mut window.gl,
            #[cfg(feature = "vulkan")]
            Self::Vulkan(window) => &mut window.vulkan,
        }
    }

    /// Draws and presents a frame. Returns false if the window has no pixels, which lasts until it is resized.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Gpu, &Target) -> Result<()>) -> Result<bool> {
        match self {
            Self::Gl(window) => window.draw(|gl, target| draw(gl, target)).map(|()| true),
            #[cfg(feature = "vulkan")]
            Self::Vulkan(window) => window.draw(|vulkan, target| draw(vulkan, target)),
        }
    }
}
