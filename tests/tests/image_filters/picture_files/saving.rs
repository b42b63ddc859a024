//! `save` converts known colour to what the file expects, and writes other numbers as they are.

use uniformly::{
    Format, Gl, Meaning, SaveOptions, Target, Texture,
    glam::{UVec2, uvec2, vec4},
};
use uniformly_tests::*;

use super::*;

fn filled(gpu: &mut Gpu, format: Format, meaning: Meaning, color: Vec4) -> Target {
    let target = Target::new(gpu, UVec2::ONE, format).unwrap();
    target.clear(gpu, color, 1.0).unwrap();
    target.output(0).unwrap().set_meaning(meaning);
    target
}

#[test]
fn known_colour_is_converted_and_other_numbers_are_not() {
    let folder = Folder::new();
    let light = vec4(0.2, 0.4, 0.8, 0.6);
    let encoded = to_encoded(light);
    let premultiplied = (light * light.w).with_w(light.w);
    let cases = [
        (Format::Srgba8, Meaning::Linear, light, encoded, premultiplied),
        (Format::Rgba16F, Meaning::Linear, light, encoded, premultiplied),
        (Format::Rgba8, Meaning::Linear, light, encoded, premultiplied),
        (Format::Rgba8, Meaning::Encoded, encoded, encoded, premultiplied),
        (Format::Rgba32F, Meaning::Encoded, encoded, encoded, premultiplied),
        (Format::Rgba8, Meaning::Unknown, light, light, light),
        (Format::Rgba32F, Meaning::Unknown, light, light, light),
    ];
    on_each_api(|gpu| {
        for (format, meaning, color, in_png, in_exr) in cases {
            let target = filled(gpu, format, meaning, color);
            for (name, expected) in [("a.png", in_png), ("a.webp", in_png), ("a.exr", in_exr)] {
                target.save(gpu, folder.path(name)).unwrap();
                assert_within(1.0, &format!("{format:?} {meaning:?} {name}"), &stored(&folder.path(name)), &[expected]);
            }
        }
    });
}

#[test]
fn unknown_floats_are_exact_in_a_tiff() {
    let folder = Folder::new();
    on_each_api(|gpu| {
        let numbers = vec4(-3.5, 1e-9, 70000.0, 0.25);
        filled(gpu, Format::Rgba32F, Meaning::Unknown, numbers).save(gpu, folder.path("a.tiff")).unwrap();
        folder.run("vips rawsave a.tiff a.raw");
        assert_eq!(std::fs::read(folder.path("a.raw")).unwrap(), bytemuck::bytes_of(&numbers));
    });
}

#[test]
fn a_file_without_alpha_gets_the_picture_over_white() {
    let folder = Folder::new();
    on_each_api(|gpu| {
        for meaning in [Meaning::Unknown, Meaning::Encoded, Meaning::Linear] {
            for alpha in [1.0, 0.1, 0.5, 0.0] {
                let target = filled(gpu, Format::Rgba16F, meaning, vec4(1.0, 0.0, 0.0, alpha));
                let shown = vec4(1.0, 1.0 - alpha, 1.0 - alpha, 1.0);
                let light = if meaning.is_known() { to_light(shown) } else { shown };
                for (name, expected) in [("a.jpg", shown), ("a.hdr", light)] {
                    target.save(gpu, folder.path(name)).unwrap();
                    assert_within(2.0, &format!("{name} {meaning:?}"), &stored(&folder.path(name)), &[expected]);
                }
            }
        }
    });
}

/// The first entry of a JPEG's first quantization table. It is 8 at quality 75, 3 at 90 and 1 at 100.
pub fn first_quantizer(path: &Path) -> u8 {
    let bytes = std::fs::read(path).unwrap();
    bytes[bytes.windows(2).position(|marker| marker == [0xff, 0xdb]).unwrap() + 5]
}

#[test]
fn a_jpeg_has_a_quality_of_at_least_90() {
    let folder = Folder::new();
    on_each_api(|gpu| {
        Texture::open(gpu, folder.path("card.png")).unwrap().save(gpu, folder.path("a.jpg")).unwrap();
        assert!(first_quantizer(&folder.path("a.jpg")) <= 3);
    });
}

