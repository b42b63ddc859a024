//! A decoder for each kind of file.
//!
//! The `image` crate would hold a whole picture in memory, and hides what some files say about their colour and alpha. So the
//! codec crates that it builds on are called directly where they can do better.

mod exr;
mod hdr;
mod jpeg;
mod png;
mod tiff;

use std::io::{BufRead, Seek};

use image::{ImageDecoder, ImageFormat, ImageReader, metadata::Orientation};

use super::{Cause, OpenOptions, color::ColorTag, header::Header, metadata::StoredExif, upload::Upload};
use crate::gpu::{Gpu, Texture, memory};

/// A file, or bytes in memory.
pub trait Input: BufRead + Seek {}

impl<T: BufRead + Seek> Input for T {}

/// Decodes a file, whose kind is found from its first bytes. Only a TGA, which has no signature, goes by its name.
pub fn decode(
    gpu: &mut Gpu,
    input: &mut dyn Input,
    kind_by_name: Option<ImageFormat>,
    options: OpenOptions,
) -> Result<Texture, Cause> {
    let kind = match input.fill_buf()? {
        [] => return Err("the file is empty".into()),
        // `image` knows only one of the signatures of Radiance files, and not those of BigTIFF.
        [b'#', b'?', ..] => Some(ImageFormat::Hdr),
        [b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..] => Some(ImageFormat::Tiff),
        start => image::guess_format(start).ok().or(kind_by_name.filter(|&kind| kind == ImageFormat::Tga)),
    };
    let kind = kind.ok_or("this is not a PNG, JPEG, WebP, TIFF, EXR or .hdr file")?;
    gpu.scope(|gpu| match kind {
        ImageFormat::Png => png::decode(gpu, input, options),
        ImageFormat::Jpeg => jpeg::decode(gpu, input, options),
        ImageFormat::Tiff => tiff::decode(gpu, input, options),
        ImageFormat::OpenExr => exr::decode(gpu, input, options),
        ImageFormat::Hdr => hdr::decode(gpu, input, options),
        other => decode_whole(gpu, input, other, options),
    })
}

/// Decodes a WebP, or any kind that the user has turned on in `image`, all at once.
fn decode_whole(
    gpu: &mut Gpu,
    input: &mut dyn Input,
    kind: ImageFormat,
    options: OpenOptions,
) -> Result<Texture, Cause> {
    let mut decoder = ImageReader::with_format(input, kind).into_decoder()?;
    let color_type = decoder.color_type();
    let length = decoder.total_bytes();
    // `image` misses the orientation in EXIF that has a prefix. Some kinds state it outside EXIF.
    let exif = decoder.exif_metadata()?.and_then(|chunk| StoredExif::parse(&chunk));
    let orientation = match exif {
        Some(exif) if kind == ImageFormat::WebP => exif.orientation().unwrap_or(Orientation::NoTransforms),
        _ => decoder.orientation()?,
    };
    let header = Header {
        orientation,
        color_tag: ColorTag::from_profile(decoder.icc_profile()?),
        // The WebP decoder works in buffers of its own, of up to twice the size of its result.
        decoder_bytes: length.saturating_mul(3),
        ..Header::new(decoder.dimensions().into(), color_type)
    };
    let mut upload = Upload::new(gpu, header, options)?;
    let mut samples = memory::zeroed(length)?;
    decoder.read_image(&mut samples)?;
    upload.put_rows(0, color_type, &samples)?;
    upload.finish()
}
