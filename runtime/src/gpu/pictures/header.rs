//! The description of a picture file that every decoder gives before the pixels.

use glam::UVec2;
use image::{ColorType, metadata::Orientation};

use super::color::ColorTag;

/// What a file says about its pixels.
pub struct Header {
    /// The size as it is stored, before the picture is turned upright.
    pub size: UVec2,
    /// The turn or mirroring that makes the picture upright.
    pub orientation: Orientation,
    pub model: ColorModel,
    pub sample_type: SampleType,
    pub color_tag: ColorTag,
    /// Whether the colour has been multiplied by alpha.
    pub is_premultiplied: bool,
    /// The memory that the decoder needs, if it holds more than a strip at a time.
    pub decoder_bytes: u64,
}

impl Header {
    /// The header of an upright picture with straight alpha that says nothing about its colour.
    pub fn new(size: UVec2, color_type: ColorType) -> Self {
        let bytes_per_sample = color_type.bytes_per_pixel() / color_type.channel_count();
        let sample_type = match bytes_per_sample {
            1 => SampleType::U8,
            2 => SampleType::U16,
            _ => SampleType::F32,
        };
        Self {
            size,
            orientation: Orientation::NoTransforms,
            model: if color_type.has_color() { ColorModel::Rgb } else { ColorModel::Grey },
            sample_type,
            color_tag: ColorTag::Untagged,
            is_premultiplied: false,
            decoder_bytes: 0,
        }
    }
}

/// What the colour channels of a file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorModel {
    Grey,
    Rgb,
    /// Amounts of ink. A decoded pixel holds black in the place of alpha.
    Cmyk,
}

/// The type of a file's samples. A sample is one channel of one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleType {
    /// Integers of up to 8 bits.
    U8,
    /// Integers of more than 8 bits.
    U16,
    /// Floats of any width.
    F32,
}
