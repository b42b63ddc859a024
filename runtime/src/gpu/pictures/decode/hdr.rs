//! The decoder for Radiance's .hdr.

use std::io::Read;

use glam::UVec2;
use image::{ImageDecoder, codecs::hdr::HdrDecoder};

use super::Input;
use crate::gpu::{
    Gpu, Texture,
    pictures::{Cause, OpenOptions, header::Header, rows_per_strip, upload::Upload},
};

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    // Making a decoder reads the file's header, and leaves `input` at the first row.
    let file = HdrDecoder::new_nonstrict(&mut *input)?;
    let size = UVec2::from(file.dimensions());
    let color_type = file.color_type();
    let mut upload = Upload::new(gpu, Header::new(size, color_type), options)?;

    // The decoder reads only whole pictures. Rows do not depend on each other, so each strip gets a header of its own.
    let rows = rows_per_strip(size.x);
    for top in (0..size.y).step_by(rows as usize) {
        let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", rows.min(size.y - top), size.x);
        let strip = HdrDecoder::new(header.as_bytes().chain(&mut *input))?;
        let mut samples = vec![0; strip.total_bytes() as usize];
        strip.read_image(&mut samples)?;
        upload.put_rows(top, color_type, &samples)?;
    }
    upload.finish()
}
