//! The rows that use plain glow. The fastest, called the floor, knows what changed; the others send everything.

use bytemuck::cast_slice;
use uniformly::{
    Gl,
    glam::{Mat4, Vec4},
    glow::{self, HasContext, UniformLocation},
};

use super::{Changed, DRAWS, DrawValues, FRAGMENT, Sixteen, assign};
use crate::{
    gl_calls::{link, triangle, triangles},
    table::{self, Row},
    workload::{INDICES, MESHES, corners},
};

const NAMES: [&str; 16] =
    ["m0", "m1", "m2", "m3", "v0", "v1", "v2", "v3", "v4", "v5", "f0", "f1", "f2", "f3", "f4", "f5"];

/// Uploads the uniforms that `which` names. `at` gives the location of each entry of [`NAMES`].
#[inline(always)]
fn upload(gl: &glow::Context, uniforms: &Sixteen, which: Changed, at: impl Fn(usize) -> Option<UniformLocation>) {
    // SAFETY: the context is current.
    unsafe {
        let matrix = |index, matrix: &Mat4| gl.uniform_matrix_4_f32_slice(at(index).as_ref(), false, matrix.as_ref());
        let vector = |index, vector: &Vec4| gl.uniform_4_f32_slice(at(index).as_ref(), vector.as_ref());
        if which != Changed::None {
            matrix(0, &uniforms.m0);
            vector(4, &uniforms.v0);
        }
        if which == Changed::All {
            for (index, value) in (1..).zip([&uniforms.m1, &uniforms.m2, &uniforms.m3]) {
                matrix(index, value);
            }
            for (index, value) in (5..).zip([&uniforms.v1, &uniforms.v2, &uniforms.v3, &uniforms.v4, &uniforms.v5]) {
                vector(index, value);
            }
            for (index, value) in
                (10..).zip([uniforms.f0, uniforms.f1, uniforms.f2, uniforms.f3, uniforms.f4, uniforms.f5])
            {
                gl.uniform_1_f32(at(index).as_ref(), value);
            }
        }
    }
}

/// A row's own program, and the locations of its uniforms.
#[derive(Clone, Copy)]
struct Program {
    raw: glow::Program,
    cached: [Option<UniformLocation>; 16],
}

/// A row that uploads the initial values, and then calls `each` for each draw.
fn row(
    name: &'static str,
    gl: &glow::Context,
    vertex: &str,
    each: impl Fn(&glow::Context, &Program, &Sixteen, Changed) + 'static,
) -> Row<Changed> {
    let raw = link(gl, vertex, FRAGMENT);
    let mut uniforms = Sixteen::default();
    // SAFETY: the context is current.
    let program = Program { raw, cached: NAMES.map(|name| unsafe { gl.get_uniform_location(raw, name) }) };
    // SAFETY: the context is current.
    unsafe { gl.use_program(Some(raw)) };
    upload(gl, &uniforms, Changed::All, |index| program.cached[index]);
    table::row(name, move |gl, changed, frame| {
        let gl = &**gl.glow();
        // SAFETY: the context is current.
        unsafe { gl.use_program(Some(raw)) };
        for draw in 0..DRAWS {
            assign!(uniforms, changed, DrawValues::new(frame, draw));
            each(gl, &program, &uniforms, changed);
        }
    })
}

/// The floor, with a vertex array for each mesh.
pub fn with_meshes(gl: &glow::Context, vertex: &str) -> Row<Changed> {
    // SAFETY: the context is current, and the attribute's offset is into the buffer that is bound.
    let arrays: [_; MESHES] = std::array::from_fn(|mesh| unsafe {
        let array = gl.create_vertex_array().ok();
        gl.bind_vertex_array(array);
        gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
        gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, cast_slice(&corners(mesh)), glow::STATIC_DRAW);
        gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, gl.create_buffer().ok());
        gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, cast_slice(&INDICES), glow::STATIC_DRAW);
        gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 8, 0);
        gl.enable_vertex_attrib_array(0);
        array
    });
    let draws = std::cell::Cell::new(0);
    row("The floor: glow, sending only what changed", gl, vertex, move |gl, program, uniforms, changed| {
        upload(gl, uniforms, changed, |index| program.cached[index]);
        // SAFETY: the context is current, and the indices lie within the vertices.
        unsafe {
            gl.bind_vertex_array(arrays[draws.replace(draws.get() + 1) % MESHES]);
            gl.draw_elements(glow::TRIANGLES, 3, glow::UNSIGNED_SHORT, 0);
        }
    })
}

