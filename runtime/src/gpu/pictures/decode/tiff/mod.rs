//! The decoder for the first picture of a TIFF.
//!
//! A TIFF stores its pixels in chunks, which are bands of rows or tiles, each compressed on its own. The `tiff` crate
//! refuses palettes and mishandles extra samples. So `patched` has it return the raw samples of a chunk, and `samples`
//! makes pixels of them.

mod patched;
mod samples;

use std::io;

use glam::{UVec2, uvec2};
use image::metadata::Orientation;
use tiff::{TiffError, decoder::Limits, tags::Tag};

use patched::{PatchedInput, Tiff};
use samples::{Plane, SampleLayout};

use super::Input;
use crate::gpu::{
    Gpu, Texture,
    pictures::{Cause, OpenOptions, color::ColorTag, header::Header, upload::Upload},
};

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    decode_chunks(gpu, input, options).map_err(|cause| {
        let io_error = match cause.downcast_ref() {
            Some(TiffError::IoError(error)) => Some(error),
            _ => cause.downcast_ref::<io::Error>(),
        };
        let ends_early = io_error.is_some_and(|error| error.kind() == io::ErrorKind::UnexpectedEof);
        if ends_early { "the TIFF is cut short".into() } else { cause }
    })
}

fn decode_chunks(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let mut limits = Limits::default();
    // This limit bounds the compressed length of a chunk, which is streamed and so takes no memory.
    limits.intermediate_buffer_size = usize::MAX;
    let mut tiff = Tiff::new(PatchedInput::new(input))?.with_limits(limits);
    let layout = SampleLayout::read(&mut tiff)?;
    let orientation = tiff.find_tag_unsigned(Tag::Orientation).ok().flatten().and_then(Orientation::from_exif);
    let profile = tiff.find_tag(Tag::IccProfile)?.map(|value| value.into_u8_vec()).transpose()?;
    patched::read_raw_samples(&mut tiff)?;

    let size = UVec2::from(tiff.dimensions()?);
    let chunk_size = UVec2::from(tiff.chunk_dimensions()).max(UVec2::ONE);
    // A band may be declared to have more rows than the picture.
    let chunk_pixels = u64::from(chunk_size.x) * u64::from(chunk_size.y.min(size.y));
    let chunk_bytes = chunk_pixels.saturating_mul(layout.bits_per_pixel()).div_ceil(8);
    let header = Header {
        size,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        model: layout.model(),
        sample_type: layout.sample_type(),
        color_tag: ColorTag::from_profile(profile),
        is_premultiplied: layout.is_premultiplied(),
        // Some of the decompressors hold a second copy of the chunk.
        decoder_bytes: chunk_bytes.saturating_mul(2),
    };
    let mut upload = Upload::new(gpu, header, options)?;

    let chunks_across = size.x.div_ceil(chunk_size.x);
    let chunks_per_plane = chunks_across * size.y.div_ceil(chunk_size.y);
    for chunk in 0..chunks_per_plane {
        let mut planes = Vec::new();
        for plane in 0..layout.plane_count() {
            planes.push(Plane::read(&mut tiff, plane * chunks_per_plane + chunk)?);
        }
        let corner = uvec2(chunk % chunks_across, chunk / chunks_across) * chunk_size;
        upload.put_rectangle(corner, chunk_size.min(size - corner), |position| layout.pixel(&planes, position))?;
    }
    upload.finish()
}
