//! Paints egui on either backend.

use std::{collections::HashMap, mem::offset_of};

use anyhow::Result;
use egui::{
    FullOutput, ImageData, TextureId,
    epaint::{ImageDelta, Primitive, Vertex},
};
use uniformly::{
    Format, Gpu, Sampler2D, Shader, Target, Texture, Uniforms,
    glam::{UVec2, Vec2, Vec4, uvec2, vec4},
};
use uniformly_examples::mesh::{Attribute, Blending, DrawState, Mesh, Stream};

const LAYOUT: &[Stream] = &[Stream::of::<Vertex>(&[
    (0, Attribute::Vec2, offset_of!(Vertex, pos) as u32),
    (1, Attribute::Vec2, offset_of!(Vertex, uv) as u32),
    (2, Attribute::Color, offset_of!(Vertex, color) as u32),
])];

#[derive(Uniforms, Default)]
#[shader(vertex = "shaders/egui.vert", fragment = "shaders/egui.frag")]
struct Shapes {
    points: Vec2,
    image: Sampler2D,
    clip: Vec4,
}

pub struct Painter {
    shader: Shader<Shapes>,
    mesh: Mesh,
    images: HashMap<TextureId, Texture>,
    target: Target,
}

impl Painter {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let (mesh, target) = (Mesh::new(gpu, LAYOUT, &[&[]], &[])?, Target::new(gpu, UVec2::ZERO, Format::Rgba8)?);
        Ok(Self { shader: Shader::default(), mesh, images: HashMap::new(), target })
    }

    /// Returns egui's picture: encoded as sRGB, and premultiplied.
    pub fn paint(
        &mut self,
        gpu: &mut Gpu,
        egui: &egui::Context,
        mut output: FullOutput,
        size: UVec2,
    ) -> Result<Sampler2D> {
        let changes = &mut output.textures_delta;
        let (set, free) = (std::mem::take(&mut changes.set), std::mem::take(&mut changes.free));
        for (id, deltas) in set {
            deltas.into_iter().try_for_each(|delta| self.update_image(gpu, id, delta))?;
        }
        let (mut vertices, mut indices, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for clipped in egui.tessellate(output.shapes, output.pixels_per_point) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            let start = indices.len() as u32;
            indices.extend(mesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend(mesh.vertices);
            runs.push((start..indices.len() as u32, mesh.texture_id, clipped.clip_rect));
        }
        self.mesh.refill(gpu, &[bytemuck::cast_slice(&vertices)], &indices)?;

        self.target.resize(gpu, size)?;
        self.target.clear(gpu, Vec4::ZERO, 1.0)?;
        self.target.bind(gpu)?;
        DrawState { blending: Some(Blending::Premultiplied), ..DrawState::default() }.apply(gpu, LAYOUT)?;
        self.shader.points = size.as_vec2() / output.pixels_per_point;
        self.shader.bound(gpu, |pass| {
            runs.into_iter().try_for_each(|(indices, image, clip)| {
                pass.set_image(self.images[&image].sampler());
                pass.set_clip(vec4(clip.min.x, clip.min.y, clip.max.x, clip.max.y));
                pass.draw(|api| self.mesh.draw_part(api, indices, 1))
            })
        })?;
        self.images.retain(|id, _| !free.contains(id));
        Ok(self.target.sampler())
    }

    fn update_image(&mut self, gpu: &mut Gpu, id: TextureId, delta: ImageDelta) -> Result<()> {
        let ImageData::Color(part) = delta.image;
        let pair = |[x, y]: [usize; 2]| uvec2(x as u32, y as u32);
        let (size, bytes) = (pair([part.width(), part.height()]), part.as_raw());
        match delta.pos {
            Some(origin) => self.images[&id].write_region(gpu, pair(origin), size, bytes)?,
            None => _ = self.images.insert(id, Texture::new(gpu, size, Format::Rgba8, bytes)?),
        }
        Ok(())
    }
}
