//! Turns texels of any format into colours that show them.

use glam::{Vec3, Vec4};

use super::transfer::encode_srgb;
use crate::{
    error::Result,
    gpu::memory,
    resource::{Format, Meaning, Sampled},
};

const NAN_COLOR: Vec3 = Vec3::new(1.0, 0.0, 1.0);
const INFINITY_COLOR: Vec3 = Vec3::new(0.0, 1.0, 1.0);

/// Replaces texels by opaque colours from 0 to 1, ready for the screen. `meaning` is that of the stored numbers.
pub fn show(texels: &mut [Vec4], format: Format, meaning: Meaning) -> Result<()> {
    let scale = Scale::fit(texels, format, meaning)?;
    for texel in texels {
        let color = if format.channels() == 1 { Vec3::splat(texel.x) } else { texel.truncate() };
        let shown = match texel {
            _ if texel.is_nan() => NAN_COLOR,
            _ if !texel.is_finite() => INFINITY_COLOR,
            _ => color.map(|value| scale.apply(value)),
        };
        *texel = shown.extend(1.0);
    }
    Ok(())
}

/// How a value becomes a brightness.
enum Scale {
    /// In proportion, with this value as white.
    Unsigned(f32),
    /// In proportion, with zero as mid grey and this value as white.
    Signed(f32),
    /// By its place among these sorted values, which shows depths that crowd near 1 and ids that lie far apart.
    Rank(Vec<f32>),
    /// As light: exposed, rolled off so that `white` becomes 1, and encoded as sRGB.
    Light { exposure: f32, white: f32 },
}

impl Scale {
    fn fit(texels: &[Vec4], format: Format, meaning: Meaning) -> Result<Self> {
        let is_light = meaning == Meaning::Linear;
        if format.is_normalized_bytes() && is_light {
            return Ok(Self::Light { exposure: 1.0, white: 1.0 });
        }
        if format.is_normalized_bytes() || meaning == Meaning::Encoded {
            return Ok(Self::Unsigned(1.0));
        }
        let channels = format.channels().min(3);
        let mut values = memory::with_capacity(texels.len() as u64 * channels as u64)?;
        let all = texels.iter().flat_map(|texel| texel.to_array().into_iter().take(channels));
        values.extend(all.filter(|value| value.is_finite()));
        if format.is_depth() || format.sampled() != Sampled::Float {
            values.sort_unstable_by(f32::total_cmp);
            values.dedup();
            return Ok(if values.len() > 1 { Self::Rank(values) } else { Self::Unsigned(1.0) });
        }

        let least = values.iter().copied().fold(0.0, f32::min);
        let mut sizes = values;
        sizes.retain(|&value| value != 0.0);
        for size in &mut sizes {
            *size = size.abs();
        }
        sizes.sort_unstable_by(f32::total_cmp);
        let percentile =
            |percent: usize| sizes.get(sizes.len().saturating_sub(1) * percent / 100).map_or(1.0, |size| *size);
        // A few outliers must not darken the rest, nor a little ringing below zero turn a picture grey.
        let large = percentile(99);
        Ok(if !is_light && least < -0.1 * large {
            Self::Signed(large)
        } else if !is_light && format.channels() < 3 {
            Self::Unsigned(large)
        } else {
            let exposure = (percentile(50).clamp(0.02, 1.0) / percentile(50)).min(f32::MAX);
            Self::Light { exposure, white: (percentile(100) * exposure).max(1.0) }
        })
    }

    fn apply(&self, value: f32) -> f32 {
        let brightness = match self {
            Self::Unsigned(white) => value / white,
            Self::Signed(white) => 0.5 + 0.5 * value / white,
            Self::Rank(sorted) => sorted.partition_point(|&other| other < value) as f32 / (sorted.len() - 1) as f32,
            Self::Light { exposure, white } => {
                let light = (value * exposure).clamp(0.0, 1e6);
                encode_srgb(light * (1.0 + light / (white * white)) / (1.0 + light))
            }
        };
        brightness.clamp(0.0, 1.0)
    }
}
