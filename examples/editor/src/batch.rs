//! Applies a preset to many files, with no window.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use file_id::{FileId, get_file_id};
use indicatif::{ProgressBar, ProgressStyle};
use uniformly::{Chain, Gl, image};

use crate::photo::Photo;

#[derive(clap::Args)]
#[command(next_help_heading = "Without a window")]
pub struct Options {
    /// Apply the preset to each file, and write the results to this folder under the same names
    #[arg(long, value_name = "FOLDER", requires_all = ["preset", "files"])]
    pub out_dir: Option<PathBuf>,

    /// The kind of file to write [default: that of each input]
    #[arg(long, value_parser = ["png", "jpg", "webp", "tif", "exr", "hdr"], requires = "out_dir")]
    format: Option<String>,

    /// Replace files that the folder already has, though never an input
    #[arg(long, requires = "out_dir")]
    overwrite: bool,
}

/// Filters each of `files` into `folder`. A file that fails is reported, and the others still go on.
pub fn run(preset: &Path, files: &[PathBuf], folder: &Path, options: &Options) -> Result<()> {
    let mut chain = Chain::open_preset(preset, &image::catalog())?;
    chain.set_skipping(false);
    let mut gl = Gl::headless()?;
    let mut photo = Photo::default();
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;

    // Files that must not be overwritten are known by their ids, since links and letter case give one file many names.
    // The ids are taken before anything is written, so that no result is mistaken for an input that was missing.
    let ids: Vec<_> = files.iter().map(get_file_id).collect();
    let mut protected: HashMap<FileId, String> = HashMap::new();
    for (id, input) in ids.iter().zip(files) {
        if let Ok(id) = id {
            protected.insert(*id, format!("the input {}", input.display()));
        }
    }
    protected.insert(get_file_id(preset)?, "the preset".into());

    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}")?;
    let bar = ProgressBar::new(files.len() as u64).with_style(style);
    let mut failures = 0;
    for (id, input) in ids.into_iter().zip(files) {
        bar.set_message(input.display().to_string());
        let convert = || {
            id?;
            let output = options.output_for(input, folder, &protected)?;
            photo.open(&mut gl, Some(input))?;
            photo.filter(&mut gl, &mut chain)?;
            photo.save(&mut gl, &output)?;
            protected.insert(get_file_id(&output)?, format!("the result of {}", input.display()));
            anyhow::Ok(())
        };
        if let Err(error) = convert() {
            failures += 1;
            // Some errors start with the file's name already.
            let prefix = format!("{}: ", input.display());
            let error = format!("{error:#}");
            bar.suspend(|| eprintln!("error: {prefix}{}", error.strip_prefix(&prefix).unwrap_or(&error)));
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    eprintln!("Wrote {} of {} files to {}", files.len() - failures, files.len(), folder.display());
    ensure!(failures == 0, "{failures} of {} files failed", files.len());
    Ok(())
}

impl Options {
    /// Returns the path for the result of `input`, or fails if a file there may not be replaced. `protected` has a
    /// description of each file that is never replaced.
    fn output_for(&self, input: &Path, folder: &Path, protected: &HashMap<FileId, String>) -> Result<PathBuf> {
        let mut output = folder.join(input.file_name().context("it is not a file")?);
        if let Some(format) = &self.format {
            output.set_extension(format);
        }
        match get_file_id(&output).map(|id| protected.get(&id)) {
            Ok(Some(what)) => bail!("{} would overwrite {what}", output.display()),
            Ok(None) if !self.overwrite => bail!("{} exists; --overwrite replaces it", output.display()),
            _ => Ok(output),
        }
    }
}
