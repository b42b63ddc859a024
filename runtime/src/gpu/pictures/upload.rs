//! The way of decoded pixels into a texture.

use glam::{UVec2, Vec4, uvec2};
use image::{ColorType, DynamicImage, ImageBuffer, metadata::Orientation};

use super::{
    Cause, OpenAs, OpenOptions, check_room,
    color::{ColorSpace, ColorTag, Depth, Model},
    rows_per_strip, transfer,
};
use crate::{
    backend::Access,
    gpu::{Gpu, Texture, memory, texture::check_size},
    resource::{Dimension, Format, Meaning},
};

/// What a file says before its pixels.
pub struct Header {
    /// The size as it is stored, before it is turned upright.
    pub size: UVec2,
    pub orientation: Orientation,
    pub model: Model,
    pub depth: Depth,
    pub tag: ColorTag,
    pub is_premultiplied: bool,
    /// The memory that the decoder needs, if it holds more than a strip at a time.
    pub decoder_bytes: u64,
}

impl Header {
    /// The header of an upright picture with straight alpha that says nothing about its colour.
    pub fn new(size: UVec2, color: ColorType) -> Self {
        let depth = match color.bytes_per_pixel() / color.channel_count() {
            1 => Depth::Bytes,
            2 => Depth::Words,
            _ => Depth::Floats,
        };
        Self {
            size,
            orientation: Orientation::NoTransforms,
            model: if color.has_color() { Model::Rgb } else { Model::Grey },
            depth,
            tag: ColorTag::None,
            is_premultiplied: false,
            decoder_bytes: 0,
        }
    }
}

/// A texture that a decoder is filling. The decoder must give it every pixel.
pub struct Upload<'a> {
    gpu: &'a mut Gpu,
    stored_size: UVec2,
    orientation: Orientation,
    format: Format,
    meaning: Meaning,
    /// `None` if the texture takes the stored numbers.
    conversion: Option<Conversion>,
    /// It is made for the first strip, so a file that has only a header costs nothing.
    texture: Option<Texture>,
}

impl<'a> Upload<'a> {
    /// Checks that the picture fits the device, the limit and the memory.
    pub fn new(gpu: &'a mut Gpu, header: Header, options: OpenOptions) -> Result<Self, Cause> {
        let Header { size, orientation, model, depth, tag, is_premultiplied, decoder_bytes } = header;
        if size.min_element() == 0 {
            return Err("the picture has no pixels".into());
        }
        check_size(&gpu.limits(), Dimension::D2, size.extend(1))?;

        let space = if options.open_as == OpenAs::Data { None } else { Some(ColorSpace::new(tag, model, depth)?) };
        let holds_light = space.as_ref().is_some_and(ColorSpace::holds_light);
        let meaning = match options.open_as {
            OpenAs::Data => Meaning::Unknown,
            OpenAs::Shown if !holds_light => Meaning::Encoded,
            OpenAs::Shown | OpenAs::Linear => Meaning::Linear,
        };
        let format = match meaning {
            _ if depth != Depth::Bytes || holds_light => Format::Rgba32F,
            Meaning::Linear => Format::Srgba8,
            _ => Format::Rgba8,
        };
        check_limit(size, format, decoder_bytes, options.max_bytes)?;
        check_room(decoder_bytes)?;

        let stored_as = if format == Format::Srgba8 { Meaning::Encoded } else { meaning };
        let conversion = space
            .filter(|space| is_premultiplied || !space.is_already(stored_as))
            .map(|space| Conversion { space, is_premultiplied, stored_as });
        Ok(Self { gpu, stored_size: size, orientation, format, meaning, conversion, texture: None })
    }

    /// Takes whole rows of tightly packed samples, in the machine's byte order, from the row `top` on.
    pub fn put_rows(&mut self, mut top: u32, color: ColorType, samples: &[u8]) -> Result<(), Cause> {
        let width = self.stored_size.x;
        let row_bytes = width as usize * usize::from(color.bytes_per_pixel());
        for strip in samples.chunks(row_bytes * rows_per_strip(width) as usize) {
            let size = uvec2(width, (strip.len() / row_bytes) as u32);
            self.put(uvec2(0, top), to_image(size, color, strip).ok_or("its samples are of an unknown type")?)?;
            top += size.y;
        }
        Ok(())
    }

