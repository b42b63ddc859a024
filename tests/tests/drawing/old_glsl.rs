//! GLSL 100, 110 and 120, and text without a version that is written like those, run unchanged on every API.

use proptest::{prelude::*, test_runner::TestRunner};
use uniformly::{
    Attachments, Batch, DrawState, Format, Gl, Gpu, Mesh, Sampler2D, Shader, Source, Stage, Target, Texture, Uniforms,
    Values, Vertex,
    glam::{UVec2, Vec2, Vec4, uvec2, vec2, vec4},
};
use uniformly_tests::*;

const VERSIONS: [&str; 4] = ["", "#version 100\n", "#version 110\n", "#version 120\n"];
const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);

/// A shader whose `gl_FragColor` is `expression`.
fn old_shader(values: Values, declarations: &str, expression: &str) -> Shader<Values> {
    let text = format!("{declarations}\nvarying vec2 st;\nvoid main() {{ gl_FragColor = {expression}; }}");
    Shader::with_source(values, text)
}

fn program(vertex: &str, fragment: &str) -> Source {
    Source::new().stage(Stage::Vertex, "a.vert", vertex.to_owned()).stage(
        Stage::Fragment,
        "a.frag",
        fragment.to_owned(),
    )
}

#[test]
fn every_old_version_draws_with_the_built_in_vertex_stage() {
    on_each_api(|gpu| {
        let map = solid(gpu, [255, 0, 0, 255]);
        for version in VERSIONS {
            let declarations =
                format!("{version}#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform sampler2D map;");
            let values = Values::new().with("map", map.clone());
            let mut shader = old_shader(values, &declarations, "vec4(st, texture2D(map, st).rg)");
            assert_eq!(try_pixels(gpu, &mut shader, uvec2(2, 2)).unwrap()[1], vec4(0.75, 0.25, 1.0, 0.0), "{version}");
        }
    });
}

#[test]
fn conditionals_see_the_version_that_the_text_states_and_its_extensions() {
    let declarations = "#version 100\n#extension GL_OES_standard_derivatives : require\nprecision highp float;
        #extension GL_EXT_shader_texture_lod : enable
        #if defined(GL_ES) && defined(GL_OES_standard_derivatives)\nconst float version = float(__VERSION__);\n#endif";
    on_each_api(|gpu| {
        let mut shader = old_shader(Values::new(), declarations, "vec4(version, dFdx(st.x), dFdy(st.y), 0.0)");
        let picture = same_on_top_first_target(gpu, uvec2(2, 4), |gpu, target| shader.draw(gpu, target).unwrap());
        assert_eq!(picture[0], vec4(100.0, 0.5, 0.25, 0.0));
    });
}

#[test]
fn the_old_lookups_sample_what_the_new_ones_do() {
    let lookups = [
        "texture2D(map, at, 0.0)",
        "texture2DProj(map, vec3(at * 2.0, 2.0))",
        "texture2DLod(map, at, 0.0)",
        "texture2DLodEXT(map, at, 0.0)",
        "texture2DProjLod(map, vec4(at * 4.0, 0.0, 4.0), 0.0)",
        "texture2DGradARB(map, at, vec2(0.0), vec2(0.0))",
    ];
    on_each_api(|gpu| {
        let map = Texture::new(gpu, uvec2(2, 1), Format::Rgba8, &[0u8, 0, 0, 0, 255, 0, 0, 255]).unwrap().sampler();
        let declarations = "uniform sampler2D map; const vec2 at = vec2(0.75, 0.5);";
        let mut shader = old_shader(Values::new().with("map", map), declarations, &lookups.join(" * "));
        assert_eq!(pixel(gpu, &mut shader), RED);

        let depth = Texture::new(gpu, UVec2::ONE, Format::Depth16, &0x8000u16.to_ne_bytes()).unwrap();
        let comparisons = "vec4(shadow2D(map, vec3(st, 0.25)).ga, shadow2DProj(map, vec4(st, 1.5, 2.0)).r, \
            shadow2DEXT(map, vec3(st, 0.25)))";
        let values = Values::new().with("map", depth.sampler().shadow());
        let mut shader = old_shader(values, "uniform sampler2DShadow map;", comparisons);
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 1.0, 0.0, 1.0));
    });
}

