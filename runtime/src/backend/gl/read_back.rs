//! Reading texels back.

use glow::{DRAW_FRAMEBUFFER, HasContext, PixelPackData, READ_FRAMEBUFFER};

use super::{device::Device, setting::Setting};
use crate::{
    backend::{Programs, Readable, Textures, Viewport},
    error::{Error, Result},
    resource::{Dimension, Format, Sampled, Sampling},
    source::Stage,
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
            Readable::Host(target) => {
                let framebuffer = self.framebuffer(target)?;
                self.state.set(Setting::Framebuffer(READ_FRAMEBUFFER, framebuffer));
                self.read_pixels(format, area, texels)
            }
            // GLES reads only colours that it could draw, but a shader can copy the bits of anything.
            Readable::Texture(texture) if format.is_depth() || !self.can_draw_to(format) => {
                let copy = self.create_texture(Dimension::D2, Format::Rgba32Ui)?;
                let outcome = self
                    .copy_bits(texture, copy, area)
                    .and_then(|()| self.read_back(Readable::Texture(copy), Format::Rgba32Ui, area, texels));
                self.state.restore();
                self.free_texture(copy);
                outcome
            }
            Readable::Texture(texture) => {
                self.resolve(texture)?;
                self.with_attached(READ_FRAMEBUFFER, texture, |device| device.read_pixels(format, area, texels))
            }
        }
    }

    /// Reads in the one format and type that GLES guarantees for each class of texel.
    fn read_pixels(&mut self, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()> {
        let (layout, ty) = match format.sampled() {
            Sampled::Uint => (glow::RGBA_INTEGER, glow::UNSIGNED_INT),
            Sampled::Int => (glow::RGBA_INTEGER, glow::INT),
            _ if format.is_normalized_bytes() => (glow::RGBA, glow::UNSIGNED_BYTE),
            _ => (glow::RGBA, glow::FLOAT),
        };
        assert!(texels.len() == area.size.x as usize * area.size.y as usize, "GL would write past the texels");
        self.pack_tightly(glow::PIXEL_PACK_BUFFER);
        self.encode_srgb(false);
        let (origin, size) = (area.origin.as_ivec2(), area.size.as_ivec2());
        // SAFETY: current; GL writes tightly packed pixels of at most 16 bytes, and there are 16 for each.
        self.checked("read pixels back", || unsafe {
            // Reading waits anyway. llvmpipe would not, if a draw that samples the texture is queued before the one to it.
            self.gl.finish();
            let data = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(texels)));
            self.gl.read_pixels(origin.x, origin.y, size.x, size.y, layout, ty, data);
        })?;
        if ty == glow::UNSIGNED_BYTE {
            // Widened in place, from the end, where no bytes are left to overwrite.
            for index in (0..texels.len()).rev() {
                texels[index] =
                    texels[index / 4][index % 4].to_ne_bytes().map(|byte| (f32::from(byte) / 255.0).to_bits());
            }
        }
        Ok(())
    }

    fn copy_bits(&mut self, from: usize, to: usize, area: Viewport) -> Result<()> {
        let size = self.textures[from].size;
        self.allocate_texels(to, size)?;
        let program = match self.helpers.copy_program {
            Some(program) => program,
            None => {
                let version = if self.capabilities.dialect.es { "#version 300 es" } else { "#version 330 core" };
                let vertex = format!("{version}\n{}", crate::source::FULL_SCREEN_VERTEX);
                let fragment = format!("{version}\n{}", include_str!("copy_bits.frag"));
                let linked = self.link_program(&[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)], &[]);
                *self.helpers.copy_program.insert(linked.map_err(|cause| Error::Driver(format!("{cause:?}")))?.id)
            }
        };
        self.use_program(program)?;
        self.bind_texture(0, 0, Some((from, Sampling::NEAREST)))?;
        self.with_attached(DRAW_FRAMEBUFFER, to, |device| device.cover(area, 1, None))
    }
}
