//! Each kind of file opens, however it lays out its samples.

use image::{DynamicImage, ImageEncoder, Rgb, metadata::Orientation};
use uniformly::{Exif, SaveOptions, Texture, glam::vec4};
use uniformly_tests::*;

use super::*;

#[test]
fn every_layout_opens_as_libvips_reads_it() {
    let folder = Folder::new();
    let cases = [
        ("interlaced.png", "vips copy alpha16.png interlaced.png[interlace]", 0.0),
        ("palette.png", "vips copy alpha.png palette.png[palette,bitdepth=4]", 0.0),
        ("progressive.jpg", "vips copy card.png progressive.jpg[interlace]", 3.0),
        ("restarts.jpg", "vips copy card.png restarts.jpg[restart-interval=1]", 3.0),
        ("grey.jpg", "vips colourspace card.png grey.jpg b-w", 1.0),
        ("lossless.webp", "vips copy alpha.png lossless.webp[lossless]", 0.0),
        ("lossy.webp", "vips copy card.png lossy.webp", 2.0),
        ("plain.tif", "vips copy card.png plain.tif", 0.0),
        ("deep.tif", "vips copy alpha16.png deep.tif[compression=lzw]", 0.0),
        ("tiles.tif", "vips copy alpha.png tiles.tif[tile,tile-width=16,tile-height=16,compression=deflate]", 0.0),
        ("big.tif", "vips copy card.png big.tif[bigtiff,compression=packbits]", 0.0),
        ("grey.tif", "vips colourspace alpha.png grey.tif b-w", 0.0),
        ("grey16.tif", "vips colourspace card16.png grey16.tif grey16", 0.0),
        ("bits.tif", "vips colourspace card.png bits.tif[bitdepth=1,miniswhite] b-w", 0.0),
        ("fax.tif", "tiffcp -c g4 bits.tif fax.tif", 0.0),
        ("reversed-fax.tif", "tiffcp -f lsb2msb -c g4 bits.tif reversed-fax.tif", 0.0),
        ("reversed-bits.tif", "tiffcp -f lsb2msb -c none bits.tif reversed-bits.tif", 0.0),
        ("reversed-bytes.tif", "tiffcp -f lsb2msb -c none plain.tif reversed-bytes.tif", 0.0),
        ("reversed-lzw.tif", "tiffcp -f lsb2msb -c lzw deep.tif reversed-lzw.tif", 0.0),
        ("nibbles.tif", "vips colourspace card.png nibbles.tif[bitdepth=4] b-w", 0.0),
        ("jpeg.tif", "vips copy card.png jpeg.tif[compression=jpeg]", 3.0),
        ("planes.tif", "tiffcp -p separate -r 7 plain.tif planes.tif", 0.0),
        ("planar-tiles.tif", "tiffcp -p separate -t -w 16 -l 16 plain.tif planar-tiles.tif", 0.0),
        ("big-endian.tif", "tiffcp -B deep.tif big-endian.tif", 0.0),
        ("palette.tif", "tiffmedian plain.tif palette.tif", 1.0),
        ("big-palette.tif", "tiffcp -8 -B palette.tif big-palette.tif", 1.0),
    ];
    let expected = cases.map(|(name, command, _)| {
        folder.run(command);
        // libvips cannot read planes in tiles.
        folder.stored_by_vips(if name == "planar-tiles.tif" { "plain.tif" } else { name })
    });
    on_each_api(|gpu| {
        for ((name, _, levels), expected) in cases.iter().zip(&expected) {
            assert_within(*levels, name, &opened(gpu, &folder.path(name)), expected);
        }
    });
}

#[test]
fn the_associated_alpha_of_a_tiff_becomes_straight() {
    let folder = Folder::new();
    folder.run("vips copy alpha.png associated.tif[premultiply]");
    on_each_api(|gpu| {
        assert_within(3.0, "", &opened(gpu, &folder.path("associated.tif")), &stored(&folder.path("alpha.png")));
    });
}

#[test]
fn a_radiance_file_and_a_tiff_of_floats_are_linear_light() {
    let folder = Folder::new();
    // The picture is large enough to be decoded in several strips.
    let light = ImageBuffer::from_fn(600, 256, |_, y| Rgb([8.0, 0.25, y as f32 / 16.0]));
    light.save(folder.path("a.hdr")).unwrap();
    folder.run("vips rad2float a.hdr a.tif");
    let expected: Vec<_> = light.pixels().map(|&Rgb([r, g, b])| vec4(r, g, b, 1.0)).collect();
    on_each_api(|gpu| {
        assert!(opened(gpu, &folder.path("a.hdr")) == expected);
        // libvips adds half a step to each mantissa.
        assert_within(255.0 / 32.0, "a.tif", &opened(gpu, &folder.path("a.tif"))[..600], &expected[..600]);
        assert_eq!(Texture::open(gpu, folder.path("a.tif")).unwrap().meaning(), uniformly::Meaning::Linear);
    });
}

