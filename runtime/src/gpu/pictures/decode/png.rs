//! The decoder for PNG.

use glam::vec2;
use image::{ColorType, metadata::Orientation};
use png::{BitDepth, Decoder, Info, ScaledFloat, Transformations};

use super::Input;
use crate::gpu::{
    Gpu, Texture, memory,
    pictures::{
        Cause, OpenOptions,
        color::{ColorTag, Primaries},
        header::Header,
        metadata::StoredExif,
        rows_per_strip,
        upload::Upload,
    },
};

pub fn decode(gpu: &mut Gpu, mut input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    // EXIF may follow the pixels, and the orientation is needed before them.
    let exif = StoredExif::read(&mut input)?;
    let mut decoder = Decoder::new(input);
    decoder.set_ignore_text_chunk(true);
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;

    let (channels, bits) = reader.output_color_type();
    let is_deep = bits == BitDepth::Sixteen;
    let types_by_channel_count = if is_deep {
        [ColorType::L16, ColorType::La16, ColorType::Rgb16, ColorType::Rgba16]
    } else {
        [ColorType::L8, ColorType::La8, ColorType::Rgb8, ColorType::Rgba8]
    };
    let color_type = types_by_channel_count[channels.samples() - 1];
    let info = reader.info();
    let (width, height) = info.size();
    let is_interlaced = info.interlaced;
    if info.frame_control.is_some_and(|frame| (frame.width, frame.height) != (width, height)) {
        return Err("its first frame is not of the picture's size".into());
    }
    // No row of an interlaced picture is complete before the last passes of the interlacing.
    let rows_at_once = if is_interlaced { height } else { rows_per_strip(width) };
    let row_bytes = u64::from(width) * u64::from(color_type.bytes_per_pixel());
    let buffer_bytes = row_bytes.saturating_mul(rows_at_once.into());
    let header = Header {
        orientation: exif.and_then(|exif| exif.orientation()).unwrap_or(Orientation::NoTransforms),
        color_tag: color_tag(info),
        decoder_bytes: if is_interlaced { buffer_bytes } else { 0 },
        ..Header::new((width, height).into(), color_type)
    };
    let mut upload = Upload::new(gpu, header, options)?;

    let mut buffer = memory::zeroed(buffer_bytes)?;
    for top in (0..height).step_by(rows_at_once as usize) {
        let rows = &mut buffer[..row_bytes as usize * rows_at_once.min(height - top) as usize];
        if is_interlaced {
            reader.next_frame(rows)?;
        } else {
            for row in rows.chunks_mut(row_bytes as usize) {
                reader.read_row(row)?.ok_or("the PNG is cut short")?;
            }
        }
        if is_deep {
            for sample in rows.as_chunks_mut().0 {
                *sample = u16::from_be_bytes(*sample).to_ne_bytes();
            }
        }
        upload.put_rows(top, color_type, rows)?;
    }
    // Asking for one more row makes the reader verify the checksum of the last chunk of data.
    if !is_interlaced {
        reader.next_row()?;
    }
    upload.finish()
}

/// Reads the colour chunks in their order of precedence: `cICP`, `iCCP`, `sRGB`, and last `cHRM` with `gAMA`.
fn color_tag(info: &Info) -> ColorTag {
    if let Some(tag) = info.coding_independent_code_points.and_then(ColorTag::from_code_points) {
        return tag;
    }
    if let Some(profile) = &info.icc_profile {
        return ColorTag::Icc(profile.to_vec());
    }
    if info.srgb.is_some() {
        return ColorTag::Untagged;
    }
    let point = |(x, y): (ScaledFloat, ScaledFloat)| vec2(x.into_value(), y.into_value());
    // Some tools write zeros for what they do not know.
    let primaries = info.chrm_chunk.filter(|chunk| point(chunk.white).y > 0.0).map(|chunk| Primaries {
        red: point(chunk.red),
        green: point(chunk.green),
        blue: point(chunk.blue),
        white: point(chunk.white),
    });
    let exponent = info.gama_chunk.map(ScaledFloat::into_value).filter(|&gamma| gamma > 0.0).map(f32::recip);
    ColorTag::Chromaticities { primaries: primaries.unwrap_or(Primaries::SRGB), exponent }
}
