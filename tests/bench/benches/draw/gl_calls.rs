//! The GL calls that several rows make, and a driver that does nothing.

use std::{
    ffi::{CStr, c_void},
    sync::OnceLock,
};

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

pub fn make_current(gl: &Gl) {
    // A headless `Gl` makes its context current whenever it hands out its functions.
    gl.glow();
}

/// Makes a target, and binds it with an empty vertex array for the rows' draw calls.
pub fn bind_target(gl: &mut Gl) -> Result<Target> {
    let target = Target::new(gl, UVec2::splat(SIDE), Format::Rgba8)?;
    target.bind(gl)?;
    // SAFETY: `Gl::glow` makes the context current.
    unsafe { gl.glow().bind_vertex_array(gl.glow().create_vertex_array().ok()) };
    Ok(target)
}

/// Reads and then clears the framebuffer that was last drawn to, on whichever context is current.
pub fn take_picture(gl: &glow::Context) -> Vec<u8> {
    let mut bytes = vec![0; (SIDE * SIDE * 4) as usize];
    let side = SIDE as i32;
    // SAFETY: a context is current, and the slice holds the whole framebuffer.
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

pub fn proc_address(name: &CStr) -> *const c_void {
    static DISPLAY: OnceLock<Display> = OnceLock::new();
    // SAFETY: no native display is passed.
    let open = |device| unsafe { Display::with_device(&device, None) }.ok();
    DISPLAY.get_or_init(|| Device::query_devices().unwrap().find_map(open).unwrap()).get_proc_address(name)
}

/// Wraps the same context so that uploads and draws do nothing, which leaves only the caller's own time to measure.
pub fn with_idle_driver(gl: &Gl) -> Result<Gl> {
    extern "C" fn nothing() {}
    let is_dropped = |name: &CStr| {
        let prefixes: [&[u8]; 3] = [b"glUniform", b"glDrawArrays", b"glBufferSubData"];
        prefixes.iter().any(|prefix| name.to_bytes().starts_with(prefix))
    };
    make_current(gl);
    // SAFETY: the context is current. The replaced functions return nothing, and on EGL's platforms the caller pops
    // their arguments.
    unsafe { Gl::from_loader(|name| if is_dropped(name) { nothing as *const c_void } else { proc_address(name) }) }
}

/// Wraps the same context as a host wraps its own, which the library then never has to make current.
pub fn as_the_hosts(gl: &Gl) -> Result<Gl> {
    make_current(gl);
    // SAFETY: the context is current, and is made so again before each row's frame.
    unsafe { Gl::from_loader(proc_address) }
}
