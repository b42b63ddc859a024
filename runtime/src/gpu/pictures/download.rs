//! Reading texels back, and converting them to the samples that a kind of file holds.

use std::ops::Range;

use glam::{UVec2, Vec3, Vec4};
use image::{DynamicImage, ImageBuffer, ImageFormat, Pixel, Rgb, Rgba};

use super::{Cause, check_free_memory, color::srgb, header::SampleType, rows_per_strip};
use crate::{
    error::Result,
    gpu::memory,
    resource::{Format, Meaning, Sampled},
};

/// A description of the texture or target that is saved.
#[derive(Clone, Copy)]
pub struct Description {
    pub size: UVec2,
    pub format: Format,
    /// The meaning of the numbers that a shader samples.
    pub meaning: Meaning,
}

impl Description {
    /// The meaning of the numbers that `read` returns. A shader samples an sRGB format as linear light, but it is stored encoded.
    pub fn stored_meaning(self) -> Meaning {
        if self.format.is_srgb() { Meaning::Encoded } else { self.meaning }
    }

    fn holds_integers(self) -> bool {
        self.format.sampled() != Sampled::Float
    }
}

/// Returns the texels of these rows. Rows count from the bottom, and the bottom one comes first.
pub type ReadRows<'a> = dyn FnMut(Range<u32>) -> Result<Vec<Vec4>> + 'a;

/// What saving does with alpha.
#[derive(Clone, Copy, PartialEq)]
enum AlphaMode {
    Straight,
    Premultiplied,
    /// The file has no alpha, so the picture is composited over white.
    OverWhite,
}

/// The conversion of one texture to one kind of file.
pub struct Download {
    source: Description,
    /// The meaning that readers of the file give to its samples.
    file_meaning: Meaning,
    sample_type: SampleType,
    alpha_mode: AlphaMode,
}

impl Download {
    /// Fails if a file of this kind cannot hold the texels.
    pub fn new(source: Description, kind: ImageFormat) -> Result<Self, Cause> {
        let Description { size, format, meaning } = source;
        if size.min_element() == 0 {
            return Err(format!("a picture of {}x{} has nothing to save", size.x, size.y).into());
        }
        let sample_type = match kind {
            ImageFormat::OpenExr | ImageFormat::Hdr => SampleType::F32,
            ImageFormat::Farbfeld => SampleType::U16,
            _ if format.is_normalized_bytes() => SampleType::U8,
            ImageFormat::Tiff if !meaning.is_known() => SampleType::F32,
            ImageFormat::Png | ImageFormat::Tiff | ImageFormat::Pnm => SampleType::U16,
            _ => SampleType::U8,
        };
        // A .hdr rounds its floats to 8 bits and a shared exponent.
        let has_exact_floats = sample_type == SampleType::F32 && kind != ImageFormat::Hdr;
        if source.holds_integers() && !has_exact_floats {
            let advice = "`save_preview` writes a picture that shows them, and an .exr holds them";
            return Err(format!("the integers of {format:?} are no colours; {advice}").into());
        }
        let alpha_mode = match kind {
            ImageFormat::Jpeg | ImageFormat::Hdr => AlphaMode::OverWhite,
            ImageFormat::OpenExr if meaning.is_known() => AlphaMode::Premultiplied,
            _ => AlphaMode::Straight,
        };
        let file_meaning = match sample_type {
            _ if !meaning.is_known() => Meaning::Unknown,
            SampleType::F32 => Meaning::Linear,
            SampleType::U8 | SampleType::U16 => Meaning::Encoded,
        };
        Ok(Self { source, file_meaning, sample_type, alpha_mode })
    }

    /// Whether the file's samples are the texture's own bytes, at least where those are opaque.
    pub fn keeps_bytes(&self) -> bool {
        let Description { format, .. } = self.source;
        let has_same_numbers = self.sample_type == SampleType::U8 && self.source.stored_meaning() == self.file_meaning;
        has_same_numbers && format.is_normalized_bytes() && format.channels() >= 3
    }

    /// [`read_picture`](Self::read_picture) without floats, where it [keeps the bytes](Self::keeps_bytes).
    ///
    /// `read` fills a slice with some rows as RGBA. They count from the bottom, and the top one comes first.
    pub fn read_bytes(&self, mut read: impl FnMut(Range<u32>, &mut [u8]) -> Result<()>) -> Result<DynamicImage, Cause> {
        let size = self.source.size;
        let mut samples = memory::zeroed(memory::area(size) * 4)?;
        check_free_memory(0)?;
        let row_start = |rows_below: u32| (size.y - rows_below) as usize * size.x as usize * 4;
        for rows in self.strips() {
            read(rows.clone(), &mut samples[row_start(rows.end)..row_start(rows.start)])?;
        }
        let picture = if self.alpha_mode == AlphaMode::OverWhite {
            self.drop_alpha(&mut samples);
            ImageBuffer::from_vec(size.x, size.y, samples).map(DynamicImage::ImageRgb8)
        } else {
            ImageBuffer::from_vec(size.x, size.y, samples).map(DynamicImage::ImageRgba8)
        };
        Ok(picture.expect("there is a sample for each channel"))
    }

