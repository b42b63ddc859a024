//! Reading texels back.

use glow::{DRAW_FRAMEBUFFER, HasContext, PixelPackData, READ_FRAMEBUFFER};

use super::{device::Device, framebuffers::Attached, state_item::StateItem};
use crate::{
    backend::{Programs, Readable, SamplerElement, Subresource, TextureBinding, Textures, UniformIndex, Viewport},
    error::Result,
    resource::{Dimension, Format, Levels, ProgramId, Sampled, SamplerType, TextureDescriptor, TextureId},
    source::{FULL_SCREEN_VERTEX, Stage},
};

/// The program that writes the bits of the textures of one shape.
#[derive(Clone, Copy)]
pub(super) struct CopyBitsProgram {
    dimension: Dimension,
    id: ProgramId,
    source: UniformIndex,
    request: UniformIndex,
}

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
            // GLES reads only colours that it could draw, and few of them as floats. A shader can copy the bits of anything.
            Readable::Texture(view)
                if format.is_depth() || format.is_deep_normalized() || !self.can_draw_to(format) =>
            {
                let format = Format::Rgba32Ui;
                let copy = self.create_texture(TextureDescriptor::new(Dimension::D2, format))?;
                let outcome = self
                    .copy_bits(view, copy, area)
                    .and_then(|()| self.read_back(Readable::Texture(Subresource::whole(copy)), format, area, texels));
                self.state.restore();
                self.free_texture(copy);
                outcome
            }
            Readable::Texture(view) => self.with_attached(READ_FRAMEBUFFER, Attached::Texels(view), |device| {
                device.read_pixels(format, area, texels)
            }),
        }
    }

    /// Reads from the framebuffer that is bound for reading, in the one format and type that GLES guarantees for each class of texel.
    fn read_pixels(&mut self, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()> {
        let (layout, ty) = match format.sampled() {
            Sampled::Uint => (glow::RGBA_INTEGER, glow::UNSIGNED_INT),
            Sampled::Int => (glow::RGBA_INTEGER, glow::INT),
            _ if format.is_normalized_bytes() => (glow::RGBA, glow::UNSIGNED_BYTE),
            // Only a framebuffer of the host's gets here with such a format.
            _ if format.is_deep_normalized() && self.capabilities.dialect.es => (glow::RGBA, glow::UNSIGNED_BYTE),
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
    fn copy_bits(&mut self, source: Subresource, copy: TextureId, area: Viewport) -> Result<()> {
        let texture = &self.textures[source.texture];
        let (dimension, is_srgb) = (texture.dimension, texture.format.is_srgb());
        self.allocate_texels(copy, dimension.level_size(texture.size, source.level).with_z(1))?;
        let program = self.copy_bits_program(dimension)?;
        self.use_program(program.id)?;
        self.upload(program.request, 0, &[source.layer.unwrap_or(0), is_srgb.into()]);
        let binding = TextureBinding { levels: Levels::one(source.level), ..TextureBinding::nearest(source.texture) };
        self.bind_texture(SamplerElement { uniform: program.source, element: 0 }, binding)?;
        self.with_attached(DRAW_FRAMEBUFFER, Attached::Texels(Subresource::whole(copy)), |device| {
            device.draw_to_scratch(area)
        })
    }

    fn copy_bits_program(&mut self, dimension: Dimension) -> Result<CopyBitsProgram> {
        if let Some(&known) = self.helpers.copy_bits_programs.iter().find(|known| known.dimension == dimension) {
            return Ok(known);
        }
        let (fetch, desktop_version, es_version) = match dimension {
            Dimension::D2 => ("FLAT", 330, 300),
            Dimension::Cube => ("CUBE", 330, 300),
            Dimension::CubeArray => ("CUBES", 400, 320),
            _ => ("LAYERED", 330, 300),
        };
        let version = if self.capabilities.dialect.es {
            format!("#version {es_version} es\nprecision highp float;")
        } else {
            format!("#version {desktop_version} core")
        };
        let sampler = SamplerType(dimension, Sampled::Float).glsl();
        let vertex = format!("{version}\n{FULL_SCREEN_VERTEX}");
        let body = include_str!("copy_bits.frag");
        let fragment = format!("{version}\n#define SAMPLER {sampler}\n#define FETCH {fetch}\n{body}");
        let linked = self.link_program(&[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)], &[])?;
        let [source, request] = ["source", "request"].map(|name| {
            let index = linked.uniforms.iter().position(|uniform| uniform.name == name);
            UniformIndex(index.expect("both uniforms decide the result, so the driver keeps them"))
        });
        let program = CopyBitsProgram { dimension, id: linked.id, source, request };
        self.helpers.copy_bits_programs.push(program);
        Ok(program)
    }
}
