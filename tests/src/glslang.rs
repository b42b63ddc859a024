//! Khronos's reference compiler, which refuses much that Mesa lets through.

use std::{
    io::Write,
    process::{Command, Stdio},
};

/// Asserts that glslang accepts a stage as a driver got it. One that reads `gl_VertexID` is taken as a vertex stage.
#[track_caller]
pub fn assert_valid_glsl(source: &str) {
    let stage = if source.contains("gl_VertexID") { "vert" } else { "frag" };
    let mut glslang = Command::new("glslangValidator");
    glslang.args(["--stdin", "-S", stage]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut glslang = glslang.spawn().expect("glslangValidator is not installed");
    glslang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let verdict = glslang.wait_with_output().unwrap();
    assert!(verdict.status.success(), "{}\n{source}", String::from_utf8_lossy(&verdict.stdout));
}
