//! How a TIFF stores its samples, and how they make a pixel.

use glam::{UVec2, Vec3, Vec4};
use tiff::tags::{
    CompressionMethod, ExtraSamples, PhotometricInterpretation as Photometric, PlanarConfiguration, SampleFormat, Tag,
};

use super::patched::Tiff;
use crate::gpu::{
    memory,
    pictures::{
        Cause,
        header::{ColorModel, SampleType},
    },
};

const DAMAGED: &str = "the TIFF is damaged";

/// The decompressed samples of one chunk: all of them, or in a planar file those of one channel.
pub struct Plane {
    bytes: Vec<u8>,
    row_bytes: usize,
}

impl Plane {
    pub fn read(tiff: &mut Tiff, chunk: u32) -> Result<Self, Cause> {
        let layout = tiff.image_chunk_buffer_layout(chunk)?;
        let mut bytes = memory::zeroed(layout.len as u64)?;
        tiff.read_chunk_bytes(chunk, &mut bytes)?;
        Ok(Self { bytes, row_bytes: layout.row_stride.map_or(0, usize::from) })
    }
}

/// How the samples of a pixel are stored, and what they mean.
pub struct SampleLayout {
    photometric: Photometric,
    samples_per_pixel: usize,
    bits_per_sample: usize,
    is_float: bool,
    /// Whether each channel is stored apart from the others.
    is_planar: bool,
    alpha: Option<AlphaChannel>,
    /// All reds, then all greens, then all blues.
    palette: Vec<u16>,
}

#[derive(Clone, Copy)]
struct AlphaChannel {
    index: usize,
    is_premultiplied: bool,
}

impl SampleLayout {
    /// Reads the tags of the current picture, and refuses the layouts that are not supported.
    pub fn read(tiff: &mut Tiff) -> Result<Self, Cause> {
        let samples_per_pixel = first_value_or_one(tiff, Tag::SamplesPerPixel)?.into();
        let bits = first_value_or_one(tiff, Tag::BitsPerSample)?.into();
        let is_float = match (SampleFormat::from_u16(first_value_or_one(tiff, Tag::SampleFormat)?), bits) {
            (Some(SampleFormat::Uint), 1 | 2 | 4 | 8 | 16 | 32) => false,
            (Some(SampleFormat::IEEEFP), 16 | 32 | 64) => true,
            _ => return Err(format!("a TIFF whose samples are signed, or have {bits} bits, is not supported").into()),
        };
        let is_jpeg = first_value_or_one(tiff, Tag::Compression)? == CompressionMethod::ModernJPEG.to_u16();
        let is_planar = first_value_or_one(tiff, Tag::PlanarConfiguration)? == PlanarConfiguration::Planar.to_u16();
        let photometric =
            Photometric::from_u16(first_value_or_one(tiff, Tag::PhotometricInterpretation)?).ok_or(DAMAGED)?;
        let color_channels = match photometric {
            Photometric::WhiteIsZero | Photometric::BlackIsZero => 1,
            Photometric::RGBPalette if bits <= 16 && !is_float => 1,
            Photometric::RGB => 3,
            // Without JPEG compression, YCbCr mostly has subsampled chroma in a layout of its own.
            Photometric::YCbCr if is_jpeg => 3,
            Photometric::CMYK => 4,
            other => return Err(format!("a TIFF in {other:?} is not supported; save it as RGB").into()),
        };
        let alpha = find_alpha(tiff, color_channels..samples_per_pixel)?;
        if photometric == Photometric::CMYK && alpha.is_some() {
            return Err("a TIFF in CMYK with alpha is not supported; save it as RGB".into());
        }
        let palette = tiff.find_tag_unsigned_vec(Tag::ColorMap)?.unwrap_or_default();
        let lacks_palette = photometric == Photometric::RGBPalette && palette.len() != 3 << bits;
        if samples_per_pixel < color_channels || lacks_palette {
            return Err(DAMAGED.into());
        }
        Ok(Self { photometric, samples_per_pixel, bits_per_sample: bits, is_float, is_planar, alpha, palette })
    }

    pub fn model(&self) -> ColorModel {
        match self.photometric {
            Photometric::WhiteIsZero | Photometric::BlackIsZero => ColorModel::Grey,
            Photometric::CMYK => ColorModel::Cmyk,
            _ => ColorModel::Rgb,
        }
    }

