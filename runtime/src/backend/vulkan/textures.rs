//! Making, filling and reading textures.

use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
use glam::{UVec2, UVec3};

use super::{
    device::Device,
    formats,
    image::{Image, ImageDescription},
    targets::target_of,
    usage::Use,
};
use crate::{
    backend::{Readable, ResizeFailure, TargetDescriptor, TextureDescriptor, TextureWrite, Textures, Viewport},
    error::{Error, Result},
    resource::{Format, TargetId, TextureId},
};

/// The usage that every image of ours has.
const BASIC_USAGE: Usage =
    Usage::from_raw(Usage::SAMPLED.as_raw() | Usage::TRANSFER_SRC.as_raw() | Usage::TRANSFER_DST.as_raw());

pub(super) struct Texture {
    /// What is sampled and read. It is replaced when the texture is resized, and when it first gets mipmaps.
    pub image: Image,
    /// What the device can do with its format.
    pub features: Feature,
    /// The texture that is drawn to in its place, and that it is resolved from: one with several samples, or one of the
    /// host's with its top row first. This texture owns that id.
    pub resolve_source: Option<TextureId>,
    /// The target through which a shader resolves multisampled depth into `image`. This texture owns that id too.
    pub depth_resolve_target: Option<TargetId>,
    host_writes: u64,
}

impl Texture {
    pub fn new(image: Image, features: Feature) -> Self {
        Self { image, features, resolve_source: None, depth_resolve_target: None, host_writes: 0 }
    }

    pub fn format(&self) -> Format {
        self.image.description().format
    }

    /// Whether a sampler can blend its texels. GLES cannot filter depth without comparing, so neither do we.
    pub fn can_filter(&self) -> bool {
        can_filter(self.format(), self.features)
    }

    /// See [`HostDraws::host_writes`](crate::backend::HostDraws::host_writes).
    pub fn host_writes(&self) -> u64 {
        self.host_writes
    }

    /// Notes that the host may write to it before our next use.
    pub fn note_host_write(&mut self) {
        self.host_writes += 1;
    }
}

fn can_filter(format: Format, features: Feature) -> bool {
    !format.is_depth() && features.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR)
}

impl Textures for Device {
    fn can_draw_to(&self, format: Format) -> bool {
        let drawn = Feature::COLOR_ATTACHMENT | Feature::DEPTH_STENCIL_ATTACHMENT;
        self.capabilities.stored_format(format).is_some_and(|stored| stored.features.intersects(drawn))
    }

    fn can_filter(&self, format: Format) -> bool {
        self.capabilities.stored_format(format).is_some_and(|stored| can_filter(format, stored.features))
    }

    fn create_texture(&mut self, descriptor: TextureDescriptor) -> Result<TextureId> {
        let TextureDescriptor { dimension, format, is_attachment } = descriptor;
        let Some(stored) = self.capabilities.stored_format(format) else {
            return Err(Error::Unsupported(format!("{} has no format for {format:?}", self.capabilities.name)));
        };
        let description = ImageDescription {
            dimension,
            format,
            stored: stored.raw,
            size: UVec3::ONE,
            levels: 1,
            samples: vk::SampleCountFlags::TYPE_1,
            usage: if is_attachment { BASIC_USAGE | Use::attachment(format).usage } else { BASIC_USAGE },
        };
        Ok(self.textures.insert(Texture::new(Image::planned(description), stored.features)))
    }

    #[cfg(feature = "image")]
    fn allocate_texture(&mut self, texture: TextureId, size: UVec3) -> Result<()> {
        let image = self.resized_image(texture, size)?;
        self.replace_image(texture, image);
        Ok(())
    }

