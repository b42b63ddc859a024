//! The public calls that save a picture.

use std::{ops::Range, path::Path};

use glam::{Vec4, uvec2};
use image::{DynamicImage, ImageFormat};

use super::{
    Cause, Exif,
    channels::Channels,
    download::{Description, Download},
    encode::encode,
    preview,
};
use crate::{
    backend::{Rows, Viewport},
    error::Result,
    file::{about, replace_file_with},
    gpu::{Gpu, Target, Texture, memory, read_back::Request},
    resource::{Format, Meaning},
};

/// How [`Target::save_with`] and [`Texture::save_with`] write a picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SaveOptions {
    /// The quality of a JPEG, from 1 to 100. The default is 90.
    pub jpeg_quality: u8,
    /// The EXIF to embed in a JPEG, PNG or WebP. A TIFF gets only its resolution and its texts, and other kinds nothing.
    pub exif: Option<Exif>,
    /// Whether the stored numbers are saved as if their [`Meaning`] were unknown, so that none is converted or premultiplied.
    /// An alpha channel is then saved even if it is opaque.
    pub is_data: bool,
}

impl Default for SaveOptions {
    fn default() -> Self {
        Self { jpeg_quality: 90, exif: None, is_data: false }
    }
}

impl SaveOptions {
    /// Sets the quality of a JPEG, from 1 to 100.
    pub fn jpeg_quality(self, jpeg_quality: u8) -> Self {
        Self { jpeg_quality, ..self }
    }

    /// Sets the EXIF to embed, as [`Exif::open`] returns it.
    pub fn exif(self, exif: impl Into<Option<Exif>>) -> Self {
        Self { exif: exif.into(), ..self }
    }

    /// Saves the stored numbers without conversion, as for an sRGB G-buffer whose alpha is not coverage.
    pub fn data(self) -> Self {
        Self { is_data: true, ..self }
    }
}

impl Texture {
    /// Writes the texture to a file. See [`Target::save`].
    pub fn save(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(gpu, path, &SaveOptions::default())
    }

    /// Does what [`save`](Self::save) does, with [options](SaveOptions) such as a JPEG quality.
    pub fn save_with(&self, gpu: &mut Gpu, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        let path = path.as_ref();
        save_texels(gpu, self.view().request().map_err(about(path))?, self.meaning(), path, options)
    }

    /// Writes a picture that shows the texture. See [`Target::save_preview`].
    pub fn save_preview(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        let source = Description { size: self.size(), format: self.format(), meaning: self.meaning() };
        let texels = self.read(gpu).map_err(about(path.as_ref()))?;
        save_preview(source, texels, path.as_ref())
    }
}

impl Target {
    /// Writes the first output to a file of the kind that the name ends in. A failure leaves an older file as it was.
    ///
    /// Colour of a known [`Meaning`] is converted to what the file expects: premultiplied linear light in an EXR, linear
    /// light in a .hdr, and encoded sRGB in the others. Unknown numbers are not converted, and an EXR or a TIFF holds them
    /// exactly. A JPEG and a .hdr have no alpha, so they show the picture over white. One channel is saved as grey,
    /// and an opaque picture without alpha, except in an EXR.
    pub fn save(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(gpu, path, &SaveOptions::default())
    }

    /// Does what [`save`](Self::save) does, with [options](SaveOptions) such as a JPEG quality.
    pub fn save_with(&self, gpu: &mut Gpu, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        let path = path.as_ref();
        save_texels(gpu, self.request().map_err(about(path))?, self.meaning(), path, options)
    }

    /// Writes an opaque 8-bit picture that shows the first output, whatever its format and range.
    ///
    /// Encoded colour and other bytes are kept. Light is exposed, tone-mapped and encoded; signed values lie around mid
    /// grey; other floats are scaled to fit; depths and integers are spread evenly by their order. NaN is magenta, and infinity cyan.
    pub fn save_preview(&self, gpu: &mut Gpu, path: impl AsRef<Path>) -> Result<()> {
        let source = Description { size: self.size(), format: self.format(), meaning: self.meaning() };
        let texels = self.read(gpu).map_err(about(path.as_ref()))?;
        save_preview(source, texels, path.as_ref())
    }
}

fn save_texels(gpu: &mut Gpu, request: Request, meaning: Meaning, path: &Path, options: &SaveOptions) -> Result<()> {
    let mut source = Description { size: request.size(), format: request.format(), meaning };
    if options.is_data {
        // An sRGB format would itself say what its bytes mean.
        source.format = if source.format.is_srgb() { Format::Rgba8 } else { source.format };
        source.meaning = Meaning::Unknown;
    }
    let strip = |rows: Range<u32>| {
        request.within(Viewport { origin: uvec2(0, rows.start), size: uvec2(source.size.x, rows.end - rows.start) })
    };
    save(source, path, options, |download| {
        if !download.keeps_bytes() {
            return download.read_picture(&mut |rows| strip(rows).floats(gpu));
        }
        download.read_bytes(|rows, bytes| strip(rows).in_format(Format::Rgba8).bytes_into(gpu, Rows::TopFirst, bytes))
    })
}

fn save(
    source: Description,
    path: &Path,
    options: &SaveOptions,
    read: impl FnOnce(&Download) -> Result<DynamicImage, Cause>,
) -> Result<()> {
    let kind = ImageFormat::from_path(path).map_err(about(path))?;
    let download = Download::new(source, kind).map_err(about(path))?;
    let picture = read(&download).map_err(about(path))?;
    let channels = Channels::needed_by(&picture, source.format, options.is_data);
    replace_file_with(path, |output| encode(picture, channels, kind, options, output))
}

fn save_preview(source: Description, mut texels: Vec<Vec4>, path: &Path) -> Result<()> {
    preview::make_visible(&mut texels, source.format, source.stored_meaning()).map_err(about(path))?;
    let width = source.size.x as usize;
    let mut read = |rows: Range<u32>| {
        let strip = &texels[rows.start as usize * width..rows.end as usize * width];
        let mut copy = memory::with_capacity(strip.len() as u64)?;
        copy.extend_from_slice(strip);
        Ok(copy)
    };
    let preview = Description { size: source.size, format: Format::Rgb8, meaning: Meaning::Encoded };
    save(preview, path, &SaveOptions::default(), |download| download.read_picture(&mut read))
}
