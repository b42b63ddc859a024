//! EXIF, on its way from one file to another.

use std::{
    io::{BufReader, Cursor},
    path::Path,
};

use exif::{Context, Field, In, Tag, Value, experimental::Writer};

use super::Cause;
use crate::{
    error::Result,
    file::{about, open_file},
};

/// What a photo's EXIF says about its making: the camera, the time, the place, the author and the copyright.
///
/// It holds nothing about the old pixels, so it suits an edited picture. The orientation is upright and the colour space
/// is sRGB, as opening the photo makes them. The size, the thumbnail and the camera maker's private note are left out.
#[derive(Clone, Debug)]
pub struct Exif {
    /// In the layout of a TIFF, as files embed it.
    bytes: Vec<u8>,
}

impl Exif {
    /// Reads that of a JPEG, PNG, WebP or TIFF. It is `None` if the file has no EXIF that can be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let path = path.as_ref();
        let mut input = BufReader::new(open_file(path).map_err(about(path))?);
        let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut input);
        match read.or_else(|error| error.distill_partial_result(drop)) {
            Ok(found) => Self::of_fields(found.fields()).map_err(about(path)),
            Err(exif::Error::Io(error)) => Err(about(path)(error)),
            Err(_) => Ok(None),
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The numbers and texts of those fields that a TIFF has too, such as the copyright.
    pub(super) fn texts(&self) -> Result<Vec<(u16, Vec<u8>)>, Cause> {
        let (fields, _) = exif::parse_exif(&self.bytes)?;
        let texts = fields.into_iter().filter_map(|field| match (field.tag, field.value) {
            (Tag(Context::Tiff, number), Value::Ascii(parts)) => Some((number, [parts.join(&0), vec![0]].concat())),
            _ => None,
        });
        Ok(texts.collect())
    }

    fn of_fields<'a>(fields: impl Iterator<Item = &'a Field>) -> Result<Option<Self>, Cause> {
        let kept: Vec<_> = fields.filter(|field| outlasts_editing(field)).collect();
        if kept.is_empty() {
            return Ok(None);
        }
        // For both tags, 1 is the plain case: upright, and sRGB.
        let reset = [Tag::Orientation, Tag::ColorSpace].map(|tag| Field {
            tag,
            ifd_num: In::PRIMARY,
            value: Value::Short(vec![1]),
        });
        let mut writer = Writer::new();
        for field in kept.into_iter().chain(&reset) {
            writer.push_field(field);
        }
        let mut bytes = Cursor::new(Vec::new());
        writer.write(&mut bytes, true)?;
        Ok(Some(Self { bytes: bytes.into_inner() }))
    }
}

fn outlasts_editing(field: &Field) -> bool {
    /// The tags in which Windows keeps a rating, and a title, comment, author, keywords and subject.
    const WINDOWS: [u16; 7] = [0x4746, 0x4749, 0x9c9b, 0x9c9c, 0x9c9d, 0x9c9e, 0x9c9f];
    if field.ifd_num != In::PRIMARY || matches!(field.value, Value::Unknown(..)) {
        return false;
    }
    match field.tag {
        Tag::XResolution | Tag::YResolution | Tag::ResolutionUnit => true,
        // The other numbers of this directory describe the layout of the pixels.
        Tag(Context::Tiff, number) => matches!(field.value, Value::Ascii(_)) || WINDOWS.contains(&number),
        Tag::PixelXDimension | Tag::PixelYDimension | Tag::ColorSpace | Tag::Gamma => false,
        // The note points into the old file, and the interoperability directory names the old colour space.
        Tag::MakerNote | Tag(Context::Interop, _) => false,
        _ => true,
    }
}