    fn write_texture(&mut self, texture: TextureId, write: TextureWrite, bytes: &[u8]) -> Result<()> {
        let old = self.textures[texture].image.description();
        check_texel_layout_is_known(old.stored)?;
        assert!(bytes.len() as u64 == write.byte_count(old.format), "the GPU would read past the bytes");
        // All that can fail comes before the old texels are given up.
        let commands = self.timeline.commands()?;
        let planes = formats::encode(old.format, old.stored, bytes);
        let staged = planes.iter().map(|plane| Ok((plane.aspect, self.timeline.stage(&plane.bytes)?)));
        let staged = staged.collect::<Result<Vec<_>>>()?;
        if let TextureWrite::Whole(size) = write
            && size != old.size
        {
            let image = self.resized_image(texture, size)?;
            self.replace_image(texture, image);
        }

        let image = &mut self.textures[texture].image;
        for (aspect, slice) in staged {
            image.prepare(&mut self.timeline, Use::COPY_TO)?;
            let copy = vk::BufferImageCopy::default()
                .buffer_offset(slice.offset.into())
                .image_subresource(image.description().level(0).aspect_mask(aspect))
                .image_offset(offset_of(write.origin()))
                .image_extent(ImageDescription { size: write.size(), ..old }.extent());
            let device = self.timeline.device();
            // SAFETY: the buffer is recording, the texels lie in the image, and the slice holds them all.
            unsafe {
                device.cmd_copy_buffer_to_image(commands, slice.buffer, image.raw(), Use::COPY_TO.layout, &[copy])
            };
        }
        Ok(())
    }

    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()> {
        // A frame of the host's keeps what was staged for it until the host retires it.
        if self.timeline.check_can_wait().is_ok() { self.timeline.finish() } else { Ok(()) }
    }

    fn resolve(&mut self, texture: TextureId) -> Result<()> {
        match self.textures[texture].resolve_source {
            Some(source) => self.resolve_from(source, texture),
            None => Ok(()),
        }
    }

    fn generate_mipmaps(&mut self, texture: TextureId) -> Result<()> {
        self.blit_mipmaps(texture)
    }

    fn create_target(&mut self, descriptor: TargetDescriptor) -> Result<TargetId> {
        let views = descriptor.views();
        let samples = self.capabilities.samples(descriptor.samples);
        if samples != vk::SampleCountFlags::TYPE_1 {
            for view in &views {
                self.add_multisampled_source(view.texture, samples);
            }
        }
        self.create_target_of(views)
    }

    fn resize_target(&mut self, target: TargetId, size: UVec2) -> Result<(), ResizeFailure> {
        self.resize_all_or_none(target, size).map_err(|error| ResizeFailure { error, has_lost_texels: false })
    }

    fn read(&mut self, source: Readable, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()> {
        let texture = match source {
            Readable::Texture(texture) => texture,
            Readable::Framebuffer(framebuffer) => self.targets[target_of(framebuffer)?].views()[0].texture,
        };
        let image = &mut self.textures[texture].image;
        let description = image.description();
        check_texel_layout_is_known(description.stored)?;
        self.timeline.check_can_wait()?;
        image.prepare(&mut self.timeline, Use::COPY_FROM)?;
        let raw = image.raw();
        let copy = vk::BufferImageCopy::default()
            .image_subresource(description.level(0).aspect_mask(formats::sampled_aspect(format)))
            .image_offset(offset_of(area.origin))
            .image_extent(vk::Extent3D { width: area.size.x, height: area.size.y, depth: 1 });
        self.read_back(
            area.size.x as usize * area.size.y as usize * formats::stored_bytes(format),
            // SAFETY: the buffer is recording, the area lies in the image, and the destination has room for it.
            |device, commands, destination| unsafe {
                device.cmd_copy_image_to_buffer(commands, raw, Use::COPY_FROM.layout, destination, &[copy])
            },
            |bytes| formats::decode(format, description.stored, bytes, texels),
        )
    }
}

impl Device {
    /// Gives an id to an image of the host's.
    pub fn borrow_texture(&mut self, image: Image) -> TextureId {
        let features = self.capabilities.features(image.description().stored);
        let texture = self.textures.insert(Texture::new(image, features));
        self.borrowed_textures.push(texture);
        texture
    }