#[test]
fn integers_are_saved_exactly_or_refused() {
    let folder = Folder::new();
    on_each_api(|gpu| {
        let id = Texture::new(gpu, UVec2::ONE, Format::R32Ui, &77u32.to_ne_bytes()).unwrap();
        for name in ["a.png", "a.jpg", "a.webp", "a.hdr"] {
            assert_says(id.save(gpu, folder.path(name)).unwrap_err(), &[name, "R32Ui", "`save_preview`"]);
            assert!(!folder.path(name).exists());
        }
        id.save(gpu, folder.path("a.exr")).unwrap();
        assert_eq!(stored(&folder.path("a.exr"))[0].x, 77.0);
        id.write(gpu, &16_777_217u32.to_ne_bytes()).unwrap();
        assert_says(id.save(gpu, folder.path("a.exr")).unwrap_err(), &["a.exr", "`read_integers`", "`save_preview`"]);
    });
}

#[test]
fn a_preview_heeds_the_meaning() {
    let folder = Folder::new();
    let light = vec4(0.2, 0.4, 0.8, 1.0);
    let shown = to_encoded(vec4(0.2, 0.4, 0.8, 1.0));
    on_each_api(|gpu| {
        for format in [Format::Rgba8, Format::Rgba16F] {
            for (meaning, color) in [(Meaning::Encoded, shown), (Meaning::Linear, light)] {
                filled(gpu, format, meaning, color).save_preview(gpu, folder.path("a.png")).unwrap();
                assert_within(1.0, &format!("{format:?} {meaning:?}"), &stored(&folder.path("a.png")), &[shown]);
            }
        }
    });
}

#[test]
fn a_large_region_is_saved_whole_and_upright() {
    let folder = Folder::new();
    let picture = ImageBuffer::from_fn(500, 300, |x, y| Rgba([x as u8, y as u8, (y / 7) as u8, 255]));
    let part = image::imageops::crop_imm(&picture, 3, 5, 490, 290).to_image();
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(500, 300), Format::Rgba8).unwrap();
        target.output(0).unwrap().write(gpu, &picture).unwrap();
        target.region(uvec2(3, 5), uvec2(490, 290)).save(gpu, folder.path("a.png")).unwrap();
        assert!(image::open(folder.path("a.png")).unwrap().flipv().into_rgba8() == part);
    });
}

#[test]
fn a_file_has_only_the_channels_that_its_picture_needs() {
    let folder = Folder::new();
    let color = vec4(0.2, 0.4, 0.8, 1.0);
    let grey = vec4(0.2, 0.2, 0.2, 1.0);
    let cases = [
        (Format::R8, Meaning::Encoded, grey, 1.0),
        (Format::R16F, Meaning::Encoded, grey, 1.0),
        (Format::R32F, Meaning::Unknown, grey, 1.0),
        (Format::Rgb8, Meaning::Encoded, color, 3.0),
        (Format::Rgba8, Meaning::Encoded, color, 3.0),
        (Format::Rgba16F, Meaning::Encoded, color, 3.0),
        (Format::Rgba32F, Meaning::Unknown, color, 3.0),
        (Format::Rgba8, Meaning::Encoded, color.with_w(0.6), 4.0),
        (Format::Rgba32F, Meaning::Unknown, color.with_w(0.6), 4.0),
    ];
    on(Gl::headless, |gpu| {
        for (format, meaning, color, bands) in cases {
            let target = Target::new(gpu, uvec2(3, 2), format).unwrap();
            target.clear(gpu, color, 1.0).unwrap();
            target.output(0).unwrap().set_meaning(meaning);
            for name in ["a.png", "a.tif", "a.webp", "a.jpg"] {
                let bands = match name {
                    "a.jpg" if bands == 4.0 => continue,
                    "a.webp" if bands == 1.0 => 3.0,
                    _ => bands,
                };
                let what = format!("{format:?} {name}");
                target.save(gpu, folder.path(name)).unwrap();
                assert_eq!(folder.header_by_vips(name, "bands"), bands, "{what}");
                let reopened = Texture::open_data(gpu, folder.path(name)).unwrap();
                assert_within(2.0, &what, &top_first(gpu, &reopened), &[color; 6]);
            }
        }

        // One pixel is enough to need alpha, and data keeps it in any case.
        let texture = Texture::new(gpu, uvec2(2, 1), Format::Rgba8, &[9, 9, 9, 255, 9, 9, 9, 254]).unwrap();
        texture.save(gpu, folder.path("a.png")).unwrap();
        assert_eq!(folder.header_by_vips("a.png", "bands"), 4.0);
        texture.write(gpu, &[255; 8]).unwrap();
        texture.save_with(gpu, folder.path("a.png"), &SaveOptions::default().data()).unwrap();
        assert_eq!(folder.header_by_vips("a.png", "bands"), 4.0);
    });
}
