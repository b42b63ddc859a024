//! A context of our own, with no window: through CGL on macOS, WGL on Windows, and EGL wherever there is one.
//!
//! Each of those modules has a function `first_of`, which tries a list of [`Request`]s on each device that it finds.

#[cfg(target_os = "macos")]
mod cgl;
#[cfg(not(target_os = "macos"))]
mod egl;
#[cfg(windows)]
mod wgl;

use std::ffi::{CStr, c_void};

use super::Gl;
use crate::{
    backend::{
        Turn,
        gl::device::{Device, OwnedContext},
    },
    error::{Error, Result},
};

/// Why a platform gave no context.
type Reason = Box<dyn std::error::Error>;

/// A context of one platform's. It stays on the thread that made it, and stops being current when it is dropped.
trait PlatformContext {
    fn is_current(&self) -> bool;
    fn make_current(&self) -> Result<(), Reason>;
    /// A function of OpenGL's, or null. The context must be current.
    fn function(&self, name: &CStr) -> *const c_void;
}

/// A platform's context, as the device that works in it holds it.
struct Headless<C>(C);

impl<C: PlatformContext> OwnedContext for Headless<C> {
    fn make_current(&self) -> Result<()> {
        if self.0.is_current() {
            return Ok(());
        }
        Turn::advance();
        self.0.make_current().map_err(|reason| Error::Driver(format!("could not use the context: {reason}")))
    }
}

/// One kind of context to ask for. Desktop OpenGL is always the core profile.
#[derive(Clone, Copy)]
#[cfg_attr(target_os = "macos", expect(dead_code, reason = "CGL has only its newest version, without robust access"))]
struct Request {
    es: bool,
    major: u8,
    minor: u8,
    /// Whether an access outside a buffer or a texture must stay harmless.
    robust: bool,
}

// Newest first: NVIDIA's driver gives exactly the version that is asked for, where Mesa gives its highest.
const DESKTOP: [(u8, u8); 4] = [(4, 6), (4, 5), (4, 3), (3, 3)];
const EMBEDDED: [(u8, u8); 3] = [(3, 2), (3, 1), (3, 0)];

/// Each version with robust access, and then without it.
fn requests(es: bool) -> impl Iterator<Item = Request> {
    let versions = if es { &EMBEDDED[..] } else { &DESKTOP };
    versions.iter().flat_map(move |&(major, minor)| [true, false].map(|robust| Request { es, major, minor, robust }))
}

/// The first success, or else why the last attempt failed. `none` is the reason if there was no attempt.
#[cfg(not(target_os = "macos"))]
fn first_success(attempts: impl Iterator<Item = Result<Gl, Reason>>, none: &str) -> Result<Gl, Reason> {
    let mut last = Err(none.into());
    for attempt in attempts {
        last = attempt;
        if last.is_ok() {
            break;
        }
    }
    last
}

const ADVICE: &str = if cfg!(target_os = "macos") {
    "macOS has OpenGL 4.1, and no GLES"
} else if cfg!(windows) {
    "install the graphics card's driver, or put ANGLE's libEGL.dll and libGLESv2.dll beside the program"
} else if cfg!(target_os = "android") {
    "the device must have GLES 3.0"
} else {
    "on Debian, Mesa's is installed by `apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri`"
};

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
        found.map_err(|reason| Error::Unsupported(format!("no usable OpenGL driver ({reason}); {ADVICE}")))
    }

    fn owning(context: impl PlatformContext + 'static) -> Result<Self, Reason> {
        Turn::advance();
        context.make_current()?;
        // SAFETY: the context is current, and from now on the device makes it current before each use.
        let gl = unsafe { Self::from_loader(|name| context.function(name)) }?;
        Device::of(&mut *gl.context()?)?.owned_context = Some(Box::new(Headless(context)));
        Ok(gl)
    }
}
