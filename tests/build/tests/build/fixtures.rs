//! The files that lie beside these tests, and what a failed build must say.

use std::{fs, path::Path};

use crate::scratch::Scratch;

/// Copies the files of one of this package's folders into `to`.
pub fn copy(folder: &str, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(Result::unwrap) {
        fs::write(to.join(file.file_name()), fs::read(file.path()).unwrap()).unwrap();
    }
}

/// Asserts that cargo fails with one error, which holds each of `parts`.
#[track_caller]
pub fn assert_one_error(scratch: &Scratch, subcommand: &str, parts: &[&str]) {
    let log = scratch.cargo(subcommand).expect_err("it should have failed");
    let errors: Vec<_> = log.lines().filter(|line| line.contains(": error")).collect();
    assert!(matches!(errors[..], [error] if parts.iter().all(|part| error.contains(part))), "{parts:?} in\n{log}");
}
