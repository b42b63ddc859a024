//! The quality and cost of the temporal filters: `cargo bench -p uniformly-bench --features quality --bench quality [-- PART..]`.

mod antialiasing;
mod cost;
mod denoise;
mod motion_blur;

use std::{path::Path, process::ExitCode};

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
    ("cost", |gl, _, _| cost::run(gl)),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names: Vec<_> = PARTS.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no part `{unknown}`; choose from {}", names.join(", "));
        return ExitCode::FAILURE;
    }

    let mut gl = Gl::headless().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("quality");
    println!("{}\nPictures are saved in {}", gl.name(), folder.display());
    for (_, part) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name)) {
        part(&mut gl, SIZE, &folder);
    }
    ExitCode::SUCCESS
}
