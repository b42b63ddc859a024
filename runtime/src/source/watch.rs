//! Following the files of one source.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use super::{
    Source,
    watcher::{Listener, Watcher},
};
use crate::{
    error::{Error, Result},
    sync::lock,
    uniform::hash_of,
};

/// Follows the files of a [`Source`]: its stages and includes, and the includes that are still missing.
///
/// [`Shader::watch`](crate::Shader::watch) does this for you. Use a `Watch` to act between the save and the link, for
/// instance to make values for new uniforms. All watches of a process share one watcher and its two threads.
pub struct Watch {
    watcher: Arc<Watcher>,
    listener: Arc<Listener>,
    /// The files that the last successful reading looked for.
    paths: Vec<PathBuf>,
    /// The folders that the watcher watches for this `Watch`.
    folders: BTreeSet<PathBuf>,
    /// The hash of what the last reading gave: the files' text, or an error.
    last_reading: u128,
}

impl Watch {
    /// Starts to follow `source`. Another thread calls `wake` whenever [`poll`](Self::poll) may have news.
    ///
    /// It is an error if the source has no files, or if the file of a stage cannot be read.
    pub fn new(source: &Source, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        if !source.has_files() {
            let advice = "take it from `#[shader(..)]` or `Source::open`";
            return Err(Error::Usage(format!("the source has no file to watch; {advice}")));
        }
        let listener = Listener { files: Default::default(), is_dirty: AtomicBool::new(false), wake: Box::new(wake) };
        let listener = Arc::new(listener);
        let watcher = Watcher::join(&listener)?;
        let mut watch = Self { watcher, listener, paths: Vec::new(), folders: BTreeSet::new(), last_reading: 0 };
        watch.follow(source);
        watch.read(source)?;
        Ok(watch)
    }

    /// [`Source::reread`], if a file has changed since the last call. The first call compares the files with `source`.
    pub fn poll(&mut self, source: &Source) -> Option<Result<Source>> {
        let was_dirty = self.listener.is_dirty.swap(false, Ordering::Acquire);
        if !was_dirty {
            return None;
        }
        let fresh = self.read(source);
        let reading = fresh.as_ref().map_or_else(|error| hash_of(error.to_string()), hash_of_files);
        if reading == self.last_reading {
            return None;
        }
        self.last_reading = reading;
        Some(fresh)
    }

    /// Makes the next poll follow the files of `source`, and compare them with it.
    pub(crate) fn follow(&mut self, source: &Source) {
        self.paths = source.disk.paths.values().cloned().collect();
        self.last_reading = hash_of_files(source);
        self.listener.is_dirty.store(true, Ordering::Release);
    }

    /// Reads the source's files again, and watches those that it needs now.
    ///
    /// A save between reading a file and starting to watch it would be missed. So whenever there are other files to
    /// watch, it reads once more.
    fn read(&mut self, source: &Source) -> Result<Source> {
        // This is the outcome of the last request to the watcher. There is always one, as a folder may have been replaced.
        let mut watch_outcome: Option<Result<()>> = None;
        loop {
            let fresh = source.reread();
            if let Ok(fresh) = &fresh {
                self.paths = fresh.disk.paths.values().cloned().collect();
            }
            let WatchedPaths { folders, files } = WatchedPaths::of(&self.paths);
            let were_all_watched = *lock(&self.listener.files) == files && self.folders == folders;
            if let Some(outcome) = watch_outcome.filter(|_| were_all_watched) {
                outcome?;
                return fresh;
            }
            *lock(&self.listener.files) = files;
            watch_outcome = Some(self.watcher.replace_folders(&self.folders, &folders));
            self.folders = folders;
        }
    }
}

/// Files and the folders to watch for them, with canonical paths, as events name them.
#[derive(Default)]
struct WatchedPaths {
    folders: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

impl WatchedPaths {
    fn of(paths: &[PathBuf]) -> Self {
        let mut watched = Self::default();
        for path in paths {
            // An editor may replace a symbolic link, or save through it. So both the link and its target are watched.
            watched.add(path);
            if let Ok(target) = path.canonicalize() {
                watched.add(&target);
            }
        }
        watched
    }

    /// The file's own folder may not exist yet, so the nearest one above it that does is watched.
    fn add(&mut self, file: &Path) {
        for ancestor in file.ancestors().skip(1) {
            if let (Ok(folder), Ok(rest)) = (ancestor.canonicalize(), file.strip_prefix(ancestor))
                && folder.is_dir()
            {
                self.files.insert(folder.join(rest));
                self.folders.insert(folder);
                return;
            }
        }
    }
}

/// A hash of the text that came from files. Text that the program gave is left out.
fn hash_of_files(source: &Source) -> u128 {
    hash_of(source.files.iter().filter(|(name, _)| source.disk.paths.contains_key(*name)).collect::<Vec<_>>())
}

impl Source {
    pub(crate) fn has_files(&self) -> bool {
        !self.disk.paths.is_empty()
    }

    /// Whether both sources take their stages from the same files.
    pub(crate) fn has_stage_files_of(&self, other: &Self) -> bool {
        self.stages == other.stages && self.disk.roots == other.disk.roots
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.watcher.replace_folders(&self.folders, &BTreeSet::new());
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watch").field(&self.paths).finish()
    }
}
