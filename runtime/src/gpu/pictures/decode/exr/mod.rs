//! The decoder for OpenEXR.
//!
//! An EXR states two rectangles. The display window is the picture. The data window is where the file has pixels, and may
//! cover less than the picture or reach outside it. The pixels come in blocks, which are bands of rows or tiles, in any order.

mod layer;

use std::collections::HashSet;

use exr::{
    block::{BlockIndex, UncompressedBlock, reader::ChunksReader},
    meta::{
        attribute::{ChannelList, IntegerBounds, SampleType},
        header::Header as Part,
    },
    prelude::{Vec2, f16},
};
use glam::{IVec2, UVec2, Vec4, ivec2, vec2};
use image::ColorType;

use layer::Layer;

use super::Input;
use crate::gpu::{
    Gpu, Texture, memory,
    pictures::{
        Cause, OpenOptions,
        color::{ColorTag, Primaries},
        header::Header,
        upload::Upload,
    },
};

/// Whether the `exr` crate refuses files with small faults that other readers accept.
const PEDANTIC: bool = false;
const DAMAGED_TABLE: &str = "the EXR's table of blocks is damaged";

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let reader = exr::block::read(input, PEDANTIC)?;
    let layer = Layer::choose(reader.headers()).ok_or("the EXR has no picture that is not deep data")?;
    let part = reader.headers()[layer.part].clone();

    let display_window = Rectangle::from(part.shared_attributes.display_window);
    let data_window = Rectangle::from(part.data_window());
    let size = UVec2::try_from(display_window.end - display_window.start)?;
    // A block is held compressed, in two stages of decompression, and as our texels.
    let bytes_per_block_pixel = 3 * part.channels.bytes_per_pixel + size_of::<Vec4>();
    let header = Header {
        color_tag: color_tag(&part),
        is_premultiplied: layer.has_alpha(),
        decoder_bytes: (part.max_block_pixel_size().area() as u64).saturating_mul(bytes_per_block_pixel as u64),
        ..Header::new(size, ColorType::Rgba32F)
    };
    let mut upload = Upload::new(gpu, header, options)?;
    let background = if layer.has_alpha() { Vec4::ZERO } else { Vec4::W };
    if display_window.intersect(data_window) != Some(display_window) {
        upload.put_rectangle(UVec2::ZERO, size, |_| background)?;
    }

    let bounds_of = |block: BlockIndex| {
        let start = data_window.start + to_glam(block.pixel_position);
        Rectangle { start, end: start + to_glam(block.pixel_size) }
    };
    // Each block that is asked for must come exactly once, or a part of the texture would stay unwritten.
    let mut awaited = HashSet::new();
    let chunks = reader.filter_chunks(PEDANTIC, |_, _, block| {
        let is_full_size = block.level == Vec2(0, 0);
        let is_needed =
            block.layer == layer.part && is_full_size && display_window.intersect(bounds_of(block)).is_some();
        if is_needed {
            awaited.insert(block);
        }
        is_needed
    })?;
    for block in chunks.sequential_decompressor(PEDANTIC) {
        let block = block?;
        let was_awaited = awaited.remove(&block.index);
        if !was_awaited {
            return Err(DAMAGED_TABLE.into());
        }
        let bounds = bounds_of(block.index);
        let visible = display_window.intersect(bounds).ok_or(DAMAGED_TABLE)?;
        let pixels = pixels_of(&block, &part.channels, &layer, background)?;
        let corner_in_block = (visible.start - bounds.start).as_uvec2();
        let corner_in_picture = (visible.start - display_window.start).as_uvec2();
        upload.put_rectangle(corner_in_picture, (visible.end - visible.start).as_uvec2(), |position| {
            let in_block = corner_in_block + position;
            pixels[in_block.y as usize * block.index.pixel_size.width() + in_block.x as usize]
        })?;
    }
    upload.finish()
}

/// A rectangle in the file's pixel space. The `exr` crate has checked that no sum of two of its numbers overflows.
#[derive(Clone, Copy, PartialEq)]
struct Rectangle {
    start: IVec2,
    end: IVec2,
}

impl Rectangle {
    fn intersect(self, other: Self) -> Option<Self> {
        let start = self.start.max(other.start);
        let end = self.end.min(other.end);
        start.cmplt(end).all().then_some(Self { start, end })
    }
}

impl From<IntegerBounds> for Rectangle {
    fn from(bounds: IntegerBounds) -> Self {
        let start = ivec2(bounds.position.x(), bounds.position.y());
        Self { start, end: start + to_glam(bounds.size) }
    }
}

fn to_glam(pair: Vec2<usize>) -> IVec2 {
    ivec2(pair.x() as i32, pair.y() as i32)
}

fn color_tag(part: &Part) -> ColorTag {
    let Some(stated) = part.shared_attributes.chromaticities else { return ColorTag::Untagged };
    let xy = |point: Vec2<f32>| vec2(point.x(), point.y());
    let primaries =
        Primaries { red: xy(stated.red), green: xy(stated.green), blue: xy(stated.blue), white: xy(stated.white) };
    ColorTag::Chromaticities { primaries, exponent: Some(1.0) }
}

/// Gathers a layer's RGBA pixels from a block, in which each row holds one whole channel after another.
///
/// What the layer has no channel for is taken from `background`.
fn pixels_of(
    block: &UncompressedBlock,
    channels: &ChannelList,
    layer: &Layer,
    background: Vec4,
) -> Result<Vec<Vec4>, Cause> {
    let width = block.index.pixel_size.width();
    let area = block.index.pixel_size.area();
    if block.data.len() != area * channels.bytes_per_pixel {
        return Err("a block of the EXR has the wrong length".into());
    }
    let mut pixels = memory::with_capacity(area as u64)?;
    pixels.resize(area, background);
    for line in block.lines(channels) {
        let row_in_block = line.location.position.y() - block.index.pixel_position.y();
        let row = &mut pixels[row_in_block * width..][..width];
        let channel = line.location.channel;
        let sample_type = channels.list[channel].sample_type;
        for component in (0..4).filter(|&component| layer.rgba_channels[component] == Some(channel)) {
            for (pixel, sample) in row.iter_mut().zip(line.value.chunks(sample_type.bytes_per_sample())) {
                pixel[component] = match sample_type {
                    SampleType::F16 => f16::from_bits(bytemuck::pod_read_unaligned(sample)).to_f32(),
                    SampleType::F32 => bytemuck::pod_read_unaligned(sample),
                    SampleType::U32 => bytemuck::pod_read_unaligned::<u32>(sample) as f32,
                };
            }
        }
    }
    Ok(pixels)
}
