//! The transfer curves that files state.

use moxcms::{CicpProfile, ColorProfile, DataColorSpace, ToneReprCurve, TransferCharacteristics};

use crate::gpu::pictures::{Cause, header::SampleType};

/// A function from a stored number to linear light. Stored integers are scaled to 0..1 first.
pub type Curve = Box<dyn Fn(f32) -> f32>;

/// Raises the stored number to a power, and keeps its sign.
pub fn power(exponent: f32) -> Curve {
    Box::new(move |stored| stored.abs().powf(exponent).copysign(stored))
}

/// The curve that an ICC profile has for one channel.
pub fn from_icc(curve: Option<&ToneReprCurve>) -> Result<Curve, Cause> {
    match curve.ok_or("it lacks a curve")? {
        // A table of one entry is an exponent with 8 bits of fraction. moxcms would only approximate the power.
        ToneReprCurve::Lut(entries) if entries.len() == 1 => Ok(power(f32::from(entries[0]) / 256.0)),
        other => {
            let evaluator = other.make_linear_evaluator()?;
            Ok(Box::new(move |stored| evaluator.evaluate_value(stored)))
        }
    }
}

/// The curve of a grey ICC profile.
pub fn from_grey_icc(profile: &ColorProfile) -> Result<Curve, Cause> {
    let curve = from_icc(profile.gray_trc.as_ref())?;
    if profile.pcs != DataColorSpace::Lab {
        return Ok(curve);
    }
    // Where the profile's connection space is Lab, its curve gives CIE lightness and not luminance.
    Ok(Box::new(move |stored| {
        let lightness = 100.0 * curve(stored);
        if lightness > 8.0 { ((lightness + 16.0) / 116.0).powi(3) } else { lightness / 903.3 }
    }))
}

/// The curve that code points of ITU-T H.273 name, scaled so that white is 1.
pub fn from_code_points(code_points: CicpProfile, sample_type: SampleType) -> Curve {
    let transfer = code_points.transfer_characteristics;
    let peak = hdr_peak(transfer).unwrap_or(1.0);
    // Narrow range runs from 16 to 235 in 8 bits, and from 256 times those numbers in 16 bits.
    let to_byte_scale = if sample_type == SampleType::U8 { 255.0 } else { 65535.0 / 256.0 };
    Box::new(move |stored| {
        let signal = if code_points.full_range { stored } else { (stored * to_byte_scale - 16.0) / 219.0 };
        transfer.linearize(signal.max(0.0).into()) as f32 * peak
    })
}

/// How many times brighter than white the top of an HDR curve is. Other curves give `None`.
pub fn hdr_peak(transfer: TransferCharacteristics) -> Option<f32> {
    /// The brightness that ITU-R BT.2408 gives to white.
    const WHITE_NITS: f32 = 203.0;
    match transfer {
        TransferCharacteristics::Smpte2084 => Some(10_000.0 / WHITE_NITS),
        TransferCharacteristics::Hlg => Some(1000.0 / WHITE_NITS),
        _ => None,
    }
}

/// The same curve as a lookup table for the integers from 0 to `greatest`, which is faster.
pub fn tabulate(curve: &Curve, greatest: u16) -> Curve {
    let scale = f32::from(greatest);
    let table: Vec<_> = (0..=greatest).map(|level| curve(f32::from(level) / scale)).collect();
    Box::new(move |stored| table[((stored * scale + 0.5) as usize).min(greatest.into())])
}
