//! Every kind of sampler reads its texture, with its own filter and wrap mode, and misuse is an error.

use uniformly::{
    Attachments, Compare, DrawState, Format, Gpu, Sampler2D, Sampling, Target, Texture, Texture2DArray, Texture3D,
    TextureCube, Uniform, Uniforms, Values, Wrap,
    glam::{UVec2, Vec4, uvec2, uvec3, vec4},
    glow::{self, HasContext},
};
use uniformly_tests::*;

/// The first component of `expression`, in a shader where the uniform `map` is `sampler`.
#[track_caller]
fn sample<T: Uniform>(gpu: &mut Gpu, sampler: T, expression: &str) -> f32 {
    let declaration = format!("uniform {} map;", T::TYPE.glsl());
    pixel(gpu, &mut shader(Values::new().with("map", sampler), &declaration, &format!("vec4({expression})"))).x
}

#[test]
fn every_shape_is_sampled_as_floats_and_as_integers() {
    on_each_api(|gpu| {
        macro_rules! each_kind {
            ($texture:ident, $size:expr, $texels:expr, $at:literal) => {
                let (texels, fetch): (Vec<i32>, _) = ((0..$texels).collect(), concat!("texture(map, ", $at, ")"));
                let floats: Vec<f32> = texels.iter().map(|&texel| texel as f32).collect();
                let last = ($texels - 1) as f32;
                let texture = $texture::new(gpu, $size, Format::R32F, bytemuck::cast_slice(&floats)).unwrap();
                assert_eq!(sample(gpu, texture.sampler_with(Sampling::NEAREST), fetch), last);
                let texture = $texture::new(gpu, $size, Format::R32I, bytemuck::cast_slice(&texels)).unwrap();
                assert_eq!(sample(gpu, texture.sampler().signed(), fetch), last);
                let texture = $texture::new(gpu, $size, Format::R32Ui, bytemuck::cast_slice(&texels)).unwrap();
                assert_eq!(sample(gpu, texture.sampler().unsigned(), fetch), last);
            };
        }
        each_kind!(Texture, uvec2(3, 2), 6, "vec2(0.9)");
        each_kind!(Texture3D, uvec3(3, 2, 2), 12, "vec3(0.9)");
        each_kind!(Texture2DArray, uvec3(1, 2, 3), 6, "vec3(0.9, 0.9, 2)");
        each_kind!(TextureCube, 1, 6, "vec3(0, 0, -1)");
    });
}

#[test]
fn shadow_samplers_compare_and_the_same_texture_still_reads_as_depth() {
    on_each_api(|gpu| {
        let depths = bytemuck::cast_slice(&[0.5f32; 6]);
        let plane = Texture::new(gpu, uvec2(3, 2), Format::Depth32F, depths).unwrap();
        let cube = TextureCube::new(gpu, 1, Format::Depth32F, depths).unwrap();
        let layers = Texture2DArray::new(gpu, uvec3(1, 2, 3), Format::Depth32F, depths).unwrap();
        for (reference, lit) in [(0.25, 1.0), (0.75, 0.0)] {
            assert_eq!(sample(gpu, plane.sampler().shadow(), &format!("texture(map, vec3(uv, {reference}))")), lit);
            assert_eq!(sample(gpu, cube.sampler().shadow(), &format!("texture(map, vec4(1, 0, 0, {reference}))")), lit);
            assert_eq!(sample(gpu, layers.sampler().shadow(), &format!("texture(map, vec4(uv, 1, {reference}))")), lit);
        }
        assert_eq!(sample(gpu, plane.sampler(), "texture(map, uv)"), 0.5);
    });
}

#[test]
fn a_shadow_sampler_blends_its_comparisons_in_every_depth_format() {
    on_each_api(|gpu| {
        for format in [Format::Depth16, Format::Depth24, Format::Depth24Stencil8, Format::Depth32F] {
            let depth_only = Attachments { depth: Some(format), ..Default::default() };
            let target = Target::with(gpu, uvec2(2, 1), depth_only).unwrap();
            target.region(UVec2::ZERO, UVec2::ONE).clear(gpu, Vec4::ZERO, 0.0).unwrap();
            let lit = sample(gpu, target.depth_sampler().shadow(), "texture(map, vec3(0.5))");
            assert!((lit - 0.5).abs() < 0.01, "{format:?}: {lit}");
        }
    });
}

#[test]
fn each_sampler_of_a_texture_has_its_own_filter_and_wrap_mode() {
    on_each_api(|gpu| {
        let ramp = Texture::new(gpu, uvec2(2, 1), Format::R8, &[0, 255]).unwrap();
        let mut at =
            |sampling, x: f32| sample(gpu, ramp.sampler_with(sampling), &format!("texture(map, vec2({x:?}, 0.5))"));
        assert!((at(Sampling::default(), 0.5) - 0.5).abs() < 0.01);
        assert_eq!([at(Sampling::NEAREST, 0.45), at(Sampling::NEAREST, 0.55)], [0.0, 1.0]);
        let outside = [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror]
            .map(|wrap| [1.25, 1.75].map(|x| at(Sampling::NEAREST.wrap(wrap), x)));
        assert_eq!(outside, [[1.0, 1.0], [0.0, 1.0], [1.0, 0.0]]);
    });
}

