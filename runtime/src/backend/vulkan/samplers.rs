//! Sampler objects.

use ash::vk;

use super::{error::Doing, timeline::Timeline};
use crate::{
    error::Result,
    resource::{Border, Compare, Filter, SamplerKey, Wrap},
};

/// The sampler objects that have been made. There are few, so a list is the quickest to search.
#[derive(Default)]
pub(super) struct SamplerObjects(Vec<(SamplerKey, vk::Sampler)>);

impl SamplerObjects {
    pub fn get(&mut self, device: &ash::Device, key: SamplerKey) -> Result<vk::Sampler> {
        if let Some(&(_, sampler)) = self.0.iter().find(|(known, _)| *known == key) {
            return Ok(sampler);
        }
        // SAFETY: a key has anisotropy only if that feature is enabled, and then within the limit.
        let sampler = unsafe { device.create_sampler(&describe(key), None) }.doing("make a sampler")?;
        self.0.push((key, sampler));
        Ok(sampler)
    }

    pub fn free_all(&mut self, timeline: &mut Timeline) {
        for (_, sampler) in self.0.drain(..) {
            // SAFETY: the GPU is done with it.
            timeline.discard(0, move |device, _| unsafe { device.destroy_sampler(sampler, None) });
        }
    }
}

fn describe(SamplerKey { sampling, anisotropy, compare }: SamplerKey) -> vk::SamplerCreateInfo<'static> {
    let filter = match sampling.filter {
        Filter::Nearest => vk::Filter::NEAREST,
        Filter::Linear => vk::Filter::LINEAR,
    };
    let mipmap_mode = match sampling.mipmaps {
        None | Some(Filter::Nearest) => vk::SamplerMipmapMode::NEAREST,
        Some(Filter::Linear) => vk::SamplerMipmapMode::LINEAR,
    };
    let [u, v, w] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Border(_) => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    });
    let border = match sampling.borders().next() {
        None | Some(Border::Transparent) => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        Some(Border::Black) => vk::BorderColor::FLOAT_OPAQUE_BLACK,
        Some(Border::White) => vk::BorderColor::FLOAT_OPAQUE_WHITE,
    };
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mipmap_mode)
        .max_lod(if sampling.mipmaps.is_some() { vk::LOD_CLAMP_NONE } else { 0.0 })
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .border_color(border)
        .anisotropy_enable(anisotropy > 1)
        .max_anisotropy(anisotropy.into())
        .compare_enable(compare.is_some())
        .compare_op(compare.unwrap_or(Compare::LessOrEqual).to_vulkan())
}
