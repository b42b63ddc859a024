//! Meshes on either backend. uniformly leaves these to you, so this is the part of a renderer that you would bring.
//!
//! ```text
//! target.bind(gpu)?;
//! DrawState::OPAQUE.apply(gpu, LAYOUT)?;
//! shader.bound(gpu, |pass| pass.draw(|api| mesh.draw(api)))?;
//! ```

mod gl;
mod state;
#[cfg(feature = "vulkan")]
mod vulkan;

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use uniformly::{Gpu, Native};

pub use state::{Blending, Compare, Cull, DrawState};

/// The layout of one vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stream<'a> {
    /// The bytes from one element to the next.
    pub stride: u32,
    /// It advances with each instance, and not with each vertex.
    pub per_instance: bool,
    /// The location, the type and the offset of each attribute.
    pub attributes: &'a [(u32, Attribute, u32)],
}

impl<'a> Stream<'a> {
    /// One `T` for each vertex.
    pub const fn of<T>(attributes: &'a [(u32, Attribute, u32)]) -> Self {
        Self { stride: size_of::<T>() as u32, per_instance: false, attributes }
    }
}

/// How an attribute is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attribute {
    Float,
    Vec2,
    Vec3,
    Vec4,
    /// Four bytes, read as a `vec4` from 0 to 1.
    Color,
    Uint,
    UVec4,
}

/// Indexed triangles. It may be refilled or dropped while frames that draw it are in flight.
pub struct Mesh {
    buffers: Buffers,
    /// The stride of each stream, and whether it is per instance.
    streams: Vec<(usize, bool)>,
    indices: u32,
    /// As many as the streams hold data for.
    instances: u32,
}

enum Buffers {
    Gl(gl::Buffers),
    #[cfg(feature = "vulkan")]
    Vulkan(vulkan::Buffers),
}

impl Mesh {
    /// `vertices` holds the bytes of each stream of `layout`.
    pub fn new(gpu: &mut Gpu, layout: &[Stream], vertices: &[&[u8]], indices: &[u32]) -> Result<Self> {
        let buffers = match gpu.as_gl() {
            Some(gl) => Buffers::Gl(gl::Buffers::new(gl, layout)?),
            #[cfg(feature = "vulkan")]
            None if gpu.as_vulkan().is_some() => Buffers::Vulkan(Default::default()),
            None => bail!("{} is neither OpenGL nor Vulkan", gpu.name()),
        };
        let streams = layout.iter().map(|stream| (stream.stride as usize, stream.per_instance)).collect();
        let mut mesh = Self { buffers, streams, indices: 0, instances: 0 };
        mesh.refill(gpu, vertices, indices)?;
        Ok(mesh)
    }

    /// Replaces all of its data. Draws that were issued before keep the old.
    #[cfg_attr(not(feature = "vulkan"), expect(unused_variables))]
    pub fn refill(&mut self, gpu: &mut Gpu, vertices: &[&[u8]], indices: &[u32]) -> Result<()> {
        ensure!(vertices.len() == self.streams.len(), "the mesh needs {} vertex buffers", self.streams.len());
        let fewest = |per_instance| {
            let streams = self.streams.iter().zip(vertices).filter(|((_, own), _)| *own == per_instance);
            streams.map(|((stride, _), bytes)| (bytes.len() / stride) as u32).min().unwrap_or(u32::MAX)
        };
        let count = fewest(false);
        if let Some(index) = indices.iter().find(|&&index| index >= count) {
            bail!("the mesh has {count} vertices, and the index {index}");
        }
        match &mut self.buffers {
            Buffers::Gl(buffers) => buffers.fill(vertices, indices),
            #[cfg(feature = "vulkan")]
            Buffers::Vulkan(buffers) => buffers.fill(gpu, vertices, indices)?,
        }
        (self.indices, self.instances) = (indices.len() as u32, fewest(true));
        Ok(())
    }

    /// Draws it once, with the last [`DrawState`], which must have been applied with this mesh's layout.
    pub fn draw(&self, api: Native) {
        self.draw_instanced(api, 1);
    }

    pub fn draw_instanced(&self, api: Native, instances: u32) {
        self.draw_part(api, 0..self.indices, instances);
    }

    /// Draws a range of the indices.
    pub fn draw_part(&self, api: Native, indices: Range<u32>, instances: u32) {
        assert!(indices.end <= self.indices && instances <= self.instances, "the GPU would read past the mesh");
        match (&self.buffers, api) {
            (Buffers::Gl(buffers), Native::Gl(glow)) => buffers.draw(glow, indices, instances),
            #[cfg(feature = "vulkan")]
            (Buffers::Vulkan(buffers), Native::Vulkan(commands)) => buffers.draw(commands, indices, instances),
            _ => panic!("the mesh belongs to another backend"),
        }
    }
}
