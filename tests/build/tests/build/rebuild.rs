//! Cargo notices a change to the GLSL alone.

use crate::{fixtures::assert_one_error, scratch::Scratch};

const FRAGMENT: &str = "#include \"lib/outer.glsl\"\nuniform float radius;\n";
const INNER: &str = "uniform float level;\n";

/// A crate that has passed `cargo check`, which has nothing left to do.
fn checked(name: &str) -> Scratch {
    let scratch = Scratch::new(name);
    let code = "#[derive(uniformly::Uniforms)]
        #[shader(fragment = \"blur.frag\")]
        pub struct Blur { pub radius: f32, pub level: f32 }";
    scratch.write("src/lib.rs", code);
    scratch.write("blur.frag", FRAGMENT);
    scratch.write("lib/outer.glsl", "#include \"inner.glsl\"\n");
    scratch.write("lib/inner.glsl", INNER);
    scratch.assert_passes("check");
    let log = scratch.assert_passes("check");
    assert!(!log.contains(&format!("Checking {name}")), "nothing changed, yet:\n{log}");
    scratch
}

#[test]
fn editing_only_the_shader_checks_again() {
    let scratch = checked("edited_shader");
    scratch.write("blur.frag", FRAGMENT.replace("radius", "radii"));
    assert_one_error(&scratch, "check", &["no uniform `radius`", "`radii` (blur.frag:2)"]);
    scratch.write("blur.frag", FRAGMENT);
    scratch.assert_passes("check");
}

#[test]
fn editing_only_a_nested_include_checks_again() {
    let scratch = checked("edited_include");
    scratch.write("lib/inner.glsl", INNER.replace("float", "int"));
    assert_one_error(&scratch, "check", &["`int` in lib/inner.glsl:1"]);
    scratch.write("lib/inner.glsl", INNER);
    scratch.assert_passes("check");
}

#[test]
fn removing_an_include_fails_and_creating_it_passes() {
    let scratch = checked("missing_include");
    std::fs::remove_file(scratch.root().join("lib/inner.glsl")).unwrap();
    assert_one_error(&scratch, "check", &["lib/outer.glsl:1", "inner.glsl"]);
    scratch.write("lib/inner.glsl", INNER);
    scratch.assert_passes("check");
}

#[test]
fn the_dependency_can_be_renamed() {
    let scratch = Scratch::new("renamed");
    let manifest = std::fs::read_to_string(scratch.root().join("Cargo.toml")).unwrap();
    scratch
        .write("Cargo.toml", manifest.replace("uniformly.path", "my-shaders.package = \"uniformly\"\nmy-shaders.path"));
    scratch.write("a.frag", "uniform int mode;");
    let code = "#[derive(my_shaders::Uniforms)] pub enum Mode { Plain }
        #[derive(my_shaders::Uniforms)] #[shader(fragment = \"a.frag\")] pub struct A { pub mode: Mode }
        pub fn reset(shader: &mut my_shaders::Shader<A>) { shader.set_mode(Mode::Plain) }";
    scratch.write("src/lib.rs", code);
    scratch.assert_passes("check");
}
