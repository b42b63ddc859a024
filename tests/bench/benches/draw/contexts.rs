//! The contexts that rows draw on, and the GL calls that several of them make.

use std::{
    ffi::{CStr, CString, c_void},
    rc::Rc,
    sync::OnceLock,
};

use glium::{backend::Context, debug::DebugCallbackBehavior};
use glutin::{
    api::egl::{device::Device, display::Display},
    display::GlDisplay,
};
use uniformly::{
    Format, Gl, Result, Source, Stage, Target,
    glam::UVec2,
    glow::{self, HasContext},
};

/// The width and height of every target.
pub const SIDE: u32 = 256;

pub fn bind_target(gl: &mut Gl) -> Result<Target> {
    let target = Target::new(gl, UVec2::splat(SIDE), Format::Rgba8)?;
    target.bind(gl)?;
    // SAFETY: `glow` makes the context current.
    unsafe { gl.glow().bind_vertex_array(gl.glow().create_vertex_array().ok()) };
    Ok(target)
}

/// Reads and then clears the framebuffer that was last drawn to, on whichever context is current.
pub fn take_picture(gl: &glow::Context) -> Vec<u8> {
    let (mut bytes, side) = (vec![0; (SIDE * SIDE * 4) as usize], SIDE as i32);
    // SAFETY: a context is current, and the room is that of the whole framebuffer.
    unsafe {
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING));
        gl.read_pixels(0, 0, side, side, glow::RGBA, glow::UNSIGNED_BYTE, glow::PixelPackData::Slice(Some(&mut bytes)));
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
    }
    bytes
}

#[inline(always)]
pub fn triangle(gl: &glow::Context) {
    // SAFETY: the context is current, and no attributes are read.
    unsafe { gl.draw_arrays(glow::TRIANGLES, 0, 3) };
}

#[inline(always)]
pub fn triangles(gl: &glow::Context, count: u32) {
    // SAFETY: the context is current, and any attributes have `count` instances.
    unsafe { gl.draw_arrays_instanced(glow::TRIANGLES, 0, 3, count as i32) };
}

pub fn source(vertex: &str, fragment: &str) -> Source {
    Source::from(fragment).stage(Stage::Vertex, "bench.vert", vertex.to_owned())
}

pub fn link(gl: &glow::Context, vertex: &str, fragment: &str) -> glow::Program {
    // SAFETY: the context is current.
    unsafe {
        let program = gl.create_program().unwrap();
        for (kind, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let stage = gl.create_shader(kind).unwrap();
            gl.shader_source(stage, text);
            gl.compile_shader(stage);
            gl.attach_shader(program, stage);
        }
        gl.link_program(program);
        assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        program
    }
}

fn proc_address(name: &CStr) -> *const c_void {
    static DISPLAY: OnceLock<Display> = OnceLock::new();
    // SAFETY: no native display is passed.
    let open = |device| unsafe { Display::with_device(&device, None) }.ok();
    DISPLAY.get_or_init(|| Device::query_devices().unwrap().find_map(open).unwrap()).get_proc_address(name)
}

/// The same context, but its uploads and draws do nothing, so that only the caller's time is left.
pub fn idle(gl: &Gl) -> Result<Gl> {
    extern "C" fn nothing() {}
    let is_dropped = |name: &CStr| {
        let prefixes: [&[u8]; 3] = [b"glUniform", b"glDrawArrays", b"glBufferSubData"];
        prefixes.iter().any(|prefix| name.to_bytes().starts_with(prefix))
    };
    gl.glow();
    // SAFETY: the context is current. Those functions return nothing, and on EGL's platforms the caller cleans up.
    unsafe { Gl::from_loader(|name| if is_dropped(name) { nothing as *const c_void } else { proc_address(name) }) }
}

/// glium, on a context of its own, since it assumes that nobody else calls GL.
pub struct Glium {
    pub context: Rc<Context>,
    pub target: glium::Texture2d,
    gl: Rc<Gl>,
}

impl Glium {
    /// Never dropped, as another context may be current by then.
    pub fn leak() -> Result<&'static Self> {
        let gl = Rc::new(Gl::headless()?);
        // SAFETY: the context is current, and each row makes it current again. glium's own check is off.
        let context = unsafe { Context::new(Headless(gl.clone()), false, DebugCallbackBehavior::Ignore) }.unwrap();
        let target = glium::Texture2d::empty(&context, SIDE, SIDE).unwrap();
        Ok(Box::leak(Box::new(Self { context, target, gl })))
    }

    pub fn make_current(&self) {
        self.gl.glow();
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
        self.0.glow();
        true
    }

    unsafe fn make_current(&self) {
        self.0.glow();
    }
}
