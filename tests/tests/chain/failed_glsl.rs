//! After new GLSL has failed, all that a shader or a chain does comes from the program that draws.

use uniformly::{
    Catalog, Chain, Convention, Epoch, Format, FrameHistory, Frameless, Gl, Sampler2D, Shader, Target, Values,
    glam::{Mat4, UVec2, Vec4, vec4},
};
use uniformly_tests::*;

use crate::rig::*;

const DEFAULTS: &str = "#ifndef A\n#define A 0.0\n#endif\n#ifndef B\n#define B 0.0\n#endif";

fn with_defines() -> Shader<Values> {
    shader(Values::new(), DEFAULTS, "vec4(A, B, 0.0, 1.0)")
}

#[test]
fn a_pass_that_discards_is_still_cleared_after_a_failed_replace() {
    let holed = "out vec4 color; void main() { if (gl_FragCoord.x < 4.0) discard; color = vec4(1.0); }";
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::new();
        let pass = chain.push(Shader::with_source(Values::new(), holed));
        rig.draws(gpu, &mut chain);
        let before = rig.output.read(gpu).unwrap();
        assert_eq!((before[0], before[7]), (Vec4::ZERO, Vec4::ONE));

        chain[pass].replace_source("oops");
        rig.try_draw(gpu, &mut chain).unwrap_err();
        rig.output.clear_color(gpu, Vec4::splat(0.5)).unwrap();
        rig.draws(gpu, &mut chain);
        assert_eq!(rig.output.read(gpu).unwrap(), before);
    });
}

#[test]
fn a_preset_holds_the_glsl_that_is_drawing() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::new();
        let own = chain.push(with_defines());
        let listed = chain.push(step(1.0));
        rig.draws(gpu, &mut chain);
        let good = chain.to_json(&catalog()).unwrap();

        chain[own].replace_source("oops");
        rig.try_draw(gpu, &mut chain).unwrap_err();
        chain[listed].define("SWIZZLE", "oops");
        rig.try_draw(gpu, &mut chain).unwrap_err();
        assert_eq!(chain.to_json(&catalog()).unwrap(), good);
        assert!(!chain[own].source().mentions("oops"));
    });
}

#[test]
fn glsl_that_has_yet_to_draw_is_saved_with_the_last_that_did() {
    let cannot_draw = "out ivec4 color; void main() { color = ivec4(1); }";
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        for broken in ["oops", cannot_draw] {
            let mut chain = Chain::new();
            let own = chain.push(shader(Values::new(), "", "vec4(0.25)"));
            let listed = chain.push(step(2.0));
            rig.draws(gpu, &mut chain);
            let good_json = chain.to_json(&catalog()).unwrap();
            let good_picture = rig.output.read(gpu).unwrap();

            chain[own].replace_source(broken);
            chain[listed].define("SWIZZLE", "oops");
            let json = chain.to_json(&catalog()).unwrap();
            let mut reopened = Chain::from_json(&json, &catalog()).unwrap();
            assert_eq!(reopened.to_json(&catalog()).unwrap(), json);
            for _each_broken_pass in 0..2 {
                rig.try_draw(gpu, &mut reopened).unwrap_err();
            }
            rig.draws(gpu, &mut reopened);
            assert_eq!(rig.output.read(gpu).unwrap(), good_picture);
            assert_eq!(reopened.to_json(&catalog()).unwrap(), good_json);
        }

        let mut chain = Chain::new();
        let own = chain.push(shader(Values::new(), "", "vec4(0.25)"));
        rig.draws(gpu, &mut chain);
        chain[own].replace_source(fragment("", "vec4(0.5)"));
        let mut reopened = Chain::from_json(&chain.to_json(&catalog()).unwrap(), &catalog()).unwrap();
        rig.draws(gpu, &mut reopened);
        assert_eq!(rig.output.read(gpu).unwrap()[0], Vec4::splat(0.5));
        assert!(!reopened.to_json(&catalog()).unwrap().contains("last_good"));
    });
}

#[test]
fn glsl_that_failed_with_nothing_to_stand_in_is_not_saved() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::new();
        let pass = chain.push(with_defines());
        chain[pass].replace_source("oops");
        rig.try_draw(gpu, &mut chain).unwrap_err();
        assert_says(chain.to_json(&Catalog::shipped()).unwrap_err(), &["(pass 1)", "failed to link"]);
        chain[pass].replace_source(fragment("", "vec4(1.0)"));
        chain.to_json(&Catalog::shipped()).unwrap();
    });
}

