//! A large array, beside the bare upload of all of it.

use uniformly::{Gl, Uniforms, glam::Mat4, glow::HasContext};
use uniformly_tests::triangle;

use crate::{
    Row, by_hand, ours,
    scene::{Changed, DRAWS, values},
};

const VERTEX: &str = "#version 330 core
uniform mat4 bones[128];
void main() { gl_Position = vec4(bones[gl_VertexID * 63][0].xy * 1e-30, 0.0, 1.0); }";

#[derive(Uniforms)]
struct Skin {
    bones: [Mat4; 128],
}

fn pose(bones: &mut [Mat4; 128], changed: Changed, draw: usize) {
    let moved = if changed == Changed::All { &mut bones[..] } else { &mut bones[64..66] };
    moved.fill(values(draw).0);
}

pub fn rows(gl: &Gl) -> [Row; 2] {
    let (program, mut bones) = (by_hand::link(gl.glow(), VERTEX), [Mat4::ZERO; 128]);
    let mut skin = ours::shader(Skin { bones }, VERTEX);
    // SAFETY: `glow` makes the context current.
    let bare = move |gl: &mut Gl, changed| unsafe {
        let gl = gl.glow();
        let location = gl.get_uniform_location(program, "bones");
        gl.use_program(Some(program));
        for draw in 0..DRAWS {
            pose(&mut bones, changed, draw);
            gl.uniform_matrix_4_f32_slice(location.as_ref(), false, bytemuck::cast_slice(&bones));
            triangle(gl);
        }
    };
    let bound = move |gl: &mut Gl, changed| {
        let draws = skin.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                pose(&mut pass.bones, changed, draw);
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    };
    [("glow, sending all", Box::new(bare)), ("**`bound`**", Box::new(bound))]
}
