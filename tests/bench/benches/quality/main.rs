//! The quality and cost of the temporal filters: `cargo bench -p uniformly-bench --features quality --bench quality [-- PART..]`.
//!
//! With the feature `fsr2`, the table of costs has FSR 2 too.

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

use uniformly::{
    Gl,
    glam::{UVec2, uvec2},
};

const SIZE: UVec2 = uvec2(320, 180);

/// Measures at a size, and saves its pictures in a folder.
type Part = fn(&mut Gl, UVec2, &Path);

const PARTS: &[(&str, Part)] = &[
    ("taa", antialiasing::taa),
    ("upscale", antialiasing::upscale),
    ("motion-blur", motion_blur::run),
    ("denoise", denoise::run),
    #[cfg(feature = "fsr2")]
    ("fsr2", |_, size, _| fsr2::check_wiring(size)),
    ("cost", |_, _, _| cost::run()),
];

fn main() {
    let parts = arguments::chosen(PARTS, |&(name, _)| name);
    let mut gl = Gl::headless().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("quality");
    println!("{}\nPictures are saved in {}", gl.name(), folder.display());
    for (_, part) in parts {
        part(&mut gl, SIZE, &folder);
    }
}
