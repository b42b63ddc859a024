//! Macros and conditionals.

use crate::support::{GL330, assert_summaries, fragment};

#[test]
fn macros_expand_as_in_c() {
    assert_summaries(&[
        ("#define T vec2\n#define U uniform T\nU a;", "vec2 a"),
        ("#define U(t, n) uniform t n;\nU(int,\n a) U (vec2, b = vec2(1, 2))", "int a; vec2 b ="),
        ("#define N (2)\n#define F() 3\nuniform int a[N], b[F()];", "int a[2]; int b[3]"),
        ("#define F(x) x\nuniform int F, a[F(F(F(2)))];", "int F; int a[2]"),
        ("#define F(x) x + 1\n#define G F\nuniform int a[G(2)];", "int a[3]"),
        ("#define CALL(f, x) f(x)\n#define D(x) x * 2\nuniform int a[CALL(D, 4)];", "int a[8]"),
        ("#define F(p, x) uniform p int x;\nF(, a)", "int a"),
        ("#define a b\nuniform int a;\n#undef a\nuniform int a;", "int b; int a"),
        ("#define N 1\n#define N 1\nuniform int a[N];", "int a[1]"),
        ("#define F(x) x\nuniform int F(\n#if 1\na\n#else\nb\n#endif\n);", "int a"),
    ]);
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    assert_summaries(&[
        ("#define a a\nuniform int a;", "int a"),
        ("#define a b\n#define b a\nuniform int a, b;", "int a; int b"),
        ("#define a a[2]\n#define F(x) x\nuniform int F(F(a));", "int a[2]"),
    ]);
}

#[test]
fn pasting_joins_arguments_before_they_expand() {
    let macros = "#define J(a, b, c) a ## b ## c\n#define E(a, b) J(a, b, )\n#define N 3\n#define xy z\n";
    for (text, expected) in [
        ("uniform J(vec, 2, ) J(u_, N, _x);", "vec2 u_N_x"),
        ("uniform E(vec, N) J(, , a), J(x, , y);", "vec3 a; vec3 z"),
        ("J(uniform in, t, ) b[J(1 <, <, ) 2];", "int b[4]"),
    ] {
        assert_eq!(fragment(&format!("{macros}{text}")).summary(), expected);
    }
}

#[test]
fn conditions_follow_integer_arithmetic() {
    for condition in [
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 7 - 2 - 1 == 4 && 7 / 2 == 3 && 7 % 4 == 3",
        "1 << 2 + 1 == 8 && 0x10 >> 4 == 1 && 010 == 8 && 2u == 2",
        "(6 & 3 | 8 ^ 1) == 11 && ~0 == -1 && -(-1) == +1 && !0 && !!5",
        "1 < 2 && 2 <= 2 && 3 > 2 && 3 >= 3 && 1 != 2 && !(2 < 2) && !(2 > 2)",
        "1 || 0 && 0",
        "1 || 1 / 0",
        "!(0 && 1 / 0)",
        "0 ? 0 : 1",
        "defined ONE && defined(EMPTY) && !defined(NONE) && !NONE && IS_ONE(ONE)",
        "__LINE__ == 4 && __FILE__ == 0 && GL_FRAGMENT_PRECISION_HIGH",
    ] {
        let macros = "#define ONE 1\n#define EMPTY\n#define IS_ONE(x) (x == 1)";
        let text = format!("{macros}\n#if {condition}\nuniform int yes;\n#else\nuniform int no;\n#endif");
        assert_eq!(fragment(&text).summary(), "int yes", "for {condition}");
    }
}

#[test]
fn only_the_first_true_branch_is_read() {
    assert_summaries(&[
        (
            "#if 0\nuniform int a;\n#elif 1\nuniform int b;\n#elif 1\nuniform int c;\n#else\nuniform int d;\n#endif",
            "int b",
        ),
        ("#ifdef X\n#if 1\nuniform int a;\n#else\nuniform int b;\n#endif\n#else\nuniform int c;\n#endif", "int c"),
        (" # ifndef X\n#\n#pragma optimize(off)\nuniform int a;\n\t#endif // X", "int a"),
        ("#if 0\n#error no\n#what\n#if (\né ' \0 }\n#endif\n#define a b\n#endif\nuniform int a;", "int a"),
    ]);
}

#[test]
fn what_follows_a_malformed_directive_is_uncertain() {
    for directive in [
        "#error no",
        "#what",
        "#endif",
        "#else",
        "#if 1 +\n#endif",
        "#if 1 / 0\n#endif",
        "#if 1.5\n#endif",
        "#if 2147483647 + 1\n#endif",
        "#if defined\n#endif",
        "#ifdef\n#endif",
        "#if 1\n#else\n#else\n#endif",
        "#define",
        "#define F(a, a) a",
        "#define F(a",
        "#define N 1\n#define N 2",
        "#define F(a) a\nF(1, 2)",
        "#define F + ## /\n#if F\n#endif",
        "#undef",
        "#include nothing",
        "#line x",
        "#version 100",
    ] {
        let sources = fragment(&format!("uniform int a;\n{directive}\nuniform int b;"));
        assert_eq!(sources.summary(), "int a; int b?; ...", "for {directive}");
        assert!(sources.text(GL330).contains(directive), "the driver must see {directive}");
    }
    assert_summaries(&[("#if 1\nuniform int a;", "int a; ..."), ("#version x\nuniform int a;", "int a; ...")]);
}

#[test]
fn defines_reach_every_condition_and_length() {
    let sources = fragment("#ifdef FLAG\nuniform int a[N];\n#endif");
    assert_eq!(sources.summary(), "");
    assert_eq!(sources.define("FLAG", "").define("N", "(2 + 1)").summary(), "int a[3]");
}

#[test]
fn a_define_cannot_reach_beyond_its_line() {
    assert_eq!(
        fragment("").define("F(x)", "x").error(),
        "<defines>: \"F(x)\" cannot name a define; use letters, digits and underscores"
    );
    for value in ["1\nuniform int a;", "1\r", "1 \\", "1 // x", "1 /*", "\0"] {
        assert!(fragment("").define("N", value).error().contains("cannot be the value of `N`"), "for {value:?}");
    }
}

#[test]
fn line_directives_move_our_places_and_never_reach_the_driver() {
    let sources = fragment(
        "#define N 20\n#line 10\nuniform int a;\n\nuniform int b;\n#line N \"x.glsl\"\nuniform int c;\n#line 5 2\nuniform int d;\n#if 0\n#line 99\n#endif\nuniform int e;",
    );
    assert_eq!(sources.places(), ["a.frag:10", "a.frag:12", "x.glsl:20", "x.glsl:5", "x.glsl:9"]);
    let stage = sources.assemble(GL330).unwrap().stages.remove(0);
    assert!(!stage.text.contains("#line"));
    assert_eq!(stage.place(5).as_deref(), Some("x.glsl:20"));
}
