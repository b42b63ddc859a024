//! A crate in a temporary folder that uses `uniformly` as a user's would.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use tempfile::TempDir;

pub struct Scratch(TempDir);

impl Scratch {
    /// All scratch crates share their built dependencies, so each needs a `name` of its own.
    pub fn new(name: &str) -> Self {
        let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
        let workspace = folders.find(|folder| folder.join("Cargo.lock").exists()).unwrap();
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n\
             [dependencies]\nuniformly.path = {:?}\n\
             [profile.dev]\ndebug = false\n\
             [workspace]\n",
            workspace.join("runtime")
        );
        let this = Self(TempDir::new().unwrap());
        this.write("Cargo.toml", manifest);
        this.write("Cargo.lock", fs::read(workspace.join("Cargo.lock")).unwrap());
        this
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// What cargo printed, one line a diagnostic: `Ok` if it passed.
    pub fn cargo(&self, subcommand: &str) -> Result<String, String> {
        let Output { status, stderr, .. } = Command::new(env!("CARGO"))
            .args([subcommand, "--offline", "--color=never", "--message-format=short"])
            .current_dir(self.root())
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch"))
            .env("CARGO_INCREMENTAL", "0")
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&stderr).into_owned();
        if status.success() { Ok(log) } else { Err(log) }
    }

    #[track_caller]
    pub fn assert_passes(&self, subcommand: &str) -> String {
        self.cargo(subcommand).unwrap_or_else(|log| panic!("`cargo {subcommand}` failed:\n{log}"))
    }
}
