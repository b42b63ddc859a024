//! The ways to save a picture, and what becomes of its texels.

use std::path::Path;

use glam::{UVec2, Vec3, Vec4, uvec2};
use image::{DynamicImage, ImageFormat, Rgb, Rgba};

use super::{Cause, Exif, check_room, color::Depth, encode::encode, preview, rows_per_strip, transfer};
use crate::{
    backend::Viewport,
    error::Result,
    file::{about, replace_file_with},
    gpu::{Gpu, Target, Texture, memory},
    resource::{Format, Meaning, Sampled},
};

/// How [`Target::save_with`] and [`Texture::save_with`] write a picture.
#[derive(Clone, Debug)]
pub struct SaveOptions {
    /// From 1 to 100. The default is 90.
    pub jpeg_quality: u8,
    /// A JPEG, PNG or WebP gets all of it, and a TIFF its texts, such as the copyright. Other kinds have no place for it.
    pub exif: Option<Exif>,
}

impl Default for SaveOptions {
    fn default() -> Self {
        Self { jpeg_quality: 90, exif: None }
    }
}

impl Texture {
    /// Writes the texture to a file. See [`Target::save`].
    pub fn save(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(gpu, path, &SaveOptions::default())
    }

    /// [`save`](Self::save), with a JPEG quality or EXIF of your choice.
    pub fn save_with(&self, gpu: &mut Gpu, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        let texels = Texels { size: self.size(), format: self.format(), meaning: self.meaning() };
        save(texels, &mut |area| self.read_area(gpu, area), path.as_ref(), options)
    }

    /// Writes a picture that shows the texture. See [`Target::save_preview`].
    pub fn save_preview(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        let texels = Texels { size: self.size(), format: self.format(), meaning: self.meaning() };
        save_preview(texels, self.read(gpu), path.as_ref())
    }
}

impl Target {
    /// Writes the first output to a file of the kind that the name ends in. A failure leaves an older file as it was.
    ///
    /// Known colour becomes what the file expects: linear light in an EXR, premultiplied, and in a .hdr; and encoded in the
    /// others. Numbers of unknown [`Meaning`] are not converted, and an EXR or a TIFF holds them exactly. A JPEG and a .hdr
    /// have no alpha, so they show the picture over white. One channel is saved as grey.
    pub fn save(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(gpu, path, &SaveOptions::default())
    }

    /// [`save`](Self::save), with a JPEG quality or EXIF of your choice.
    pub fn save_with(&self, gpu: &mut Gpu, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        let texels = Texels { size: self.size(), format: self.format(), meaning: self.meaning() };
        save(texels, &mut |area| self.region(area.origin, area.size).read(gpu), path.as_ref(), options)
    }

    /// Writes an opaque 8-bit picture that shows the first output, whatever its format and range.
    ///
    /// Encoded colour and other bytes are kept. Light is exposed, tone-mapped and encoded; signed values lie around mid
    /// grey; other floats are scaled to fit; depths and integers go by rank. NaN is magenta, and infinity cyan.
    pub fn save_preview(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        let texels = Texels { size: self.size(), format: self.format(), meaning: self.meaning() };
        save_preview(texels, self.read(gpu), path.as_ref())
    }
}

/// A description of what is saved.
#[derive(Clone, Copy)]
struct Texels {
    size: UVec2,
    format: Format,
    /// The meaning of the numbers that a shader samples.
    meaning: Meaning,
}

impl Texels {
    /// The meaning of the numbers that `read` returns.
    fn stored_meaning(self) -> Meaning {
        if self.format == Format::Srgba8 { Meaning::Encoded } else { self.meaning }
    }
}

/// Reads some whole rows, bottom row first.
type ReadRows<'a> = dyn FnMut(Viewport) -> Result<Vec<Vec4>> + 'a;

fn save(texels: Texels, read: &mut ReadRows, path: &Path, options: &SaveOptions) -> Result<()> {
    let kind = ImageFormat::from_path(path).map_err(about(path))?;
    let picture = Plan::new(texels, kind).and_then(|plan| plan.gather(read)).map_err(about(path))?;
    replace_file_with(path, |output| encode(&picture, kind, options, output))
}

fn save_preview(texels: Texels, read: Result<Vec<Vec4>>, path: &Path) -> Result<()> {
    let mut colors = read.map_err(about(path))?;
    preview::show(&mut colors, texels.format, texels.stored_meaning()).map_err(about(path))?;
    let width = texels.size.x as usize;
    let mut read = |area: Viewport| {
        let rows = &colors[area.origin.y as usize * width..][..area.size.y as usize * width];
        let mut copy = memory::with_capacity(rows.len() as u64)?;
        copy.extend_from_slice(rows);
        Ok(copy)
    };
    save(Texels { format: Format::Rgb8, meaning: Meaning::Encoded, ..texels }, &mut read, path, &SaveOptions::default())
}

/// What becomes of alpha.
#[derive(Clone, Copy, PartialEq)]
enum Alpha {
    Kept,
    Premultiplied,
    OverWhite,
}

/// How texels become the samples of a file.
struct Plan {
    texels: Texels,
    /// The meaning that the file's samples have.
    expected: Meaning,
    depth: Depth,
    alpha: Alpha,
}

