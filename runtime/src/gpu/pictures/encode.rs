//! An encoder for each kind of file.

use std::io::{Seek, Write};

use image::{
    DynamicImage, ExtendedColorType, ImageEncoder, ImageFormat,
    codecs::{jpeg::JpegEncoder, webp::WebPEncoder},
};
use tiff::{
    encoder::{
        Compression, DeflateLevel, Rational, TiffEncoder, TiffValue,
        colortype::{ColorType, Gray8, Gray16, Gray32Float, RGB8, RGB16, RGB32Float, RGBA8, RGBA16, RGBA32Float},
    },
    tags::{ExtraSamples, ResolutionUnit, Tag, Type},
};

use super::{Cause, Exif, SaveOptions, channels::Channels, check_free_memory, resolution::Resolution};

/// Writes `picture`, whose type of sample `download` has chosen to suit the kind of file.
///
/// A PNG, TIFF, JPEG or WebP gets only `channels`.
pub fn encode(
    picture: DynamicImage,
    channels: Channels,
    kind: ImageFormat,
    options: &SaveOptions,
    output: &mut (impl Write + Seek),
) -> Result<(), Cause> {
    let exif = options.exif.as_ref();
    // The encoders of these kinds work on a part at a time. The others keep copies of the picture and of the file.
    let is_streamed = matches!(
        kind,
        ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Tiff | ImageFormat::OpenExr | ImageFormat::Hdr
    );
    check_free_memory(if is_streamed { 0 } else { 4 * picture.as_bytes().len() as u64 })?;
    let size = [picture.width(), picture.height()];
    match (kind, picture) {
        (ImageFormat::Png, DynamicImage::ImageRgba8(texels)) => {
            write_png(size, channels, png::BitDepth::Eight, &channels.samples_of(texels), exif, output)
        }
        (ImageFormat::Png, DynamicImage::ImageRgba16(texels)) => {
            let mut samples = channels.samples_of(texels);
            for sample in &mut samples {
                *sample = sample.to_be();
            }
            write_png(size, channels, png::BitDepth::Sixteen, bytemuck::cast_slice(&samples), exif, output)
        }
        (ImageFormat::Jpeg, DynamicImage::ImageRgb8(texels)) => {
            let channels = if channels == Channels::Grey { channels } else { Channels::Rgb };
            write_with_exif(jpeg_encoder(options, output)?, size, channels, &channels.samples_of(texels), exif)
        }
        (ImageFormat::WebP, DynamicImage::ImageRgba8(texels)) => {
            write_with_exif(WebPEncoder::new_lossless(output), size, channels, &channels.samples_of(texels), exif)
        }
        (ImageFormat::OpenExr, DynamicImage::ImageRgba32F(texels)) => write_exr(&texels, output),
        (ImageFormat::Tiff, DynamicImage::ImageRgba8(texels)) => {
            write_tiff::<Gray8, RGB8, RGBA8>(size, channels, &channels.samples_of(texels), exif, output)
        }
        (ImageFormat::Tiff, DynamicImage::ImageRgba16(texels)) => {
            write_tiff::<Gray16, RGB16, RGBA16>(size, channels, &channels.samples_of(texels), exif, output)
        }
        (ImageFormat::Tiff, DynamicImage::ImageRgba32F(texels)) => write_tiff::<Gray32Float, RGB32Float, RGBA32Float>(
            size,
            channels,
            &channels.samples_of(texels),
            exif,
            output,
        ),
        (_, picture) => Ok(picture.write_to(output, kind)?),
    }
}

fn write_with_exif(
    mut encoder: impl ImageEncoder,
    [width, height]: [u32; 2],
    channels: Channels,
    samples: &[u8],
    exif: Option<&Exif>,
) -> Result<(), Cause> {
    if let Some(exif) = exif {
        encoder.set_exif_metadata(exif.bytes().to_vec())?;
    }
    let color_type = match channels {
        Channels::Grey => ExtendedColorType::L8,
        Channels::Rgb => ExtendedColorType::Rgb8,
        Channels::Rgba => ExtendedColorType::Rgba8,
    };
    Ok(encoder.write_image(samples, width, height, color_type)?)
}

