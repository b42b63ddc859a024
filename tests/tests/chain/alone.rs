//! Filters that are drawn outside a chain.

use uniformly::{
    Catalog, Chain, ChainContext, ChainPass, Convention, Epoch, Format, Frame, FrameHistory, Gpu, Meaning, Present,
    Result, Sampler2D, Staged, Target, Technique, Texture, Uniforms,
    chain::FilterRunner,
    glam::{Mat4, UVec2, Vec2, Vec4, uvec2},
    image::{CropResize, GaussianBlur},
};
use uniformly_tests::*;

use crate::rig::*;

/// Bytes that differ in every texel, declared to be encoded colour, so that each filter has to convert them.
fn encoded_photo(gpu: &mut Gpu) -> Texture {
    let bytes: Vec<u8> = (0..SIZE.element_product() * 4).map(|index| (40 + index * 37 % 216) as u8).collect();
    let photo = Texture::new(gpu, SIZE, Format::Rgba8, &bytes).unwrap();
    photo.set_meaning(Meaning::Encoded);
    photo
}

/// Targets that a filter reaches directly, through a conversion, through a stretch, and through a copy.
fn targets(gpu: &mut Gpu) -> [Target; 4] {
    let mut target = |size, format| Target::new(gpu, size, format).unwrap();
    [
        target(SIZE, Format::Srgba8),
        target(SIZE, Format::Rgba32F),
        target(uvec2(11, 3), Format::Rgba8),
        target(SIZE + 1, Format::Rgba16F).region(UVec2::ONE, SIZE),
    ]
}

/// Asserts that two ways to draw leave the same bits, with the same meaning, in each kind of target.
#[track_caller]
fn assert_draw_alike(
    gpu: &mut Gpu,
    name: &str,
    mut one: impl FnMut(&mut Gpu, &Target) -> Result<()>,
    mut other: impl FnMut(&mut Gpu, &Target) -> Result<()>,
) {
    for (first, second) in targets(gpu).into_iter().zip(targets(gpu)) {
        one(gpu, &first).unwrap();
        other(gpu, &second).unwrap();
        let drawn = first.read(gpu).unwrap();
        assert!(drawn.iter().any(|&texel| texel != Vec4::ZERO), "{name} drew nothing");
        assert_eq!(drawn, second.read(gpu).unwrap(), "{name} in {:?}", first.format());
        assert_eq!(first.meaning(), second.meaning(), "{name} in {:?}", first.format());
    }
}

fn chain_of(pass: Box<dyn ChainPass>) -> Chain {
    let mut chain = Chain::new();
    chain.push_boxed(pass);
    chain
}

#[test]
fn a_runner_draws_every_kind_of_filter_as_a_chain_does() {
    let catalog = Catalog::shipped().with("test.shrink", || shrink(1)).with("test.chain", || series(&[0.5, 1.5]).0);
    on_each_api(|gpu| {
        let photo = encoded_photo(gpu).sampler();
        let mut history = FrameHistory::new(Convention::OPENGL);
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let depth = picture(gpu, &[Vec4::splat(0.5); 32]).sampler();
        let frame = Frame::new(&history, Vec2::ZERO, photo.clone(), depth);
        for name in ["exposure", "transfer", "blend", "bloom", "lut", "motion_blur", "test.shrink", "test.chain"] {
            let make = || {
                let mut filter = catalog.make(name).unwrap();
                if name == "blend" {
                    filter.values_mut().set_by_name("layer", photo.clone().into()).unwrap();
                }
                filter
            };
            let mut filter = make();
            let mut runner = FilterRunner::new();
            let mut chain = chain_of(make());
            assert_draw_alike(
                gpu,
                name,
                |gpu, target| runner.draw_frame(gpu, &mut *filter, &frame, target),
                |gpu, target| chain.draw_frame(gpu, &frame, target),
            );
        }
    });
}

#[test]
fn a_blur_and_a_crop_draw_their_own_source_as_a_chain_does() {
    fn check<U: Technique + Clone>(gpu: &mut Gpu, photo: &Sampler2D, settings: U) {
        let mut chain = chain_of(Box::new(Staged::new(settings.clone())));
        let mut alone = Staged::new(settings);
        assert_draw_alike(
            gpu,
            U::SCHEMA.name,
            |gpu, target| alone.draw(gpu, target),
            |gpu, target| chain.draw(gpu, photo, target),
        );
        assert_eq!(alone.values().get_by_name("source").unwrap(), photo.clone().into(), "the field is restored");
    }
    on_each_api(|gpu| {
        let photo = encoded_photo(gpu).sampler();
        check(gpu, &photo, GaussianBlur { source: photo.clone(), radius: 2.0 });
        check(gpu, &photo, CropResize { source: photo.clone(), left: 0.25, ..CropResize::default() });
    });
}

/// A filter of a user's, which averages each 2x2 pixels in linear light.
#[derive(Uniforms, Default)]
struct Mosaic {
    #[uniform(expects = Meaning::Linear)]
    source: Sampler2D,
    #[uniform(range = 0.0..=1.0)]
    unused: f32,
}

impl Technique for Mosaic {
    type Passes = Present;

    fn run(&self, copy: &mut Present, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let half = context.scratch(gpu, output.size() / 2)?;
        copy.draw(gpu, self.source.clone(), &half)?;
        copy.draw(gpu, half.sampler(), output)
    }
}

#[test]
fn a_users_technique_gets_linear_light_and_has_its_ranges_checked() {
    on_each_api(|gpu| {
        let black_and_white = [[0, 0, 0, 255], [255; 4]].repeat(2).concat();
        let stripes = Texture::new(gpu, uvec2(2, 2), Format::Rgba8, &black_and_white).unwrap();
        stripes.set_meaning(Meaning::Encoded);
        let target = Target::new(gpu, uvec2(2, 2), Format::Rgba8).unwrap();
        let mut mosaic = Staged::new(Mosaic { source: stripes.sampler(), ..Mosaic::default() });
        mosaic.draw(gpu, &target).unwrap();
        for texel in target.read(gpu).unwrap() {
            assert!((texel.x * 255.0 - 187.5).abs() < 1.0, "half of white's light is 187.5, not {texel}");
        }

        mosaic.set_unused(2.0);
        assert_says(mosaic.draw(gpu, &target).unwrap_err(), &["`unused`", "range"]);
    });
}

#[test]
fn an_empty_picture_draws_nothing_and_a_failure_restores_the_fields() {
    on_each_api(|gpu| {
        let photo = encoded_photo(gpu).sampler();
        let target = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
        let empty = Target::new(gpu, uvec2(0, 3), Format::Rgba8).unwrap();
        let mut crop = Staged::new(CropResize { left: 0.5, right: 0.5, ..CropResize::default() });
        let mut runner = FilterRunner::new();
        let before = gpu.stats();
        runner.draw(gpu, &mut crop, &photo, &empty).unwrap();
        runner.draw(gpu, &mut crop, &empty.sampler(), &target).unwrap();
        assert_eq!((gpu.stats() - before).draws, 0);

        assert_says(runner.draw(gpu, &mut crop, &photo, &target).unwrap_err(), &["leaves nothing"]);
        assert_eq!(crop.source, Sampler2D::default());
        assert_says(uniformly::Taa::default().draw(gpu, &target).unwrap_err(), &["`Frame`", "`apply`"]);
    });
}
