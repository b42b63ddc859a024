//! GLSL that OpenGL takes and glslang does not, or not as it is: it means the same, or its error says why.

use uniformly::{
    Gl, Gpu, Shader, Source, Stage, Values,
    glam::{Vec4, vec4},
};
use uniformly_tests::*;

/// A program whose vertex stage declares `outputs` and runs `body`, and whose colour is `expression`.
fn program(version: &str, [outputs, body]: [&str; 2], declarations: &str, expression: &str) -> Shader<Values> {
    let vertex = format!(
        "#version {version}\n{outputs}\nvoid main() {{ {body}
        gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }}"
    );
    let fragment = format!(
        "#version {version}\nprecision mediump float;\n{declarations}\nout vec4 color; void main() {{ color = {expression}; }}"
    );
    Shader::with_source(Values::new(), Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex))
}

const PLAIN: [&str; 2] = [""; 2];

#[test]
fn it_means_what_it_means_on_opengl() {
    let cases = [
        (
            "450",
            [
                "out Pair { layout(location = 3) float a; layout(location = 0) float b; } pair; out float c;",
                "pair.a = 1.0; pair.b = 2.0; c = 3.0;",
            ],
            "in Pair { layout(location = 3) float a; layout(location = 0) float b; } pair; in float c;",
            "round(vec4(pair.a, pair.b, c, 4))",
        ),
        (
            "450",
            [
                "layout(location = 0) out float unread; layout(location = 0, component = 1) out vec2 two;",
                "unread = 9.0; two = vec2(1, 2);",
            ],
            "layout(location = 0, component = 1) in vec2 two;",
            "round(vec4(two, 3, 4))",
        ),
        (
            "330 core",
            PLAIN,
            "#if __VERSION__ < 140
            mat2 transpose(mat2 m) { return m; }
            #endif
            mat2 inverse(mat2 m) { return m; } float twice(float x) { float shared = 2.0; return shared * x; }
            float tanh(float x) { return x; }",
            "vec4(inverse(mat2(1, 2, 0, 0))[0], transpose(mat2(0, 0, 3, 0))[0].y, tanh(twice(2.0)))",
        ),
        (
            "300 es",
            PLAIN,
            "float ldexp(float x, float e) { return x * exp2(e); }
            int bitCount(int buffer) { return buffer; }
            float fma(float a, float b, float c) { return a * b + c; }",
            "vec4(1, ldexp(1.0, 1.0), bitCount(3), fma(1.0, 2.0, 2.0))",
        ),
        (
            "330 core",
            PLAIN,
            "uniform vec2 taps[] = vec2[](vec2(1, 0), vec2(0, max(1, 2)), vec2(2)), other = vec2(0, 1);
            vec2 sum() { vec2 sum = vec2(0); for (int i = 0; i < taps.length(); i++) sum += taps[i]; return sum; }",
            "vec4(gl_DepthRange.diff + gl_DepthRange.near, gl_DepthRange.far + other.y, sum())",
        ),
    ];
    let draw_all = |gpu: &mut Gpu| {
        for (version, vertex, declarations, expression) in cases {
            let drawn = pixel(gpu, &mut program(version, vertex, declarations, expression));
            assert_eq!(drawn, vec4(1.0, 2.0, 3.0, 4.0), "{declarations}");
        }
    };
    on(Gl::headless, |gl| draw_all(gl));
    on_vulkan(|vulkan| {
        draw_all(vulkan);
        assert_eq!(pixel(vulkan, &mut program("330 compatibility", PLAIN, "", "vec4(1)")), Vec4::ONE);
    });
}

#[test]
fn a_stage_may_read_the_first_instance_itself() {
    let vertex = [
        "#extension GL_ARB_shader_draw_parameters : require\nflat out int first;",
        "first = 1 + gl_InstanceID + gl_BaseInstanceARB;",
    ];
    on_each_desktop_api(|gpu| {
        let mut first = program("450", vertex, "flat in int first;", "vec4(first, 2, 3, 4)");
        assert_eq!(pixel(gpu, &mut first), vec4(1.0, 2.0, 3.0, 4.0));
    });
}

