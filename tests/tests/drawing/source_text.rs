//! A user's GLSL reaches the driver with its includes, defines and version, and errors name the user's file and line.

use uniformly::{
    Shader, Source, Stage, Uniforms, Values,
    glam::{Vec4, vec4},
};
use uniformly_tests::{recorder::record, *};

#[test]
fn line_endings_byte_order_marks_and_latin_1_do_not_matter() {
    let main = "#include \"parts/level.glsl\"\n// é\n#define TWICE(x) \\\n (2.0 * (x))\nout vec4 color;\nvoid main() {\n color = vec4(TWICE(level));\n}\n";
    let include = "/* ü */\nuniform float level;\n";
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace(' ', "\t").into(),
        |text| text.trim_end().into(),
        |text| text.chars().map(|latin1| latin1 as u8).collect(),
    ];
    on_each_api(|gpu| {
        for save in encodings {
            let folder = tempfile::Builder::new().prefix("my shäders").tempdir().unwrap();
            std::fs::create_dir(folder.path().join("parts")).unwrap();
            std::fs::write(folder.path().join("main.frag"), save(main)).unwrap();
            std::fs::write(folder.path().join("parts/level.glsl"), save(include)).unwrap();
            let source = Source::new().open(Stage::Fragment, folder.path().join("main.frag")).unwrap();
            let mut shader = Shader::with_source(Values::new().with("level", 2), source);
            assert_says(draw_error(gpu, &mut shader), &["parts/level.glsl:2"]);
            shader.set("level", 2.0);
            assert_eq!(pixel(gpu, &mut shader).x, 4.0);
        }
    });
}

#[test]
fn three_saves_by_renaming_give_three_programs() {
    on_each_api(|gpu| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.frag");
        let new = folder.path().join("a.frag.new");
        let mut shader = Shader::with_source(Values::new().with("level", 1.0), Source::new());
        for save in [1.0, 2.0, 3.0] {
            std::fs::write(&new, fragment("uniform float level;", &format!("vec4(level * {save:?})"))).unwrap();
            std::fs::rename(&new, &path).unwrap();
            shader.replace_source(Source::new().open(Stage::Fragment, &path).unwrap());
            assert_eq!(pixel(gpu, &mut shader).x, save);
        }
        assert_says(Source::new().open(Stage::Fragment, &new).unwrap_err(), &["a.frag.new"]);
    });
}

#[test]
fn no_declaration_of_ours_precedes_an_extension_or_falls_inside_its_ifdef() {
    on_each_gl(|gl| {
        let mut shader =
            shader(Values::new(), "#ifdef GL_ES\n#extension GL_EXT_made_up : enable\n#endif", "vec4(LEVEL)");
        shader.define("LEVEL", 1.5);
        let calls = record(|| assert_eq!(pixel(gl, &mut shader).x, 1.5));
        let text = calls.0.into_iter().filter_map(|call| call.source).find(|text| text.contains("#extension")).unwrap();
        let (header, rest) = text.split_once("#endif").unwrap();
        assert!(
            header.starts_with("#version") && header.lines().all(|line| line.is_empty() || line.starts_with('#')),
            "{text}"
        );
        assert_eq!(rest.contains("precision highp float;"), is_es(gl), "{text}");
    });
}

#[test]
fn one_uniform_in_both_stages_links_at_full_precision() {
    on_each_api(|gpu| {
        let declarations = "uniform float level; uniform int count;";
        let vertex = format!(
            "{declarations} out vec2 uv; void main() {{ uv = vec2(level, count);
             gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }}"
        );
        let source = Source::from(fragment(declarations, "vec4(level + 1.0, count + 1, uv.y, 0)")).stage(
            Stage::Vertex,
            "a.vert",
            vertex,
        );
        let mut shader = Shader::with_source(Values::new().with("level", 4096.5).with("count", 100_000), source);
        assert!(pixel(gpu, &mut shader).abs_diff_eq(vec4(4097.5, 100_001.0, 100_000.0, 0.0), 0.05));
    });
}

