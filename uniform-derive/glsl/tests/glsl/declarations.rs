//! What the scanner finds.

use uniform_glsl::{Interface, Stage, is_identifier};

use crate::support::{GL330, Sources, assert_summaries, both, fragment, summary};

#[test]
fn loose_uniforms_are_found_in_every_spelling() {
    assert_summaries(&[
        ("", ""),
        ("uniform float a;", "float a"),
        ("highp uniform vec2 a, b[2], c;", "vec2 a; vec2 b[2]; vec2 c"),
        ("uniform layout(location = 1) lowp usampler2DArray a;", "usampler2DArray a"),
        ("layout(rgba8, binding = 0) writeonly uniform image2D a;", "image2D a"),
        ("uniform mat2x2 a; uniform mat2x3 b; uniform dmat4x4 c;", "mat2 a; mat2x3 b; dmat4 c"),
        ("uniform float[3] a, b[2]; uniform int c[3][2];", "float a[3]; float b[2][3]; int c[3][2]"),
        ("uniform vec2 a = vec2(1.0, 2e-1), b;", "vec2 a =; vec2 b"),
    ]);
}

#[test]
fn what_is_no_uniform_is_passed_over() {
    assert_summaries(&[(
        "precision highp float; in vec2 uv; layout(location = 0) out vec4 color; layout(local_size_x = 8) in;
         invariant gl_Position, uv; in Data { flat int id; } data[]; const vec2 k[2] = { vec2(0), vec2(1) };
         float[2] f(in float x); shared float tile[64]; void main() { struct L { int a; }; { f(1.0); } };
         subroutine vec4 Mix(float x); subroutine(Mix) vec4 red(float x) { return vec4(x); } subroutine uniform Mix m;
         uniform float a;",
        "float a",
    )]);
}

#[test]
fn array_lengths_come_from_literals_macros_and_constants() {
    assert_summaries(&[
        ("uniform float a[0x10], b[010], c[3u];", "float a[16]; float b[8]; float c[3]"),
        ("#define N 1 + 2\nuniform float a[N * 2], b[(N) * 2];", "float a[5]; float b[6]"),
        ("const int lo = -2, hi = lo + 4; uniform float a[hi - lo + 1];", "float a[5]"),
        ("const highp uint n = 2u; uniform float a[int(n) << 1], b[n > 1u ? 7 : 8];", "float a[4]; float b[7]"),
        ("uniform float a[];", "float a[]"),
    ]);
}

#[test]
fn a_length_that_needs_a_compiler_is_unknown() {
    for length in
        ["max(1, 2)", "gl_MaxDrawBuffers", "int(2.5)", "int(f / 2 * 2)", "s", "v", "(~0u >> 28) + 5u", "1 / 0", "0"]
    {
        let text = format!(
            "const float f = 5; int v = 2; layout(constant_id = 0) const int s = 2; uniform float a[{length}];"
        );
        assert_eq!(fragment(&text).summary(), "float a[?]", "for {length}");
    }
}

#[test]
fn an_initializer_sizes_its_array() {
    assert_summaries(&[
        ("uniform vec2 a[] = vec2[](vec2(1, 2), vec2(3, 4), vec2(0));", "vec2 a[3] ="),
        ("uniform float[] a = { 1.0, 2.0, }, b = float[1](1.0);", "float a[2] =; float b[1] ="),
        ("uniform float a[] = other, b[] = f(1, 2);", "float a[?] =; float b[?] ="),
        ("uniform float a[][] = float[][](float[](1.0), float[](2.0));", "float a[2][?] ="),
    ]);
}

#[test]
fn structs_may_be_named_nested_or_inline() {
    assert_summaries(&[
        ("struct A { float x, y[2]; }; struct B { A a[3]; }; uniform B b;", "B{A{float x, float y[2]} a[3]} b"),
        ("uniform struct A { int x; } a, b[2]; uniform A c;", "A{int x} a; A{int x} b[2]; A{int x} c"),
        ("uniform struct { struct I { int x; } i; } a;", "struct{I{int x} i} a"),
        ("struct Unused { int x; } global;", ""),
    ]);
}

#[test]
fn uses_of_a_struct_share_its_members() {
    let levels: String = (1..100).map(|n| format!("struct S{n} {{ S{0} a; S{0} b; }};", n - 1)).collect();
    let text = format!("struct Unused {{ int x; }}; struct S0 {{ int x; }}; {levels} uniform S99 s;");
    let interface = both(&text, &text).declarations().unwrap();
    interface.with_table(|table| {
        assert_eq!((table.uniforms, table.variables.len()), (1, 1 + 99 * 2 + 1));
        assert!(table.variables[0].certain);
    });
}

#[test]
fn blocks_go_by_their_instance_name_or_else_their_block_name() {
    assert_summaries(&[
        ("layout(std140) uniform B { vec3 a; };", "uniform Std140 B{vec3 a} B"),
        ("uniform B { vec3 a; } b[2];", "uniform Driver B{vec3 a} b[2]"),
        ("readonly layout(std430) buffer B { int n; float a[]; } b;", "buffer Std430 B{int n, float a[]} b"),
    ]);
}

