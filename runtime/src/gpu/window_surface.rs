//! The contract between the event loop of `window` and each backend's way to show a picture.

use glam::UVec2;
use winit::window::Window;

use super::{Gpu, Target};
use crate::error::{Error, Result};

/// A window, with the context that draws to it. Dropping it closes the window.
///
/// Safe code can keep a `Gpu` for longer. Its calls must then still work, or fail with an error.
pub(crate) trait WindowSurface {
    fn gpu(&self) -> Gpu;

    fn window(&self) -> &Window;

    /// Fits the surface to the window, and returns its size. It returns `None` while the window has no pixels.
    ///
    /// After [`suspend`](Self::suspend), this makes the surface again.
    fn prepare(&mut self) -> Result<Option<UVec2>>;

    /// Has `draw` fill the window's next image, which stores colours as they are written, and shows it.
    ///
    /// Caller: the last call of [`prepare`](Self::prepare) returned a size, and no `suspend` has followed.
    ///
    /// Backend: if the surface turns out to be out of date, it may skip the frame, and requests a redraw.
    fn present(&mut self, draw: &mut dyn FnMut(&mut Gpu, &Target) -> Result<()>) -> Result<()>;

    /// Lets go of the native window, which Android is about to destroy. The context and its objects stay.
    fn suspend(&mut self);
}

/// The size of a window in pixels.
pub(crate) fn pixel_size(window: &Window) -> UVec2 {
    let size = window.inner_size();
    UVec2::new(size.width, size.height)
}

/// The error for a window system that refused as we tried to do `what`.
pub(crate) fn refused(what: &str, reason: impl std::fmt::Display) -> Error {
    Error::Driver(format!("could not {what}: {reason}"))
}
