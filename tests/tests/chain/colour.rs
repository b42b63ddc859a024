//! Colour is right whichever way it is opened, filtered and stored.

use uniformly::{
    Attachments, Chain, Convention, Epoch, Format, Frame, FrameHistory, Gpu, Meaning, Sampler2D, Shader, Taa, Target,
    Texture, Uniforms,
    glam::{Mat4, UVec2, Vec2, Vec4, uvec2, vec4},
    image::*,
};
use uniformly_tests::*;

use crate::rig::{self, SIZE, series, step};

const TARGET_FORMATS: [Format; 5] = [Format::Rgba8, Format::Rgb8, Format::Srgba8, Format::Rgba16F, Format::Rgba32F];

fn encode(light: f32) -> f32 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

fn decode(code: f32) -> f32 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

/// One picture of sRGB bytes in each way that it can be held: encoded, as `Srgba8`, and as linear floats.
fn ways_to_hold(gpu: &mut Gpu, size: UVec2, bytes: &[u8]) -> [Texture; 3] {
    let channel = |(index, &byte): (usize, &u8)| {
        if index % 4 == 3 { f32::from(byte) / 255.0 } else { decode(f32::from(byte) / 255.0) }
    };
    let light: Vec<f32> = bytes.iter().enumerate().map(channel).collect();
    let encoded = Texture::new(gpu, size, Format::Rgba8, bytes).unwrap();
    encoded.set_meaning(Meaning::Encoded);
    let linear = Texture::new(gpu, size, Format::Rgba32F, bytemuck::cast_slice(&light)).unwrap();
    linear.set_meaning(Meaning::Linear);
    [encoded, Texture::new(gpu, size, Format::Srgba8, bytes).unwrap(), linear]
}

/// One texel of the level 128, in each of the [`ways_to_hold`] it.
fn grey(gpu: &mut Gpu) -> [Texture; 3] {
    ways_to_hold(gpu, UVec2::ONE, &[128, 128, 128, 255])
}

/// The colours that a target holds, encoded.
fn shown(gpu: &mut Gpu, target: &Target) -> Vec<Vec4> {
    assert!(target.meaning().is_known());
    let stores_light = target.meaning() == Meaning::Linear && target.format() != Format::Srgba8;
    let texels = target.read(gpu).unwrap().into_iter();
    texels.map(|texel| if stores_light { texel.truncate().map(encode).extend(texel.w) } else { texel }).collect()
}

/// Asserts that the first pixel's red, encoded, is within 1 of this level out of 255.
#[track_caller]
fn assert_level(gpu: &mut Gpu, target: &Target, level: f32) {
    let found = shown(gpu, target)[0].x * 255.0;
    assert!((found - level).abs() <= 1.0, "{found} in {target:?}");
}

fn brighter() -> Shader<Exposure> {
    Shader::new(Exposure { stops: 1.0, ..Exposure::default() })
}

#[test]
fn a_stop_more_makes_128_into_175_in_a_chain_and_alone() {
    on_each_api(|gpu| {
        let mut chain = Chain::new();
        let mut alone = brighter();
        let mut neutral = Chain::new();
        chain.push(brighter());
        for photo in grey(gpu) {
            for format in TARGET_FORMATS {
                let target = Target::new(gpu, UVec2::ONE, format).unwrap();
                chain.draw(gpu, &photo.sampler(), &target).unwrap();
                assert_level(gpu, &target, 175.5);
                neutral.draw(gpu, &photo.sampler(), &target).unwrap();
                assert_level(gpu, &target, 128.0);
                alone.source = photo.sampler();
                alone.draw(gpu, &target).unwrap();
                assert_level(gpu, &target, 175.5);
                assert_eq!(alone.source, photo.sampler());
            }
        }
    });
}

#[test]
fn every_image_filter_gives_one_picture_however_its_input_is_held() {
    let bytes: Vec<u8> = (0..SIZE.element_product() * 4).map(|index| (40 + index * 37 % 216) as u8).collect();
    let catalog = catalog();
    let check = |gpu: &mut Gpu, version: u32| {
        let photos = ways_to_hold(gpu, SIZE, &bytes);
        for name in catalog.names() {
            let path = format!("{}/tests/chain/version_{version}/filters/{name}.json", env!("CARGO_MANIFEST_DIR"));
            // The suite `image_filters` checks that each filter has a preset in one of the versions.
            if !std::path::Path::new(&path).exists() {
                continue;
            }
            let mut chain = Chain::open_preset(path, &catalog).unwrap();
            let slot = chain.slots_mut().next().unwrap();
            // Most filters have no such field, and refuse it.
            _ = slot.pass_mut().values_mut().set_by_name("space", "Srgb".into());
            slot.mix = 0.75;
            let target = Target::new(gpu, chain.size_for(SIZE), Format::Rgba8).unwrap();
            let [encoded, srgb, linear] = photos.each_ref().map(|photo| {
                chain.draw(gpu, &photo.sampler(), &target).unwrap();
                shown(gpu, &target)
            });
            assert_same_picture(name, target.size(), &encoded, &linear, 1.01 / 255.0);
            assert_same_picture(name, target.size(), &srgb, &linear, 1.01 / 255.0);
        }
    };
    on_each_api(|gpu| check(gpu, 1));
    // The conversions are the same for every filter, so one API is enough for the later ones.
    on(uniformly::Gl::headless, |gl| check(gl, 2));
}

