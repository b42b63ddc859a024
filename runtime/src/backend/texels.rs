//! Converting texels on the CPU, where a device does not transfer them in the format that is wanted.
//!
//! No conversion changes the meaning of a number, so sRGB stays encoded.

use bytemuck::pod_read_unaligned as read;
use half::f16;

use crate::resource::{Format, Sampled};

/// The integers of an integer format, and otherwise the bits of floats. Missing colours are 0, and a missing alpha is 1.
type Channels = [u32; 4];

/// Whether the same bytes are the same texels in both formats.
pub fn have_same_bytes(first: Format, second: Format) -> bool {
    let are_bytes = is_four_bytes(first) && is_four_bytes(second);
    first == second || are_bytes && first.has_blue_first() == second.has_blue_first()
}

/// Converts texels between two formats that have the same kind of number. Both slices hold equally many.
pub fn convert(from: Format, to: Format, source: &[u8], destination: &mut [u8]) {
    /// How many texels are decoded at a time, on the stack.
    const RUN: usize = 64;
    // The common pairs have loops of their own, which the compiler can vectorise.
    let is_rgba = |format| have_same_bytes(format, Format::Rgba8);
    if have_same_bytes(from, to) {
        destination.copy_from_slice(source);
    } else if is_four_bytes(from) && is_four_bytes(to) {
        map_texels(source, destination, |[r, g, b, a]| [b, g, r, a]);
    } else if from == Format::Rgb8 && is_rgba(to) {
        map_texels(source, destination, |[r, g, b]| [r, g, b, 255]);
    } else if is_rgba(from) && to == Format::Rgb8 {
        map_texels(source, destination, |[r, g, b, _]| [r, g, b]);
    } else if is_rgba(from) && to == Format::Rgba32F {
        map_texels(source, destination, |[channel]| (f32::from(channel) / 255.0).to_ne_bytes());
    } else if from == Format::Rgba16F && to == Format::Rgba32F {
        map_texels(source, destination, |channel| f16::from_ne_bytes(channel).to_f32().to_ne_bytes());
    } else {
        let mut run = [Channels::default(); RUN];
        for (source, destination) in source.chunks(RUN * from.bytes()).zip(destination.chunks_mut(RUN * to.bytes())) {
            let texels = &mut run[..source.len() / from.bytes()];
            decode(from, source, texels);
            encode(to, texels, destination);
        }
    }
}

/// Gives each texel or channel of `destination` what `convert` makes of that of `source`.
pub fn map_texels<const FROM: usize, const TO: usize>(
    source: &[u8],
    destination: &mut [u8],
    convert: impl Fn([u8; FROM]) -> [u8; TO],
) {
    for (from, to) in source.as_chunks().0.iter().zip(destination.as_chunks_mut().0) {
        *to = convert(*from);
    }
}

fn is_four_bytes(format: Format) -> bool {
    format.is_normalized_bytes() && format.channels() == 4
}

fn decode(format: Format, bytes: &[u8], texels: &mut [Channels]) {
    if format == format.widest() {
        return bytemuck::cast_slice_mut(texels).copy_from_slice(bytes);
    }
    let one = if format.sampled() == Sampled::Float { 1f32.to_bits() } else { 1 };
    let (codec, fields) = (Codec::of(format), Field::all_of(format));
    for (texel, bytes) in texels.iter_mut().zip(bytes.chunks_exact(format.bytes())) {
        *texel = [0, 0, 0, one];
        for (channel, field) in texel.iter_mut().zip(&fields[..format.channels()]) {
            *channel = codec.decode(field.get(bytes), field.bits);
        }
    }
}

