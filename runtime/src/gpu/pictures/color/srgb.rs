//! The sRGB curve of IEC 61966-2-1, continued below 0 and above 1 so that it can always be undone.

use glam::Vec3;

use crate::resource::Meaning;

pub fn encode(light: f32) -> f32 {
    // The specification's `1.055 * x - 0.055` is rearranged, so that 1 stays exactly 1 in floats.
    if light <= 0.003_130_8 { 12.92 * light } else { 1.0 + 1.055 * (light.powf(1.0 / 2.4) - 1.0) }
}

pub fn decode(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { (1.0 + (encoded - 1.0) / 1.055).powf(2.4) }
}

/// Encodes or decodes a colour. If either meaning is unknown, the colour stays as it is.
pub fn convert(color: Vec3, from: Meaning, to: Meaning) -> Vec3 {
    match (from, to) {
        (Meaning::Linear, Meaning::Encoded) => color.map(encode),
        (Meaning::Encoded, Meaning::Linear) => color.map(decode),
        _ => color,
    }
}
