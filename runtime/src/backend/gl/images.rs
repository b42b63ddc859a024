//! Image units.

use glow::HasContext;

use super::{device::Device, formats, state_item::StateItem, textures::Texture};
use crate::{
    backend::{Programs, SamplerElement, TextureBinding, UniformIndex},
    error::{Error, Result},
    resource::{Dimension, Levels, TextureId},
};

/// All that `glBindImageTexture` sets. Each number fits 16 bits, which keeps a [`StateItem`] small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ImageUnit {
    texture: Option<glow::Texture>,
    level: u16,
    is_layered: bool,
    layer: u16,
    access: u16,
    format: u16,
}

impl ImageUnit {
    /// # Safety
    ///
    /// The context must be current, and have this image unit.
    pub unsafe fn query(gl: &glow::Context, unit: u32) -> Self {
        // SAFETY: the caller promises the unit, and each parameter is one integer.
        let integer = |parameter| unsafe { gl.get_parameter_indexed_i32(parameter, unit) };
        #[cfg(not(target_arch = "wasm32"))]
        let texture = std::num::NonZero::new(integer(glow::IMAGE_BINDING_NAME) as u32).map(glow::NativeTexture);
        #[cfg(target_arch = "wasm32")]
        let texture = None;
        Self {
            texture,
            level: integer(glow::IMAGE_BINDING_LEVEL) as u16,
            is_layered: integer(glow::IMAGE_BINDING_LAYERED) != 0,
            layer: integer(glow::IMAGE_BINDING_LAYER) as u16,
            access: integer(glow::IMAGE_BINDING_ACCESS) as u16,
            format: integer(glow::IMAGE_BINDING_FORMAT) as u16,
        }
    }

    /// # Safety
    ///
    /// As for [`query`](Self::query).
    pub unsafe fn apply(self, gl: &glow::Context, unit: u32) {
        let Self { texture, level, is_layered, layer, access, format } = self;
        // SAFETY: the caller promises the unit, and no memory is passed.
        unsafe {
            gl.bind_image_texture(unit, texture, level.into(), is_layered, layer.into(), access.into(), format.into())
        };
    }
}

impl Device {
    pub fn bind_image(&mut self, image: SamplerElement, binding: TextureBinding) -> Result<()> {
        let unit = self.first_image_unit(image.uniform)? + image.element;
        if self.capabilities.dialect.es {
            self.ensure_immutable(binding.texture)?;
        }
        // A level outside the selected ones would load zeros, and drop what is stored.
        self.select_levels(binding.texture, Levels::ALL);
        let Texture { raw, dimension, format, .. } = self.textures[binding.texture];
        let bound = ImageUnit {
            texture: Some(raw),
            level: binding.levels.first as u16,
            is_layered: binding.layer.is_none() && dimension.has_layers(),
            layer: binding.layer.unwrap_or(0) as u16,
            access: glow::READ_WRITE as u16,
            format: formats::texel(format).internal as u16,
        };
        self.state.set(StateItem::Image(unit as u32, bound));
        Ok(())
    }

    /// The unit of an image, or of the first of an array. It is found or chosen when the image is first bound.
    fn first_image_unit(&mut self, uniform: UniformIndex) -> Result<usize> {
        let program = &self.programs[self.program_in_use];
        if let Some(first) = program.uniforms[uniform].first_unit {
            return Ok(first);
        }
        let count = program.uniforms[uniform].active.length.unwrap_or(1);
        let images = program.uniforms.iter().filter(|other| other.active.is_image());
        let taken =
            images.filter_map(|other| other.first_unit.map(|first| first..first + other.active.length.unwrap_or(1)));
        let taken: Vec<_> = taken.collect();
        let limit = self.capabilities.limits.images;

        let first = if self.capabilities.dialect.es {
            let first = self.declared_unit(uniform);
            if taken.iter().any(|other| other.start < first + count && first < other.end) {
                let advice = "declare each in a statement of its own, or give each a `layout(binding = ..)`";
                return Err(Error::Usage(format!("it shares the binding {first} with another image; {advice}")));
            }
            Error::check_limit("the number of a program's image units", first + count, limit)?;
            first
        } else {
            // They count down from the top, as texture units do, to keep clear of the host's.
            let needed = count + taken.iter().map(|other| other.len()).sum::<usize>();
            Error::check_limit("the number of a program's images", needed, limit)?;
            let first = limit - needed;
            self.upload(uniform, 0, &(first as u32..).take(count).collect::<Vec<_>>());
            first
        };
        self.programs[self.program_in_use].uniforms[uniform].first_unit = Some(first);
        Ok(first)
    }

    /// The unit that an image's `layout(binding = ..)` gives it. GLES has no call that could change it.
    fn declared_unit(&mut self, uniform: UniformIndex) -> usize {
        let mut unit = [0];
        if let Some(location) = self.look_up(self.program_in_use, uniform, 0) {
            // SAFETY: the context is current, and an image's value is one integer.
            unsafe { self.gl.get_uniform_i32(self.programs[self.program_in_use].raw, &location, &mut unit) };
        }
        unit[0] as usize
    }

    /// Whether a texture was made with `glTexStorage`. The driver is asked about one of the host's.
    pub fn is_immutable(&mut self, id: TextureId) -> bool {
        let Texture { dimension, is_immutable, is_borrowed, .. } = self.textures[id];
        if is_borrowed && !is_immutable {
            // SAFETY: the context is current, and the parameter is one integer.
            self.textures[id].is_immutable = self.with_texture_bound(id, |device| unsafe {
                device.gl.get_tex_parameter_i32(formats::texture_target(dimension), glow::TEXTURE_IMMUTABLE_FORMAT) != 0
            });
        }
        self.textures[id].is_immutable
    }

    /// GLES binds only immutable textures, and buffer textures, as images.
    fn ensure_immutable(&mut self, id: TextureId) -> Result<()> {
        if self.textures[id].dimension == Dimension::Buffer || self.is_immutable(id) {
            return Ok(());
        }
        if self.textures[id].is_borrowed {
            return Err(Error::Usage("on GLES an image needs a texture that was made with `glTexStorage`".into()));
        }
        self.make_immutable(id)
    }
}
