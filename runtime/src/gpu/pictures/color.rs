//! What a file says about its colour, and the conversion from there to sRGB.
//!
//! Most colour spaces are a curve for each channel and a matrix. Those are applied here in floats, which keeps every
//! level of a deep file and light of any brightness. moxcms reads ICC profiles, and applies those that are lookup tables.

use std::sync::Arc;

use glam::{DMat3, DVec3, Mat3, Vec2, Vec3, vec2};
use moxcms::{
    CicpColorPrimaries, CicpProfile, ColorPrimaries, ColorProfile, DataColorSpace, Layout, Matrix3d,
    MatrixCoefficients, ToneReprCurve, TransferCharacteristics, TransformF32Executor, TransformOptions, Xyz,
};

use super::{
    Cause,
    transfer::{decode_srgb, encode_srgb},
};
use crate::resource::Meaning;

/// What the channels of a file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Grey,
    Rgb,
    /// Amounts of ink, with black in the place of alpha.
    Cmyk,
}

/// What the samples of a file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Integers of up to 8 bits.
    Bytes,
    /// Wider integers.
    Words,
    Floats,
}

/// What a file says about its colour. With none, floats are linear light and integers are sRGB.
pub enum ColorTag {
    None,
    Icc(Vec<u8>),
    /// The code points of ITU-T H.273, which a PNG's `cICP` holds.
    CodePoints(CicpProfile),
    /// A PNG's `cHRM` and `gAMA`, or an EXR's `chromaticities`. The stored number to the power of `exponent` is light.
    Described {
        primaries: Primaries,
        exponent: Option<f32>,
    },
}

impl ColorTag {
    /// `None` if the code points leave the colour unspecified.
    pub fn from_code_points(primaries: u8, transfer: u8, is_full_range: bool) -> Option<Self> {
        let color_primaries = CicpColorPrimaries::try_from(primaries).ok()?;
        let transfer = TransferCharacteristics::try_from(transfer).ok()?;
        let is_specified = ColorPrimaries::try_from(color_primaries).is_ok()
            && !matches!(transfer, TransferCharacteristics::Reserved | TransferCharacteristics::Unspecified);
        is_specified.then_some(Self::CodePoints(CicpProfile {
            color_primaries,
            transfer_characteristics: transfer,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: is_full_range,
        }))
    }
}

/// CIE xy chromaticities.
#[derive(Clone, Copy)]
pub struct Primaries {
    pub red: Vec2,
    pub green: Vec2,
    pub blue: Vec2,
    pub white: Vec2,
}

impl Primaries {
    pub const SRGB: Self =
        Self { red: vec2(0.64, 0.33), green: vec2(0.3, 0.6), blue: vec2(0.15, 0.06), white: vec2(0.3127, 0.329) };

    /// The matrix to sRGB's primaries. White stays white, by Bradford's adaptation.
    fn to_srgb(self) -> Mat3 {
        let [from, to] = [self, Self::SRGB].map(Self::to_xyz);
        let [from_white, to_white] =
            [from, to].map(|matrix| (matrix * DVec3::ONE).as_vec3()).map(|white| Xyz::new(white.x, white.y, white.z));
        // Primaries like these mean that the channels are XYZ itself, which has no white of its own.
        let is_xyz = self.red == Vec2::X && self.green == Vec2::Y;
        let adapt = if is_xyz { DMat3::IDENTITY } else { to_glam(moxcms::adaption_matrix_d(from_white, to_white)) };
        (to.inverse() * adapt * from).as_mat3()
    }

    fn to_xyz(self) -> DMat3 {
        let [red, green, blue, white] =
            [self.red, self.green, self.blue, self.white].map(|at| at.extend(1.0 - at.x - at.y).as_dvec3());
        scale_to_white(DMat3::from_cols(red, green, blue), white / white.y)
    }
}

/// How stored numbers become sRGB.
pub enum ColorSpace {
    /// They are sRGB already: encoded, or linear.
    Srgb(Meaning),
    /// Curves give light, and a matrix gives that sRGB's primaries.
    Shaped { curves: Box<[Curve; 3]>, matrix: Mat3, holds_light: bool },
    /// A profile of lookup tables gives encoded sRGB.
    Tables { transform: Arc<TransformF32Executor>, model: Model },
    /// Inks without a profile each take away their share of the light, as browsers have it.
    PlainInks,
}

/// Turns a stored number into light.
type Curve = Box<dyn Fn(f32) -> f32>;

impl ColorSpace {
    pub fn new(tag: ColorTag, model: Model, depth: Depth) -> Result<Self, Cause> {
        let space = match tag {
            ColorTag::None => Ok(Self::untagged(model, depth)),
            ColorTag::Icc(profile) => Self::from_profile(&profile, model, depth),
            ColorTag::CodePoints(code) => Self::from_code_points(code, depth),
            ColorTag::Described { primaries, exponent } => {
                let matrix = primaries.to_srgb();
                // A gamma of 2.2 with these primaries is how a PNG has long said that it is sRGB.
                let exponent = exponent.filter(|exponent| (exponent - 2.2).abs() > 0.025 || !is_identity(matrix));
                let curve = || exponent.map_or_else(|| Box::new(decode_srgb) as Curve, power);
                Self::shaped([curve(), curve(), curve()], matrix, depth, depth == Depth::Floats)
            }
        };
        space.map_err(|cause| {
            format!("its colour profile cannot be used ({cause}); `open_data` reads the numbers without it").into()
        })
    }

