//! Our formats as Vulkan's, and texels on their way in and out.

use std::borrow::Cow;

use ash::vk::{self, Format as Vk};

use crate::{
    gpu::texture::clamp_depth,
    resource::{Format, Sampled},
};

/// Each format, and what can hold it, best first. Few devices have three bytes a texel, and some lack 24 bits of depth.
pub(super) const FORMATS: [(Format, &[Vk]); 21] = [
    (Format::R8, &[Vk::R8_UNORM]),
    (Format::Rg8, &[Vk::R8G8_UNORM]),
    (Format::Rgba8, &[Vk::R8G8B8A8_UNORM, Vk::B8G8R8A8_UNORM]),
    (Format::Rgb8, &[Vk::R8G8B8A8_UNORM]),
    (Format::Srgba8, &[Vk::R8G8B8A8_SRGB, Vk::B8G8R8A8_SRGB]),
    (Format::R16F, &[Vk::R16_SFLOAT]),
    (Format::Rg16F, &[Vk::R16G16_SFLOAT]),
    (Format::Rgba16F, &[Vk::R16G16B16A16_SFLOAT]),
    (Format::R32F, &[Vk::R32_SFLOAT]),
    (Format::Rg32F, &[Vk::R32G32_SFLOAT]),
    (Format::Rgba32F, &[Vk::R32G32B32A32_SFLOAT]),
    (Format::R8Ui, &[Vk::R8_UINT]),
    (Format::Rgba8Ui, &[Vk::R8G8B8A8_UINT]),
    (Format::R32Ui, &[Vk::R32_UINT]),
    (Format::Rgba32Ui, &[Vk::R32G32B32A32_UINT]),
    (Format::R32I, &[Vk::R32_SINT]),
    (Format::Rgba32I, &[Vk::R32G32B32A32_SINT]),
    (Format::Depth16, &[Vk::D16_UNORM]),
    (Format::Depth32F, &[Vk::D32_SFLOAT]),
    (Format::Depth24, &[Vk::X8_D24_UNORM_PACK32, Vk::D32_SFLOAT]),
    (Format::Depth24Stencil8, &[Vk::D24_UNORM_S8_UINT, Vk::D32_SFLOAT_S8_UINT]),
];

/// Formats that hosts draw to and we lack. They can be sampled and drawn to as floats, but not read or written.
const OPAQUE: [Vk; 7] = [
    Vk::A2B10G10R10_UNORM_PACK32,
    Vk::A2R10G10B10_UNORM_PACK32,
    Vk::B10G11R11_UFLOAT_PACK32,
    Vk::R16G16_SNORM,
    Vk::R16G16_UNORM,
    Vk::R16G16B16A16_UNORM,
    Vk::R8G8B8A8_SNORM,
];

/// The format that stands for an image of the host's.
pub(super) fn of_host(stored: Vk) -> Option<Format> {
    let known = FORMATS.iter().find(|(_, holders)| holders.contains(&stored)).map(|(format, _)| *format);
    known.or(is_opaque(stored).then_some(Format::Rgba16F))
}

pub(super) fn is_opaque(stored: Vk) -> bool {
    OPAQUE.contains(&stored)
}

pub(super) fn aspects(format: Format) -> vk::ImageAspectFlags {
    match format {
        Format::Depth24Stencil8 => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
        _ => sampled_aspect(format),
    }
}

pub(super) fn sampled_aspect(format: Format) -> vk::ImageAspectFlags {
    if format.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
}

/// The size of a texel's colour or depth in a buffer.
pub(super) fn stored_bytes(format: Format) -> usize {
    if format == Format::Rgb8 { 4 } else { format.bytes() }
}

const DEPTH_24: u32 = (1 << 24) - 1;

fn is_bgra(stored: Vk) -> bool {
    matches!(stored, Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB)
}

fn has_float_depth(stored: Vk) -> bool {
    matches!(stored, Vk::D32_SFLOAT | Vk::D32_SFLOAT_S8_UINT)
}

/// The user's bytes as a copy to an image wants them, for each aspect.
pub(super) fn encode(format: Format, stored: Vk, bytes: &[u8]) -> Vec<(vk::ImageAspectFlags, Cow<'_, [u8]>)> {
    let words = || bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word));
    let main = match format {
        Format::Rgb8 => bytes.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect(),
        Format::Depth24 | Format::Depth24Stencil8 => {
            let widen = |depth: u32| (depth as f32 / DEPTH_24 as f32).to_bits();
            let depths = words().map(|word| if has_float_depth(stored) { widen(word >> 8) } else { word >> 8 });
            depths.flat_map(u32::to_ne_bytes).collect()
        }
        Format::Depth32F => words().flat_map(|word| clamp_depth(f32::from_bits(word)).to_ne_bytes()).collect(),
        _ if is_bgra(stored) => bytes.as_chunks().0.iter().flat_map(|&[r, g, b, a]| [b, g, r, a]).collect(),
        _ => Cow::Borrowed(bytes),
    };
    let stencil = || (vk::ImageAspectFlags::STENCIL, words().map(|word| word as u8).collect());
    [(sampled_aspect(format), main)].into_iter().chain((format == Format::Depth24Stencil8).then(stencil)).collect()
}

/// Fills texels as [`Textures::read`](crate::backend::Textures::read) gives them.
pub(super) fn decode(format: Format, stored: Vk, bytes: &[u8], texels: &mut [[u32; 4]]) {
    fn word(bytes: &[u8]) -> u32 {
        bytemuck::pod_read_unaligned(bytes)
    }
    fn short(bytes: &[u8]) -> u16 {
        bytemuck::pod_read_unaligned(bytes)
    }
    let width = format.bytes() / format.channels();
    let channel: fn(&[u8]) -> u32 = match (format, width) {
        (Format::Depth16, _) => |bytes| (f32::from(short(bytes)) / 65535.0).to_bits(),
        _ if format.is_depth() && !has_float_depth(stored) => {
            |bytes| ((word(bytes) & DEPTH_24) as f32 / DEPTH_24 as f32).to_bits()
        }
        _ if format.is_normalized_bytes() => |bytes| (f32::from(bytes[0]) / 255.0).to_bits(),
        (_, 1) => |bytes| bytes[0].into(),
        (_, 2) => |bytes| half::f16::from_bits(short(bytes)).to_f32().to_bits(),
        _ => word,
    };
    let one = if format.sampled() == Sampled::Float { 1f32.to_bits() } else { 1 };
    for (texel, bytes) in texels.iter_mut().zip(bytes.chunks_exact(stored_bytes(format))) {
        *texel = [0, 0, 0, one];
        texel
            .iter_mut()
            .zip(bytes[..format.bytes()].chunks_exact(width))
            .for_each(|(room, bytes)| *room = channel(bytes));
        if is_bgra(stored) {
            texel.swap(0, 2);
        }
    }
}
