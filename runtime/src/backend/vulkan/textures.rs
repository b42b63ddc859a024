//! Making and filling textures.

use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
use glam::{UVec2, UVec3};

use super::{
    capabilities::{Capabilities, StoredFormat, need},
    device::Device,
    formats,
    image::{Image, ImageDescription, Region},
    texel_buffer::TexelBuffer,
    timeline::Timeline,
    usage::Use,
};
use crate::{
    backend::{
        ResizeFailure, SourceRows, TargetDescriptor, TextureBinding, TextureBox, TextureRead, TextureWrite, Textures,
    },
    error::{Error, Result},
    resource::{
        Border, Compression, Dimension, Format, Levels, SamplerType, TargetId, TextureDescriptor, TextureId, Wrap,
    },
};

/// The usage that every image of ours has.
const BASIC_USAGE: Usage =
    Usage::from_raw(Usage::SAMPLED.as_raw() | Usage::TRANSFER_SRC.as_raw() | Usage::TRANSFER_DST.as_raw());

pub(super) struct Texture {
    /// What is sampled and read. It is replaced when the texture is resized, or first gets mipmaps or a new usage.
    ///
    /// That of a buffer texture only describes the format, and never gets memory.
    pub image: Image,
    /// The texels of a buffer texture.
    pub buffer: Option<TexelBuffer>,
    /// See [`TextureDescriptor::levels`].
    own_levels: u32,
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
        let own_levels = image.description().levels;
        Self {
            image,
            buffer: None,
            own_levels,
            features,
            resolve_source: None,
            depth_resolve_target: None,
            host_writes: 0,
        }
    }

    pub fn format(&self) -> Format {
        self.image.description().format
    }

    /// Whether a sampler can blend its texels. GLES cannot filter depth without comparing, so neither do we.
    pub fn can_filter(&self) -> bool {
        can_filter(self.format(), self.features)
    }

    /// Fails unless the GLSL qualifier of its format describes its texels. Those of a host's image may differ: BGRA goes by
    /// the name `Rgba8`, and an opaque format by `Rgba16F`.
    pub fn check_format_qualifier_fits(&self) -> Result<()> {
        let ImageDescription { format, stored, .. } = self.image.description();
        if formats::FORMATS.iter().any(|(known, holders)| *known == format && holders[0] == stored) {
            return Ok(());
        }
        Err(Error::Usage(format!("{stored:?} can only be an image that is `writeonly`, and has no format qualifier")))
    }

    /// See [`HostDraws::host_writes`](crate::backend::HostDraws::host_writes).
    pub fn host_writes(&self) -> u64 {
        self.host_writes
    }

    /// Notes that the host may write to it before our next use.
    pub fn note_host_write(&mut self) {
        self.host_writes += 1;
    }

    /// Frees its own storage, and not the textures and targets that it owns by their ids.
    pub fn free_storage(self, timeline: &mut Timeline) {
        self.image.free(timeline);
        if let Some(buffer) = self.buffer {
            buffer.free(timeline);
        }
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

    fn check_support(&self, dimension: Dimension, format: Format) -> Result<()> {
        let Capabilities { name, raw, .. } = &self.capabilities;
        match dimension {
            Dimension::CubeArray => need(raw.features.image_cube_array, "imageCubeArray")?,
            Dimension::External => {
                let need = "external textures need GLES with `OES_EGL_image_external_essl3`";
                return Err(Error::Unsupported(format!("{need}, and this is {name}")));
            }
            _ => {}
        }
        if self.stored_format(dimension, format).is_some() {
            return Ok(());
        }
        let feature = match format.compression() {
            Some(Compression::Etc2) => ", which needs the feature `textureCompressionETC2`",
            Some(_) => ", which needs the feature `textureCompressionBC`",
            None => "",
        };
        Err(Error::Unsupported(format!("{name} has no format for {format:?}{feature}")))
    }

    fn has_texture_views(&self) -> bool {
        true
    }

    fn can_be_image(&mut self, texture: TextureId, is_exposed: bool) -> bool {
        let texture = &self.textures[texture];
        // A new usage takes a new image.
        let can_have_usage = texture.image.description().usage.contains(Usage::STORAGE) || !is_exposed;
        can_have_usage
            && texture.features.contains(Feature::STORAGE_IMAGE)
            && texture.check_format_qualifier_fits().is_ok()
    }

    fn create_texture(&mut self, descriptor: TextureDescriptor) -> Result<TextureId> {
        let TextureDescriptor { dimension, format, levels, samples, is_attachment } = descriptor;
        let Some(stored) = self.stored_format(dimension, format) else {
            return Err(Error::Unsupported(format!("{} has no format for {format:?}", self.capabilities.name)));
        };
        let description = ImageDescription {
            dimension,
            format,
            stored: stored.raw,
            size: UVec3::ZERO,
            levels,
            samples: vk::SampleCountFlags::TYPE_1,
            usage: if is_attachment { BASIC_USAGE | Use::attachment(format).usage } else { BASIC_USAGE },
        };
        let texture = self.textures.insert(Texture::new(Image::planned(description), stored.features));
        let samples = self.capabilities.samples(samples);
        if samples != vk::SampleCountFlags::TYPE_1 {
            self.add_multisampled_source(texture, samples);
        }
        Ok(texture)
    }

    fn allocate_texture(&mut self, texture: TextureId, size: UVec3) -> Result<()> {
        let image = self.resized_image(texture, size)?;
        self.replace_image(texture, image);
        Ok(())
    }

    fn write_texture(&mut self, texture: TextureId, write: TextureWrite, rows: SourceRows) -> Result<()> {
        let old = self.textures[texture].image.description();
        let texels = write.texels();
        check_texel_layout_is_known(old.stored)?;
        assert!(rows.fit(old.format, texels.size), "the GPU would read past the bytes");
        if let (Dimension::Buffer, Some(bytes)) = (old.dimension, rows.packed()) {
            return self.fill_buffer_texture(texture, bytes);
        }
        // All that can fail comes before the old texels are given up.
        let commands = self.timeline.commands()?;
        let count = rows.count() * (rows.row_length() / old.format.bytes());
        let mut stage = |aspect, bytes_each: usize, convert: &(dyn Fn(&[u8], &mut [u8]) + Sync)| {
            let slice =
                self.timeline.stage_with(count * bytes_each, |room| rows.copy_rows(0..rows.count(), room, convert));
            slice.map(|slice| (aspect, slice))
        };
        let convert = |from: &[u8], to: &mut [u8]| formats::to_stored(old.format, old.stored, from, to);
        let color_or_depth = stage(formats::sampled_aspect(old.format), formats::stored_bytes(old.format), &convert)?;
        let stencil = match old.format {
            Format::Depth24Stencil8 => Some(stage(vk::ImageAspectFlags::STENCIL, 1, &formats::take_stencils)?),
            _ => None,
        };
        if let TextureWrite::Whole(size) = write
            && size != old.size
        {
            self.allocate_texture(texture, size)?;
        }

        let image = &mut self.textures[texture].image;
        let region = image.description().region(texels);
        for (aspect, slice) in [color_or_depth].into_iter().chain(stencil) {
            image.prepare_levels(&mut self.timeline, Levels::one(texels.level), Use::COPY_TO)?;
            let copy = buffer_copy(region, aspect).buffer_offset(slice.offset.into());
            let device = self.timeline.device();
            // SAFETY: the buffer is recording, the texels lie in the image, and the slice holds them all.
            unsafe {
                device.cmd_copy_buffer_to_image(commands, slice.buffer, image.raw(), Use::COPY_TO.layout, &[copy])
            };
        }
        Ok(())
    }

    fn copy_texels(&mut self, from: TextureBox, to: TextureBox) -> Result<()> {
        self.copy_box(from, to)
    }

    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()> {
        // A frame of the host's keeps what was staged for it until the host retires it.
        if self.timeline.can_wait() { self.timeline.finish() } else { Ok(()) }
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
        self.check_layer_count(views[0])?;
        for view in &views {
            let texture = &self.textures[view.texture];
            let description = texture.image.description();
            if description.dimension == Dimension::D3 && texture.image.is_borrowed() {
                let fault = "a borrowed 3D image cannot be drawn to, since it may lack `2D_ARRAY_COMPATIBLE`";
                return Err(Error::Unsupported(fault.into()));
            }
            if texture.resolve_source.is_none() {
                self.add_usage(view.texture, Use::attachment(description.format).usage)?;
            }
        }
        self.create_target_of(views)
    }

    fn resize_target(&mut self, target: TargetId, size: UVec2) -> Result<(), ResizeFailure> {
        self.resize_all_or_none(target, size).map_err(|error| ResizeFailure { error, has_lost_texels: false })
    }

    fn read(&mut self, read: TextureRead, bytes: &mut [u8]) -> Result<()> {
        self.timeline.check_can_wait()?;
        let staged = self.stage_texels(read)?;
        let outcome = self.timeline.finish().map(|()| staged.copy_to(bytes));
        staged.free(&mut self.timeline);
        outcome
    }
}