impl Plan {
    fn new(texels: Texels, kind: ImageFormat) -> Result<Self, Cause> {
        let Texels { size, format, meaning } = texels;
        if size.min_element() == 0 {
            return Err(format!("a picture of {}x{} has nothing to save", size.x, size.y).into());
        }
        let depth = match kind {
            ImageFormat::OpenExr | ImageFormat::Hdr => Depth::Floats,
            ImageFormat::Farbfeld => Depth::Words,
            _ if format.is_normalized_bytes() => Depth::Bytes,
            ImageFormat::Tiff if !meaning.is_known() => Depth::Floats,
            ImageFormat::Png | ImageFormat::Tiff | ImageFormat::Pnm => Depth::Words,
            _ => Depth::Bytes,
        };
        if format.sampled() != Sampled::Float && (depth != Depth::Floats || kind == ImageFormat::Hdr) {
            let advice = "`save_preview` writes a picture that shows them, and an .exr holds them";
            return Err(format!("the integers of {format:?} are no colours; {advice}").into());
        }
        let alpha = match kind {
            ImageFormat::Jpeg | ImageFormat::Hdr => Alpha::OverWhite,
            ImageFormat::OpenExr if meaning.is_known() => Alpha::Premultiplied,
            _ => Alpha::Kept,
        };
        let expected = match depth {
            _ if !meaning.is_known() => Meaning::Unknown,
            Depth::Floats => Meaning::Linear,
            Depth::Bytes | Depth::Words => Meaning::Encoded,
        };
        Ok(Self { texels, expected, depth, alpha })
    }

    /// Reads all texels, and returns the file's picture.
    fn gather(&self, read: &mut ReadRows) -> Result<DynamicImage, Cause> {
        // A cast to an integer clamps, and turns NaN into 0.
        let byte = |value: f32| (value * 255.0 + 0.5) as u8;
        let word = |value: f32| (value * 65535.0 + 0.5) as u16;
        Ok(match (self.depth, self.alpha == Alpha::OverWhite) {
            (Depth::Bytes, true) => self.gather_as::<Rgb<u8>>(read, byte)?.into(),
            (Depth::Bytes, false) => self.gather_as::<Rgba<u8>>(read, byte)?.into(),
            (Depth::Words, true) => self.gather_as::<Rgb<u16>>(read, word)?.into(),
            (Depth::Words, false) => self.gather_as::<Rgba<u16>>(read, word)?.into(),
            (Depth::Floats, true) => self.gather_as::<Rgb<f32>>(read, |value| value)?.into(),
            (Depth::Floats, false) => self.gather_as::<Rgba<f32>>(read, |value| value)?.into(),
        })
    }

    fn gather_as<P: image::Pixel>(
        &self,
        read: &mut ReadRows,
        quantize: impl Fn(f32) -> P::Subpixel,
    ) -> Result<image::ImageBuffer<P, Vec<P::Subpixel>>, Cause> {
        /// Each read waits for the GPU, and may resolve or copy the whole texture.
        const MOST_READS: u32 = 16;
        let (size, channels) = (self.texels.size, usize::from(P::CHANNEL_COUNT));
        let mut samples = memory::with_capacity(memory::area(size) * channels as u64)?;
        check_room(0)?;
        let rows = rows_per_strip(size.x).max(size.y.div_ceil(MOST_READS));
        for bottom in (0..size.y).step_by(rows as usize).rev() {
            let strip = read(Viewport { origin: uvec2(0, bottom), size: uvec2(size.x, rows.min(size.y - bottom)) })?;
            self.check_is_exact(&strip)?;
            for &texel in strip.rchunks(size.x as usize).flatten() {
                for &value in &self.convert(texel).to_array()[..channels] {
                    samples.push(quantize(value));
                }
            }
        }
        Ok(image::ImageBuffer::from_vec(size.x, size.y, samples).ok_or("the picture changed its size meanwhile")?)
    }

    fn check_is_exact(&self, texels: &[Vec4]) -> Result<(), Cause> {
        /// From here on, floats skip integers.
        const INEXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
        if self.texels.format.sampled() != Sampled::Float
            && texels.iter().any(|texel| texel.abs().max_element() >= INEXACT)
        {
            let advice = "`read_integers` returns them exactly, and `save_preview` shows them";
            return Err(format!("the file's floats would round integers of {INEXACT} or more; {advice}").into());
        }
        Ok(())
    }

    fn convert(&self, texel: Vec4) -> Vec4 {
        let texel = if self.texels.format.channels() == 1 { Vec3::splat(texel.x).extend(1.0) } else { texel };
        let stored = self.texels.stored_meaning();
        if stored == self.expected && self.alpha == Alpha::Kept {
            return texel;
        }
        let (color, coverage) = (texel.truncate(), if texel.w.is_nan() { 1.0 } else { texel.w.clamp(0.0, 1.0) });
        match self.alpha {
            Alpha::OverWhite if coverage < 1.0 => {
                // Viewers composite encoded values, after they have clipped them to the screen.
                let brightest = if self.depth == Depth::Floats { f32::MAX } else { 1.0 };
                let encoded = transfer::convert(color, stored, Meaning::Encoded);
                let shown = Vec3::ONE.lerp(encoded.clamp(Vec3::ZERO, Vec3::splat(brightest)), coverage);
                transfer::convert(shown, Meaning::Encoded, self.expected).extend(1.0)
            }
            Alpha::Premultiplied => (transfer::convert(color, stored, self.expected) * coverage).extend(texel.w),
            Alpha::Kept | Alpha::OverWhite => transfer::convert(color, stored, self.expected).extend(texel.w),
        }
    }
}
