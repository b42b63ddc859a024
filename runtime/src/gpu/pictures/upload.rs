//! Writing decoded pixels to a texture, upright and converted.
//!
//! A decoder gives positions as the file stores them, from the top left and before any turn. A texture's rows count from
//! the bottom.

use glam::{UVec2, Vec3, Vec4, uvec2};
use image::{ColorType, DynamicImage, ImageBuffer, metadata::Orientation};

use super::{
    Cause, OpenAs, OpenOptions, check_free_memory,
    color::{ColorSpace, srgb},
    header::{Header, SampleType},
    rows_per_strip,
};
use crate::{
    backend::HostState,
    gpu::{Gpu, Texture, memory, texture::check_size},
    resource::{Dimension, Format, Meaning, TextureDescriptor},
};

/// A texture that a decoder is filling. The decoder must give it every pixel.
pub struct Upload<'a> {
    gpu: &'a mut Gpu,
    stored_size: UVec2,
    orientation: Orientation,
    format: Format,
    meaning: Meaning,
    /// The conversion of each strip, or `None` if the texture takes the stored numbers.
    conversion: Option<Conversion>,
    /// The texture is made for the first strip, so that a file which has only a header costs nothing.
    texture: Option<Texture>,
}

impl<'a> Upload<'a> {
    /// Checks that the picture fits the device, `max_bytes` and the free memory, and chooses the format.
    pub fn new(gpu: &'a mut Gpu, header: Header, options: OpenOptions) -> Result<Self, Cause> {
        let Header { size, orientation, model, sample_type, color_tag, is_premultiplied, decoder_bytes } = header;
        if size.min_element() == 0 {
            return Err("the picture has no pixels".into());
        }
        check_size(&gpu.limits(), Dimension::D2, size.extend(1))?;

        let space =
            if options.open_as == OpenAs::Data { None } else { Some(ColorSpace::new(color_tag, model, sample_type)?) };
        let is_hdr = space.as_ref().is_some_and(ColorSpace::is_hdr);
        let meaning = match options.open_as {
            OpenAs::Data => Meaning::Unknown,
            OpenAs::Shown if !is_hdr => Meaning::Encoded,
            OpenAs::Shown | OpenAs::Linear => Meaning::Linear,
        };
        let format = match meaning {
            _ if sample_type != SampleType::U8 || is_hdr => Format::Rgba32F,
            Meaning::Linear => Format::Srgba8,
            _ => Format::Rgba8,
        };
        check_max_bytes(size, format, decoder_bytes, options.max_bytes)?;
        check_free_memory(decoder_bytes)?;

        // A shader samples `Srgba8` as linear light, but its bytes are encoded.
        let texel_meaning = if format == Format::Srgba8 { Meaning::Encoded } else { meaning };
        let conversion = space
            .filter(|space| is_premultiplied || !space.is_already(texel_meaning))
            .map(|space| Conversion { space, is_premultiplied, texel_meaning });
        Ok(Self { gpu, stored_size: size, orientation, format, meaning, conversion, texture: None })
    }

    /// Takes whole rows of tightly packed samples, in the machine's byte order, from the row `top` on.
    pub fn put_rows(&mut self, mut top: u32, color_type: ColorType, samples: &[u8]) -> Result<(), Cause> {
        let width = self.stored_size.x;
        let row_bytes = width as usize * usize::from(color_type.bytes_per_pixel());
        for strip in samples.chunks(row_bytes * rows_per_strip(width) as usize) {
            let size = uvec2(width, (strip.len() / row_bytes) as u32);
            let strip = to_image(size, color_type, strip).ok_or("its samples are of an unknown type")?;
            self.put_strip(uvec2(0, top), strip)?;
            top += size.y;
        }
        Ok(())
    }

