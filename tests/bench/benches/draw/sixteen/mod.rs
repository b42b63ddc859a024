//! Times a draw with 16 uniforms, when 0, 2 or all 16 of them change.

mod by_hand;
mod ours;
mod with_glium;

use uniformly::{Gl, Result};

use crate::{
    gl_calls::{bind_target, with_idle_driver},
    table::{self, Row},
    workload::{
        COLUMNS, Changed, Coverage, DRAWS, DrawValues, FRAGMENT, Sixteen, SixteenSetters, assign, mesh_vertex, set,
        vertex,
    },
};

fn rows(gl: &Gl, vertex: &str) -> Result<Vec<Row<Changed>>> {
    let mut rows = by_hand::rows(gl, vertex);
    rows.extend(ours::in_bound(vertex));
    rows.extend([with_glium::row::<false>(vertex)?, by_hand::instanced(gl.glow(), vertex), ours::batch(vertex)]);
    Ok(rows)
}

pub fn beside_peers(gl: &mut Gl) -> Result<()> {
    let [mut visible, mut timed] = [rows(gl, &vertex(Coverage::Visible))?, rows(gl, &vertex(Coverage::Nothing))?];
    table::assert_same_pictures(gl, &mut visible, &COLUMNS);
    table::print(gl, "Uniforms changed", &mut timed, &COLUMNS, DRAWS);
    Ok(())
}

/// The same uniforms, while each draw binds another indexed mesh.
pub fn meshes_beside_peers(gl: &mut Gl) -> Result<()> {
    let target = bind_target(gl)?;
    let mut rows = |coverage| -> Result<Vec<Row<Changed>>> {
        let vertex = mesh_vertex(coverage);
        let mut rows = vec![by_hand::with_meshes(gl.glow(), &vertex)];
        rows.extend(ours::with_meshes(gl, &target, &vertex)?);
        rows.push(with_glium::row::<true>(&vertex)?);
        Ok(rows)
    };
    let [mut visible, mut timed] = [rows(Coverage::Visible)?, rows(Coverage::Nothing)?];
    table::assert_same_pictures(gl, &mut visible, &COLUMNS);
    table::print(gl, "Meshes, with this many uniforms changed", &mut timed, &COLUMNS, DRAWS);
    Ok(())
}

/// Prints our time on a driver that does nothing, as a share of the real driver's time for all 16 uploads.
pub fn own_time(gl: &mut Gl) -> Result<()> {
    let vertex = vertex(Coverage::Nothing);
    let mut rows = vec![by_hand::uploads_alone(gl, &vertex)];
    for Row { name, mut frame } in ours::in_bound(&vertex) {
        let mut idle = with_idle_driver(gl)?;
        rows.push(table::row(name, move |_, changed, number| frame(&mut idle, changed, number)));
    }
    table::print(gl, "Our own time, with this many changed", &mut rows, &COLUMNS, DRAWS);
    Ok(())
}
