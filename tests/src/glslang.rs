//! Checks GLSL with Khronos's reference compiler, which refuses much that Mesa accepts.

use std::{
    io::Write,
    process::{Command, Stdio},
};

/// Asserts that glslang accepts the text of one stage. The built-in variables that it reads tell which stage it is.
#[track_caller]
pub fn assert_valid_glsl(source: &str) {
    let stages = [("gl_VertexID", "vert"), ("gl_WorkGroupID", "comp")];
    let stage = stages.into_iter().find(|(variable, _)| source.contains(variable)).map_or("frag", |(_, stage)| stage);
    let mut glslang = Command::new("glslangValidator");
    glslang.args(["--stdin", "-S", stage]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut glslang = glslang.spawn().expect("`tests/run` installs glslangValidator");
    glslang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let verdict = glslang.wait_with_output().unwrap();
    assert!(verdict.status.success(), "{}\n{source}", String::from_utf8_lossy(&verdict.stdout));
}
