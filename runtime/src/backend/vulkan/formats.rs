//! The Vulkan formats that hold ours, and the conversion of texels as they are written and read.

use ash::vk::{self, Format as Vk};

use crate::{
    backend::texels::{convert, map_texels},
    resource::{Format, clamp_depth},
};

/// Each of our formats, with the Vulkan formats that can hold it, best first.
///
/// Few devices have a format of three bytes, and some lack 24 bits of depth.
pub(super) const FORMATS: [(Format, &[Vk]); 47] = [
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
    (Format::Bgra8, &[Vk::B8G8R8A8_UNORM]),
    (Format::Sbgra8, &[Vk::B8G8R8A8_SRGB]),
    (Format::R16, &[Vk::R16_UNORM]),
    (Format::Rg16, &[Vk::R16G16_UNORM]),
    (Format::Rgba16, &[Vk::R16G16B16A16_UNORM]),
    (Format::Rgb10A2, &[Vk::A2B10G10R10_UNORM_PACK32]),
    (Format::R11G11B10F, &[Vk::B10G11R11_UFLOAT_PACK32]),
    (Format::Bc1, &[Vk::BC1_RGBA_UNORM_BLOCK]),
    (Format::Bc1Srgb, &[Vk::BC1_RGBA_SRGB_BLOCK]),
    (Format::Bc2, &[Vk::BC2_UNORM_BLOCK]),
    (Format::Bc2Srgb, &[Vk::BC2_SRGB_BLOCK]),
    (Format::Bc3, &[Vk::BC3_UNORM_BLOCK]),
    (Format::Bc3Srgb, &[Vk::BC3_SRGB_BLOCK]),
    (Format::Bc4, &[Vk::BC4_UNORM_BLOCK]),
    (Format::Bc5, &[Vk::BC5_UNORM_BLOCK]),
    (Format::Bc6H, &[Vk::BC6H_UFLOAT_BLOCK]),
    (Format::Bc7, &[Vk::BC7_UNORM_BLOCK]),
    (Format::Bc7Srgb, &[Vk::BC7_SRGB_BLOCK]),
    (Format::Etc2Rgb8, &[Vk::ETC2_R8G8B8_UNORM_BLOCK]),
    (Format::Etc2Srgb8, &[Vk::ETC2_R8G8B8_SRGB_BLOCK]),
    (Format::Etc2Rgb8A1, &[Vk::ETC2_R8G8B8A1_UNORM_BLOCK]),
    (Format::Etc2Srgb8A1, &[Vk::ETC2_R8G8B8A1_SRGB_BLOCK]),
    (Format::Etc2Rgba8, &[Vk::ETC2_R8G8B8A8_UNORM_BLOCK]),
    (Format::Etc2Srgba8, &[Vk::ETC2_R8G8B8A8_SRGB_BLOCK]),
    (Format::EacR11, &[Vk::EAC_R11_UNORM_BLOCK]),
    (Format::EacRg11, &[Vk::EAC_R11G11_UNORM_BLOCK]),
];

/// These are formats that hosts draw to, and that we lack. They can be sampled and drawn to as floats, but not read or written.
const OPAQUE: [Vk; 3] = [Vk::A2R10G10B10_UNORM_PACK32, Vk::R16G16_SNORM, Vk::R8G8B8A8_SNORM];

/// Our format for an image of the host's. An opaque one passes for `Rgba16F`, since shaders see floats in both.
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

/// The format of ours whose bytes are those of the image's colour or depth. There is none for a depth in the low 24 bits.
fn held_as(format: Format, stored: Vk) -> Option<Format> {
    match stored {
        Vk::X8_D24_UNORM_PACK32 | Vk::D24_UNORM_S8_UINT => None,
        Vk::D32_SFLOAT | Vk::D32_SFLOAT_S8_UINT => Some(Format::Depth32F),
        Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB => Some(Format::Bgra8),
        Vk::R8G8B8A8_UNORM => Some(Format::Rgba8),
        _ => Some(format),
    }
}

/// Converts the user's colours or depths for an image that holds `format` as `stored`.
pub(super) fn to_stored(format: Format, stored: Vk, from: &[u8], to: &mut [u8]) {
    match held_as(format, stored) {
        // As in OpenGL, the user's word has the depth in its upper 24 bits, and any stencil in the lower 8.
        None => map_texels(from, to, |word| (u32::from_ne_bytes(word) >> 8).to_ne_bytes()),
        Some(_) if format == Format::Depth32F => {
            map_texels(from, to, |depth| clamp_depth(f32::from_ne_bytes(depth)).to_ne_bytes())
        }
        Some(held) => convert(format, held, from, to),
    }
}

/// Converts the colours or depths of an image that holds `format` as `stored` to the `wanted` format.
pub(super) fn from_stored(format: Format, stored: Vk, wanted: Format, from: &[u8], to: &mut [u8]) {
    /// How many texels take two steps at a time, on the stack.
    const RUN: usize = 256;
    match held_as(format, stored) {
        // The alpha that `Rgb8` is stored with may be anything, so it is dropped first.
        Some(held) if format != Format::Rgb8 || wanted == format => convert(held, wanted, from, to),
        None if wanted == format => map_texels(from, to, |word| (u32::from_ne_bytes(word) << 8).to_ne_bytes()),
        _ => {
            let mut run = [0; 4 * RUN];
            for (from, to) in from.chunks(4 * RUN).zip(to.chunks_mut(wanted.bytes() * RUN)) {
                let own = &mut run[..from.len() / 4 * format.bytes()];
                from_stored(format, stored, format, from, own);
                convert(format, wanted, own, to);
            }
        }
    }
}

/// Takes the stencils out of the user's words. Vulkan copies depth and stencil separately.
pub(super) fn take_stencils(words: &[u8], stencils: &mut [u8]) {
    map_texels(words, stencils, |word| [u32::from_ne_bytes(word) as u8]);
}

/// Puts stencils into words that have only their depths so far.
pub(super) fn add_stencils(stencils: &[u8], words: &mut [u8]) {
    for (&stencil, word) in stencils.iter().zip(words.as_chunks_mut().0) {
        *word = (u32::from_ne_bytes(*word) | u32::from(stencil)).to_ne_bytes();
    }
}
