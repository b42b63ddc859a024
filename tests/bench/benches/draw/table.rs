//! Times the rows of a table, and prints it in Markdown.
//!
//! The rows take turns, so that a change in the machine's load affects all alike. Each row's best time counts.

use std::time::Instant;

use uniformly::{Gl, glow::HasContext};

use crate::{
    arguments::time_per_column,
    gl_calls::{make_current, take_picture},
    workload::Column,
};

const MIN_ROUNDS: usize = 15;

/// Draws one frame, given the column's case and the frame's number. It must set up its own program.
pub type Frame<C> = Box<dyn FnMut(&mut Gl, C, usize)>;

/// One way to draw the workload.
pub struct Row<C> {
    pub name: &'static str,
    pub frame: Frame<C>,
}

pub fn row<C>(name: &'static str, frame: impl FnMut(&mut Gl, C, usize) + 'static) -> Row<C> {
    Row { name, frame: Box::new(frame) }
}

/// The best time of each row, in nanoseconds for a frame. It includes the wait for the GPU.
pub fn measure<C: Copy>(gl: &mut Gl, rows: &mut [Row<C>], case: C) -> Vec<f64> {
    let mut best = vec![f64::MAX; rows.len()];
    let glow = gl.glow().clone();
    let began = Instant::now();
    for frame in (0..).take_while(|&frame| frame < MIN_ROUNDS || began.elapsed() < time_per_column()) {
        for (row, best) in rows.iter_mut().zip(&mut best) {
            // glium's row leaves its own context current. Switching back must not count towards the next row's time.
            make_current(gl);
            let start = Instant::now();
            (row.frame)(gl, case, frame);
            // SAFETY: some context is current, and EGL's functions reach whichever is.
            unsafe { glow.finish() };
            *best = best.min(start.elapsed().as_nanos() as f64);
        }
    }
    // SAFETY: `Gl::glow` makes the context current.
    assert_eq!(unsafe { gl.glow().get_error() }, 0, "a GL error");
    best
}

/// Measures and prints a table. A cell has the time as a multiple of the first row's, and divided by `count` items.
pub fn print<C: Copy>(gl: &mut Gl, title: &str, rows: &mut [Row<C>], columns: &[Column<C>], count: usize) {
    let times: Vec<_> = columns.iter().map(|column| measure(gl, rows, column.case)).collect();
    print_head(title, columns.iter().map(|column| column.title));
    for (index, Row { name, .. }) in rows.iter().enumerate() {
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
pub fn assert_same_pictures<C: Copy>(gl: &mut Gl, rows: &mut [Row<C>], columns: &[Column<C>]) {
    let glow = gl.glow().clone();
    for &Column { case, title } in columns {
        let mut first = None;
        for row in rows.iter_mut() {
            let name = row.name;
            // The first frame only makes the row's own context and target the ones that are cleared.
            let [_, picture] = [1, 2].map(|frame| {
                make_current(gl);
                (row.frame)(gl, case, frame);
                take_picture(&glow)
            });
            let first = first.get_or_insert_with(|| picture.clone());
            assert!(picture.iter().any(|&byte| byte > 0), "{name}, {title}: the picture is blank");
            let wrong = picture.iter().zip(first).filter(|(ours, theirs)| ours.abs_diff(**theirs) > 1).count();
            assert_eq!(wrong, 0, "{name}, {title}: the picture is not that of the first row");
        }
    }
}
