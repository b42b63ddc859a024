//! Images of every shape and kind, and what may not be one.

use uniformly::{
    Attachments, Chain, Format, Image2D, Image2DArray, Sampling, Texture, Texture2DArray, Texture3D, TextureCube,
    TextureCubeArray, Uniform, Uniforms, Values,
    glam::{UVec2, UVec3, Vec4, uvec2, uvec3},
};
use uniformly_tests::*;

use crate::support::*;

/// Stores `value` through an image that `#include <uniforms>` declares.
fn store(gpu: &mut uniformly::Gpu, image: impl Uniform, format: &str, groups: UVec3, place: &str, value: &str) {
    let declarations = format!("#define image_QUALIFIERS layout({format}) writeonly\n#include <uniforms>");
    let body = format!("imageStore(image, {place}, {value});");
    compute(Values::new().with("image", image), &declarations, &body).dispatch(gpu, groups).unwrap();
}

#[test]
fn every_shape_and_kind_of_number_is_stored_to() {
    on_each_api(|gpu| {
        let layers = |count: u32| uvec3(1, 1, count);
        let volume = Texture3D::empty(gpu, uvec3(2, 2, 6), Format::R32F, 2).unwrap();
        store(gpu, uniformly::Image3D::from(volume.level(1)), "r32f", layers(3), "at", "vec4(at.z + 1)");
        assert_eq!(reds(gpu, &volume.level(1)), [1.0, 2.0, 3.0]);
        assert_eq!(reds(gpu, &volume.level(0)), [0.0; 24]);

        let cube = TextureCube::empty(gpu, 1, Format::R32I, 1).unwrap();
        store(gpu, cube.image().signed(), "r32i", layers(6), "at", "ivec4(-at.z)");
        store(gpu, cube.layer(4).image().signed(), "r32i", layers(1), "at.xy", "ivec4(7)");
        assert_eq!(reds(gpu, &cube.view()), [0.0, -1.0, -2.0, -3.0, 7.0, -5.0]);

        let array = Texture2DArray::new(gpu, layers(3), Format::Rgba8Ui, &[9; 12]).unwrap();
        store(gpu, array.image().unsigned(), "rgba8ui", layers(2), "at", "uvec4(at.z)");
        assert_eq!(reds(gpu, &array.view()), [0.0, 1.0, 9.0], "what was uploaded before is kept");

        let cubes = TextureCubeArray::empty(gpu, uvec2(1, 2), Format::Rgba16F, 1).unwrap();
        store(gpu, cubes.image(), "rgba16f", layers(12), "at", "vec4(at.z)");
        assert!(reds(gpu, &cubes.view()).into_iter().eq((0..12u8).map(f32::from)));
    });
}

#[test]
fn each_dispatch_sees_what_the_last_stored_and_images_do_not_share_a_unit() {
    #[derive(Uniforms)]
    struct Step {
        from: Image2D,
        to: [Image2D; 2],
    }
    on_each_api(|gpu| {
        let [a, b, c] =
            [1f32, 0.0, 0.0].map(|value| Texture::new(gpu, UVec2::ONE, Format::R32F, &value.to_ne_bytes()).unwrap());
        let declarations = "layout(r32f) readonly uniform image2D from;\nlayout(r32f) uniform image2D to[2];";
        let body = "vec4 value = imageLoad(from, at.xy); imageStore(to[0], at.xy, 2.0 * value); \
                    imageStore(to[1], at.xy, imageLoad(to[1], at.xy) + value);";
        let mut step = compute(Step { from: a.image(), to: [b.image(), c.image()] }, declarations, body);
        for _ in 0..4 {
            step.dispatch(gpu, UVec3::ONE).unwrap();
            let Step { from, to } = &mut *step;
            std::mem::swap(from, &mut to[0]);
        }
        assert_eq!([a, b, c].map(|texture| reds(gpu, &texture.view())[0]), [16.0, 8.0, 15.0]);
    });
}