#[test]
fn the_users_version_is_kept_and_our_vertex_stage_follows_it() {
    on_each_api(|gpu| {
        let version = if is_es(gpu) { "#version 300 es\nprecision mediump float;" } else { "#version 330 core" };
        let expected = if is_es(gpu) { 300.0 } else { 330.0 };
        assert_eq!(
            pixel(gpu, &mut shader(Values::new(), version, "vec4(__VERSION__, uv, 0)")),
            vec4(expected, 0.5, 0.5, 0.0)
        );
    });
}

#[test]
fn an_error_in_an_include_names_that_file_and_line() {
    on_each_api(|gpu| {
        let main = Source::from(fragment("\n#include \"lib/a.glsl\"", "vec4(f())"));
        for (include, parts) in [
            ("// one\nfloat f() {\n return nothing;\n}", &["lib/a.glsl:3: "][..]),
            ("\n#include \"b.glsl\"", &["lib/a.glsl:2", "b.glsl"]),
            ("#include \"a.glsl\"", &["lib/a.glsl:1", "cycle"]),
        ] {
            assert_says(
                draw_error(gpu, &mut Shader::with_source(Values::new(), main.clone().include("lib/a.glsl", include))),
                parts,
            );
        }
    });
}

#[derive(Uniforms)]
#[shader(fragment = "tests/drawing/fog.frag", defines(STEPS = 2))]
struct Fog {
    level: f32,
    #[uniform(optional)]
    density: f32,
}

#[test]
fn changing_a_define_relinks_and_every_value_arrives() {
    on_each_gl(|gl| {
        let mut fog = Shader::new(Fog { level: 1.0, density: 7.0 });
        assert_eq!(pixel(gl, &mut fog), vec4(1.0, 2.0, 0.0, 0.0));
        fog.define("FOG", true);
        fog.define("STEPS", 3);
        assert_eq!(pixel(gl, &mut fog), vec4(1.0, 3.0, 7.0, 0.0));
        fog.set_level(4.0);
        fog.undefine("FOG");
        fog.define("STEPS", 2);
        let calls = record(|| assert_eq!(pixel(gl, &mut fog), vec4(4.0, 2.0, 0.0, 0.0)));
        assert_eq!(calls.count("glLinkProgram"), 0, "the first program was kept");
    });
}

#[test]
fn a_define_cannot_inject_lines_or_comments() {
    on_each_api(|gpu| {
        let mut shader = shader(Values::new(), "", "vec4(1)");
        for (name, value) in [("A", "1\nuniform float injected;"), ("A", "1 /*"), ("A B", "1")] {
            shader.define(name, value);
            assert_says(draw_error(gpu, &mut shader), &[name]);
            shader.undefine(name);
        }
        assert_eq!(pixel(gpu, &mut shader), Vec4::ONE);
    });
}

#[test]
fn two_stages_may_have_one_name() {
    on_each_api(|gpu| {
        let vertex = "out vec2 uv; void main() { uv = vec2(7); gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
        let source = Source::new().stage(Stage::Vertex, "mesh", vertex).stage(
            Stage::Fragment,
            "./mesh",
            fragment("", "uv.xyxy"),
        );
        assert_eq!(pixel(gpu, &mut Shader::with_source(Values::new(), source)), Vec4::splat(7.0));
    });
}

#[test]
fn a_missing_brace_is_reported_at_the_users_last_line() {
    on_each_api(|gpu| {
        let source = Source::from(fragment("", "vec4(1)")).stage(
            Stage::Vertex,
            "a.vert",
            "out vec2 uv;\nvoid main() {\nuv = vec2(0);",
        );
        assert_says(draw_error(gpu, &mut Shader::with_source(Values::new(), source)), &["a.vert:3: "]);
    });
}

#[test]
fn a_stray_character_gives_an_error_that_is_valid_text() {
    on_each_api(|gpu| {
        let message = draw_error(gpu, &mut shader(Values::new(), "", "vec4(2 × 3)"));
        assert_says(str::from_utf8(message.as_bytes()).unwrap(), &["<fragment>:2"]);
    });
}
