//! Source that would take too long, or too much stack.

use std::time::Instant;

use uniform_glsl::limits::{DECLARATIONS, FILE_BYTES, INCLUDE_DEPTH, INCLUDES, NESTING, STEPS};

use crate::support::{GL330, Sources, fragment, load, summary};

/// Both readers refuse `sources`. The limits count work and not time, so the time is only shown.
#[track_caller]
fn assert_refused(sources: &Sources, reason: &str) {
    let start = Instant::now();
    let error = sources.error();
    let time = start.elapsed();
    assert!(error.contains(reason), "{error}");
    assert_eq!(sources.assemble(GL330).unwrap_err().to_string(), error);
    println!("{time:>8.1?} {} ({reason})", std::panic::Location::caller());
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[test]
fn an_include_cycle_is_refused_with_its_chain() {
    let sources = fragment("#include \"x\"").file("x", "#include \"y\"").file("y", "\n#include \"x\"");
    assert_refused(&sources, "y:2: the includes form a cycle: x -> y -> x; add `#pragma once`");
    assert_refused(&fragment("#include \"a.frag\""), "cycle: a.frag -> a.frag;");
}

#[test]
fn includes_that_nest_or_multiply_are_refused() {
    let chain = |depth: usize, fan: usize| {
        let file =
            |sources: Sources, n: usize| sources.file(&n.to_string(), &format!("#include \"{}\"\n", n + 1).repeat(fan));
        (1..depth).fold(fragment("#include \"1\""), file).file(&depth.to_string(), "uniform int a;")
    };
    assert_eq!(chain(INCLUDE_DEPTH, 1).summary(), "int a");
    assert_refused(&chain(INCLUDE_DEPTH + 1, 1), "more than 64 nested includes");
    assert_refused(&chain(40, 2), "more than 10000 includes");
    assert_refused(&fragment(&"#include \"x\"\n".repeat(999)).file("x", &"#\n".repeat(9999)), "steps");
}

#[test]
fn a_macro_that_doubles_forty_times_is_refused() {
    let doubling = lines(40, |n| format!("#define M{} M{n} M{n}", n + 1));
    for seed in ["x", "", &"x".repeat(1000)] {
        for usage in ["M40", "#define F(x) x\nF(M40)", "#if M40\n#endif"] {
            assert_refused(&fragment(&format!("#define M0 {seed}\n{doubling}{usage}")), "steps of preprocessing");
        }
    }
    assert_refused(&fragment(&format!("#define D(x) x x\n{}", nest("D(", "x", ")", 40))), "steps of preprocessing");
    let pasting = "#define P(x) x ## x\n#define D(x) P(x)";
    assert_refused(&fragment(&format!("{pasting}\n{}", nest("D(", "x", ")", 40))), "bytes in one token");
}

#[test]
fn a_macro_that_doubles_is_not_tried_again_for_every_driver() {
    let asks = lines(6, |n| format!("#ifdef GL_EXT_{n}\n#endif"));
    assert_refused(&fragment(&format!("{asks}#define D(x) x x\n{}", nest("D(", "x", ")", 40))), "steps");
}

#[test]
fn source_too_long_to_read_for_every_driver_is_left_to_the_link() {
    let sources =
        fragment(&format!("#ifdef GL_ES\n#endif\nuniform int a; void main() {{ {} }}", ";".repeat(STEPS / 2)));
    assert_eq!(sources.summary(), "int a?; ...");
    assert_eq!(summary(&sources.assemble(GL330).unwrap().interface), "int a");
}

#[test]
fn ten_thousand_levels_of_anything_are_refused() {
    let deep = |open, inside, close| nest(open, inside, close, 10_000);
    for (text, reason) in [
        (deep("(", "", ")"), "a.frag:1: more than 128 nested brackets; nest them less deeply"),
        (deep("[", "", ""), "nested brackets"),
        (format!("void main() {}", deep("{", "", "}")), "nested brackets"),
        (deep("struct S {", "int x;", "} s;"), "nested brackets"),
        (format!("#if {}", deep("(", "1", ")")), "nested brackets and operators"),
        (format!("#if {}", deep("!", "1", "")), "nested brackets and operators"),
        (format!("uniform int a[{}];", deep("1 ? 1 : ", "1", "")), "nested brackets and operators"),
        (format!("uniform int a{};", deep("[1]", "", "")), "array dimensions"),
        (deep("#if 1\n", "", "#endif\n"), "nested conditionals"),
        (deep("#if 0\n", "", "#endif\n"), "nested conditionals"),
        (format!("#define F(x) x\n{}", deep("F(", "1", ")")), "steps"),
        (
            format!("#define F(x) x\n{}F(M0)", lines(10_000, |n| format!("#define M{n} F(M{})", n + 1))),
            "macro arguments",
        ),
        (lines(10_000, |n| format!("struct S{} {{ S{n} s; }};", n + 1)), "nested structs"),
    ] {
        assert_refused(&fragment(&text), reason);
    }
}

#[test]
fn the_deepest_source_that_is_allowed_fits_a_small_stack() {
    let condition = nest("1 || 1 && 1 | 1 ^ 1 & 1 == 1 < 1 << 1 + 1 * (", &nest("F(", "1", ")", NESTING), ")", NESTING);
    let declaration = nest("struct {", &format!("int x[{}];", nest("- ", "1", "", NESTING)), "} s;", NESTING - 1);
    let text = format!("#define F(x) x\n#if {condition}\nuniform {declaration}\n#endif");
    let file = |sources: Sources, n: usize| sources.file(&n.to_string(), &format!("#include \"{}\"", n + 1));
    let sources = (1..INCLUDE_DEPTH).fold(fragment("#include \"1\""), file).file(&INCLUDE_DEPTH.to_string(), &text);
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(move || sources.summary()).unwrap();
    assert_eq!(thread.join().unwrap(), nest("struct{", "int x[1]", "} s", NESTING - 1));
}

#[test]
fn a_long_chain_of_macros_needs_no_stack() {
    let chain = lines(20_000, |n| format!("#define M{n} M{}", n + 1));
    assert_eq!(fragment(&format!("{chain}uniform int M0;")).summary(), "int M20000");
}

#[test]
fn too_many_declarations_are_refused() {
    let uniforms = |count| fragment(&lines(count, |n| format!("uniform int u{n};")));
    assert_eq!(uniforms(DECLARATIONS).places().len(), DECLARATIONS);
    assert_refused(&uniforms(DECLARATIONS + 1), "a.frag:10001: more than 10000 uniforms and members");
}

#[test]
fn too_much_text_is_refused() {
    let full = " ".repeat(FILE_BYTES);
    assert_eq!(fragment(&full).summary(), "");
    assert_refused(&fragment(&format!("{full} ")), "a.frag: more than 1048576 bytes in one file");
    assert_refused(&fragment(&"a ".repeat(FILE_BYTES / 2)), "steps");
    assert_refused(&fragment(&"a\n".repeat(FILE_BYTES / 2)), "steps");
    assert_refused(&fragment(&"a".repeat(1025)), "more than 1024 bytes in one token");
    let includes = fragment(&lines(4, |n| format!("#include \"{n}\"")));
    assert_refused(&(0..4).fold(includes, |sources, n| sources.file(&n.to_string(), &full)), "bytes in all files");
}

#[test]
fn loading_keeps_the_same_limits() {
    let error = |files: &[(&str, &[u8])]| load("limits", files).err().unwrap().to_string();
    let full = vec![b' '; FILE_BYTES];
    let includes = |count| lines(count, |n| format!("#include \"{n}\""));
    assert!(error(&[("a", &vec![b' '; FILE_BYTES + 1])]).contains("bytes in one file"));
    assert!(error(&[("a", includes(INCLUDES).as_bytes())]).contains("more than 10000 includes"));
    let four = includes(4);
    assert!(
        error(&[("a", four.as_bytes()), ("0", &full), ("1", &full), ("2", &full), ("3", &full)]).contains("all files")
    );
}
