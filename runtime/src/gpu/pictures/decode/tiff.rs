//! TIFF: the first picture of the file.
//!
//! The `tiff` crate decompresses. It refuses palettes and mishandles extra samples, so it is told that every picture is
//! plain bands of samples, and what the samples mean is worked out here.

use std::io::{self, Read, Seek, SeekFrom};

use glam::{UVec2, Vec3, Vec4, uvec2};
use image::metadata::Orientation;
use tiff::{
    decoder::{Decoder, Limits},
    tags::{ByteOrder, CompressionMethod, PhotometricInterpretation as Photometric, SampleFormat, Tag, Type},
};

use super::Input;
use crate::gpu::{
    Gpu, Texture, memory,
    pictures::{
        Cause, OpenOptions,
        color::{ColorTag, Depth, Model},
        upload::{Header, Upload},
    },
};

type Tiff<'a> = Decoder<AsBands<'a>>;

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let is_big = matches!(input.fill_buf()?, [_, _, 43, 0, ..] | [_, _, 0, 43, ..]);
    let mut limits = Limits::default();
    // This one bounds the compressed length of a strip, which is streamed.
    limits.intermediate_buffer_size = usize::MAX;
    let mut tiff = Decoder::new(AsBands { input, photometric_at: None })?.with_limits(limits);
    let samples = Samples::describe(&mut tiff)?;
    tiff.inner().photometric_at = Some(find_photometric(&mut tiff, is_big)?);
    tiff.seek_to_image(0)?;

    // A chunk is a strip or a tile. The last strip may be declared longer than the picture.
    let size = UVec2::from(tiff.dimensions()?);
    let chunk_size = UVec2::from(tiff.chunk_dimensions()).max(UVec2::ONE);
    let chunk_pixels = u64::from(chunk_size.x) * u64::from(chunk_size.y.min(size.y));
    let chunk_bytes = chunk_pixels.saturating_mul((samples.count * samples.bits) as u64).div_ceil(8);
    let orientation = tiff.find_tag_unsigned(Tag::Orientation).ok().flatten().and_then(Orientation::from_exif);
    let profile = tiff.find_tag(Tag::IccProfile)?.map(|value| value.into_u8_vec()).transpose()?;
    let header = Header {
        size,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        model: samples.model(),
        depth: samples.depth(),
        tag: profile.map_or(ColorTag::None, ColorTag::Icc),
        is_premultiplied: samples.is_premultiplied,
        // Some of the decompressors hold a copy.
        decoder_bytes: chunk_bytes.saturating_mul(2),
    };
    let mut upload = Upload::new(gpu, header, options)?;

    let (across, down) = (size.x.div_ceil(chunk_size.x), size.y.div_ceil(chunk_size.y));
    let plane_count = if samples.is_planar { samples.count as u32 } else { 1 };
    for index in 0..across * down {
        let corner = uvec2(index % across, index / across) * chunk_size;
        let planes = (0..plane_count).map(|plane| Plane::read(&mut tiff, plane * across * down + index));
        let planes = planes.collect::<Result<Vec<_>, _>>()?;
        upload.put_pixels(corner, chunk_size.min(size - corner), |at| samples.pixel(&planes, at))?;
    }
    upload.finish()
}

/// The samples of one chunk: all of them, or in a planar file those of one channel.
struct Plane {
    bytes: Vec<u8>,
    row_bytes: usize,
}

impl Plane {
    fn read(tiff: &mut Tiff, chunk: u32) -> Result<Self, Cause> {
        let layout = tiff.image_chunk_buffer_layout(chunk)?;
        let mut bytes = memory::zeroed(layout.len as u64)?;
        tiff.read_chunk_bytes(chunk, &mut bytes)?;
        Ok(Self { bytes, row_bytes: layout.row_stride.map_or(0, usize::from) })
    }
}

/// How the samples of a pixel are stored, and what they mean.
struct Samples {
    photometric: Photometric,
    count: usize,
    bits: usize,
    is_float: bool,
    is_planar: bool,
    /// The index of the sample that is alpha.
    alpha: Option<usize>,
    is_premultiplied: bool,
    /// All reds, then all greens, then all blues.
    palette: Vec<u16>,
}

impl Samples {
    fn describe(tiff: &mut Tiff) -> Result<Self, Cause> {
        let mut first = |tag, default: u16| {
            let values = tiff.find_tag_unsigned_vec::<u16>(tag)?;
            Ok::<_, Cause>(values.and_then(|values| values.first().copied()).unwrap_or(default))
        };
        let (count, bits) = (first(Tag::SamplesPerPixel, 1)?.into(), first(Tag::BitsPerSample, 1)?.into());
        let is_float = match (SampleFormat::from_u16(first(Tag::SampleFormat, 1)?), bits) {
            (Some(SampleFormat::Uint), 1 | 2 | 4 | 8 | 16 | 32) => false,
            (Some(SampleFormat::IEEEFP), 16 | 32 | 64) => true,
            _ => return Err(format!("a TIFF whose samples are signed, or have {bits} bits, is not supported").into()),
        };
        // Outside JPEG, chroma is mostly subsampled in a layout of its own.
        let is_jpeg = first(Tag::Compression, 1)? == CompressionMethod::ModernJPEG.to_u16();
        let photometric =
            Photometric::from_u16(first(Tag::PhotometricInterpretation, 1)?).ok_or("the TIFF is damaged")?;
        let colors = match photometric {
            Photometric::WhiteIsZero | Photometric::BlackIsZero => 1,
            Photometric::RGBPalette if bits <= 16 && !is_float => 1,
            Photometric::RGB => 3,
            Photometric::YCbCr if is_jpeg => 3,
            Photometric::CMYK => 4,
            other => return Err(format!("a TIFF in {other:?} is not supported; save it as RGB").into()),
        };
        let is_planar = first(Tag::PlanarConfiguration, 1)? == 2;

        // An extra sample of kind 1 is premultiplied alpha, and one of kind 2 straight. Writers that state no kind mean 2.
        let extras = tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or(vec![2]);
        let alpha = (colors..count).zip(extras).find(|(_, kind)| matches!(kind, 1 | 2));
        if photometric == Photometric::CMYK && alpha.is_some() {
            return Err("a TIFF in CMYK with alpha is not supported; save it as RGB".into());
        }
        let palette = tiff.find_tag_unsigned_vec(Tag::ColorMap)?.unwrap_or_default();
        if count < colors || (photometric == Photometric::RGBPalette && palette.len() != 3 << bits) {
            return Err("the TIFF is damaged".into());
        }
        let is_premultiplied = matches!(alpha, Some((_, 1)));
        let alpha = alpha.map(|(index, _)| index);
        Ok(Self { photometric, count, bits, is_float, is_planar, alpha, is_premultiplied, palette })
    }

