//! A context can be shared with a host, lost and restored, and shaders keep working.

use uniformly::{
    Block, Encoding, Error, Format, Gl, Gpu, Sampler2D, Shader, Target, Uniforms, Values,
    glam::{UVec2, vec4},
};
use uniformly_tests::{recorder::record, *};

#[test]
fn every_gl_made_from_one_glow_context_shares_its_programs_even_if_none_is_kept() {
    let _host = Gl::headless().unwrap();
    let glow = recorder::wrap_current_context().glow().clone();
    // SAFETY: `_host` is current.
    // A host's paint callback makes a new `Gl` on each call.
    let callback = || unsafe { Gl::from_glow(glow.clone()) }.unwrap();
    let values = Values::new().with("map", solid(&mut callback(), [255; 4])).with("level", 0.0);
    let mut shader = shader(values, "uniform sampler2D map; uniform float level;", "texture(map, uv) * level");
    let calls = record(|| {
        for level in [1.0, 2.0, 2.0] {
            shader.set("level", level);
            assert_eq!(pixel(&mut callback(), &mut shader).x, level);
        }
    });
    assert_eq!((calls.count("glLinkProgram"), calls.count("glUniform1fv"), callback().stats().draws), (1, 2, 3));
    assert_eq!(record(|| drop(callback())).names(), [""; 0]);
    assert_eq!(std::sync::Arc::strong_count(&glow), 1, "nothing of ours outlives the host's own");
}

#[derive(Uniforms)]
struct Level {
    level: f32,
}

#[derive(Uniforms)]
struct Scene {
    gain: f32,
    maps: [Sampler2D; 2],
    first: Block<Level>,
    second: Block<Level>,
}

fn black_and_white_maps(gpu: &mut Gpu) -> [Sampler2D; 2] {
    [solid(gpu, [0; 4]), solid(gpu, [255; 4])]
}

/// A shader that draws (1, 2, 3, 4) if its uniform, its blocks and its samplers all arrive.
fn scene(gpu: &mut Gpu) -> Shader<Scene> {
    let [first, second] = [2.0, 3.0].map(|level| Block::new(Level { level }));
    let expression = "vec4(gain, first.level, second.level, 4.0 * texture(maps[1], uv).x + texture(maps[0], uv).x)";
    shader(Scene { gain: 1.0, maps: black_and_white_maps(gpu), first, second }, "#include <uniforms>", expression)
}

#[test]
fn after_a_loss_values_units_and_bindings_come_back() {
    for make in [Gl::headless, Gl::headless_es] {
        let mut host = make().unwrap();
        let mut gl = recorder::wrap_current_context();
        let mut scene = scene(&mut gl);
        assert_eq!(pixel(&mut gl, &mut scene), vec4(1.0, 2.0, 3.0, 4.0));

        // The same functions now reach an empty context, as after a reset or a WebGL restore.
        let lost = std::mem::replace(&mut host, make().unwrap());
        drop(lost);
        assert_eq!(record(|| gl.reset_after_loss()).names(), [""; 0]);
        assert_says(draw_error(&mut gl, &mut scene), &["`maps`", "lost"]);
        scene.maps = black_and_white_maps(&mut gl);
        assert_eq!(pixel(&mut gl, &mut scene), vec4(1.0, 2.0, 3.0, 4.0));

        // The shader also survives if the host makes a new `Gl` instead.
        drop((gl, host));
        on(make, |gl| {
            scene.maps = black_and_white_maps(gl);
            assert_eq!(pixel(gl, &mut scene), vec4(1.0, 2.0, 3.0, 4.0));
        });
    }
}

#[test]
fn a_context_that_answers_nothing_causes_no_panic_and_no_shader_is_blamed() {
    on_each_gl(|gl| {
        let mut scene = scene(gl);
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let mut unlinked = shader(Values::new(), "", "vec4(1)");
        scene.draw(gl, &target).unwrap();
        recorder::as_if_lost(|| {
            _ = scene.draw(gl, &target);
            assert!(matches!(unlinked.draw(gl, &target), Err(Error::Driver(_))));
        });
        assert_eq!(pixel(gl, &mut unlinked).x, 1.0);
    });
}

#[test]
fn a_headless_context_has_no_window() {
    let mut gl = Gl::headless().unwrap();
    let drawn = shader(Values::new(), "", "vec4(1)").draw(&mut gl, &Target::window(UVec2::ONE, Encoding::Plain));
    assert_says(drawn.unwrap_err(), &["no window"]);
}

#[test]
fn a_check_function_that_uses_another_context_fails_the_draw_and_spoils_neither() {
    #[derive(Uniforms)]
    struct Meddling {
        #[uniform(check = uses_another_context)]
        level: f32,
    }
    fn uses_another_context(level: &f32) -> bool {
        *level < 1.0 || Gl::headless().is_ok()
    }
    let mut gl = Gl::headless().unwrap();
    let mut meddling = shader(Meddling { level: 1.0 }, "uniform float level;", "vec4(level)");
    assert_says(draw_error(&mut gl, &mut meddling), &["`check`", "in the middle of a draw"]);
    meddling.level = 0.5;
    assert_eq!(pixel(&mut gl, &mut meddling).x, 0.5);
}
