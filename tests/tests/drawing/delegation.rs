//! What is sent to the driver, and when.

use uniformly::{
    Format, Gl, Gpu, Sampler2D, Shader, Target, Uniforms, Values,
    glam::{Mat4, UVec2, Vec2, Vec4, vec2, vec3, vec4},
};
use uniformly_tests::{recorder::record, *};

#[derive(Uniforms, Clone, Default)]
struct Mixed {
    gain: f32,
    offset: Vec2,
    transform: Mat4,
    steps: [f32; 4],
}

fn mixed() -> Shader<Mixed> {
    let declarations = "uniform float gain; uniform vec2 offset; uniform mat4 transform; uniform float steps[4];";
    shader(Mixed::default(), declarations, "vec4(gain, offset.x + offset.y, transform[0][0], steps[2] + steps[3])")
}

#[derive(Uniforms, Clone)]
struct Level {
    level: f32,
}

fn level(level: f32) -> Shader<Level> {
    shader(Level { level }, "uniform float level;", "vec4(level)")
}

#[track_caller]
fn uploads<U: Uniforms>(gl: &mut Gpu, shader: &mut Shader<U>) -> usize {
    let before = gl.stats();
    let recorded = record(|| pixel(gl, shader)).uploads();
    let counted = (gl.stats() - before).uploads as usize;
    // On Vulkan an upload is a store to a block, and no call.
    assert!(gl.as_gl().is_none() || counted == recorded, "{counted} in the stats, but {recorded} recorded");
    counted
}

#[test]
fn no_gl_call_comes_before_the_first_draw() {
    on_each_gl(|gl| {
        let mut shader = None;
        let calls = record(|| {
            let shader = shader.insert(mixed());
            shader.gain = 0.5;
            shader.set_offset(Vec2::ONE);
            shader.remote().set_gain(0.25);
            shader.run_on_draw(|_| Ok(()));
            drop(shader.clone());
        });
        assert_eq!(calls.names(), [""; 0]);
        assert_eq!(pixel(gl, &mut shader.unwrap()), vec4(0.25, 2.0, 1.0, 0.0));
    });
}

#[test]
fn each_location_is_looked_up_once_for_a_program() {
    on_each_gl(|gl| {
        let (mut first, mut second) = (mixed(), mixed());
        let calls = record(|| {
            for round in 0..3 {
                for shader in [&mut first, &mut second] {
                    let value = round as f32;
                    **shader = Mixed {
                        gain: value,
                        offset: Vec2::splat(value),
                        transform: Mat4::IDENTITY * value,
                        steps: [0.0, 0.0, 0.0, value],
                    };
                    pixel(gl, shader);
                }
            }
        });
        assert_eq!((calls.count("glGetUniformLocation"), calls.count("glLinkProgram")), (4, 1));
        assert_eq!((gl.stats().lookups, gl.stats().draws), (4, 6));
    });
}

#[test]
fn only_what_changed_is_uploaded() {
    on_each_api(|gl| {
        let mut shader = mixed();
        assert_eq!(uploads(gl, &mut shader), 4, "the first values are sent, zero or not");
        let before = gl.stats();
        assert_eq!(uploads(gl, &mut shader), 0);
        assert_eq!((gl.stats() - before).skips, 0, "with an empty queue nothing is even hashed");

        shader.set_gain(0.5);
        assert_eq!(uploads(gl, &mut shader), 1);
        assert_eq!(((gl.stats() - before).skips, (gl.stats() - before).bytes), (0, 4));
        shader.offset = Vec2::ONE;
        assert_eq!(uploads(gl, &mut shader), 1);
        assert_eq!((gl.stats() - before).skips, 3, "an assignment hashes every field");

        shader.gain = 0.5;
        assert_eq!(uploads(gl, &mut shader), 0);
        shader.set_transform(Mat4::IDENTITY);
        assert_eq!(uploads(gl, &mut shader), 0);
        assert_eq!(pixel(gl, &mut shader), vec4(0.5, 2.0, 1.0, 0.0));
    });
}

#[test]
fn two_shaders_of_one_source_keep_their_own_values() {
    on_each_api(|gl| {
        let (mut a, mut b) = (level(1.0), level(2.0));
        assert_eq!([pixel(gl, &mut a).x, pixel(gl, &mut b).x, pixel(gl, &mut a).x], [1.0, 2.0, 1.0]);
        let mut clone = a.clone();
        clone.level = 3.0;
        assert_eq!([pixel(gl, &mut clone).x, pixel(gl, &mut a).x, pixel(gl, &mut clone).x], [3.0, 1.0, 3.0]);
    });
}