    /// Whether the file holds light of any brightness, and not a picture for a screen.
    pub fn holds_light(&self) -> bool {
        matches!(self, Self::Srgb(Meaning::Linear) | Self::Shaped { holds_light: true, .. })
    }

    /// Whether the stored numbers need no conversion to have this meaning.
    pub fn is_already(&self, meaning: Meaning) -> bool {
        matches!(self, Self::Srgb(own) if *own == meaning)
    }

    /// Gives pixels the primaries of sRGB, and returns whether they are then linear or encoded.
    pub fn to_srgb(&self, pixels: &mut [[f32; 4]]) -> Result<Meaning, Cause> {
        match self {
            Self::Srgb(meaning) => Ok(*meaning),
            Self::Shaped { curves, matrix, holds_light } => {
                for pixel in pixels {
                    let light = *matrix * Vec3::new(curves[0](pixel[0]), curves[1](pixel[1]), curves[2](pixel[2]));
                    // A viewer clips the colours that the screen lacks.
                    let light = if *holds_light { light } else { light.clamp(Vec3::ZERO, Vec3::ONE) };
                    light.write_to_slice(pixel);
                }
                Ok(Meaning::Linear)
            }
            Self::Tables { transform, model } => {
                let inputs: Vec<_> = pixels.as_flattened().iter().map(|value| value.max(0.0).min(1.0)).collect();
                transform.transform(&inputs, pixels.as_flattened_mut())?;
                for (pixel, input) in pixels.iter_mut().zip(inputs.as_chunks::<4>().0) {
                    let alpha = if *model == Model::Cmyk { 1.0 } else { input[3] };
                    *pixel = Vec3::from_slice(pixel).clamp(Vec3::ZERO, Vec3::ONE).extend(alpha).to_array();
                }
                Ok(Meaning::Encoded)
            }
            Self::PlainInks => {
                for pixel in pixels {
                    *pixel = ((1.0 - Vec3::from_slice(pixel)) * (1.0 - pixel[3])).extend(1.0).to_array();
                }
                Ok(Meaning::Encoded)
            }
        }
    }

    fn untagged(model: Model, depth: Depth) -> Self {
        match (model, depth) {
            (Model::Cmyk, _) => Self::PlainInks,
            (_, Depth::Floats) => Self::Srgb(Meaning::Linear),
            _ => Self::Srgb(Meaning::Encoded),
        }
    }

    fn from_profile(bytes: &[u8], model: Model, depth: Depth) -> Result<Self, Cause> {
        let profile = ColorProfile::new_from_slice(bytes)?;
        let holds_light = depth == Depth::Floats;
        let has_tables = profile.lut_a_to_b_perceptual.is_some() || profile.lut_a_to_b_colorimetric.is_some();
        match (profile.color_space, model) {
            (DataColorSpace::Gray, Model::Grey) => {
                let curve = || grey_curve(&profile);
                Self::shaped([curve()?, curve()?, curve()?], Mat3::IDENTITY, depth, holds_light)
            }
            (DataColorSpace::Rgb, Model::Grey | Model::Rgb) => {
                // A profile's own curves end at white, so one for HDR names its real curve by a code point.
                if let Some(code) = profile.cicp.filter(|code| headroom(code.transfer_characteristics) > 1.0) {
                    return Self::from_code_points(code, depth);
                }
                if has_tables {
                    return Self::from_tables(&profile, model);
                }
                let curves = [curve_of(&profile.red_trc)?, curve_of(&profile.green_trc)?, curve_of(&profile.blue_trc)?];
                Self::shaped(curves, matrix_of(&profile), depth, holds_light)
            }
            (DataColorSpace::Cmyk, Model::Cmyk) => Self::from_tables(&profile, model),
            // Tools that change the channels often leave the old profile behind, and viewers ignore it.
            _ => Ok(Self::untagged(model, depth)),
        }
    }

    fn from_tables(profile: &ColorProfile, model: Model) -> Result<Self, Cause> {
        let mut options = TransformOptions { prefer_fixed_point: false, ..TransformOptions::default() };
        if profile.lut_a_to_b_perceptual.is_none() {
            options.rendering_intent = moxcms::RenderingIntent::RelativeColorimetric;
        }
        let transform = profile.create_transform_f32(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgba, options)?;
        Ok(Self::Tables { transform, model })
    }