impl Device {
    /// Gives an id to an image of the host's.
    pub fn borrow_texture(&mut self, image: Image) -> TextureId {
        let features = self.capabilities.format_properties(image.description().stored).optimal_tiling_features;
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

    /// Readies a texture to be bound to a GLSL type, and returns the binding of what the shader will really read.
    pub fn ready_binding(&mut self, ty: SamplerType, mut binding: TextureBinding) -> Result<TextureBinding> {
        let texture = &self.textures[binding.texture];
        if binding.state.uses_host_parameters {
            return Err(Error::Usage("only on OpenGL does a texture have parameters of the host's".into()));
        }
        // A black border is undefined through a view that swizzles. That of `Rgb8` makes a transparent one opaque.
        for wrap in &mut binding.state.sampling.wrap {
            if *wrap == Wrap::Border(Border::Black) && texture.format() == Format::Rgb8 {
                *wrap = Wrap::Border(Border::Transparent);
            }
        }
        if ty.0 == Dimension::D2Multisample {
            return Ok(TextureBinding { texture: texture.resolve_source.unwrap_or(binding.texture), ..binding });
        }
        if ty.is_image() {
            let is_buffer = ty.0 == Dimension::Buffer;
            let needed = if is_buffer { Feature::STORAGE_TEXEL_BUFFER } else { Feature::STORAGE_IMAGE };
            if !texture.features.contains(needed) {
                let name = &self.capabilities.name;
                return Err(Error::Unsupported(format!("{name} cannot use {:?} as an image", texture.format())));
            }
            if !is_buffer {
                self.add_usage(binding.texture, Usage::STORAGE)?;
            }
        }
        Ok(binding)
    }

    fn stored_format(&self, dimension: Dimension, format: Format) -> Option<StoredFormat> {
        let stored = self.capabilities.stored_format(format)?;
        if dimension != Dimension::Buffer {
            return Some(stored);
        }
        let features = self.capabilities.format_properties(stored.raw).buffer_features;
        features.contains(Feature::UNIFORM_TEXEL_BUFFER).then_some(StoredFormat { features, ..stored })
    }

    /// Gives a texture the image with several samples that is drawn to in its place.
    fn add_multisampled_source(&mut self, texture: TextureId, samples: vk::SampleCountFlags) {
        let Texture { image, features, .. } = &self.textures[texture];
        let description = image.description();
        // A shader resolves depth, and a transfer command resolves colour.
        let resolve_usage = if description.format.is_depth() { Usage::empty() } else { Usage::TRANSFER_SRC };
        let usage = Use::attachment(description.format).usage | Usage::SAMPLED | resolve_usage;
        let source = Texture::new(Image::planned(ImageDescription { samples, usage, ..description }), *features);
        self.textures[texture].resolve_source = Some(self.textures.insert(source));
    }

    /// Replaces all of a target's images that have another size, or none.
    fn resize_all_or_none(&mut self, target: TargetId, size: UVec2) -> Result<()> {
        let mut textures = Vec::new();
        for view in self.targets[target].views() {
            textures.push(view.texture);
            textures.extend(self.textures[view.texture].resolve_source);
        }
        if textures.iter().any(|&texture| self.textures[texture].image.is_borrowed()) {
            return Err(Error::Usage("this target's size is the host's to change; borrow its new images".into()));
        }
        textures.retain(|&texture| self.textures[texture].image.description().size != size.extend(1));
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

    /// A new image like the texture's, but of this size and without generated mipmaps.
    fn resized_image(&mut self, texture: TextureId, size: UVec3) -> Result<Image> {
        let texture = &self.textures[texture];
        let description = ImageDescription { size, levels: texture.own_levels, ..texture.image.description() };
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
        texture.free_storage(&mut self.timeline);
    }
}

/// The copy between a region's aspect and tightly packed bytes.
pub(super) fn buffer_copy(region: Region, aspect: vk::ImageAspectFlags) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(region.layers.aspect_mask(aspect))
        .image_offset(region.offset)
        .image_extent(region.extent)
}

/// Fails for a format of the host's whose bytes we cannot convert.
pub(super) fn check_texel_layout_is_known(stored: vk::Format) -> Result<()> {
    if formats::is_opaque(stored) {
        return Err(Error::Usage(format!("{stored:?} can be sampled and drawn to, but not read or written")));
    }
    Ok(())
}