#[test]
fn text_that_links_but_cannot_draw_leaves_the_last_good_program() {
    let head = "uniform sampler2D map;";
    let cannot_draw = [
        (format!("{head} void main() {{}}"), "no colour output"),
        (format!("{head} out ivec4 color; void main() {{ color = ivec4(1); }}"), "ivec4"),
        (fragment(head, "texture(map, uv)"), "is unset"),
    ];
    on_each_api(|gpu| {
        let mut shader = shader(Values::new().with("map", Sampler2D::default()), head, "vec4(2.0)");
        pixel(gpu, &mut shader);
        let good = shader.source().clone();
        for (text, fault) in &cannot_draw {
            shader.replace_source(text);
            assert_says(draw_error(gpu, &mut shader), &[fault]);
            assert_eq!((pixel(gpu, &mut shader), shader.source()), (Vec4::splat(2.0), &good));
        }

        // Once it has what it lacked, the same text can be asked for again.
        shader.set("map", solid(gpu, [255; 4]));
        shader.replace_source(&cannot_draw[2].0);
        assert_eq!(pixel(gpu, &mut shader), Vec4::ONE);
    });
}

#[test]
fn a_good_define_applies_before_and_after_a_bad_one() {
    on_each_api(|gpu| {
        let mut shader = with_defines();
        pixel(gpu, &mut shader);
        shader.define("A", "oops");
        draw_error(gpu, &mut shader);
        shader.define("B", 1.0);
        assert_eq!(pixel(gpu, &mut shader), vec4(0.0, 1.0, 0.0, 1.0));

        shader.define("A", "oops");
        shader.define("B", 2.0);
        assert_says(draw_error(gpu, &mut shader), &["oops"]);
        assert_eq!(pixel(gpu, &mut shader), vec4(0.0, 2.0, 0.0, 1.0));

        shader.define("A", 3.0);
        shader.replace_source("oops");
        draw_error(gpu, &mut shader);
        assert_eq!(pixel(gpu, &mut shader), vec4(3.0, 2.0, 0.0, 1.0));
    });
}

#[test]
fn a_frame_loop_that_repeats_a_bad_edit_hears_of_it_once() {
    let edits: [fn(&mut Shader<Values>); 2] = [
        |shader| shader.replace_source("oops"),
        |shader| {
            shader.define("A", "oops");
            shader.define("B", 0.0);
        },
    ];
    on_each_api(|gpu| {
        for edit in edits {
            let mut shader = with_defines();
            pixel(gpu, &mut shader);
            let drawn = [(); 4].map(|()| {
                edit(&mut shader);
                try_pixels(gpu, &mut shader, UVec2::ONE).is_ok()
            });
            assert_eq!(drawn, [false, true, true, true]);
        }
    });
}

#[test]
fn refused_text_is_taken_once_the_values_fit_it() {
    on_each_api(|gpu| {
        let mut shader = with_defines();
        pixel(gpu, &mut shader);
        shader.replace_source(fragment("uniform float level;", "vec4(level)"));
        assert_says(draw_error(gpu, &mut shader), &["`level`"]);
        shader.set("level", 5.0);
        assert_eq!(pixel(gpu, &mut shader), Vec4::splat(5.0));
    });
}

#[test]
fn the_last_good_program_outlasts_new_values_and_a_new_context() {
    let mut shader = with_defines();
    on(Gl::headless, |gl| {
        pixel(gl, &mut shader);
        shader.replace_source("oops");
        draw_error(gl, &mut shader);
        *shader = Values::new().with_optional("spare", 1.0);
        assert_eq!(pixel(gl, &mut shader), Vec4::W);
    });
    on_vulkan(|vulkan| assert_eq!(pixel(vulkan, &mut shader), Vec4::W));
}

#[test]
fn a_target_of_another_context_is_not_blamed_on_new_text() {
    let foreign = Target::new(&mut Gl::headless().unwrap(), UVec2::ONE, Format::Rgba8).unwrap();
    on_each_api(|gpu| {
        let mut shader = with_defines();
        pixel(gpu, &mut shader);
        shader.define("A", 1.0);
        assert_says(shader.draw(gpu, &foreign).unwrap_err(), &["another context"]);
        assert_eq!(pixel(gpu, &mut shader).x, 1.0);
    });
}

#[test]
fn frameless_keeps_the_program_that_writes_depth() {
    let with_depth = "layout(location = 0) out vec4 color; layout(location = 1) out float depth;
                      void main() { color = vec4(1.0); depth = 1.0; }";
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut history = FrameHistory::new(Convention::OPENGL);
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let mut frameless = Frameless::new(Shader::with_source(Values::new(), with_depth));
        frameless.draw_reprojected(gpu, &history, 0.1, &rig.output).unwrap();
        frameless.replace_source(fragment("", "vec4(0.5)"));
        assert_says(frameless.draw_reprojected(gpu, &history, 0.1, &rig.output).unwrap_err(), &["its depth"]);
        frameless.draw_reprojected(gpu, &history, 0.1, &rig.output).unwrap();
        assert_eq!(rig.output.read(gpu).unwrap()[0], Vec4::ONE);
    });
}
