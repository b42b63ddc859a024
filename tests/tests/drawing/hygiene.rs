//! The text that we add to a user's GLSL is safe from the user's macros and names, and those are safe from our renaming.

use uniformly::{
    Batch, Format, Gpu, Shader, Source, Stage, Target, Uniforms, Values,
    glam::{UVec2, Vec4, vec4},
};
use uniformly_tests::*;

use crate::conventions::drawn_both_ways;

const COUNTING: Vec4 = vec4(1.0, 2.0, 3.0, 4.0);

/// The words that occur in the text that we add, but not in the shaders of these tests.
const ADDED_WORDS: &str = "x y z w zw xyzw const bool false if layout constant_id std140 flat precision highp int uint float \
    vec3 uvec4 sampler2D uintBitsToFloat return gl_InstanceID gl_PointSize uniformly_flip uniformly_main uniformly_at \
    uniformly_first uniformly_object uniformly_words uniformly_unflipped uniformly_opengl uniformly_p";

/// Defines each word as a macro whose expansion does not compile.
fn poison_macros(words: &str) -> String {
    words.split_whitespace().map(|word| format!("#define {word} ?\n")).collect()
}

fn two_stages(vertex: &str, fragment: &str) -> Source {
    Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex.to_owned())
}

/// Asserts that the bottom left pixel is `expected`, whichever row the target has first.
#[track_caller]
fn assert_first_pixel(gpu: &mut Gpu, values: Values, source: impl Into<Source>, expected: Vec4) {
    let mut shader = Shader::with_source(values, source);
    let picture = drawn_both_ways(gpu, |gpu, target, _| shader.draw(gpu, target).unwrap());
    assert_eq!(picture[0], expected, "{:?}", shader.source());
}

/// A fragment stage that shows each pixel's coordinates, and the derivative of y, which is 1 if y grows upwards.
const SHOW_COORDINATES: &str =
    "out vec4 color; void main() { color = vec4(gl_FragCoord.rg, dFdy(gl_FragCoord.g), 0); }";
/// What [`SHOW_COORDINATES`] draws in the bottom left pixel.
const FIRST_COORDINATES: Vec4 = vec4(0.5, 0.5, 1.0, 0.0);

#[test]
fn no_macro_reaches_the_flip_or_the_precisions() {
    on_each_api(|gpu| {
        let before = poison_macros(ADDED_WORDS);
        let after = poison_macros("uniform void vec2 vec4 main gl_Position gl_FragCoord dFdy");
        let source = two_stages(
            &format!("{before}void main() {{ {FULL_SCREEN_TRIANGLE} }}\n{after}"),
            &format!("{before}{SHOW_COORDINATES}\n{after}"),
        );
        assert_first_pixel(gpu, Values::new(), source, FIRST_COORDINATES);
    });
}

#[test]
fn no_define_reaches_the_full_screen_stage() {
    on_each_api(|gpu| {
        let words = ADDED_WORDS.split_whitespace().chain(["uv", "vec2", "uniform", "gl_VertexID", "gl_Position"]);
        let source = words.fold(Source::from(SHOW_COORDINATES), |source, word| source.define(word, "?"));
        assert_first_pixel(gpu, Values::new(), source, FIRST_COORDINATES);
    });
}

#[test]
fn a_macro_that_is_hidden_from_our_text_still_works_in_the_users_text() {
    on_each_api(|gpu| {
        let macros = "#define x gl_FragCoord.r\n#define y gl_FragCoord.g\n#define highp\n";
        let text = fragment(macros, "vec4(x, y, dFdy(y), 0)");
        assert_first_pixel(gpu, Values::new(), text, FIRST_COORDINATES);
    });
}

#[test]
fn an_empty_const_does_not_break_a_vertex_stage() {
    on_each_api(|gpu| {
        let source = two_stages(&format!("#define const\nvoid main() {{ {FULL_SCREEN_TRIANGLE} }}"), SHOW_COORDINATES);
        assert_first_pixel(gpu, Values::new(), source, FIRST_COORDINATES);
    });
}

