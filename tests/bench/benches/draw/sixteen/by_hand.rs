//! Plain glow: the floor, whose author knows what changed, and the ways that people write it who do not.

use bytemuck::cast_slice;
use uniformly::{
    Gl,
    glam::{Mat4, Vec4},
    glow::{self, HasContext, UniformLocation},
};

use super::{Changed, DRAWS, FRAGMENT, Sixteen, assign, values};
use crate::{
    contexts::{link, triangle, triangles},
    table::{self, Row},
};

const NAMES: [&str; 16] =
    ["m0", "m1", "m2", "m3", "v0", "v1", "v2", "v3", "v4", "v5", "f0", "f1", "f2", "f3", "f4", "f5"];

#[inline(always)]
fn upload(gl: &glow::Context, u: &Sixteen, which: Changed, at: impl Fn(usize) -> Option<UniformLocation>) {
    // SAFETY: the context is current.
    unsafe {
        let matrix = |index, matrix: &Mat4| gl.uniform_matrix_4_f32_slice(at(index).as_ref(), false, matrix.as_ref());
        let vector = |index, vector: &Vec4| gl.uniform_4_f32_slice(at(index).as_ref(), vector.as_ref());
        if which != Changed::None {
            matrix(0, &u.m0);
            vector(4, &u.v0);
        }
        if which == Changed::All {
            (1..).zip([&u.m1, &u.m2, &u.m3]).for_each(|(index, value)| matrix(index, value));
            (5..).zip([&u.v1, &u.v2, &u.v3, &u.v4, &u.v5]).for_each(|(index, value)| vector(index, value));
            (10..)
                .zip([u.f0, u.f1, u.f2, u.f3, u.f4, u.f5])
                .for_each(|(index, value)| gl.uniform_1_f32(at(index).as_ref(), value));
        }
    }
}

/// A program of its own for a row, which holds the first values, and its locations.
#[derive(Clone, Copy)]
struct Program {
    raw: glow::Program,
    cached: [Option<UniformLocation>; 16],
}

/// A row that calls `each` for each draw.
fn row(
    name: &'static str,
    gl: &glow::Context,
    vertex: &str,
    each: impl Fn(&glow::Context, &Program, &Sixteen, Changed) + 'static,
) -> Row<Changed> {
    let (raw, mut u) = (link(gl, vertex, FRAGMENT), Sixteen::default());
    // SAFETY: the context is current.
    let program = Program { raw, cached: NAMES.map(|name| unsafe { gl.get_uniform_location(raw, name) }) };
    // SAFETY: the context is current.
    unsafe { gl.use_program(Some(raw)) };
    upload(gl, &u, Changed::All, |index| program.cached[index]);
    table::row(name, move |gl, changed, frame| {
        let gl = &**gl.glow();
        // SAFETY: the context is current.
        unsafe { gl.use_program(Some(raw)) };
        for draw in 0..DRAWS {
            assign!(u, changed, values(frame, draw));
            each(gl, &program, &u, changed);
        }
    })
}

pub fn rows(gl: &Gl, vertex: &str) -> Vec<Row<Changed>> {
    let gl = gl.glow();
    vec![
        row("The floor: glow, sending only what changed", gl, vertex, |gl, program, u, changed| {
            upload(gl, u, changed, |index| program.cached[index]);
            triangle(gl);
        }),
        row("glow, cached locations, sending all", gl, vertex, |gl, program, u, _| {
            upload(gl, u, Changed::All, |index| program.cached[index]);
            triangle(gl);
        }),
        row("glow, looking up and sending all", gl, vertex, |gl, program, u, _| {
            // SAFETY: the context is current.
            upload(gl, u, Changed::All, |index| unsafe { gl.get_uniform_location(program.raw, NAMES[index]) });
            triangle(gl);
        }),
    ]
}

pub fn uploads_alone(gl: &Gl, vertex: &str) -> Row<Changed> {
    row("The driver: all 16 uploads, and no draw", gl.glow(), vertex, |gl, program, u, _| {
        upload(gl, u, Changed::All, |index| program.cached[index])
    })
}

/// All values in one buffer, and a draw for each 64 KiB of it. They would need too many vertex attributes.
pub fn instanced(gl: &glow::Context, vertex: &str) -> Row<Changed> {
    const BLOCK: usize = 170;
    const FLOATS: usize = 96;
    let (head, body) = vertex.split_once("flat out").unwrap();
    let (version, members) = head.split_once('\n').unwrap();
    let aliases: String = NAMES.iter().map(|name| format!("#define {name} objects[gl_InstanceID].{name}\n")).collect();
    let members = members.replace("uniform ", "");
    let block =
        format!("struct Object {{ {members} }}; layout(std140) uniform Objects {{ Object objects[{BLOCK}]; }};");
    let program = link(gl, &format!("{version}\n{block}\n{aliases}flat out{body}"), FRAGMENT);
    // SAFETY: the context is current.
    let buffer = unsafe { gl.create_buffer() }.ok();
    let (mut u, mut packed) = (Sixteen::default(), vec![[0.0; FLOATS]; DRAWS.next_multiple_of(BLOCK)]);
    table::row("glow, instanced by hand", move |gl, changed, frame| {
        for (draw, object) in packed[..DRAWS].iter_mut().enumerate() {
            assign!(u, changed, values(frame, draw));
            object[..64].copy_from_slice(cast_slice(&[u.m0, u.m1, u.m2, u.m3]));
            object[64..88].copy_from_slice(cast_slice(&[u.v0, u.v1, u.v2, u.v3, u.v4, u.v5]));
            object[88..94].copy_from_slice(&[u.f0, u.f1, u.f2, u.f3, u.f4, u.f5]);
        }
        let (gl, bytes) = (gl.glow(), FLOATS as i32 * 4);
        // SAFETY: the context is current, and each range lies inside the buffer, at a multiple of 256.
        unsafe {
            gl.use_program(Some(program));
            gl.bind_buffer(glow::UNIFORM_BUFFER, buffer);
            gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, cast_slice(&packed), glow::STREAM_DRAW);
            for first in (0..DRAWS).step_by(BLOCK) {
                gl.bind_buffer_range(glow::UNIFORM_BUFFER, 0, buffer, first as i32 * bytes, BLOCK as i32 * bytes);
                triangles(gl, BLOCK.min(DRAWS - first) as u32);
            }
        }
    })
}
