//! How a texel is stored.

use glam::UVec3;

use super::Sampled;

/// How a texel is stored. Values are never converted, except that an [sRGB](Self::is_srgb) format is decoded when
/// sampled and encoded when drawn to.
///
/// Not every device has every format. See `Gpu::can_sample` and `Gpu::can_draw_to`.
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
    /// `Rgba8`, whose bytes have blue first. Shaders and `read` still have red first.
    Bgra8,
    /// `Srgba8`, whose bytes have blue first.
    Sbgra8,
    /// One `u16`, sampled as 0 to 1.
    R16,
    /// Two `u16`, sampled as 0 to 1.
    Rg16,
    /// Four `u16`, sampled as 0 to 1.
    Rgba16,
    /// Three colours of 10 bits and an alpha of 2, sampled as 0 to 1. Red is in the low bits of a `u32`.
    Rgb10A2,
    /// Three floats without a sign. Red is in the low bits of a `u32`.
    R11G11B10F,
    /// Compressed colour with one bit of alpha, also called DXT1.
    Bc1,
    /// `Bc1`, sRGB-encoded.
    Bc1Srgb,
    /// Compressed colour with four bits of alpha, also called DXT3.
    Bc2,
    /// `Bc2`, sRGB-encoded.
    Bc2Srgb,
    /// Compressed colour with smooth alpha, also called DXT5.
    Bc3,
    /// `Bc3`, sRGB-encoded.
    Bc3Srgb,
    /// One compressed channel.
    Bc4,
    /// Two compressed channels.
    Bc5,
    /// Three compressed half floats without a sign.
    Bc6H,
    /// Compressed colour and alpha of high quality.
    Bc7,
    /// `Bc7`, sRGB-encoded.
    Bc7Srgb,
    /// Compressed colour.
    Etc2Rgb8,
    /// `Etc2Rgb8`, sRGB-encoded.
    Etc2Srgb8,
    /// Compressed colour with one bit of alpha.
    Etc2Rgb8A1,
    /// `Etc2Rgb8A1`, sRGB-encoded.
    Etc2Srgb8A1,
    /// Compressed colour with smooth alpha.
    Etc2Rgba8,
    /// `Etc2Rgba8`, sRGB-encoded.
    Etc2Srgba8,
    /// One compressed channel, of the ETC2 family.
    EacR11,
    /// Two compressed channels, of the ETC2 family.
    EacRg11,
}

/// A family of compressed formats. A device has all formats of a family, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    S3tc,
    Rgtc,
    Bptc,
    Etc2,
}

impl Format {
    /// The size of one texel in the bytes that you upload, or of one block of 4x4 if it [is compressed](Self::is_compressed).
    pub const fn bytes(self) -> usize {
        use Format::*;
        match self {
            R8 | R8Ui => 1,
            Rg8 | R16 | R16F | Depth16 => 2,
            Rgb8 => 3,
            Rgba8 | Srgba8 | Bgra8 | Sbgra8 | Rg16 | Rg16F | R32F | Rgb10A2 | R11G11B10F => 4,
            Rgba8Ui | R32Ui | R32I | Depth24 | Depth24Stencil8 | Depth32F => 4,
            Rgba16 | Rgba16F | Rg32F => 8,
            Bc1 | Bc1Srgb | Bc4 | Etc2Rgb8 | Etc2Srgb8 | Etc2Rgb8A1 | Etc2Srgb8A1 | EacR11 => 8,
            Rgba32F | Rgba32Ui | Rgba32I => 16,
            Bc2 | Bc2Srgb | Bc3 | Bc3Srgb | Bc5 | Bc6H | Bc7 | Bc7Srgb | Etc2Rgba8 | Etc2Srgba8 | EacRg11 => 16,
        }
    }

    /// How many channels a texel has. Depth is one.
    pub const fn channels(self) -> usize {
        use Format::*;
        match self {
            R8 | R16 | R16F | R32F | R8Ui | R32Ui | R32I | Bc4 | EacR11 => 1,
            Depth16 | Depth24 | Depth24Stencil8 | Depth32F => 1,
            Rg8 | Rg16 | Rg16F | Rg32F | Bc5 | EacRg11 => 2,
            Rgb8 | R11G11B10F | Bc6H | Etc2Rgb8 | Etc2Srgb8 => 3,
            Rgba8 | Srgba8 | Bgra8 | Sbgra8 | Rgba16 | Rgb10A2 | Rgba16F | Rgba32F | Rgba8Ui | Rgba32Ui | Rgba32I => 4,
            Bc1 | Bc1Srgb | Bc2 | Bc2Srgb | Bc3 | Bc3Srgb | Bc7 | Bc7Srgb => 4,
            Etc2Rgb8A1 | Etc2Srgb8A1 | Etc2Rgba8 | Etc2Srgba8 => 4,
        }
    }

