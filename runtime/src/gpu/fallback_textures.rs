//! The black textures that unset samplers read.
//!
//! Vulkan needs an image for every sampler. OpenGL's texture 0 would not do either, since the host can fill it.

use glam::UVec3;

use crate::{
    backend::{Backend, TextureDescriptor, TextureWrite},
    error::Result,
    resource::{Dimension, Format, Sampled, SamplerType, TextureId},
};

/// One texture of one texel for each type of sampler that has needed it. They live as long as the context.
#[derive(Default)]
pub(crate) struct FallbackTextures(Vec<(SamplerType, TextureId)>);

impl FallbackTextures {
    pub fn get_or_create(&mut self, backend: &mut dyn Backend, ty: SamplerType) -> Result<TextureId> {
        if let Some(&(_, texture)) = self.0.iter().find(|(known, _)| *known == ty) {
            return Ok(texture);
        }
        let SamplerType(dimension, sampled) = ty;
        let (format, texel): (_, &[u8]) = match sampled {
            Sampled::Float => (Format::Rgba8, &[0, 0, 0, 255]),
            Sampled::Uint => (Format::R32Ui, &[0; 4]),
            Sampled::Int => (Format::R32I, &[0; 4]),
            Sampled::Shadow => (Format::Depth16, &[0; 2]),
        };
        let faces = if dimension == Dimension::Cube { 6 } else { 1 };
        let write = TextureWrite::Whole(UVec3::new(1, 1, faces));
        let texture = backend.create_texture(TextureDescriptor { dimension, format, is_attachment: false })?;
        if let Err(error) = backend.write_texture(texture, write, &texel.repeat(faces as usize)) {
            backend.free(texture.into());
            return Err(error);
        }
        self.0.push((ty, texture));
        Ok(texture)
    }
}
