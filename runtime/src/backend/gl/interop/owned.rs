//! What the contexts that we make have in common, with a window or without: the versions to ask for, and becoming current.

use std::{
    ffi::{CStr, c_void},
    fmt::Display,
};

use super::Gl;
use crate::{
    backend::{
        Turn,
        gl::device::{Device, OwnedContext},
    },
    error::{Error, Result},
};

/// Why a platform gave no context.
pub(super) type Reason = Box<dyn std::error::Error>;

/// A context of one platform's. It stays on the thread that made it, and stops being current when it is dropped.
pub(super) trait PlatformContext {
    const HAS_WINDOW: bool = false;

    fn is_current(&self) -> bool;
    fn make_current(&self) -> Result<(), Reason>;
    /// A function of OpenGL's, or null. The context must be current.
    fn function(&self, name: &CStr) -> *const c_void;
}

/// A platform's context, as the device that works in it holds it.
struct Owned<C>(C);

impl<C: PlatformContext> OwnedContext for Owned<C> {
    fn make_current(&self) -> Result<()> {
        if self.0.is_current() {
            return Ok(());
        }
        Turn::advance();
        self.0.make_current().map_err(|reason| Error::Driver(format!("could not use the context: {reason}")))
    }

    fn has_window(&self) -> bool {
        C::HAS_WINDOW
    }
}

/// One kind of context to ask for. Desktop OpenGL is always the core profile.
#[derive(Clone, Copy)]
#[cfg_attr(target_os = "macos", allow(dead_code, reason = "CGL has only its newest version, without robust access"))]
pub(super) struct Request {
    pub es: bool,
    pub major: u8,
    pub minor: u8,
    /// Whether an access outside a buffer or a texture must stay harmless.
    pub robust: bool,
}

// Newest first: NVIDIA's driver gives exactly the version that is asked for, where Mesa gives its highest.
const DESKTOP: [(u8, u8); 4] = [(4, 6), (4, 5), (4, 3), (3, 3)];
const EMBEDDED: [(u8, u8); 3] = [(3, 2), (3, 1), (3, 0)];

/// Each version with robust access, and then without it.
pub(super) fn requests(es: bool) -> impl Iterator<Item = Request> {
    let versions = if es { &EMBEDDED[..] } else { &DESKTOP };
    versions.iter().flat_map(move |&(major, minor)| [true, false].map(|robust| Request { es, major, minor, robust }))
}

/// The first success, or else why the last attempt failed. `none` is the reason if there was no attempt.
#[cfg(any(feature = "window", not(target_os = "macos")))]
pub(super) fn first_success<T>(attempts: impl Iterator<Item = Result<T, Reason>>, none: &str) -> Result<T, Reason> {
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

pub(super) fn no_driver(reason: impl Display) -> Error {
    Error::Unsupported(format!("no usable OpenGL driver ({reason}); {ADVICE}"))
}

impl Gl {
    pub(super) fn owning(context: impl PlatformContext + 'static) -> Result<Self, Reason> {
        Turn::advance();
        context.make_current()?;
        // SAFETY: the context is current, and from now on the device makes it current before each use.
        let gl = unsafe { Self::from_loader(|name| context.function(name)) }?;
        Device::of(&mut *gl.context()?)?.owned_context = Some(Box::new(Owned(context)));
        Ok(gl)
    }
}
