//! Runs a command, and asserts how it ends.

use std::process::{Command, Output};

/// Asserts that a command succeeds, and returns its standard output followed by its standard error.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; `tests/run` installs the tools"));
    let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    assert!(status.success(), "{command:?}: {status}\n{text}");
    text
}

/// Asserts that a command fails with a message that holds each of `parts`.
///
/// The exit code must be 1, for the example's own errors, or 2, for clap's. A panic gives 101.
#[track_caller]
pub fn assert_fails(command: &mut Command, parts: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    // Drivers differ in how they quote a name.
    let says = |part: &&str| message.replace('"', "'").contains(&part.replace('"', "'"));
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {}\n{message}", output.status);
    assert!(parts.iter().all(says), "one of {parts:?} is missing from:\n{message}");
}
