//! Radiance's .hdr.

use std::io::Read;

use glam::UVec2;
use image::{ImageDecoder, codecs::hdr::HdrDecoder};

use super::Input;
use crate::gpu::{
    Gpu, Texture,
    pictures::{
        Cause, OpenOptions, rows_per_strip,
        upload::{Header, Upload},
    },
};

pub fn decode(gpu: &mut Gpu, input: &mut dyn Input, options: OpenOptions) -> Result<Texture, Cause> {
    let whole = HdrDecoder::with_strictness(&mut *input, false)?;
    let (size, color) = (UVec2::from(whole.dimensions()), whole.color_type());
    let mut upload = Upload::new(gpu, Header::new(size, color), options)?;

    // The decoder reads only whole pictures. Rows do not depend on each other, so each strip is given to it as one.
    let rows = rows_per_strip(size.x);
    for top in (0..size.y).step_by(rows as usize) {
        let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", rows.min(size.y - top), size.x);
        let strip = HdrDecoder::new(header.as_bytes().chain(&mut *input))?;
        let mut samples = vec![0; strip.total_bytes() as usize];
        strip.read_image(&mut samples)?;
        upload.put_rows(top, color, &samples)?;
    }
    upload.finish()
}
