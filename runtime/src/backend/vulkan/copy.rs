//! Copying texels between images: for the user, to give a texture another image, and to decode a compressed one.

use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage};

use super::{
    device::Device,
    image::{Image, ImageDescription, Region},
    textures::Texture,
    usage::Use,
};
use crate::{
    backend::{TexelBox, TextureBox},
    error::{Error, Result},
    resource::{Dimension, Levels, TextureId},
};

impl Device {
    pub fn copy_box(&mut self, from: TextureBox, to: TextureBox) -> Result<()> {
        let [source, destination] = [from, to].map(|side| self.textures[side.texture].image.description());
        if source.stored != destination.stored {
            let (from, to) = (source.stored, destination.stored);
            return Err(Error::Usage(format!("an image of {from:?} cannot be copied to one of {to:?}; draw it there")));
        }
        if from.texture == to.texture && from.texels.level == to.texels.level {
            return self.copy_within_level(from, to);
        }
        let uses = [Use::COPY_FROM, Use::COPY_TO];
        for (side, next) in [from, to].into_iter().zip(uses) {
            self.textures[side.texture].image.prepare_levels(
                &mut self.timeline,
                Levels::one(side.texels.level),
                next,
            )?;
        }
        let commands = self.timeline.transfer_commands()?;
        let copy = [image_copy(source.region(from.texels), destination.region(to.texels))];
        let [from, to] = [from, to].map(|side| self.textures[side.texture].image.raw());
        // SAFETY: the buffer is recording, outside a pass. The regions lie in their images, which have these layouts.
        unsafe { self.timeline.device().cmd_copy_image(commands, from, uses[0].layout, to, uses[1].layout, &copy) };
        Ok(())
    }

    /// The layers of a level share a layout, so one reaches another through a spare image.
    fn copy_within_level(&mut self, from: TextureBox, to: TextureBox) -> Result<()> {
        let Texture { image, features, .. } = &self.textures[from.texture];
        let (size, usage) = (from.texels.size, Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let description = ImageDescription { dimension: Dimension::D2, size, levels: 1, usage, ..image.description() };
        let texture = self.textures.insert(Texture::new(Image::planned(description), *features));
        let spare = TextureBox { texture, texels: TexelBox::whole(0, size) };
        let copied = self.copy_box(from, spare).and_then(|()| self.copy_box(spare, to));
        self.free_texture(texture);
        copied
    }

    /// Makes a texture's image fit for a use that it was not made for. Each usage can cost speed, so none is added sooner.
    ///
    /// An image of the host's is left as it is, and fails when it is prepared for a use that it lacks.
    pub fn add_usage(&mut self, id: TextureId, usage: Usage) -> Result<()> {
        let image = &self.textures[id].image;
        let description = image.description();
        if description.usage.contains(usage) || image.is_borrowed() {
            return Ok(());
        }
        self.move_to_new_image(id, ImageDescription { usage: description.usage | usage, ..description })
    }

    /// Gives a texture an image with more levels or usages, and keeps its texels.
    pub fn move_to_new_image(&mut self, id: TextureId, description: ImageDescription) -> Result<()> {
        let mut new = Image::new(&mut self.timeline, description)?;
        let old = &mut self.textures[id].image;
        let mut copy_levels = || {
            old.prepare(&mut self.timeline, Use::COPY_FROM)?;
            new.prepare(&mut self.timeline, Use::COPY_TO)?;
            let commands = self.timeline.transfer_commands()?;
            let regions = (0..old.description().levels).map(|level| description.level(level));
            let copies: Vec<_> = regions.map(|region| image_copy(region, region)).collect();
            let (from, to) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
            // SAFETY: the buffer is recording, outside a pass, and both images have these levels, in these layouts.
            unsafe { self.timeline.device().cmd_copy_image(commands, old.raw(), from, new.raw(), to, &copies) };
            Ok(())
        };
        if let Err(error) = copy_levels() {
            new.free(&mut self.timeline);
            return Err(error);
        }
        self.replace_image(id, new);
        Ok(())
    }

    /// A new 2D image with the texels of one layer of a compressed texture. sRGB stays encoded.
    pub fn decompressed(&mut self, source: TextureBox) -> Result<Image> {
        let texture = &mut self.textures[source.texture];
        let compressed = texture.image.description();
        if !texture.features.contains(Feature::BLIT_SRC) {
            return Err(Error::Unsupported(format!("this device cannot read {:?} back", compressed.format)));
        }
        let size = source.texels.size;
        let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let description =
            ImageDescription { dimension: Dimension::D2, size, levels: 1, usage, ..compressed.decompressed() };
        texture.image.prepare_levels(&mut self.timeline, Levels::one(source.texels.level), Use::COPY_FROM)?;
        let commands = self.timeline.transfer_commands()?;
        let mut plain = Image::planned(description);
        plain.prepare(&mut self.timeline, Use::COPY_TO)?;
        let blit = [compressed.region(source.texels).blit_to(description.level(0))];
        let (device, from, to) = (self.timeline.device(), Use::COPY_FROM.layout, Use::COPY_TO.layout);
        // SAFETY: the buffer is recording, outside a pass, both have this size, and every device blits to these formats.
        unsafe {
            device.cmd_blit_image(commands, texture.image.raw(), from, plain.raw(), to, &blit, vk::Filter::NEAREST)
        };
        Ok(plain)
    }
}

/// Between a volume and layers, the depth is that of the volume's region.
fn image_copy(from: Region, to: Region) -> vk::ImageCopy {
    vk::ImageCopy {
        src_subresource: from.layers,
        src_offset: from.offset,
        dst_subresource: to.layers,
        dst_offset: to.offset,
        extent: from.extent.depth(from.extent.depth.max(to.extent.depth)),
    }
}