#[test]
fn an_element_edited_in_place_is_drawn() {
    on_each_api(|gl| {
        let mut shader = mixed();
        pixel(gl, &mut shader);
        shader.steps[2] = 7.0;
        assert_eq!(pixel(gl, &mut shader).w, 7.0);
    });
}

#[test]
fn changes_that_a_weak_hash_would_hide_are_uploaded() {
    on_each_api(|gl| {
        let mut shader = mixed();
        shader.offset = vec2(1.0, 1.0);
        pixel(gl, &mut shader);
        shader.offset = vec2(-1.0, -1.0);
        assert_eq!(uploads(gl, &mut shader), 1);
        shader.transform = Mat4::from_scale(vec3(-1.0, -1.0, 1.0));
        assert_eq!(uploads(gl, &mut shader), 1);
        shader.gain = -0.0;
        assert_eq!(uploads(gl, &mut shader), 1);
        let drawn = pixel(gl, &mut shader);
        assert_eq!((drawn.x.to_bits(), drawn.y, drawn.z), ((-0.0f32).to_bits(), -2.0, -1.0));
    });
}

#[test]
fn a_nan_set_twice_is_uploaded_once() {
    on_each_api(|gl| {
        let mut shader = level(f32::NAN);
        assert_eq!(uploads(gl, &mut shader), 1);
        shader.set_level(f32::NAN);
        assert_eq!(uploads(gl, &mut shader), 0);
    });
}

#[test]
fn a_million_sets_cause_one_upload_of_the_last() {
    on_each_api(|gl| {
        let mut shader = level(0.0);
        (0..=1_000_000).for_each(|value| shader.set_level(value as f32));
        assert_eq!(uploads(gl, &mut shader), 1);
        assert_eq!(pixel(gl, &mut shader).x, 1e6);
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
            assert_eq!(counts, [count], "from the start of its piece of four to the element");
        }
        skin.which = 0;
        assert_eq!(pixel(gl, &mut skin).x, 1.0);
    });
}

#[test]
fn a_shader_drawn_on_two_contexts_is_current_on_both() {
    let (mut p, mut q) = (Gl::headless().unwrap(), Gl::headless_es().unwrap());
    let mut shader = level(1.0);
    assert_eq!(pixel(&mut p, &mut shader).x, 1.0);
    shader.set_level(2.0);
    assert_eq!([pixel(&mut q, &mut shader).x, pixel(&mut p, &mut shader).x], [2.0, 2.0]);
    // Each makes itself current, even in the middle of the other's scope.
    p.scope(|p| {
        shader.set_level(3.0);
        assert_eq!([pixel(p, &mut shader).x, pixel(&mut q, &mut shader).x], [3.0, 3.0]);
    });
    drop(p);
    assert_eq!(pixel(&mut q, &mut shader).x, 3.0);
}

#[test]
fn a_relink_that_moves_or_revives_uniforms_gets_every_value() {
    on_each_api(|gl| {
        let mut shader = mixed();
        (shader.gain, shader.offset, shader.steps) = (1.0, vec2(2.0, 3.0), [4.0; 4]);
        let declarations = "uniform float steps[4]; uniform mat4 transform; uniform vec2 offset; uniform float gain;";
        shader.replace_source(fragment(declarations, "vec4(gain)"));
        assert_eq!(pixel(gl, &mut shader), Vec4::ONE);
        shader.replace_source(fragment(declarations, "vec4(offset, steps[0], gain)"));
        assert_eq!(pixel(gl, &mut shader), vec4(2.0, 3.0, 4.0, 1.0));
    });
}

#[test]
fn values_named_at_run_time_go_through_the_same_queue_and_hash() {
    on_each_api(|gl| {
        let values = Values::new().with("a", 1.0).with("b", [2, 3]).with("c", true);
        let mut shader = shader(values, "uniform float a; uniform int b[2]; uniform bool c;", "vec4(a, b[0], b[1], c)");
        assert_eq!([uploads(gl, &mut shader), uploads(gl, &mut shader)], [3, 0]);
        let before = gl.stats();
        shader.set("a", 5.0);
        assert_eq!((uploads(gl, &mut shader), (gl.stats() - before).skips), (1, 0));
        shader.set("a", 5.0);
        assert_eq!(uploads(gl, &mut shader), 0);
        assert_eq!(pixel(gl, &mut shader), vec4(5.0, 2.0, 3.0, 1.0));

        shader.set("a", 5);
        assert_says(draw_error(gl, &mut shader), &["`a` is `int` in Rust", "`float` in <fragment>:1"]);
        shader.set("a", 6.0);
        shader.set("d", 1.0);
        assert_says(draw_error(gl, &mut shader), &["no uniform `d`"]);
        shader.remove("d");
        assert_eq!(pixel(gl, &mut shader), vec4(6.0, 2.0, 3.0, 1.0));
    });
}

