//! A file opens in the colours that a viewer shows.

use image::{ImageBuffer, Rgb};
use uniformly::{
    Format, Meaning, Texture,
    glam::{Mat3, Vec4, vec3, vec4},
};
use uniformly_tests::*;

use super::*;

#[test]
fn the_red_of_a_display_p3_photo_is_saved_as_srgb_red() {
    let folder = Folder::new();
    ImageBuffer::from_pixel(8, 8, Rgb([234u8, 51, 35])).save(folder.path("red.png")).unwrap();
    let names = ["p3.jpg", "p3.png", "p3.webp", "p3.tif"];
    for (name, options) in names.into_iter().zip([",Q=100", "", ",lossless", ""]) {
        folder.run(&format!("vips copy red.png {name}[profile=p3{options}]"));
    }
    on_each_api(|gpu| {
        for name in names {
            for open in [Texture::open, Texture::open_srgb] {
                open(gpu, folder.path(name)).unwrap().save(gpu, folder.path("saved.png")).unwrap();
                assert_within(3.0, name, &stored(&folder.path("saved.png")), &[vec4(1.0, 0.0, 0.0, 1.0); 64]);
            }
        }
    });
}

#[test]
fn a_file_with_any_common_srgb_profile_stays_exact() {
    let folder = Folder::new();
    let corners = (0..8).map(|bits: u16| [bits & 1, bits >> 1 & 1, bits >> 2].map(|bit| bit * 65535));
    write_png(&folder.path("plain.png"), &corners.chain([[1, 700, 40001]]).collect::<Vec<_>>(), &[]);
    for profile in ["srgb", "/usr/share/color/icc/sRGB.icc", "/usr/share/color/icc/colord/sRGB.icc"] {
        folder.run(&format!("vips copy plain.png tagged.png[profile={profile}]"));
        on_each_api(|gpu| assert_eq!(opened(gpu, &folder.path("tagged.png")), stored(&folder.path("plain.png"))));
    }
}

#[test]
fn a_grey_profile_is_applied() {
    let folder = Folder::new();
    ImageBuffer::from_pixel(8, 8, image::LumaA([55u8, 200])).save(folder.path("grey.png")).unwrap();
    // A lightness of 55/255 is 0.034 of white.
    for (profile, level) in [(LINEAR_GREY, 128), ("/usr/share/color/icc/Gray-CIE_L.icc", 52)] {
        folder.run(&format!("vips copy grey.png tagged.png[profile={profile}]"));
        on_each_api(|gpu| assert_eq!(bytes(opened(gpu, &folder.path("tagged.png"))[0]), [level, level, level, 200]));
    }
}

