//! Textures and targets of every format can be written, drawn to and read back, whole or by region.

use uniformly::{
    Attachments, Encoding, Format, Shader, Source, Stage, Target, Texture, Values,
    glam::{UVec2, Vec4, uvec2, uvec4, vec4},
    glow::{self, HasContext},
};
use uniformly_tests::{recorder::record, *};

#[test]
fn tightly_packed_bytes_make_an_exact_round_trip() {
    on_each_api(|gpu| {
        for (size, format) in [
            (uvec2(5, 5), Format::R8),
            (uvec2(3, 3), Format::Rg8),
            (uvec2(3, 2), Format::Rgb8),
            (uvec2(1, 3), Format::Srgba8),
        ] {
            let written: Vec<u8> =
                (0..size.element_product() as usize * format.bytes()).map(|index| (index * 7) as u8).collect();
            let texels = Texture::new(gpu, size, format, &written).unwrap().read(gpu).unwrap();
            let read: Vec<u8> =
                texels.into_iter().flat_map(|texel| bytes(texel).into_iter().take(format.bytes())).collect();
            assert_eq!(read, written, "{format:?}");
        }
    });
}

#[test]
fn a_region_is_overwritten_alone_and_mipmaps_follow() {
    on_each_api(|gpu| {
        for format in [Format::R8, Format::Rgb8] {
            let texels =
                |levels: &[u8]| levels.iter().flat_map(|&level| vec![level; format.bytes()]).collect::<Vec<_>>();
            let texture = Texture::new(gpu, uvec2(4, 4), format, &texels(&[0; 16])).unwrap();
            let map = Values::new().with("map", texture.sampler_with(uniformly::Sampling::TRILINEAR));
            let mut mean = shader(map, "uniform sampler2D map;", "textureLod(map, uv, 2.0)");
            assert_eq!(pixel(gpu, &mut mean).x, 0.0);

            texture.write_region(gpu, uvec2(1, 2), uvec2(3, 2), &texels(&[16, 32, 48, 64, 80, 96])).unwrap();
            texture.write_region(gpu, uvec2(4, 4), UVec2::ZERO, &[]).unwrap();
            for origin in [uvec2(2, 0), uvec2(0, 3), UVec2::MAX] {
                let outside = texture.write_region(gpu, origin, uvec2(3, 2), &texels(&[9; 6]));
                assert_says(outside.unwrap_err(), &["outside", "[4, 4]"]);
            }
            assert_says(texture.write_region(gpu, UVec2::ZERO, UVec2::ONE, &[9; 4]).unwrap_err(), &["4 were given"]);
            let read: Vec<_> = texture.read(gpu).unwrap().into_iter().map(|texel| bytes(texel)[0]).collect();
            assert_eq!(read, [0, 0, 0, 0, 0, 0, 0, 0, 0, 16, 32, 48, 0, 64, 80, 96], "{format:?}");
            assert_eq!(bytes(pixel(gpu, &mut mean))[0], 21, "{format:?}");
        }
    });
}

#[test]
fn every_format_can_be_drawn_to_and_read_back() {
    use Format::*;
    on_each_api(|gpu| {
        let formats = [
            (1, &[R8, R16F, R32F, R8Ui, R32Ui, R32I][..]),
            (2, &[Rg8, Rg16F, Rg32F]),
            (3, &[Rgb8]),
            (4, &[Rgba8, Srgba8, Rgba16F, Rgba32F, Rgba8Ui, Rgba32Ui, Rgba32I]),
        ];
        for (channels, list) in formats {
            for &format in list {
                let target = Target::new(gpu, uvec2(3, 1), format).unwrap();
                assert_eq!(target.read(gpu).unwrap()[2].x, 0.0, "{format:?}");
                target.clear(gpu, Vec4::ONE, 1.0).unwrap();
                let expected = Vec4::from(std::array::from_fn(|channel| f32::from(channel < channels || channel == 3)));
                assert_eq!(target.read(gpu).unwrap(), [expected; 3], "{format:?}");
            }
        }
        for format in [Depth16, Depth24, Depth24Stencil8, Depth32F] {
            let target =
                Target::with(gpu, uvec2(2, 1), Attachments { depth: Some(format), ..Attachments::default() }).unwrap();
            assert_eq!(target.read(gpu).unwrap()[1].x, 1.0);
            target.clear(gpu, Vec4::ZERO, 0.3).unwrap();
            assert!((target.read(gpu).unwrap()[1].x - 0.3).abs() < 2e-5, "{format:?}");
        }
        let large = Texture::new(gpu, UVec2::ONE, R32Ui, &u32::MAX.to_ne_bytes()).unwrap();
        assert_eq!(large.read_integers(gpu).unwrap(), [uvec4(u32::MAX, 0, 0, 1)]);
    });
}

