//! How a texel is stored.

use super::Sampled;

/// How a texel is stored. Values are never converted, except that `Srgba8` is decoded when sampled and encoded when
/// drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One byte, sampled as 0 to 1.
    R8,
    /// Two bytes, sampled as 0 to 1.
    Rg8,
    /// Three bytes, sampled as 0 to 1.
    Rgb8,
    /// Four bytes, sampled as 0 to 1.
    Rgba8,
    /// Three sRGB-encoded bytes and a linear alpha.
    Srgba8,
    /// One half float.
    R16F,
    /// Two half floats.
    Rg16F,
    /// Four half floats.
    Rgba16F,
    /// One float.
    R32F,
    /// Two floats.
    Rg32F,
    /// Four floats.
    Rgba32F,
    /// One `u8`, for a `usampler`.
    R8Ui,
    /// Four `u8`, for a `usampler`.
    Rgba8Ui,
    /// One `u32`, for a `usampler`.
    R32Ui,
    /// Four `u32`, for a `usampler`.
    Rgba32Ui,
    /// One `i32`, for an `isampler`.
    R32I,
    /// Four `i32`, for an `isampler`.
    Rgba32I,
    /// Depth from 0 to 1 in a `u16`.
    Depth16,
    /// Depth from 0 to 1 in the high 24 bits of a `u32`.
    Depth24,
    /// `Depth24`, with a stencil in the low 8 bits.
    Depth24Stencil8,
    /// Depth as a float.
    Depth32F,
}

impl Format {
    /// The size of one texel in the bytes that you upload.
    pub const fn bytes(self) -> usize {
        use Format::*;
        match self {
            R8 | R8Ui => 1,
            Rg8 | R16F | Depth16 => 2,
            Rgb8 => 3,
            Rgba8 | Srgba8 | Rg16F | R32F | Rgba8Ui | R32Ui | R32I | Depth24 | Depth24Stencil8 | Depth32F => 4,
            Rgba16F | Rg32F => 8,
            Rgba32F | Rgba32Ui | Rgba32I => 16,
        }
    }

    /// How many channels a texel has. Depth is one.
    pub const fn channels(self) -> usize {
        use Format::*;
        match self {
            R8 | R16F | R32F | R8Ui | R32Ui | R32I | Depth16 | Depth24 | Depth24Stencil8 | Depth32F => 1,
            Rg8 | Rg16F | Rg32F => 2,
            Rgb8 => 3,
            Rgba8 | Srgba8 | Rgba16F | Rgba32F | Rgba8Ui | Rgba32Ui | Rgba32I => 4,
        }
    }

    /// Whether it holds depth.
    pub const fn is_depth(self) -> bool {
        matches!(self, Self::Depth16 | Self::Depth24 | Self::Depth24Stencil8 | Self::Depth32F)
    }

    /// Whether each channel is a byte that stands for 0 to 1.
    pub const fn is_normalized_bytes(self) -> bool {
        matches!(self, Self::R8 | Self::Rg8 | Self::Rgb8 | Self::Rgba8 | Self::Srgba8)
    }

    /// The kind of sampler that reads it. A shadow sampler reads depth too.
    pub const fn sampled(self) -> Sampled {
        match self {
            Self::R8Ui | Self::Rgba8Ui | Self::R32Ui | Self::Rgba32Ui => Sampled::Uint,
            Self::R32I | Self::Rgba32I => Sampled::Int,
            _ => Sampled::Float,
        }
    }
}

/// Clamps a depth to 0 to 1, and turns NaN into 0. Vulkan forbids any other depth, and OpenGL clamps only some.
pub(crate) fn clamp_depth(depth: f32) -> f32 {
    if depth > 0.0 { depth.min(1.0) } else { 0.0 }
}