#[test]
fn main_is_found_however_macros_spell_it() {
    let body = "{ row = float(gl_VertexID / 2 * 8); POSITION }";
    let spellings = [
        "#define main inner\nvoid main() BODY\n#undef main\nvoid main() { inner(); }",
        "#define ENTRY(name) void name()\nENTRY(main) BODY",
        "#define GLUE(a, b) a##b\nvoid GLUE(ma, in)() BODY",
        "struct Pair { float main\n; }; const Pair pair = Pair(1.0); const float one = pair.main;\nvoid main() BODY",
    ];
    on_each_api(|gpu| {
        // Mesa's GLES has no `##`.
        let can_paste = !is_es(gpu);
        for spelling in spellings.into_iter().filter(|spelling| can_paste || !spelling.contains("##")) {
            let vertex =
                format!("out float row;\n{}", spelling.replace("BODY", body).replace("POSITION", FULL_SCREEN_TRIANGLE));
            let source = two_stages(&vertex, "in float row; out vec4 color; void main() { color = vec4(floor(row)); }");
            assert_first_pixel(gpu, Values::new(), source, Vec4::ZERO);
        }
    });
}

#[test]
fn only_the_built_ins_that_see_y_are_flipped() {
    on_each_api(|gpu| {
        let mut cases = vec![
            ("#define dFdy(p) 1.0", "vec4(gl_FragCoord.xy, dFdy(0.0), 0)"),
            ("#define gl_FragCoord vec4(uv * 4.0, 1, 0)", "gl_FragCoord"),
            ("struct Slopes { float dFdy; }; uniform Slopes slopes;", "vec4(gl_FragCoord.xy, 1, 0)"),
        ];
        if !is_es(gpu) {
            cases.push(("float dFdy(float p) { return 1.0; }", "vec4(gl_FragCoord.xy, dFdy(0.0), 0)"));
            cases.push(("#define GLUE(a, b) a##b", "vec4(GLUE(gl_Frag, Coord).xy, GLUE(dFd, y)(uv.y) * 4.0, 0)"));
            cases.push(("vec2 early = gl_FragCoord.xy;", "vec4(early, 1, 0)"));
        }
        for (declarations, color) in cases {
            assert_first_pixel(gpu, Values::new(), fragment(declarations, color), FIRST_COORDINATES);
        }
        let member = fragment("uniform float dFdy;", "vec4(gl_FragCoord.xy, dFdy, 0)");
        assert_first_pixel(gpu, Values::new().with("dFdy", 1.0), member, FIRST_COORDINATES);
    });
}

#[test]
fn a_name_may_begin_with_our_prefix() {
    let names = ["uniformly_flip", "uniformly1_flip", "uniformly_word_gain", "uniformly_first"];
    on_each_api(|gpu| {
        let values = (0..4).fold(Values::new(), |values, index| values.with(names[index], COUNTING[index]));
        let declarations = format!("uniform float {};", names.join(", "));
        let vertex = format!(
            "out vec2 uv; float uniformly_unflipped, uniformly_main, uniformly_opengl, uniformly_zero_to_one;
            void main() {{ uv = vec2(0); {FULL_SCREEN_TRIANGLE} }}"
        );
        let color = format!("vec4({}) * 2.0 * gl_FragCoord.y", names.join(", "));
        assert_first_pixel(gpu, values, two_stages(&vertex, &fragment(&declarations, &color)), COUNTING);
    });
}

#[derive(Uniforms)]
struct Object {
    #[uniform(name = "uniformly_at")]
    tint: Vec4,
}