fn encode(format: Format, texels: &[Channels], bytes: &mut [u8]) {
    if format == format.widest() {
        return bytes.copy_from_slice(bytemuck::cast_slice(texels));
    }
    bytes.fill(0);
    let (codec, fields) = (Codec::of(format), Field::all_of(format));
    for (texel, bytes) in texels.iter().zip(bytes.chunks_exact_mut(format.bytes())) {
        for (&channel, field) in texel.iter().zip(&fields[..format.channels()]) {
            field.add(bytes, codec.encode(channel, field.bits));
        }
    }
}

/// Where a texel holds one channel: in some bits of an integer of one, two or four bytes.
#[derive(Clone, Copy)]
struct Field {
    offset: usize,
    bytes: usize,
    shift: u32,
    bits: u32,
}

impl Field {
    /// Red, green, blue and alpha. Those that the format lacks mean nothing.
    fn all_of(format: Format) -> [Self; 4] {
        let in_word = |(shift, bits)| Self { offset: 0, bytes: 4, shift, bits };
        let bytes = format.bytes() / format.channels();
        let whole = |index: usize| Self { offset: index * bytes, bytes, shift: 0, bits: 8 * bytes as u32 };
        match format {
            Format::Rgb10A2 => [(0, 10), (10, 10), (20, 10), (30, 2)].map(in_word),
            Format::R11G11B10F => [(0, 11), (11, 11), (22, 10), (0, 0)].map(in_word),
            Format::Depth24 | Format::Depth24Stencil8 => [in_word((8, 24)); 4],
            _ if format.has_blue_first() => [2, 1, 0, 3].map(whole),
            _ => [0, 1, 2, 3].map(whole),
        }
    }

    fn get(self, texel: &[u8]) -> u32 {
        match self.bytes {
            1 => texel[self.offset].into(),
            2 => read::<u16>(&texel[self.offset..self.offset + 2]).into(),
            _ => read::<u32>(&texel[self.offset..self.offset + 4]) >> self.shift & greatest(self.bits),
        }
    }

    /// The field's bits must be zero before.
    fn add(self, texel: &mut [u8], value: u32) {
        let place = &mut texel[self.offset..self.offset + self.bytes];
        match self.bytes {
            1 => place[0] = value as u8,
            2 => place.copy_from_slice(&(value as u16).to_ne_bytes()),
            _ => place.copy_from_slice(&(read::<u32>(place) | value << self.shift).to_ne_bytes()),
        }
    }
}

/// What the bits of a field stand for.
#[derive(Clone, Copy)]
enum Codec {
    /// An integer, or a float of 32 bits.
    Plain,
    /// A number from 0 to 1.
    Normalized,
    Half,
    /// A half float without its sign and the end of its fraction.
    ShortFloat,
}

impl Codec {
    fn of(format: Format) -> Self {
        match format {
            Format::R16F | Format::Rg16F | Format::Rgba16F => Self::Half,
            Format::R11G11B10F => Self::ShortFloat,
            Format::Depth16 | Format::Depth24 | Format::Depth24Stencil8 => Self::Normalized,
            _ if format.is_normalized_bytes() || format.is_deep_normalized() => Self::Normalized,
            _ => Self::Plain,
        }
    }

    fn decode(self, field: u32, bits: u32) -> u32 {
        match self {
            Self::Plain => field,
            Self::Normalized => (field as f32 / greatest(bits) as f32).to_bits(),
            Self::Half => f16::from_bits(field as u16).to_f32().to_bits(),
            Self::ShortFloat => Self::Half.decode(field << (15 - bits), 16),
        }
    }

    fn encode(self, channel: u32, bits: u32) -> u32 {
        let float = f32::from_bits(channel);
        match self {
            Self::Plain => channel,
            // A float cannot hold the half that rounds a depth of 24 bits.
            Self::Normalized => (f64::from(float.clamp(0.0, 1.0)) * f64::from(greatest(bits)) + 0.5) as u32,
            Self::Half => f16::from_f32(float).to_bits().into(),
            Self::ShortFloat => Self::Half.encode(channel, 16) >> (15 - bits) & greatest(bits),
        }
    }
}

fn greatest(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}