    /// Takes a rectangle of any size, whose top left pixel is at `corner`. `pixel_at` takes positions from there.
    pub fn put_rectangle(&mut self, corner: UVec2, size: UVec2, pixel_at: impl Fn(UVec2) -> Vec4) -> Result<(), Cause> {
        let rows = rows_per_strip(size.x);
        for top in (0..size.y).step_by(rows as usize) {
            let pixel = |x, y| image::Rgba(pixel_at(uvec2(x, top + y)).to_array());
            let strip = ImageBuffer::from_fn(size.x, rows.min(size.y - top), pixel);
            self.put_strip(corner + uvec2(0, top), strip.into())?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Texture, Cause> {
        let texture = self.texture.ok_or("the picture has no pixels")?;
        texture.set_meaning(self.meaning);
        Ok(texture)
    }

    /// Takes a strip whose top left pixel is stored at `corner`.
    fn put_strip(&mut self, corner: UVec2, mut strip: DynamicImage) -> Result<(), Cause> {
        let opposite_corner = corner + uvec2(strip.width(), strip.height()) - 1;
        if opposite_corner.cmpge(self.stored_size).any() {
            return Err("its pixels lie outside the picture".into());
        }
        let origin = self.texel_of(corner).min(self.texel_of(opposite_corner));
        strip.apply_orientation(self.orientation);
        strip.apply_orientation(Orientation::FlipVertical);
        if let Some(conversion) = &self.conversion {
            let mut floats = strip.into_rgba32f();
            conversion.apply(floats.as_chunks_mut().0)?;
            strip = floats.into();
        }
        let strip: DynamicImage =
            if self.format == Format::Rgba32F { strip.into_rgba32f().into() } else { strip.into_rgba8().into() };
        let texture = self.texture_for_next_strip()?;
        Ok(texture.write_region(self.gpu, origin, uvec2(strip.width(), strip.height()), strip.as_bytes())?)
    }

    /// Makes the texture for the first strip. Before each later one, lets the backend free the last strip's staging memory.
    fn texture_for_next_strip(&mut self) -> Result<Texture, Cause> {
        if let Some(texture) = &self.texture {
            self.gpu.run(HostState::Restore, |context| context.backend.finish_uploads())?;
            return Ok(texture.clone());
        }
        let size = self.texel_of(UVec2::ZERO).max(self.texel_of(self.stored_size - 1)) + 1;
        let texture = Texture::unfilled(self.gpu, size, TextureDescriptor::new(Dimension::D2, self.format))?;
        // A software driver keeps the texture in the process, so no memory may be left for the strips.
        check_free_memory(0)?;
        self.texture = Some(texture.clone());
        Ok(texture)
    }

    /// Where a stored pixel lies in the upright texture, whose bottom row is first.
    fn texel_of(&self, pixel: UVec2) -> UVec2 {
        let UVec2 { x: from_left, y: from_top } = pixel;
        let UVec2 { x: from_right, y: from_bottom } = self.stored_size - 1 - pixel;
        match self.orientation {
            Orientation::NoTransforms => uvec2(from_left, from_bottom),
            Orientation::FlipHorizontal => uvec2(from_right, from_bottom),
            Orientation::FlipVertical => uvec2(from_left, from_top),
            Orientation::Rotate180 => uvec2(from_right, from_top),
            Orientation::Rotate90 => uvec2(from_bottom, from_right),
            Orientation::Rotate90FlipH => uvec2(from_top, from_right),
            Orientation::Rotate270 => uvec2(from_top, from_left),
            Orientation::Rotate270FlipH => uvec2(from_bottom, from_left),
        }
    }
}

/// What happens to the stored numbers on their way to the texture.
struct Conversion {
    space: ColorSpace,
    is_premultiplied: bool,
    /// The meaning of the numbers that are written to the texture.
    texel_meaning: Meaning,
}

impl Conversion {
    fn apply(&self, pixels: &mut [[f32; 4]]) -> Result<(), Cause> {
        if self.is_premultiplied {
            unpremultiply(pixels);
        }
        let meaning = self.space.convert_to_srgb(pixels)?;
        if meaning != self.texel_meaning {
            for pixel in pixels {
                srgb::convert(Vec3::from_slice(pixel), meaning, self.texel_meaning).write_to_slice(pixel);
            }
        }
        Ok(())
    }
}

fn unpremultiply(pixels: &mut [[f32; 4]]) {
    for pixel in pixels {
        let [red, green, blue, alpha] = *pixel;
        // Light with no coverage, such as a glow, has no straight form, so it is kept as it is.
        if alpha > 0.0 && alpha < 1.0 {
            *pixel = [red / alpha, green / alpha, blue / alpha, alpha];
        }
    }
}

fn check_max_bytes(size: UVec2, format: Format, decoder_bytes: u64, max_bytes: u64) -> Result<(), Cause> {
    let needed = (memory::area(size) * format.bytes() as u64).saturating_add(decoder_bytes);
    if needed <= max_bytes {
        return Ok(());
    }
    let amount = |bytes: u64| if bytes < 1 << 20 { format!("{bytes} bytes") } else { format!("{} MiB", bytes >> 20) };
    let problem =
        format!("a picture of {}x{} needs {}, and the limit is {}", size.x, size.y, amount(needed), amount(max_bytes));
    Err(format!("{problem}; `OpenOptions::max_bytes` sets it").into())
}

/// Copies samples into an image. Returns `None` for a type that `image` has gained since this was written.
fn to_image(size: UVec2, color_type: ColorType, samples: &[u8]) -> Option<DynamicImage> {
    let mut image = DynamicImage::new(size.x, size.y, color_type);
    let image_bytes: &mut [u8] = match &mut image {
        DynamicImage::ImageLuma8(buffer) => buffer,
        DynamicImage::ImageLumaA8(buffer) => buffer,
        DynamicImage::ImageRgb8(buffer) => buffer,
        DynamicImage::ImageRgba8(buffer) => buffer,
        DynamicImage::ImageLuma16(buffer) => bytemuck::cast_slice_mut(buffer),
        DynamicImage::ImageLumaA16(buffer) => bytemuck::cast_slice_mut(buffer),
        DynamicImage::ImageRgb16(buffer) => bytemuck::cast_slice_mut(buffer),
        DynamicImage::ImageRgba16(buffer) => bytemuck::cast_slice_mut(buffer),
        DynamicImage::ImageRgb32F(buffer) => bytemuck::cast_slice_mut(buffer),
        DynamicImage::ImageRgba32F(buffer) => bytemuck::cast_slice_mut(buffer),
        _ => return None,
    };
    image_bytes.copy_from_slice(samples);
    Some(image)
}
