//! Our rows: a loop inside `bound` that uses setters or assignments, and a `Batch`.

use uniformly::{Batch, Shader, Values};

use super::{Changed, DRAWS, DrawValues, FRAGMENT, Sixteen, SixteenSetters, assign, set};
use crate::{
    gl_calls::{source, triangle, triangles},
    table::{Row, row},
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
