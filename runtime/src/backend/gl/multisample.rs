//! The samples that are drawn to in place of a texture. They belong to the texture, so targets can share them.

use glow::{HasContext, RENDERBUFFER, TEXTURE_2D_MULTISAMPLE};

use super::{
    device::Device,
    formats,
    state_item::StateItem,
    textures::{ResolveSource, Texture},
};
use crate::{error::Result, resource::TextureId};

#[derive(Clone, Copy)]
pub(super) enum Samples {
    /// A `sampler2DMS` can fetch these.
    Texture(glow::Texture),
    /// This serves on GLES 3.0 and WebGL, and for more samples than a texture can have.
    Renderbuffer(glow::Renderbuffer),
}

impl Device {
    /// Gives a texture new samples of its present size. On GLES, those of a texture cannot be resized.
    pub fn allocate_samples(&mut self, id: TextureId) -> Result<()> {
        let Texture { format, size, sample_count, .. } = self.textures[id];
        if let Some(old) = self.textures[id].samples() {
            // Neither the cache nor the host's saved state may keep the old name, since GL reuses names.
            self.state.restore();
            self.textures[id].resolve_source = None;
            self.free_samples(old);
        }
        let samples = if sample_count <= self.capabilities.textures.texture_samples {
            let raw = self.new_texture_object()?;
            self.state.force(StateItem::Texture(self.texture_unit(0), TEXTURE_2D_MULTISAMPLE, Some(raw)));
            // `glTexImage2DMultisample` reads no texels, yet NVIDIA's driver crashes in it if an empty buffer is bound here.
            self.state.force(StateItem::Buffer(glow::PIXEL_UNPACK_BUFFER, None));
            Samples::Texture(raw)
        } else {
            // SAFETY: the context is current.
            let raw = unsafe { self.gl.create_renderbuffer() }.map_err(|_| self.failure("make a renderbuffer"))?;
            self.state.force(StateItem::Renderbuffer(Some(raw)));
            Samples::Renderbuffer(raw)
        };
        self.textures[id].resolve_source = Some(ResolveSource::Samples(samples));

        let (gl, count, internal) = (&*self.gl, sample_count as i32, formats::texel(format).internal);
        let [width, height, _] = size.as_ivec3().to_array();
        // SAFETY: the context is current, and has multisampled textures if one was chosen.
        let allocated = self.checked("make a target with several samples", || unsafe {
            match samples {
                Samples::Texture(_) if self.capabilities.dialect.es => {
                    gl.tex_storage_2d_multisample(TEXTURE_2D_MULTISAMPLE, count, internal, width, height, true)
                }
                Samples::Texture(_) => {
                    gl.tex_image_2d_multisample(TEXTURE_2D_MULTISAMPLE, count, internal as i32, width, height, true)
                }
                Samples::Renderbuffer(_) => {
                    gl.renderbuffer_storage_multisample(RENDERBUFFER, count, internal, width, height)
                }
            }
        });
        self.attach_again(id);
        allocated
    }

    /// Attaches samples to the framebuffer that is bound to `binding`.
    pub fn attach_samples(&self, binding: u32, attachment: u32, samples: Samples) {
        // SAFETY: the context is current.
        unsafe {
            match samples {
                Samples::Texture(raw) => {
                    self.gl.framebuffer_texture_2d(binding, attachment, TEXTURE_2D_MULTISAMPLE, Some(raw), 0)
                }
                Samples::Renderbuffer(raw) => {
                    self.gl.framebuffer_renderbuffer(binding, attachment, RENDERBUFFER, Some(raw))
                }
            }
        }
    }

    pub fn free_samples(&self, samples: Samples) {
        // SAFETY: the context is current, and the object is ours.
        unsafe {
            match samples {
                Samples::Texture(raw) => self.gl.delete_texture(raw),
                Samples::Renderbuffer(raw) => self.gl.delete_renderbuffer(raw),
            }
        }
    }
}