#[test]
fn the_fragment_data_go_to_their_outputs_and_start_at_zero() {
    let text = "#version 100\n#extension GL_EXT_draw_buffers : require
        void main() { gl_FragData[0].r += 1.0; gl_FragData[1] = vec4(0.5); }";
    on_each_api(|gpu| {
        let target =
            Target::with(gpu, UVec2::ONE, Attachments { colors: &[Format::Rgba16F; 3], ..Attachments::default() })
                .unwrap();
        target.clear_color(gpu, Vec4::ONE).unwrap();
        Shader::with_source(Values::new(), text).draw(gpu, &target).unwrap();
        let outputs = [0, 1, 2].map(|index| target.output(index).unwrap().read(gpu).unwrap()[0]);
        assert_eq!(outputs, [Vec4::X, Vec4::splat(0.5), Vec4::ONE]);
    });
}

#[test]
fn the_users_own_functions_may_be_ones_that_newer_versions_have() {
    let declarations = "#version 100
        float round(float x) { return 7.0; }
        mat2 inverse(mat2 m) { return mat2(3.0); }
        float max(vec3 v) { return max(v.x, max(v.y, v.z)); }
        vec2 pow(vec2 v, float p) { return pow(v, vec2(p)); }
        float smooth(float x) { return x + 1.0; }
        vec4 texture(vec2 p) { return vec4(p, p); }
        float tanh = 0.5, step = 0.25;";
    let expression = "vec4(round(0.1) * pow(vec2(1.0), pow(1.0, 2.0)).x, inverse(mat2(1.0))[0].x, max(max(vec3(1, 4, 2)), 3.0), \
        smooth(texture(vec2(tanh + step)).w))";
    on_each_api(|gpu| {
        assert_eq!(pixel(gpu, &mut old_shader(Values::new(), declarations, expression)), vec4(7.0, 3.0, 4.0, 1.75));
    });
}

#[test]
fn any_newer_word_may_name_a_uniform_a_member_a_varying_or_a_local() {
    const WORDS: &[&str] = &[
        "active",
        "buffer",
        "case",
        "common",
        "filter",
        "flat",
        "inverse",
        "layout",
        "patch",
        "precise",
        "resource",
        "round",
        "sample",
        "shared",
        "smooth",
        "texture",
        "textureSize",
        "transpose",
        "uint",
    ];
    on_each_api(|gpu| {
        let gpu = std::cell::RefCell::new(gpu);
        let cases = (prop::sample::subsequence(WORDS, 5).prop_shuffle(), prop::sample::select(&VERSIONS[..]));
        let outcome = TestRunner::new(seeded(12)).run(&cases, |(names, version)| {
            let [map, number, member, varying, local] = names[..] else { unreachable!("five were chosen") };
            let gpu = &mut **gpu.borrow_mut();
            let text = format!(
                "{version}uniform sampler2D {map}; uniform float other, {number}; varying vec2 {varying};
                struct Pair {{ float {member}; }};
                void main() {{
                    Pair {local} = Pair({number});
                    gl_FragColor = vec4({local}.{member}, {varying}.x, texture2D({map}, {varying}).r, other);
                }}"
            );
            let values = Values::new().with(map, solid(gpu, [255; 4])).with(number, 3.0).with("other", 2.0);
            prop_assert_eq!(pixel(gpu, &mut Shader::with_source(values, text)), vec4(3.0, 0.5, 1.0, 2.0));
            Ok(())
        });
        outcome.unwrap();
    });
}

#[test]
fn a_global_may_start_from_uniforms_and_from_other_globals() {
    let declarations = "#version 100\nuniform float time; struct Pair { float a, b; };
        float twice(float x) { return 2.0 * x; }
        mediump float first = twice(time), unset, second = first + 1.0;
        Pair pair = Pair(first, second); vec2 corner = gl_FragCoord.xy;";
    on_each_api(|gpu| {
        let mut shader = old_shader(Values::new().with("time", 3.0), declarations, "vec4(pair.a, pair.b, corner)");
        assert_eq!(pixel(gpu, &mut shader), vec4(6.0, 7.0, 0.5, 0.5));
    });
}

