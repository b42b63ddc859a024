//! Times a draw with nine uniforms, of which one is assigned before each draw: inside `bound`, and with `bind`.

use uniformly::{
    Gl, Result, Shader, Uniforms,
    glam::{Mat4, Vec3, Vec4},
    glow::HasContext,
};

use crate::{
    gl_calls::{as_the_hosts, link, source, triangle},
    table::{self, Row, row},
    workload::{Column, Coverage, DRAWS, DrawValues, FRAGMENT},
};

#[derive(Uniforms, Default)]
struct Nine {
    model: Mat4,
    view: Mat4,
    projection: Mat4,
    tint: Vec4,
    light: Vec3,
    eye: Vec3,
    gloss: f32,
    fog: f32,
    time: f32,
}

fn vertex(coverage: Coverage) -> String {
    let place = match coverage {
        Coverage::Visible => "(vec2(cell % 64, cell / 64) + 0.9 * vec2(gl_VertexID % 2, gl_VertexID / 2)) / 33.0 - 1.0",
        Coverage::Nothing => "sum.xy * 1e-30",
    };
    format!(
        "#version 330 core
uniform mat4 model, view, projection;
uniform vec4 tint;
uniform vec3 light, eye;
uniform float gloss, fog, time;
flat out vec4 sum;
void main() {{
    int cell = int(model[3].x);
    sum = model[3] + projection * (view * tint) + vec4(light + eye, gloss + fog + time);
    gl_Position = vec4({place}, 0.0, 1.0);
}}"
    )
}

/// A row in plain glow. With `USES_PROGRAM` it puts the program in use before each draw, as `bind` must.
fn by_hand<const USES_PROGRAM: bool>(name: &'static str, gl: &Gl, vertex: &str) -> Row<()> {
    let program = link(gl.glow(), vertex, FRAGMENT);
    // SAFETY: `Gl::glow` makes the context current.
    let location = unsafe { gl.glow().get_uniform_location(program, "model") };
    // SAFETY: `Gl::glow` makes the context current.
    row(name, move |gl, (), frame| unsafe {
        let gl = &**gl.glow();
        for draw in 0..DRAWS {
            if USES_PROGRAM || draw == 0 {
                gl.use_program(Some(program));
            }
            gl.uniform_matrix_4_f32_slice(location.as_ref(), false, DrawValues::new(frame, draw).matrix.as_ref());
            triangle(gl);
        }
    })
}

fn shader(vertex: &str) -> Shader<Nine> {
    Shader::with_source(Nine::default(), source(vertex, FRAGMENT))
}

fn in_bound(vertex: &str) -> Row<()> {
    let mut shader = shader(vertex);
    row("**`bound`**", move |gl, (), frame| {
        let draws = shader.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                pass.model = DrawValues::new(frame, draw).matrix;
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    })
}

/// A row that calls `bind` before each draw, on `other` if that is given.
fn with_bind(name: &'static str, vertex: &str, mut other: Option<Gl>) -> Row<()> {
    let mut shader = shader(vertex);
    row(name, move |gl, (), frame| {
        let gl = other.as_mut().unwrap_or(gl);
        let glow = gl.glow().clone();
        for draw in 0..DRAWS {
            shader.model = DrawValues::new(frame, draw).matrix;
            shader.bind(gl).unwrap();
            triangle(&glow);
        }
    })
}

fn rows(gl: &Gl, coverage: Coverage) -> Result<[Row<()>; 5]> {
    let vertex = &vertex(coverage);
    Ok([
        by_hand::<false>("The floor: glow, sending only what changed", gl, vertex),
        in_bound(vertex),
        by_hand::<true>("glow, with `glUseProgram` before each draw", gl, vertex),
        with_bind("**`bind`, on the host's context**", vertex, Some(as_the_hosts(gl)?)),
        with_bind("**`bind`, on a context of the library's**", vertex, None),
    ])
}

pub fn run(gl: &mut Gl) -> Result<()> {
    let [mut visible, mut timed] = [rows(gl, Coverage::Visible)?, rows(gl, Coverage::Nothing)?];
    let columns = [Column { case: (), title: "One is assigned" }];
    table::assert_same_pictures(gl, &mut visible, &columns);
    table::print(gl, "Of nine uniforms", &mut timed, &columns, DRAWS);
    Ok(())
}
