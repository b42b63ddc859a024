//! Replacing a file, so that no failure loses the old one.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use super::{about, check_is_file};
use crate::error::Result;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Saves a file as presets and pictures are saved: a new one is renamed over the old, so that no failure loses that.
///
/// A link stays a link, and permissions are kept.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file_with(path, |output| Ok(output.write_all(bytes)?))
}

/// [`replace_file`], for contents that are written a part at a time.
pub(crate) fn replace_file_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<(), Cause>,
) -> Result<()> {
    let replace = || -> Result<(), Cause> {
        let real = resolve(path)?;
        let old = fs::metadata(&real).ok().map(check_is_file).transpose()?.map(|old| old.permissions());
        if old.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only").into());
        }
        // Opened as any new file is, since a temporary one would be readable by its owner alone.
        let create = |path: &Path| fs::File::create_new(path);
        let new = tempfile::Builder::new().make_in(real.parent().unwrap_or(&real), create)?;
        old.map_or(Ok(()), |old| new.as_file().set_permissions(old))?;
        let mut output = BufWriter::new(new.as_file());
        write(&mut output)?;
        output.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        new.persist(&real).map_err(|failure| failure.error)?;
        Ok(())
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