#[test]
fn a_variable_without_an_initializer_starts_at_zero() {
    let declarations = "struct Pair { float a, b; }; mediump float total, two = max(1.0, 2.0), unset;
        vec4 sum(float step, float last) {
            struct Local { int count; };
            vec4 color, other; mat2 turn; bool is_done;
            for (float i; i < 3.0; i += step) total += two;
            color.r = total;
            return is_done ? vec4(-1.0) : color + other + vec4(unset, turn[1].y, 0.0, last);
        }";
    on_each_api(|gpu| {
        assert_eq!(pixel(gpu, &mut old_shader(Values::new(), declarations, "sum(1.0, 1.0)")), vec4(6.0, 0.0, 0.0, 1.0));
    });
}

#[test]
fn an_out_parameter_and_a_variable_after_a_label_start_at_zero() {
    // NVIDIA's GLES refuses a function that has both a prototype and a parameter with a precision.
    let declarations = "void add(out vec2, float, out float); void add(out vec2 sum, float step, out float count) {
            for (; count < 3.0; count++) sum += step;
        }
        void halve(out mediump float part) { part += 0.5; }
        vec4 run(vec2 at) {
            vec2 sum = at; float count = 1.0;
            halve(at.x); add(sum, at.x, count);
            switch (int(count)) { case 0: return vec4(1.0); default: float last; return vec4(sum, count, last); }
        }";
    on_each_api(|gpu| {
        assert_eq!(pixel(gpu, &mut old_shader(Values::new(), declarations, "run(st)")), vec4(1.5, 1.5, 3.0, 0.0));
    });
}

#[test]
fn a_semicolon_may_follow_a_function_or_another_semicolon() {
    let declarations =
        "precision mediump float;; float one() { for (;;) { return 1.0; }; };; struct Pair { float a, b; };;";
    on_each_api(|gpu| {
        assert_eq!(pixel(gpu, &mut old_shader(Values::new(), declarations, "vec4(Pair(one(), 0.0).a)")), Vec4::ONE);
    });
}

#[test]
fn an_error_has_the_users_line_and_the_users_names() {
    on_each_api(|gpu| {
        for version in ["// No version.\n", "#version 100\n", "#version 120\n"] {
            let text = format!(
                "{version}uniform float time;\nfloat round(float x) {{ return x; }}\n\nfloat a = time,\n  b = missing;
                void main() {{ gl_FragColor = vec4(round(a + b)); }}"
            );
            let error = draw_error(gpu, &mut Shader::with_source(Values::new().with("time", 1.0), text));
            assert_says(&error, &["<fragment>:6:", "missing"]);
            assert!(!error.contains("uniformly_") && !error.contains(":3:"), "{error}");
        }
        let twice = "float sample;\nfloat sample;";
        let error = draw_error(gpu, &mut old_shader(Values::new(), twice, "vec4(sample)"));
        assert_says(&error, &["<fragment>:2:", "sample"]);
        assert!(!error.contains("uniformly_"), "{error}");
        let fixed_function = "#version 120\n";
        assert_says(
            draw_error(gpu, &mut old_shader(Values::new(), fixed_function, "gl_TexCoord[0]")),
            &[":4:", "gl_TexCoord"],
        );
    });
}

#[derive(Vertex, Clone, Copy)]
struct EdgeCorner {
    position: Vec4,
    #[vertex(name = "inputTextureCoordinate")]
    coordinates: Vec4,
}

/// The build checks this against old GLSL, its attributes included.
#[derive(Uniforms)]
#[shader(vertex = "shaders/old_edge.vert", fragment = "shaders/old_edge.frag", attributes = EdgeCorner)]
struct Edge {
    texture: Sampler2D,
    sample: f32,
    #[uniform(name = "texelWidth")]
    texel_width: f32,
}

