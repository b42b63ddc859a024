//! Mistakes that `cargo check` finds.

use std::{fs, path::Path, process::Command};

use crate::{fixtures, scratch::Scratch};

#[test]
fn each_mistake_is_one_error_on_the_users_token() {
    // Shader paths start at the manifest, and trybuild writes one of its own under the target folder.
    let metadata = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let target = Path::new(metadata["target_directory"].as_str().unwrap());
    let shaders = target.join("tests/trybuild").join(env!("CARGO_PKG_NAME")).join("shaders");
    if shaders.exists() {
        fs::remove_dir_all(&shaders).unwrap();
    }
    fixtures::copy("shaders", &shaders);

    trybuild::TestCases::new().compile_fail("refused/*.rs");
}

// A snapshot of this would list the private fields of `Gl`.
#[test]
fn a_context_cannot_move_to_another_thread() {
    let scratch = Scratch::new("send");
    scratch.write("src/lib.rs", "pub fn send(gl: uniformly::Gl) { std::thread::spawn(move || drop(gl)); }");
    let log = scratch.cargo("check").unwrap_err();
    assert!(log.contains("cannot be sent between threads safely"), "{log}");
}