#[test]
fn uv_and_rows_start_at_the_bottom_left() {
    on_each_api(|gpu| {
        let drawn = try_pixels(gpu, &mut shader(Values::new(), "", "vec4(uv, gl_FragCoord.xy)"), uvec2(2, 2)).unwrap();
        assert_eq!(drawn[..2], [vec4(0.25, 0.25, 0.5, 0.5), vec4(0.75, 0.25, 1.5, 0.5)]);
    });
}

#[test]
fn a_target_has_several_outputs_and_a_depth_buffer_for_the_hosts_draws() {
    on_each_gl(|gl| {
        let attachments =
            Attachments { colors: &[Format::Rgba8, Format::Rg32F], depth: Some(Format::Depth32F), samples: 1 };
        let target = Target::with(gl, UVec2::ONE, attachments).unwrap();
        let glsl = "uniform float z; layout(location = 0) out vec4 a; layout(location = 1) out vec2 b;
            void main() { a = vec4(1); b = vec2(z, -z); gl_FragDepth = z; }";
        let mut shader = Shader::with_source(Values::new().with("z", 0.0), glsl);
        bind_for_host_draws(gl, &target);
        // SAFETY: the context is current.
        unsafe { gl.glow().enable(glow::DEPTH_TEST) };
        let draws = shader.bound(gl, |pass| {
            [0.5, 0.25, 0.75].into_iter().try_for_each(|z| {
                pass.set("z", z);
                pass.draw(triangle)
            })
        });
        draws.unwrap();
        let read =
            [target.output(0), target.output(1), target.depth()].map(|texture| texture.unwrap().read(gl).unwrap()[0]);
        assert_eq!((read[0], read[1], read[2].x), (Vec4::ONE, vec4(0.25, -0.25, 0.0, 1.0), 0.25));
        assert!(target.output(2).is_none());
    });
}

#[test]
fn samples_are_resolved_whenever_the_target_is_read_or_sampled() {
    on_each_api(|gpu| {
        let attachments =
            Attachments { colors: &[Format::Rgba8, Format::Rgba8], depth: Some(Format::Depth24), samples: 4 };
        let target = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        let left_half = "void main() { gl_Position = vec4(gl_VertexID == 0 ? -9.0 : 0.0, gl_VertexID == 1 ? -9.0 : 9.0 * float(gl_VertexID / 2), 0, 1); }";
        let outputs = "uniform float level; layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;
            void main() { a = vec4(level); b = vec4(level / 2.0); }";
        let mut half = Shader::with_source(
            Values::new().with("level", 0.8),
            Source::from(outputs).stage(Stage::Vertex, "half.vert", left_half),
        );
        half.draw(gpu, &target).unwrap();
        assert_eq!(bytes(target.read(gpu).unwrap()[0]), [102; 4]);
        assert_eq!(bytes(target.output(1).unwrap().read(gpu).unwrap()[0]), [51; 4]);

        bind_for_host_draws(gpu, &target);
        half.set("level", 0.4);
        half.bound(gpu, |pass| pass.draw(any_triangle)).unwrap();
        let mut copy = copy_shader(target.sampler());
        let other = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        other.bind(gpu).unwrap();
        copy.bound(gpu, |pass| pass.draw(any_triangle)).unwrap();
        assert_eq!(bytes(other.read(gpu).unwrap()[0]), [51; 4]);
    });
}

#[test]
fn a_region_keeps_drawing_clearing_and_reading_inside_it() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(4, 1), Format::Rgba32F).unwrap();
        let right = target.region(uvec2(2, 0), uvec2(9, 9));
        shader(Values::new(), "", "uv.xxxx").draw(gpu, &right).unwrap();
        target.region(UVec2::ZERO, UVec2::ONE).clear(gpu, Vec4::ONE, 1.0).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [1.0, 0.0, 0.25, 0.75].map(Vec4::splat));
        assert_eq!(right.region(UVec2::X, UVec2::ONE).read(gpu).unwrap(), [Vec4::splat(0.75)]);
    });
}

