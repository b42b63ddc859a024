//! Texture units, sampler objects and mipmaps.

use glow::HasContext;

use super::{
    device::Device,
    formats,
    setting::Setting,
    textures::{Mipmaps, Texture},
};
use crate::{
    backend::{Programs, Textures, black_format},
    error::{Error, Result},
    resource::{Dimension, Filter, Sampled, SamplerType, Sampling, Wrap},
    uniform::Type,
};

impl Device {
    /// The `index`th unit that a program is given.
    ///
    /// They count down from 31, which every context has. Hosts count up from 0, so what `bind` leaves behind, sampler
    /// objects above all, does not touch the host's own textures.
    pub fn unit(&self, index: usize) -> u32 {
        let top = self.capabilities.limits.samplers.min(32);
        (if index < top { top - 1 - index } else { index }) as u32
    }

    pub fn bind_sampler(&mut self, uniform: usize, element: usize, texture: Option<(usize, Sampling)>) -> Result<()> {
        let first_unit = self.first_unit(uniform)?;
        let unit = self.unit(first_unit + element);
        let Some(Type::Sampler(ty)) = self.programs[self.in_use].uniforms[uniform].active.ty else { return Ok(()) };
        let SamplerType(dimension, sampled) = ty;
        let (id, sampling) = match texture {
            Some(texture) => texture,
            None => (self.black(ty)?, Sampling::NEAREST),
        };
        self.textures[id].check_storage()?;
        let binding = Setting::Texture(unit, formats::texture_target(dimension), Some(self.textures[id].raw));
        let compare = sampled == Sampled::Shadow;
        let filters = compare || self.capabilities.can_filter(self.textures[id].format);
        let sampler = Setting::Sampler(unit, Some(self.sampler_object(sampling, filters, compare)?));
        let needs_mipmaps = sampling.mipmaps.is_some() && !self.textures[id].borrowed;
        // Inside a `bound` we draw nothing, so a binding that stands is also up to date, unless its mipmaps failed.
        let stands = !self.state.is_borrowed() && self.state.holds(binding) && self.state.holds(sampler);
        if stands && (!needs_mipmaps || self.textures[id].mipmaps == Mipmaps::Current) {
            return Ok(());
        }

        self.resolve(id)?;
        self.state.set(binding);
        self.state.set(sampler);
        let mipmaps = if needs_mipmaps { self.update_mipmaps(id, binding) } else { Ok(()) };
        if !self.state.is_borrowed() {
            // Without a query the host's active unit is unknown. This is the one that code takes for granted.
            self.state.force(Setting::ActiveUnit(0));
        } else if dimension == Dimension::Cube && !self.capabilities.dialect.es {
            // GLES always filters across faces.
            self.state.set(Setting::Switch(glow::TEXTURE_CUBE_MAP_SEAMLESS, true));
        }
        mipmaps
    }

    /// The texture that an unset sampler of this type reads. Texture 0 would not do, since the host can fill it.
    fn black(&mut self, ty: SamplerType) -> Result<usize> {
        if let Some(&(_, texture)) = self.helpers.blacks.iter().find(|(known, _)| *known == ty) {
            return Ok(texture);
        }
        let texture = self.create_texture(ty.0, black_format(ty))?;
        // Inside a `bind`, nothing else would put back the host's state for transfers.
        let outer = self.state.detour();
        let written = self.write_black(texture, ty);
        self.state.end_detour(outer);
        written.inspect_err(|_| self.free_texture(texture))?;
        self.helpers.blacks.push((ty, texture));
        Ok(texture)
    }

    /// Each sampler has units of its own, given when it is first fed, so two types never share one.
    fn first_unit(&mut self, uniform: usize) -> Result<usize> {
        let program = &mut self.programs[self.in_use];
        if let Some(first) = program.uniforms[uniform].first_unit {
            return Ok(first);
        }
        let units = program.units..program.units + program.uniforms[uniform].active.length.unwrap_or(1);
        Error::check_limit("the number of a program's samplers", units.end, self.capabilities.limits.samplers)?;
        (program.uniforms[uniform].first_unit, program.units) = (Some(units.start), units.end);
        self.upload(uniform, 0, &units.clone().map(|index| self.unit(index)).collect::<Vec<_>>());
        Ok(units.start)
    }

    fn update_mipmaps(&mut self, id: usize, binding: Setting) -> Result<()> {
        let Texture { dimension, format, exposed, mipmaps, .. } = self.textures[id];
        if mipmaps == Mipmaps::Current && !exposed {
            return Ok(());
        }
        if !(self.capabilities.can_filter(format) && self.capabilities.can_draw_to(format)) {
            return Err(Error::Driver(format!("this device cannot make mipmaps of {format:?}")));
        }
        self.state.force(binding);
        // SAFETY: current.
        let generate = || unsafe { self.gl.generate_mipmap(formats::texture_target(dimension)) };
        // Asking for errors can stall the driver, so that is only done when the levels take new memory.
        match mipmaps {
            Mipmaps::Unallocated => self.checked("make mipmaps", generate)?,
            Mipmaps::Stale | Mipmaps::Current => generate(),
        }
        self.textures[id].mipmaps = Mipmaps::Current;
        Ok(())
    }

    fn sampler_object(&mut self, mut sampling: Sampling, filters: bool, compare: bool) -> Result<glow::Sampler> {
        use glow::*;
        if !filters {
            (sampling.filter, sampling.mipmaps) = (Filter::Nearest, sampling.mipmaps.and(Some(Filter::Nearest)));
        }
        if let Some(&(_, sampler)) = self.helpers.samplers.iter().find(|(key, _)| *key == (sampling, compare)) {
            return Ok(sampler);
        }
        let (magnify, between_mipmaps) = match sampling.filter {
            Filter::Nearest => (NEAREST, [NEAREST_MIPMAP_NEAREST, NEAREST_MIPMAP_LINEAR]),
            Filter::Linear => (LINEAR, [LINEAR_MIPMAP_NEAREST, LINEAR_MIPMAP_LINEAR]),
        };
        let [s, t, r] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
        });
        let parameters = [
            (TEXTURE_MAG_FILTER, magnify),
            (TEXTURE_MIN_FILTER, sampling.mipmaps.map_or(magnify, |filter| between_mipmaps[filter as usize])),
            (TEXTURE_WRAP_S, s),
            (TEXTURE_WRAP_T, t),
            (TEXTURE_WRAP_R, r),
            (TEXTURE_COMPARE_MODE, if compare { COMPARE_REF_TO_TEXTURE } else { NONE }),
        ];
        // SAFETY: current.
        let sampler = unsafe {
            let sampler = self.gl.create_sampler().map_err(Error::Driver)?;
            parameters.into_iter().for_each(|(name, value)| self.gl.sampler_parameter_i32(sampler, name, value as i32));
            sampler
        };
        self.helpers.samplers.push(((sampling, compare), sampler));
        Ok(sampler)
    }
}
