//! The black textures that unset samplers read.
//!
//! Vulkan needs an image for every sampler. OpenGL's texture 0 would not do either, since the host can fill it.

use glam::UVec3;

use crate::{
    backend::{Backend, Rows, SourceRows, TextureWrite},
    error::Result,
    resource::{Dimension, Format, Sampled, SamplerType, TextureDescriptor, TextureId},
};

/// One texture of one texel for each type of sampler that has needed it. They live as long as the context.
#[derive(Default)]
pub(crate) struct FallbackTextures(Vec<Fallback>);

struct Fallback {
    ty: SamplerType,
    texture: TextureId,
    /// A texture that could not be filled is kept for another try. Freeing it in the middle of a draw would make OpenGL
    /// restore the host's state, and the remaining values would go to the host's program.
    is_filled: bool,
}

impl FallbackTextures {
    /// Whether there is one for this type. An image could be written, and the other two have no texels that we could fill.
    pub fn exists_for(ty: SamplerType) -> bool {
        !ty.is_image() && !matches!(ty.0, Dimension::D2Multisample | Dimension::External)
    }

    pub fn get_or_create(&mut self, backend: &mut dyn Backend, ty: SamplerType) -> Result<TextureId> {
        let SamplerType(dimension, sampled) = ty;
        let (format, texel): (_, &[u8]) = match sampled {
            Sampled::Uint => (Format::R32Ui, &[0; 4]),
            Sampled::Int => (Format::R32I, &[0; 4]),
            Sampled::Shadow => (Format::Depth16, &[0; 2]),
            _ => (Format::Rgba8, &[0, 0, 0, 255]),
        };
        let index = self.0.iter().position(|fallback| fallback.ty == ty).unwrap_or(self.0.len());
        if index == self.0.len() {
            let texture = backend.create_texture(TextureDescriptor::new(dimension, format))?;
            self.0.push(Fallback { ty, texture, is_filled: false });
        }
        let fallback = &mut self.0[index];
        if !fallback.is_filled {
            let faces = if matches!(dimension, Dimension::Cube | Dimension::CubeArray) { 6 } else { 1 };
            let (size, bytes) = (UVec3::new(1, 1, faces), texel.repeat(faces as usize));
            let rows =
                SourceRows::new(&bytes, format, size, None, Rows::BottomFirst).expect("there is a texel for each face");
            backend.write_texture(fallback.texture, TextureWrite::Whole(size), rows)?;
            fallback.is_filled = true;
        }
        Ok(fallback.texture)
    }
}
