//! A decoder for each kind of file.
//!
//! `image` would hold a whole picture in memory, and hides what some files say about their colour and alpha. So the
//! codecs below it are called directly where they can do better.

mod exr;
mod hdr;
mod jpeg;
mod png;
mod tiff;

use std::io::{BufRead, Seek};

use image::{ImageDecoder, ImageFormat, ImageReader};

use super::{
    Cause, OpenOptions,
    color::ColorTag,
    upload::{Header, Upload},
};
use crate::gpu::{Gpu, Texture, memory};

/// A file, or bytes in memory.
pub trait Input: BufRead + Seek {}

impl<T: BufRead + Seek> Input for T {}

/// Decodes a file of the kind that its content tells. A TGA has no signature, and goes by `named`.
pub fn decode(
    gpu: &mut Gpu,
    input: &mut dyn Input,
    named: Option<ImageFormat>,
    options: OpenOptions,
) -> Result<Texture, Cause> {
    let kind = match input.fill_buf()? {
        [] => return Err("the file is empty".into()),
        // `image` knows only one of the signatures of Radiance files, and not those of BigTIFF.
        [b'#', b'?', ..] => Some(ImageFormat::Hdr),
        [b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..] => Some(ImageFormat::Tiff),
        start => image::guess_format(start).ok().or(named.filter(|&named| named == ImageFormat::Tga)),
    };
    gpu.scope(|gpu| match kind.ok_or("this is not a PNG, JPEG, WebP, TIFF, EXR or .hdr file")? {
        ImageFormat::Png => png::decode(gpu, input, options),
        ImageFormat::Jpeg => jpeg::decode(gpu, input, options),
        ImageFormat::Tiff => tiff::decode(gpu, input, options),
        ImageFormat::OpenExr => exr::decode(gpu, input, options),
        ImageFormat::Hdr => hdr::decode(gpu, input, options),
        other => decode_whole(gpu, input, other, options),
    })
}

/// Decodes a WebP, or any kind that the user has turned on in `image`.
fn decode_whole(
    gpu: &mut Gpu,
    input: &mut dyn Input,
    kind: ImageFormat,
    options: OpenOptions,
) -> Result<Texture, Cause> {
    let mut decoder = ImageReader::with_format(input, kind).into_decoder()?;
    let (color, length) = (decoder.color_type(), decoder.total_bytes());
    let header = Header {
        orientation: decoder.orientation()?,
        tag: decoder.icc_profile()?.map_or(ColorTag::None, ColorTag::Icc),
        // The WebP decoder works in buffers of its own, of up to twice the size of its result.
        decoder_bytes: length.saturating_mul(3),
        ..Header::new(decoder.dimensions().into(), color)
    };
    let mut upload = Upload::new(gpu, header, options)?;
    let mut samples = memory::zeroed(length)?;
    decoder.read_image(&mut samples)?;
    upload.put_rows(0, color, &samples)?;
    upload.finish()
}
