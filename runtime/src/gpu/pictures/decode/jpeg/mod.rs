//! The decoder for JPEG.

mod scans;

use std::io::SeekFrom;

use glam::uvec2;
use image::{ColorType, metadata::Orientation};
use zune_jpeg::{
    JpegDecoder, ScanlineReadStatus, ScanlineStatus,
    errors::DecodeErrors,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use scans::Scans;

use super::Input;
use crate::gpu::{
    Gpu, Texture, memory,
    pictures::{
        Cause, OpenOptions,
        color::ColorTag,
        header::{ColorModel, Header},
        metadata::StoredExif,
        rows_per_strip,
        upload::Upload,
    },
};

const CUT_SHORT: &str = "the JPEG is cut short";

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let mut file = read_whole_file(input, options)?;
    Scans::find(&file).ok_or(CUT_SHORT)?.pad_last(&mut file)?;

    // The headers are read leniently, since many files that viewers show have small faults there.
    let lenient = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&file[..]), lenient);
    decoder.decode_headers()?;
    let model = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => ColorModel::Grey,
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => ColorModel::Cmyk,
        _ => ColorModel::Rgb,
    };
    let (output_space, color_type) = match model {
        ColorModel::Grey => (ColorSpace::Luma, ColorType::L8),
        ColorModel::Rgb => (ColorSpace::RGB, ColorType::Rgb8),
        ColorModel::Cmyk => (ColorSpace::CMYK, ColorType::Rgba8),
    };
    // The pixels are read strictly. Where data is missing or damaged, a lenient decoder fills in grey and says nothing.
    decoder.set_options(lenient.set_strict_mode(true).jpeg_set_out_colorspace(output_space));

    let size = decoder.info().map(|info| uvec2(info.width.into(), info.height.into())).ok_or(CUT_SHORT)?;
    let row_bytes = size.x as usize * usize::from(color_type.bytes_per_pixel());
    // A progressive picture is held whole: once in 2 bytes a sample, and again while a scan refines it.
    let is_held_whole = decoder.buffers_all_coefficients() == Some(true);
    let coefficient_bytes = if is_held_whole { 4 * row_bytes as u64 * u64::from(size.y) } else { 0 };
    let exif = decoder.exif().and_then(|chunk| StoredExif::parse(chunk));
    let color_tag = match decoder.icc_profile() {
        Some(profile) => ColorTag::Icc(profile),
        None if model != ColorModel::Cmyk && exif.as_ref().is_some_and(StoredExif::states_adobe_rgb) => {
            ColorTag::ADOBE_RGB
        }
        None => ColorTag::Untagged,
    };
    let header = Header {
        orientation: exif.and_then(|exif| exif.orientation()).unwrap_or(Orientation::NoTransforms),
        model,
        color_tag,
        decoder_bytes: file.len() as u64 + coefficient_bytes,
        ..Header::new(size, color_type)
    };
    let mut upload = Upload::new(gpu, header, options)?;

    let mut scanlines = decoder.scanline_output();
    let mut strip = vec![0; row_bytes * rows_per_strip(size.x) as usize];
    let mut top = 0;
    while top < size.y {
        let status = scanlines.read_scanlines(&mut strip, row_bytes).map_err(cannot_decode)?;
        let ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. } = status else { return Err(CUT_SHORT.into()) };
        let samples = &mut strip[..rows * row_bytes];
        if model == ColorModel::Cmyk {
            // Photoshop stores inks inverted, and other tools have followed it.
            for sample in samples.iter_mut() {
                *sample = u8::MAX - *sample;
            }
        }
        upload.put_rows(top, color_type, samples)?;
        top += rows as u32;
    }
    let status = scanlines.finish().map_err(cannot_decode)?;
    if status != ScanlineStatus::Complete {
        return Err(CUT_SHORT.into());
    }
    upload.finish()
}

fn cannot_decode(error: DecodeErrors) -> Cause {
    format!("the JPEG is damaged, cut short, or of a kind that is not supported: {error}").into()
}

fn read_whole_file(input: &mut dyn Input, options: OpenOptions) -> Result<Vec<u8>, Cause> {
    let length = input.seek(SeekFrom::End(0))?;
    if length > options.max_bytes {
        return Err("the file is larger than the limit on a picture's memory; `OpenOptions::max_bytes` sets it".into());
    }
    let mut file = memory::zeroed(length)?;
    input.rewind()?;
    input.read_exact(&mut file)?;
    Ok(file)
}