pub fn rows(gl: &Gl, vertex: &str) -> Vec<Row<Changed>> {
    let gl = gl.glow();
    vec![
        row("The floor: glow, sending only what changed", gl, vertex, |gl, program, uniforms, changed| {
            upload(gl, uniforms, changed, |index| program.cached[index]);
            triangle(gl);
        }),
        row("glow, cached locations, sending all", gl, vertex, |gl, program, uniforms, _| {
            upload(gl, uniforms, Changed::All, |index| program.cached[index]);
            triangle(gl);
        }),
        row("glow, looking up and sending all", gl, vertex, |gl, program, uniforms, _| {
            // SAFETY: the context is current.
            upload(gl, uniforms, Changed::All, |index| unsafe { gl.get_uniform_location(program.raw, NAMES[index]) });
            triangle(gl);
        }),
    ]
}

pub fn uploads_alone(gl: &Gl, vertex: &str) -> Row<Changed> {
    row("The driver: all 16 uploads, and no draw", gl.glow(), vertex, |gl, program, uniforms, _| {
        upload(gl, uniforms, Changed::All, |index| program.cached[index])
    })
}

/// A row that puts all values in one uniform buffer, and makes an instanced draw call for each 64 KiB of it.
///
/// Instanced attributes would not do, since the values need more of them than a driver has.
pub fn instanced(gl: &glow::Context, vertex: &str) -> Row<Changed> {
    const OBJECTS_PER_BLOCK: usize = 170;
    const FLOATS_PER_OBJECT: usize = 96;
    let (head, body) = vertex.split_once("flat out").unwrap();
    let (version, members) = head.split_once('\n').unwrap();
    let aliases: String = NAMES.iter().map(|name| format!("#define {name} objects[gl_InstanceID].{name}\n")).collect();
    let members = members.replace("uniform ", "");
    let block = format!(
        "struct Object {{ {members} }}; layout(std140) uniform Objects {{ Object objects[{OBJECTS_PER_BLOCK}]; }};"
    );
    let program = link(gl, &format!("{version}\n{block}\n{aliases}flat out{body}"), FRAGMENT);
    // SAFETY: the context is current.
    let buffer = unsafe { gl.create_buffer() }.ok();
    let mut uniforms = Sixteen::default();
    let mut packed = vec![[0.0; FLOATS_PER_OBJECT]; DRAWS.next_multiple_of(OBJECTS_PER_BLOCK)];
    table::row("glow, instanced by hand", move |gl, changed, frame| {
        for (draw, object) in packed[..DRAWS].iter_mut().enumerate() {
            assign!(uniforms, changed, DrawValues::new(frame, draw));
            object[..64].copy_from_slice(cast_slice(&[uniforms.m0, uniforms.m1, uniforms.m2, uniforms.m3]));
            object[64..88].copy_from_slice(cast_slice(&[
                uniforms.v0,
                uniforms.v1,
                uniforms.v2,
                uniforms.v3,
                uniforms.v4,
                uniforms.v5,
            ]));
            object[88..94].copy_from_slice(&[
                uniforms.f0,
                uniforms.f1,
                uniforms.f2,
                uniforms.f3,
                uniforms.f4,
                uniforms.f5,
            ]);
        }
        let gl = gl.glow();
        let bytes = FLOATS_PER_OBJECT as i32 * 4;
        // SAFETY: the context is current, and each range lies inside the buffer, at a multiple of 256.
        unsafe {
            gl.use_program(Some(program));
            gl.bind_buffer(glow::UNIFORM_BUFFER, buffer);
            gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, cast_slice(&packed), glow::STREAM_DRAW);
            for first in (0..DRAWS).step_by(OBJECTS_PER_BLOCK) {
                gl.bind_buffer_range(
                    glow::UNIFORM_BUFFER,
                    0,
                    buffer,
                    first as i32 * bytes,
                    OBJECTS_PER_BLOCK as i32 * bytes,
                );
                triangles(gl, OBJECTS_PER_BLOCK.min(DRAWS - first) as u32);
            }
        }
    })
}