#[test]
fn at_size_zero_nothing_is_drawn_and_nothing_fails() {
    on_each_api(|gpu| {
        let mut shader = shader(Values::new().with("level", 1.0), "uniform float level;", "vec4(level)");
        let mut target = Target::new(gpu, uvec2(0, 5), Format::Rgba8).unwrap();
        for empty in [&target, &Target::window(UVec2::ZERO, Encoding::Srgb)] {
            assert_eq!(record(|| shader.draw(gpu, empty).unwrap()).names(), [""; 0]);
            assert_eq!(empty.read(gpu).unwrap(), []);
        }
        target.resize(gpu, UVec2::ONE).unwrap();
        shader.draw(gpu, &target).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE]);
    });
}

#[test]
fn sizes_and_formats_that_do_not_fit_are_errors_that_lose_nothing() {
    on_each_api(|gpu| {
        let limit = gpu.limits().texture_size as u32;
        let too_wide = [format!("{}x1", limit + 1), format!("allows {limit}")];
        let too_wide = too_wide.each_ref().map(String::as_str);
        assert_says(
            Texture::new(gpu, uvec2(limit + 1, 1), Format::R8, &vec![0; limit as usize + 1]).unwrap_err(),
            &too_wide,
        );
        assert_says(
            Texture::new(gpu, uvec2(2, 2), Format::Rgb8, &[0; 11]).unwrap_err(),
            &["12 bytes", "11 were given"],
        );
        assert_says(Texture::new(gpu, UVec2::ZERO, Format::R8, &[]).unwrap_err(), &["cannot be empty"]);
        assert_says(Target::new(gpu, UVec2::ONE, Format::Depth16).unwrap_err(), &["Depth16", "wrong place"]);
        assert_says(Target::with(gpu, UVec2::ONE, Attachments::default()).unwrap_err(), &["needs a colour output"]);
        let many = Attachments { colors: &[Format::R8], depth: None, samples: 999 };
        assert_says(Target::with(gpu, UVec2::ONE, many).unwrap_err(), &["samples is 999"]);

        let mut target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        target.clear(gpu, Vec4::ONE, 1.0).unwrap();
        assert_says(target.resize(gpu, uvec2(limit + 1, 1)).unwrap_err(), &too_wide);
        assert_says(target.output(0).unwrap().replace(gpu, uvec2(2, 1), &[0; 8]).unwrap_err(), &["its target's"]);
        assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE]);
    });
}

#[test]
fn drawing_with_a_stencil_that_is_not_there_is_an_error() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(1, 1), Format::Rgba8).unwrap();
        let drawn = shader(Values::new(), "", "vec4(1.0)").draw_with_stencil(gpu, &target, uniformly::Stencil::Mark);
        assert_says(drawn.unwrap_err(), &["no stencil", "Depth24Stencil8"]);
    });
}

#[test]
fn an_output_that_a_shader_does_not_write_is_left_alone() {
    on_each_api(|gpu| {
        let target =
            Target::with(gpu, UVec2::ONE, Attachments { colors: &[Format::Rgba8; 3], ..Attachments::default() })
                .unwrap();
        let mut middle = Shader::with_source(
            Values::new(),
            "layout(location = 1) out vec4 a; void main() { a = vec4(1, 0, 0, 0); }",
        );
        for before in [Vec4::Y, Vec4::Z] {
            target.clear(gpu, before, 1.0).unwrap();
            middle.draw(gpu, &target).unwrap();
            assert_eq!(
                [0, 1, 2].map(|output| target.output(output).unwrap().read(gpu).unwrap()[0]),
                [before, Vec4::X, before]
            );
        }
    });
}

#[test]
fn clearing_the_colour_leaves_the_depth() {
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth32F), samples: 1 };
        let target = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        target.clear(gpu, Vec4::ZERO, 0.25).unwrap();
        target.clear_color(gpu, Vec4::ONE).unwrap();
        assert_eq!((target.read(gpu).unwrap()[0], target.depth().unwrap().read(gpu).unwrap()[0].x), (Vec4::ONE, 0.25));
    });
}

#[test]
fn a_depth_outside_0_to_1_is_clamped_in_floats_too() {
    on_each_api(|gpu| {
        let attachments = Attachments { depth: Some(Format::Depth32F), ..Attachments::default() };
        let target = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        for (given, stored) in [(2.0, 1.0), (-1.0, 0.0), (f32::NAN, 0.0)] {
            target.clear(gpu, Vec4::ZERO, given).unwrap();
            assert_eq!(target.read(gpu).unwrap()[0].x, stored);
        }
    });
}
