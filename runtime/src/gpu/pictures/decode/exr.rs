//! OpenEXR.

use std::collections::{BTreeMap, HashSet};

use exr::{
    block::{UncompressedBlock, reader::ChunksReader},
    meta::{
        attribute::{ChannelList, IntegerBounds, SampleType},
        header::Header as Part,
    },
    prelude::{Vec2, f16},
};
use glam::{IVec2, UVec2, Vec4, ivec2, vec2};
use image::ColorType;

use super::Input;
use crate::gpu::{
    Gpu, Texture, memory,
    pictures::{
        Cause, OpenOptions,
        color::{ColorTag, Primaries},
        upload::{Header, Upload},
    },
};

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let reader = exr::block::read(input, false)?;
    let layer = choose_layer(reader.headers()).ok_or("the EXR has no picture that is not deep data")?;
    let part = reader.headers()[layer.part].clone();

    // The picture is the display window. The data window may cover less of it, or reach outside it.
    let display = Window::from(part.shared_attributes.display_window);
    let data = Window::from(part.data_window());
    let size = UVec2::try_from(display.end - display.start)?;
    let block_pixels = part.max_block_pixel_size().area() as u64;
    let header = Header {
        tag: color_tag(&part),
        is_premultiplied: layer.channels[3].is_some(),
        // A block is held compressed, in two stages of decompression, and as our texels.
        decoder_bytes: block_pixels.saturating_mul(3 * part.channels.bytes_per_pixel as u64 + 16),
        ..Header::new(size, ColorType::Rgba32F)
    };
    let mut upload = Upload::new(gpu, header, options)?;
    let blank = if layer.channels[3].is_some() { Vec4::ZERO } else { Vec4::W };
    if display.intersect(data) != Some(display) {
        upload.put_pixels(UVec2::ZERO, size, |_| blank)?;
    }

    let window_of = |block: exr::block::BlockIndex| {
        let start = data.start + to_glam(block.pixel_position);
        Window { start, end: start + to_glam(block.pixel_size) }
    };
    let mut missing = HashSet::new();
    let chunks = reader.filter_chunks(false, |_, _, block| {
        let is_shown =
            block.layer == layer.part && block.level == Vec2(0, 0) && display.intersect(window_of(block)).is_some();
        if is_shown {
            missing.insert(block);
        }
        is_shown
    })?;
    for block in chunks.sequential_decompressor(false) {
        let block = block?;
        let window = window_of(block.index);
        let was_missing = missing.remove(&block.index);
        let shown = display.intersect(window).filter(|_| was_missing).ok_or("the EXR's table of blocks is damaged")?;
        let pixels = interleave(&block, &part.channels, &layer, blank)?;
        let (skipped, width) = ((shown.start - window.start).as_uvec2(), block.index.pixel_size.width());
        let pixel_at = |at: UVec2| pixels[(skipped.y + at.y) as usize * width + (skipped.x + at.x) as usize];
        upload.put_pixels((shown.start - display.start).as_uvec2(), (shown.end - shown.start).as_uvec2(), pixel_at)?;
    }
    upload.finish()
}

/// A rectangle in the file's pixel space. The reader has checked that no sum of two of its numbers overflows.
#[derive(Clone, Copy, PartialEq)]
struct Window {
    start: IVec2,
    end: IVec2,
}

impl Window {
    fn intersect(self, other: Self) -> Option<Self> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        start.cmplt(end).all().then_some(Self { start, end })
    }
}

impl From<IntegerBounds> for Window {
    fn from(bounds: IntegerBounds) -> Self {
        let start = ivec2(bounds.position.x(), bounds.position.y());
        Self { start, end: start + to_glam(bounds.size) }
    }
}

fn to_glam(pair: Vec2<usize>) -> IVec2 {
    ivec2(pair.x() as i32, pair.y() as i32)
}

/// The channels that make a picture.
struct Layer {
    part: usize,
    /// The indices of the part's channels that give red, green, blue and alpha.
    channels: [Option<usize>; 4],
}

/// What a layer holds, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Color,
    Luminance,
    Other,
}

/// Colour is preferred to luminance and other data. Among equals it is the layer without a name, then the finished
/// picture of a Blender render, and then the first.
fn choose_layer(parts: &[Part]) -> Option<Layer> {
    let mut candidates = Vec::new();
    for (part, header) in parts.iter().enumerate().filter(|(_, header)| !header.deep) {
        let mut layers = BTreeMap::<String, Vec<(String, usize)>>::new();
        for (index, channel) in header.channels.list.iter().enumerate() {
            let whole_name = channel.name.to_string();
            let (layer, name) = whole_name.rsplit_once('.').unwrap_or(("", &whole_name));
            layers.entry(layer.into()).or_default().push((name.to_ascii_uppercase(), index));
        }
        for (name, channels) in layers {
            let (content, channels) = assign_channels(&channels);
            candidates.push(((content, !name.is_empty(), !name.ends_with("Combined")), Layer { part, channels }));
        }
    }
    candidates.into_iter().min_by(|(rank, _), (other, _)| rank.cmp(other)).map(|(_, layer)| layer)
}

fn assign_channels(channels: &[(String, usize)]) -> (Content, [Option<usize>; 4]) {
    let find = |names: &[&str]| channels.iter().find(|(name, _)| names.contains(&&**name)).map(|(_, index)| *index);
    let color = [find(&["R", "RED"]), find(&["G", "GREEN"]), find(&["B", "BLUE"]), find(&["A", "ALPHA"])];
    let nth = |place: usize| channels.get(place).map(|(_, index)| *index);
    match (color, find(&["Y"])) {
        ([None, None, None, alpha], grey @ Some(_)) if find(&["X"]).is_none() => {
            (Content::Luminance, [grey, grey, grey, alpha])
        }
        ([None, None, None, _], _) if channels.len() == 1 => (Content::Other, [nth(0), nth(0), nth(0), None]),
        ([None, None, None, _], _) => (Content::Other, [nth(0), nth(1), nth(2), None]),
        _ => (Content::Color, color),
    }
}

fn color_tag(part: &Part) -> ColorTag {
    let Some(stated) = part.shared_attributes.chromaticities else { return ColorTag::None };
    let [red, green, blue, white] =
        [stated.red, stated.green, stated.blue, stated.white].map(|at| vec2(at.x(), at.y()));
    ColorTag::Described { primaries: Primaries { red, green, blue, white }, exponent: Some(1.0) }
}

/// The pixels of a block, in which each row holds one channel after another.
fn interleave(block: &UncompressedBlock, list: &ChannelList, layer: &Layer, blank: Vec4) -> Result<Vec<Vec4>, Cause> {
    let (width, area) = (block.index.pixel_size.width(), block.index.pixel_size.area());
    if block.data.len() != area * list.bytes_per_pixel {
        return Err("a block of the EXR has the wrong length".into());
    }
    let mut pixels = memory::with_capacity(area as u64)?;
    pixels.resize(area, blank);
    for line in block.lines(list) {
        let row = &mut pixels[(line.location.position.y() - block.index.pixel_position.y()) * width..][..width];
        let sample_type = list.list[line.location.channel].sample_type;
        for component in (0..4).filter(|&component| layer.channels[component] == Some(line.location.channel)) {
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