    /// Takes a rectangle of any size, whose pixels `pixel_at` gives by their place in it.
    pub fn put_pixels(&mut self, corner: UVec2, size: UVec2, pixel_at: impl Fn(UVec2) -> Vec4) -> Result<(), Cause> {
        let rows = rows_per_strip(size.x);
        for top in (0..size.y).step_by(rows as usize) {
            let pixel = |x, y| image::Rgba(pixel_at(uvec2(x, top + y)).to_array());
            self.put(corner + uvec2(0, top), ImageBuffer::from_fn(size.x, rows.min(size.y - top), pixel).into())?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Texture, Cause> {
        let texture = self.texture.ok_or("the picture has no pixels")?;
        texture.set_meaning(self.meaning);
        Ok(texture)
    }

    /// Takes a strip whose top left pixel is stored at `corner`.
    fn put(&mut self, corner: UVec2, mut strip: DynamicImage) -> Result<(), Cause> {
        let last = corner + uvec2(strip.width(), strip.height()) - 1;
        if last.cmpge(self.stored_size).any() {
            return Err("its pixels lie outside the picture".into());
        }
        let origin = self.texel_of(corner).min(self.texel_of(last));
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

    fn texture_for_next_strip(&mut self) -> Result<Texture, Cause> {
        if let Some(texture) = &self.texture {
            self.gpu.run(Access::Borrow, |context| context.backend.finish_uploads())?;
            return Ok(texture.clone());
        }
        let size = self.texel_of(UVec2::ZERO).max(self.texel_of(self.stored_size - 1)) + 1;
        let texture = Texture::unfilled(self.gpu, size, self.format)?;
        // A software driver's texture takes the same memory that the strips need.
        check_room(0)?;
        Ok(self.texture.insert(texture).clone())
    }

    /// Where a stored pixel lies in the upright texture, whose bottom row is first.
    fn texel_of(&self, pixel: UVec2) -> UVec2 {
        let (from_left, from_top) = pixel.into();
        let (from_right, from_bottom) = (self.stored_size - 1 - pixel).into();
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
    stored_as: Meaning,
}

impl Conversion {
    fn apply(&self, pixels: &mut [[f32; 4]]) -> Result<(), Cause> {
        if self.is_premultiplied {
            for pixel in pixels.iter_mut() {
                // Light with no coverage, such as a glow, has no straight form. It is kept as it is.
                if let [red, green, blue, alpha] = *pixel
                    && alpha > 0.0
                    && alpha < 1.0
                {
                    *pixel = [red / alpha, green / alpha, blue / alpha, alpha];
                }
            }
        }
        let meaning = self.space.to_srgb(pixels)?;
        if meaning != self.stored_as {
            for pixel in pixels {
                transfer::convert(glam::Vec3::from_slice(pixel), meaning, self.stored_as).write_to_slice(pixel);
            }
        }
        Ok(())
    }
}

fn check_limit(size: UVec2, format: Format, decoder_bytes: u64, max_bytes: u64) -> Result<(), Cause> {
    let needed = (memory::area(size) * format.bytes() as u64).saturating_add(decoder_bytes);
    if needed <= max_bytes {
        return Ok(());
    }
    let amount = |bytes: u64| if bytes < 1 << 20 { format!("{bytes} bytes") } else { format!("{} MiB", bytes >> 20) };
    let (UVec2 { x, y }, needed, limit) = (size, amount(needed), amount(max_bytes));
    Err(format!("a picture of {x}x{y} needs {needed}, and the limit is {limit}; `OpenOptions::max_bytes` sets it")
        .into())
}

fn to_image(size: UVec2, color: ColorType, samples: &[u8]) -> Option<DynamicImage> {
    let mut image = DynamicImage::new(size.x, size.y, color);
    let room: &mut [u8] = match &mut image {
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
    room.copy_from_slice(samples);
    Some(image)
}
