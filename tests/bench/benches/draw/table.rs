//! Times rows by turns, so that a change in the machine's load falls on all alike, and keeps the best time of each.

use std::time::{Duration, Instant};

use uniformly::{Gl, glow::HasContext};

use crate::contexts::take_picture;

/// How long the rows of one column take turns.
const COLUMN: Duration = Duration::from_secs(4);
const LEAST_ROUNDS: usize = 15;

/// Draws a frame as a column says, and sets up its own program. The number is the frame's.
pub type Frame<C> = Box<dyn FnMut(&mut Gl, C, usize)>;
pub type Row<C> = (&'static str, Frame<C>);

pub fn row<C>(name: &'static str, frame: impl FnMut(&mut Gl, C, usize) + 'static) -> Row<C> {
    (name, Box::new(frame))
}

/// The best time of each row in ns a frame, the wait for the GPU included.
pub fn measure<C: Copy>(gl: &mut Gl, rows: &mut [Row<C>], column: C) -> Vec<f64> {
    let (mut best, glow, began) = (vec![f64::MAX; rows.len()], gl.glow().clone(), Instant::now());
    for frame in (0..).take_while(|&frame| frame < LEAST_ROUNDS || began.elapsed() < COLUMN) {
        for ((_, row), best) in rows.iter_mut().zip(&mut best) {
            // glium's row changes the current context, which is not the next row's cost.
            gl.glow();
            let start = Instant::now();
            row(gl, column, frame);
            // SAFETY: some context is current, and EGL's functions reach whichever is.
            unsafe { glow.finish() };
            *best = best.min(start.elapsed().as_nanos() as f64);
        }
    }
    // SAFETY: `glow` makes the context current.
    assert_eq!(unsafe { gl.glow().get_error() }, 0, "a GL error");
    best
}

/// Prints each time as a multiple of the first row's, and for one of a frame's `count` items.
pub fn print<C: Copy>(gl: &mut Gl, title: &str, rows: &mut [Row<C>], columns: &[(C, &str)], count: usize) {
    let times: Vec<_> = columns.iter().map(|&(column, _)| measure(gl, rows, column)).collect();
    print_head(title, columns.iter().map(|(_, name)| *name));
    for (index, (name, _)) in rows.iter().enumerate() {
        let cell =
            |times: &Vec<f64>| format!(" {:.2}x ({:.1} ns) |", times[index] / times[0], times[index] / count as f64);
        println!("| {name} |{}", times.iter().map(cell).collect::<String>());
    }
}

pub fn print_head<'a>(title: &str, columns: impl ExactSizeIterator<Item = &'a str>) {
    let rule = "---|".repeat(columns.len());
    println!("\n| {title} |{}\n|---|{rule}", columns.map(|name| format!(" {name} |")).collect::<String>());
}

/// Panics unless, in each column, every row draws the picture that the first does, and that is not blank.
pub fn assert_same_pictures<C: Copy>(gl: &mut Gl, rows: &mut [Row<C>], columns: &[(C, &str)]) {
    let glow = gl.glow().clone();
    for &(column, title) in columns {
        let mut first = None;
        for (name, row) in rows.iter_mut() {
            // The first frame only makes the row's own context and target the ones that are cleared.
            let [_, picture] = [1, 2].map(|frame| {
                gl.glow();
                row(gl, column, frame);
                take_picture(&glow)
            });
            let first = first.get_or_insert_with(|| picture.clone());
            assert!(picture.iter().any(|&byte| byte > 0), "{name}, {title}: the picture is blank");
            let wrong = picture.iter().zip(first).filter(|(ours, theirs)| ours.abs_diff(**theirs) > 1).count();
            assert_eq!(wrong, 0, "{name}, {title}: the picture is not that of the first row");
        }
    }
}
