//! Checks GLSL with Khronos's reference compiler, which refuses much that Mesa accepts.

use std::{
    io::Write,
    process::{Command, Stdio},
};

/// Asserts that glslang accepts the text of one stage. Text that reads `gl_VertexID` is taken to be a vertex stage.
#[track_caller]
pub fn assert_valid_glsl(source: &str) {
    let stage = if source.contains("gl_VertexID") { "vert" } else { "frag" };
    let mut glslang = Command::new("glslangValidator");
    glslang.args(["--stdin", "-S", stage]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut glslang = glslang.spawn().expect("`tests/run` installs glslangValidator");
    glslang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let verdict = glslang.wait_with_output().unwrap();
    assert!(verdict.status.success(), "{}\n{source}", String::from_utf8_lossy(&verdict.stdout));
}
