//! Vertex and index buffers, in plain glow: uniformly leaves meshes to you.

use anyhow::{Error, Result};
use uniformly::{
    glam::Vec3,
    glow::{self, HasContext},
};

/// Triangles, whose vertices are a position and a normal.
pub struct Shape {
    pub vertices: Vec<[Vec3; 2]>,
    pub indices: Vec<u32>,
}

/// A shape on the GPU. Its buffers last as long as the context.
#[derive(Clone, Copy)]
pub struct Mesh {
    vertex_array: glow::VertexArray,
    index_count: i32,
}

impl Mesh {
    pub fn new(glow: &glow::Context, Shape { vertices, indices }: &Shape) -> Result<Self> {
        assert!(indices.iter().all(|&index| (index as usize) < vertices.len()));
        // SAFETY: the example's one context is current, and the attributes lie inside a vertex.
        unsafe {
            let vertex_array = glow.create_vertex_array().map_err(Error::msg)?;
            glow.bind_vertex_array(Some(vertex_array));
            let (vertex_bytes, index_bytes) = (bytemuck::cast_slice(vertices), bytemuck::cast_slice(indices));
            for (binding, bytes) in [(glow::ARRAY_BUFFER, vertex_bytes), (glow::ELEMENT_ARRAY_BUFFER, index_bytes)] {
                glow.bind_buffer(binding, Some(glow.create_buffer().map_err(Error::msg)?));
                glow.buffer_data_u8_slice(binding, bytes, glow::STATIC_DRAW);
            }
            let step = size_of::<Vec3>() as i32;
            for (location, offset) in [(0, 0), (1, step)] {
                glow.enable_vertex_attrib_array(location);
                glow.vertex_attrib_pointer_f32(location, 3, glow::FLOAT, false, 2 * step, offset);
            }
            Ok(Self { vertex_array, index_count: indices.len() as i32 })
        }
    }

    pub fn draw(&self, glow: &glow::Context) {
        // SAFETY: the example's one context is current, and `new` checked that every index names a vertex.
        unsafe {
            glow.bind_vertex_array(Some(self.vertex_array));
            glow.draw_elements(glow::TRIANGLES, self.index_count, glow::UNSIGNED_INT, 0);
        }
    }
}
