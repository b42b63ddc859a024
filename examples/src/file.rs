//! Draws an example into a picture file, with no display.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use uniformly::{Gl, Gpu, Meaning, Target, glam::UVec2};

use crate::{Canvas, Example, Options};

pub fn write<E: Example>(path: &Path, options: &Options, make: impl FnOnce(&mut Gpu) -> Result<E>) -> Result<()> {
    #[cfg(feature = "vulkan")]
    if options.backend == crate::Backend::Vulkan {
        use uniformly::vulkan;
        let validation = options.validate.then_some(crate::validation::complain as fn(&str));
        // SAFETY: there are no extensions.
        let mut vulkan = unsafe { vulkan::Vulkan::with_options(vulkan::Options { validation, ..Default::default() }) }?;
        return write_with(&mut vulkan, path, options.size, make);
    }
    write_with(&mut *Gl::headless()?, path, options.size, make)
}

fn write_with<E: Example>(
    gpu: &mut Gpu,
    path: &Path,
    room: Option<UVec2>,
    make: impl FnOnce(&mut Gpu) -> Result<E>,
) -> Result<()> {
    let mut example = make(gpu)?;
    let canvas = example.canvas();
    let target = Target::new(gpu, room.map_or(canvas.natural_size(), |room| canvas.fit(room)), canvas.format())?;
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

pub fn refuse_to_overwrite(out: &Path, inputs: &[&Path]) -> Result<()> {
    // A file that cannot be opened is no input, and reading or writing it will say why.
    match inputs.iter().find(|input| same_file::is_same_file(out, input).unwrap_or(false)) {
        Some(input) => bail!("`--out {}` would overwrite the input {}", out.display(), input.display()),
        None => Ok(()),
    }
}

/// `NAME.png` in the current folder, or `NAME-2.png` and so on: the user did not ask for any file to be replaced.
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