    fn model(&self) -> Model {
        match self.photometric {
            Photometric::WhiteIsZero | Photometric::BlackIsZero => Model::Grey,
            Photometric::CMYK => Model::Cmyk,
            _ => Model::Rgb,
        }
    }

    fn depth(&self) -> Depth {
        match self.bits {
            _ if self.is_float => Depth::Floats,
            ..=8 => Depth::Bytes,
            _ => Depth::Words,
        }
    }

    fn pixel(&self, planes: &[Plane], at: UVec2) -> Vec4 {
        let sample = |channel| self.sample(planes, at, channel);
        let color = match self.photometric {
            Photometric::BlackIsZero => Vec3::splat(sample(0)),
            Photometric::WhiteIsZero => Vec3::splat(1.0 - sample(0)),
            Photometric::RGBPalette => {
                let length = self.palette.len() / 3;
                let index = (sample(0) * (length - 1) as f32).round() as usize;
                Vec3::from([0, 1, 2].map(|channel| f32::from(self.palette[channel * length + index]) / 65535.0))
            }
            Photometric::YCbCr => {
                let (blue, red) = (sample(1) - 128.0 / 255.0, sample(2) - 128.0 / 255.0);
                sample(0) + Vec3::new(1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue)
            }
            Photometric::CMYK => return Vec4::from([0, 1, 2, 3].map(sample)),
            _ => Vec3::new(sample(0), sample(1), sample(2)),
        };
        color.extend(self.alpha.map_or(1.0, sample))
    }

    /// A float as it is, or an integer from 0 to 1.
    fn sample(&self, planes: &[Plane], at: UVec2, channel: usize) -> f32 {
        let (plane, index) = match self.is_planar {
            true => (&planes[channel], at.x as usize),
            false => (&planes[0], at.x as usize * self.count + channel),
        };
        let first_bit = index * self.bits;
        let bytes = &plane.bytes[at.y as usize * plane.row_bytes + first_bit / 8..][..self.bits.div_ceil(8)];
        match (self.bits, self.is_float) {
            (16, true) => exr::prelude::f16::from_bits(bytemuck::pod_read_unaligned(bytes)).to_f32(),
            (32, true) => bytemuck::pod_read_unaligned(bytes),
            (64, _) => bytemuck::pod_read_unaligned::<f64>(bytes) as f32,
            (32, false) => bytemuck::pod_read_unaligned::<u32>(bytes) as f32 / u32::MAX as f32,
            (16, false) => f32::from(bytemuck::pod_read_unaligned::<u16>(bytes)) / 65535.0,
            (bits, _) => {
                let greatest = u8::MAX >> (8 - bits);
                f32::from((bytes[0] >> (8 - bits - first_bit % 8)) & greatest) / f32::from(greatest)
            }
        }
    }
}

/// A TIFF that reads as if its `PhotometricInterpretation` were `BlackIsZero`.
struct AsBands<'a> {
    input: &'a mut dyn Input,
    /// Where the low byte of that value is.
    photometric_at: Option<u64>,
}

impl Read for AsBands<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.input.stream_position()?;
        let length = self.input.read(buffer)?;
        if let Some(at) = self.photometric_at.filter(|at| (start..start + length as u64).contains(at)) {
            buffer[(at - start) as usize] = Photometric::BlackIsZero.to_u16() as u8;
        }
        Ok(length)
    }
}

impl Seek for AsBands<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.input.seek(position)
    }
}

/// Finds the low byte of `PhotometricInterpretation`. A directory's entry is a tag, a type, a count and a value.
fn find_photometric(tiff: &mut Tiff, is_big: bool) -> Result<u64, Cause> {
    let directory = tiff.ifd_pointer().ok_or("the TIFF has no picture")?.0;
    tiff.goto_offset_u64(directory)?;
    let (entries, first_entry, field_bytes) = match is_big {
        true => (tiff.read_long8()?, directory + 8, 8),
        false => (tiff.read_short()?.into(), directory + 2, 4),
    };
    for index in 0..entries {
        let entry = first_entry + index * (4 + 2 * field_bytes);
        tiff.goto_offset_u64(entry)?;
        if tiff.read_short()? == Tag::PhotometricInterpretation.to_u16() && tiff.read_short()? == Type::SHORT.to_u16() {
            return Ok(entry + 4 + field_bytes + u64::from(tiff.byte_order() == ByteOrder::BigEndian));
        }
    }
    Err("the TIFF does not say what its samples mean".into())
}
