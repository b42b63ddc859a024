//! JPEG.

use std::{collections::HashMap, io::SeekFrom};

use glam::uvec2;
use image::{ColorType, metadata::Orientation};
use zune_jpeg::{
    JpegDecoder, ScanlineReadStatus, ScanlineStatus,
    errors::DecodeErrors,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::Input;
use crate::gpu::{
    Gpu, Texture, memory,
    pictures::{
        Cause, OpenOptions,
        color::{ColorTag, Model},
        rows_per_strip,
        upload::{Header, Upload},
    },
};

const CUT_SHORT: &str = "the JPEG is cut short";

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let mut bytes = read_all(input, options)?;
    let scans = find_scans(&bytes).ok_or(CUT_SHORT)?;
    if scans.is_progressive {
        pad_last_scan(&mut bytes, scans.end)?;
    }
    // Many files that viewers show have small faults in their headers.
    let lenient = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), lenient);
    decoder.decode_headers()?;
    let (output, color, model) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ColorSpace::Luma, ColorType::L8, Model::Grey),
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => (ColorSpace::CMYK, ColorType::Rgba8, Model::Cmyk),
        _ => (ColorSpace::RGB, ColorType::Rgb8, Model::Rgb),
    };
    // Where data is missing or damaged, a lenient decoder would fill in grey and say nothing.
    decoder.set_options(lenient.set_strict_mode(true).jpeg_set_out_colorspace(output));

    let size = decoder.info().map(|info| uvec2(info.width.into(), info.height.into())).ok_or(CUT_SHORT)?;
    let row_bytes = size.x as usize * usize::from(color.bytes_per_pixel());
    // A progressive picture is held whole: in 2 bytes a sample, and again while a scan refines it.
    let is_held_whole = decoder.buffers_all_coefficients() == Some(true);
    let coefficient_bytes = if is_held_whole { 4 * row_bytes as u64 * u64::from(size.y) } else { 0 };
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let header = Header {
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        model,
        tag: decoder.icc_profile().map_or(ColorTag::None, ColorTag::Icc),
        decoder_bytes: bytes.len() as u64 + coefficient_bytes,
        ..Header::new(size, color)
    };
    let mut upload = Upload::new(gpu, header, options)?;

    let mut scanlines = decoder.scanline_output();
    let mut buffer = vec![0; row_bytes * rows_per_strip(size.x) as usize];
    let mut top = 0;
    while top < size.y {
        let status = scanlines.read_scanlines(&mut buffer, row_bytes).map_err(damaged)?;
        let ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. } = status else { return Err(CUT_SHORT.into()) };
        let samples = &mut buffer[..rows * row_bytes];
        if model == Model::Cmyk {
            // Photoshop stores inks inverted, and every other tool has followed it.
            for sample in samples.iter_mut() {
                *sample = !*sample;
            }
        }
        upload.put_rows(top, color, samples)?;
        top += rows as u32;
    }
    if scanlines.finish().map_err(damaged)? != ScanlineStatus::Complete {
        return Err(CUT_SHORT.into());
    }
    upload.finish()
}

fn damaged(error: DecodeErrors) -> Cause {
    format!("the JPEG is damaged or cut short: {error}").into()
}

fn read_all(input: &mut dyn Input, options: OpenOptions) -> Result<Vec<u8>, Cause> {
    let length = input.seek(SeekFrom::End(0))?;
    if length > options.max_bytes {
        return Err("the file is larger than the limit on a picture's memory; `OpenOptions::max_bytes` sets it".into());
    }
    let mut bytes = memory::zeroed(length)?;
    input.rewind()?;
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Has a decoder fail if the last scan lacks data. Even a strict one would go on with zeros in a progressive scan.
///
/// The padding is all ones, which is never a Huffman code. A whole scan ends before it.
fn pad_last_scan(bytes: &mut Vec<u8>, end: usize) -> Result<(), Cause> {
    // The next code may come only after a bit for each coefficient that is not zero, in up to 2^15 blocks of 64.
    let padding = [0xff, 0x00].repeat(end.min(1 << 18));
    bytes.truncate(end);
    bytes.try_reserve_exact(padding.len() + 2).map_err(|_| "out of memory")?;
    bytes.extend(padding);
    bytes.extend([0xff, 0xd9]);
    Ok(())
}

struct Scans {
    is_progressive: bool,
    /// Where the end marker is.
    end: usize,
}

/// `None` unless the scans before the end marker bring every coefficient of every component to its last bit.
///
/// A decoder cannot tell a file that was cut between two scans from a blurred picture. See ITU-T T.81, B.2.2 and B.2.3.
fn find_scans(file: &[u8]) -> Option<Scans> {
    let mut bytes = file;
    let mut is_progressive = false;
    // For each component's identifier, a bit for each of the 64 coefficients that is not whole yet.
    let mut missing = HashMap::<u8, u64>::new();
    loop {
        let start = bytes.iter().position(|&byte| byte == 0xff)?;
        bytes = &bytes[start + 1..];
        let (marker, length) = match *bytes {
            [0xd9, ..] => {
                let is_whole = missing.values().all(|&coefficients| coefficients == 0);
                return is_whole.then_some(Scans { is_progressive, end: file.len() - bytes.len() - 1 });
            }
            [marker @ (0xc0..=0xcf | 0xda..=0xfe), high, low, ..] => (marker, u16::from_be_bytes([high, low])),
            _ => continue,
        };
        // A segment is skipped whole, as metadata may hold a thumbnail with markers of its own.
        let segment = bytes.get(3..1 + usize::from(length))?;
        bytes = &bytes[3 + segment.len()..];
        match (marker, segment) {
            // Only a progressive frame splits its coefficients among scans. In others the first stands for all.
            (0xc0..=0xc2, [_, _, _, _, _, _, components @ ..]) => {
                is_progressive = marker == 0xc2;
                let coefficients = if is_progressive { u64::MAX } else { 1 };
                missing = components.chunks(3).map(|component| (component[0], coefficients)).collect();
            }
            (0xda, [_, components @ .., first, last, approximation]) if approximation & 0xf == 0 => {
                let band = (*first..=(*last).min(63)).fold(0, |band, index| band | 1 << index);
                for component in components.chunks(2) {
                    missing.entry(component[0]).and_modify(|coefficients| *coefficients &= !band);
                }
            }
            _ => {}
        }
    }
}