fn big_endian(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

/// An RGB profile that is only a lookup table, as a scanner's is. It describes linear sRGB with red and blue swapped.
fn profile_of_tables() -> Vec<u8> {
    let rgb_to_xyz =
        Mat3::from_cols(vec3(0.1431, 0.0606, 0.7139), vec3(0.3851, 0.7169, 0.0971), vec3(0.436, 0.2225, 0.0139));
    let corners = (0..8).map(|bits| rgb_to_xyz * vec3((bits >> 2) as f32, (bits >> 1 & 1) as f32, (bits & 1) as f32));
    let grid: Vec<_> =
        corners.flat_map(|xyz| xyz.to_array()).flat_map(|value| ((value * 32768.0) as u16).to_be_bytes()).collect();
    let identity_matrix = big_endian(&[65536, 0, 0, 0, 65536, 0, 0, 0, 65536]);
    let identity_curves = [0, 0, 255, 255].repeat(3);
    // This is ICC's lut16Type, with three inputs, three outputs, a grid of side 2, and curves of two entries.
    let table = [
        &b"mft2\0\0\0\0\x03\x03\x02\0"[..],
        &identity_matrix,
        &[0, 2, 0, 2],
        &identity_curves,
        &grid,
        &identity_curves,
    ]
    .concat();
    let length = table.len() as u32;
    let size_and_version = big_endian(&[144 + length, 0, 0x0240_0000]);
    let header = [&size_and_version[..], b"scnrRGB XYZ ", &[0; 12], b"acsp", &[0; 88]].concat();
    let list_of_tags = big_endian(&[1, u32::from_be_bytes(*b"A2B0"), 144, length]);
    [header, list_of_tags, table].concat()
}

/// The EXIF of a camera: a `ColorSpace`, and an `InteroperabilityIndex`, each in its own directory.
fn camera_exif(color_space: u32, interoperability_index: &[u8; 4]) -> Vec<u8> {
    let entry = |tag: u16, value_type: u16, count: u32, value: [u8; 4]| {
        [&tag.to_le_bytes()[..], &value_type.to_le_bytes(), &count.to_le_bytes(), &value].concat()
    };
    let directory = |entries: &[Vec<u8>]| [vec![entries.len() as u8, 0], entries.concat(), vec![0; 4]].concat();
    let pointer = |tag, offset: u32| entry(tag, 4, 1, offset.to_le_bytes());
    [
        b"II*\0\x08\0\0\0".to_vec(),
        directory(&[pointer(0x8769, 26)]),
        directory(&[entry(0xa001, 3, 1, color_space.to_le_bytes()), pointer(0xa005, 56)]),
        directory(&[entry(0x0001, 2, 4, *interoperability_index)]),
    ]
    .concat()
}

#[test]
fn a_camera_may_state_adobe_rgb_in_its_exif_without_a_profile() {
    const SRGB: u32 = 1;
    const UNCALIBRATED: u32 = 0xffff;
    let folder = Folder::new();
    // Adobe RGB holds the green of sRGB as these numbers.
    let as_stored = vec4(144.0, 255.0, 60.0, 255.0) / 255.0;
    let photo = ImageBuffer::from_pixel(8, 8, Rgb([144u8, 255, 60]));
    for (color_space, index, shown) in [
        (UNCALIBRATED, b"R03\0", vec4(0.0, 1.0, 0.0, 1.0)),
        (UNCALIBRATED, b"R98\0", as_stored),
        (SRGB, b"R03\0", as_stored),
    ] {
        let file = File::create(folder.path("camera.jpg")).unwrap();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(file, 100);
        image::ImageEncoder::set_exif_metadata(&mut encoder, camera_exif(color_space, index)).unwrap();
        photo.write_with_encoder(encoder).unwrap();
        on_each_api(|gpu| assert_within(4.0, "camera.jpg", &opened(gpu, &folder.path("camera.jpg")), &[shown; 64]));
    }
}

#[test]
fn an_rgb_profile_of_lookup_tables_is_applied() {
    let folder = Folder::new();
    let mut encoder = image::codecs::png::PngEncoder::new(File::create(folder.path("scan.png")).unwrap());
    image::ImageEncoder::set_icc_profile(&mut encoder, profile_of_tables()).unwrap();
    image::open(folder.path("alpha.png")).unwrap().write_with_encoder(encoder).unwrap();
    let swap = |pixel: Vec4| to_encoded(vec4(pixel.z, pixel.y, pixel.x, pixel.w));
    let expected: Vec<_> = stored(&folder.path("alpha.png")).into_iter().map(swap).collect();
    on_each_api(|gpu| assert_within(2.0, "scan.png", &opened(gpu, &folder.path("scan.png")), &expected));
}

#[test]
fn inks_are_converted_by_their_press_profile() {
    let folder = Folder::new();
    for name in ["press.jpg", "press.tif"] {
        folder.run(&format!("vips icc_transform card.png {name} cmyk --input-profile srgb"));
        folder.run(&format!("vips icc_transform {name} shown.png srgb --embedded --intent perceptual"));
        let shown = stored(&folder.path("shown.png"));
        on_each_api(|gpu| assert_within(4.0, name, &opened(gpu, &folder.path(name)), &shown));
    }
}

#[test]
fn the_colour_chunks_of_a_png_are_heeded_in_their_order_of_precedence() {
    let gamma = |gamma| (b"gAMA", big_endian(&[gamma]));
    let srgb_primaries = (b"cHRM", big_endian(&[31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000]));
    let p3_primaries = (b"cHRM", big_endian(&[31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000]));
    let srgb = (b"sRGB", vec![0]);
    let code_points = |primaries, transfer, is_full| (b"cICP", vec![primaries, transfer, 0, is_full]);
    let cases = [
        (vec![gamma(100_000)], [55; 3], [128; 3], 0.5),
        (vec![gamma(45455)], [3, 55, 200], [3, 55, 200], 0.0),
        (vec![gamma(45455), srgb_primaries], [255, 3, 0], [255, 3, 0], 0.0),
        (vec![gamma(100_000), p3_primaries.clone(), srgb.clone()], [234, 51, 35], [234, 51, 35], 0.0),
        (vec![p3_primaries], [234, 51, 35], [255, 0, 0], 3.0),
        (vec![srgb, code_points(12, 13, 1)], [234, 51, 35], [255, 0, 0], 3.0),
        (vec![code_points(1, 8, 1)], [55; 3], [128; 3], 0.5),
        (vec![code_points(1, 13, 0)], [16, 125, 234], [0, 127, 255], 0.5),
        (vec![code_points(2, 2, 1), gamma(100_000)], [55; 3], [128; 3], 0.5),
        // PQ's 58% is the 203 nits of reference white.
        (vec![code_points(9, 16, 1)], [148; 3], [255; 3], 1.0),
    ];
    let folder = Folder::new();
    on_each_api(|gpu| {
        for (chunks, pixel, shown, levels) in &cases {
            write_png(&folder.path("a.png"), &[pixel.map(|byte: u16| byte * 257)], chunks);
            let shown = uniformly::glam::UVec3::from(*shown).extend(255).as_vec4() / 255.0;
            assert_within(*levels, &format!("{chunks:?}"), &opened(gpu, &folder.path("a.png")), &[shown]);
        }
    });
}

#[test]
fn open_srgb_keeps_every_level_of_a_deep_file() {
    let folder = Folder::new();
    let ramp: Vec<_> = (0..8000).map(|level| [level * 8; 3]).collect();
    write_png(&folder.path("ramp.png"), &ramp, &[]);
    on_each_api(|gpu| {
        let light = Texture::open_srgb(gpu, folder.path("ramp.png")).unwrap();
        assert_eq!(light.meaning(), Meaning::Linear);
        let expected: Vec<Vec4> = stored(&folder.path("ramp.png")).into_iter().map(to_light).collect();
        assert_within(0.0, "the light", &light.read(gpu).unwrap(), &expected);
        light.save(gpu, folder.path("saved.png")).unwrap();
        assert!(image::open(folder.path("saved.png")).unwrap().into_rgb16().into_raw() == ramp.as_flattened());
    });
}

#[test]
fn opening_a_file_declares_what_its_numbers_mean() {
    let folder = Folder::new();
    on_each_api(|gpu| {
        let described = |texture: Texture| (texture.format(), texture.meaning());
        assert_eq!(described(Texture::open(gpu, folder.path("card.png")).unwrap()), (Format::Rgba8, Meaning::Encoded));
        let deep = Texture::open(gpu, folder.path("card16.png")).unwrap();
        assert_eq!(described(deep), (Format::Rgba32F, Meaning::Encoded));
        let light = Texture::open_srgb(gpu, folder.path("card.png")).unwrap();
        assert_eq!(described(light), (Format::Srgba8, Meaning::Linear));
    });
}
