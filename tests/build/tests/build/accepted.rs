//! Code that must compile.

use crate::{fixtures, scratch::Scratch};

#[test]
fn correct_code_builds_without_a_warning_from_rustc_or_pedantic_clippy() {
    let scratch = Scratch::new("accepted");
    fixtures::copy("accepted", &scratch.root().join("src"));
    fixtures::copy("shaders", &scratch.root().join("shaders"));
    scratch.assert_passes("clippy");
    // Only a build evaluates the checks of generic structs.
    scratch.assert_passes("build");
}

#[test]
fn a_struct_of_200_fields_is_checked_even_when_flattened() {
    let lines = |line: fn(usize) -> String| (0..200).map(line).collect::<String>();
    let fields = lines(|index| format!("#[uniform(range = 0.0..=1.0)] pub parameter_number_{index}: f32,\n"));
    let scratch = Scratch::new("wide");
    scratch.write("wide.frag", lines(|index| format!("uniform float parameter_number_{index};\n")));
    let derive = "#[derive(uniformly::Uniforms)] #[shader(fragment = \"wide.frag\")]";
    let code = format!(
        "#![deny(warnings)]
        {derive} pub struct Wide {{ {fields} }}
        {derive} pub struct Flat {{ #[uniform(flatten)] pub wide: Wide }}"
    );
    scratch.write("src/lib.rs", code);
    scratch.assert_passes("check");
}
