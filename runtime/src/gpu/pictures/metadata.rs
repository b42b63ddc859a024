//! A photo's EXIF: what it says about the pixels, and what is carried over to an edited picture.

use std::{
    io::{self, BufRead, BufReader, Cursor, Seek},
    path::Path,
};

use exif::{Context, Field, In, Tag, Value, experimental::Writer};
use image::{ImageDecoder, ImageFormat, codecs::webp::WebPDecoder, metadata::Orientation};

use super::{Cause, resolution::Resolution};
use crate::{
    error::Result,
    file::{about, open_file},
};

/// What a photo's EXIF says about its making: the camera, the time, the place, the author and the copyright.
/// It also has the resolution in pixels to the inch, wherever the file states that.
///
/// It holds nothing about the old pixels, so it suits an edited picture. The orientation is upright and the colour space
/// is sRGB, as opening the photo makes them. The size, the thumbnail and the camera maker's private note are left out.
#[derive(Clone, Debug)]
pub struct Exif {
    /// The fields in the layout of a TIFF, which is how files embed them.
    bytes: Vec<u8>,
    resolution: Option<Resolution>,
}

/// An EXIF field that a TIFF holds as a text of its own, such as the copyright.
pub(super) struct TiffText {
    pub tag: u16,
    /// The text, with a zero at its end.
    pub bytes: Vec<u8>,
}

impl Exif {
    /// Reads the EXIF of a JPEG, PNG, WebP or TIFF. Returns `None` if the file has none that can be read, and no resolution.
    pub fn open(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let path = path.as_ref();
        let mut input = BufReader::new(open_file(path).map_err(about(path))?);
        let stored = StoredExif::read(&mut input).map_err(about(path))?;
        let in_jfif = Resolution::of_jfif(input.fill_buf().map_err(about(path))?);
        let in_exif = stored.as_ref().and_then(|stored| Resolution::of_exif(&stored.0));
        let in_png = png::Decoder::new(input).read_info().ok().and_then(|reader| Resolution::of_png(reader.info()));
        Self::for_edited_picture(stored.as_ref(), in_png.or(in_exif).or(in_jfif)).map_err(about(path))
    }

    pub(super) fn resolution(&self) -> Option<Resolution> {
        self.resolution
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn tiff_texts(&self) -> Result<Vec<TiffText>, Cause> {
        let (fields, _) = exif::parse_exif(&self.bytes)?;
        let mut texts = Vec::new();
        for field in fields {
            if let Tag(Context::Tiff, tag) = field.tag
                && let Value::Ascii(parts) = field.value
            {
                let mut bytes = parts.join(&0);
                bytes.push(0);
                texts.push(TiffText { tag, bytes });
            }
        }
        Ok(texts)
    }

    fn for_edited_picture(stored: Option<&StoredExif>, resolution: Option<Resolution>) -> Result<Option<Self>, Cause> {
        const UPRIGHT: u16 = 1;
        const SRGB: u16 = 1;
        let stored_fields = stored.into_iter().flat_map(|stored| stored.0.fields());
        let mut kept: Vec<_> = stored_fields.filter(|field| is_true_after_editing(field)).collect();
        let resolution_fields = resolution.map(Resolution::for_exif);
        kept.extend(resolution_fields.iter().flatten());
        if kept.is_empty() {
            return Ok(None);
        }
        let short_field = |tag, value| Field { tag, ifd_num: In::PRIMARY, value: Value::Short(vec![value]) };
        let reset = [short_field(Tag::Orientation, UPRIGHT), short_field(Tag::ColorSpace, SRGB)];
        let mut writer = Writer::new();
        for field in kept.into_iter().chain(&reset) {
            writer.push_field(field);
        }
        let mut bytes = Cursor::new(Vec::new());
        let is_little_endian = true;
        writer.write(&mut bytes, is_little_endian)?;
        Ok(Some(Self { bytes: bytes.into_inner(), resolution }))
    }
}

fn is_true_after_editing(field: &Field) -> bool {
    /// The tags in which Windows keeps a rating, and a title, comment, author, keywords and subject.
    const WINDOWS_TAGS: [u16; 7] = [0x4746, 0x4749, 0x9c9b, 0x9c9c, 0x9c9d, 0x9c9e, 0x9c9f];
    if field.ifd_num != In::PRIMARY || matches!(field.value, Value::Unknown(..)) {
        return false;
    }
    match field.tag {
        // The numeric fields of TIFF's directory describe the layout of the pixels, or the resolution, which is written anew.
        Tag(Context::Tiff, tag) => matches!(field.value, Value::Ascii(_)) || WINDOWS_TAGS.contains(&tag),
        Tag::PixelXDimension | Tag::PixelYDimension | Tag::ColorSpace | Tag::Gamma => false,
        // The maker's note has offsets into the old file, and the interoperability directory names the old colour space.
        Tag::MakerNote | Tag(Context::Interop, _) => false,
        _ => true,
    }
}

/// All the EXIF of a file, as it is stored. Damaged fields are left out, as a viewer shows the picture regardless.
pub(super) struct StoredExif(exif::Exif);

impl StoredExif {
    /// Finds the EXIF anywhere in a file, even after the pixels, and then rewinds `input`.
    pub fn read(input: &mut (impl BufRead + Seek)) -> io::Result<Option<Self>> {
        let is_webp = matches!(image::guess_format(input.fill_buf()?), Ok(ImageFormat::WebP));
        let found = if is_webp {
            // The `exif` crate would refuse the prefix that `parse` removes.
            let chunk = WebPDecoder::new(&mut *input).and_then(|mut decoder| decoder.exif_metadata());
            chunk.ok().flatten().and_then(|chunk| Self::parse(&chunk))
        } else {
            match lenient_reader().read_from_container(input) {
                Err(exif::Error::Io(error)) => return Err(error),
                parsed => Self::keep_what_was_parsed(parsed),
            }
        };
        input.rewind()?;
        Ok(found)
    }

    /// Parses EXIF that a decoder has taken out of its file.
    pub fn parse(chunk: &[u8]) -> Option<Self> {
        // This prefix belongs in a JPEG alone, but libvips writes it into a WebP too.
        let chunk = chunk.strip_prefix(b"Exif\0\0").unwrap_or(chunk);
        Self::keep_what_was_parsed(lenient_reader().read_raw(chunk.to_vec()))
    }

    fn keep_what_was_parsed(parsed: Result<exif::Exif, exif::Error>) -> Option<Self> {
        parsed.or_else(|error| error.distill_partial_result(drop)).ok().map(Self)
    }

    /// The turn or mirroring that makes the picture upright.
    pub fn orientation(&self) -> Option<Orientation> {
        Orientation::from_exif(self.number(Tag::Orientation)?.try_into().ok()?)
    }

    /// Whether the photo is in Adobe RGB. Cameras say so by two fields of the DCF standard, and embed no profile.
    pub fn states_adobe_rgb(&self) -> bool {
        const UNCALIBRATED: u32 = 0xffff;
        let index = self.value(Tag::InteroperabilityIndex);
        self.number(Tag::ColorSpace) == Some(UNCALIBRATED)
            && matches!(index, Some(Value::Ascii(parts)) if *parts == [b"R03"])
    }

    fn number(&self, tag: Tag) -> Option<u32> {
        self.value(tag)?.get_uint(0)
    }

    fn value(&self, tag: Tag) -> Option<&Value> {
        self.0.get_field(tag, In::PRIMARY).map(|field| &field.value)
    }
}

fn lenient_reader() -> exif::Reader {
    let mut reader = exif::Reader::new();
    reader.continue_on_error(true);
    reader
}
