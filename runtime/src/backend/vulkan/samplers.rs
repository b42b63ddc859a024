//! Sampler objects, and what an unset sampler reads.

use ash::vk;

use super::{device::Device, error::Doing, textures::Texture};
use crate::{
    backend::{Textures, black_format},
    error::Result,
    resource::{Filter, SamplerType, Sampling, Wrap},
};

impl Texture {
    /// Depth is not filtered without comparing, since GLES cannot, and the picture must be the same.
    pub fn is_filtered(&self) -> bool {
        !self.image.shape.format.is_depth() && self.can.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR)
    }
}

impl Device {
    pub fn sampler_object(&mut self, texture: usize, mut sampling: Sampling, compare: bool) -> Result<vk::Sampler> {
        let texture = &self.textures[texture];
        // Comparisons may be filtered whatever the format's features say.
        if !(texture.is_filtered() || compare) {
            (sampling.filter, sampling.mipmaps) = (Filter::Nearest, sampling.mipmaps.and(Some(Filter::Nearest)));
        }
        if let Some(&(_, sampler)) = self.samplers.iter().find(|(key, _)| *key == (sampling, compare)) {
            return Ok(sampler);
        }
        let filter = [vk::Filter::NEAREST, vk::Filter::LINEAR][sampling.filter as usize];
        let between = [vk::SamplerMipmapMode::NEAREST, vk::SamplerMipmapMode::LINEAR];
        let [u, v, w] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        });
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(between[sampling.mipmaps.unwrap_or(Filter::Nearest) as usize])
            .max_lod(if sampling.mipmaps.is_some() { vk::LOD_CLAMP_NONE } else { 0.0 })
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .compare_enable(compare)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL);
        // SAFETY: none of this needs a feature.
        let sampler = unsafe { self.timeline.device().create_sampler(&info, None) }.doing("make a sampler")?;
        self.samplers.push(((sampling, compare), sampler));
        Ok(sampler)
    }

    /// The texture that an unset sampler of this type reads.
    pub fn black(&mut self, ty: SamplerType) -> Result<usize> {
        if let Some(&(_, texture)) = self.blacks.iter().find(|(known, _)| *known == ty) {
            return Ok(texture);
        }
        let texture = self.create_texture(ty.0, black_format(ty))?;
        self.write_black(texture, ty).inspect_err(|_| self.free_texture(texture))?;
        self.blacks.push((ty, texture));
        Ok(texture)
    }
}
