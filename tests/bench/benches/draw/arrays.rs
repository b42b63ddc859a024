//! Times changes to a large array, beside a plain upload of all of it.

use std::ops::Range;

use uniformly::{Gl, Result, Shader, Uniforms, glam::Mat4, glow::HasContext};

use crate::{
    gl_calls::{link, source, triangle},
    table::{self, row},
    workload::{Column, DrawValues},
};

const DRAWS: usize = 1024;

const VERTEX: &str = "#version 330 core
uniform mat4 bones[128];
void main() { gl_Position = vec4(bones[gl_VertexID * 63][3].xy * 1e-30, 0.0, 1.0); }";
const FRAGMENT: &str = "#version 330 core\nout vec4 color; void main() { color = vec4(1.0); }";

#[derive(Uniforms)]
struct Skin {
    bones: [Mat4; 128],
}

pub fn run(gl: &mut Gl) -> Result<()> {
    let program = link(gl.glow(), VERTEX, FRAGMENT);
    let mut bones = [Mat4::ZERO; 128];
    let mut skin = Shader::with_source(Skin { bones }, source(VERTEX, FRAGMENT));
    // SAFETY: `Gl::glow` makes the context current.
    let bare = row("glow, sending all", move |gl, moved: &Range<usize>, frame| unsafe {
        let gl = gl.glow();
        let location = gl.get_uniform_location(program, "bones");
        gl.use_program(Some(program));
        for draw in 0..DRAWS {
            bones[moved.clone()].fill(DrawValues::new(frame, draw).matrix);
            gl.uniform_matrix_4_f32_slice(location.as_ref(), false, bytemuck::cast_slice(&bones));
            triangle(gl);
        }
    });
    let bound = row("**`bound`**", move |gl, moved: &Range<usize>, frame| {
        let draws = skin.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                pass.bones[moved.clone()].fill(DrawValues::new(frame, draw).matrix);
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    });
    let columns =
        [Column { case: &(64..66), title: "2 neighbours change" }, Column { case: &(0..128), title: "All change" }];
    table::print(gl, "Of 128 matrices", &mut [bare, bound], &columns, DRAWS);
    Ok(())
}
