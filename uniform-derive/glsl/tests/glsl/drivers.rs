//! Source that asks which driver compiles it.

use uniform_glsl::{Dialect, Driver, assemble};

use crate::support::{ES300, GL330, GL450, assert_summaries, both, fragment, summary};

#[test]
fn a_precision_for_es_leaves_everything_certain() {
    assert_summaries(&[("#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform float a;", "float a")]);
}

#[test]
fn what_only_some_drivers_declare_is_uncertain() {
    for condition in [
        "defined GL_ES",
        "defined GL_core_profile",
        "__VERSION__ >= 400",
        "__VERSION__ == 420",
        "__VERSION__ == 310",
        "defined GL_ARB_a",
        "defined GL_ARB_a && !defined GL_ARB_b && defined GL_ARB_c && defined GL_ES",
        "defined VULKAN",
    ] {
        let text = format!("uniform int a;\n#if {condition}\nuniform int b;\n#endif");
        assert_eq!(fragment(&text).summary(), "int a; int b?", "for {condition}");
    }
}

#[test]
fn what_drivers_declare_differently_is_uncertain() {
    let header = "#ifdef GL_ES\n#define N 2\n#define INIT\n#else\n#define N 4\n#define INIT = 1\n#endif\n";
    let text = format!("{header}uniform int a[N], b INIT, c; struct S {{ int x[N]; }}; uniform S s;");
    assert_eq!(fragment(&text).summary(), "int a[4]?; int b =?; int c; S{int x[4]} s?");
}

#[test]
fn what_every_driver_declares_alike_is_certain() {
    assert_summaries(&[
        ("#if __VERSION__ >= 300\nuniform int a;\n#else\nuniform int b;\n#endif", "int a"),
        (
            "#ifdef GL_ES\nuniform lowp struct S { int x; } s;\n#else\nuniform struct S { int x; } s;\n#endif",
            "S{int x} s",
        ),
    ]);
}

#[test]
fn a_version_line_decides_for_every_stage() {
    let asks = "#if defined GL_ES && __VERSION__ == 300\nuniform int es;\n#endif
                #if __VERSION__ == 330\nuniform int core;\n#endif";
    assert_eq!(both("#version 300 es", asks).summary(), "int es");
    assert_eq!(both("#version 330", asks).summary(), "int core");
    assert_eq!(both("#version 400 compatibility", asks).summary(), "");
}

#[test]
fn a_fault_on_some_drivers_only_is_left_to_the_link() {
    let sources = fragment("uniform int a;\n#ifndef GL_ES\n#include \"gone.glsl\"\n#endif");
    assert_eq!(sources.summary(), "int a?; ...");
    assert!(sources.assemble(ES300).is_ok() && sources.assemble(GL330).is_err());
}

#[test]
fn too_many_kinds_of_driver_leave_everything_to_the_link() {
    let asks =
        |count| (0..count).map(|n| format!("#ifdef GL_EXT_{n}\n#endif\n")).collect::<String>() + "uniform int a;";
    assert_summaries(&[(&asks(6), "int a"), (&asks(7), "int a?; ..."), (&asks(1000), "int a?; ...")]);
}

#[test]
fn the_link_knows_its_driver() {
    let sources = fragment(
        "uniform int v[__VERSION__];\n#if GL_ES\nuniform int es;\n#endif\n#ifdef GL_EXT_a\nuniform int a;\n#endif",
    );
    let linked = |dialect: Dialect, extension: &str| {
        let driver = Driver { dialect, defines: &|question| question.name == extension };
        summary(&assemble(&sources.program(), &driver, "").unwrap().interface)
    };
    assert_eq!(linked(ES300, "GL_EXT_b"), "int v[300]; int es");
    assert_eq!(linked(GL450, "GL_EXT_a"), "int v[450]; int a");
}
