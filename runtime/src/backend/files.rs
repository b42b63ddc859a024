//! Image files.

use std::{io::Cursor, path::Path};

use glam::{UVec2, Vec4, uvec2};
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, Rgba};

use super::{Gpu, Target, Texture, preview::preview, texture::check_size};
use crate::{
    Error, Result,
    uniform::{Dimension, Format},
};

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Texture {
    /// Reads a PNG, a JPEG or an EXR, turned upright, with the file's own values and straight alpha.
    ///
    /// An 8-bit file gives `Rgba8`, and a deeper one `Rgba32F`. Other formats work once you turn on their features of
    /// the `image` crate.
    pub fn open(gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<Self> {
        open(gpu, path.as_ref(), None)
    }

    /// Reads a picture as `Srgba8`, so that shaders sample it as linear light.
    pub fn open_srgb(gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<Self> {
        open(gpu, path.as_ref(), Some(Format::Srgba8))
    }

    /// Writes the texture to a file. See [`Target::save`].
    pub fn save(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        save(&self.read(gpu)?, self.size(), self.format(), path.as_ref())
    }

    /// Writes a picture that shows the texture. See [`Target::save_preview`].
    pub fn save_preview(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        save(&preview(&self.read(gpu)?, self.format()), self.size(), Format::Rgb8, path.as_ref())
    }
}

impl Target {
    /// Writes the first output to a file of the kind that the name ends in. A failure leaves an older file as it was.
    ///
    /// An EXR gets exactly the floats that [`read`](Self::read) returns. In other files they are clamped to 0 to 1: in
    /// 8 bits for a format of bytes, and else in 16 where the file allows. One channel is saved as grey.
    pub fn save(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        save(&self.read(gpu)?, self.size(), self.format(), path.as_ref())
    }

    /// Writes an opaque 8-bit picture that shows the first output, whatever its format and range.
    ///
    /// Bytes are kept. Light is exposed, tone-mapped and encoded; signed values lie around mid grey; other floats are
    /// scaled to fit; depths and integers go by rank. NaN is magenta, and infinity cyan.
    pub fn save_preview(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        save(&preview(&self.read(gpu)?, self.format()), self.size(), Format::Rgb8, path.as_ref())
    }
}

fn open(gpu: &mut Gpu, path: &Path, format: Option<Format>) -> Result<Texture> {
    let decode = || -> Result<DynamicImage, Cause> {
        let reader = ImageReader::open(path)?.with_guessed_format()?;
        if reader.format() == Some(ImageFormat::Jpeg) && !jpeg_is_whole(&std::fs::read(path)?) {
            return Err("the JPEG is cut short".into());
        }
        let mut decoder = reader.into_decoder()?;
        check_size(&gpu.limits(), Dimension::D2, UVec2::from(decoder.dimensions()).extend(1))?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        image.apply_orientation(image::metadata::Orientation::FlipVertical);
        Ok(image)
    };
    let image = decode().map_err(|cause| Error::File { path: path.into(), cause })?;
    let size = uvec2(image.width(), image.height());
    let is_bytes = image.color().bytes_per_pixel() == image.color().channel_count();
    match format.or(is_bytes.then_some(Format::Rgba8)) {
        Some(format) => Texture::new(gpu, size, format, &image.into_rgba8()),
        None => Texture::new(gpu, size, Format::Rgba32F, bytemuck::cast_slice(&image.into_rgba32f())),
    }
}

/// Whether the picture's data has its end marker. The decoder would fill a missing part with grey, and say nothing.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match *bytes {
            [0xff, 0xda, ..] => return bytes.windows(2).any(|marker| marker == [0xff, 0xd9]),
            // Skipped whole, as metadata may hold a thumbnail with markers of its own.
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &bytes[1..],
            [] => return false,
        };
    }
}

fn save(texels: &[Vec4], size: UVec2, format: Format, path: &Path) -> Result<()> {
    let encode = || -> Result<Vec<u8>, Cause> {
        if texels.is_empty() {
            return Err(format!("a picture of {}x{} has nothing to save", size.x, size.y).into());
        }
        let kind = ImageFormat::from_path(path)?;
        let at = |x, y| {
            let texel = texels[((size.y - 1 - y) * size.x + x) as usize];
            if format.channels() == 1 { [texel.x, texel.x, texel.x, 1.0] } else { texel.to_array() }
        };
        let words = |x, y| Rgba(at(x, y).map(|channel| (channel * 65535.0).round() as u16));
        let deep = || DynamicImage::ImageRgba16(ImageBuffer::from_fn(size.x, size.y, words));
        let image = match kind {
            ImageFormat::OpenExr => ImageBuffer::from_fn(size.x, size.y, |x, y| Rgba(at(x, y))).into(),
            _ if format.is_normalized_bytes() => deep().into_rgba8().into(),
            _ => deep(),
        };
        let mut encoded = Cursor::new(Vec::new());
        image.write_to(&mut encoded, kind)?;
        Ok(encoded.into_inner())
    };
    crate::file::replace_file(path, &encode().map_err(|cause| Error::File { path: path.into(), cause })?)
}
