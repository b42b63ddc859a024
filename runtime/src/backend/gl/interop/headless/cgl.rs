//! CGL, which has OpenGL 4.1 at most, no GLES, and no robust access.
//!
//! glutin's own CGL context goes through AppKit, and waits for the main thread whenever it is made current. That never
//! ends in a test or a worker while the main thread runs no event loop, so CGL is called directly.

use std::{
    ffi::{CStr, c_void},
    ptr,
    sync::LazyLock,
};

use cgl::{
    CGLChoosePixelFormat, CGLContextObj, CGLCreateContext, CGLDestroyContext, CGLDestroyPixelFormat, CGLError,
    CGLErrorString, CGLGetCurrentContext, CGLPixelFormatAttribute, CGLSetCurrentContext, kCGLNoError,
    kCGLPFAAllowOfflineRenderers, kCGLPFAOpenGLProfile,
};
use libloading::Library;

use super::{Gl, PlatformContext, Reason, Request};

/// `kCGLOGLPVersion_3_2_Core`, which gives the newest core profile that the renderer has.
const CORE_PROFILE: CGLPixelFormatAttribute = 0x3200;

static FRAMEWORK: LazyLock<Result<Library, libloading::Error>> = LazyLock::new(|| {
    // SAFETY: it is the system's own library, which the crate `cgl` links to anyway, and it is never unloaded.
    unsafe { Library::new("/System/Library/Frameworks/OpenGL.framework/OpenGL") }
});

pub(super) fn first_of(requests: &[Request]) -> Result<Gl, Reason> {
    if requests.iter().all(|request| request.es) {
        return Err("CGL makes no context of GLES".into());
    }
    Gl::owning(Context::new()?)
}

struct Context {
    raw: CGLContextObj,
    framework: &'static Library,
}

impl Context {
    fn new() -> Result<Self, Reason> {
        let framework = FRAMEWORK.as_ref().map_err(ToString::to_string)?;
        // An offline renderer is a GPU that drives no screen.
        let attributes = [kCGLPFAOpenGLProfile, CORE_PROFILE, kCGLPFAAllowOfflineRenderers, 0];
        let mut format = ptr::null_mut();
        let mut screens = 0;
        let mut raw = ptr::null_mut();
        // SAFETY: the list ends in zero, and the format is destroyed once, after the context has retained it.
        unsafe {
            check(CGLChoosePixelFormat(attributes.as_ptr(), &mut format, &mut screens))?;
            if format.is_null() {
                return Err("no renderer has a core profile".into());
            }
            let created = CGLCreateContext(format, ptr::null_mut(), &mut raw);
            CGLDestroyPixelFormat(format);
            check(created)?;
        }
        Ok(Self { raw, framework })
    }
}

impl PlatformContext for Context {
    fn is_current(&self) -> bool {
        // SAFETY: it takes nothing.
        unsafe { CGLGetCurrentContext() == self.raw }
    }

    fn make_current(&self) -> Result<(), Reason> {
        // SAFETY: the context is alive, and no other thread has it.
        check(unsafe { CGLSetCurrentContext(self.raw) })
    }

    fn function(&self, name: &CStr) -> *const c_void {
        // SAFETY: the symbol is taken only as an address.
        let symbol = unsafe { self.framework.get::<*const c_void>(name.to_bytes_with_nul()) };
        symbol.map_or(ptr::null(), |address| *address)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is destroyed once, when it is not current.
        unsafe {
            if self.is_current() {
                CGLSetCurrentContext(ptr::null_mut());
            }
            CGLDestroyContext(self.raw);
        }
    }
}

fn check(error: CGLError) -> Result<(), Reason> {
    if error == kCGLNoError {
        return Ok(());
    }
    // SAFETY: CGL has a constant string for every code.
    Err(unsafe { CStr::from_ptr(CGLErrorString(error)) }.to_string_lossy().into())
}
