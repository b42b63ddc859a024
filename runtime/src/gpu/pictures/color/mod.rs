//! The conversion from a file's colour space to sRGB.
//!
//! A decoder finds the file's [`ColorTag`], from which a [`ColorSpace`] is made. Most colour spaces are a curve for each
//! channel followed by a matrix. This module applies both in floats, which keeps every level of a deep file and light of
//! any brightness. The crate moxcms parses ICC profiles, and applies those that are made of lookup tables.

mod curve;
mod primaries;
pub mod srgb;
mod tag;

use std::sync::Arc;

use glam::{Mat3, Vec3};
use moxcms::{
    CicpProfile, ColorProfile, DataColorSpace, Layout, RenderingIntent, TransformF32Executor, TransformOptions,
};

use curve::Curve;
pub use primaries::Primaries;
use primaries::{is_nearly_identity, profile_matrix_to_srgb};
pub use tag::ColorTag;

use super::{
    Cause,
    header::{ColorModel, SampleType},
};
use crate::resource::Meaning;

/// How the stored numbers of a file become sRGB.
pub enum ColorSpace {
    /// The numbers have sRGB's primaries already, and are encoded or linear.
    Srgb(Meaning),
    /// The curves give linear light, and the matrix takes that light to sRGB's primaries.
    CurvesAndMatrix { curves: Box<[Curve; 3]>, matrix: Mat3, range: DynamicRange },
    /// The lookup tables of an ICC profile give encoded sRGB.
    LookupTables { transform: Arc<TransformF32Executor>, model: ColorModel },
    /// The file has inks and no profile. Each ink takes away its share of white, as in a browser.
    UntaggedCmyk,
}

/// The brightness that a file can hold.
#[derive(Clone, Copy, PartialEq)]
pub enum DynamicRange {
    /// A picture for a screen, from black to white.
    Standard,
    /// Light of any brightness.
    High,
}

impl DynamicRange {
    /// The range of a file whose curve is not one for HDR.
    fn of_samples(sample_type: SampleType) -> Self {
        if sample_type == SampleType::F32 { Self::High } else { Self::Standard }
    }
}

impl ColorSpace {
    pub fn new(tag: ColorTag, model: ColorModel, sample_type: SampleType) -> Result<Self, Cause> {
        let space = match tag {
            ColorTag::Untagged => Ok(Self::untagged(model, sample_type)),
            ColorTag::Icc(profile) => Self::from_icc(&profile, model, sample_type),
            ColorTag::CodePoints(code_points) => Self::from_code_points(code_points, sample_type),
            ColorTag::Chromaticities { primaries, exponent } => {
                Self::from_chromaticities(primaries, exponent, sample_type)
            }
        };
        space.map_err(|cause| {
            format!("its colour profile cannot be used ({cause}); `open_data` reads the numbers without it").into()
        })
    }

    /// Whether the file holds light of any brightness, and not a picture for a screen.
    pub fn is_hdr(&self) -> bool {
        matches!(self, Self::Srgb(Meaning::Linear) | Self::CurvesAndMatrix { range: DynamicRange::High, .. })
    }

    /// Whether the stored numbers have this meaning without any conversion.
    pub fn is_already(&self, meaning: Meaning) -> bool {
        matches!(self, Self::Srgb(own) if *own == meaning)
    }

    /// Converts pixels to sRGB's primaries, and returns whether they are then linear or encoded.
    pub fn convert_to_srgb(&self, pixels: &mut [[f32; 4]]) -> Result<Meaning, Cause> {
        match self {
            Self::Srgb(meaning) => Ok(*meaning),
            Self::CurvesAndMatrix { curves, matrix, range } => {
                let [red, green, blue] = &**curves;
                for pixel in pixels {
                    let mut light = *matrix * Vec3::new(red(pixel[0]), green(pixel[1]), blue(pixel[2]));
                    if *range == DynamicRange::Standard {
                        // A viewer clips the colours that the screen lacks.
                        light = light.clamp(Vec3::ZERO, Vec3::ONE);
                    }
                    light.write_to_slice(pixel);
                }
                Ok(Meaning::Linear)
            }
            Self::LookupTables { transform, model } => {
                // A NaN passes through `clamp`, and must not be used as an index into the table.
                let within_table = |&value: &f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
                let inputs: Vec<_> = pixels.as_flattened().iter().map(within_table).collect();
                transform.transform(&inputs, pixels.as_flattened_mut())?;
                for (pixel, input) in pixels.iter_mut().zip(inputs.as_chunks::<4>().0) {
                    let alpha = if *model == ColorModel::Cmyk { 1.0 } else { input[3] };
                    *pixel = Vec3::from_slice(pixel).clamp(Vec3::ZERO, Vec3::ONE).extend(alpha).to_array();
                }
                Ok(Meaning::Encoded)
            }
            Self::UntaggedCmyk => {
                for pixel in pixels {
                    let [cyan, magenta, yellow, black] = *pixel;
                    *pixel = ((1.0 - Vec3::new(cyan, magenta, yellow)) * (1.0 - black)).extend(1.0).to_array();
                }
                Ok(Meaning::Encoded)
            }
        }
    }

    fn untagged(model: ColorModel, sample_type: SampleType) -> Self {
        if model == ColorModel::Cmyk {
            Self::UntaggedCmyk
        } else if sample_type == SampleType::F32 {
            Self::Srgb(Meaning::Linear)
        } else {
            Self::Srgb(Meaning::Encoded)
        }
    }

