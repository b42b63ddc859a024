//! Setting a value makes no driver call, and a draw uploads only the values that changed.

use uniformly::{
    Gl, Gpu, Shader, Uniforms, Values,
    glam::{Mat4, Vec2, Vec4, vec2, vec3, vec4},
};
use uniformly_tests::{recorder::record, *};

#[derive(Uniforms, Clone, Default)]
pub struct Mixed {
    pub gain: f32,
    pub offset: Vec2,
    pub transform: Mat4,
    pub steps: [f32; 4],
}

pub fn mixed() -> Shader<Mixed> {
    let declarations = "uniform float gain; uniform vec2 offset; uniform mat4 transform; uniform float steps[4];";
    shader(Mixed::default(), declarations, "vec4(gain, offset.x + offset.y, transform[0][0], steps[2] + steps[3])")
}

#[derive(Uniforms, Clone)]
pub struct Level {
    level: f32,
}

pub fn level(level: f32) -> Shader<Level> {
    shader(Level { level }, "uniform float level;", "vec4(level)")
}

/// Draws once, and returns the number of uploads. On OpenGL it also checks the statistics against the recorded calls.
#[track_caller]
fn uploads_of_a_draw<U: Uniforms>(gpu: &mut Gpu, shader: &mut Shader<U>) -> usize {
    let before = gpu.stats();
    let recorded = record(|| pixel(gpu, shader)).uploads();
    let counted = (gpu.stats() - before).uploads as usize;
    // On Vulkan an upload writes to memory, so there is no call to record.
    assert!(gpu.as_gl().is_none() || counted == recorded, "{counted} in the stats, but {recorded} recorded");
    counted
}

#[test]
fn no_gl_call_comes_before_the_first_draw() {
    on_each_gl(|gl| {
        let mut made = None;
        let calls = record(|| {
            let mut shader = mixed();
            shader.gain = 0.5;
            shader.set_offset(Vec2::ONE);
            shader.remote().set_gain(0.25);
            shader.run_on_draw(|_| Ok(()));
            drop(shader.clone());
            made = Some(shader);
        });
        assert_eq!(calls.names(), [""; 0]);
        assert_eq!(pixel(gl, &mut made.unwrap()), vec4(0.25, 2.0, 1.0, 0.0));
    });
}

#[test]
fn only_what_changed_is_uploaded() {
    on_each_api(|gpu| {
        let mut shader = mixed();
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 4, "the first values are sent, zero or not");
        let before = gpu.stats();
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 0);
        assert_eq!((gpu.stats() - before).skips, 0, "with no dirty field nothing is even compared");

        shader.set_gain(0.5);
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 1);
        assert_eq!(((gpu.stats() - before).skips, (gpu.stats() - before).bytes), (0, 4));
        shader.offset = Vec2::ONE;
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 1);
        assert_eq!((gpu.stats() - before).skips, 3, "an assignment has every field compared");

        shader.gain = 0.5;
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 0);
        shader.set_transform(Mat4::IDENTITY);
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 0);
        assert_eq!(pixel(gpu, &mut shader), vec4(0.5, 2.0, 1.0, 0.0));
    });
}

#[test]
fn two_shaders_of_one_source_keep_their_own_values() {
    on_each_api(|gpu| {
        let mut a = level(1.0);
        let mut b = level(2.0);
        assert_eq!([pixel(gpu, &mut a).x, pixel(gpu, &mut b).x, pixel(gpu, &mut a).x], [1.0, 2.0, 1.0]);
        let mut clone = a.clone();
        clone.level = 3.0;
        assert_eq!([pixel(gpu, &mut clone).x, pixel(gpu, &mut a).x, pixel(gpu, &mut clone).x], [3.0, 1.0, 3.0]);
    });
}

#[test]
fn an_element_edited_in_place_is_drawn() {
    on_each_api(|gpu| {
        let mut shader = mixed();
        pixel(gpu, &mut shader);
        shader.steps[2] = 7.0;
        assert_eq!(pixel(gpu, &mut shader).w, 7.0);
    });
}

#[test]
fn changes_of_sign_alone_are_uploaded() {
    on_each_api(|gpu| {
        let mut shader = mixed();
        shader.offset = vec2(1.0, 1.0);
        pixel(gpu, &mut shader);
        shader.offset = vec2(-1.0, -1.0);
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 1);
        shader.transform = Mat4::from_scale(vec3(-1.0, -1.0, 1.0));
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 1);
        shader.gain = -0.0;
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 1);
        let drawn = pixel(gpu, &mut shader);
        assert_eq!((drawn.x.to_bits(), drawn.y, drawn.z), ((-0.0f32).to_bits(), -2.0, -1.0));
    });
}

