//! `draw_meshes` sets its state once, sends what changed, and survives whatever happens between its draws.

use uniformly::{
    Blending, Block, Mesh, Sampler2D, Shader, Target, Uniforms,
    glam::{UVec2, Vec3, Vec4, vec3},
};
use uniformly_tests::{recorder::record, *};

use crate::stage::*;

fn pixel_shift(pixel: u8) -> Vec3 {
    vec3(f32::from(pixel) / 2.0, 0.0, 0.0)
}

#[test]
fn a_further_draw_makes_only_the_calls_that_hand_written_code_would() {
    on_each_api(|gpu| {
        let target = row(gpu);
        let meshes = [(); 2].map(|()| Mesh::indexed(gpu, &span(0, 1, 0.0), &[0u16, 1, 2, 3, 4, 5]).unwrap());
        let expected: &[&str] = if gpu.as_gl().is_some() {
            &["glUniform3fv", "glBindVertexArray", "glDrawElements", "glDrawElements"]
        } else {
            &[
                "vkCmdBindVertexBuffers",
                "vkCmdBindIndexBuffer",
                "vkCmdBindDescriptorSets",
                "vkCmdDrawIndexed",
                "vkCmdDrawIndexed",
            ]
        };
        paint(red(7))
            .draw_meshes(gpu, &target, &PLAIN, |pass| {
                pass.mesh(&meshes[0])?;
                pass.mesh(&meshes[1])?;
                let calls = record(|| {
                    pass.set_shift(pixel_shift(2));
                    pass.set_color(red(7));
                    pass.mesh(&meshes[0]).unwrap();
                    pass.mesh(&meshes[0]).unwrap();
                });
                assert_eq!(calls.names(), expected);
                Ok(())
            })
            .unwrap();
        assert_eq!(reds(gpu, &target), [7, 0, 7, 0]);
    });
}

#[derive(Uniforms)]
struct Gain {
    gain: f32,
}

#[derive(Uniforms)]
struct Textured {
    shift: Vec3,
    map: Sampler2D,
    settings: Block<Gain>,
}

#[test]
fn textures_blocks_states_and_remotes_can_change_between_draws() {
    let fragment = "uniform sampler2D map; layout(std140) uniform Settings { float gain; }; out vec4 color;
        void main() { color = texture(map, vec2(0.5)) * gain; }";
    on_each_api(|gpu| {
        let target = row(gpu);
        let mesh = span_mesh(gpu, 0, 1, 0.0);
        let maps = [10, 20].map(|level| solid(gpu, [level; 4]));
        let settings = Block::new(Gain { gain: 1.0 });
        let values = Textured { shift: Vec3::ZERO, map: maps[0].clone(), settings: settings.clone() };
        let mut shader = Shader::with_source(values, source(PLACE, fragment));
        let remote = shader.remote();
        shader
            .draw_meshes(gpu, &target, &PLAIN, |pass| {
                pass.mesh(&mesh)?;
                pass.shift = pixel_shift(1);
                pass.map = maps[1].clone();
                pass.mesh(&mesh)?;
                settings.set_gain(2.0);
                TexturedSetters::set_shift(&remote, pixel_shift(2));
                pass.mesh(&mesh)?;
                pass.set_state(&PLAIN.blend(Blending::ADD));
                pass.shift = pixel_shift(3);
                pass.mesh(&mesh)?;
                pass.mesh(&mesh)
            })
            .unwrap();
        assert_eq!(reds(gpu, &target), [10, 20, 40, 80]);
    });
}

#[test]
fn other_draws_reads_and_errors_between_draws_disturb_nothing() {
    on_each_api(|gpu| {
        let [target, other] = [(); 2].map(|()| row(gpu));
        let mesh = span_mesh(gpu, 0, 1, 0.0);
        let mut twin = paint(red(99));
        paint(red(1))
            .draw_meshes(gpu, &target, &PLAIN, |pass| {
                pass.mesh(&mesh)?;
                twin.draw_mesh(pass.gpu(), &other, &PLAIN.color_mask([true, false, false, false]), &mesh)?;
                assert_eq!(reds(pass.gpu(), &target), [1, 0, 0, 0]);
                pass.shift = pixel_shift(1);
                pass.mesh(&mesh)?;
                assert!(pass.mesh(&mesh.part(0..9)).is_err());
                assert!(pass.mesh(&Mesh::without_attributes(3)).is_err());
                // The first mesh is freed as the second is made, which may then get its id and its names.
                for pixel in [2, 3] {
                    let passing = span_mesh(pass.gpu(), pixel - 1, pixel, 0.0);
                    pass.mesh(&passing)?;
                }
                Ok(())
            })
            .unwrap();
        assert_eq!([reds(gpu, &target), reds(gpu, &other)], [[1; 4], [99, 0, 0, 0]]);
    });
}

#[test]
fn sampling_the_target_is_an_error_in_a_later_draw_too() {
    let fragment = "uniform sampler2D map; out vec4 color; void main() { color = texture(map, vec2(0.5)); }";
    on_each_api(|gpu| {
        let target = row(gpu);
        let mesh = span_mesh(gpu, 0, 1, 0.0);
        let values = uniformly::Values::new().with("shift", Vec3::ZERO).with("map", solid(gpu, [5; 4]));
        let drawn = Shader::with_source(values, source(PLACE, fragment)).draw_meshes(gpu, &target, &PLAIN, |pass| {
            pass.mesh(&mesh)?;
            pass.set("map", target.sampler());
            pass.mesh(&mesh)
        });
        assert_says(drawn.unwrap_err(), &["`map`", "drawn to"]);
        assert_eq!(reds(gpu, &target), [5, 0, 0, 0]);
    });
}

#[test]
fn a_target_without_pixels_draws_nothing_and_does_not_fail() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ZERO, uniformly::Format::Rgba8).unwrap();
        let mesh = span_mesh(gpu, 0, 1, 0.0);
        let before = gpu.stats();
        paint(Vec4::ONE).draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
        assert_eq!((gpu.stats() - before).draws, 0);
    });
}

#[test]
fn a_dropped_mesh_frees_its_objects() {
    on_each_gl(|gl| {
        let target = row(gl);
        let mesh = Mesh::indexed(gl, &span(0, 1, 0.0), &[0u16, 1, 2]).unwrap();
        let mut shader = paint(Vec4::ONE);
        shader.draw_mesh(gl, &target, &PLAIN, &mesh).unwrap();
        drop(mesh);
        let calls = record(|| gl.free_unused().unwrap());
        assert_eq!([calls.count("glDeleteVertexArrays"), calls.count("glDeleteBuffers")], [1, 2]);
    });
}
