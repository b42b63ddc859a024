//! Making any texture readable. GLES reads only colours that it could draw, but a shader can copy the bits of anything.

use glow::DRAW_FRAMEBUFFER;

use super::{device::Device, framebuffers::Attached};
use crate::{
    backend::{Programs, SamplerElement, Subresource, TextureBinding, UniformIndex, Viewport},
    error::Result,
    resource::{Dimension, Levels, ProgramId, Sampled, SamplerType, TextureId},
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
    /// Draws the bits of the floats that a shader samples from `source` into `copy`, which holds unsigned integers.
    pub fn copy_bits(&mut self, source: Subresource, copy: TextureId, area: Viewport) -> Result<()> {
        let texture = &self.textures[source.texture];
        let (dimension, is_srgb) = (texture.dimension, texture.format.is_srgb());
        self.allocate_texels(copy, dimension.level_size(texture.size, source.level).with_z(1))?;
        let program = self.copy_bits_program(dimension)?;
        // A read does not end a `bind`, so the host may go on to store with its program.
        let host_may_have_stored = self.host_may_have_stored;
        let used = self.use_program(program.id);
        self.host_may_have_stored = host_may_have_stored;
        used?;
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
