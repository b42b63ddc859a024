//! Meshes in plain ash, on buffers that the library frees once the GPU is done with them.

use std::ops::Range;

use anyhow::{Context, Result};
use uniformly::{
    Gpu, Vulkan,
    ash::vk,
    vulkan::{Blend, Commands, MeshBuffer, MeshState, VertexBuffer},
};

use super::{Attribute, Blending, Compare, Cull, DrawState, Stream};

/// The vertex buffers, then the index buffer.
#[derive(Default)]
pub struct Buffers(Vec<MeshBuffer>);

impl Buffers {
    pub fn fill(&mut self, gpu: &mut Gpu, vertices: &[&[u8]], indices: &[u32]) -> Result<()> {
        let mut vulkan = gpu.as_vulkan().context("the mesh belongs to another backend")?;
        let all = vertices.iter().copied().chain([bytemuck::cast_slice(indices)]);
        self.0 = all.map(|bytes| MeshBuffer::new(&mut vulkan, bytes)).collect::<Result<_, _>>()?;
        Ok(())
    }

    pub fn draw(&self, Commands { device, buffer }: Commands, range: Range<u32>, instances: u32) {
        let Some((indices, vertices)) = self.0.split_last() else { return };
        // SAFETY: only `Mesh::draw_part` calls this. It checks the range and the instances, and its caller the layout.
        unsafe {
            for (binding, vertices) in (0..).zip(vertices) {
                device.cmd_bind_vertex_buffers(buffer, binding, &[vertices.raw()], &[0]);
            }
            device.cmd_bind_index_buffer(buffer, indices.raw(), 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed(buffer, range.len() as u32, instances, range.start, 0, 0);
        }
    }
}

/// # Safety
///
/// The contract is that of [`DrawState::apply`].
pub unsafe fn apply(vulkan: &mut Vulkan, state: &DrawState, layout: &[Stream]) {
    let buffers = layout.iter().map(|&Stream { stride, per_instance, attributes }| {
        let attributes = attributes.iter().map(|&(location, attribute, offset)| (location, format(attribute), offset));
        VertexBuffer { stride, per_instance, attributes: attributes.collect() }
    });
    let state = MeshState {
        buffers: buffers.collect(),
        depth_test: state.depth_test.map(|compare| match compare {
            Compare::Less => vk::CompareOp::LESS,
            Compare::LessOrEqual => vk::CompareOp::LESS_OR_EQUAL,
            Compare::Greater => vk::CompareOp::GREATER,
            Compare::GreaterOrEqual => vk::CompareOp::GREATER_OR_EQUAL,
        }),
        depth_write: state.depth_write,
        zero_to_one: state.zero_to_one,
        depth_bias: state.depth_bias,
        cull: match state.cull {
            Some(Cull::Back) => vk::CullModeFlags::BACK,
            Some(Cull::Front) => vk::CullModeFlags::FRONT,
            None => vk::CullModeFlags::NONE,
        },
        front_face: if state.clockwise { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE },
        blend: state.blending.map(|blending| match blending {
            Blending::Alpha => Blend::ALPHA,
            Blending::Premultiplied => Blend::PREMULTIPLIED,
            Blending::Add => Blend::ADD,
        }),
        ..MeshState::default()
    };
    // SAFETY: none of this state needs a device feature, and the caller promises that the attributes suit the shaders.
    unsafe { vulkan.set_mesh_state(&state) };
}

fn format(attribute: Attribute) -> vk::Format {
    match attribute {
        Attribute::Float => vk::Format::R32_SFLOAT,
        Attribute::Vec2 => vk::Format::R32G32_SFLOAT,
        Attribute::Vec3 => vk::Format::R32G32B32_SFLOAT,
        Attribute::Vec4 => vk::Format::R32G32B32A32_SFLOAT,
        Attribute::Color => vk::Format::R8G8B8A8_UNORM,
        Attribute::Uint => vk::Format::R32_UINT,
        Attribute::UVec4 => vk::Format::R32G32B32A32_UINT,
    }
}