    /// Makes the texture that is sampled in place of a borrowed one whose top row is first. It takes over `original`.
    pub fn create_mirrored_copy(&mut self, original: TextureId) -> TextureId {
        let Texture { image, features, .. } = &self.textures[original];
        let image = Image::planned(ImageDescription { levels: 1, usage: BASIC_USAGE, ..image.description() });
        let copy = self.textures.insert(Texture { resolve_source: Some(original), ..Texture::new(image, *features) });
        self.borrowed_textures.push(copy);
        copy
    }

    /// Gives a texture the image with several samples that is drawn to in its place.
    fn add_multisampled_source(&mut self, texture: TextureId, samples: vk::SampleCountFlags) {
        let Texture { image, features, .. } = &self.textures[texture];
        let description = image.description();
        // A shader resolves depth, and a transfer command resolves colour.
        let resolve_usage = if description.format.is_depth() { Usage::SAMPLED } else { Usage::TRANSFER_SRC };
        let usage = Use::attachment(description.format).usage | resolve_usage;
        let source = Texture::new(Image::planned(ImageDescription { samples, usage, ..description }), *features);
        self.textures[texture].resolve_source = Some(self.textures.insert(source));
    }

    /// Replaces all images of a target or none, so that they always have one size.
    fn resize_all_or_none(&mut self, target: TargetId, size: UVec2) -> Result<()> {
        let mut textures = Vec::new();
        for view in self.targets[target].views() {
            textures.push(view.texture);
            textures.extend(self.textures[view.texture].resolve_source);
        }
        if textures.iter().any(|&texture| self.textures[texture].image.is_borrowed()) {
            return Err(Error::Usage("this target's size is the host's to change; borrow its new images".into()));
        }
        // The caller will clear the new texels, so a missing command buffer must show before anything changes.
        self.timeline.commands()?;
        let mut images = Vec::new();
        for &texture in &textures {
            match self.resized_image(texture, size.extend(1)) {
                Ok(image) => images.push(image),
                Err(error) => {
                    for image in images {
                        image.free(&mut self.timeline);
                    }
                    return Err(error);
                }
            }
        }
        for (texture, image) in textures.into_iter().zip(images) {
            self.replace_image(texture, image);
        }
        Ok(())
    }

    /// A new image like the texture's, but of this size and without mipmaps.
    fn resized_image(&mut self, texture: TextureId, size: UVec3) -> Result<Image> {
        let description = ImageDescription { size, levels: 1, ..self.textures[texture].image.description() };
        Image::new(&mut self.timeline, description)
    }

    pub fn replace_image(&mut self, texture: TextureId, image: Image) {
        // The open render pass may be drawing to the old image.
        self.timeline.end_pass();
        let old = std::mem::replace(&mut self.textures[texture].image, image);
        old.free(&mut self.timeline);
    }

    pub fn free_texture(&mut self, id: TextureId) {
        let texture = self.textures.remove(id);
        self.borrowed_textures.retain(|&borrowed| borrowed != id);
        if let Some(target) = texture.depth_resolve_target {
            self.free_target(target);
        }
        if let Some(source) = texture.resolve_source {
            self.free_texture(source);
        }
        texture.image.free(&mut self.timeline);
    }
}

fn offset_of(origin: UVec2) -> vk::Offset3D {
    vk::Offset3D { x: origin.x as i32, y: origin.y as i32, z: 0 }
}

/// Fails for a format of the host's whose bytes we cannot convert.
fn check_texel_layout_is_known(stored: vk::Format) -> Result<()> {
    if formats::is_opaque(stored) {
        return Err(Error::Usage(format!("{stored:?} can be sampled and drawn to, but not read or written")));
    }
    Ok(())
}