#[test]
fn compute_samples_one_level_and_stores_to_the_next() {
    on_each_api(|gpu| {
        let pyramid = Texture::empty(gpu, uvec2(4, 4), Format::Rgba16F, 3).unwrap();
        fill(gpu, pyramid.level(0), 1.0);
        let declarations = "uniform sampler2D larger; layout(rgba16f) writeonly uniform image2D smaller;";
        let mut halve =
            compute(Values::new(), declarations, "imageStore(smaller, at.xy, 3.0 * texelFetch(larger, 2 * at.xy, 0));");
        for level in 1..3 {
            halve.set("larger", pyramid.level(level - 1).sampler());
            halve.set("smaller", pyramid.level(level).image());
            halve.dispatch(gpu, pyramid.level(level).size().extend(1)).unwrap();
        }
        assert_eq!(reds(gpu, &pyramid.level(2)), [9.0]);
        halve.set("larger", pyramid.sampler());
        assert_says(halve.dispatch(gpu, UVec3::ONE).unwrap_err(), &["`larger`", "the image `smaller`"]);
    });
}

#[test]
fn a_targets_output_is_an_image_before_and_after_a_resize_and_chains_notice() {
    on_each_api(|gpu| {
        let mut target = floats(gpu, UVec2::ONE);
        let (image, output) = (target.output(0).unwrap().image(), floats(gpu, UVec2::ONE));
        let mut chain = Chain::new();
        chain.push(copy_shader(Default::default()));
        for (width, value) in [(1, 2.0), (1, 3.0), (3, 4.0)] {
            target.resize(gpu, uvec2(width, 1)).unwrap();
            store(gpu, image.clone(), "rgba32f", uvec3(width, 1, 1), "at.xy", &format!("vec4({value})"));
            chain.draw(gpu, &target.sampler(), &output).unwrap();
            assert_eq!(output.read(gpu).unwrap(), [Vec4::splat(value)]);
        }
        target.clear_color(gpu, Vec4::ONE).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE; 3]);
    });
}

#[test]
fn a_pass_that_stores_is_never_skipped_and_one_that_only_loads_keeps_the_mipmaps() {
    on_each_api(|gpu| {
        let counter = Texture::empty(gpu, UVec2::ONE, Format::R32Ui, 1).unwrap();
        let values = Values::new().with("counter", counter.image().unsigned());
        let mut chain = Chain::new();
        chain.push(shader(
            values,
            "layout(r32ui) uniform uimage2D counter;",
            "vec4(imageAtomicAdd(counter, ivec2(0), 1u))",
        ));
        let (input, output) = (solid(gpu, [0; 4]), floats(gpu, UVec2::ONE));
        for _ in 0..3 {
            chain.draw(gpu, &input, &output).unwrap();
        }
        assert_eq!(reds(gpu, &counter.view()), [3.0]);

        let texture = Texture::new(gpu, uvec2(2, 1), Format::Rgba8, &[0, 0, 0, 0, 102, 0, 0, 0]).unwrap();
        let mut mean = reading(texture.sampler_with(Sampling::TRILINEAR), "textureLod(map, vec2(0), 9.0)");
        assert_eq!(bytes(pixel(gpu, &mut mean))[0], 51);
        let values = Values::new().with("image", texture.image());
        let mut load = shader(values, "layout(rgba8) readonly uniform image2D image;", "imageLoad(image, ivec2(1, 0))");
        assert_eq!([pixel(gpu, &mut load), pixel(gpu, &mut mean)].map(|texel| bytes(texel)[0]), [102, 51]);
    });
}

#[test]
fn an_included_image_needs_no_format_on_the_desktop() {
    on_each_desktop_api(|gpu| {
        let texture = Texture::empty(gpu, UVec2::ONE, Format::Rg16F, 1).unwrap();
        let values = Values::new().with("picture", texture.image());
        compute(values, "#include <uniforms>", "imageStore(picture, at.xy, vec4(5));")
            .dispatch(gpu, UVec3::ONE)
            .unwrap();
        assert_eq!(texture.read(gpu).unwrap(), [Vec4::new(5.0, 5.0, 0.0, 1.0)]);
    });
}