#[test]
fn a_double_is_refused_even_with_an_initializer() {
    on_vulkan(|vulkan| {
        let mut scaled = program("450", PLAIN, "uniform double scale = 2.0;", "vec4(scale)");
        assert_says(draw_error(vulkan, &mut scaled), &["`scale` is of a type that no field can have"]);
    });
}

#[test]
fn what_vulkan_cannot_do_is_refused_with_the_reason() {
    let unreachable = "cannot be reached this way";
    let cases = [
        ("layout(origin_upper_left) in vec4 gl_FragCoord;", "gl_FragCoord", "'origin_upper_left'"),
        ("layout(pixel_center_integer) in vec4 gl_FragCoord;", "gl_FragCoord", "'pixel_center_integer'"),
        ("uniform sampler2D maps[2][2];", "texture(maps[1][0], vec2(0))", unreachable),
        (
            "struct Lamp { float power; sampler2D map; }; uniform Lamp lamps[2]; uniform int pick;",
            "texture(lamps[pick].map, vec2(0))",
            unreachable,
        ),
        // Taken by its name, the parameter would be the wrong array.
        (
            "uniform sampler2D maps[2], others[2]; vec4 second(sampler2D maps[2]) { return texture(maps[1], vec2(0)); }",
            "second(others)",
            unreachable,
        ),
        // No capability tells of these.
        (
            "#extension GL_AMD_shader_trinary_minmax : require",
            "min3(gl_FragCoord, vec4(1), vec4(2))",
            "`SPV_AMD_shader_trinary_minmax`",
        ),
        (
            "#pragma use_storage_buffer\nlayout(std430) buffer Sum { vec4 sum; };",
            "sum",
            "`SPV_KHR_storage_buffer_storage_class`",
        ),
        ("#extension GL_EXT_spirv_intrinsics : require", "vec4(0)", "GL_EXT_spirv_intrinsics"),
        ("#extension all : warn\nspirv_instruction(id = 127) vec4 negate(vec4 x);", "negate(vec4(1))", "syntax error"),
        (
            "layout(constant_id = 0) const int HALF = 2; vec4 all_of_them[2 * HALF];",
            "all_of_them[9]",
            "specialisation constant",
        ),
        // A mistake of the user's own, in the words that a clash with a built-in has.
        (
            "float half_of(lowp float x);\nfloat half_of(highp float x) { return x; }",
            "vec4(0)",
            "same parameter precision",
        ),
    ];
    on_vulkan(|vulkan| {
        for (declarations, expression, reason) in cases {
            assert_says(draw_error(vulkan, &mut program("450", PLAIN, declarations, expression)), &[reason]);
        }
        assert_says(draw_error(vulkan, &mut program("130", PLAIN, "", "gl_FragData[0]")), &["'gl_FragData'"]);
        let mut open =
            program("450", ["uniform float a[];", "gl_PointSize = a[0];"], "uniform float a[];", "vec4(a[4])");
        assert_says(draw_error(vulkan, &mut open), &["disagree on the length of `a`"]);
        let block = ["out Pair { layout(location = 4) float a; layout(location = 5) float b; };", "b = 1.0;"];
        let mut unpaired = program("450", block, "layout(location = 5) in float second;", "vec4(second)");
        assert_says(draw_error(vulkan, &mut unpaired), &["no output that matches the input `second`"]);
    });
}

#[test]
fn a_sum_of_thousands_of_terms_does_not_overflow_the_stack() {
    // The uniform is left unfed, so that the driver is spared the sum.
    let mut sum = program("450", PLAIN, "uniform float a;", &format!("vec4(a{})", " + a".repeat(5000)));
    on_vulkan(|vulkan| assert_says(draw_error(vulkan, &mut sum), &["no field feeds `a`"]));
}