fn jpeg_encoder<W: Write>(options: &SaveOptions, output: W) -> Result<JpegEncoder<W>, Cause> {
    /// A segment has a 16-bit length, which also counts itself and the six bytes that name EXIF.
    const MAX_EXIF_BYTES: usize = u16::MAX as usize - 8;
    let SaveOptions { jpeg_quality, exif, .. } = options;
    if !(1..=100).contains(jpeg_quality) {
        return Err(format!("`jpeg_quality` must be from 1 to 100, and is {jpeg_quality}").into());
    }
    if exif.as_ref().is_some_and(|exif| exif.bytes().len() > MAX_EXIF_BYTES) {
        return Err("a JPEG holds at most 64 KiB of EXIF; save a PNG, or leave `exif` out".into());
    }
    let mut encoder = JpegEncoder::new_with_quality(output, *jpeg_quality);
    if let Some(resolution) = exif.as_ref().and_then(Exif::resolution) {
        encoder.set_pixel_density(resolution.for_jfif());
    }
    Ok(encoder)
}

/// Samples of 16 bits have their high byte first.
fn write_png(
    [width, height]: [u32; 2],
    channels: Channels,
    bit_depth: png::BitDepth,
    samples: &[u8],
    exif: Option<&Exif>,
    output: impl Write,
) -> Result<(), Cause> {
    let mut info = png::Info::with_size(width, height);
    info.color_type = match channels {
        Channels::Grey => png::ColorType::Grayscale,
        Channels::Rgb => png::ColorType::Rgb,
        Channels::Rgba => png::ColorType::Rgba,
    };
    info.bit_depth = bit_depth;
    info.pixel_dims = exif.and_then(Exif::resolution).map(Resolution::for_png);
    info.exif_metadata = exif.map(|exif| exif.bytes().into());
    let mut encoder = png::Encoder::with_info(output, info)?;
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    stream.write_all(samples)?;
    stream.finish()?;
    Ok(writer.finish()?)
}

fn write_exr(picture: &image::Rgba32FImage, output: impl Write + Seek) -> Result<(), Cause> {
    use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
    let pixel_at = |at: Vec2<usize>| <(f32, f32, f32, f32)>::from(picture[(at.x() as u32, at.y() as u32)].0);
    let size = (picture.width() as usize, picture.height() as usize);
    Ok(Image::from_channels(size, SpecificChannels::rgba(pixel_at)).write().non_parallel().to_buffered(output)?)
}

/// The type parameters are the crate's names for grey, RGB and RGBA of one type of sample.
fn write_tiff<Grey: ColorType, Rgb: ColorType<Inner = Grey::Inner>, Rgba: ColorType<Inner = Grey::Inner>>(
    size: [u32; 2],
    channels: Channels,
    samples: &[Grey::Inner],
    exif: Option<&Exif>,
    output: impl Write + Seek,
) -> Result<(), Cause>
where
    [Grey::Inner]: TiffValue,
{
    match channels {
        Channels::Grey => write_tiff_as::<Grey>(size, samples, exif, output),
        Channels::Rgb => write_tiff_as::<Rgb>(size, samples, exif, output),
        Channels::Rgba => write_tiff_as::<Rgba>(size, samples, exif, output),
    }
}

fn write_tiff_as<C: ColorType>(
    [width, height]: [u32; 2],
    samples: &[C::Inner],
    exif: Option<&Exif>,
    output: impl Write + Seek,
) -> Result<(), Cause>
where
    [C::Inner]: TiffValue,
{
    let mut encoder = TiffEncoder::new(output)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let mut image = encoder.new_image::<C>(width, height)?;
    let directory = image.encoder();
    if C::BITS_PER_SAMPLE.len() == Channels::Rgba as usize {
        directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    }
    if let Some(Resolution { tenths }) = exif.and_then(Exif::resolution) {
        directory.write_tag(Tag::XResolution, Rational { n: tenths.x, d: 10 })?;
        directory.write_tag(Tag::YResolution, Rational { n: tenths.y, d: 10 })?;
        directory.write_tag(Tag::ResolutionUnit, ResolutionUnit::Inch.to_u16())?;
    }
    // The texts are written as bytes. They often hold a copyright sign, and the crate refuses a string that is not ASCII.
    let mut texts = tiff::Directory::empty();
    if let Some(exif) = exif {
        for text in exif.tiff_texts()? {
            let entry = directory.write_entry_bytes(Type::ASCII, &text.bytes)?;
            texts.extend([(Tag::from_u16_exhaustive(text.tag), entry)]);
        }
    }
    directory.extend_from(&texts);
    Ok(image.write_data(samples)?)
}