#[test]
fn no_macro_or_name_reaches_the_loader_of_a_batch() {
    let macros = poison_macros(&ADDED_WORDS.replace("uniformly_at", ""));
    let stage =
        |rest: &str| format!("{macros}uniform vec4 uniformly_at;\n{rest}\n{}", poison_macros("uniformly_at vec4"));
    let with_macros = two_stages(
        &stage(&format!("void main() {{ {FULL_SCREEN_TRIANGLE} }}")),
        &stage("out vec4 color; void main() { color = uniformly_at; }"),
    );
    let with_names = fragment("uniform vec4 uniformly_at; float uintBitsToFloat, uniformly_words;", "uniformly_at");
    on_each_api(|gpu| {
        for source in [with_macros.clone(), with_names.clone().into()] {
            let mut batch = Batch::with_source(Values::new(), source);
            batch.push(Object { tint: COUNTING });
            let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
            bind_for_host_draws(gpu, &target);
            batch.draw(gpu, any_triangles).unwrap();
            assert_eq!(target.read(gpu).unwrap(), [COUNTING]);
        }
    });
}

#[test]
fn only_a_length_macro_reaches_our_includes() {
    on_each_api(|gpu| {
        let declarations = "#define float ?\n#define uniform ?\n#define unread 4.0\n#define depth 3.0\n\
            #define list_LENGTH 2\n#include <uniforms>\n#include <uniformly/frame_history.glsl>";
        let values = Values::new().with("unread", 0.0).with("list", vec![1.0, 2.0]);
        assert_first_pixel(gpu, values, fragment(declarations, "vec4(list[0], list[1], depth, unread)"), COUNTING);
    });
}

#[test]
fn included_uniforms_link_and_keep_their_bits_below_a_lower_precision() {
    #[derive(Uniforms)]
    struct Inner {
        level: f32,
        on: bool,
    }
    #[derive(Uniforms)]
    struct Outer {
        gain: f32,
        count: i32,
        inner: Inner,
        map: uniformly::Sampler2D,
    }
    let all = "vec4(gain, count, inner.level, inner.on) * textureLod(map, vec2(0), 0.0)";
    let vertex =
        format!("#include <uniforms>\nflat out vec4 seen; void main() {{ seen = {all}; {FULL_SCREEN_TRIANGLE} }}");
    let fragment = format!(
        "precision mediump float; precision mediump int;\n#ifdef GL_ES\nprecision lowp sampler2D;\n#endif\n\
        #include <uniforms>\nflat in highp vec4 seen; out highp vec4 color; void main() {{ color = seen + {all}; }}"
    );
    on_each_api(|gpu| {
        let inner = Inner { level: 4097.0, on: true };
        let outer = Outer { gain: 4096.5, count: 100_000, inner, map: solid(gpu, [255; 4]) };
        let drawn = pixel(gpu, &mut Shader::with_source(outer, two_stages(&vertex, &fragment)));
        assert_eq!(drawn, vec4(8193.0, 200_000.0, 8194.0, 2.0));
    });
}

#[test]
fn a_conditional_include_follows_the_drivers_predefined_macros() {
    let names = "GL_EXT_color_buffer_float GL_es_profile GL_core_profile GL_compatibility_profile GL_FRAGMENT_SHADER \
        GL_VERTEX_SHADER GL_ARB_vertex_array_object GL_ARB_texture_rectangle GL_EXT_shader_io_blocks GL_EXT_made_up";
    let branches = names
        .split_whitespace()
        .map(|name| format!("#ifdef {name}\n#include \"yes\"\n- 1.0\n#else\n#include \"no\"\n- 2.0\n#endif\n"));
    let sum = format!("vec4(7.0\n{})", branches.collect::<String>());
    on_each_api(|gpu| {
        let mut versions = vec![""];
        versions.extend(if is_es(gpu) { &["#version 300 es"][..] } else { &["#version 140", "#version 330"] });
        if gpu.as_vulkan().is_some() {
            versions.extend(["#version 330 compatibility", "#version 300 es"]);
        }
        for version in versions {
            let source = Source::from(fragment(version, &sum)).include("yes", "+ 1.0").include("no", "+ 2.0");
            assert_eq!(pixel(gpu, &mut Shader::with_source(Values::new(), source)), Vec4::splat(7.0), "{version}");
        }
    });
}

