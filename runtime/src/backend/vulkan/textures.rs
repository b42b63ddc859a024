//! Making, filling and reading textures.

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};
use glam::{UVec2, UVec3};

use super::{
    device::Device,
    formats,
    image::{Image, Shape, Use},
};
use crate::{
    backend::{Readable, Textures, Viewport},
    error::{Error, Result},
    resource::{Dimension, Format},
};

pub(super) struct Texture {
    /// What is sampled and read.
    pub image: Image,
    pub can: Can,
    /// The texture that is drawn to in its place: one with several samples, or one of the host's with its top row first.
    pub source: Option<usize>,
    pub source_changed: bool,
    pub mipmaps_current: bool,
    /// The target through which the depth of several samples reaches `image`.
    pub resolver: Option<usize>,
}

impl Texture {
    pub fn new(image: Image, can: Can) -> Self {
        Self { image, can, source: None, source_changed: false, mipmaps_current: false, resolver: None }
    }

    pub fn note_change(&mut self) {
        (self.source_changed, self.mipmaps_current) = (true, false);
    }
}

pub(super) const NO_WINDOW: &str = "Vulkan has no window; borrow the swapchain's image with `Target::from_vulkan`";

impl Textures for Device {
    fn can_draw_to(&self, format: Format) -> bool {
        let drawn = Can::COLOR_ATTACHMENT | Can::DEPTH_STENCIL_ATTACHMENT;
        self.capabilities.holder(format).is_some_and(|(_, can)| can.intersects(drawn))
    }

