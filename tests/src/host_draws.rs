//! The GL and Vulkan calls of a host that issues its own draw calls with our shaders.

use uniformly::{
    Gl, Gpu, Native, Target,
    glow::{self, HasContext},
};

use crate::apis::is_es;

/// A statement for a vertex stage, which makes three vertices cover the whole target.
pub const FULL_SCREEN_TRIANGLE: &str = "gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);";

/// Binds `target`. On OpenGL it also binds an empty vertex array, without which a core context does not draw.
pub fn bind_for_host_draws(gpu: &mut Gpu, target: &Target) {
    target.bind(gpu).unwrap();
    if let Some(gl) = gpu.as_gl() {
        // SAFETY: the context is current.
        unsafe { gl.glow().bind_vertex_array(gl.glow().create_vertex_array().ok()) };
    }
}

/// Draws three vertices on OpenGL, for a vertex stage without attributes.
pub fn triangle(glow: &glow::Context) {
    // SAFETY: the context is current, and no attributes are read.
    unsafe { glow.draw_arrays(glow::TRIANGLES, 0, 3) };
}

/// Draws three vertices on any API, for a vertex stage without attributes.
pub fn any_triangle(native: Native) {
    match native {
        Native::Gl(glow) => triangle(glow),
        _ => any_triangles(native, 1),
    }
}

/// Draws `count` instances of three vertices on any API, for a vertex stage without attributes.
pub fn any_triangles(native: Native, count: u32) {
    match native {
        // SAFETY: the context is current, and no attributes are read.
        Native::Gl(glow) => unsafe { glow.draw_arrays_instanced(glow::TRIANGLES, 0, 3, count as i32) },
        // SAFETY: a render pass is open, with a pipeline and its descriptors bound, and no attributes are read.
        Native::Vulkan(commands) => unsafe { commands.device.cmd_draw(commands.buffer, 3, count, 0, 0) },
        _ => unreachable!("the tests know no other API"),
    }
}

/// Draws three vertices on any API, with the shader whose `bind` was called last.
pub fn triangle_after_bind(gpu: &Gpu) {
    match gpu.as_vulkan() {
        Some(vulkan) => any_triangle(Native::Vulkan(vulkan.commands())),
        None => triangle(gpu.as_gl().unwrap().glow()),
    }
}

/// Uses a new program of the host's, and starts to capture the output `varying` of `vertex` in a buffer of `bytes`.
pub fn begin_transform_feedback(gl: &Gl, vertex: &str, varying: &str, bytes: i32, primitive: u32) {
    let version = if is_es(gl) { "#version 300 es" } else { "#version 330" };
    let glow = gl.glow();
    // SAFETY: the context is current, and no memory is passed.
    unsafe {
        let program = glow.create_program().unwrap();
        for (kind, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, "void main() {}")] {
            let stage = glow.create_shader(kind).unwrap();
            glow.shader_source(stage, &format!("{version}\n{text}"));
            glow.compile_shader(stage);
            glow.attach_shader(program, stage);
        }
        glow.transform_feedback_varyings(program, &[varying], glow::INTERLEAVED_ATTRIBS);
        glow.link_program(program);
        glow.use_program(Some(program));
        glow.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, 0, glow.create_buffer().ok());
        glow.buffer_data_size(glow::TRANSFORM_FEEDBACK_BUFFER, bytes, glow::STATIC_READ);
        glow.begin_transform_feedback(primitive);
    }
}
