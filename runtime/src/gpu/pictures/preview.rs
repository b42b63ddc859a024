//! Turning texels of any format and range into colours that show them, for `save_preview`.

use glam::{Vec3, Vec4};

use super::color::srgb;
use crate::{
    error::Result,
    gpu::memory,
    resource::{Format, Meaning, Sampled},
};

const NAN_COLOR: Vec3 = Vec3::new(1.0, 0.0, 1.0);
const INFINITY_COLOR: Vec3 = Vec3::new(0.0, 1.0, 1.0);

/// Replaces texels by opaque colours from 0 to 1, ready for the screen. `meaning` is that of the stored numbers.
pub fn make_visible(texels: &mut [Vec4], format: Format, meaning: Meaning) -> Result<()> {
    let scale = Scale::fit(texels, format, meaning)?;
    for texel in texels {
        let color = if format.channels() == 1 { Vec3::splat(texel.x) } else { texel.truncate() };
        let shown = if texel.is_nan() {
            NAN_COLOR
        } else if texel.is_finite() {
            color.map(|value| scale.brightness_of(value))
        } else {
            INFINITY_COLOR
        };
        *texel = shown.extend(1.0);
    }
    Ok(())
}

/// How a value becomes a brightness.
enum Scale {
    /// Brightness is in proportion to the value, and zero is black.
    Unsigned { white: f32 },
    /// Zero is mid grey, and `-white` is black.
    Signed { white: f32 },
    /// Brightness is the value's position among all values. This shows depths that crowd near 1, and ids that lie far apart.
    Rank { sorted: Vec<f32> },
    /// The value is light. It is exposed, tone-mapped so that `white` becomes 1, and encoded as sRGB.
    Light { exposure: f32, white: f32 },
}

impl Scale {
    /// Chooses the scale that suits the format and the values.
    fn fit(texels: &[Vec4], format: Format, meaning: Meaning) -> Result<Self> {
        let is_light = meaning == Meaning::Linear;
        let is_compressed_bytes = format.is_compressed() && format != Format::Bc6H;
        let is_normalized = format.is_normalized_bytes() || format.is_deep_normalized() || is_compressed_bytes;
        if is_normalized && is_light {
            return Ok(Self::Light { exposure: 1.0, white: 1.0 });
        }
        if is_normalized || meaning == Meaning::Encoded {
            return Ok(Self::Unsigned { white: 1.0 });
        }
        let channels = format.channels().min(3);
        let mut values = memory::with_capacity(texels.len() as u64 * channels as u64)?;
        let all = texels.iter().flat_map(|texel| texel.to_array().into_iter().take(channels));
        values.extend(all.filter(|value| value.is_finite()));
        if format.is_depth() || format.sampled() != Sampled::Float {
            values.sort_unstable_by(f32::total_cmp);
            values.dedup();
            return Ok(if values.len() > 1 { Self::Rank { sorted: values } } else { Self::Unsigned { white: 1.0 } });
        }

        let least = values.iter().copied().fold(0.0, f32::min);
        let magnitudes = Magnitudes::of(values);
        // A few outliers must not darken the rest, and a little ringing below zero must not turn a picture grey.
        let white = magnitudes.percentile(99);
        let is_signed = least < -0.1 * white;
        if !is_light && is_signed {
            return Ok(Self::Signed { white });
        }
        if !is_light && format.channels() < 3 {
            return Ok(Self::Unsigned { white });
        }
        // The exposure is 1 unless the median is too dark or too bright to show.
        let median = magnitudes.percentile(50);
        let exposure = (median.clamp(0.02, 1.0) / median).min(f32::MAX);
        Ok(Self::Light { exposure, white: (magnitudes.percentile(100) * exposure).max(1.0) })
    }

    fn brightness_of(&self, value: f32) -> f32 {
        let brightness = match self {
            Self::Unsigned { white } => value / white,
            Self::Signed { white } => 0.5 + 0.5 * value / white,
            Self::Rank { sorted } => sorted.partition_point(|&other| other < value) as f32 / (sorted.len() - 1) as f32,
            Self::Light { exposure, white } => {
                let light = (value * exposure).clamp(0.0, 1e6);
                // This is Reinhard's operator with a white point.
                srgb::encode(light * (1.0 + light / (white * white)) / (1.0 + light))
            }
        };
        brightness.clamp(0.0, 1.0)
    }
}

/// The absolute values of the numbers that are not zero, in ascending order.
struct Magnitudes(Vec<f32>);

impl Magnitudes {
    fn of(mut values: Vec<f32>) -> Self {
        values.retain(|&value| value != 0.0);
        for value in &mut values {
            *value = value.abs();
        }
        values.sort_unstable_by(f32::total_cmp);
        Self(values)
    }

    /// Returns 1 if there are no magnitudes.
    fn percentile(&self, percent: usize) -> f32 {
        self.0.get(self.0.len().saturating_sub(1) * percent / 100).copied().unwrap_or(1.0)
    }
}
