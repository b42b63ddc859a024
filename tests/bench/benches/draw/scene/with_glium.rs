//! The row that uses glium, with a draw call for each object.

use glium::{Surface, index, texture::MipmapsOption, vertex::EmptyVertexAttributes};

use super::*;
use crate::{
    glium_context::Glium,
    table::{self, Row},
};

pub fn row() -> Result<Row<Sparsity>> {
    let glium = Glium::leak()?;
    let texture = |material| {
        let image = glium::texture::RawImage2d::from_raw_rgba(texel(material).to_vec(), (1, 1));
        glium::Texture2d::with_mipmaps(&glium.context, image, MipmapsOption::NoMipmap).unwrap()
    };
    let program = glium.link(VERTEX, FRAGMENT);
    let textures = &*(0..MATERIALS).map(texture).collect::<Vec<_>>().leak();
    Ok(table::row("glium", move |_, sparsity, frame| {
        glium.make_current();
        let mut surface = glium.target.as_surface();
        let parameters = glium::DrawParameters::default();
        for (material, albedo) in textures.iter().enumerate() {
            for index in members(material) {
                let Object { model, tint } = object(index, sparsity, frame);
                let uniforms = glium::uniform! {
                    view: VIEW.to_cols_array_2d(), albedo: albedo, gloss: gloss(material),
                    model: model.to_cols_array_2d(), tint: tint.to_array(),
                };
                let triangles = index::NoIndices(index::PrimitiveType::TrianglesList);
                surface.draw(EmptyVertexAttributes { len: 3 }, triangles, program, &uniforms, &parameters).unwrap();
            }
        }
    }))
}
