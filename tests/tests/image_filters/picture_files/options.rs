//! Opening numbers that are not colour, opening from memory, and the options of opening and saving.

use std::fs;

use image::codecs::jpeg;
use uniformly::{Exif, Format, Gl, Meaning, OpenAs, OpenOptions, SaveOptions, Texture, glam::vec4};
use uniformly_tests::*;

use super::{saving::first_quantizer, *};

#[test]
fn open_data_gives_the_stored_numbers_and_they_are_saved_exactly() {
    let folder = Folder::new();
    folder.run("vips copy alpha.png p3.png[profile=p3]");
    write_png(&folder.path("gamma.png"), &[[1, 30000, 65535]], &[(b"gAMA", 100_000u32.to_be_bytes().into())]);
    ImageBuffer::from_pixel(1, 1, Rgba([-0.5f32, 3.0, 0.25, 0.5])).save(folder.path("normals.exr")).unwrap();
    on_each_api(|gpu| {
        for (name, saved) in [("p3.png", "a.png"), ("gamma.png", "a.png"), ("normals.exr", "a.exr")] {
            let texture = Texture::open_data(gpu, folder.path(name)).unwrap();
            assert_eq!(texture.meaning(), Meaning::Unknown);
            assert_within(0.0, name, &top_first(gpu, &texture), &stored(&folder.path(name)));
            texture.save(gpu, folder.path(saved)).unwrap();
            assert_eq!(stored(&folder.path(saved)), stored(&folder.path(name)));
        }
    });
}

#[test]
fn a_broken_profile_is_an_error_whose_advice_works() {
    let folder = Folder::new();
    let mut encoder = image::codecs::png::PngEncoder::new(File::create(folder.path("a.png")).unwrap());
    image::ImageEncoder::set_icc_profile(&mut encoder, vec![7; 200]).unwrap();
    ImageBuffer::from_pixel(1, 1, Rgba([255u8, 0, 0, 255])).write_with_encoder(encoder).unwrap();
    on_each_api(|gpu| {
        assert_says(Texture::open(gpu, folder.path("a.png")).unwrap_err(), &["a.png", "profile", "`open_data`"]);
        let texture = Texture::open_data(gpu, folder.path("a.png")).unwrap();
        assert_eq!(texture.read(gpu).unwrap(), [vec4(1.0, 0.0, 0.0, 1.0)]);
    });
}

#[test]
fn a_picture_in_memory_opens_as_its_file_does() {
    let folder = Folder::new();
    let names = ["a.png", "a.jpg", "a.webp", "a.tif"];
    for name in names {
        folder.run(&format!("vips copy alpha.png {name}[profile=p3]"));
    }
    on_each_api(|gpu| {
        for (name, open_as) in names.into_iter().zip([OpenAs::Shown, OpenAs::Linear, OpenAs::Data, OpenAs::Shown]) {
            let from_file = Texture::open_with(gpu, folder.path(name), open_as).unwrap();
            let from_memory = Texture::from_memory(gpu, &fs::read(folder.path(name)).unwrap(), open_as).unwrap();
            assert_eq!(from_memory.format() == Format::Srgba8, open_as == OpenAs::Linear);
            assert_eq!(from_memory.meaning(), from_file.meaning());
            assert_eq!(from_memory.read(gpu).unwrap(), from_file.read(gpu).unwrap());
        }
        let error = Texture::from_memory(gpu, b"some text", OpenAs::Shown).unwrap_err();
        assert!(matches!(error, uniformly::Error::File { .. }));
        assert_says(error, &["<picture in memory>", "not a PNG"]);
    });
}

#[test]
fn the_limit_on_memory_can_be_set() {
    let folder = Folder::new();
    on_each_api(|gpu| {
        let mut open =
            |max_bytes| Texture::open_with(gpu, folder.path("card16.png"), OpenOptions::default().max_bytes(max_bytes));
        assert_says(open(40 * 24 * 16 - 1).unwrap_err(), &["card16.png", "40x24", "15360 bytes", "15359 bytes"]);
        assert_eq!(open(40 * 24 * 16).unwrap().size(), (40, 24).into());
    });
}

#[test]
fn the_quality_of_a_jpeg_can_be_set() {
    let folder = Folder::new();
    on_each_api(|gpu| {
        let photo = Texture::open(gpu, folder.path("card.png")).unwrap();
        let mut save =
            |quality| photo.save_with(gpu, folder.path("a.jpg"), &SaveOptions::default().jpeg_quality(quality));
        for (quality, quantizer) in [(75, 8), (100, 1)] {
            save(quality).unwrap();
            assert_says(save(0).unwrap_err(), &["a.jpg", "`jpeg_quality`", "1 to 100"]);
            assert_eq!(first_quantizer(&folder.path("a.jpg")), quantizer);
        }
    });
}

#[test]
fn exif_carries_the_resolution_between_all_kinds_of_file() {
    const MILLIMETRES_PER_INCH: f32 = 25.4;
    let folder = Folder::new();
    for name in ["from.png", "from.tif", "from.jpg"] {
        folder.run(&format!("vips copy card.png {name} --xres 11.811 --yres 5.9055"));
    }
    // These two have no EXIF.
    let metres = [&11811u32.to_be_bytes()[..], &5906u32.to_be_bytes(), &[1]].concat();
    write_png(&folder.path("plain.png"), &[[0; 3]], &[(b"pHYs", metres)]);
    let mut encoder = jpeg::JpegEncoder::new(File::create(folder.path("plain.jpg")).unwrap());
    encoder.set_pixel_density(jpeg::PixelDensity { density: (300, 150), unit: jpeg::PixelDensityUnit::Inches });
    encoder.encode(&[0], 1, 1, image::ExtendedColorType::L8).unwrap();

    on(Gl::headless, |gpu| {
        let photo = Texture::open(gpu, folder.path("card.png")).unwrap();
        for from in ["from.png", "from.tif", "from.jpg", "plain.png", "plain.jpg"] {
            let options = SaveOptions::default().exif(Exif::open(folder.path(from)).unwrap());
            for to in ["to.png", "to.tif", "to.jpg"] {
                photo.save_with(gpu, folder.path(to), &options).unwrap();
                let found =
                    ["xres", "yres"].map(|axis| (folder.header_by_vips(to, axis) * MILLIMETRES_PER_INCH).round());
                assert_eq!(found, [300.0, 150.0], "{from} {to}");
            }
        }
    });
    assert!(Exif::open(folder.path("card.png")).unwrap().is_none());
}