    fn from_code_points(code: CicpProfile, depth: Depth) -> Result<Self, Cause> {
        let (matrix, transfer) = (matrix_of(&ColorProfile::new_from_cicp(code)), code.transfer_characteristics);
        // Narrow range runs from 16 to 235 in 8 bits, and from 256 times those in 16.
        let full_scale = if depth == Depth::Bytes { 255.0 } else { 65535.0 / 256.0 };
        let curve = move |stored: f32| {
            let signal = if code.full_range { stored } else { (stored * full_scale - 16.0) / 219.0 };
            transfer.linearize(signal.max(0.0).into()) as f32 * headroom(transfer)
        };
        Self::shaped([Box::new(curve), Box::new(curve), Box::new(curve)], matrix, depth, headroom(transfer) > 1.0)
    }

    /// A space that is sRGB but for rounding becomes exactly that, so that such files keep their numbers.
    fn shaped(curves: [Curve; 3], matrix: Mat3, depth: Depth, holds_light: bool) -> Result<Self, Cause> {
        let levels = || (0..=255).map(|level| level as f32 / 255.0);
        let all_curves = |holds: &dyn Fn(f32, f32) -> bool| {
            curves.iter().all(|curve| levels().all(|stored| holds(stored, curve(stored))))
        };
        if !matrix.is_finite() || !all_curves(&|_, light| light.is_finite()) {
            return Err("its numbers describe no colours".into());
        }
        let is_encoded = all_curves(&|stored, light| (encode_srgb(light) - stored).abs() < 1.0 / 255.0);
        let is_linear = all_curves(&|stored, light| (light - stored).abs() < 1e-4);
        if is_identity(matrix) && is_encoded && !holds_light {
            return Ok(Self::Srgb(Meaning::Encoded));
        }
        if is_identity(matrix) && is_linear && holds_light {
            return Ok(Self::Srgb(Meaning::Linear));
        }
        let curves = curves.map(|curve| match depth {
            // A profile's curve may stop at 1, and light does not.
            _ if is_linear => Box::new(|stored| stored),
            Depth::Bytes => tabulate(&curve, u8::MAX.into()),
            Depth::Words => tabulate(&curve, u16::MAX),
            Depth::Floats => curve,
        });
        Ok(Self::Shaped { curves: Box::new(curves), matrix, holds_light })
    }
}

/// How many times brighter than white a curve's greatest value is. ITU-R BT.2408 puts white at 203 nits.
fn headroom(transfer: TransferCharacteristics) -> f32 {
    match transfer {
        TransferCharacteristics::Smpte2084 => 10_000.0 / 203.0,
        TransferCharacteristics::Hlg => 1000.0 / 203.0,
        _ => 1.0,
    }
}

/// The matrix from a profile's primaries to those of sRGB.
fn matrix_of(profile: &ColorProfile) -> Mat3 {
    // Profiles round their colorants and their white in several ways, which must not tint a grey.
    scale_to_white(to_glam(profile.transform_matrix(&ColorProfile::new_srgb())), DVec3::ONE).as_mat3()
}

fn power(exponent: f32) -> Curve {
    Box::new(move |stored| stored.abs().powf(exponent).copysign(stored))
}

fn curve_of(curve: &Option<ToneReprCurve>) -> Result<Curve, Cause> {
    match curve.as_ref().ok_or("it lacks a curve")? {
        // One entry is an exponent, with 8 bits of fraction. moxcms would only approximate its power.
        ToneReprCurve::Lut(entries) if entries.len() == 1 => Ok(power(f32::from(entries[0]) / 256.0)),
        other => {
            let evaluator = other.make_linear_evaluator()?;
            Ok(Box::new(move |stored| evaluator.evaluate_value(stored)))
        }
    }
}

/// A grey profile's curve gives luminance, or CIE lightness if its connection space is Lab.
fn grey_curve(profile: &ColorProfile) -> Result<Curve, Cause> {
    let curve = curve_of(&profile.gray_trc)?;
    if profile.pcs != DataColorSpace::Lab {
        return Ok(curve);
    }
    Ok(Box::new(move |stored| {
        let lightness = 100.0 * curve(stored);
        if lightness > 8.0 { ((lightness + 16.0) / 116.0).powi(3) } else { lightness / 903.3 }
    }))
}

/// The same curve, computed once for each integer from 0 to `greatest`.
fn tabulate(curve: &Curve, greatest: u16) -> Curve {
    let scale = f32::from(greatest);
    let table: Vec<_> = (0..=greatest).map(|level| curve(f32::from(level) / scale)).collect();
    Box::new(move |stored| table[((stored * scale + 0.5) as usize).min(greatest.into())])
}

/// Scales the columns so that (1, 1, 1) becomes `white`.
fn scale_to_white(matrix: DMat3, white: DVec3) -> DMat3 {
    matrix * DMat3::from_diagonal(matrix.inverse() * white)
}

fn is_identity(matrix: Mat3) -> bool {
    matrix.abs_diff_eq(Mat3::IDENTITY, 0.003)
}

fn to_glam(rows: Matrix3d) -> DMat3 {
    DMat3::from_cols_array_2d(&rows.v).transpose()
}