    fn can_filter(&self, format: Format) -> bool {
        let holder = self.capabilities.holder(format);
        !format.is_depth() && holder.is_some_and(|(_, can)| can.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR))
    }

    fn create_texture(&mut self, dimension: Dimension, format: Format) -> Result<usize> {
        let lacking = || Error::Driver(format!("{} has no format for {format:?}", self.capabilities.name));
        let (stored, can) = self.capabilities.holder(format).ok_or_else(lacking)?;
        let (samples, usage) =
            (vk::SampleCountFlags::TYPE_1, Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let shape = Shape { dimension, format, stored, size: UVec3::ONE, levels: 1, samples, usage };
        Ok(self.textures.insert(Texture::new(Image::planned(shape), can)))
    }

    fn write_texture(&mut self, texture: usize, part: Option<UVec2>, size: UVec3, bytes: &[u8]) -> Result<()> {
        let (shape, origin) = (self.textures[texture].image.shape, part.unwrap_or_default().as_ivec2());
        check_transparent(&shape)?;
        let texels = size.x as usize * size.y as usize * size.z as usize;
        assert!(bytes.len() == texels * shape.format.bytes(), "the GPU would read past the bytes");
        // All that can fail comes before the old texels are given up.
        let commands = self.timeline.commands()?;
        let planes = formats::encode(shape.format, shape.stored, bytes);
        let staged = planes.iter().map(|(aspect, bytes)| Ok((*aspect, self.timeline.stage(bytes)?)));
        let staged = staged.collect::<Result<Vec<_>>>()?;
        if part.is_none() && size != shape.size {
            let image = Image::new(&mut self.timeline, Shape { size, levels: 1, ..shape })?;
            self.replace_image(texture, image);
        }

        let texture = &mut self.textures[texture];
        for (aspect_mask, slice) in staged {
            texture.image.prepare(&mut self.timeline, Use::COPY_TO)?;
            let copy = vk::BufferImageCopy::default()
                .buffer_offset(slice.offset.into())
                .image_subresource(vk::ImageSubresourceLayers { aspect_mask, ..texture.image.shape.level(0) })
                .image_offset(vk::Offset3D { x: origin.x, y: origin.y, z: 0 })
                .image_extent(Shape { size, ..shape }.extent());
            let (device, layout) = (self.timeline.device(), Use::COPY_TO.layout);
            // SAFETY: recording; the texels lie in the image, and the slice holds them all.
            unsafe { device.cmd_copy_buffer_to_image(commands, slice.buffer, texture.image.raw, layout, &[copy]) };
        }
        texture.note_change();
        Ok(())
    }

    #[cfg(feature = "image")]
    fn allocate_texture(&mut self, texture: usize, size: UVec3) -> Result<()> {
        let shape = Shape { size, levels: 1, ..self.textures[texture].image.shape };
        let image = Image::new(&mut self.timeline, shape)?;
        self.replace_image(texture, image);
        Ok(())
    }

    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()> {
        // A frame of the host's keeps what was staged for it until the host retires it.
        if self.timeline.check_can_wait().is_ok() { self.timeline.finish() } else { Ok(()) }
    }

    fn create_target(&mut self, colors: &[usize], depth: Option<usize>, samples: u32) -> Result<usize> {
        let (textures, samples): (Vec<_>, _) =
            (colors.iter().copied().chain(depth).collect(), self.capabilities.samples(samples));
        for &id in &textures {
            let Texture { image: Image { shape, .. }, can, .. } = &mut self.textures[id];
            let drawn = Use::attachment(shape.format).usage;
            shape.usage |= drawn;
            if samples != vk::SampleCountFlags::TYPE_1 {
                let usage = drawn | if shape.format.is_depth() { Usage::SAMPLED } else { Usage::TRANSFER_SRC };
                let source = Texture::new(Image::planned(Shape { samples, usage, ..*shape }), *can);
                self.textures[id].source = Some(self.textures.insert(source));
            }
        }
        self.target_of(textures)
    }

    fn resize_target(&mut self, target: usize, size: UVec3) -> Result<()> {
        let owned = self.targets[target].textures.iter().flat_map(|&id| [Some(id), self.textures[id].source]).flatten();
        let owned: Vec<_> = owned.collect();
        if owned.iter().any(|&id| self.textures[id].image.is_borrowed()) {
            return Err(Error::Usage("this target's size is the host's to change; borrow its new images".into()));
        }
        // The new texels must be cleared, which takes a command buffer.
        self.timeline.commands()?;
        // All or none, so that the images of a target always have one size.
        let mut images = Vec::new();
        let made = owned.iter().try_for_each(|&id| {
            let shape = Shape { size, levels: 1, ..self.textures[id].image.shape };
            Image::new(&mut self.timeline, shape).map(|image| images.push(image))
        });
        for (id, image) in owned.into_iter().zip(images) {
            if made.is_ok() { self.replace_image(id, image) } else { image.free(&mut self.timeline) }
        }
        made
    }

    fn resizes_all_or_nothing(&self) -> bool {
        true
    }

    fn read(&mut self, source: Readable, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()> {
        let Readable::Texture(id) = source else { return Err(Error::Usage(NO_WINDOW.into())) };
        let shape = self.textures[id].image.shape;
        check_transparent(&shape)?;
        self.timeline.check_can_wait()?;
        self.resolve(id)?;
        self.textures[id].image.prepare(&mut self.timeline, Use::COPY_FROM)?;
        let (image, origin) = (self.textures[id].image.raw, area.origin.as_ivec2());
        let copy = vk::BufferImageCopy::default()
            .image_subresource(vk::ImageSubresourceLayers {
                aspect_mask: formats::sampled_aspect(format),
                ..shape.level(0)
            })
            .image_offset(vk::Offset3D { x: origin.x, y: origin.y, z: 0 })
            .image_extent(vk::Extent3D { width: area.size.x, height: area.size.y, depth: 1 });
        self.read_back(
            area.size.x as usize * area.size.y as usize * formats::stored_bytes(format),
            // SAFETY: recording; the area lies in the image, and the buffer has room for it.
            |device, commands, to| unsafe {
                device.cmd_copy_image_to_buffer(commands, image, Use::COPY_FROM.layout, to, &[copy])
            },
            |bytes| formats::decode(format, shape.stored, bytes, texels),
        )
    }
}

impl Device {
    pub fn replace_image(&mut self, texture: usize, image: Image) {
        self.timeline.end_pass();
        self.textures[texture].mipmaps_current = false;
        std::mem::replace(&mut self.textures[texture].image, image).free(&mut self.timeline);
    }

    pub fn free_texture(&mut self, id: usize) {
        let Texture { image, source, resolver, .. } = self.textures.remove(id);
        self.borrowers.retain(|&borrower| borrower != id);
        resolver.into_iter().for_each(|target| self.free_target(target));
        source.into_iter().for_each(|source| self.free_texture(source));
        image.free(&mut self.timeline);
    }
}

fn check_transparent(shape: &Shape) -> Result<()> {
    match formats::is_opaque(shape.stored) {
        true => Err(Error::Usage(format!("{:?} can be sampled and drawn to, but not read or written", shape.stored))),
        false => Ok(()),
    }
}
