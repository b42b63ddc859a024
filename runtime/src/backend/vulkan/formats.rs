//! The Vulkan formats that hold ours, and the conversion of texels as they are written and read.

use std::borrow::Cow;

use ash::vk::{self, Format as Vk};

use crate::resource::{Format, Sampled, clamp_depth, swap_red_and_blue};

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

/// The greatest 24-bit depth, which stands for 1.
const DEPTH_24: u32 = (1 << 24) - 1;

fn is_bgra(stored: Vk) -> bool {
    matches!(stored, Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB)
}

fn has_float_depth(stored: Vk) -> bool {
    matches!(stored, Vk::D32_SFLOAT | Vk::D32_SFLOAT_S8_UINT)
}

/// The texels of one aspect of an image, as a copy from a buffer expects them.
pub(super) struct Plane<'a> {
    pub aspect: vk::ImageAspectFlags,
    pub bytes: Cow<'a, [u8]>,
}

/// Converts the user's bytes for an image that holds `format` as `stored`. Vulkan copies depth and stencil separately.
pub(super) fn encode(format: Format, stored: Vk, bytes: &[u8]) -> Vec<Plane<'_>> {
    let words = || bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word));
    let color_or_depth = match format {
        Format::Rgb8 => bytes.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect(),
        Format::Depth24 | Format::Depth24Stencil8 => {
            // As in OpenGL, the user's word has the depth in its upper 24 bits, and any stencil in the lower 8.
            let depths = words().map(|word| word >> 8);
            let stored_word =
                |depth: u32| if has_float_depth(stored) { (depth as f32 / DEPTH_24 as f32).to_bits() } else { depth };
            depths.map(stored_word).flat_map(u32::to_ne_bytes).collect()
        }
        Format::Depth32F => words().flat_map(|word| clamp_depth(f32::from_bits(word)).to_ne_bytes()).collect(),
        _ if is_bgra(stored) != format.has_blue_first() => swap_red_and_blue(bytes).into(),
        _ => Cow::Borrowed(bytes),
    };
    let mut planes = vec![Plane { aspect: sampled_aspect(format), bytes: color_or_depth }];
    if format == Format::Depth24Stencil8 {
        planes.push(Plane { aspect: vk::ImageAspectFlags::STENCIL, bytes: words().map(|word| word as u8).collect() });
    }
    planes
}

/// Converts the bytes of an image to the texels that [`Textures::read`](crate::backend::Textures::read) promises.
pub(super) fn decode(format: Format, stored: Vk, bytes: &[u8], texels: &mut [[u32; 4]]) {
    if matches!(format, Format::Rgb10A2 | Format::R11G11B10F) {
        for (texel, &word) in texels.iter_mut().zip(bytes.as_chunks().0) {
            *texel = unpack(format, u32::from_ne_bytes(word)).map(f32::to_bits);
        }
        return;
    }
    let channel_size = format.bytes() / format.channels();
    let decode_channel = channel_decoder(format, stored, channel_size);
    let one = if format.sampled() == Sampled::Float { 1f32.to_bits() } else { 1 };
    for (texel, texel_bytes) in texels.iter_mut().zip(bytes.chunks_exact(stored_bytes(format))) {
        *texel = [0, 0, 0, one];
        for (channel, channel_bytes) in texel.iter_mut().zip(texel_bytes[..format.bytes()].chunks_exact(channel_size)) {
            *channel = decode_channel(channel_bytes);
        }
        if is_bgra(stored) {
            texel.swap(0, 2);
        }
    }
}

/// The channels of a format whose texel is one word.
fn unpack(format: Format, word: u32) -> [f32; 4] {
    let field = |start: u32, bits: u32| word >> start & ((1 << bits) - 1);
    if format == Format::Rgb10A2 {
        let normalized = |start, bits| field(start, bits) as f32 / ((1 << bits) - 1) as f32;
        return [normalized(0, 10), normalized(10, 10), normalized(20, 10), normalized(30, 2)];
    }
    // Each channel is a half float without its sign and the end of its fraction.
    let float = |start, bits| half::f16::from_bits((field(start, bits) << (15 - bits)) as u16).to_f32();
    [float(0, 11), float(11, 11), float(22, 10), 1.0]
}

/// The function from the bytes of one channel to its integer, or to the bits of its float.
fn channel_decoder(format: Format, stored: Vk, channel_size: usize) -> fn(&[u8]) -> u32 {
    use bytemuck::pod_read_unaligned as read;
    match format {
        Format::Depth16 | Format::R16 | Format::Rg16 | Format::Rgba16 => {
            |bytes| (f32::from(read::<u16>(bytes)) / 65535.0).to_bits()
        }
        _ if format.is_depth() && !has_float_depth(stored) => {
            |bytes| ((read::<u32>(bytes) & DEPTH_24) as f32 / DEPTH_24 as f32).to_bits()
        }
        _ if format.is_normalized_bytes() => |bytes| (f32::from(bytes[0]) / 255.0).to_bits(),
        _ if channel_size == 1 => |bytes| bytes[0].into(),
        _ if channel_size == 2 => |bytes| half::f16::from_bits(read(bytes)).to_f32().to_bits(),
        _ => read,
    }
}