#[test]
fn a_result_is_stretched_as_light() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        for stripes in ways_to_hold(gpu, uvec2(2, 1), &[0, 0, 0, 255, 255, 255, 255, 255]) {
            Chain::new().draw(gpu, &stripes.sampler(), &target).unwrap();
            assert_level(gpu, &target, 187.5);
        }
    });
}

#[test]
fn each_input_of_a_blend_is_converted_by_its_own_meaning() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba16F).unwrap();
        let mut chain = Chain::new();
        let mut alone = Shader::<Blend>::default();
        let blend = chain.push(Shader::<Blend>::default());
        for below in grey(gpu) {
            for above in grey(gpu) {
                *alone = Blend {
                    source: below.sampler(),
                    layer: above.sampler(),
                    mode: BlendMode::Multiply,
                    ..Blend::default()
                };
                *chain[blend] = Blend { source: Sampler2D::default(), ..(*alone).clone() };
                alone.draw(gpu, &target).unwrap();
                assert_level(gpu, &target, 64.25);
                chain.draw(gpu, &below.sampler(), &target).unwrap();
                assert_level(gpu, &target, 64.25);
                assert_eq!(target.meaning(), below.meaning());
            }
        }
    });
}

#[test]
fn a_series_of_filters_converts_in_its_own_draw_and_other_passes_get_the_inputs_numbers() {
    on_each_api(|gpu| {
        let [photo, ..] = grey(gpu);
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba16F).unwrap();
        let mut chain = Chain::new();
        for stops in [1.0, -2.0, 2.0] {
            chain.push(Shader::new(Exposure { stops, ..Exposure::default() }));
        }
        let before = gpu.stats();
        chain.draw(gpu, &photo.sampler(), &target).unwrap();
        assert_eq!((gpu.stats() - before).draws, 1);

        chain.push(step(0.5));
        chain.push(Shader::new(Contrast { contrast: 2.0, space: Space::Input, ..Contrast::default() }));
        chain.draw(gpu, &photo.sampler(), &target).unwrap();
        assert_eq!(target.meaning(), Meaning::Encoded);
        assert_level(gpu, &target, 175.5 - 127.5);
    });
}

#[test]
fn unknown_numbers_are_never_converted_and_a_declaration_is_a_change() {
    on_each_api(|gpu| {
        let data = Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[100, 100, 100, 255]).unwrap();
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        let mut chain = Chain::new();
        chain.push(brighter());
        chain.draw(gpu, &data.sampler(), &target).unwrap();
        assert_eq!((bytes(target.read(gpu).unwrap()[0])[0], target.meaning()), (200, Meaning::Unknown));
        data.set_meaning(Meaning::Encoded);
        chain.draw(gpu, &data.sampler(), &target).unwrap();
        assert_level(gpu, &target, 138.3);

        shader(uniformly::Values::new(), "", "vec4(0.5)").draw(gpu, &target).unwrap();
        assert_eq!(target.meaning(), Meaning::Unknown, "a draw of the user's own gives numbers");
    });
}

#[test]
fn ten_bits_get_encoded_colour_as_bytes_do() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgb10A2).unwrap();
        for photo in grey(gpu) {
            Chain::new().draw(gpu, &photo.sampler(), &target).unwrap();
            assert_eq!(bytes(target.read(gpu).unwrap()[0]), [128, 128, 128, 255]);
        }
    });
}

#[test]
fn a_result_takes_the_meaning_that_its_target_was_given_or_already_holds() {
    on_each_api(|gpu| {
        let [encoded, _, linear] = grey(gpu);
        let mut chain = Chain::new();
        let declared = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
        declared.output(0).unwrap().set_meaning(Meaning::Linear);
        chain.draw(gpu, &encoded.sampler(), &declared).unwrap();
        assert!((declared.read(gpu).unwrap()[0].x - 0.2159).abs() < 1e-3);

        let split = Target::new(gpu, uvec2(2, 1), Format::Rgba16F).unwrap();
        chain.draw(gpu, &encoded.sampler(), &split.region(uvec2(1, 0), UVec2::ONE)).unwrap();
        chain.draw(gpu, &linear.sampler(), &split.region(UVec2::ZERO, UVec2::ONE)).unwrap();
        assert_eq!(shown(gpu, &split).into_iter().map(bytes).collect::<Vec<_>>(), [[128, 128, 128, 255]; 2]);
    });
}