    /// Whether its colour is stored sRGB-encoded, and sampled as linear light.
    pub const fn is_srgb(self) -> bool {
        use Format::*;
        matches!(self, Srgba8 | Sbgra8 | Bc1Srgb | Bc2Srgb | Bc3Srgb | Bc7Srgb | Etc2Srgb8 | Etc2Srgb8A1 | Etc2Srgba8)
    }

    /// Whether it stores blocks of 4x4 texels. Such a texture is uploaded and sampled, but never drawn to.
    pub const fn is_compressed(self) -> bool {
        self.compression().is_some()
    }

    /// Whether it holds depth.
    pub const fn is_depth(self) -> bool {
        matches!(self, Self::Depth16 | Self::Depth24 | Self::Depth24Stencil8 | Self::Depth32F)
    }

    /// Whether each channel is a byte that stands for 0 to 1.
    pub const fn is_normalized_bytes(self) -> bool {
        matches!(self, Self::R8 | Self::Rg8 | Self::Rgb8 | Self::Rgba8 | Self::Srgba8 | Self::Bgra8 | Self::Sbgra8)
    }

    /// Whether it has 8 or 10 bits a channel. Those are too coarse for linear light, and a window shows them as encoded colour.
    pub(crate) const fn is_for_display(self) -> bool {
        self.is_normalized_bytes() || matches!(self, Self::Rgb10A2)
    }

    /// The kind of sampler that reads it. A shadow sampler reads depth too.
    pub const fn sampled(self) -> Sampled {
        match self {
            Self::R8Ui | Self::Rgba8Ui | Self::R32Ui | Self::Rgba32Ui => Sampled::Uint,
            Self::R32I | Self::Rgba32I => Sampled::Int,
            _ => Sampled::Float,
        }
    }

    /// The layout qualifier of a GLSL image of this format, such as `rgba8`. It is `None` if no image can have it.
    pub const fn image_qualifier(self) -> Option<&'static str> {
        Some(match self {
            Self::R8 => "r8",
            Self::Rg8 => "rg8",
            Self::Rgba8 => "rgba8",
            Self::R16 => "r16",
            Self::Rg16 => "rg16",
            Self::Rgba16 => "rgba16",
            Self::Rgb10A2 => "rgb10_a2",
            Self::R11G11B10F => "r11f_g11f_b10f",
            Self::R16F => "r16f",
            Self::Rg16F => "rg16f",
            Self::Rgba16F => "rgba16f",
            Self::R32F => "r32f",
            Self::Rg32F => "rg32f",
            Self::Rgba32F => "rgba32f",
            Self::R8Ui => "r8ui",
            Self::Rgba8Ui => "rgba8ui",
            Self::R32Ui => "r32ui",
            Self::Rgba32Ui => "rgba32ui",
            Self::R32I => "r32i",
            Self::Rgba32I => "rgba32i",
            _ => return None,
        })
    }

    pub(crate) const fn compression(self) -> Option<Compression> {
        use Format::*;
        Some(match self {
            Bc1 | Bc1Srgb | Bc2 | Bc2Srgb | Bc3 | Bc3Srgb => Compression::S3tc,
            Bc4 | Bc5 => Compression::Rgtc,
            Bc6H | Bc7 | Bc7Srgb => Compression::Bptc,
            Etc2Rgb8 | Etc2Srgb8 | Etc2Rgb8A1 | Etc2Srgb8A1 | Etc2Rgba8 | Etc2Srgba8 => Compression::Etc2,
            EacR11 | EacRg11 => Compression::Etc2,
            _ => return None,
        })
    }

    /// Whether each channel is an integer of more than a byte that stands for 0 to 1.
    pub(crate) const fn is_deep_normalized(self) -> bool {
        matches!(self, Self::R16 | Self::Rg16 | Self::Rgba16 | Self::Rgb10A2)
    }

    pub(crate) const fn has_blue_first(self) -> bool {
        matches!(self, Self::Bgra8 | Self::Sbgra8)
    }

    /// The format of four words that holds every value of this one.
    pub(crate) const fn widest(self) -> Self {
        match self.sampled() {
            Sampled::Uint => Self::Rgba32Ui,
            Sampled::Int => Self::Rgba32I,
            _ => Self::Rgba32F,
        }
    }

    /// The width and height of the texels that [`bytes`](Self::bytes) counts.
    pub(crate) const fn block_side(self) -> u32 {
        if self.is_compressed() { 4 } else { 1 }
    }

    /// How many bytes this many texels take when they are tightly packed.
    pub(crate) fn byte_count(self, size: UVec3) -> u64 {
        let side = self.block_side();
        let blocks = [size.x.div_ceil(side), size.y.div_ceil(side), size.z];
        blocks.into_iter().fold(self.bytes() as u64, |bytes, count| bytes.saturating_mul(count.into()))
    }
}

/// Clamps a depth to 0 to 1, and turns NaN into 0. Vulkan forbids any other depth, and OpenGL clamps only some.
pub(crate) fn clamp_depth(depth: f32) -> f32 {
    if depth > 0.0 { depth.min(1.0) } else { 0.0 }
}