#[test]
fn a_full_screen_pass_may_have_a_vertex_stage_with_attributes() {
    on_each_api(|gpu| {
        let texels = [[0u8, 255, 255], [255, 255, 0]].concat();
        let picture = Texture::new(gpu, uvec2(3, 2), Format::R8, &texels).unwrap();
        let mut shader = Shader::new(Edge { texture: picture.sampler(), sample: 0.5, texel_width: 1.0 / 3.0 });
        let drawn = same_on_top_first_target(gpu, uvec2(3, 2), |gpu, target| shader.draw(gpu, target).unwrap());
        let reds: Vec<_> = drawn.iter().map(|color| (color.x * 100.0).round()).collect();
        assert_eq!(reds, [50.0, 0.0, 0.0, 0.0, -50.0, 0.0]);
    });
}

#[test]
fn such_a_stage_gets_four_corners_that_it_may_move() {
    let vertex = "attribute vec2 aUV; attribute vec3 where; attribute vec4 secondCoord; varying vec4 seen;
        void main() { gl_Position = vec4(where * 0.5, 1.0); seen = vec4(aUV, secondCoord.yw); }";
    let source = program(vertex, "varying vec4 seen; void main() { gl_FragColor = seen; }");
    on_each_api(|gpu| {
        let mut shader = Shader::with_source(Values::new(), source.clone());
        let state = DrawState::default().cull(uniformly::Cull::Back);
        let draw = |gpu: &mut Gpu, target: &Target| shader.draw_with(gpu, target, &state).unwrap();
        let drawn = same_on_top_first_target(gpu, uvec2(4, 4), draw);
        assert_eq!(drawn.iter().filter(|color| color.w > 0.0).count(), 4);
        assert_eq!(drawn[6], vec4(0.75, 0.25, 0.25, 1.0));

        let whole = "in int index; void main() { gl_Position = vec4(index); }";
        shader.replace_source(program(whole, "out vec4 color; void main() { color = vec4(1); }"));
        assert_says(draw_error(gpu, &mut shader), &["`index`", "`draw_mesh`"]);
    });
}

#[test]
fn a_batch_draws_old_glsl_whose_names_are_newer_keywords() {
    #[derive(Vertex, Clone, Copy)]
    struct Corner {
        patch: Vec2,
    }
    #[derive(Uniforms, Clone)]
    struct Tile {
        sample: Vec4,
        flat: f32,
    }
    let vertex = "#version 100\nattribute vec2 patch; uniform float flat;
        void main() { gl_Position = vec4(patch.x + flat, patch.y, 0.0, 1.0); }";
    let source = program(vertex, "#version 100\nuniform vec4 sample; void main() { gl_FragColor = sample; }");
    on_each_api(|gpu| {
        let corners = [vec2(0.0, -1.0), vec2(2.0, -1.0), vec2(0.0, 3.0)].map(|patch| Corner { patch });
        let mesh = Mesh::new(gpu, &corners).unwrap();
        let target = Target::new(gpu, uvec2(2, 1), Format::Rgba16F).unwrap();
        let mut batch = Batch::with_source(Values::new(), source.clone());
        batch.extend([Tile { sample: RED, flat: -1.0 }, Tile { sample: Vec4::ONE, flat: 0.0 }]);
        batch.draw_mesh(gpu, &target, &DrawState::default(), &mesh).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [RED, Vec4::ONE]);
    });
}

#[test]
fn an_external_uniform_keeps_its_name_in_the_driver() {
    use uniformly::glow::HasContext;

    let vertex = "#version 120\nattribute vec4 position; void main() { gl_Position = position; }";
    let source = program(vertex, "#version 120\nuniform float sample; void main() { gl_FragColor = vec4(sample); }");
    on(Gl::headless, |gl| {
        let mut shader = Shader::with_source(Values::new().with_external("sample"), source);
        shader.bind(gl).unwrap();
        let glow = gl.glow();
        // SAFETY: the context is current, and `bind` has left a program in use.
        unsafe {
            let program = glow.get_parameter_program(uniformly::glow::CURRENT_PROGRAM).unwrap();
            glow.uniform_1_f32(glow.get_uniform_location(program, "sample").as_ref(), 0.25);
        }
        assert_eq!(pixel(gl, &mut shader), Vec4::splat(0.25));
    });
}
