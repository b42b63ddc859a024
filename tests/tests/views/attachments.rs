//! Targets over views: sharing, layers, clearing, resizing, and sampling what is attached.

use uniformly::{
    Attachments, Chain, Format, Gpu, Shader, Source, Stage, Stencil, Target, Texture, Texture2DArray, Texture3D,
    TextureCube, Values,
    glam::{UVec2, Vec4, uvec2, uvec3},
};
use uniformly_tests::*;

use crate::support::*;

const SIZE: UVec2 = uvec2(2, 1);

#[test]
fn each_output_and_the_depth_are_cleared_alone() {
    on_each_api(|gpu| {
        let [color, id, depth] = [Format::Rgba16F, Format::R32I, Format::Depth32F]
            .map(|format| Texture::empty(gpu, SIZE, format, 1).unwrap());
        let scene = Target::over(gpu, &[color.level(0), id.level(0)], Some(depth.level(0))).unwrap();
        let state = |gpu: &mut Gpu| [&color, &id, &depth].map(|texture| reds(gpu, &texture.view())[1]);
        scene.clear_output(gpu, 1, Vec4::splat(-7.0)).unwrap();
        assert_eq!(state(gpu), [0.0, -7.0, 1.0]);
        scene.clear_depth(gpu, 0.25).unwrap();
        assert_eq!(state(gpu), [0.0, -7.0, 0.25]);
        scene.clear_output(gpu, 0, Vec4::splat(3.0)).unwrap();
        assert_eq!(state(gpu), [3.0, -7.0, 0.25]);
        assert_says(scene.clear_output(gpu, 2, Vec4::ZERO).unwrap_err(), &["no output 2"]);
        assert_says(over(gpu, color.view()).clear_depth(gpu, 1.0).unwrap_err(), &["no depth buffer"]);
    });
}

/// Two targets with one depth buffer. The first marks the stencil of its right pixel, and the second draws white there.
pub fn depth_is_shared(gpu: &mut Gpu) {
    for samples in [1, 4] {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24Stencil8), samples };
        let mut first = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        let colors = Target::with(gpu, UVec2::ONE, Attachments { depth: None, ..attachments }).unwrap();
        let output = colors.output_view(0).unwrap().clone();
        let mut second = Target::over(gpu, &[output], first.depth_view().cloned()).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");

        first.resize(gpu, SIZE).unwrap();
        assert_says(
            white.draw(gpu, &second).unwrap_err(),
            &["output 0 is 1x1", "the depth buffer is 2x1", "resize each"],
        );
        white.draw_with_stencil(gpu, &first.region(uvec2(1, 0), UVec2::ONE), Stencil::Mark).unwrap();
        second.resize(gpu, SIZE).unwrap();
        drop(first);
        white.draw_with_stencil(gpu, &second, Stencil::WhereMarked).unwrap();
        assert_eq!(colors.read(gpu).unwrap(), [Vec4::ZERO, Vec4::ONE], "with {samples} samples");
    }
}

#[test]
fn targets_share_a_depth_buffer_through_a_resize() {
    on_each_api(depth_is_shared);
}

#[test]
fn a_target_follows_a_texture_that_is_replaced() {
    on_each_api(|gpu| {
        let texture = Texture::new(gpu, UVec2::ONE, Format::R8, &[51]).unwrap();
        let target = over(gpu, texture.view());
        assert_eq!(bytes(target.read(gpu).unwrap()[0])[0], 51, "making a target keeps the texels");
        texture.replace(gpu, SIZE, &[0, 0]).unwrap();
        shader(Values::new(), "", "vec4(uv.x > 0.5)").draw(gpu, &target).unwrap();
        assert_eq!(reds(gpu, &texture.view()), [0.0, 1.0]);

        let array = Texture2DArray::new(gpu, uvec3(1, 1, 2), Format::R8, &[0; 2]).unwrap();
        let last = over(gpu, array.layer(1));
        array.replace(gpu, uvec3(1, 1, 1), &[0]).unwrap();
        assert_says(last.clear_color(gpu, Vec4::ONE).unwrap_err(), &["layer 1", "layers 0..1"]);
    });
}

#[test]
fn a_geometry_stage_chooses_the_layer_and_a_clear_reaches_them_all() {
    let geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 6) out; flat out int layer;
        void main() {
            for (int chosen = 1; chosen < 5; chosen += 3) {
                for (int corner = 0; corner < 3; corner++) {
                    gl_Position = gl_in[corner].gl_Position; gl_Layer = chosen; layer = chosen; EmitVertex();
                }
                EndPrimitive();
            }
        }";
    let vertex = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
    let source = Source::new().stage(Stage::Vertex, "a.vert", vertex).stage(Stage::Geometry, "a.geom", geometry);
    let source = source.stage(
        Stage::Fragment,
        "a.frag",
        "flat in int layer; out vec4 color; void main() { color = vec4(layer); }",
    );
    on_each_api(|gpu| {
        let depth = TextureCube::empty(gpu, 1, Format::Depth32F, 1).unwrap();
        let views = [
            TextureCube::empty(gpu, 2, Format::R16F, 2).unwrap().level(1),
            Texture2DArray::empty(gpu, uvec3(1, 1, 6), Format::R16F, 1).unwrap().view(),
            Texture3D::empty(gpu, uvec3(1, 1, 6), Format::R16F, 1).unwrap().view(),
        ];
        for view in views {
            let target = Target::over(gpu, std::slice::from_ref(&view), Some(depth.view())).unwrap();
            target.clear(gpu, Vec4::splat(9.0), 0.5).unwrap();
            Shader::with_source(Values::new(), source.clone()).draw(gpu, &target).unwrap();
            assert_eq!(reds(gpu, &view), [9.0, 1.0, 9.0, 9.0, 4.0, 9.0], "{view:?}");
            assert_eq!(reds(gpu, &depth.view()), [0.5; 6]);
        }
    });
}

