//! The one file watcher of the process, which lives while any `Watch` does.
//!
//! It watches folders and not files, since most editors save by renaming a new file over the old one.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, channel},
    },
    thread,
    time::Duration,
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::{
    error::{Error, Result},
    sync::lock,
};

/// A save is several events, between which the file may be empty or gone. This is how long they are given.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// What one `Watch` shares with the watcher's thread.
pub(super) struct Listener {
    pub files: Mutex<BTreeSet<PathBuf>>,
    /// Whether one of `files` may have changed since the `Watch` last read them.
    pub is_dirty: AtomicBool,
    pub wake: Box<dyn Fn() + Send + Sync>,
}

type Listeners = Arc<Mutex<Vec<Weak<Listener>>>>;

pub(super) struct Watcher {
    folders: Mutex<Folders>,
    listeners: Listeners,
}

struct Folders {
    notify: RecommendedWatcher,
    /// How many `Watch`es need each folder.
    users: HashMap<PathBuf, usize>,
}

impl Watcher {
    /// The watcher, started now if there is none, which will tell `listener` of changes to its files.
    pub fn join(listener: &Arc<Listener>) -> Result<Arc<Self>> {
        static SHARED: Mutex<Weak<Watcher>> = Mutex::new(Weak::new());
        let mut shared = lock(&SHARED);
        let watcher = match shared.upgrade() {
            Some(watcher) => watcher,
            None => Self::start().map_err(|cause| Error::Other(format!("cannot watch files: {cause}").into()))?,
        };
        *shared = Arc::downgrade(&watcher);
        let mut listeners = lock(&watcher.listeners);
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(Arc::downgrade(listener));
        drop(listeners);
        Ok(watcher)
    }

    /// Watches the folders `new` for one `Watch`, in place of its `old` ones. Even after an error, it holds the new ones.
    pub fn replace_folders(&self, old: &BTreeSet<PathBuf>, new: &BTreeSet<PathBuf>) -> Result<()> {
        let Folders { notify, users } = &mut *lock(&self.folders);
        let mut result = Ok(());
        for folder in new {
            *users.entry(folder.clone()).or_default() += 1;
            // A folder that has other users is watched anew too, since it may have been replaced by one of the same name.
            let watched = notify.watch(folder, RecursiveMode::NonRecursive);
            result = result.and(watched.map_err(|cause| Error::File { path: folder.clone(), cause: cause.into() }));
        }
        for folder in old {
            users.entry(folder.clone()).and_modify(|count| *count -= 1);
            if users.get(folder) == Some(&0) {
                users.remove(folder);
                // The watch of a folder that was removed has ended by itself.
                _ = notify.unwatch(folder);
            }
        }
        result
    }

    fn start() -> notify::Result<Arc<Self>> {
        let (sender, events) = channel();
        // `CORE` leaves out the events for reading a file, which would make each reload cause another.
        let notify = RecommendedWatcher::new(sender, Config::default().with_event_kinds(EventKindMask::CORE))?;
        let folders = Mutex::new(Folders { notify, users: HashMap::new() });
        let listeners = Listeners::default();
        let thread_listeners = listeners.clone();
        thread::Builder::new()
            .name("uniformly reload".into())
            .spawn(move || wake_listeners(&events, &thread_listeners))?;
        Ok(Arc::new(Self { folders, listeners }))
    }
}

/// Wakes the listeners that each burst of events concerns, until the watcher is dropped.
fn wake_listeners(events: &Receiver<notify::Result<Event>>, listeners: &Listeners) {
    while let Ok(first) = events.recv() {
        thread::sleep(SETTLING_TIME);
        let mut changed = HashSet::new();
        let mut some_were_lost = false;
        for event in std::iter::once(first).chain(events.try_iter()) {
            match event {
                Ok(event) if !event.need_rescan() => changed.extend(event.paths),
                _ => some_were_lost = true,
            }
        }
        // A file counts as changed if it, or any folder above it, was touched.
        let is_changed = |file: &PathBuf| file.ancestors().any(|part: &Path| changed.contains(part));
        let listeners: Vec<_> = lock(listeners).iter().filter_map(Weak::upgrade).collect();
        for listener in listeners {
            let is_concerned = some_were_lost || lock(&listener.files).iter().any(is_changed);
            if !is_concerned {
                continue;
            }
            listener.is_dirty.store(true, Ordering::Release);
            // One listener's panic must not end the others' reloads.
            _ = catch_unwind(AssertUnwindSafe(&listener.wake));
        }
    }
}
