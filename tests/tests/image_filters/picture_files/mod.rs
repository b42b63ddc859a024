//! Picture files, opened and saved. libvips and libtiff write most of the inputs, and libvips says how they should look.

mod colour;
mod damage;
mod exr_files;
mod kinds;
mod matrix;
mod memory;
mod options;
mod saving;

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::Command,
};

use image::{ImageBuffer, Rgba};
use uniformly::{Gpu, Texture, glam::Vec4};

const ADOBE_RGB: &str = "/usr/share/color/icc/colord/AdobeRGB1998.icc";
const PRO_PHOTO: &str = "/usr/share/color/icc/colord/ProPhotoRGB.icc";
/// A grey profile with a gamma of 1.
const LINEAR_GREY: &str = "/usr/share/color/icc/Gray.icc";

/// A temporary folder, in which tools run.
struct Folder(tempfile::TempDir);

impl Folder {
    /// Makes a folder with a test card: opaque as `card.png`, translucent as `alpha.png`, and in 16 bits as
    /// `card16.png` and `alpha16.png`.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let card = image::DynamicImage::from(ImageBuffer::from_fn(40, 24, |x, y| {
            Rgba(
                [3000 + 1500 * x, 60000 - 2300 * y, 9000 + 500 * (x + 2 * y), 65535 - 1000 * x].map(|word| word as u16),
            )
        }));
        card.to_rgb8().save(folder.path("card.png")).unwrap();
        card.to_rgba8().save(folder.path("alpha.png")).unwrap();
        card.to_rgb16().save(folder.path("card16.png")).unwrap();
        card.save(folder.path("alpha16.png")).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs a command whose words hold no spaces.
    #[track_caller]
    fn run(&self, line: &str) {
        let mut words = line.split_whitespace();
        let output = Command::new(words.next().unwrap()).args(words).current_dir(&self.0).output();
        let output = output.unwrap_or_else(|error| panic!("{line}: {error}; tests/run installs the tools"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// A number that libvips finds in a file's header, such as `bands`.
    fn header_by_vips(&self, name: &str, field: &str) -> f32 {
        let output = Command::new("vipsheader").args(["-f", field]).arg(self.path(name)).output().unwrap();
        String::from_utf8_lossy(&output.stdout).trim().parse().expect(name)
    }

    /// The sRGB-encoded colours that libvips finds in an 8-bit or 16-bit file, top row first.
    fn shown_by_vips(&self, name: &str) -> Vec<Vec4> {
        self.run(&format!("vips icc_transform {name} shown.png srgb --embedded --depth 16 --input-profile srgb"));
        // libvips 8.14 forgets to widen an 8-bit alpha.
        let colors = stored(&self.path("shown.png")).into_iter();
        colors.zip(self.stored_by_vips(name)).map(|(color, stored)| color.with_w(stored.w)).collect()
    }

    /// The numbers that libvips finds in an 8-bit or 16-bit file, top row first.
    fn stored_by_vips(&self, name: &str) -> Vec<Vec4> {
        self.run(&format!("vips copy {name} stored.png"));
        stored(&self.path("stored.png"))
    }
}

/// The numbers of a file, top row first, with no profile applied.
fn stored(path: &Path) -> Vec<Vec4> {
    image::open(path).unwrap().into_rgba32f().pixels().map(|pixel| Vec4::from(pixel.0)).collect()
}

/// The texels of a texture, top row first.
fn top_first(gpu: &mut Gpu, texture: &Texture) -> Vec<Vec4> {
    texture.read(gpu).unwrap().rchunks(texture.size().x as usize).flatten().copied().collect()
}

/// The texels that `open` gives, top row first.
#[track_caller]
fn opened(gpu: &mut Gpu, path: &Path) -> Vec<Vec4> {
    let texture = Texture::open(gpu, path).unwrap();
    top_first(gpu, &texture)
}

/// Writes a PNG of one row of 16-bit RGB, with these chunks before its data.
fn write_png(path: &Path, pixels: &[[u16; 3]], chunks: &[(&[u8; 4], Vec<u8>)]) {
    let mut encoder = png::Encoder::new(File::create(path).unwrap(), pixels.len() as u32, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(png::BitDepth::Sixteen);
    let mut writer = encoder.write_header().unwrap();
    for (name, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap();
    }
    let samples: Vec<_> = pixels.as_flattened().iter().flat_map(|word| word.to_be_bytes()).collect();
    writer.write_image_data(&samples).unwrap();
}

fn to_light(color: Vec4) -> Vec4 {
    let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    color.truncate().map(decode).extend(color.w)
}

fn to_encoded(light: Vec4) -> Vec4 {
    let encode = |value: f32| if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    light.truncate().map(encode).extend(light.w)
}

/// Asserts that no channel differs by more than `levels` 255ths.
#[track_caller]
fn assert_within(levels: f32, what: &str, found: &[Vec4], expected: &[Vec4]) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let found = *found * 255.0;
        let expected = *expected * 255.0;
        assert!(found.abs_diff_eq(expected, levels + 1e-3), "{what}: pixel {index} is {found}, and not {expected}");
    }
}
