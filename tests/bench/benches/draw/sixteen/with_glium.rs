//! The row that uses glium, which also compares each value with the last one sent.

use glium::{Surface, index, vertex::EmptyVertexAttributes};

use super::{Changed, DRAWS, DrawValues, FRAGMENT, Sixteen, assign};
use crate::{
    glium_context::Glium,
    table::{self, Row},
    workload::{INDICES, MESHES, corners},
};

#[derive(Clone, Copy)]
struct Corner {
    corner: [f32; 2],
}

glium::implement_vertex!(Corner, corner);

pub fn row<const HAS_MESHES: bool>(vertex: &str) -> uniformly::Result<Row<Changed>> {
    let glium = Glium::leak()?;
    let mesh = |index| {
        let vertices = glium::VertexBuffer::immutable(&glium.context, &corners(index).map(|corner| Corner { corner }));
        let indices = glium::IndexBuffer::immutable(&glium.context, index::PrimitiveType::TrianglesList, &INDICES[..3]);
        (vertices.unwrap(), indices.unwrap())
    };
    let meshes = &*(0..MESHES).map(mesh).collect::<Vec<_>>().leak();
    let program = glium.link(vertex, FRAGMENT);
    let mut u = Sixteen::default();
    Ok(table::row("glium", move |_, changed, frame| {
        glium.make_current();
        let mut surface = glium.target.as_surface();
        let parameters = glium::DrawParameters::default();
        for draw in 0..DRAWS {
            assign!(u, changed, DrawValues::new(frame, draw));
            let uniforms = glium::uniform! {
                m0: u.m0.to_cols_array_2d(), m1: u.m1.to_cols_array_2d(), m2: u.m2.to_cols_array_2d(), m3: u.m3.to_cols_array_2d(),
                v0: u.v0.to_array(), v1: u.v1.to_array(), v2: u.v2.to_array(), v3: u.v3.to_array(), v4: u.v4.to_array(), v5: u.v5.to_array(),
                f0: u.f0, f1: u.f1, f2: u.f2, f3: u.f3, f4: u.f4, f5: u.f5,
            };
            if HAS_MESHES {
                let (vertices, indices) = &meshes[draw % MESHES];
                surface.draw(vertices, indices, program, &uniforms, &parameters).unwrap();
            } else {
                let triangles = index::NoIndices(index::PrimitiveType::TrianglesList);
                surface.draw(EmptyVertexAttributes { len: 3 }, triangles, program, &uniforms, &parameters).unwrap();
            }
        }
    }))
}
