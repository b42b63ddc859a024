//! Indexed meshes on either backend, written in plain glow and ash.
//!
//! ```text
//! target.bind(gpu)?;
//! unsafe { DrawState::OPAQUE.apply(gpu, LAYOUT) }?;
//! shader.bound(gpu, |pass| pass.draw(|api| unsafe { mesh.draw(api) }))?;
//! ```
//!
//! The two calls are `unsafe` because nothing here checks that the mesh, the draw state and the shader agree on the
//! vertex layout.

mod gl;
mod state;
#[cfg(feature = "vulkan")]
mod vulkan;

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use uniformly::{Gpu, Native};

pub use state::{Blending, Compare, Cull, DrawState, has_clip_control};

/// The layout of one vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stream<'a> {
    /// The bytes from one element to the next.
    pub stride: u32,
    /// Whether the buffer has an element for each instance, and not for each vertex.
    pub per_instance: bool,
    /// The location, the type and the offset of each attribute.
    pub attributes: &'a [(u32, Attribute, u32)],
}

impl<'a> Stream<'a> {
    /// The layout of a buffer with one `T` for each vertex.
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

impl Attribute {
    fn size_in_bytes(self) -> u32 {
        match self {
            Self::Float | Self::Color | Self::Uint => 4,
            Self::Vec2 => 8,
            Self::Vec3 => 12,
            Self::Vec4 | Self::UVec4 => 16,
        }
    }
}

/// Indexed triangles. A mesh may be refilled or dropped while frames that draw it are in flight.
pub struct Mesh {
    buffers: Buffers,
    /// The layout of each vertex buffer, without its attributes.
    streams: Vec<Stream<'static>>,
    index_count: u32,
    /// How many instances the per-instance buffers hold data for.
    max_instances: u32,
}

enum Buffers {
    Gl(gl::Buffers),
    #[cfg(feature = "vulkan")]
    Vulkan(vulkan::Buffers),
}

impl Mesh {
    /// Uploads a mesh to either backend.
    ///
    /// `vertices` holds the bytes of each stream of `layout`.
    pub fn new(gpu: &mut Gpu, layout: &[Stream], vertices: &[&[u8]], indices: &[u32]) -> Result<Self> {
        for &Stream { stride, attributes, .. } in layout {
            ensure!(stride > 0, "a vertex buffer has a stride of 0");
            for &(location, attribute, offset) in attributes {
                let end = offset.saturating_add(attribute.size_in_bytes());
                ensure!(end <= stride, "attribute {location} ends at byte {end}, past the stride of {stride}");
            }
        }
        let buffers = match gpu.as_gl() {
            Some(gl) => Buffers::Gl(gl::Buffers::new(gl, layout)?),
            #[cfg(feature = "vulkan")]
            None if gpu.as_vulkan().is_some() => Buffers::Vulkan(Default::default()),
            None => bail!("{} is neither OpenGL nor Vulkan", gpu.name()),
        };
        let streams =
            layout.iter().map(|&Stream { stride, per_instance, .. }| Stream { stride, per_instance, attributes: &[] });
        let mut mesh = Self { buffers, streams: streams.collect(), index_count: 0, max_instances: 0 };
        mesh.refill(gpu, vertices, indices)?;
        Ok(mesh)
    }

    /// Replaces all of the mesh's data. Draws that were issued before keep the old data.
    #[cfg_attr(not(feature = "vulkan"), expect(unused_variables))]
    pub fn refill(&mut self, gpu: &mut Gpu, vertices: &[&[u8]], indices: &[u32]) -> Result<()> {
        ensure!(vertices.len() == self.streams.len(), "the mesh needs {} vertex buffers", self.streams.len());
        let fewest_elements = |per_instance| {
            let streams = self.streams.iter().zip(vertices).filter(|(stream, _)| stream.per_instance == per_instance);
            streams.map(|(stream, bytes)| (bytes.len() / stream.stride as usize) as u32).min().unwrap_or(u32::MAX)
        };
        let count = fewest_elements(false);
        if let Some(index) = indices.iter().find(|&&index| index >= count) {
            bail!("the mesh has {count} vertices, and the index {index}");
        }
        match &mut self.buffers {
            Buffers::Gl(buffers) => buffers.fill(vertices, indices),
            #[cfg(feature = "vulkan")]
            Buffers::Vulkan(buffers) => buffers.fill(gpu, vertices, indices)?,
        }
        self.max_instances = fewest_elements(true);
        self.index_count = indices.len() as u32;
        Ok(())
    }

    /// Draws the mesh once.
    ///
    /// # Safety
    ///
    /// - The last [`DrawState`] must have been applied with this mesh's layout.
    /// - `api` must belong to the context that made the mesh, and `reset_after_loss` must not have been called since.
    pub unsafe fn draw(&self, api: Native) {
        // SAFETY: the caller keeps the same contract.
        unsafe { self.draw_instanced(api, 1) };
    }

    /// Draws several instances of the mesh.
    ///
    /// # Safety
    ///
    /// The contract is that of [`draw`](Self::draw).
    pub unsafe fn draw_instanced(&self, api: Native, instances: u32) {
        // SAFETY: the caller keeps the same contract.
        unsafe { self.draw_part(api, 0..self.index_count, instances) };
    }

    /// Draws a range of the indices.
    ///
    /// # Safety
    ///
    /// The contract is that of [`draw`](Self::draw).
    pub unsafe fn draw_part(&self, api: Native, indices: Range<u32>, instances: u32) {
        assert!(indices.end <= self.index_count && instances <= self.max_instances, "the GPU would read past the mesh");
        match (&self.buffers, api) {
            (Buffers::Gl(buffers), Native::Gl(glow)) => buffers.draw(glow, indices, instances),
            #[cfg(feature = "vulkan")]
            (Buffers::Vulkan(buffers), Native::Vulkan(commands)) => buffers.draw(commands, indices, instances),
            _ => panic!("the mesh belongs to another backend"),
        }
    }
}