#[test]
fn an_image_that_does_not_fit_is_an_error_that_names_the_field() {
    on_each_api(|gpu| {
        let mut empty = |format| Texture::empty(gpu, uvec2(2, 2), format, 2).unwrap();
        let [plain, halves, srgb, integers] =
            [Format::Rgba8, Format::Rgba16F, Format::Srgba8, Format::R32Ui].map(&mut empty);
        let volume = Texture3D::empty(gpu, UVec3::ONE, Format::Rgba8, 1).unwrap();
        let smooth = Attachments { colors: &[Format::Rgba8], depth: None, samples: 4 };
        let smooth = uniformly::Target::with(gpu, UVec2::ONE, smooth).unwrap();
        let target = over(gpu, plain.level(1));
        let cases: [(Image2D, &[&str]); 8] = [
            (halves.image(), &["Rgba16F", "declared `rgba8` in", ":1", "`layout(rgba16f)`"]),
            (srgb.image(), &["Srgba8", "no image can have"]),
            (integers.image(), &["cannot read R32Ui"]),
            (plain.levels(..).image(), &["an image has one"]),
            (plain.level(1).image(), &["being drawn to"]),
            (volume.layer(0).image(), &["layer 0 alone"]),
            (smooth.output(0).unwrap().image(), &["several samples"]),
            (Image2D::default(), &["is unset"]),
        ];
        let mut load =
            shader(Values::new(), "layout(rgba8) readonly uniform image2D image;", "imageLoad(image, ivec2(0))");
        for (image, says) in cases {
            load.set("image", image);
            assert_says(load.draw(gpu, &target).unwrap_err(), &[&["`image`"], says].concat());
        }
        load.set("image", Image2DArray::default());
        assert_says(load.draw(gpu, &target).unwrap_err(), &["`image2DArray` in Rust"]);
    });
}

#[test]
fn any_other_type_is_said_not_to_be_supported() {
    on_each_desktop_api(|gpu| {
        for (declaration, ty, expression) in [
            ("uniform double odd;", "double", "vec4(odd)"),
            ("uniform sampler1D odd;", "sampler1D", "texture(odd, uv.x)"),
            ("uniform sampler2DMSArray odd;", "sampler2DMSArray", "texelFetch(odd, ivec3(0), 0)"),
            ("layout(binding = 0) uniform atomic_uint odd;", "atomic_uint", "vec4(atomicCounterIncrement(odd))"),
        ] {
            for values in [Values::new(), Values::new().with("odd", 1.0)] {
                let error = draw_error(gpu, &mut shader(values, declaration, expression));
                assert_says(error, &["`odd`", &format!("`{ty}`, which is not supported")]);
            }
        }
    });
    on(uniformly::Gl::headless, |gl| {
        let mut external = shader(Values::new().with_external("odd"), "uniform double odd;", "vec4(odd + 1.0)");
        assert_eq!(pixel(gl, &mut external), Vec4::ONE);
    });
}

#[test]
fn a_draw_may_have_no_effect_but_an_atomic_operation_on_an_image() {
    let fragment = "layout(r32ui) uniform uimage2D count; void main() { imageAtomicAdd(count, ivec2(0), 1u); }";
    on_each_desktop_api(|gpu| {
        let count = Texture::new(gpu, UVec2::ONE, Format::R32Ui, &[0; 4]).unwrap();
        let target = uniformly::Target::new(gpu, uvec2(3, 2), Format::Rgba8).unwrap();
        let values = Values::new().with("count", count.image().unsigned());
        uniformly::Shader::with_source(values, fragment).draw(gpu, &target).unwrap();
        assert_eq!(reds(gpu, &count.view()), [6.0]);
    });
}

#[test]
fn a_texture_that_was_sampled_before_it_first_became_an_image_shows_what_was_stored() {
    on_each_api(|gpu| {
        let texture = Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[0; 4]).unwrap();
        let mut copy = copy_shader(texture.sampler());
        assert_eq!(pixel(gpu, &mut copy), Vec4::ZERO);
        store(gpu, texture.image(), "rgba8", UVec3::ONE, "at.xy", "vec4(1)");
        assert_eq!(pixel(gpu, &mut copy), Vec4::ONE);
    });
}
