//! Tells Mesa, through its environment, to lack something. That needs a process of its own.

use std::process::Command;

use crate::assert_says;

/// Runs the calling test again in a process with `environment`, and there runs `test`.
pub fn with_environment(environment: &[(&str, &str)], test: impl FnOnce()) {
    if std::env::var_os("UNIFORMLY_INNER_TEST").is_some() {
        return test();
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]).env("UNIFORMLY_INNER_TEST", "1");
    let output =
        command.env("__EGL_VENDOR_LIBRARY_FILENAMES", MESA).envs(environment.iter().copied()).output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stdout), &["test result: ok. 1 passed"]);
}

const MESA: &str = "/usr/share/glvnd/egl_vendor.d/50_mesa.json";
