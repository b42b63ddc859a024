//! An EXR is linear light with premultiplied alpha, in channels of any names.

use exr::{
    meta::attribute::Chromaticities,
    prelude::{AnyChannel, AnyChannels, Blocks, FlatSamples, Image, IntegerBounds, Layer, Vec2, WritableImage, f16},
};
use uniformly::{Meaning, Texture, glam::vec4};
use uniformly_tests::*;

use super::*;

type Exr = Image<Layer<AnyChannels<FlatSamples>>>;

/// An EXR of one pixel, with these channels.
fn exr(channels: &[(&str, f32)]) -> Exr {
    let channels = channels.iter().map(|&(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value])));
    Image::from_channels((1, 1), AnyChannels::sort(channels.collect()))
}

fn open(gpu: &mut Gpu, image: &Exr) -> Vec<Vec4> {
    let file = tempfile::NamedTempFile::new().unwrap();
    image.write().to_file(file.path()).unwrap();
    opened(gpu, file.path())
}

#[test]
fn open_and_open_srgb_both_give_linear_light() {
    let folder = Folder::new();
    exr(&[("R", 0.2), ("G", 8.0), ("B", -0.5)]).write().to_file(folder.path("a.exr")).unwrap();
    on_each_api(|gpu| {
        for open in [Texture::open_srgb, Texture::open] {
            let texture = open(gpu, folder.path("a.exr")).unwrap();
            assert_eq!(texture.read(gpu).unwrap(), [vec4(0.2, 8.0, -0.5, 1.0)]);
            assert_eq!(texture.meaning(), Meaning::Linear);
        }
    });
}

#[test]
fn alpha_is_straight_in_the_texture_and_premultiplied_in_the_file() {
    let folder = Folder::new();
    exr(&[("R", 0.5), ("G", 0.5), ("B", 0.5), ("A", 0.5)]).write().to_file(folder.path("a.exr")).unwrap();
    on_each_api(|gpu| {
        let texture = Texture::open(gpu, folder.path("a.exr")).unwrap();
        assert_eq!(texture.read(gpu).unwrap(), [vec4(1.0, 1.0, 1.0, 0.5)]);
        texture.save(gpu, folder.path("b.exr")).unwrap();
        assert_eq!(stored(&folder.path("b.exr")), [Vec4::splat(0.5)]);
        assert_eq!(open(gpu, &exr(&[("R", 2.0), ("G", 0.0), ("B", 0.0), ("A", 0.0)])), [vec4(2.0, 0.0, 0.0, 0.0)]);
    });
}

#[test]
fn the_picture_is_found_among_channels_of_any_names() {
    let blender = [
        ("ViewLayer.AO.R", 9.0),
        ("ViewLayer.Combined.R", 0.1),
        ("ViewLayer.Combined.G", 0.2),
        ("ViewLayer.Combined.B", 0.3),
        ("ViewLayer.Combined.A", 1.0),
        ("ViewLayer.Depth.Z", 9.0),
    ];
    let cases: [(&[_], _); 7] = [
        (&[("Y", 0.25)], vec4(0.25, 0.25, 0.25, 1.0)),
        (&[("Y", 0.25), ("A", 0.5)], Vec4::splat(0.5)),
        (&blender, vec4(0.1, 0.2, 0.3, 1.0)),
        (&[("N.X", 9.0), ("N.Y", 9.0), ("a.R", 0.1), ("a.G", 0.2), ("b.R", 9.0)], vec4(0.1, 0.2, 0.0, 1.0)),
        (&[("Albedo.R", 9.0), ("R", 0.1), ("G", 0.2), ("B", 0.3), ("Z", 9.0)], vec4(0.1, 0.2, 0.3, 1.0)),
        (&[("Z", 7.0)], vec4(7.0, 7.0, 7.0, 1.0)),
        (&[("N.X", 0.1), ("N.Y", 0.2), ("N.Z", 0.3)], vec4(0.1, 0.2, 0.3, 1.0)),
    ];
    on_each_api(|gpu| {
        for (channels, texel) in cases {
            assert_eq!(open(gpu, &exr(channels)), [texel], "{channels:?}");
        }
    });
}

#[test]
fn stated_primaries_are_converted() {
    // sRGB's red in ACEScg, by the matrix that the ACES reference configuration has.
    let mut aces = exr(&[("R", 4.0 * 0.613097), ("G", 4.0 * 0.070194), ("B", 4.0 * 0.020616)]);
    aces.attributes.chromaticities = Some(Chromaticities {
        red: Vec2(0.713, 0.293),
        green: Vec2(0.165, 0.83),
        blue: Vec2(0.128, 0.044),
        white: Vec2(0.32168, 0.33767),
    });
    on_each_api(|gpu| assert_within(0.2, "ACEScg", &open(gpu, &aces), &[vec4(4.0, 0.0, 0.0, 1.0)]));
}

#[test]
fn the_data_window_is_placed_in_the_display_window() {
    let halves = FlatSamples::F16((0..35u8).map(f16::from).collect());
    let mut image =
        Image::from_channels((7, 5), AnyChannels::sort([AnyChannel::new("Y", halves)].into_iter().collect()));
    image.layer_data.attributes.layer_position = Vec2(-2, 3);
    image.layer_data.encoding.line_order = exr::prelude::LineOrder::Increasing;
    image.attributes.display_window = IntegerBounds::new((1, 1), (6, 4));
    let at = |x: i32, y: i32| match (x + 3, y - 2) {
        (column @ 0..7, row @ 0..5) => Vec4::splat((row * 7 + column) as f32).with_w(1.0),
        _ => Vec4::W,
    };
    let expected: Vec<_> = (0..24).map(|index| at(index % 6, index / 6)).collect();
    for blocks in [Blocks::ScanLines, Blocks::Tiles(Vec2(2, 3))] {
        image.layer_data.encoding.blocks = blocks;
        on_each_api(|gpu| assert_eq!(open(gpu, &image), expected));
    }
}