#[derive(Uniforms)]
struct Tinted {
    source: Sampler2D,
    tint: f32,
}

fn host_scene(gl: &mut Gpu) -> (Target, Shader<Tinted>) {
    let target = Target::new(gl, UVec2::ONE, Format::Rgba32F).unwrap();
    let values = Tinted { source: solid(gl, [255; 4]), tint: 1.0 };
    bind_for_host_draws(gl, &target);
    (target, shader(values, "uniform sampler2D source; uniform float tint;", "texture(source, uv) * tint"))
}

#[test]
fn bind_touches_only_the_program_and_its_bindings_and_queries_nothing() {
    on_each_gl(|gl| {
        let (target, mut shader) = host_scene(gl);
        shader.bind(gl).unwrap();
        shader.tint = 0.5;
        let calls = record(|| shader.bind(gl).unwrap());
        let expected =
            ["glUseProgram", "glActiveTexture", "glBindTexture", "glBindSampler", "glActiveTexture", "glUniform1fv"];
        assert_eq!(calls.names(), expected);
        triangle(gl.glow());
        assert_eq!(target.read(gl).unwrap(), [Vec4::splat(0.5)]);
    });
}

#[test]
fn inside_bound_only_changes_come_between_the_draws() {
    on_each_gl(|gl| {
        let (target, mut shader) = host_scene(gl);
        let (white, red) = (shader.source.clone(), solid(gl, [255, 0, 0, 255]));
        let draws = shader.bound(gl, |pass| {
            pass.draw(triangle)?;
            assert_eq!(record(|| pass.draw(triangle)).names(), ["glDrawArrays"]);
            pass.set_tint(2.0);
            assert_eq!(record(|| pass.draw(triangle)).names(), ["glUniform1fv", "glDrawArrays"]);
            (pass.tint, pass.source) = (3.0, white);
            assert_eq!(record(|| pass.draw(triangle)).names(), ["glUniform1fv", "glDrawArrays"]);
            pass.set_source(red);
            let calls = record(|| pass.draw(triangle));
            assert_eq!(calls.names(), ["glActiveTexture", "glBindTexture", "glActiveTexture", "glDrawArrays"]);
            Ok(5)
        });
        assert_eq!(draws.unwrap(), gl.stats().draws);
        assert_eq!(target.read(gl).unwrap(), [vec4(3.0, 0.0, 0.0, 3.0)]);
    });
}

#[test]
fn bound_recovers_when_a_twin_context_binds_in_between() {
    on_each_gl(|gl| {
        let (target, mut shader) = host_scene(gl);
        // SAFETY: the context is current.
        let mut twin = unsafe { Gl::from_glow(gl.glow().clone()) }.unwrap();
        let mut other = shader_like(&mut twin, &shader);
        shader
            .bound(gl, |pass| {
                pass.draw(triangle)?;
                other.bind(&mut twin)?;
                pass.draw(triangle)
            })
            .unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::ONE]);
    });

    fn shader_like(gl: &mut Gl, model: &Shader<Tinted>) -> Shader<Tinted> {
        Shader::with_source(Tinted { source: solid(gl, [9; 4]), tint: 9.0 }, model.source().clone())
    }
}

#[test]
fn a_shader_made_anew_each_frame_links_once() {
    on_each_gl(|gl| {
        let calls = record(|| {
            for frame in 0..5 {
                assert_eq!(pixel(gl, &mut level(frame as f32)).x, frame as f32);
                pixel(gl, &mut mixed());
            }
        });
        assert_eq!(calls.count("glLinkProgram"), 2);
        assert_eq!(record(|| gl.free_unused()).count("glDeleteProgram"), 2);
    });
}

#[test]
fn few_programs_outlive_their_shaders() {
    on_each_gl(|gl| {
        let mut shaders: Vec<_> = (0..12).map(|index| shader(Values::new(), "", &format!("vec4({index})"))).collect();
        shaders.iter_mut().for_each(|shader| shader.bind(gl).unwrap());
        shaders.truncate(1);
        assert_eq!(record(|| pixel(gl, &mut shaders[0])).count("glDeleteProgram"), 11 - 8);
    });
}