    pub fn sample_type(&self) -> SampleType {
        if self.is_float {
            SampleType::F32
        } else if self.bits_per_sample <= 8 {
            SampleType::U8
        } else {
            SampleType::U16
        }
    }

    pub fn is_premultiplied(&self) -> bool {
        self.alpha.is_some_and(|alpha| alpha.is_premultiplied)
    }

    pub fn bits_per_pixel(&self) -> u64 {
        (self.samples_per_pixel * self.bits_per_sample) as u64
    }

    pub fn plane_count(&self) -> u32 {
        if self.is_planar { self.samples_per_pixel as u32 } else { 1 }
    }

    /// The pixel at a position in a chunk, as RGBA or as CMYK.
    pub fn pixel(&self, planes: &[Plane], position: UVec2) -> Vec4 {
        let sample = |channel| self.sample(planes, position, channel);
        let color = match self.photometric {
            Photometric::BlackIsZero => Vec3::splat(sample(0)),
            Photometric::WhiteIsZero => Vec3::splat(1.0 - sample(0)),
            Photometric::RGBPalette => {
                let entry_count = self.palette.len() / 3;
                let entry = (sample(0) * (entry_count - 1) as f32).round() as usize;
                Vec3::from([0, 1, 2].map(|channel| f32::from(self.palette[channel * entry_count + entry]) / 65535.0))
            }
            Photometric::YCbCr => {
                // The weights are those of JFIF.
                let cb = sample(1) - 128.0 / 255.0;
                let cr = sample(2) - 128.0 / 255.0;
                sample(0) + Vec3::new(1.402 * cr, -0.344_136 * cb - 0.714_136 * cr, 1.772 * cb)
            }
            Photometric::CMYK => return Vec4::new(sample(0), sample(1), sample(2), sample(3)),
            _ => Vec3::new(sample(0), sample(1), sample(2)),
        };
        color.extend(self.alpha.map_or(1.0, |alpha| sample(alpha.index)))
    }

    /// One channel of a pixel. A float is returned as it is, and an integer is scaled to 0..1.
    fn sample(&self, planes: &[Plane], position: UVec2, channel: usize) -> f32 {
        let column = position.x as usize;
        let plane = if self.is_planar { &planes[channel] } else { &planes[0] };
        let index_in_row = if self.is_planar { column } else { column * self.samples_per_pixel + channel };
        let bits = self.bits_per_sample;
        let first_bit = index_in_row * bits;
        let bytes = &plane.bytes[position.y as usize * plane.row_bytes + first_bit / 8..][..bits.div_ceil(8)];
        match bits {
            16 if self.is_float => exr::prelude::f16::from_bits(bytemuck::pod_read_unaligned(bytes)).to_f32(),
            32 if self.is_float => bytemuck::pod_read_unaligned(bytes),
            64 => bytemuck::pod_read_unaligned::<f64>(bytes) as f32,
            32 => bytemuck::pod_read_unaligned::<u32>(bytes) as f32 / u32::MAX as f32,
            16 => f32::from(bytemuck::pod_read_unaligned::<u16>(bytes)) / 65535.0,
            // Samples of up to 8 bits fill a byte from its highest bit down.
            _ => {
                let greatest = u8::MAX >> (8 - bits);
                f32::from((bytes[0] >> (8 - bits - first_bit % 8)) & greatest) / f32::from(greatest)
            }
        }
    }
}

/// The first value of a tag. For each tag that is read in this way, 1 stands for a missing value.
fn first_value_or_one(tiff: &mut Tiff, tag: Tag) -> Result<u16, Cause> {
    let values = tiff.find_tag_unsigned_vec::<u16>(tag)?.unwrap_or_default();
    Ok(values.first().copied().unwrap_or(1))
}

/// Finds alpha among the channels that follow the colour.
fn find_alpha(tiff: &mut Tiff, extra_channels: std::ops::Range<usize>) -> Result<Option<AlphaChannel>, Cause> {
    let premultiplied = ExtraSamples::AssociatedAlpha.to_u16();
    let straight = ExtraSamples::UnassociatedAlpha.to_u16();
    // A writer that leaves the tag out means straight alpha.
    let kinds = tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or(vec![straight]);
    for (index, kind) in extra_channels.zip(kinds) {
        if kind == premultiplied || kind == straight {
            return Ok(Some(AlphaChannel { index, is_premultiplied: kind == premultiplied }));
        }
    }
    Ok(None)
}