    /// Turns RGBA bytes into RGB ones over white, where they lie.
    fn drop_alpha(&self, samples: &mut Vec<u8>) {
        let count = samples.len() / 4;
        for index in 0..count {
            let mut texel: [u8; 4] = samples.as_chunks().0[index];
            if texel[3] < u8::MAX {
                texel = self.convert(Vec4::from(texel.map(f32::from)) / 255.0).to_array().map(to_u8);
            }
            samples[3 * index..][..3].copy_from_slice(&texel[..3]);
        }
        samples.truncate(3 * count);
    }

    /// The rows of each read, from the top of the picture.
    fn strips(&self) -> impl Iterator<Item = Range<u32>> {
        /// Reads are few, since each waits for the GPU and may resolve or copy the whole texture.
        const MAX_READS: u32 = 16;
        let size = self.source.size;
        let rows_per_read = rows_per_strip(size.x).max(size.y.div_ceil(MAX_READS));
        (0..size.y).step_by(rows_per_read as usize).rev().map(move |bottom| bottom..size.y.min(bottom + rows_per_read))
    }

    /// Reads all texels, and returns the picture for the encoder, top row first.
    pub fn read_picture(&self, read: &mut ReadRows) -> Result<DynamicImage, Cause> {
        let to_f32 = |value: f32| value;
        Ok(match (self.sample_type, self.alpha_mode) {
            (SampleType::U8, AlphaMode::OverWhite) => self.read_as::<Rgb<u8>>(read, to_u8)?.into(),
            (SampleType::U8, _) => self.read_as::<Rgba<u8>>(read, to_u8)?.into(),
            (SampleType::U16, AlphaMode::OverWhite) => self.read_as::<Rgb<u16>>(read, to_u16)?.into(),
            (SampleType::U16, _) => self.read_as::<Rgba<u16>>(read, to_u16)?.into(),
            (SampleType::F32, AlphaMode::OverWhite) => self.read_as::<Rgb<f32>>(read, to_f32)?.into(),
            (SampleType::F32, _) => self.read_as::<Rgba<f32>>(read, to_f32)?.into(),
        })
    }

    fn read_as<P: Pixel>(
        &self,
        read: &mut ReadRows,
        to_sample: impl Fn(f32) -> P::Subpixel,
    ) -> Result<ImageBuffer<P, Vec<P::Subpixel>>, Cause> {
        let size = self.source.size;
        let channels = usize::from(P::CHANNEL_COUNT);
        let mut samples = memory::with_capacity(memory::area(size) * channels as u64)?;
        check_free_memory(0)?;
        for rows in self.strips() {
            let texels = read(rows)?;
            self.check_integers_are_exact(&texels)?;
            let rows_from_the_top = texels.rchunks(size.x as usize);
            for &texel in rows_from_the_top.flatten() {
                for &value in &self.convert(texel).to_array()[..channels] {
                    samples.push(to_sample(value));
                }
            }
        }
        Ok(ImageBuffer::from_vec(size.x, size.y, samples).ok_or("the picture changed its size meanwhile")?)
    }

    fn check_integers_are_exact(&self, texels: &[Vec4]) -> Result<(), Cause> {
        /// A float of this size or more may be the rounding of another integer.
        const INEXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;
        if self.source.holds_integers() && texels.iter().any(|texel| texel.abs().max_element() >= INEXACT) {
            let advice = "`read_integers` returns them exactly, and `save_preview` shows them";
            return Err(format!("the file's floats would round integers of {INEXACT} or more; {advice}").into());
        }
        Ok(())
    }

    /// Gives a texel the meaning and the kind of alpha that the file has.
    fn convert(&self, texel: Vec4) -> Vec4 {
        let texel = if self.source.format.channels() == 1 { Vec3::splat(texel.x).extend(1.0) } else { texel };
        let stored_meaning = self.source.stored_meaning();
        if stored_meaning == self.file_meaning && self.alpha_mode == AlphaMode::Straight {
            return texel;
        }
        let coverage = if texel.w.is_nan() { 1.0 } else { texel.w.clamp(0.0, 1.0) };
        if self.alpha_mode == AlphaMode::OverWhite && coverage < 1.0 {
            return self.composite_over_white(texel.truncate(), coverage).extend(1.0);
        }
        let mut color = srgb::convert(texel.truncate(), stored_meaning, self.file_meaning);
        if self.alpha_mode == AlphaMode::Premultiplied {
            color *= coverage;
        }
        color.extend(texel.w)
    }

    /// Composites as a viewer does: on encoded values, which it has first clipped to what it can show.
    fn composite_over_white(&self, color: Vec3, coverage: f32) -> Vec3 {
        let brightest = if self.sample_type == SampleType::F32 { f32::MAX } else { 1.0 };
        let encoded = srgb::convert(color, self.source.stored_meaning(), Meaning::Encoded);
        let shown = Vec3::ONE.lerp(encoded.clamp(Vec3::ZERO, Vec3::splat(brightest)), coverage);
        srgb::convert(shown, Meaning::Encoded, self.file_meaning)
    }
}

/// A cast to an integer clamps, and turns NaN into 0.
fn to_u8(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

fn to_u16(value: f32) -> u16 {
    (value * 65535.0 + 0.5) as u16
}