#[test]
fn a_picture_of_many_strips_or_tiles_is_upright_in_each_orientation() {
    let folder = Folder::new();
    let large =
        DynamicImage::from(ImageBuffer::from_fn(500, 290, |x, y| Rgb([x as u8, y as u8, (x / 9 + y / 7) as u8])));
    folder.run("vips copy card.png tiles.tif[tile,tile-width=16,tile-height=16]");
    for number in 1..=8 {
        // This EXIF has one field, the orientation.
        let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[number, 0, 0, 0, 0, 0, 0, 0][..]].concat();
        let mut encoder = image::codecs::png::PngEncoder::new(File::create(folder.path("large.png")).unwrap());
        encoder.set_exif_metadata(exif).unwrap();
        large.write_with_encoder(encoder).unwrap();
        folder.run(&format!("tiffset -s 274 {number} tiles.tif"));
        let card = image::open(folder.path("card.png")).unwrap();
        let cases = [("large.png", large.clone()), ("tiles.tif", card)].map(|(name, mut upright)| {
            upright.apply_orientation(Orientation::from_exif(number).unwrap());
            (name, upright.flipv().into_rgba32f())
        });
        on_each_api(|gpu| {
            for (name, expected) in &cases {
                let texture = Texture::open(gpu, folder.path(name)).unwrap();
                assert_eq!(texture.size(), expected.dimensions().into());
                let texels = texture.read(gpu).unwrap();
                assert!(
                    bytemuck::cast_slice::<_, u8>(&texels) == bytemuck::cast_slice::<_, u8>(expected),
                    "{name} {number}"
                );
            }
        });
    }
}

#[test]
fn exif_is_found_where_other_tools_put_it() {
    let folder = Folder::new();
    // This EXIF has an orientation of a quarter turn, and the copyright "Ann".
    let exif = b"II*\0\x08\0\0\0\x02\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\x98\x82\x02\0\x04\0\0\0Ann\0\0\0\0\0";
    // ImageMagick writes EXIF after the pixels of a PNG.
    let mut writer = png::Encoder::new(File::create(folder.path("late.png")).unwrap(), 2, 1).write_header().unwrap();
    writer.write_image_data(&[0, 255]).unwrap();
    writer.write_chunk(png::chunk::eXIf, exif).unwrap();
    writer.finish().unwrap();
    // libvips gives the EXIF of a WebP the prefix that belongs in a JPEG.
    let mut encoder =
        image::codecs::webp::WebPEncoder::new_lossless(File::create(folder.path("prefixed.webp")).unwrap());
    encoder.set_exif_metadata([&b"Exif\0\0"[..], exif].concat()).unwrap();
    encoder.write_image(&[0, 255], 2, 1, image::ExtendedColorType::L8).unwrap();
    on_each_api(|gpu| {
        for name in ["late.png", "prefixed.webp"] {
            let texture = Texture::open(gpu, folder.path(name)).unwrap();
            assert_eq!(texture.size(), (1, 2).into(), "{name}");
            assert_eq!(top_first(gpu, &texture), [Vec4::W, Vec4::ONE], "{name}");
            let options = SaveOptions::default().exif(Exif::open(folder.path(name)).unwrap());
            texture.save_with(gpu, folder.path("saved.jpg"), &options).unwrap();
            assert!(std::fs::read(folder.path("saved.jpg")).unwrap().windows(4).any(|text| text == b"Ann\0"), "{name}");
        }
    });
}

#[test]
fn a_picture_of_many_strips_opens_inside_a_frame_that_the_host_records() {
    let folder = Folder::new();
    ImageBuffer::from_fn(500, 290, |x, y| Rgb([x as u8, y as u8, 7])).save(folder.path("large.png")).unwrap();
    vulkan::on_host(|host, guest| {
        let (_, texture) = host.frame(guest, |guest| Texture::open(guest, folder.path("large.png")).unwrap());
        let texels = host.lend_queue(guest, |guest| Ok(top_first(guest, &texture)));
        assert_within(0.0, "", &texels, &stored(&folder.path("large.png")));
    });
}
