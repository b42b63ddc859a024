//! Texture units and sampler objects.

use glow::HasContext;

use super::{device::Device, formats, state_item::StateItem};
use crate::{
    backend::{Programs, SamplerElement, TextureBinding, UniformIndex},
    error::{Error, Result},
    resource::{Dimension, Filter, SamplerKey, Wrap},
    uniform::Type,
};

/// The sampler objects that have been made. There are few, so a list is the quickest to search.
#[derive(Default)]
pub(super) struct SamplerObjects(Vec<(SamplerKey, glow::Sampler)>);

impl Device {
    /// The texture unit for a program's sampler of this index.
    ///
    /// They count down from 31, which every context has. Hosts count up from 0, so what `bind` leaves behind, sampler
    /// objects above all, does not touch the host's own textures.
    pub fn texture_unit(&self, index: usize) -> u32 {
        let top = self.capabilities.limits.samplers.min(32);
        (if index < top { top - 1 - index } else { index }) as u32
    }

    pub fn bind_to_unit(&mut self, sampler: SamplerElement, binding: TextureBinding) -> Result<()> {
        let first_index = self.assign_units(sampler.uniform)?;
        let unit = self.texture_unit(first_index + sampler.element);
        let uniform = &self.programs[self.program_in_use].uniforms[sampler.uniform];
        let Some(Type::Sampler(ty)) = uniform.active.ty else { return Ok(()) };
        let texture = &self.textures[binding.texture];
        texture.check_storage()?;
        let raw = texture.raw;
        let dimension = texture.dimension;
        let key = SamplerKey::new(binding.sampling, Some(ty), self.capabilities.can_filter(texture.format));
        let texture = StateItem::Texture(unit, formats::texture_target(dimension), Some(raw));
        let sampler = StateItem::Sampler(unit, Some(self.sampler_object(key)?));

        let is_for_host = !self.state.restores_changes();
        if is_for_host && self.state.was_set(texture) && self.state.was_set(sampler) {
            return Ok(());
        }
        self.state.set(texture);
        self.state.set(sampler);
        if is_for_host {
            // Without a query the host's active unit is unknown. Unit 0 is the one that code takes for granted.
            self.state.force(StateItem::ActiveUnit(0));
        } else if dimension == Dimension::Cube && !self.capabilities.dialect.es {
            // GLES always filters across faces, and desktop GL must be told to.
            self.state.set(StateItem::Switch(glow::TEXTURE_CUBE_MAP_SEAMLESS, true));
        }
        Ok(())
    }

    /// Gives a sampler uniform units of its own when it is first bound, so that two types never share one.
    /// It returns the index of the first, for [`texture_unit`](Self::texture_unit).
    fn assign_units(&mut self, uniform: UniformIndex) -> Result<usize> {
        let program = &mut self.programs[self.program_in_use];
        if let Some(first) = program.uniforms[uniform].first_unit {
            return Ok(first);
        }
        let first = program.assigned_units;
        let end = first + program.uniforms[uniform].active.length.unwrap_or(1);
        Error::check_limit("the number of a program's samplers", end, self.capabilities.limits.samplers)?;
        program.uniforms[uniform].first_unit = Some(first);
        program.assigned_units = end;
        let units: Vec<_> = (first..end).map(|index| self.texture_unit(index)).collect();
        self.upload(uniform, 0, &units);
        Ok(first)
    }

    fn sampler_object(&mut self, key: SamplerKey) -> Result<glow::Sampler> {
        if let Some(&(_, sampler)) = self.helpers.samplers.0.iter().find(|(known, _)| *known == key) {
            return Ok(sampler);
        }
        // SAFETY: the context is current.
        let sampler = unsafe { self.gl.create_sampler() }.map_err(|_| self.failure("make a sampler"))?;
        for (name, value) in sampler_parameters(key) {
            // SAFETY: the context is current.
            unsafe { self.gl.sampler_parameter_i32(sampler, name, value as i32) };
        }
        self.helpers.samplers.0.push((key, sampler));
        Ok(sampler)
    }
}

/// The name and the value of each parameter of a sampler object.
fn sampler_parameters(SamplerKey { sampling, compares }: SamplerKey) -> [(u32, u32); 6] {
    use glow::*;
    let filter = |filter, mipmaps| match (filter, mipmaps) {
        (Filter::Nearest, None) => NEAREST,
        (Filter::Linear, None) => LINEAR,
        (Filter::Nearest, Some(Filter::Nearest)) => NEAREST_MIPMAP_NEAREST,
        (Filter::Nearest, Some(Filter::Linear)) => NEAREST_MIPMAP_LINEAR,
        (Filter::Linear, Some(Filter::Nearest)) => LINEAR_MIPMAP_NEAREST,
        (Filter::Linear, Some(Filter::Linear)) => LINEAR_MIPMAP_LINEAR,
    };
    let [s, t, r] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Clamp => CLAMP_TO_EDGE,
        Wrap::Repeat => REPEAT,
        Wrap::Mirror => MIRRORED_REPEAT,
    });
    [
        (TEXTURE_MAG_FILTER, filter(sampling.filter, None)),
        (TEXTURE_MIN_FILTER, filter(sampling.filter, sampling.mipmaps)),
        (TEXTURE_WRAP_S, s),
        (TEXTURE_WRAP_T, t),
        (TEXTURE_WRAP_R, r),
        (TEXTURE_COMPARE_MODE, if compares { COMPARE_REF_TO_TEXTURE } else { NONE }),
    ]
}
