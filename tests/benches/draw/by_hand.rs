//! Plain glow: the floor, whose author knows what changed, and the ways that people write it who do not.

use bytemuck::cast_slice;
use uniformly::{
    Gl,
    glow::{self, HasContext, UniformLocation},
};
use uniformly_tests::triangle;

use crate::{Row, scene::*};

const NAMES: [&str; 16] =
    ["m0", "m1", "m2", "m3", "v0", "v1", "v2", "v3", "v4", "v5", "f0", "f1", "f2", "f3", "f4", "f5"];

pub fn link(gl: &glow::Context, vertex: &str) -> glow::Program {
    // SAFETY: the context is current.
    unsafe {
        let program = gl.create_program().unwrap();
        for (kind, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, FRAGMENT)] {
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

#[inline(always)]
fn upload(gl: &glow::Context, u: &Sixteen, which: Changed, at: impl Fn(usize) -> Option<UniformLocation>) {
    // SAFETY: the context is current.
    unsafe {
        let matrix = |index, matrix: &uniformly::glam::Mat4| {
            gl.uniform_matrix_4_f32_slice(at(index).as_ref(), false, matrix.as_ref())
        };
        let vector =
            |index, vector: &uniformly::glam::Vec4| gl.uniform_4_f32_slice(at(index).as_ref(), vector.as_ref());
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

/// A row that calls `send` before each draw.
fn row(name: &'static str, program: glow::Program, send: impl Fn(&glow::Context, &Sixteen, Changed) + 'static) -> Row {
    let mut values = Sixteen::default();
    let draws = move |gl: &mut Gl, changed| {
        let gl = &**gl.glow();
        // SAFETY: the context is current.
        unsafe { gl.use_program(Some(program)) };
        for draw in 0..DRAWS {
            assign!(values, changed, draw);
            send(gl, &values, changed);
            triangle(gl);
        }
    };
    (name, Box::new(draws))
}

pub fn rows(gl: &Gl) -> Vec<Row> {
    let program = link(gl.glow(), VERTEX);
    // SAFETY: the context is current.
    let look_up = move |gl: &glow::Context, name| unsafe { gl.get_uniform_location(program, name) };
    let cached = NAMES.map(|name| look_up(gl.glow(), name));
    vec![
        row("The floor: glow, sending only what changed", program, move |gl, u, changed| {
            upload(gl, u, changed, |i| cached[i])
        }),
        row("The floor, with `glUseProgram` each draw", program, move |gl, u, changed| {
            // SAFETY: the context is current.
            unsafe { gl.use_program(Some(program)) };
            upload(gl, u, changed, |i| cached[i])
        }),
        row("glow, cached locations, sending all", program, move |gl, u, _| upload(gl, u, Changed::All, |i| cached[i])),
        row("glow, looking up and sending all", program, move |gl, u, _| {
            upload(gl, u, Changed::All, |i| look_up(gl, NAMES[i]))
        }),
        instanced(gl.glow()),
    ]
}

/// All values in one buffer, and a draw for every 32 objects. It is not one draw an object, so it can pass the floor.
fn instanced(gl: &glow::Context) -> Row {
    const BATCH: usize = 32;
    const FLOATS: usize = 96;
    let (head, body) = VERTEX.split_once("void main").unwrap();
    let (version, members) = head.split_once('\n').unwrap();
    let aliases: String = NAMES.iter().map(|name| format!("#define {name} objects[gl_InstanceID].{name}\n")).collect();
    let members = members.replace("uniform ", "");
    let block =
        format!("struct Object {{ {members} }}; layout(std140) uniform Objects {{ Object objects[{BATCH}]; }};");
    let program = link(gl, &format!("{version}\n{block}\n{aliases}void main{body}"));
    // SAFETY: the context is current.
    let buffer = unsafe { gl.create_buffer() }.ok();
    let (mut u, mut packed) = (Sixteen::default(), Vec::<f32>::new());
    let draws = move |gl: &mut Gl, changed| {
        packed.clear();
        for draw in 0..DRAWS {
            assign!(u, changed, draw);
            packed.extend_from_slice(cast_slice(&[u.m0, u.m1, u.m2, u.m3]));
            packed.extend_from_slice(cast_slice(&[u.v0, u.v1, u.v2, u.v3, u.v4, u.v5]));
            packed.extend([u.f0, u.f1, u.f2, u.f3, u.f4, u.f5, 0.0, 0.0]);
        }
        let (gl, bytes) = (gl.glow(), (BATCH * FLOATS * 4) as i32);
        // SAFETY: the context is current, and each range lies inside the buffer.
        unsafe {
            gl.use_program(Some(program));
            gl.bind_buffer(glow::UNIFORM_BUFFER, buffer);
            gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, cast_slice(&packed), glow::STREAM_DRAW);
            for batch in 0..(DRAWS / BATCH) as i32 {
                gl.bind_buffer_range(glow::UNIFORM_BUFFER, 0, buffer, batch * bytes, bytes);
                gl.draw_arrays_instanced(glow::TRIANGLES, 0, 3, BATCH as i32);
            }
        }
    };
    ("glow, one buffer, instanced", Box::new(draws))
}