#[test]
fn a_nan_set_twice_is_uploaded_once() {
    on_each_api(|gpu| {
        let mut shader = level(f32::NAN);
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 1);
        shader.set_level(f32::NAN);
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 0);
    });
}

#[test]
fn a_million_sets_cause_one_upload_of_the_last() {
    on_each_api(|gpu| {
        let mut shader = level(0.0);
        for value in 0..=1_000_000 {
            shader.set_level(value as f32);
        }
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 1);
        assert_eq!(pixel(gpu, &mut shader).x, 1e6);
    });
}

#[test]
fn a_large_array_sends_only_the_span_that_changed() {
    #[derive(Uniforms)]
    struct Skin {
        bones: [Mat4; 128],
        which: i32,
    }
    on_each_gl(|gl| {
        let mut skin = shader(
            Skin { bones: [Mat4::ZERO; 128], which: 0 },
            "uniform mat4 bones[128]; uniform int which;",
            "bones[which][3]",
        );
        pixel(gl, &mut skin);
        for (index, count) in [(0, 1), (127, 4), (64, 1), (70, 3)] {
            skin.which = index as i32;
            pixel(gl, &mut skin);
            skin.bones[index].w_axis = Vec4::splat(1.0 + index as f32);
            let calls = record(|| assert_eq!(pixel(gl, &mut skin).x, 1.0 + index as f32));
            let counts: Vec<_> = calls.named("glUniform").map(|call| call.arguments[1] as u32).collect();
            assert_eq!(counts, [count], "the upload runs from the last multiple of four to the element");
        }
        skin.which = 0;
        assert_eq!(pixel(gl, &mut skin).x, 1.0);
    });
}

#[test]
fn a_shader_drawn_on_two_contexts_is_current_on_both() {
    let mut desktop = Gl::headless().unwrap();
    let mut embedded = Gl::headless_es().unwrap();
    let mut shader = level(1.0);
    assert_eq!(pixel(&mut desktop, &mut shader).x, 1.0);
    shader.set_level(2.0);
    assert_eq!([pixel(&mut embedded, &mut shader).x, pixel(&mut desktop, &mut shader).x], [2.0, 2.0]);
    // Each context makes itself current, even in the middle of the other's scope.
    desktop.scope(|desktop| {
        shader.set_level(3.0);
        assert_eq!([pixel(desktop, &mut shader).x, pixel(&mut embedded, &mut shader).x], [3.0, 3.0]);
    });
    drop(desktop);
    assert_eq!(pixel(&mut embedded, &mut shader).x, 3.0);
}

#[test]
fn a_relink_that_moves_or_revives_uniforms_gets_every_value() {
    on_each_api(|gpu| {
        let mut shader = mixed();
        shader.gain = 1.0;
        shader.offset = vec2(2.0, 3.0);
        shader.steps = [4.0; 4];
        let declarations = "uniform float steps[4]; uniform mat4 transform; uniform vec2 offset; uniform float gain;";
        shader.replace_source(fragment(declarations, "vec4(gain)"));
        assert_eq!(pixel(gpu, &mut shader), Vec4::ONE);
        shader.replace_source(fragment(declarations, "vec4(offset, steps[0], gain)"));
        assert_eq!(pixel(gpu, &mut shader), vec4(2.0, 3.0, 4.0, 1.0));
    });
}

#[test]
fn values_named_at_run_time_are_uploaded_only_when_they_change() {
    on_each_api(|gpu| {
        let values = Values::new().with("a", 1.0).with("b", [2, 3]).with("c", true);
        let mut shader = shader(values, "uniform float a; uniform int b[2]; uniform bool c;", "vec4(a, b[0], b[1], c)");
        assert_eq!([uploads_of_a_draw(gpu, &mut shader), uploads_of_a_draw(gpu, &mut shader)], [3, 0]);
        let before = gpu.stats();
        shader.set("a", 5.0);
        assert_eq!((uploads_of_a_draw(gpu, &mut shader), (gpu.stats() - before).skips), (1, 0));
        shader.set("a", 5.0);
        assert_eq!(uploads_of_a_draw(gpu, &mut shader), 0);
        assert_eq!(pixel(gpu, &mut shader), vec4(5.0, 2.0, 3.0, 1.0));

        shader.set("a", 5);
        assert_says(draw_error(gpu, &mut shader), &["`a` is `int` in Rust", "`float` in <fragment>:1"]);
        shader.set("a", 6.0);
        shader.set("d", 1.0);
        assert_says(draw_error(gpu, &mut shader), &["no uniform `d`"]);
        shader.remove("d");
        assert_eq!(pixel(gpu, &mut shader), vec4(6.0, 2.0, 3.0, 1.0));
    });
}
