//! The viewer's files, pictures and window, and the soak.

mod files;
mod pictures;
mod soak;
mod stage;
mod tumble;
mod window;

use std::path::PathBuf;

/// A file of Debian's `assimp-testmodels`, which has some of Khronos' sample models, and broken files.
fn published(name: &str) -> PathBuf {
    let folder = PathBuf::from("/usr/share/assimp/models");
    assert!(folder.is_dir(), "`tests/run` installs assimp-testmodels");
    folder.join(name)
}
