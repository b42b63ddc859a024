//! Inside `bound`, plain values take a fast path to the driver. It must agree with every other way of setting a value.

use proptest::{prelude::*, test_runner::TestRunner};
use uniformly::{
    Block, Format, Gl, Sampler2D, Sampling, Shader, Uniforms,
    glam::{Vec4, vec4},
};
use uniformly_tests::{recorder::record, *};

use crate::stage::*;

#[derive(Uniforms, Clone, Default)]
struct Level {
    level: f32,
}

#[derive(Uniforms, Clone, Default)]
struct Mixed {
    #[uniform(range = 0.0..100.0)]
    plain: f32,
    maybe: Option<f32>,
    pair: [f32; 2],
    nested: Option<Level>,
    map: Sampler2D,
    both: [Sampler2D; 2],
    shared: Block<Level>,
}

fn mixed(map: Sampler2D) -> Shader<Mixed> {
    let color = "vec4(plain + maybe * 100.0, pair[0] + pair[1], nested.level + shared_level.level * 100.0,
        texture(map, uv).r + 2.0 * texture(both[0], uv).r + 4.0 * texture(both[1], uv).r)";
    let declarations = "uniform float plain, maybe, pair[2]; struct Level { float level; }; uniform Level nested;
        uniform sampler2D map, both[2]; layout(std140) uniform Shared { float level; } shared_level;";
    shader(Mixed { both: [map.clone(), map.clone()], map, ..Mixed::default() }, declarations, color)
}

#[test]
fn any_mix_of_sets_and_assignments_arrives_with_another_shader_in_between() {
    on_each_gl(|gl| {
        let maps = [solid(gl, [0; 4]), solid(gl, [255; 4])];
        let state = std::cell::RefCell::new((mixed(maps[0].clone()), mixed(maps[1].clone()), gl));
        let edits = prop::collection::vec((0..12, 0..3usize, any::<bool>()), 1..12);
        let outcome = TestRunner::new(seeded(60)).run(&edits, |edits| {
            let (shader, other, gl) = &mut *state.borrow_mut();
            let target = uniformly::Target::new(gl, SIZE / 32, Format::Rgba32F).unwrap();
            bind_for_host_draws(gl, &target);
            let draws = shader.bound(*gl, |pass| {
                for (kind, number, then_draw) in edits {
                    let value = number as f32;
                    match kind {
                        0 => pass.set_plain(value),
                        1 => pass.plain = value,
                        2 => pass.set_maybe((number > 0).then_some(value)),
                        3 => pass.pair[number % 2] = value,
                        4 => pass.set_nested((number > 0).then_some(Level { level: value })),
                        5 => pass.set_map(maps[number % 2].clone()),
                        6 => pass.map = maps[number % 2].clone().with(Sampling::NEAREST),
                        7 => pass.shared.set_level(value),
                        8 => other.bound(pass.api(), |pass| {
                            pass.set_plain(value);
                            pass.draw(triangle)
                        })?,
                        9 => {
                            pass.set_plain(-1.0);
                            assert_says(pass.draw(triangle).unwrap_err(), &["`plain`", "range"]);
                            pass.set_plain(value);
                        }
                        10 => pass.set_both([maps[number % 2].clone(), maps[number / 2].clone()]),
                        _ => {}
                    }
                    if then_draw {
                        // The host reads the pixel, since `Target::read` would take the next draw off the fast path.
                        let drawn = pass.draw(|glow| {
                            triangle(glow);
                            read_pixel(glow)
                        })?;
                        assert_eq!(drawn, expected_pixel(pass, &maps[1]));
                    }
                }
                Ok(())
            });
            draws.unwrap();
            Ok(())
        });
        outcome.unwrap();
    });
}

/// The pixel that [`mixed`] draws for these values, if every texture but that of `white` is black.
fn expected_pixel(values: &Mixed, white: &Sampler2D) -> Vec4 {
    let Mixed { plain, maybe, pair, nested, map, both, shared } = values;
    let red = |map: &Sampler2D| f32::from(map.clone().with(white.sampling()) == *white);
    vec4(
        plain + maybe.unwrap_or(0.0) * 100.0,
        pair[0] + pair[1],
        nested.clone().unwrap_or_default().level + shared.get().level * 100.0,
        red(map) + 2.0 * red(&both[0]) + 4.0 * red(&both[1]),
    )
}

fn read_pixel(glow: &uniformly::glow::Context) -> Vec4 {
    use uniformly::glow::{FLOAT, HasContext, PixelPackData, RGBA};
    let mut pixel = Vec4::ZERO;
    // SAFETY: the context is current, and the slice holds one pixel.
    unsafe {
        glow.read_pixels(0, 0, 1, 1, RGBA, FLOAT, PixelPackData::Slice(Some(bytemuck::bytes_of_mut(&mut pixel))))
    };
    pixel
}

#[test]
fn an_assignment_makes_one_call_beside_the_draw() {
    on(Gl::headless, |gl| {
        let mut shader = mixed(solid(gl, [0; 4]));
        let target = uniformly::Target::new(gl, SIZE, Format::Rgba8).unwrap();
        bind_for_host_draws(gl, &target);
        let calls = shader.bound(gl, |pass| {
            pass.draw(triangle)?;
            Ok(record(|| {
                for value in [1.0, 1.0, 2.0] {
                    pass.plain = value;
                    pass.draw(triangle).unwrap();
                }
            }))
        });
        assert_eq!(
            calls.unwrap().names(),
            ["glUniform1fv", "glDrawArrays", "glDrawArrays", "glUniform1fv", "glDrawArrays"]
        );
    });
}
