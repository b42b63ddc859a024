//! PNG.

use glam::vec2;
use image::{ColorType, metadata::Orientation};
use png::{BitDepth, Decoder, Info, ScaledFloat, Transformations};

use super::Input;
use crate::gpu::{
    Gpu, Texture, memory,
    pictures::{
        Cause, OpenOptions,
        color::{ColorTag, Primaries},
        rows_per_strip,
        upload::{Header, Upload},
    },
};

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let mut decoder = Decoder::new(input);
    decoder.set_ignore_text_chunk(true);
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;

    let (channels, bits) = reader.output_color_type();
    let is_deep = bits == BitDepth::Sixteen;
    let by_channels = match is_deep {
        true => [ColorType::L16, ColorType::La16, ColorType::Rgb16, ColorType::Rgba16],
        false => [ColorType::L8, ColorType::La8, ColorType::Rgb8, ColorType::Rgba8],
    };
    let color = by_channels[channels.samples() - 1];
    let info = reader.info();
    let ((width, height), is_interlaced) = (info.size(), info.interlaced);
    if info.frame_control.is_some_and(|frame| (frame.width, frame.height) != (width, height)) {
        return Err("its first frame is not of the picture's size".into());
    }
    // No row of an interlaced picture is whole before its last passes.
    let rows_at_once = if is_interlaced { height } else { rows_per_strip(width) };
    let row_bytes = u64::from(width) * u64::from(color.bytes_per_pixel());
    let buffer_bytes = row_bytes.saturating_mul(rows_at_once.into());
    let orientation = info.exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);
    let header = Header {
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        tag: color_tag(info),
        decoder_bytes: if is_interlaced { buffer_bytes } else { 0 },
        ..Header::new((width, height).into(), color)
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
        upload.put_rows(top, color, rows)?;
    }
    // Asking for one more row has the reader check the checksum of the last chunk of data.
    if !is_interlaced {
        reader.next_row()?;
    }
    upload.finish()
}

/// The first of these that the file has counts: `cICP`; `iCCP`; `sRGB`; `cHRM` and `gAMA`.
fn color_tag(info: &Info) -> ColorTag {
    if let Some(code) = info.coding_independent_code_points
        && let Some(tag) =
            ColorTag::from_code_points(code.color_primaries, code.transfer_function, code.is_video_full_range_image)
    {
        return tag;
    }
    if let Some(profile) = &info.icc_profile {
        return ColorTag::Icc(profile.to_vec());
    }
    if info.srgb.is_some() {
        return ColorTag::None;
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
    ColorTag::Described { primaries: primaries.unwrap_or(Primaries::SRGB), exponent }
}
