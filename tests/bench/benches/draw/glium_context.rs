//! A headless context for the rows that draw with glium.

use std::{
    ffi::{CString, c_void},
    rc::Rc,
};

use glium::{backend::Context, debug::DebugCallbackBehavior};
use uniformly::{Gl, Result};

use crate::gl_calls::{SIDE, make_current, proc_address};

/// glium has a context of its own, since it assumes that nobody else calls GL.
pub struct Glium {
    pub context: Rc<Context>,
    pub target: glium::Texture2d,
    gl: Rc<Gl>,
}

impl Glium {
    /// Makes a context that is never dropped, because another may be current by then.
    pub fn leak() -> Result<&'static Self> {
        let gl = Rc::new(Gl::headless()?);
        // SAFETY: the context is current, and each row makes it current again. glium's own check is off.
        let context = unsafe { Context::new(Headless(gl.clone()), false, DebugCallbackBehavior::Ignore) }.unwrap();
        let target = glium::Texture2d::empty(&context, SIDE, SIDE).unwrap();
        Ok(Box::leak(Box::new(Self { context, target, gl })))
    }

    pub fn make_current(&self) {
        make_current(&self.gl);
    }

    pub fn link(&self, vertex: &str, fragment: &str) -> &'static glium::Program {
        Box::leak(Box::new(glium::Program::from_source(&self.context, vertex, fragment, None).unwrap()))
    }
}

struct Headless(Rc<Gl>);

// SAFETY: the context is real, and `Gl::glow` makes it current.
unsafe impl glium::backend::Backend for Headless {
    fn swap_buffers(&self) -> Result<(), glium::SwapBuffersError> {
        Ok(())
    }

    unsafe fn get_proc_address(&self, name: &str) -> *const c_void {
        proc_address(&CString::new(name).unwrap())
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        (SIDE, SIDE)
    }

    fn resize(&self, _: (u32, u32)) {}

    fn is_current(&self) -> bool {
        make_current(&self.0);
        true
    }

    unsafe fn make_current(&self) {
        make_current(&self.0);
    }
}
