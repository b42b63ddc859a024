//! Views and images inside one pass of many draws, where only what changed is bound again.

use uniformly::{
    Attachments, Blending, Compare, DrawState, Format, Gpu, Mesh, Shader, Source, Stage, Target, Texture, Values,
    Vertex,
    glam::{UVec2, Vec2, Vec4, uvec2, vec2},
};
use uniformly_tests::*;

use crate::support::*;

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec2,
}

/// A triangle that covers the target at a depth of 0.5, and a shader for it.
fn covering(gpu: &mut Gpu, values: Values, declarations: &str, expression: &str) -> (Mesh<Corner>, Shader<Values>) {
    let corners = [vec2(-1.0, -1.0), vec2(3.0, -1.0), vec2(-1.0, 3.0)].map(|position| Corner { position });
    let vertex =
        "in vec2 position; out vec2 uv; void main() { uv = 0.5 * position + 0.5; gl_Position = vec4(position, 0, 1); }";
    let source = Source::new().stage(Stage::Vertex, "a.vert", vertex);
    let source = source.stage(Stage::Fragment, "a.frag", fragment(declarations, expression));
    (Mesh::new(gpu, &corners).unwrap(), Shader::with_source(values, source))
}

#[test]
fn two_samplers_move_among_one_textures_levels_from_draw_to_draw() {
    on_each_api(|gpu| {
        let texture = Texture::empty(gpu, uvec2(8, 8), Format::Rgba16F, 4).unwrap();
        for (level, value) in [1.0, 10.0, 100.0].into_iter().enumerate() {
            fill(gpu, texture.level(level as u32), value);
        }
        let values = Values::new().with("a", texture.level(0).sampler()).with("b", texture.level(0).sampler());
        let (mesh, mut add) =
            covering(gpu, values, "uniform sampler2D a, b;", "vec4(texture(a, uv).r, texture(b, uv).r, 1, 0)");
        let target = over(gpu, texture.level(3));
        let drawn = add.draw_meshes(gpu, &target, &DrawState::default().blend(Blending::ADD), |pass| {
            pass.mesh(&mesh)?;
            for (name, level) in [("a", 1), ("b", 1), ("a", 2), ("b", 0), ("a", 0)] {
                pass.set(name, texture.level(level).sampler());
                pass.mesh(&mesh)?;
            }
            pass.set("b", texture.level(3).sampler());
            assert_says(pass.mesh(&mesh).unwrap_err(), &["`b`", "being drawn to"]);
            Ok(())
        });
        drawn.unwrap();
        assert_eq!(target.read(gpu).unwrap()[0].truncate().to_array(), [222.0, 24.0, 6.0]);
    });
}

#[test]
fn a_soft_particle_samples_the_depth_that_hides_it() {
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::R16F], depth: Some(Format::Depth32F), samples: 1 };
        let scene = Target::with(gpu, uvec2(2, 1), attachments).unwrap();
        let values = Values::new().with("depth", scene.depth_sampler());
        let (mesh, mut particle) =
            covering(gpu, values, "uniform sampler2D depth;", "texture(depth, uv) - gl_FragCoord.z");
        let tests_only = DrawState::default().depth(Compare::Less).depth_write(false);
        for behind in [0.75, 1.0] {
            scene.clear(gpu, Vec4::ZERO, behind).unwrap();
            scene.region(UVec2::ZERO, UVec2::ONE).clear_depth(gpu, 0.25).unwrap();
            particle.draw_mesh(gpu, &scene, &tests_only, &mesh).unwrap();
            assert_eq!(reds(gpu, scene.output_view(0).unwrap()), [0.0, behind - 0.5]);
        }
    });
}

#[test]
fn each_draw_of_a_pass_sees_what_the_last_stored() {
    on_each_api(|gpu| {
        let total = Texture::empty(gpu, UVec2::ONE, Format::R32F, 1).unwrap();
        let declarations = "layout(r32f) uniform image2D total;
            vec4 advance() { vec4 next = 2.0 * imageLoad(total, ivec2(0)) + 1.0; imageStore(total, ivec2(0), next); return next; }";
        let (mesh, mut step) = covering(gpu, Values::new().with("total", total.image()), declarations, "advance()");
        let target = floats(gpu, UVec2::ONE);
        step.draw_meshes(gpu, &target, &DrawState::default(), |pass| (0..4).try_for_each(|_| pass.mesh(&mesh)))
            .unwrap();
        assert_eq!(reds(gpu, &total.view()), [15.0]);
    });
}
