//! What the samplers and images of the program in use are bound to, for the rules that concern two of them.
//!
//! Only a texture with several levels, or a program with images, can break those rules. Other bindings are not listed.

use crate::{
    backend::SamplerElement,
    resource::{Levels, TextureId},
};

#[derive(Default)]
pub(crate) struct BoundTextures(Vec<BoundTexture>);

#[derive(Clone, Copy)]
pub(crate) struct BoundTexture {
    pub sampler: SamplerElement,
    pub texture: TextureId,
    pub levels: Levels,
    pub is_image: bool,
    /// Whether a copy of the levels is bound in their place.
    pub is_copied: bool,
}

impl BoundTextures {
    /// Forgets all, before a walk that binds everything again.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Forgets what one sampler or image was bound to.
    #[inline]
    pub fn remove(&mut self, sampler: SamplerElement) {
        self.0.retain(|bound| bound.sampler != sampler);
    }

    pub fn add(&mut self, bound: BoundTexture) {
        self.0.push(bound);
    }

    /// Whether the texture itself is bound with other levels than these.
    pub fn has_other_levels(&self, texture: TextureId, levels: Levels) -> bool {
        self.0.iter().any(|bound| bound.texture == texture && !bound.is_copied && bound.levels != levels)
    }

    /// A sampler, and an image of one of the levels that it reads. What the sampler would see is undefined.
    pub fn sampler_of_image(&self) -> Option<[SamplerElement; 2]> {
        self.0.iter().filter(|image| image.is_image).find_map(|image| {
            let mut samplers = self.0.iter().filter(|bound| !bound.is_image && bound.texture == image.texture);
            Some([samplers.find(|sampler| sampler.levels.contains(image.levels.first))?.sampler, image.sampler])
        })
    }
}
