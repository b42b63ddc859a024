//! Reading and replacing a preset's file, and naming other files from it.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use uniform_glsl::shown;

use super::{MAX_BYTES, too_large};
use crate::{
    error::{Error, Result},
    file::{about, check_is_file, resolve, with_real_folder},
};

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

/// The real path of the file that a preset in `folder` calls `name`. Without a folder, it starts at the working directory.
pub(super) fn locate(folder: Option<&Path>, name: &str, may_be_outside: bool) -> Result<PathBuf> {
    let path = folder.unwrap_or(Path::new("")).join(name);
    let check_inside = |path: &Path| {
        let inside = folder.and_then(|folder| path.strip_prefix(folder).ok());
        if may_be_outside || inside.is_some_and(|inside| inside.components().all(|part| part != Component::ParentDir)) {
            return Ok(());
        }
        let rule = "which the catalog does not allow; see `Catalog::allow_outside_files`";
        Err(Error::Usage(format!("the file `{}` is not in the preset's folder, {rule}", shown(name))))
    };
    // The name is checked before the disk is asked, so that no error tells whether an outside file exists.
    check_inside(&path)?;
    // That a file is missing is for its pass to say.
    let Ok(real) = path.canonicalize() else { return Ok(path) };
    check_inside(&real)?;
    if !real.is_dir() {
        fs::metadata(&real).and_then(check_is_file).map_err(about(&path))?;
    }
    Ok(real)
}