#[test]
fn mipmaps_follow_every_change_of_the_texture() {
    on_each_api(|gpu| {
        let smallest = |gpu: &mut Gpu, texture: &Texture| {
            sample(gpu, texture.sampler_with(Sampling::TRILINEAR), "textureLod(map, vec2(0.1), 9.0)")
        };
        let texture = Texture::new(gpu, uvec2(2, 2), Format::R8, &[0, 0, 204, 204]).unwrap();
        assert!((smallest(gpu, &texture) - 0.4).abs() < 0.01);
        texture.write(gpu, &[255; 4]).unwrap();
        assert_eq!(smallest(gpu, &texture), 1.0);

        let mut target = Target::new(gpu, uvec2(4, 4), Format::Rgba8).unwrap();
        let output = target.output(0).unwrap().clone();
        assert_eq!(smallest(gpu, &output), 0.0);
        target.resize(gpu, uvec2(8, 2)).unwrap();
        shader(Values::new(), "", "vec4(1)").draw(gpu, &target).unwrap();
        assert_eq!(smallest(gpu, &output), 1.0);
        bind_for_host_draws(gpu, &target);
        assert_eq!(smallest(gpu, &output), 1.0);
        shader(Values::new(), "", "vec4(0)").bound(gpu, |pass| pass.draw(any_triangle)).unwrap();
        assert_eq!(smallest(gpu, &output), 0.0);
    });
}

#[test]
fn the_first_unset_sampler_of_a_context_leaves_the_other_samplers_bound() {
    on_each_api(|gpu| {
        let values = Values::new().with("red", solid(gpu, [255, 0, 0, 0])).with("unset", None::<Sampler2D>);
        let mut sum = shader(values, "uniform sampler2D red, unset;", "texture(red, uv) + texture(unset, uv)");
        assert_eq!(pixel(gpu, &mut sum), Vec4::new(1.0, 0.0, 0.0, 1.0));
    });
}

#[test]
fn samplers_of_two_types_never_share_a_unit_even_when_one_is_unset() {
    #[derive(Uniforms)]
    struct Two {
        #[uniform(optional)]
        sky: uniformly::SamplerCube,
        maps: Vec<Sampler2D>,
    }
    on_each_api(|gpu| {
        let two = Two { sky: Default::default(), maps: vec![solid(gpu, [255, 0, 0, 0]), solid(gpu, [0, 255, 0, 0])] };
        let expression = "texture(sky, vec3(1)) + texture(maps[0], uv) + 2.0 * texture(maps[1], uv)";
        let mut two = shader(two, "uniform samplerCube sky; uniform sampler2D maps[2];", expression);
        gpu.scope(|gpu| {
            assert_eq!(pixel(gpu, &mut two), vec4(1.0, 2.0, 0.0, 1.0));
            two.maps.pop();
            assert_eq!(pixel(gpu, &mut two), vec4(1.0, 0.0, 0.0, 3.0), "no texture is opaque black");
        });
    });
}

#[test]
fn a_sampler_that_cannot_read_its_format_is_an_error() {
    on_each_api(|gpu| {
        let integers = Texture::new(gpu, UVec2::ONE, Format::R8Ui, &[1]).unwrap();
        let mut plain = copy_shader(integers.sampler());
        assert_says(draw_error(gpu, &mut plain), &["`map`", "`sampler2D`", "R8Ui"]);
        let depth = Texture::new(gpu, UVec2::ONE, Format::Depth16, &[0; 2]).unwrap();
        plain.set("map", depth.sampler_with(Sampling::TRILINEAR));
        assert_says(draw_error(gpu, &mut plain), &["`map`", "mipmaps of Depth16"]);
    });
}

#[test]
fn sampling_the_target_is_an_error_but_a_unit_left_bound_to_it_is_not() {
    on_each_gl(|gl| {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24), samples: 1 };
        let [a, b] = [(); 2].map(|()| Target::with(gl, UVec2::ONE, attachments).unwrap());
        let mut copy =
            shader(Values::new().with("map", a.sampler()), "uniform sampler2D map;", "texture(map, uv) + 1.0");
        let writes_depth = DrawState::default().depth(Compare::Always);
        for sampler in [a.depth_sampler(), a.sampler()] {
            copy.set("map", sampler);
            assert_says(copy.draw_with(gl, &a, &writes_depth).unwrap_err(), &["`map`", "samples the target"]);
            bind_for_host_draws(gl, &a);
            assert_says(copy.bound(gl, |pass| pass.draw(triangle)).unwrap_err(), &["`map`", "samples the target"]);
        }
        // SAFETY: the context is current.
        unsafe { gl.glow().bind_framebuffer(glow::FRAMEBUFFER, b.raw(gl).unwrap()) };
        copy.bound(gl, |pass| pass.draw(triangle)).unwrap();
        shader(Values::new(), "", "vec4(1)").draw(gl, &a).unwrap();
        assert_eq!([a.read(gl).unwrap(), b.read(gl).unwrap()], [[Vec4::ONE], [Vec4::ONE]]);
    });
}

#[test]
fn a_sampler_keeps_its_texture_alive_and_follows_it_through_a_resize() {
    on_each_gl(|gl| {
        let texture = Texture::new(gl, UVec2::ONE, Format::R8, &[0]).unwrap();
        let mut target = Target::new(gl, UVec2::ONE, Format::R8).unwrap();
        let values = Values::new().with("a", texture.sampler()).with("b", target.sampler());
        let mut sizes = shader(values, "uniform sampler2D a, b;", "vec4(textureSize(a, 0), textureSize(b, 0))");
        pixel(gl, &mut sizes);
        texture.replace(gl, uvec2(2, 3), &[0; 6]).unwrap();
        target.resize(gl, uvec2(4, 5)).unwrap();
        drop((texture, target));
        assert_eq!(pixel(gl, &mut sizes), vec4(2.0, 3.0, 4.0, 5.0));
        gl.free_unused().unwrap();
        std::thread::spawn(|| drop(sizes)).join().unwrap();
        assert_eq!(recorder::record(|| gl.free_unused()).count("glDeleteTextures"), 2);
    });
}
