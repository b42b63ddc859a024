//! A declaration that is far too large is refused before a compiler sees it.

use uniformly::{
    Setting, Values,
    glam::Vec4,
    reflect::Declaration,
    schema::{Form, Numeric, Scalar, Type},
};
use uniformly_tests::{recorder::record, *};

#[test]
fn a_huge_declaration_is_refused_with_the_number_and_the_limit() {
    let doubling: String = (0..100).map(|n| format!("struct S{} {{ S{n} a, b; }};", n + 1)).collect();
    let doubling = format!("struct S0 {{ float x; }}; {doubling} uniform S100 s;");
    let cases = [
        ("uniform float a[2000000000];", "2000000000"),
        ("uniform sampler2D a[2000000000];", "2000000000"),
        ("const int N = 50000; uniform float a[N][N - 10000];", "2000000000"),
        ("struct S { sampler2D a[1000]; }; uniform S s[2000000];", "2000000000"),
        ("struct S { float a[1000]; }; uniform S s[2000000];", "2000000000"),
        ("layout(std140) uniform B { vec4 a[2000000000]; };", "32000000000"),
        ("layout(std140) uniform B { vec4 a; } b[2000000000];", "2000000000"),
        ("uniform float a[]; float last() { return a[1999999999]; }", "2000000000"),
        ("float a[2000000000];", "2000000000"),
        ("struct S { float a[1000]; }; void f() { if (true) { const int N = 2000000; S one, s[N]; } }", "2000000000"),
        (&doubling, "18446744073709551615"),
    ];
    on_each_api(|gpu| {
        for (declarations, number) in cases {
            let mut error = String::new();
            let calls = record(|| error = draw_error(gpu, &mut shader(Values::new(), declarations, "vec4(1)")));
            assert_says(&error, &["<fragment>", number]);
            assert!(error.contains("this device allows ") || error.contains("the limit is 1048576"), "{error}");
            assert_eq!(calls.count("glCompileShader"), 0, "{declarations}");
        }
    });
}

#[test]
fn declaring_a_value_of_a_huge_type_costs_nothing() {
    let huge = Type::Numeric(Numeric::vector(Scalar::Float, 1)).array(Some(2_000_000_000)).unwrap();
    assert_eq!(Setting::initial(&huge, &Form::Plain, None), Setting::List(Vec::new()));
    on_each_api(|gpu| {
        let mut values = Values::new();
        values.declare("a", Declaration::new(huge).optional(true)).unwrap();
        let mut included = shader(values.clone(), "#include <uniforms>", "vec4(a[int(uv.x)])");
        assert_says(draw_error(gpu, &mut included), &["2000000000", "this device allows "]);
        assert_eq!(pixel(gpu, &mut shader(values, "", "vec4(1)")), Vec4::ONE);
    });
}

#[test]
fn a_declaration_that_is_past_a_limit_but_unused_still_links() {
    let unused = "uniform vec4 table[20000]; uniform sampler2D maps[500];";
    on_each_api(|gpu| assert_eq!(pixel(gpu, &mut shader(Values::new(), unused, "vec4(1)")), Vec4::ONE));
}
