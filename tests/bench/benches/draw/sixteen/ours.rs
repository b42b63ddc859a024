//! Our rows: a loop inside `bound` or `draw_meshes` that uses setters or assignments, and a `Batch`.

use uniformly::{Batch, DrawState, Gl, MeshPass, Result, Shader, Target, Values};

use super::{Changed, DRAWS, DrawValues, FRAGMENT, Sixteen, SixteenSetters, assign, set};
use crate::{
    gl_calls::{source, triangle, triangles},
    table::{Row, row},
    workload::{MESHES, our_meshes},
};

pub fn in_bound(vertex: &str) -> [Row<Changed>; 2] {
    let [mut set, mut assigned] = [(); 2].map(|()| Shader::with_source(Sixteen::default(), source(vertex, FRAGMENT)));
    let by_setter = row("**`bound`, by setter**", move |gl, changed, frame| {
        let draws = set.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                set!(pass, changed, DrawValues::new(frame, draw));
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    });
    let by_assignment = row("**`bound`, by assignment**", move |gl, changed, frame| {
        let draws = assigned.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                assign!(pass, changed, DrawValues::new(frame, draw));
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    });
    [by_setter, by_assignment]
}

pub fn with_meshes(gl: &mut Gl, target: &Target, vertex: &str) -> Result<[Row<Changed>; 2]> {
    let by_setter = mesh_row("**`draw_meshes`, by setter**", gl, target, vertex, |pass, changed, values| {
        set!(pass, changed, values)
    });
    let by_assignment = mesh_row("**`draw_meshes`, by assignment**", gl, target, vertex, |pass, changed, values| {
        assign!(pass, changed, values)
    });
    Ok([by_setter?, by_assignment?])
}

/// A row in which `change` hands the values of each draw to the shader.
fn mesh_row(
    name: &'static str,
    gl: &mut Gl,
    target: &Target,
    vertex: &str,
    change: impl Fn(&mut MeshPass<Sixteen>, Changed, DrawValues) + 'static,
) -> Result<Row<Changed>> {
    let mut shader = Shader::with_source(Sixteen::default(), source(vertex, FRAGMENT));
    let meshes = our_meshes(gl)?;
    let target = target.clone();
    Ok(row(name, move |gl, changed, frame| {
        let draws = shader.draw_meshes(gl, &target, &DrawState::default(), |pass| {
            (0..DRAWS).try_for_each(|draw| {
                change(pass, changed, DrawValues::new(frame, draw));
                pass.mesh(&meshes[draw % MESHES])
            })
        });
        draws.unwrap()
    }))
}

pub fn batch(vertex: &str) -> Row<Changed> {
    let mut batch = Batch::with_source(Values::new(), source(vertex, FRAGMENT));
    let mut uniforms = Sixteen::default();
    row("**`Batch`**", move |gl, changed, frame| {
        batch.clear();
        for draw in 0..DRAWS {
            assign!(uniforms, changed, DrawValues::new(frame, draw));
            batch.push(uniforms.clone());
        }
        batch.draw(gl, triangles).unwrap()
    })
}
