//! Saving a file by renaming a new one over it, so that a failure or a crash leaves the old file whole.

use std::{
    fs,
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use super::{about, check_is_file};
use crate::error::Result;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// How many symbolic links are followed in a row. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// Creates or replaces the file at `path` with what `write` writes.
///
/// A symbolic link stays a link, and its target is replaced. Permissions are kept, and a read-only file is refused.
pub(crate) fn replace_file_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<(), Cause>,
) -> Result<()> {
    write_and_rename(path, write).map_err(about(path))
}

fn write_and_rename(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let real_path = follow_links(path)?;
    let old_permissions = match fs::metadata(&real_path) {
        Ok(metadata) => Some(check_is_file(metadata)?.permissions()),
        Err(_) => None,
    };
    if old_permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only").into());
    }

    // tempfile's own way to create a file would make it readable by its owner alone.
    let folder = real_path.parent().unwrap_or(&real_path);
    let new_file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(permissions) = old_permissions {
        new_file.as_file().set_permissions(permissions)?;
    }
    let mut output = BufWriter::new(new_file.as_file());
    write(&mut output)?;
    output.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
    new_file.persist(&real_path).map_err(|failure| failure.error)?;
    Ok(())
}

/// The real path of a file. Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name("").join(target),
            Err(_) => return with_real_folder(&path),
        }
    }
    Err(io::Error::other("its links form a loop"))
}

/// Resolves the symbolic links in the folder of `path`, and leaves the file's name as it is.
pub(crate) fn with_real_folder(path: &Path) -> io::Result<PathBuf> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::Error::other("it is not a file"));
    };
    Ok(folder.canonicalize()?.join(name))
}
