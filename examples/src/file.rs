//! Draws an example into a picture file, with no display.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use uniformly::{Gl, Target, glam::UVec2};

use crate::Example;

pub fn write<E: Example>(path: &Path, size: Option<UVec2>, make: impl FnOnce(&mut Gl) -> Result<E>) -> Result<()> {
    let mut gl = Gl::headless()?;
    let mut example = make(&mut gl)?;
    let canvas = example.canvas();
    let target = Target::new(&mut gl, size.map_or(canvas.natural_size(), |room| canvas.fit(room)), canvas.format())?;
    for seconds in example.times_for_file() {
        example.draw(&mut gl, &target, seconds)?;
    }
    target.save(&mut gl, path)?;
    eprintln!("Wrote {}", path.display());
    Ok(())
}

pub fn refuse_to_overwrite(out: &Path, inputs: &[&Path]) -> Result<()> {
    // A file that cannot be opened is no input, and reading or writing it will say why.
    match inputs.iter().find(|input| same_file::is_same_file(out, input).unwrap_or(false)) {
        Some(input) => bail!("`--out {}` would overwrite the input {}", out.display(), input.display()),
        None => Ok(()),
    }
}

/// `NAME.png` in the current folder, or `NAME-2.png` and so on: the user did not ask for any file to be replaced.
pub fn unused_name(name: &str) -> Result<PathBuf> {
    let folder = std::env::current_dir().context("cannot find the current folder")?;
    let mut path = folder.join(format!("{name}.png"));
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("{name}-{number}.png"));
    }
    Ok(path)
}
