//! A draw with 16 uniforms, when 0, 2 and all 16 change.

mod by_hand;
mod ours;
mod with_glium;

use uniformly::{Gl, Result};

use crate::{
    contexts::idle,
    table::{self, Row},
    workload::{COLUMNS, Changed, DRAWS, FRAGMENT, Sixteen, SixteenSetters, assign, set, values, vertex},
};

fn rows(gl: &Gl, vertex: &str) -> Result<Vec<Row<Changed>>> {
    let mut rows = by_hand::rows(gl, vertex);
    rows.extend(ours::in_bound(vertex));
    rows.extend([with_glium::row(vertex)?, by_hand::instanced(gl.glow(), vertex), ours::batch(vertex)]);
    Ok(rows)
}

pub fn beside_peers(gl: &mut Gl) -> Result<()> {
    let [mut visible, mut timed] = [rows(gl, &vertex(true))?, rows(gl, &vertex(false))?];
    table::assert_same_pictures(gl, &mut visible, &COLUMNS);
    table::print(gl, "Uniforms changed", &mut timed, &COLUMNS, DRAWS);
    Ok(())
}

/// Our time on a driver that does nothing, as a share of the time that the real one takes over all the uploads.
pub fn own_time(gl: &mut Gl) -> Result<()> {
    let vertex = vertex(false);
    let mut rows = vec![by_hand::uploads_alone(gl, &vertex)];
    for (name, mut frame) in ours::in_bound(&vertex) {
        let mut idle = idle(gl)?;
        rows.push(table::row(name, move |_, changed, number| frame(&mut idle, changed, number)));
    }
    table::print(gl, "Our own time, with this many changed", &mut rows, &COLUMNS, DRAWS);
    Ok(())
}