pub fn tested_depth_is_sampled(gpu: &mut Gpu) {
    for samples in [1, 4] {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24Stencil8), samples };
        let scene = Target::with(gpu, SIZE, attachments).unwrap();
        let mut fog = copy_shader(scene.depth_sampler());
        for depth in [51u8, 153] {
            scene.clear(gpu, Vec4::ZERO, f32::from(depth) / 255.0).unwrap();
            let right = scene.region(uvec2(1, 0), UVec2::ONE);
            shader(Values::new(), "", "vec4(1)").draw_with_stencil(gpu, &right, Stencil::Mark).unwrap();
            fog.draw_with_stencil(gpu, &scene, Stencil::WhereMarked).unwrap();
            assert!(scene.read(gpu).unwrap().into_iter().map(|texel| bytes(texel)[0]).eq([0, depth]));
        }
        let written = fog.draw_with_stencil(gpu, &scene, Stencil::Mark).unwrap_err();
        assert_says(written, &["`map`", "being drawn to", "without writing depth"]);
    }
}

#[test]
fn a_depth_buffer_that_is_only_tested_can_be_sampled() {
    on_each_api(tested_depth_is_sampled);
}

#[test]
fn the_copy_of_a_depth_buffer_is_made_only_after_a_change() {
    on_each_gl(|gl| {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth16), samples: 1 };
        let scene = Target::with(gl, SIZE, attachments).unwrap();
        let mut fog = copy_shader(scene.depth_sampler());
        let mut copies = |gl: &mut Gpu| recorder::record(|| fog.draw(gl, &scene).unwrap()).count("glBlitFramebuffer");
        assert_eq!([copies(gl), copies(gl)], [1, 0]);
        scene.clear_color(gl, Vec4::ONE).unwrap();
        assert_eq!(copies(gl), 0);
        scene.clear_depth(gl, 0.5).unwrap();
        assert_eq!(copies(gl), 1);
    });
}

#[test]
fn a_chain_notices_a_draw_to_the_level_that_it_reads() {
    on_each_api(|gpu| {
        let texture = Texture::empty(gpu, uvec2(4, 4), Format::R16F, 3).unwrap();
        let mut chain = Chain::new();
        chain.push(copy_shader(Default::default()));
        let output = floats(gpu, UVec2::ONE);
        for (level, value) in [(1, 2.0), (1, 3.0), (2, 4.0)] {
            fill(gpu, texture.level(level), value);
            chain.draw(gpu, &texture.level(level).sampler(), &output).unwrap();
            assert_eq!(output.read(gpu).unwrap()[0].x, value);
        }
        chain.draw(gpu, &texture.level(1).sampler(), &output).unwrap();
        assert_eq!(output.read(gpu).unwrap()[0].x, 3.0, "the texels are the same, and the level is another");
    });
}

#[test]
fn views_that_do_not_go_together_are_an_error_that_names_the_cause() {
    on_each_api(|gpu| {
        let color = Texture::empty(gpu, uvec2(4, 4), Format::Rgba8, 2).unwrap();
        let depth = Texture::empty(gpu, uvec2(4, 4), Format::Depth16, 1).unwrap();
        let cube = TextureCube::empty(gpu, 4, Format::Rgba8, 1).unwrap();
        let layers = Texture2DArray::empty(gpu, uvec3(4, 4, 2), Format::Depth16, 1).unwrap();
        let smooth = Attachments { colors: &[Format::Rgba8], depth: None, samples: 4 };
        let smooth = Target::with(gpu, uvec2(4, 4), smooth).unwrap().output_view(0).unwrap().clone();
        let cases = [
            (vec![color.level(1)], Some(depth.view()), "output 0 is 2x2 and the depth buffer is 4x4"),
            (vec![cube.view()], Some(layers.view()), "in 6 layers and the depth buffer is 4x4 in 2 layers"),
            (vec![cube.view()], Some(depth.view()), "both be of all layers"),
            (vec![color.level(0), color.view()], None, "are the same texels"),
            (vec![smooth], Some(depth.view()), "numbers of samples"),
            (vec![depth.view()], None, "wrong place"),
            (vec![], None, "needs a colour output or a depth buffer"),
        ];
        for (colors, depth, says) in cases {
            assert_says(Target::over(gpu, &colors, depth).unwrap_err(), &[says]);
        }

        let mut second = over(gpu, color.level(1));
        for sampler in [color.sampler(), color.level(1).sampler()] {
            assert_says(
                copy_shader(sampler).draw(gpu, &second).unwrap_err(),
                &["`map`", "being drawn to", "other levels"],
            );
        }
        assert_says(second.resize(gpu, uvec2(8, 8)).unwrap_err(), &["cannot be resized"]);
        assert_eq!(second.size(), uvec2(2, 2));
    });
}
