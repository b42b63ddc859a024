//! Files, and how they reach each other.

use uniform_glsl::{Driver, Files, Stage, assemble};

use crate::support::{GL330, Sources, fragment, load, scratch, summary};

#[test]
fn names_are_normalised_and_replace_their_namesakes() {
    let mut files = Files::default();
    for (name, normal) in
        [("./a//b.glsl", "a/b.glsl"), (r"a\c\..\b.glsl", "a/b.glsl"), ("a/../../../x", "../../x"), ("/x", "/x")]
    {
        assert_eq!(files.insert(name, name), normal);
    }
    assert_eq!(
        files.iter().collect::<Vec<_>>(),
        [("../../x", "a/../../../x"), ("/x", "/x"), ("a/b.glsl", r"a\c\..\b.glsl")]
    );
}

#[test]
fn an_include_is_relative_to_the_file_that_names_it() {
    let sources = Sources::default()
        .stage(Stage::Fragment, "fx/a.frag", "#include \"..\\lib//b.glsl\" // why\nuniform int a;")
        .file("lib/b.glsl", "\n  #  include\"c.glsl\"\nuniform int b;")
        .file("lib/c.glsl", "uniform int c;");
    assert_eq!(sources.places(), ["lib/c.glsl:1", "lib/b.glsl:3", "fx/a.frag:2"]);
}

#[test]
fn guarded_files_may_include_each_other() {
    for (open, close) in [("#pragma once", ""), ("#ifndef SELF_H\n#define SELF_H", "#endif")] {
        let file =
            |name, other| format!("{open}\n#include \"{other}\"\nuniform int {name};\n{close}").replace("SELF", name);
        let sources = fragment("#include \"x\"\n#include \"y\"").file("x", &file("x", "y")).file("y", &file("y", "x"));
        assert_eq!(sources.summary(), "int y; int x");
        assert!(!sources.text(GL330).contains("#pragma"));
    }
}

#[test]
fn an_unguarded_file_is_read_each_time() {
    let sources =
        fragment("#define N a\n#include \"u\"\n#undef N\n#define N b\n#include \"u\"").file("u", "uniform int N;");
    assert_eq!(sources.summary(), "int a; int b");
}

#[test]
fn a_missing_include_is_an_error_only_where_it_is_active() {
    let sources = fragment("#ifdef X\n#include \"lib/gone.glsl\"\n#endif");
    assert_eq!(
        sources.text(GL330),
        "#version 330 core\n#ifdef X\n#error uniformly took this include to be inactive\n#endif\n"
    );
    assert_eq!(
        sources.define("X", "").error(),
        "a.frag:2: cannot find the include `lib/gone.glsl`; paths start at this file's folder"
    );
    assert!(
        fragment("#include <uniformly/gone.glsl>")
            .error()
            .starts_with("a.frag:1: cannot find the include `<uniformly/gone")
    );
}

#[test]
fn a_missing_stage_is_an_error() {
    let sources = Sources { stages: vec![(Stage::Fragment, "gone.frag".to_owned())], ..Sources::default() };
    assert_eq!(sources.error(), "gone.frag: there is no such file; check the name");
    let root = scratch("missing");
    for name in ["gone.frag", "."] {
        let error = Files::default().load(&root, name).unwrap_err().to_string();
        assert!(error.contains(&format!("cannot read `{}", root.display())), "{error}");
    }
}

#[test]
fn the_library_has_its_own_includes() {
    let include = "#include <uniformly/frame_history.glsl>\n";
    let sources = fragment(&format!("{include}{include}uniform PushHistory h;"));
    assert_eq!(sources.summary(), "PushHistory{mat4 reprojection, vec4 params} h");
}

#[test]
fn the_structs_own_declarations_arrive_once_and_only_at_the_link() {
    let sources = fragment("#include <uniforms>\n#include <uniforms>\nuniform int b;");
    let built = sources.declarations().unwrap();
    assert_eq!((summary(&built).as_str(), built.includes_uniforms()), ("int b", true));
    let driver = Driver { dialect: GL330, defines: &|_| false };
    let linked = assemble(&sources.program(), &driver, "uniform int a;").unwrap();
    assert_eq!((summary(&linked.interface).as_str(), linked.interface.includes_uniforms()), ("int a; int b", true));
    assert_eq!(linked.stages[0].text, "#version 330 core\nuniform highp int a;\nuniform int b;\n");
    assert!(!fragment("#if 0\n#include <uniforms>\n#endif").declarations().unwrap().includes_uniforms());
}

#[test]
fn loading_reaches_every_file_that_any_condition_could() {
    let stage =
        b"#if 0\n#include \"../lib/b\"\n#include \"gone\"\n#endif\n// #include \"../unused\"\n#include <uniforms>";
    let files: [(_, &[u8]); _] =
        [("fx/./a.frag", stage), ("lib/b", b"#include \"c\""), ("lib/c", b"#include \"b\""), ("unused", b"")];
    let sources = load("reach", &files).unwrap();
    assert_eq!(sources.stages[0].1, "fx/a.frag");
    assert_eq!(sources.files.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["fx/a.frag", "lib/b", "lib/c"]);
}

#[test]
fn files_as_people_save_them_read_alike() {
    let stage = "// é\n#version 330\n#define N \\\n 2 /* ü\n */ + 1\n#include \"b\"\nuniform vec2 a[N]; // ñ\n";
    let include = "#ifndef X // à\nuniform int b;\n#endif\n";
    let savers: [fn(&str) -> Vec<u8>; _] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace(' ', "\t").into(),
        |text| text.trim_end().into(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    for save in savers {
        let sources = load("saved", &[("a.frag", &save(stage)), ("b", &save(include))]).unwrap();
        assert_eq!(sources.summary(), "int b; vec2 a[3]");
        assert_eq!(sources.places(), ["b:2", "a.frag:7"]);
        assert_eq!(
            sources.text(GL330).replace('\t', " "),
            "#version 330\n#define N  2   + 1\n#ifndef X\nuniform int b;\n#endif\nuniform vec2 a[N];\n"
        );
    }
}
