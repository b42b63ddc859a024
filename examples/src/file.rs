//! Draws an example into a picture file, with no display.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use uniformly::{Gpu, Meaning, Target, glam::UVec2};

use crate::{Canvas, Example, Options, with_headless};

/// Makes a headless context for the chosen backend, draws the example's frames, and saves the last one to `path`.
pub fn write<E: Example>(path: &Path, options: &Options, make: impl FnOnce(&mut Gpu) -> Result<E>) -> Result<()> {
    with_headless(options.backend, options.validate, |gpu| write_with(gpu, path, options.size, make))
}

fn write_with<E: Example>(
    gpu: &mut Gpu,
    path: &Path,
    max_size: Option<UVec2>,
    make: impl FnOnce(&mut Gpu) -> Result<E>,
) -> Result<()> {
    let mut example = make(gpu)?;
    let canvas = example.canvas();
    let target =
        Target::new(gpu, max_size.map_or(canvas.natural_size(), |max_size| canvas.fit(max_size)), canvas.format())?;
    if let (Canvas::Photo(_), Some(texture)) = (canvas, target.output(0)) {
        // An example's own draws leave numbers of unknown meaning, which an EXR would take for linear light.
        texture.set_meaning(Meaning::Encoded);
    }
    for seconds in example.times_for_file() {
        example.draw(gpu, &target, seconds)?;
    }
    target.save(gpu, path)?;
    eprintln!("Wrote {}", path.display());
    Ok(())
}

/// Fails if `out` is one of the `inputs`, under any of its names.
pub fn refuse_to_overwrite(out: &Path, inputs: &[&Path]) -> Result<()> {
    // A path that cannot be opened counts as a different file. Reading or writing it later reports the cause.
    match inputs.iter().find(|input| same_file::is_same_file(out, input).unwrap_or(false)) {
        Some(input) => bail!("writing {} would overwrite the input {}", out.display(), input.display()),
        None => Ok(()),
    }
}

/// Returns the first of `NAME.png`, `NAME-2.png` and so on that the current folder does not have, so that a picture that
/// the user did not name replaces no file.
pub fn unused_name(name: &str, extension: &str) -> Result<PathBuf> {
    let folder = std::env::current_dir().context("cannot find the current folder")?;
    let mut path = folder.join(format!("{name}.{extension}"));
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("{name}-{number}.{extension}"));
    }
    Ok(path)
}
