//! The sRGB curve. Below 0 its straight part goes on, and above 1 its power.

use glam::Vec3;

use crate::resource::Meaning;

pub fn encode_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.0 + 1.055 * (light.powf(1.0 / 2.4) - 1.0) }
}

pub fn decode_srgb(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { (1.0 + (encoded - 1.0) / 1.055).powf(2.4) }
}

/// Gives a colour another meaning. If either is unknown, it stays as it is.
pub fn convert(color: Vec3, from: Meaning, to: Meaning) -> Vec3 {
    match (from, to) {
        (Meaning::Linear, Meaning::Encoded) => color.map(encode_srgb),
        (Meaning::Encoded, Meaning::Linear) => color.map(decode_srgb),
        _ => color,
    }
}
