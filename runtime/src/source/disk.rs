//! The part of a source that lies in files, and reading those again.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{Source, Stage, normalized_name};
use crate::error::Result;

/// Where a source's files came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Disk {
    /// For each stage that came from a file, by its name, the folder that its own name and its includes are relative to.
    pub roots: BTreeMap<String, PathBuf>,
    /// The path of each name that was looked for on disk, whether it was found or not. Any other text of the source was
    /// given by the program, and is never read again.
    pub paths: BTreeMap<String, PathBuf>,
}

impl Source {
    /// Sets a stage from a file, and reads the files that it includes.
    pub fn open(mut self, stage: Stage, path: impl AsRef<Path>) -> Result<Self> {
        let name = normalized_name(&path.as_ref().to_string_lossy());
        self.files.remove(&name);
        // The working directory may be another by the time that the file is read again.
        let root = std::env::current_dir().unwrap_or_default();
        self.load(&root, &name)?;
        self.disk.roots.insert(name.clone(), root);
        Ok(self.with_stage(stage, name))
    }

    /// The same source, with its files as they are now. Defines, and text that was given, stay.
    ///
    /// Its files are those of [`open`](Self::open) and, with the feature `reload`, those of `#[shader(..)]`.
    pub fn reread(&self) -> Result<Self> {
        let mut fresh = self.clone();
        for name in self.disk.paths.keys() {
            fresh.files.remove(name);
        }
        fresh.disk.paths.clear();
        for (_, name) in &self.stages {
            if let Some(root) = self.disk.roots.get(name) {
                fresh.load(root, name)?;
            }
        }
        Ok(fresh)
    }

    /// Adds text that stands in for any file of its name, and returns the normalised name.
    pub(super) fn insert_text(&mut self, name: &str, text: impl Into<Cow<'static, str>>) -> String {
        let name = self.files.insert(name, text);
        self.disk.paths.remove(&name);
        name
    }

    /// Notes that all the text was once read from under `root`.
    pub(super) fn with_disk_root(mut self, root: &Path) -> Self {
        self.disk.roots = self.stages.iter().map(|(_, name)| (name.clone(), root.to_owned())).collect();
        self.disk.paths = self.files.iter().map(|(name, _)| (name.to_owned(), root.join(name))).collect();
        self
    }

    /// Reads a file and all that it includes, except for text that was given.
    fn load(&mut self, root: &Path, name: &str) -> Result<()> {
        let sought = self.files.load_keeping(root, name, |name| !self.disk.paths.contains_key(name))?;
        self.disk.paths.extend(sought.into_iter().map(|name| (name.clone(), root.join(name))));
        Ok(())
    }
}
