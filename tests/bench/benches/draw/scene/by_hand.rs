//! The rows that use plain glow: with a draw call for each object, or with instanced vertex attributes.

use uniformly::glow::{self, HasContext, UniformLocation};

use super::*;
use crate::{
    gl_calls::{link, triangle, triangles},
    table::{self, Row},
};

const NAMES: [&str; 4] = ["view", "gloss", "model", "tint"];

fn raw_textures(gl: &glow::Context) -> [Option<glow::Texture>; MATERIALS] {
    // SAFETY: the context is current, and the bytes are one texel's.
    std::array::from_fn(|material| unsafe {
        let texture = gl.create_texture().ok();
        let texel = texel(material);
        let bytes = glow::PixelUnpackData::Slice(Some(&texel));
        gl.bind_texture(glow::TEXTURE_2D, texture);
        gl.tex_image_2d(glow::TEXTURE_2D, 0, glow::RGBA8 as i32, 1, 1, 0, glow::RGBA, glow::UNSIGNED_BYTE, bytes);
        gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
        texture
    })
}

/// A row with a draw call for each object.
///
/// With `SENDS_ALL` it uploads every uniform for each draw, and with `LOOKS_UP` it asks for each location every time.
fn row<const SENDS_ALL: bool, const LOOKS_UP: bool>(name: &'static str, gl: &glow::Context) -> Row<Sparsity> {
    let program = link(gl, VERTEX, FRAGMENT);
    let textures = raw_textures(gl);
    // SAFETY: the context is current.
    let look_up = move |gl: &glow::Context, name| unsafe { gl.get_uniform_location(program, name) };
    let cached: [Option<UniformLocation>; 4] = NAMES.map(|name| look_up(gl, name));
    // SAFETY: `Gl::glow` makes the context current.
    table::row(name, move |gl, sparsity, frame| unsafe {
        let gl = &**gl.glow();
        let at = |index: usize| if LOOKS_UP { look_up(gl, NAMES[index]) } else { cached[index] };
        gl.use_program(Some(program));
        gl.uniform_matrix_4_f32_slice(at(0).as_ref(), false, VIEW.as_ref());
        for (material, &texture) in textures.iter().enumerate() {
            gl.bind_texture(glow::TEXTURE_2D, texture);
            gl.uniform_1_f32(at(1).as_ref(), gloss(material));
            for index in members(material) {
                let Object { model, tint } = object(index, sparsity, frame);
                if SENDS_ALL {
                    gl.uniform_matrix_4_f32_slice(at(0).as_ref(), false, VIEW.as_ref());
                    gl.uniform_1_f32(at(1).as_ref(), gloss(material));
                }
                gl.uniform_matrix_4_f32_slice(at(2).as_ref(), false, model.as_ref());
                gl.uniform_4_f32_slice(at(3).as_ref(), tint.as_ref());
                triangle(gl);
            }
        }
    })
}

pub fn rows(gl: &glow::Context) -> Vec<Row<Sparsity>> {
    vec![
        row::<false, false>("The floor: glow, sending only what changed", gl),
        row::<true, false>("glow, cached locations, sending all", gl),
        row::<true, true>("glow, looking up and sending all", gl),
    ]
}

pub fn instanced(gl: &glow::Context) -> Row<Sparsity> {
    let inputs = "layout(location = 0) in mat4 model; layout(location = 4) in vec4 own_tint; flat out vec4 tint;";
    let vertex = VERTEX.replace("uniform mat4 model;", inputs).replace("main() {", "main() { tint = own_tint;");
    let program = link(gl, &vertex, &FRAGMENT.replace("uniform vec4 tint", "flat in vec4 tint"));
    let textures = raw_textures(gl);
    let mut objects = Vec::new();
    // SAFETY: the context is current.
    let [view, gloss_at] = ["view", "gloss"].map(|name| unsafe { gl.get_uniform_location(program, name) });
    // SAFETY: the context is current.
    let shared_array = unsafe { gl.get_parameter_vertex_array(glow::VERTEX_ARRAY_BINDING) };
    // SAFETY: the context is current.
    let buffer = unsafe { gl.create_buffer() }.ok();
    // SAFETY: the context is current.
    let array = unsafe { gl.create_vertex_array() }.ok();
    // SAFETY: `Gl::glow` makes the context current, and each draw's attributes lie inside the buffer.
    table::row("glow, instanced by hand", move |gl, sparsity, frame| unsafe {
        objects.clear();
        objects.extend((0..OBJECTS).map(|index| object(index, sparsity, frame)));
        let gl = &**gl.glow();
        let stride = size_of::<Object>() as i32;
        gl.use_program(Some(program));
        gl.uniform_matrix_4_f32_slice(view.as_ref(), false, VIEW.as_ref());
        gl.bind_vertex_array(array);
        gl.bind_buffer(glow::ARRAY_BUFFER, buffer);
        gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&objects), glow::STREAM_DRAW);
        for attribute in 0..5 {
            gl.enable_vertex_attrib_array(attribute);
            gl.vertex_attrib_divisor(attribute, 1);
        }
        for (material, &texture) in textures.iter().enumerate() {
            gl.bind_texture(glow::TEXTURE_2D, texture);
            gl.uniform_1_f32(gloss_at.as_ref(), gloss(material));
            for attribute in 0..5 {
                let offset = members(material).start as i32 * stride + attribute as i32 * 16;
                gl.vertex_attrib_pointer_f32(attribute, 4, glow::FLOAT, false, stride, offset);
            }
            triangles(gl, PER_MATERIAL as u32);
        }
        gl.bind_vertex_array(shared_array);
    })
}
