//! The quality and cost of the temporal filters: `cargo bench -p uniformly-bench --features quality --bench quality [-- PART..]`.
//!
//! With the feature `fsr2`, the tables have FSR 2, FLIP and frames of the viewer too.
//! `SCENES=yard,wires` chooses among the scenes of the parts `taa` and `upscale`.

mod antialiasing;
#[path = "../shared/arguments.rs"]
mod arguments;
mod cost;
mod denoise;
#[cfg(feature = "fsr2")]
mod fsr2;
mod inputs;
mod motion_blur;

use std::path::Path;

use antialiasing::Column;
use uniformly::{
    Gl,
    glam::{UVec2, uvec2},
};

const SIZE: UVec2 = uvec2(320, 180);

enum Part {
    /// Columns of the tables of antialiasing, which all such parts share.
    Columns(&'static [Column]),
    /// Measures at a size, and saves its pictures in a folder.
    Alone(fn(&mut Gl, UVec2, &Path)),
}

const PARTS: &[(&str, Part)] = &[
    ("taa", Part::Columns(antialiasing::TAA)),
    ("upscale", Part::Columns(antialiasing::UPSCALE)),
    ("motion-blur", Part::Alone(motion_blur::run)),
    ("denoise", Part::Alone(denoise::run)),
    #[cfg(feature = "fsr2")]
    ("fsr2", Part::Alone(|_, size, _| fsr2::check_wiring(size))),
    ("cost", Part::Alone(|_, _, _| cost::run())),
];

fn main() {
    let parts = arguments::chosen(PARTS, |&(name, _)| name);
    let mut gl = Gl::headless().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("quality");
    println!("{}\nPictures are saved in {}", gl.name(), folder.display());
    let mut columns = Vec::new();
    for (_, part) in parts {
        match part {
            Part::Columns(more) => columns.extend(more.iter().filter(|column| column.is_built())),
            Part::Alone(run) => run(&mut gl, SIZE, &folder),
        }
    }
    if !columns.is_empty() {
        antialiasing::run(&columns, SIZE, &folder);
    }
}