#[test]
fn transfer_does_nothing_to_a_picture_that_has_its_meaning() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
        for (direction, meaning) in [(Direction::Encode, Meaning::Encoded), (Direction::Decode, Meaning::Linear)] {
            let mut chain = Chain::new();
            let mut alone = Shader::new(Transfer { direction, ..Transfer::default() });
            chain.push(alone.clone());
            chain.push(alone.clone());
            for photo in grey(gpu) {
                chain.draw(gpu, &photo.sampler(), &target).unwrap();
                assert_level(gpu, &target, 128.0);
                assert_eq!(target.meaning(), meaning);
                alone.source = photo.sampler();
                alone.draw(gpu, &target).unwrap();
                assert_level(gpu, &target, 128.0);
                assert_eq!(target.meaning(), meaning);
            }
        }
    });
}

#[test]
fn a_pass_that_encodes_says_so_in_its_slot() {
    on_each_api(|gpu| {
        let [_, photo, _] = grey(gpu);
        let (mut chain, keys) = series(&[2.0]);
        chain[keys[0].id()].meaning = Some(Meaning::Encoded);
        for format in TARGET_FORMATS {
            let target = Target::new(gpu, UVec2::ONE, format).unwrap();
            chain.draw(gpu, &photo.sampler(), &target).unwrap();
            assert_level(gpu, &target, 2.0 * 0.2159 * 255.0);
        }
    });
}

#[derive(Uniforms, Default)]
struct Halve {
    #[uniform(expects = Meaning::Encoded)]
    source: Sampler2D,
    #[uniform(flatten)]
    lamp: Lamp,
    mask: Sampler2D,
}

#[derive(Uniforms, Default)]
struct Lamp {
    #[uniform(expects = Meaning::Linear)]
    light: Sampler2D,
}

#[test]
fn a_users_filter_gets_what_each_field_expects() {
    let color = "vec4(texture(source, uv).r * 0.5, texture(light, uv).r, texture(mask, uv).r, 1.0)";
    on_each_api(|gpu| {
        let [encoded, srgb, _] = grey(gpu);
        let values = Halve { source: srgb.sampler(), lamp: Lamp { light: encoded.sampler() }, mask: encoded.sampler() };
        let mut halve = shader(values, "#include <uniforms>", color);
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        halve.draw(gpu, &target).unwrap();
        assert_eq!(bytes(target.read(gpu).unwrap()[0]), [64, 55, 128, 255]);

        bind_for_host_draws(gpu, &target);
        assert_says(halve.bind(gpu).unwrap_err(), &["`source` expects encoded colour"]);

        let two_outputs = "#include <uniforms>
            layout(location = 0) out vec4 first; layout(location = 1) out vec4 second;
            void main() { first = second = texture(source, vec2(0.5)); }";
        halve.replace_source(two_outputs);
        let attachments = Attachments { colors: &[Format::Rgba16F; 2], ..Attachments::default() };
        let both = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        assert_says(halve.draw(gpu, &both).unwrap_err(), &["several outputs"]);
    });
}

#[test]
fn a_temporal_filter_keeps_the_colour_of_its_frame() {
    on_each_api(|gpu| {
        let mut history = FrameHistory::new(Convention::OPENGL);
        history.capture(0, Mat4::IDENTITY, UVec2::ONE, Epoch::new());
        let depth = solid(gpu, [128; 4]);
        let mut taa = Taa::default();
        for photo in grey(gpu) {
            for format in TARGET_FORMATS {
                let target = Target::new(gpu, UVec2::ONE, format).unwrap();
                taa.apply(gpu, &Frame::new(&history, Vec2::ZERO, photo.sampler(), depth.clone()), &target).unwrap();
                assert_level(gpu, &target, 128.0);
            }
        }
    });
}

#[test]
fn results_between_passes_are_as_precise_as_the_input_or_the_target() {
    let exact = vec4(100_000.0, 4097.0, 1e-9, 1.0);
    on_each_api(|gpu| {
        let rig = rig::Rig::new(gpu);
        let (mut chain, keys) = series(&[1.0, 1.0]);
        rig.input.write(gpu, bytemuck::cast_slice(&[exact; 32])).unwrap();
        chain[keys[1].id()].mix = 0.5;
        chain.push(Staged::<CropResize>::default());
        rig.draws(gpu, &mut chain);
        assert_eq!(rig.output.read(gpu).unwrap()[0], exact);

        let bytes_only = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
        let photo = Texture::new(gpu, SIZE, Format::Rgba8, &[9; 128]).unwrap();
        let mut chain = series(&[1.0, 1.0]).0;
        chain.draw(gpu, &photo.sampler(), &bytes_only).unwrap();
        assert_eq!(chain.stats().kept_bytes, 32 * 8, "half floats are enough for bytes");
    });
}
