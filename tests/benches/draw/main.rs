//! What a draw with 16 uniforms costs, when 0, 2 and all 16 change: by hand, in glium, and inside `bound`.
//!
//! The rows take turns, so that a change in the machine's load falls on all alike, and each keeps its best time.

mod arrays;
mod by_hand;
mod ours;
mod scene;
mod with_glium;

use std::time::Instant;

use scene::{Changed, DRAWS};
use uniformly::{Format, Gl, Target, glam::uvec2, glow::HasContext};

const ROUNDS: usize = 301;

/// A way to issue `DRAWS` draws. It sets up its own program.
type Row = (&'static str, Box<dyn FnMut(&mut Gl, Changed)>);

/// The best time of each row in ns a draw, the wait for the GPU included.
fn measure(gl: &mut Gl, rows: &mut [Row], changed: Changed) -> Vec<f64> {
    let (mut best, glow) = (vec![f64::MAX; rows.len()], gl.glow().clone());
    for _ in 0..ROUNDS {
        for ((_, row), best) in rows.iter_mut().zip(&mut best) {
            // glium's row changes the current context, which is not the next row's cost.
            gl.glow();
            let start = Instant::now();
            row(gl, changed);
            // SAFETY: some context is current, and EGL's functions reach whichever is.
            unsafe { glow.finish() };
            *best = best.min(start.elapsed().as_nanos() as f64 / DRAWS as f64);
        }
    }
    best
}

/// Prints a table whose ratios are to its first row.
fn table(gl: &mut Gl, title: &str, rows: &mut [Row], columns: &[(Changed, &str)]) {
    let times: Vec<_> = columns.iter().map(|&(changed, _)| measure(gl, rows, changed)).collect();
    println!("\n| {title} |{}", columns.iter().map(|(_, name)| format!(" {name} |")).collect::<String>());
    println!("|---|{}", "---|".repeat(columns.len()));
    for (index, (name, _)) in rows.iter().enumerate() {
        let cells =
            times.iter().map(|column| format!(" {:.2}x ({:.0} ns) |", column[index] / column[0], column[index]));
        println!("| {name} |{}", cells.collect::<String>());
    }
    // SAFETY: `glow` makes the context current.
    assert_eq!(unsafe { gl.glow().get_error() }, 0, "a GL error");
}

fn main() -> uniformly::Result<()> {
    let gl = &mut Gl::headless()?;
    println!("{}", gl.name());
    let target = Target::new(gl, uvec2(8, 8), Format::Rgba8)?;
    uniformly_tests::bind_for_host_draws(gl, &target);

    let mut rows: Vec<Row> = by_hand::rows(gl);
    rows.extend(ours::rows());
    rows.push(with_glium::row()?);
    table(gl, "Uniforms changed", &mut rows, &[(Changed::None, "0"), (Changed::Two, "2"), (Changed::All, "16")]);
    let mut rows = arrays::rows(gl);
    table(gl, "Of 128 matrices", &mut rows, &[(Changed::Two, "2 neighbours change"), (Changed::All, "All change")]);
    Ok(())
}
