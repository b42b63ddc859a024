//! Replacing a file, so that no failure loses the old one.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// Saves a file as presets and pictures are saved: a new one is renamed over the old, so that no failure loses that.
///
/// A link stays a link, and permissions are kept.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        let real = resolve(path)?;
        let old = fs::metadata(&real).ok().map(check_is_file).transpose()?.map(|old| old.permissions());
        if old.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // Opened as any new file is, since a temporary one would be readable by its owner alone.
        let create = |path: &Path| fs::File::create_new(path);
        let mut new = tempfile::Builder::new().make_in(real.parent().unwrap_or(&real), create)?;
        old.map_or(Ok(()), |old| new.as_file().set_permissions(old))?;
        new.write_all(bytes)?;
        new.as_file().sync_all()?;
        new.persist(&real).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(about(path))
}

/// Follows links, also to a file that does not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    // As many as Linux follows.
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name("").join(target),
            Err(_) => return with_real_folder(&path),
        }
    }
    Err(io::Error::other("its links form a loop"))
}

pub(crate) fn with_real_folder(path: &Path) -> io::Result<PathBuf> {
    let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(|| io::Error::other("it is not a file"))?;
    Ok(folder.canonicalize()?.join(name))
}

/// Reading a pipe may never end, and a device must not be renamed over.
pub(crate) fn check_is_file(found: fs::Metadata) -> io::Result<fs::Metadata> {
    if found.is_file() { Ok(found) } else { Err(io::Error::other("it is not a file")) }
}

pub(crate) fn about(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause: cause.into() }
}