#[test]
fn a_line_has_the_number_that_it_has_in_its_file() {
    let text = "// A comment.\n\n#define HERE __LINE__\n#define PAIR(a, b) vec2(a, b)\n#if __LINE__ == 5\n\
        uniform float one;\n#endif\nout vec4 color;\nvoid main() { color.xy = PAIR(HERE,\n__LINE__);\n\n\
        color.zw = vec2(HERE, one); }";
    on_each_api(|gpu| {
        let drawn = pixel(gpu, &mut Shader::with_source(Values::new().with("one", 1.0), text));
        assert_eq!(drawn, vec4(9.0, 10.0, 12.0, 1.0));
    });
}

#[test]
fn the_old_names_of_texture_work_beside_the_users_own() {
    let cases = [
        ("uniform sampler2D texture;", "texture2D(texture, uv)"),
        ("#define READ texture2D\nuniform sampler2D map;", "READ(map, uv)"),
        ("#define GLUE(a, b) a##b\nuniform sampler2D map;", "GLUE(texture, 2D)(map, uv)"),
        ("#if 0\n#define texture2D texture\n#endif\nuniform sampler2D map;", "texture2D(map, uv)"),
        (
            "uniform sampler2D map; vec4 read(sampler2D texture) { return texture2D(texture, vec2(0)); }
            vec4 again(sampler2D texture2D) { return texture(texture2D, vec2(0)); }",
            "read(map) * again(map)",
        ),
        ("uniform sampler2D map; vec4 texture(sampler2D s, vec2 p) { return texture2D(s, p); }", "texture(map, uv)"),
        ("uniform sampler2D map; vec4 texture2D(vec2 p) { return texture(map, p); }", "texture2D(uv)"),
        ("uniform sampler2D map; struct texture { vec4 value; };", "texture(texture2D(map, uv)).value"),
        ("#ifdef __VERSION__\nuniform sampler2D map;\n#endif", "texture2D(map, uv)"),
    ];
    on_each_desktop_api(|gpu| {
        let red = solid(gpu, [255, 0, 0, 255]);
        for (declarations, color) in cases {
            let values = Values::new().with_optional("map", red.clone()).with_optional("texture", red.clone());
            let drawn = pixel(gpu, &mut shader(values, &format!("#version 130\n{declarations}"), color));
            assert_eq!(drawn, vec4(1.0, 0.0, 0.0, 1.0), "{declarations}");
        }
    });
}

#[test]
fn a_variable_may_have_the_name_of_a_built_in_of_a_later_version() {
    let draw = |gpu: &mut Gpu| {
        let values = Values::new().with("bitCount", 1.0).with("fma", 2.0).with("precise", 3.0);
        let declarations = "#version 300 es\nuniform float bitCount, fma, precise; const float ldexp = 4.0;";
        assert_eq!(pixel(gpu, &mut shader(values, declarations, "vec4(bitCount, fma, precise, ldexp)")), COUNTING);
    };
    on(uniformly::Gl::headless_es, |gl| draw(gl));
    also_on_vulkan(draw);
}

#[test]
fn the_name_of_a_value_never_becomes_code() {
    let code = "a;\nvec4 injected() { return vec4(1); } uniform float b";
    on_each_api(|gpu| {
        let as_value = Values::new().with_optional(code, 1.0);
        for values in [as_value, Values::new().with_external(code)] {
            let error = draw_error(gpu, &mut shader(values, "#include <uniforms>", "injected()"));
            assert_says(error, &["a;\\nvec4", "cannot name a uniform; use letters, digits and underscores"]);
        }
        let long = format!("\u{1b}[2J{}", "a".repeat(1 << 20));
        let mut defined = shader(Values::new(), "", "vec4(1)");
        defined.define(&long, 1);
        let named = |declarations| shader(Values::new().with(&long, 1.0), declarations, "vec4(1)");
        for mut shader in [named("#include <uniforms>"), named(""), defined] {
            let error = draw_error(gpu, &mut shader);
            assert!(error.len() < 300 && !error.contains('\u{1b}'), "an error of {} bytes", error.len());
            assert_says(error, &["\\u{1b}[2Jaaa", "cannot name a"]);
        }
    });
}
