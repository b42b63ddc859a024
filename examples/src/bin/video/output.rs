//! Where the result goes. It may be one file, or many, as the pictures `f%d.png` are.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use uniformly_examples::refuse_to_overwrite;

/// A folder beside the result, which ffmpeg writes into, so that a run that fails replaces nothing.
pub struct Draft {
    /// This is `None` for a pipe or a device, which is written in place.
    folder: Option<TempDir>,
    out: PathBuf,
}

impl Draft {
    pub fn new(out: &Path) -> Result<Self> {
        ensure!(out.file_name().is_some() && !out.is_dir(), "`--out {}` must name a file", out.display());
        if out.exists() && !out.is_file() {
            return Ok(Self { folder: None, out: out.to_owned() });
        }
        let folder = tempfile::Builder::new()
            .prefix("unfinished-video-")
            .tempdir_in(folder_of(&behind_links(out)))
            .with_context(|| format!("could not encode {}", out.display()))?;
        Ok(Self { folder: Some(folder), out: out.to_owned() })
    }

    /// The path to give ffmpeg. It has the result's name, which chooses the format and numbers the pictures.
    pub fn path(&self) -> PathBuf {
        match (&self.folder, self.out.file_name()) {
            (Some(folder), Some(name)) => folder.path().join(name),
            _ => self.out.clone(),
        }
    }

    /// Moves what was written to its place.
    pub fn keep(self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        for file in fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()? {
            let place = behind_links(&self.out.with_file_name(file.file_name()));
            fs::rename(file.path(), &place).with_context(|| format!("cannot write {}", place.display()))?;
        }
        Ok(())
    }
}

/// Fails if `out` names a file that `video` names too. Either may be a sequence of pictures.
pub fn refuse_to_overwrite_video(out: &Path, video: &Path) -> Result<()> {
    refuse_to_overwrite(out, &[video])?;
    let (written, read) = (files_named_by(out), files_named_by(video));
    ensure!(written.is_disjoint(&read), "writing {} would overwrite the input {}", out.display(), video.display());
    Ok(())
}

/// The existing files that ffmpeg may take `path` to name.
fn files_named_by(path: &Path) -> HashSet<PathBuf> {
    let mut files = vec![path.to_owned()];
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    // A folder that cannot be read is reported when ffmpeg needs it.
    for file in fs::read_dir(folder_of(path)).into_iter().flatten().flatten() {
        if is_in_sequence(&file.file_name().to_string_lossy(), &pattern) == Some(true) {
            files.push(file.path());
        }
    }
    files.into_iter().filter_map(|file| file.canonicalize().ok()).collect()
}

/// Whether `name` is `pattern` with a number for its `%d` or `%04d`. It is `None` if the two differ in shape.
fn is_in_sequence(name: &str, pattern: &str) -> Option<bool> {
    // `%%` stands for a percent sign. No file's name has a slash, so that can take its place.
    let (name, pattern) = (name.replace('%', "/"), pattern.replace("%%", "/"));
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let width: usize = if width.is_empty() { 1 } else { width.parse().ok()? };
    let digits = name.strip_prefix(before)?.strip_suffix(after)?;
    Some(digits.parse::<u64>().ok()?.to_string().len().max(width) == digits.len())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file that a link leads to. Renaming onto the link itself would replace the link.
fn behind_links(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
