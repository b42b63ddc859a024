//! Finds transitions in the npm package gl-transitions, which `examples/run` installs under `tests/node_modules`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("tests/node_modules/gl-transitions/transitions")
}

/// The names of the package's transitions, in alphabetical order.
pub fn names() -> Result<Vec<String>> {
    let folder = folder();
    let entries = folder.read_dir().with_context(|| {
        format!("gl-transitions is not in {}; `examples/run transition` or `tests/run` installs it", folder.display())
    })?;
    let mut names = Vec::new();
    for entry in entries {
        if let Some(name) = entry?.file_name().to_string_lossy().strip_suffix(".glsl") {
            names.push(name.to_owned());
        }
    }
    names.sort_by_key(|name| (name.to_lowercase(), name.clone()));
    Ok(names)
}

/// Returns the path of the transition `name`. The error for an unknown name suggests the three nearest.
pub fn find(name: &str) -> Result<PathBuf> {
    let mut names = names()?;
    if !names.iter().any(|known| known == name) {
        let similarity = |known: &str| strsim::jaro_winkler(&name.to_lowercase(), &known.to_lowercase());
        names.sort_by(|a, b| similarity(b).total_cmp(&similarity(a)));
        names.truncate(3);
        bail!(
            "no transition is named `{name}`; the nearest are {}. `--list` shows all, and photos go after the name",
            names.join(", ")
        );
    }
    Ok(folder().join(format!("{name}.glsl")))
}
