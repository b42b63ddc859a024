//! What the user's closure gets for each frame.

use std::{ops::Deref, time::Duration};

use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

use crate::gpu::Target;

/// A window during one frame. It derefs to the [`Target`] that the window shows.
///
/// That target has the window's size in pixels, a [`Srgba8`](crate::Format::Srgba8) output and a
/// [`Depth24Stencil8`](crate::Format::Depth24Stencil8) buffer. So shaders write linear light, and the window ignores
/// alpha. Like any other target it can be read and saved, and keeps its picture until it is cleared or resized.
#[derive(Debug)]
pub struct Screen<'a> {
    pub(super) target: &'a Target,
    pub(super) events: &'a [WindowEvent],
    pub(super) time: Duration,
    pub(super) window: &'a Window,
    pub(super) event_loop: &'a ActiveEventLoop,
}

impl Screen<'_> {
    /// The events since the last frame, oldest first. Resizing and closing need no answer from you.
    pub fn events(&self) -> &[WindowEvent] {
        self.events
    }

    /// The time from the start of the first frame to the start of this one.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// winit's window, for its title, its cursor, its scale factor and `request_redraw`.
    pub fn window(&self) -> &Window {
        self.window
    }

    /// Closes the window after this frame.
    pub fn close(&self) {
        self.event_loop.exit();
    }
}

impl Deref for Screen<'_> {
    type Target = Target;

    fn deref(&self) -> &Target {
        self.target
    }
}
