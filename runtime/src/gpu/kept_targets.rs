//! The targets that a context makes for passes, and keeps so that a steady frame makes none.

use glam::UVec2;

use super::{Gpu, Target, TextureView};
use crate::{
    error::Result,
    resource::{Format, ResourceId, TargetId},
};

/// Images of this many sizes are kept, which is enough for the panes of a split screen.
const KEPT_IMAGES: usize = 4;

#[derive(Default)]
pub(crate) struct KeptTargets {
    combined: Vec<Combined>,
    /// The one that was used last comes last.
    images: Vec<Target>,
}

/// A target over the outputs of two others. It is kept only as long as both of those are, since it keeps their textures alive.
struct Combined {
    parts: [Option<TargetId>; 2],
    target: Target,
}

impl KeptTargets {
    /// Drops what was kept for an object that is being freed.
    pub fn forget(&mut self, freed: ResourceId) {
        self.combined.retain(|combined| combined.parts.iter().flatten().all(|&part| freed != part.into()));
    }
}

impl Gpu {
    /// The target of `views`, which are outputs of the two `parts`.
    pub(crate) fn combined_target<'a>(
        &mut self,
        parts: [&Target; 2],
        views: impl Iterator<Item = &'a TextureView>,
    ) -> Result<Target> {
        let context = self.context()?;
        let [first, second] = parts.map(|part| part.render_area(&context));
        let parts = [first?.framebuffer.target(), second?.framebuffer.target()];
        if let Some(known) = context.kept_targets.combined.iter().find(|known| known.parts == parts) {
            return Ok(known.target.clone());
        }
        drop(context);
        let target = Target::over(self, &views.cloned().collect::<Vec<_>>(), None)?;
        self.context()?.kept_targets.combined.push(Combined { parts, target: target.clone() });
        Ok(target)
    }

    /// A target whose contents are undefined, and that the next call may give out again.
    pub(crate) fn temporary_image(&mut self, size: UVec2, format: Format) -> Result<Target> {
        let known = {
            let images = &mut self.context()?.kept_targets.images;
            let index = images.iter().position(|image| image.size() == size && image.format() == format);
            if index.is_none() && images.len() == KEPT_IMAGES {
                images.remove(0);
            }
            index.map(|index| images.remove(index))
        };
        let image = match known {
            Some(image) => image,
            None => Target::new(self, size, format)?,
        };
        self.context()?.kept_targets.images.push(image.clone());
        Ok(image)
    }
}