    fn from_icc(bytes: &[u8], model: ColorModel, sample_type: SampleType) -> Result<Self, Cause> {
        let profile = ColorProfile::new_from_slice(bytes)?;
        match (profile.color_space, model) {
            (DataColorSpace::Gray, ColorModel::Grey) => {
                let grey = || curve::from_grey_icc(&profile);
                let range = DynamicRange::of_samples(sample_type);
                Self::from_curves_and_matrix([grey()?, grey()?, grey()?], Mat3::IDENTITY, sample_type, range)
            }
            (DataColorSpace::Rgb, ColorModel::Grey | ColorModel::Rgb) => Self::from_rgb_icc(&profile, sample_type),
            (DataColorSpace::Cmyk, ColorModel::Cmyk) => Self::from_lookup_tables(&profile, ColorModel::Cmyk),
            // A tool that changes the colour model often leaves the old profile behind. Viewers ignore such a profile.
            _ => Ok(Self::untagged(model, sample_type)),
        }
    }

    fn from_rgb_icc(profile: &ColorProfile, sample_type: SampleType) -> Result<Self, Cause> {
        // A profile's own curves end at white, so a profile for HDR names its real curve by a code point.
        if let Some(code_points) = profile.cicp
            && curve::hdr_peak(code_points.transfer_characteristics).is_some()
        {
            return Self::from_code_points(code_points, sample_type);
        }
        if profile.lut_a_to_b_perceptual.is_some() || profile.lut_a_to_b_colorimetric.is_some() {
            return Self::from_lookup_tables(profile, ColorModel::Rgb);
        }
        let curves = [
            curve::from_icc(profile.red_trc.as_ref())?,
            curve::from_icc(profile.green_trc.as_ref())?,
            curve::from_icc(profile.blue_trc.as_ref())?,
        ];
        let range = DynamicRange::of_samples(sample_type);
        Self::from_curves_and_matrix(curves, profile_matrix_to_srgb(profile), sample_type, range)
    }

    fn from_lookup_tables(profile: &ColorProfile, model: ColorModel) -> Result<Self, Cause> {
        let mut options = TransformOptions { prefer_fixed_point: false, ..TransformOptions::default() };
        if profile.lut_a_to_b_perceptual.is_none() {
            options.rendering_intent = RenderingIntent::RelativeColorimetric;
        }
        let transform = profile.create_transform_f32(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgba, options)?;
        Ok(Self::LookupTables { transform, model })
    }

    fn from_code_points(code_points: CicpProfile, sample_type: SampleType) -> Result<Self, Cause> {
        let curves = std::array::from_fn(|_| curve::from_code_points(code_points, sample_type));
        let matrix = profile_matrix_to_srgb(&ColorProfile::new_from_cicp(code_points));
        let range = match curve::hdr_peak(code_points.transfer_characteristics) {
            Some(_) => DynamicRange::High,
            None => DynamicRange::Standard,
        };
        Self::from_curves_and_matrix(curves, matrix, sample_type, range)
    }

    fn from_chromaticities(
        primaries: Primaries,
        exponent: Option<f32>,
        sample_type: SampleType,
    ) -> Result<Self, Cause> {
        let matrix = primaries.matrix_to_srgb();
        // A gamma of 2.2 with sRGB's primaries is how a PNG has long said that it is sRGB.
        let stands_for_srgb = |exponent: f32| (exponent - 2.2).abs() <= 0.025 && is_nearly_identity(matrix);
        let curves = std::array::from_fn(|_| match exponent {
            Some(exponent) if !stands_for_srgb(exponent) => curve::power(exponent),
            _ => Box::new(srgb::decode),
        });
        Self::from_curves_and_matrix(curves, matrix, sample_type, DynamicRange::of_samples(sample_type))
    }

    /// Returns [`Self::Srgb`] for a space that differs from sRGB only by rounding, so that its files keep their numbers.
    fn from_curves_and_matrix(
        curves: [Curve; 3],
        matrix: Mat3,
        sample_type: SampleType,
        range: DynamicRange,
    ) -> Result<Self, Cause> {
        if !matrix.is_finite() || !holds_at_every_level(&curves, |_, light| light.is_finite()) {
            return Err("its numbers describe no colours".into());
        }
        let is_encoded =
            holds_at_every_level(&curves, |stored, light| (srgb::encode(light) - stored).abs() < 1.0 / 255.0);
        let is_linear = holds_at_every_level(&curves, |stored, light| (light - stored).abs() < 1e-4);
        if is_nearly_identity(matrix) {
            match range {
                DynamicRange::Standard if is_encoded => return Ok(Self::Srgb(Meaning::Encoded)),
                DynamicRange::High if is_linear => return Ok(Self::Srgb(Meaning::Linear)),
                _ => {}
            }
        }
        let curves = curves.map(|curve| match sample_type {
            // A profile's linear curve may stop at 1, which would clip brighter light.
            _ if is_linear => Box::new(|stored| stored),
            SampleType::U8 => curve::tabulate(&curve, u8::MAX.into()),
            SampleType::U16 => curve::tabulate(&curve, u16::MAX),
            SampleType::F32 => curve,
        });
        Ok(Self::CurvesAndMatrix { curves: Box::new(curves), matrix, range })
    }
}

/// Whether `condition(stored, light)` is true on every curve, at each of the 256 levels of a byte.
fn holds_at_every_level(curves: &[Curve], condition: impl Fn(f32, f32) -> bool) -> bool {
    let mut levels = (0..=u8::MAX).map(|level| f32::from(level) / 255.0);
    levels.all(|stored| curves.iter().all(|curve| condition(stored, curve(stored))))
}
