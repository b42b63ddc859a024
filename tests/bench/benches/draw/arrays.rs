//! A large array, beside the bare upload of all of it.

use std::ops::Range;

use uniformly::{Gl, Result, Shader, Uniforms, glam::Mat4, glow::HasContext};

use crate::{
    contexts::{link, source, triangle},
    table::{self, row},
    workload::values,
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
    let (program, mut bones) = (link(gl.glow(), VERTEX, FRAGMENT), [Mat4::ZERO; 128]);
    let mut skin = Shader::with_source(Skin { bones }, source(VERTEX, FRAGMENT));
    // SAFETY: `glow` makes the context current.
    let bare = row("glow, sending all", move |gl, moved: &Range<usize>, frame| unsafe {
        let gl = gl.glow();
        let location = gl.get_uniform_location(program, "bones");
        gl.use_program(Some(program));
        for draw in 0..DRAWS {
            bones[moved.clone()].fill(values(frame, draw).0);
            gl.uniform_matrix_4_f32_slice(location.as_ref(), false, bytemuck::cast_slice(&bones));
            triangle(gl);
        }
    });
    let bound = row("**`bound`**", move |gl, moved: &Range<usize>, frame| {
        let draws = skin.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                pass.bones[moved.clone()].fill(values(frame, draw).0);
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    });
    let columns = [(&(64..66), "2 neighbours change"), (&(0..128), "All change")];
    table::print(gl, "Of 128 matrices", &mut [bare, bound], &columns, DRAWS);
    Ok(())
}