#[test]
fn a_block_has_the_packing_that_its_layouts_add_up_to() {
    for (text, expected) in [
        ("layout(std140) uniform; uniform B { mat4 m; };", "uniform Std140"),
        ("layout(std140) uniform; buffer B { mat4 m; };", "buffer Driver"),
        ("layout(std430) buffer; layout(packed) buffer B { mat4 m; };", "buffer Driver"),
        ("layout(shared) layout(STD140) uniform B { mat4 m; };", "uniform Std140"),
        ("layout(std140, row_major) uniform B { vec4 v; };", "uniform Std140"),
        ("layout(std140, row_major) uniform B { layout(column_major) mat4 m; };", "uniform Std140"),
        ("layout(std140, row_major) uniform B { mat4 m; };", "uniform RowMajor"),
        ("layout(std140) uniform B { layout(row_major) mat2x3 m[2]; };", "uniform RowMajor"),
        ("layout(row_major) uniform; layout(std140) uniform; uniform B { mat4 m; };", "uniform RowMajor"),
        ("struct S { mat4 m; }; layout(std140, row_major) uniform B { S s; };", "uniform RowMajor"),
        ("struct material { int i; }; layout(std140, row_major) uniform B { material s; };", "uniform Std140"),
        ("layout(std140) uniform B { layout(offset = 32) float a; };", "uniform Explicit"),
        ("layout(std140, align = 32) uniform B { float a; };", "uniform Explicit"),
    ] {
        assert_eq!(fragment(text).summary().split(" B{").next(), Some(expected), "for {text}");
    }
}

#[test]
fn newer_keywords_are_ordinary_names_in_old_source() {
    assert_summaries(&[
        ("#version 330\nuniform sampler2D buffer; uniform float sample;", "sampler2D buffer; float sample"),
        ("#version 330\nfloat buffer; vec4 buffer(int a) { return vec4(0); }", ""),
        ("#version 330\nstruct buffer { int a; }; buffer x; uniform buffer y;", "buffer{int a} y"),
    ]);
}

#[test]
fn malformed_source_is_left_to_the_driver() {
    assert_summaries(&[
        ("uniform float a; uniform float b", "float a; float b?; ..."),
        ("uniform PRECISE vec2 a; uniform int b;", "PRECISE vec2?; int b; ..."),
        ("DECLARE(a); uniform int b;", "int b; ..."),
        ("uniform int a; void main() { uniform int b;", "int a; ..."),
        ("uniform int a; void main() { ) } uniform int b;", "int a; ..."),
        ("uniform int a; } uniform int b;", "int a; ..."),
        ("uniform float café; uniform int \0; uniform int b;", "float caf?; int b; ..."),
        ("uniform int a; /* uniform int b;", "int a; ..."),
        ("uniform Missing a; struct S { Missing m; }; uniform S s;", "Missing a?; S{Missing m?} s?"),
    ]);
}

#[test]
fn a_uniform_of_two_stages_is_listed_once() {
    let shared = "struct S { int x; }; uniform S s;";
    assert_eq!(both(shared, shared).summary(), "S{int x} s");
    assert_eq!(both("uniform int a, b;", "uniform int c, a = 1;").summary(), "int a =; int b; int c");
    assert_eq!(both("uniform B { int x; };", "uniform B { int x; } b;").summary(), "uniform Driver B{int x} b");
}

#[test]
fn a_uniform_on_which_the_stages_disagree_is_uncertain() {
    assert_eq!(both("uniform int a, b[2];", "uniform float a; uniform int b[3];").summary(), "int a?; int b[2]?");
    assert_eq!(both("uniform struct S { int x; } s;", "uniform struct S { uint x; } s;").summary(), "S{int x} s?");
}

#[test]
fn each_stage_also_has_an_interface_of_its_own() {
    let assembled = both("uniform int a;", "uniform int b;").assemble(GL330).unwrap();
    let stages: Vec<_> = assembled.stages.iter().map(|stage| (stage.stage, summary(&stage.interface))).collect();
    assert_eq!(stages, [(Stage::Vertex, "int a".to_owned()), (Stage::Fragment, "int b".to_owned())]);
    assert_eq!(summary(&assembled.interface), "int a; int b");
}

#[test]
fn a_variable_has_the_place_of_its_name() {
    let text =
        "#define U(name) uniform int name;\n/* one\n two */ uniform\nint a,\n  b;\nU(c)\nuniform B {\nint d;\n} e;";
    assert_eq!(fragment(text).places(), ["a.frag:4", "a.frag:5", "a.frag:6", "a.frag:9", "a.frag:8"]);
}

#[test]
fn the_origin_names_the_stages_that_the_user_wrote() {
    let origin = |sources: Sources| sources.declarations().unwrap().with_table(|table| table.origin.to_owned());
    let ours = || Sources::default().stage(Stage::Vertex, "<built-in>", "");
    assert_eq!(origin(both("", "")), "a.vert` or `a.frag");
    assert_eq!(origin(ours().stage(Stage::Fragment, "a.frag", "")), "a.frag");
    assert_eq!(origin(ours()), "<built-in>");
}

#[test]
fn an_interface_crosses_threads() {
    fn assert_shareable<T: Send + Sync + Clone>() {}
    assert_shareable::<Interface>();
}

#[test]
fn an_identifier_is_one_ascii_word() {
    assert!(["a", "_1", "uTime"].into_iter().all(is_identifier));
    assert!(!["", "1a", "a b", " a", "a ", "a.b", "é", "a\n"].into_iter().any(is_identifier));
}
