//! Reading and replacing a preset's file, and naming other files from it.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{MAX_BYTES, too_large};
use crate::{Error, Result};

pub(super) fn read(path: &Path) -> Result<String> {
    let read = || {
        if check_is_file(fs::metadata(path)?)?.len() > MAX_BYTES as u64 {
            return Err(io::Error::other(too_large()));
        }
        match encoding_rs::UTF_8.decode(&fs::read(path)?) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(io::Error::other("this is not UTF-8 text; save it as UTF-8")),
        }
    };
    read().map_err(about(path))
}

/// Writes a new file beside the old one, and renames it over that. A link stays a link, and permissions are kept.
pub(super) fn replace(path: &Path, text: &str) -> Result<()> {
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
        new.write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist(&real).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(about(path))
}

/// The folder that the file really lies in, or would.
pub(super) fn folder_of(path: &Path) -> Result<PathBuf> {
    resolve(path).map(|real| real.with_file_name("")).map_err(about(path))
}

/// How a preset in `folder` names a file: from there if it lies inside, with `/` on every system, and else in full.
pub(super) fn name_from(folder: Option<&Path>, path: &Path) -> Result<String> {
    let name = || {
        let whole = std::path::absolute(path)?;
        let real = with_real_folder(&whole).unwrap_or(whole);
        let name = match folder.and_then(|folder| real.strip_prefix(folder).ok()) {
            Some(inside) => {
                inside.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>().map(|all| all.join("/"))
            }
            None => real.to_str().map(str::to_owned),
        };
        name.ok_or_else(|| io::Error::other("a preset cannot hold a path that is not Unicode"))
    };
    name().map_err(about(path))
}

/// Follows links, also to a file that does not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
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

fn with_real_folder(path: &Path) -> io::Result<PathBuf> {
    let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(|| io::Error::other("it is not a file"))?;
    Ok(folder.canonicalize()?.join(name))
}

/// Reading a pipe may never end, and a device must not be renamed over.
fn check_is_file(found: fs::Metadata) -> io::Result<fs::Metadata> {
    if found.is_file() { Ok(found) } else { Err(io::Error::other("it is not a file")) }
}

fn about(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause: cause.into() }
}
