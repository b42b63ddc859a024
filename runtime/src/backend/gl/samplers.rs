//! Texture units and sampler objects.

use glow::HasContext;

use super::{device::Device, formats, multisample::Samples, state_item::StateItem};
use crate::{
    backend::{Programs, SamplerElement, TextureBinding, UniformIndex},
    error::{Error, Result},
    resource::{Border, Compare, Dimension, Filter, SamplerKey, Wrap},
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
        let uniform = &self.programs[self.program_in_use].uniforms[sampler.uniform];
        let Some(Type::Sampler(ty)) = uniform.active.ty else { return Ok(()) };
        self.textures[binding.texture].check_storage()?;
        if ty.is_image() {
            return self.bind_image(sampler, binding);
        }
        let first_index = self.assign_units(sampler.uniform)?;
        let unit = self.texture_unit(first_index + sampler.element);
        self.select_levels(binding.texture, binding.levels);
        let dimension = ty.0;
        let texture = &self.textures[binding.texture];
        let raw = match (dimension, texture.samples()) {
            (Dimension::D2Multisample, Some(Samples::Texture(raw))) => raw,
            (Dimension::D2Multisample, _) => {
                let most = self.capabilities.textures.texture_samples;
                return Err(self.unsupported(&format!("a `sampler2DMS` can fetch at most {most} samples")));
            }
            _ => texture.raw,
        };
        // The first two are never filtered, and an external texture reads black unless it is clamped and has no mipmaps.
        let takes_no_sampler = matches!(dimension, Dimension::D2Multisample | Dimension::Buffer | Dimension::External);
        let object = if takes_no_sampler || binding.state.uses_host_parameters {
            None
        } else {
            let can_filter = self.capabilities.textures.can_filter(texture.format);
            Some(self.sampler_object(SamplerKey::new(
                binding.state,
                ty,
                can_filter,
                self.capabilities.limits.anisotropy,
            ))?)
        };
        let texture = StateItem::Texture(unit, formats::texture_target(dimension), Some(raw));
        let sampler = StateItem::Sampler(unit, object);

        let is_for_host = !self.state.restores_changes();
        if is_for_host && self.state.was_set(texture) && self.state.was_set(sampler) {
            return Ok(());
        }
        self.state.set(texture);
        self.state.set(sampler);
        if is_for_host {
            // Without a query the host's active unit is unknown. Unit 0 is the one that code takes for granted.
            self.state.force(StateItem::ActiveUnit(0));
        } else if matches!(dimension, Dimension::Cube | Dimension::CubeArray) && !self.capabilities.dialect.es {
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
        let border = key.sampling.borders().next();
        if border.is_some() && !self.capabilities.textures.borders {
            return Err(self.unsupported("a border needs OpenGL 3.3 or GLES 3.2"));
        }
        // SAFETY: the context is current.
        let sampler = unsafe { self.gl.create_sampler() }.map_err(|_| self.failure("make a sampler"))?;
        for (name, value) in sampler_parameters(key) {
            // SAFETY: the context is current.
            unsafe { self.gl.sampler_parameter_i32(sampler, name, value as i32) };
        }
        // SAFETY: the context is current and has these parameters, and a colour has the four values that GL reads.
        unsafe {
            if key.anisotropy > 1 {
                self.gl.sampler_parameter_f32(sampler, glow::TEXTURE_MAX_ANISOTROPY, key.anisotropy.into());
            }
            if let Some(border) = border {
                let color = border_color(border);
                self.gl.sampler_parameter_f32_slice(sampler, glow::TEXTURE_BORDER_COLOR, &color);
            }
        }
        self.helpers.samplers.0.push((key, sampler));
        Ok(sampler)
    }
}

/// The name and the value of each parameter of a sampler object.
fn sampler_parameters(SamplerKey { sampling, compare, .. }: SamplerKey) -> [(u32, u32); 7] {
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
        Wrap::Border(_) => CLAMP_TO_BORDER,
    });
    [
        (TEXTURE_MAG_FILTER, filter(sampling.filter, None)),
        (TEXTURE_MIN_FILTER, filter(sampling.filter, sampling.mipmaps)),
        (TEXTURE_WRAP_S, s),
        (TEXTURE_WRAP_T, t),
        (TEXTURE_WRAP_R, r),
        (TEXTURE_COMPARE_MODE, if compare.is_some() { COMPARE_REF_TO_TEXTURE } else { NONE }),
        (TEXTURE_COMPARE_FUNC, compare.unwrap_or(Compare::LessOrEqual).to_gl()),
    ]
}

fn border_color(border: Border) -> [f32; 4] {
    match border {
        Border::Transparent => [0.0; 4],
        Border::Black => [0.0, 0.0, 0.0, 1.0],
        Border::White => [1.0; 4],
    }
}
