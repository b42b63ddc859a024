//! Changing a TIFF's bytes as the `tiff` crate reads them, so that the crate only has to decompress.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::{
    decoder::Decoder,
    tags::{ByteOrder, CompressionMethod, PhotometricInterpretation, Tag, Type},
};

use crate::gpu::pictures::{Cause, decode::Input};

pub type Tiff<'a> = Decoder<PatchedInput<'a>>;

/// The bytes of a TIFF. They are unchanged until [`read_raw_samples`] is called.
pub struct PatchedInput<'a> {
    input: &'a mut dyn Input,
    /// The offset of the low byte of `PhotometricInterpretation`, which then reads as `BlackIsZero`.
    photometric_offset: Option<u64>,
    /// Whether each byte is read with its bits in reverse order.
    reverses_bits: bool,
}

impl<'a> PatchedInput<'a> {
    pub fn new(input: &'a mut dyn Input) -> Self {
        Self { input, photometric_offset: None, reverses_bits: false }
    }
}

impl Read for PatchedInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.input.stream_position()?;
        let length = self.input.read(buffer)?;
        if let Some(offset) = self.photometric_offset
            && (start..start + length as u64).contains(&offset)
        {
            buffer[(offset - start) as usize] = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
        }
        if self.reverses_bits {
            for byte in &mut buffer[..length] {
                *byte = byte.reverse_bits();
            }
        }
        Ok(length)
    }
}

impl Seek for PatchedInput<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.input.seek(position)
    }
}

/// Makes the decoder return every sample as it is stored, whatever it means. No tag may be read after this call.
pub fn read_raw_samples(tiff: &mut Tiff) -> Result<(), Cause> {
    const LOWEST_BIT_FIRST: u16 = 2;
    // The crate ignores `FillOrder`, which faxes and scanners use. libtiff applies it to all data but that of a JPEG.
    let is_jpeg = tiff.find_tag_unsigned(Tag::Compression)? == Some(CompressionMethod::ModernJPEG.to_u16());
    let reverses_bits = !is_jpeg && tiff.find_tag_unsigned(Tag::FillOrder)? == Some(LOWEST_BIT_FIRST);

    tiff.inner().photometric_offset = Some(find_photometric_offset(tiff)?);
    // This call parses the directory again, now with the patch.
    tiff.seek_to_image(0)?;
    tiff.inner().reverses_bits = reverses_bits;
    Ok(())
}

/// Finds the low byte of the value of `PhotometricInterpretation`.
///
/// A directory is a count followed by entries. An entry has two bytes each for its tag and its type, and then two fields:
/// a count and a value. A field has 4 bytes, or 8 in a BigTIFF.
fn find_photometric_offset(tiff: &mut Tiff) -> Result<u64, Cause> {
    const VERSION_OFFSET: u64 = 2;
    const BIG_TIFF_VERSION: u16 = 43;
    const TAG_AND_TYPE_BYTES: u64 = 4;
    tiff.goto_offset_u64(VERSION_OFFSET)?;
    let is_big_tiff = tiff.read_short()? == BIG_TIFF_VERSION;
    let field_bytes = if is_big_tiff { 8 } else { 4 };

    let directory = tiff.ifd_pointer().ok_or("the TIFF has no picture")?.0;
    tiff.goto_offset_u64(directory)?;
    let entry_count = if is_big_tiff { tiff.read_long8()? } else { tiff.read_short()?.into() };
    let first_entry = tiff.inner().stream_position()?;
    for index in 0..entry_count {
        let entry = first_entry + index * (TAG_AND_TYPE_BYTES + 2 * field_bytes);
        tiff.goto_offset_u64(entry)?;
        let tag = tiff.read_short()?;
        let value_type = tiff.read_short()?;
        if tag == Tag::PhotometricInterpretation.to_u16() && value_type == Type::SHORT.to_u16() {
            let value = entry + TAG_AND_TYPE_BYTES + field_bytes;
            return Ok(if tiff.byte_order() == ByteOrder::BigEndian { value + 1 } else { value });
        }
    }
    Err("the TIFF does not say what its samples mean".into())
}
