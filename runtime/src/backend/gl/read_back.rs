//! Reading texels back.

use glow::{DRAW_FRAMEBUFFER, HasContext, PixelPackData, READ_FRAMEBUFFER};

use super::{device::Device, state_item::StateItem};
use crate::{
    backend::{
        Programs, Readable, SamplerElement, TextureBinding, TextureDescriptor, Textures, UniformIndex, Viewport,
    },
    error::Result,
    resource::{Dimension, Format, ProgramId, Sampled, Sampling, TextureId},
    source::{FULL_SCREEN_VERTEX, Stage},
};

impl Device {
    pub fn read_back(
        &mut self,
        source: Readable,
        format: Format,
        area: Viewport,
        texels: &mut [[u32; 4]],
    ) -> Result<()> {
        match source {
            Readable::Framebuffer(framebuffer) => {
                let raw = self.raw_framebuffer(framebuffer)?;
                self.state.set(StateItem::Framebuffer(READ_FRAMEBUFFER, raw));
                self.read_pixels(format, area, texels)
            }
            // GLES reads only colours that it could draw, but a shader can copy the bits of anything.
            Readable::Texture(texture) if format.is_depth() || !self.can_draw_to(format) => {
                let format = Format::Rgba32Ui;
                let copy =
                    self.create_texture(TextureDescriptor { dimension: Dimension::D2, format, is_attachment: true })?;
                let outcome = self
                    .copy_bits(texture, copy, area)
                    .and_then(|()| self.read_back(Readable::Texture(copy), format, area, texels));
                self.state.restore();
                self.free_texture(copy);
                outcome
            }
            Readable::Texture(texture) => {
                self.with_attached(READ_FRAMEBUFFER, texture, |device| device.read_pixels(format, area, texels))
            }
        }
    }

    /// Reads from the framebuffer that is bound for reading, in the one format and type that GLES guarantees for each class of texel.
    fn read_pixels(&mut self, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()> {
        let (layout, ty) = match format.sampled() {
            Sampled::Uint => (glow::RGBA_INTEGER, glow::UNSIGNED_INT),
            Sampled::Int => (glow::RGBA_INTEGER, glow::INT),
            _ if format.is_normalized_bytes() => (glow::RGBA, glow::UNSIGNED_BYTE),
            _ => (glow::RGBA, glow::FLOAT),
        };
        assert!(texels.len() == area.size.x as usize * area.size.y as usize, "GL would write past the texels");
        self.pack_tightly(glow::PIXEL_PACK_BUFFER);
        self.set_srgb_encoding(false);
        let origin = area.origin.as_ivec2();
        let size = area.size.as_ivec2();
        // SAFETY: the context is current, and GL writes tightly packed pixels of at most 16 bytes, and there are 16 for each.
        self.checked("read pixels back", || unsafe {
            // Reading should wait by itself, but llvmpipe does not if a draw that samples the texture is queued before the
            // draw to it.
            self.gl.finish();
            let data = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(texels)));
            self.gl.read_pixels(origin.x, origin.y, size.x, size.y, layout, ty, data);
        })?;
        if ty == glow::UNSIGNED_BYTE {
            // The bytes are widened in place. Going from the end overwrites none that has yet to be read.
            for index in (0..texels.len()).rev() {
                texels[index] =
                    texels[index / 4][index % 4].to_ne_bytes().map(|byte| (f32::from(byte) / 255.0).to_bits());
            }
        }
        Ok(())
    }

    /// Draws the bits of the floats that a shader samples from `source` into `copy`, which holds unsigned integers.
    fn copy_bits(&mut self, source: TextureId, copy: TextureId, area: Viewport) -> Result<()> {
        self.allocate_texels(copy, self.textures[source].size)?;
        let program = self.copy_bits_program()?;
        self.use_program(program)?;
        let only_sampler = SamplerElement { uniform: UniformIndex(0), element: 0 };
        self.bind_texture(only_sampler, TextureBinding { texture: source, sampling: Sampling::NEAREST })?;
        self.with_attached(DRAW_FRAMEBUFFER, copy, |device| device.draw_to_scratch(area))
    }

    fn copy_bits_program(&mut self) -> Result<ProgramId> {
        if let Some(program) = self.helpers.copy_bits_program {
            return Ok(program);
        }
        let version = if self.capabilities.dialect.es { "#version 300 es" } else { "#version 330 core" };
        let vertex = format!("{version}\n{FULL_SCREEN_VERTEX}");
        let fragment = format!("{version}\n{}", include_str!("copy_bits.frag"));
        let linked = self.link_program(&[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)], &[]);
        let program = linked?.id;
        self.helpers.copy_bits_program = Some(program);
        Ok(program)
    }
}
