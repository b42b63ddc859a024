//! The part of a source that lies in files, and reading it again.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use uniform_glsl::Files;

use super::{Source, Stage};
use crate::error::Result;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Disk {
    /// For the name of each stage that came from a file, the folder that its names start at.
    pub roots: BTreeMap<String, PathBuf>,
    /// The path of each name that was looked for, found or not. Any other text was given, and is never read again.
    pub sought: BTreeMap<String, PathBuf>,
}

impl Source {
    /// Sets a stage from a file, and reads the files that it includes.
    pub fn open(mut self, stage: Stage, path: impl AsRef<Path>) -> Result<Self> {
        let name = Files::default().insert(&path.as_ref().to_string_lossy(), "");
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
        std::mem::take(&mut fresh.disk.sought).keys().for_each(|name| fresh.files.remove(name));
        for (_, name) in &self.stages {
            self.disk.roots.get(name).map_or(Ok(()), |root| fresh.load(root, name))?;
        }
        Ok(fresh)
    }

    /// Adds text that stands in for any file of its name, and returns the normalised name.
    pub(super) fn give(&mut self, name: &str, text: impl Into<Cow<'static, str>>) -> String {
        let name = self.files.insert(name, text);
        self.disk.sought.remove(&name);
        name
    }

    /// Notes that all the text was once read from under `root`.
    pub(super) fn read_from(mut self, root: &Path) -> Self {
        self.disk.roots = self.stages.iter().map(|(_, name)| (name.clone(), root.to_owned())).collect();
        self.disk.sought = self.files.iter().map(|(name, _)| (name.to_owned(), root.join(name))).collect();
        self
    }

    fn load(&mut self, root: &Path, name: &str) -> Result<()> {
        let sought = self.files.load_keeping(root, name, |name| !self.disk.sought.contains_key(name))?;
        self.disk.sought.extend(sought.into_iter().map(|name| (name.clone(), root.join(name))));
        Ok(())
    }
}
