//! A context of our own, with no window: through CGL on macOS, WGL on Windows, and EGL wherever there is one.
//!
//! Each of those modules has a function `first_of`, which tries a list of [`Request`]s on each device that it finds.

#[cfg(target_os = "macos")]
mod cgl;
#[cfg(not(target_os = "macos"))]
mod egl;
#[cfg(windows)]
mod wgl;

#[cfg(not(target_os = "macos"))]
use super::owned::first_success;
use super::{
    Gl,
    owned::{PlatformContext, Reason, Request, no_driver, requests},
};
use crate::{backend::Turn, error::Result};

impl Gl {
    /// A context of its own with no window, on the first device that works: the newest OpenGL, or else GLES. It has
    /// robust access wherever the driver offers that.
    ///
    /// It makes itself current whenever it is used, so a thread can have several.
    pub fn headless() -> Result<Self> {
        Self::first_of(&requests(false).chain(requests(true)).collect::<Vec<_>>())
    }

    /// [`headless`](Self::headless), but always GLES: to test on a desktop what will run on a phone. macOS has none.
    pub fn headless_es() -> Result<Self> {
        Self::first_of(&requests(true).collect::<Vec<_>>())
    }

    fn first_of(requests: &[Request]) -> Result<Self> {
        // Even an attempt that fails may change which context is current.
        Turn::advance();
        #[cfg(target_os = "macos")]
        let found = cgl::first_of(requests);
        #[cfg(windows)]
        let found = wgl::first_of(requests)
            .or_else(|first| egl::first_of(requests).map_err(|second| format!("WGL: {first}; EGL: {second}")));
        #[cfg(not(any(target_os = "macos", windows)))]
        let found = egl::first_of(requests).map_err(|reason| format!("EGL: {reason}"));
        found.map_err(no_driver)
    }
}
