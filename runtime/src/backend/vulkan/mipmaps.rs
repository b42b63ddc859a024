//! Making mipmaps, by blitting each level into the next.

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::{device::Device, image::ImageDescription, usage::Use};
use crate::{
    error::{Error, Result},
    resource::{Levels, TextureId},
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
        // Most textures never have mipmaps, so an image starts with one level.
        let old = self.textures[id].image.description();
        let description = ImageDescription { levels: old.dimension.most_levels(old.size), ..old };
        if old.levels < description.levels {
            self.move_to_new_image(id, description)?;
        }
        let image = &mut self.textures[id].image;
        image.prepare_levels(&mut self.timeline, Levels { first: 1, ..Levels::ALL }, Use::COPY_TO)?;
        for level in 0..description.levels {
            if level > 0 {
                let (raw, halve) = (image.raw(), [description.level(level - 1).blit_to(description.level(level))]);
                let (from, to) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
                // SAFETY: the buffer is recording, and the image has these levels, in these layouts, and can be filtered.
                unsafe {
                    self.timeline.device().cmd_blit_image(commands, raw, from, raw, to, &halve, vk::Filter::LINEAR)
                };
            }
            image.prepare_levels(&mut self.timeline, Levels::one(level), Use::COPY_FROM)?;
        }
        Ok(())
    }
}
