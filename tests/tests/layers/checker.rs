//! The rules of the layout. Each check takes a file's path in `runtime/src` and its text, and describes what is wrong.

use std::collections::BTreeSet;

use crate::{
    ROWS, UNSAFE_FOLDER,
    scan::{Reference, module_of, scan},
};

/// An entry of [`ROWS`].
#[derive(PartialEq)]
struct Folder {
    name: &'static str,
    row: usize,
}

/// Whether `path` is `folder`, or lies in it.
fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn folder_of(path: &str) -> Option<Folder> {
    let folders = ROWS.iter().enumerate().flat_map(|(row, names)| names.iter().map(move |name| Folder { name, row }));
    folders.filter(|folder| is_within(path, folder.name)).max_by_key(|folder| folder.name.len())
}

/// Reports a file that is in no row, and each path to a lower row, to a neighbour in its row, or through the root.
pub fn import_violations(path: &str, text: &str) -> Vec<String> {
    // The crate root re-exports every row.
    if path == "lib.rs" {
        return Vec::new();
    }
    if folder_of(module_of(path)).is_none() {
        return vec!["its folder is in no row; add it to `ROWS` in tests/tests/layers/main.rs".to_owned()];
    }
    let distinct: BTreeSet<_> = scan(path, text).references.iter().filter_map(violation_by).collect();
    distinct.into_iter().collect()
}

fn violation_by(reference: &Reference) -> Option<String> {
    let own = folder_of(&reference.module).expect("the file is in a row");
    let path = format!("crate/{}", reference.target).trim_end_matches('/').replace('/', "::");
    match folder_of(&reference.target) {
        None => Some(format!("`{path}` goes through the crate root; name the folder that defines it")),
        Some(used) if used == own || used.row < own.row => None,
        Some(used) if used.row == own.row => Some(format!("`{path}` is in the same row as {}", own.name)),
        Some(_) => Some(format!("`{path}` is in a lower row than {}", own.name)),
    }
}

/// Reports a crate root that does not deny `unsafe` code, and each exception outside [`UNSAFE_FOLDER`].
///
/// The compiler enforces the rest.
pub fn unsafe_violations(path: &str, text: &str) -> Vec<String> {
    let lints = scan(path, text).unsafe_lints;
    let mut violations = Vec::new();
    if path == "lib.rs" && !lints.iter().any(|lint| lint.denies && lint.module.is_empty()) {
        violations.push("the crate root must have `#![deny(unsafe_code)]`".to_owned());
    }
    if lints.iter().any(|lint| !lint.denies && !is_within(&lint.module, UNSAFE_FOLDER)) {
        violations.push(format!("only {UNSAFE_FOLDER}/ may allow `unsafe_code`"));
    }
    violations
}
