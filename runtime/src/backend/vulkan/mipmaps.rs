//! Making mipmaps, by blitting each level into the next.

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::{
    device::Device,
    image::{Image, ImageDescription},
    usage::Use,
};
use crate::{
    error::{Error, Result},
    resource::TextureId,
};

/// The features that a format needs in order to be blitted to itself.
pub(super) const BLIT_FEATURES: Feature = Feature::from_raw(Feature::BLIT_SRC.as_raw() | Feature::BLIT_DST.as_raw());

impl Device {
    pub fn blit_mipmaps(&mut self, id: TextureId) -> Result<()> {
        let texture = &self.textures[id];
        if !(texture.can_filter() && texture.features.contains(BLIT_FEATURES)) {
            return Err(Error::Unsupported(format!("this device cannot make mipmaps of {:?}", texture.format())));
        }
        let commands = self.timeline.commands()?;
        self.make_room_for_mipmaps(id)?;
        let image = &mut self.textures[id].image;
        let raw = image.raw();
        let description = image.description();
        // SAFETY: the buffer is recording, and the image has these levels, in these layouts, and can be filtered.
        image.fill_each_mipmap(&mut self.timeline, |device, level| unsafe {
            let halve = [blit_between_levels(&description, level - 1, level)];
            let filter = vk::Filter::LINEAR;
            device.cmd_blit_image(commands, raw, Use::COPY_FROM.layout, raw, Use::COPY_TO.layout, &halve, filter)
        })
    }

    /// Most textures never have mipmaps, so an image starts with one level. This moves its texels to one that has all.
    fn make_room_for_mipmaps(&mut self, id: TextureId) -> Result<()> {
        let old = &mut self.textures[id].image;
        let description = old.description();
        let extent = description.extent();
        let levels = extent.width.max(extent.height).max(extent.depth).ilog2() + 1;
        if description.levels >= levels {
            return Ok(());
        }
        old.prepare(&mut self.timeline, Use::COPY_FROM)?;
        let mut new = Image::new(&mut self.timeline, ImageDescription { levels, ..description })?;
        new.prepare(&mut self.timeline, Use::COPY_TO)?;
        let first_level = description.level(0);
        let copy = [vk::ImageCopy::default().src_subresource(first_level).dst_subresource(first_level).extent(extent)];
        let device = self.timeline.device();
        let commands = self.timeline.current_commands();
        // SAFETY: the buffer is recording, and the first level of both images has this extent.
        unsafe {
            device.cmd_copy_image(commands, old.raw(), Use::COPY_FROM.layout, new.raw(), Use::COPY_TO.layout, &copy)
        };
        self.replace_image(id, new);
        Ok(())
    }
}

/// The blit of all of one level to all of another.
pub(super) fn blit_between_levels(description: &ImageDescription, from: u32, to: u32) -> vk::ImageBlit {
    let corners = |level: u32| {
        let vk::Extent3D { width, height, depth } = description.extent();
        let [x, y, z] = [width, height, depth].map(|side| (side >> level).max(1) as i32);
        [vk::Offset3D::default(), vk::Offset3D { x, y, z }]
    };
    vk::ImageBlit {
        src_subresource: description.level(from),
        src_offsets: corners(from),
        dst_subresource: description.level(to),
        dst_offsets: corners(to),
    }
}
