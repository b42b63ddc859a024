//! glium, on a context of its own, since it assumes that nobody else calls GL.

use std::ffi::{CString, c_void};

use glium::{Surface, backend::Context, debug::DebugCallbackBehavior, index, vertex::EmptyVertexAttributes};
use uniformly::Gl;

use crate::{Row, scene::*};

struct Headless(Gl);

// SAFETY: the context is real, and `Gl::glow` makes it current.
unsafe impl glium::backend::Backend for Headless {
    fn swap_buffers(&self) -> Result<(), glium::SwapBuffersError> {
        Ok(())
    }

    unsafe fn get_proc_address(&self, name: &str) -> *const c_void {
        uniformly_tests::recorder::proc_address(&CString::new(name).unwrap())
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        (8, 8)
    }

    fn resize(&self, _: (u32, u32)) {}

    fn is_current(&self) -> bool {
        self.0.glow();
        true
    }

    unsafe fn make_current(&self) {
        self.0.glow();
    }
}

pub fn row() -> uniformly::Result<Row> {
    let gl = Gl::headless()?;
    // SAFETY: the context is current, and the row makes it current again before each use. glium's own check is off.
    let (own, context) = unsafe {
        (Gl::from_glow(gl.glow().clone())?, Context::new(Headless(gl), false, DebugCallbackBehavior::Ignore).unwrap())
    };
    let program = glium::Program::from_source(&context, VERTEX, FRAGMENT, None).unwrap();
    // Never dropped, as another context may be current by then.
    let (texture, program) = &*Box::leak(Box::new((glium::Texture2d::empty(&context, 8, 8).unwrap(), program)));
    let mut u = Sixteen::default();
    let draws = move |_: &mut Gl, changed| {
        own.glow();
        let (mut surface, parameters) = (texture.as_surface(), Default::default());
        for draw in 0..DRAWS {
            assign!(u, changed, draw);
            let uniforms = glium::uniform! {
                m0: u.m0.to_cols_array_2d(), m1: u.m1.to_cols_array_2d(), m2: u.m2.to_cols_array_2d(), m3: u.m3.to_cols_array_2d(),
                v0: u.v0.to_array(), v1: u.v1.to_array(), v2: u.v2.to_array(), v3: u.v3.to_array(), v4: u.v4.to_array(), v5: u.v5.to_array(),
                f0: u.f0, f1: u.f1, f2: u.f2, f3: u.f3, f4: u.f4, f5: u.f5,
            };
            let triangles = index::NoIndices(index::PrimitiveType::TrianglesList);
            surface.draw(EmptyVertexAttributes { len: 3 }, triangles, program, &uniforms, &parameters).unwrap();
        }
    };
    Ok(("glium", Box::new(draws)))
}
