//! Picture files keep their orientation, depth and alpha from opening to saving, and a bad file is named.

use std::path::Path;

use image::{ImageBuffer, ImageEncoder, Luma, Rgb, Rgba, codecs::jpeg::JpegEncoder};
use uniformly::{
    Format, Target, Texture,
    glam::{UVec2, Vec4, uvec2},
};
use uniformly_tests::*;

/// Writes a 32x16 JPEG with an EXIF orientation. As stored, its top left quarter is white and the rest is black.
fn write_jpeg(path: &Path, orientation: u8) {
    let picture = ImageBuffer::from_fn(32, 16, |x, y| Rgb([if x < 16 && y < 8 { 255u8 } else { 0 }; 3]));
    let mut encoder = JpegEncoder::new_with_quality(std::fs::File::create(path).unwrap(), 95);
    let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..]].concat();
    encoder.set_exif_metadata(exif).unwrap();
    encoder.encode_image(&picture).unwrap();
}

#[test]
fn a_jpeg_is_upright_in_each_exif_orientation() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("photo.jpg");
    on_each_api(|gpu| {
        // These are the centres of the quarters, in fourths of the size from the bottom left.
        let top_left = uvec2(1, 3);
        let top_right = uvec2(3, 3);
        let bottom_right = uvec2(3, 1);
        let bottom_left = uvec2(1, 1);
        for (orientation, bright) in (1..).zip([top_left, top_right, bottom_right, bottom_left].repeat(2)) {
            write_jpeg(&path, orientation);
            let photo = Texture::open(gpu, &path).unwrap();
            let size = photo.size();
            let texels = photo.read(gpu).unwrap();
            assert_eq!(size, if orientation < 5 { uvec2(32, 16) } else { uvec2(16, 32) });
            for quarter in [top_left, top_right, bottom_right, bottom_left] {
                let centre = size * quarter / 4;
                let texel = texels[(centre.y * size.x + centre.x) as usize];
                assert_eq!(texel.x > 0.5, quarter == bright, "orientation {orientation}");
            }
        }
    });
}

#[test]
fn grey_and_16_bit_files_keep_their_values() {
    let folder = tempfile::tempdir().unwrap();
    let grey = folder.path().join("grey.png");
    let deep = folder.path().join("deep.png");
    ImageBuffer::from_pixel(1, 1, Luma([100u8])).save(&grey).unwrap();
    ImageBuffer::<Luma<u16>, _>::from_raw(4, 1, vec![0, 128, 32768, 65535]).unwrap().save(&deep).unwrap();
    on_each_api(|gpu| {
        assert_eq!(bytes(Texture::open(gpu, &grey).unwrap().read(gpu).unwrap()[0]), [100, 100, 100, 255]);
        let photo = Texture::open(gpu, &deep).unwrap();
        let mut copy = copy_shader(photo.sampler());
        for (texel, expected) in
            try_pixels(gpu, &mut copy, uvec2(4, 1)).unwrap().into_iter().zip([0.0, 0.001953, 0.5, 1.0])
        {
            assert!((texel.y - expected).abs() <= expected * 0.001, "{texel} is not {expected}");
        }
        let saved = folder.path().join("saved.png");
        photo.save(gpu, &saved).unwrap();
        assert_eq!(image::open(saved).unwrap().into_luma16().into_raw(), [0, 128, 32768, 65535]);
    });
}

#[test]
fn a_picture_with_alpha_is_loaded_drawn_and_saved_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    // A file's format is told by its content, because people rename files.
    let input = folder.path().join("really a png.jpg");
    let output = folder.path().join("OUT.PNG");
    let picture = ImageBuffer::from_fn(2, 2, |x, y| {
        if (x, y) == (0, 0) { Rgba([255u8, 255, 255, 128]) } else { Rgba([10, 100 * x as u8, 200 * y as u8, 0]) }
    });
    picture.save_with_format(&input, image::ImageFormat::Png).unwrap();
    on_each_api(|gpu| {
        for photo in [Texture::open(gpu, &input).unwrap(), Texture::open_srgb(gpu, &input).unwrap()] {
            let target = Target::new(gpu, photo.size(), photo.format()).unwrap();
            copy_shader(photo.sampler()).draw(gpu, &target).unwrap();
            target.save(gpu, &output).unwrap();
            let saved = image::open(&output).unwrap().into_rgba8();
            assert!(saved.iter().zip(picture.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{saved:?}");
        }
    });
}

#[test]
fn a_float_target_with_alpha_is_clipped_and_lies_over_white_in_a_jpeg() {
    let folder = tempfile::tempdir().unwrap();
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(8, 8), Format::Rgba16F).unwrap();
        target.clear(gpu, Vec4::new(9.0, 0.5, -1.0, 0.5), 1.0).unwrap();
        target.save(gpu, folder.path().join("a.jpeg")).unwrap();
        let saved = image::open(folder.path().join("a.jpeg")).unwrap().into_rgb8();
        assert!(saved[(4, 4)].0.iter().zip([255, 191, 128]).all(|(a, b)| a.abs_diff(b) <= 2), "{:?}", saved[(4, 4)]);
    });
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("text.png"), "not a picture").unwrap();
    std::fs::write(path("empty.jpg"), "").unwrap();
    let noise = ImageBuffer::from_fn(64, 64, |x, y| Rgb([(x * y * 37) as u8; 3]));
    for name in ["cut.png", "cut.jpg"] {
        noise.save(path(name)).unwrap();
        let whole = std::fs::read(path(name)).unwrap();
        std::fs::write(path(name), &whole[..whole.len() / 2]).unwrap();
    }
    on_each_api(|gpu| {
        assert_says(Texture::open(gpu, path("missing.png")).unwrap_err(), &["missing.png", "No such file"]);
        for name in ["text.png", "empty.jpg", "cut.png", "cut.jpg"] {
            assert_says(Texture::open(gpu, path(name)).expect_err(name), &[name]);
        }
        let limit = gpu.limits().texture_size as u32;
        ImageBuffer::from_pixel(limit + 1, 1, Luma([0u8])).save(path("wide.png")).unwrap();
        assert_says(
            Texture::open(gpu, path("wide.png")).unwrap_err(),
            &["wide.png", &format!("{}x1", limit + 1), &format!("allows {limit}")],
        );

        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        assert_says(target.save(gpu, path("a.unknown")).unwrap_err(), &["a.unknown"]);
        assert_says(target.region(UVec2::ONE, UVec2::ONE).save(gpu, path("text.png")).unwrap_err(), &["text.png"]);
        assert_eq!(std::fs::read(path("text.png")).unwrap(), b"not a picture");
    });
}
