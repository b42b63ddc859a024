//! The text that a driver gets.

use std::fs;
use std::process::Command;

use uniform_glsl::Dialect;

use crate::oracle::run;
use crate::support::{ES300, GL330, GL450, both, fragment, scratch};

#[test]
fn the_version_comes_first_and_then_the_defines() {
    let sources = fragment("/* licence */\n\n #version 410\n#ifdef A\nint a = B; // why\n#endif")
        .define("A", "")
        .define("B", "2");
    assert_eq!(sources.text(ES300), "#version 410\n#define A\n#define B 2\n#ifdef A\nint a = B;\n#endif\n");
}

#[test]
fn a_stage_without_a_version_takes_another_stages_or_the_drivers() {
    assert_eq!(both("#version 400", "").text(GL330), "#version 400\n");
    assert_eq!(both("#version 400", "#version 410").text(GL330), "#version 410\n");
    assert_eq!(fragment("").text(GL450), "#version 450 core\n");
    assert_eq!(fragment("").text(ES300), "#version 300 es\n");
}

#[test]
fn the_version_may_come_from_an_include() {
    let sources = fragment("#include \"h\"\nint a;").file("h", "#pragma once\n#version 410 core\nint h;");
    assert_eq!(sources.text(GL330), "#version 410 core\nint h;\nint a;\n");
}

#[test]
fn the_driver_is_not_asked_for_includes() {
    let text = "#extension GL_GOOGLE_include_directive : require\n#extension GL_ARB_shading_language_include:enable\n#extension GL_EXT_a : enable";
    assert_eq!(fragment(text).text(GL330), "#version 330 core\n#extension GL_EXT_a : enable\n");
}

#[test]
fn comments_end_where_a_compiler_ends_them() {
    let text = "a/**/b /*/ x */ c // /* x\nd // x \\\n x\ne /\\\n* x *\\\n/ f\n#error \" // x\ng /* x";
    assert_eq!(
        fragment(text).text(GL330),
        "#version 330 core\na b   c\nd\ne   f\n#error \"\ng\n#error unterminated comment\n"
    );
}

#[test]
fn precisions_follow_extensions_and_stand_outside_conditionals() {
    for expected in [
        "HERE\nint a;",
        "#ifdef GL_EXT_a\n#extension GL_EXT_a : enable\n#endif\n#define A\nHERE\nint a;",
        "#extension GL_EXT_a : enable\nHERE\n#ifndef GUARD\n#if 1\nint a;\n#endif\n#endif",
        "#if 0\nint a;\n#endif\n#extension GL_EXT_a : enable\nHERE\nint b;",
        "HERE\n#ifdef GL_ES\nprecision mediump float;\n#endif",
        // No point outside a conditional follows the extension.
        "#ifndef GUARD\n#extension GL_EXT_a : enable\nHERE\nint a;\n#endif",
    ] {
        let text = fragment(&expected.replace("HERE\n", "")).text(ES300);
        let lines =
            text.lines().skip(1).map(|line| if line.starts_with("precision highp float;") { "HERE" } else { line });
        assert_eq!(lines.collect::<Vec<_>>().join("\n"), expected);
    }
    assert!(!fragment("#version 330\nint a;").text(ES300).contains("precision"));
}

#[test]
fn every_es_version_accepts_its_precisions_and_links_a_uniform_of_both_stages() {
    let folder = scratch("precisions");
    for (version, statements) in [(100, 4), (300, 17), (310, 32), (320, 48)] {
        let text = "uniform float f; uniform int i; void main() { f + float(i); }";
        let stages = both(text, text).assemble(Dialect { version, es: true }).unwrap().stages;
        assert_eq!(stages[1].text.matches("precision highp ").count(), statements);
        fs::write(folder.join("a.vert"), &stages[0].text).unwrap();
        fs::write(folder.join("a.frag"), &stages[1].text).unwrap();
        run(Command::new("glslangValidator").current_dir(&folder).args(["-l", "a.vert", "a.frag"]));
    }
}

#[test]
fn a_line_of_the_text_leads_back_to_its_file_and_line() {
    let sources = fragment("\n#include \"b\"\nint a;").file("b", "/* one\ntwo */\nwrong").define("A", "");
    let stage = sources.assemble(ES300).unwrap().stages.remove(0);
    assert_eq!(stage.text.lines().nth(3), Some("wrong"));
    let places: Vec<_> = (0..=6).map(|line| stage.place(line).unwrap_or_default()).collect();
    assert_eq!(places, ["", "", "", "", "b:3", "a.frag:3", ""]);
}

fn bindings(vertex: &str, fragment: &str) -> String {
    let bindings = both(vertex, fragment).assemble(GL450).unwrap().storage_bindings;
    bindings.iter().map(|(name, binding)| format!("{name}={binding}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_binding_is_written_before_the_buffer_keyword() {
    let text = "layout(std430) readonly buffer A { int a; }; /* é */ buffer B { int b; };\nlayout(binding = 0) buffer C { int c; };";
    assert_eq!(
        fragment(text).text(GL450),
        "#version 450 core\nlayout(std430) readonly layout(binding = 1) buffer A { int a; };   layout(binding = 2) buffer B { int b; };\n\
         layout(binding = 0) buffer C { int c; };\n"
    );
}

#[test]
fn storage_blocks_get_bindings_that_no_other_has() {
    let text = "buffer A { int x; } a[2]; layout(binding = 1 + 2) buffer B { int x; } b[2]; buffer C { int x; } c[2]; buffer D { int x; } d;";
    assert_eq!(bindings("", text), "A=0 B=3 C=5 D=7");
}

#[test]
fn a_storage_block_has_one_binding_in_all_stages() {
    let a = "buffer A { int a; };";
    let b = "buffer B { int b; };";
    assert_eq!(bindings(&format!("{a}{b}"), b), "A=0 B=1");
    assert!(both(&format!("{a}{b}"), b).text(GL450).contains("layout(binding = 1) buffer B"));
    let stated = both(a, &format!("layout(binding = 4) {a}")).assemble(GL450).unwrap();
    assert!(stated.stages[0].text.contains("layout(binding = 4) buffer A"));
}

#[test]
fn a_binding_that_we_can_neither_read_nor_write_is_not_listed() {
    let text = "#define B buffer\n#define F(x) x\nB A { int a; }; F(buffer) C { int c; };
                layout(binding = max(1, 2)) buffer D { int d; }; layout(binding = 5) B E { int e; };";
    assert_eq!(bindings("buffer A { int a; };", text), "E=5");
}

#[test]
fn two_storage_blocks_cannot_share_a_binding() {
    let sources = both("layout(binding = 1) buffer A { int x; } a[2];", "\nlayout(binding = 2) buffer B { int x; };");
    assert_eq!(
        sources.assemble(GL450).unwrap_err().to_string(),
        "a.frag:2: the storage blocks `B` and `A` (a.vert:1) share binding 2; change or remove one `binding`"
    );
}
