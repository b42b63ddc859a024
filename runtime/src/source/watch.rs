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
    /// What the last reading that worked looked for.
    paths: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// The fingerprint of the last reading.
    seen: u128,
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
        let listener = Listener { files: Default::default(), stirred: AtomicBool::new(false), wake: Box::new(wake) };
        let listener = Arc::new(listener);
        let watcher = Watcher::join(&listener)?;
        let mut watch = Self { watcher, listener, paths: Vec::new(), folders: BTreeSet::new(), seen: 0 };
        watch.turn_to(source);
        watch.read(source)?;
        Ok(watch)
    }

    /// [`Source::reread`], if a file has changed since the last call. The first call compares the files with `source`.
    pub fn poll(&mut self, source: &Source) -> Option<Result<Source>> {
        if !self.listener.stirred.swap(false, Ordering::Acquire) {
            return None;
        }
        let fresh = self.read(source);
        let seen = fresh.as_ref().map_or_else(|error| hash_of(error.to_string()), fingerprint);
        (std::mem::replace(&mut self.seen, seen) != seen).then_some(fresh)
    }

    /// Makes the next poll follow the files of `source`, and compare them with it.
    pub(crate) fn turn_to(&mut self, source: &Source) {
        (self.paths, self.seen) = (source.disk.sought.values().cloned().collect(), fingerprint(source));
        self.listener.stirred.store(true, Ordering::Release);
    }

    /// Reads until all that was read had been watched beforehand, so that no save slips in between.
    fn read(&mut self, source: &Source) -> Result<Source> {
        let mut watched = None;
        loop {
            let fresh = source.reread();
            if let Ok(fresh) = &fresh {
                self.paths = fresh.disk.sought.values().cloned().collect();
            }
            // A link is saved through, or replaced.
            let both = |path: &PathBuf| [Some(path.clone()), path.canonicalize().ok()];
            let (folders, files) = self.paths.iter().flat_map(both).flatten().filter_map(|path| locate(&path)).unzip();
            let known = std::mem::replace(&mut *lock(&self.listener.files), BTreeSet::clone(&files));
            if let Some(watched) = watched.filter(|_| known == files && self.folders == folders) {
                return Result::and(watched, fresh);
            }
            watched = Some(self.watcher.trade(&self.folders, &folders));
            self.folders = folders;
        }
    }
}

/// The nearest folder above `path` that exists, and `path`, both as events name them.
fn locate(path: &Path) -> Option<(PathBuf, PathBuf)> {
    path.ancestors().skip(1).find_map(|above| {
        let folder = above.canonicalize().ok().filter(|folder| folder.is_dir())?;
        let file = folder.join(path.strip_prefix(above).ok()?);
        Some((folder, file))
    })
}

/// Covers the text of the files, and not what was given.
fn fingerprint(source: &Source) -> u128 {
    hash_of(source.files.iter().filter(|(name, _)| source.disk.sought.contains_key(*name)).collect::<Vec<_>>())
}

impl Source {
    pub(crate) fn has_files(&self) -> bool {
        !self.disk.sought.is_empty()
    }

    pub(crate) fn has_stage_files_of(&self, other: &Self) -> bool {
        self.stages == other.stages && self.disk.roots == other.disk.roots
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.watcher.trade(&self.folders, &BTreeSet::new());
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watch").field(&self.paths).finish()
    }
}
