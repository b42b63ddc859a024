//! Binding a mesh's buffers, and drawing it.

use ash::vk::{self, Format as Vk, PrimitiveTopology};

use super::{MeshState, VertexBuffer, capabilities::need, device::Device, usage::Use};
use crate::{
    backend::{
        IndexType, IndirectCommands, MAX_STREAMS, MeshDescriptor, MeshDraw, Meshes, VertexColumn, VertexLayout,
        VertexLayoutId,
    },
    error::{Error, Result},
    resource::{MeshId, Topology},
    uniform::Component,
};

/// How a pipeline reads and joins vertices. The default reads no attribute, and makes triangles.
#[derive(Clone, PartialEq)]
pub(super) struct VertexInput {
    pub buffers: Vec<VertexBuffer>,
    pub topology: PrimitiveTopology,
    /// Whether the greatest index starts a new strip.
    pub restarts: bool,
    /// The vertices of a patch, or else 0.
    pub patch_size: u32,
}

impl Default for VertexInput {
    fn default() -> Self {
        Self::of_host(&MeshState::default())
    }
}

impl VertexInput {
    pub fn of_host(state: &MeshState) -> Self {
        Self { buffers: state.buffers.clone(), topology: state.topology, restarts: false, patch_size: 0 }
    }
}

/// The vertex and index buffers that a command buffer has.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BoundMesh {
    mesh: MeshId,
    first_instance: u32,
}

impl Meshes for Device {
    fn create_mesh(&mut self, descriptor: MeshDescriptor) -> MeshId {
        self.meshes.insert(descriptor)
    }

    fn vertex_layout(&mut self, layout: &VertexLayout) -> Result<VertexLayoutId> {
        let limits = &self.capabilities.device;
        let mut buffers = Vec::new();
        for stream in &layout.streams {
            // An attribute's offset has a limit too, and lies at least one word before the vertex's end.
            let longest =
                limits.max_vertex_input_binding_stride.min(limits.max_vertex_input_attribute_offset.saturating_add(1));
            Error::check_limit("the size in bytes of a vertex", stream.stride as usize, longest as usize)?;
            let attributes = stream.columns.iter().map(|column| (column.location, format(column), column.offset));
            buffers.push(VertexBuffer {
                stride: stream.stride,
                per_instance: stream.per_instance,
                attributes: attributes.collect(),
            });
        }
        let topology = topology(layout.topology);
        let adjacency = PrimitiveTopology::LINE_LIST_WITH_ADJACENCY..=PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY;
        if adjacency.contains(&topology) {
            need(self.capabilities.raw.features.geometry_shader, "geometryShader")?;
        }
        let patch_size = if let Topology::Patches(size) = layout.topology { size } else { 0 };
        let largest_patch = limits.max_tessellation_patch_size as usize;
        Error::check_limit("the number of vertices in a patch", patch_size as usize, largest_patch)?;
        let input = VertexInput { buffers, topology, restarts: layout.topology.can_restart(), patch_size };
        Ok(VertexLayoutId(self.vertex_inputs.intern(&input)))
    }

    fn draw_mesh(&mut self, draw: &MeshDraw) -> Result<()> {
        // The buffers come first, since a barrier before any of them ends the render pass.
        let wanted = BoundMesh { mesh: draw.mesh, first_instance: draw.instances.start };
        if self.timeline.bound.mesh != Some(wanted) {
            self.bind_mesh(wanted, draw.layout)?;
        }
        if let Some(commands) = draw.indirect {
            return self.draw_indirectly(draw, commands);
        }
        self.ready_for_mesh(draw.layout)?;
        let device = self.timeline.device();
        let commands = self.timeline.current_commands();
        let count = draw.elements.len() as u32;
        let instances = draw.instances.len() as u32;
        // SAFETY: the buffer is recording, with all bound, and the caller has checked that the draw stays in the buffers.
        unsafe {
            if self.meshes[draw.mesh].indices.is_some() {
                device.cmd_draw_indexed(commands, count, instances, draw.elements.start, 0, 0);
            } else {
                device.cmd_draw(commands, count, instances, draw.elements.start, 0);
            }
        }
        Ok(())
    }
}

impl Device {
    #[inline]
    fn bind_mesh(&mut self, wanted: BoundMesh, layout: VertexLayoutId) -> Result<()> {
        let Self { meshes, buffers, timeline, vertex_inputs, .. } = self;
        let mesh = &meshes[wanted.mesh];
        let commands = timeline.commands()?;
        timeline.bound.mesh = None;
        let mut raws = [vk::Buffer::null(); MAX_STREAMS];
        let mut offsets = [0; MAX_STREAMS];
        for (index, (&buffer, stream)) in mesh.streams.iter().zip(&vertex_inputs[layout.0].buffers).enumerate() {
            raws[index] = buffers[buffer].prepare(timeline, Use::BUFFER_READ)?;
            if stream.per_instance {
                offsets[index] = u64::from(wanted.first_instance) * u64::from(stream.stride);
            }
        }
        let count = mesh.streams.len();
        if count > 0 {
            // SAFETY: the buffer is recording. The draw is not empty, so each offset lies in its buffer.
            unsafe { timeline.device().cmd_bind_vertex_buffers(commands, 0, &raws[..count], &offsets[..count]) };
        }
        if let Some((buffer, ty)) = mesh.indices {
            let raw = buffers[buffer].prepare(timeline, Use::BUFFER_READ)?;
            let ty = match ty {
                IndexType::U16 => vk::IndexType::UINT16,
                IndexType::U32 => vk::IndexType::UINT32,
            };
            // SAFETY: the buffer is recording.
            unsafe { timeline.device().cmd_bind_index_buffer(commands, raw, 0, ty) };
        }
        timeline.bound.mesh = Some(wanted);
        Ok(())
    }

    /// Records what is missing for a draw in the open pass. Usually that is only the values that have changed.
    #[inline(always)]
    fn ready_for_mesh(&mut self, layout: VertexLayoutId) -> Result<()> {
        if self.timeline.bound.is_ready_for_host && self.mesh_setup.is_some_and(|setup| setup.input == layout) {
            return self.bind_uniforms(self.program_in_use, false);
        }
        let setup = self.mesh_setup.as_mut().expect("the caller has run a pass for meshes");
        setup.input = layout;
        let setup = *setup;
        self.bind_all_for_repeats(Some(setup))
    }

    fn draw_indirectly(&mut self, draw: &MeshDraw, indirect: IndirectCommands) -> Result<()> {
        let features = &self.capabilities.raw.features;
        if indirect.has_first_instances {
            need(features.draw_indirect_first_instance, "drawIndirectFirstInstance")?;
        }
        let has_several = features.multi_draw_indirect == vk::TRUE;
        let most_in_a_call = if has_several { self.capabilities.device.max_draw_indirect_count.max(1) } else { 1 };
        let buffer = self.buffers[indirect.buffer].prepare(&mut self.timeline, Use::BUFFER_READ)?;
        self.ready_for_mesh(draw.layout)?;

        let device = self.timeline.device();
        let commands = self.timeline.current_commands();
        let stride = IndirectCommands::STRIDE;
        for first in (0..indirect.count).step_by(most_in_a_call as usize) {
            let offset = u64::from(first) * u64::from(stride);
            let count = most_in_a_call.min(indirect.count - first);
            // SAFETY: the buffer is recording, with all bound, and the caller has held each command to the mesh's buffers.
            unsafe {
                if self.meshes[draw.mesh].indices.is_some() {
                    device.cmd_draw_indexed_indirect(commands, buffer, offset, count, stride);
                } else {
                    device.cmd_draw_indirect(commands, buffer, offset, count, stride);
                }
            }
        }
        Ok(())
    }
}

/// Every device can fetch these. Three small components are fetched with their padding, which the shader does not read.
fn format(column: &VertexColumn) -> Vk {
    let small = |one, two, four| [one, two, four, four];
    let by_rows = match column.component {
        Component::F32 => [Vk::R32_SFLOAT, Vk::R32G32_SFLOAT, Vk::R32G32B32_SFLOAT, Vk::R32G32B32A32_SFLOAT],
        Component::U32 => [Vk::R32_UINT, Vk::R32G32_UINT, Vk::R32G32B32_UINT, Vk::R32G32B32A32_UINT],
        Component::I32 => [Vk::R32_SINT, Vk::R32G32_SINT, Vk::R32G32B32_SINT, Vk::R32G32B32A32_SINT],
        Component::F16 => small(Vk::R16_SFLOAT, Vk::R16G16_SFLOAT, Vk::R16G16B16A16_SFLOAT),
        Component::U16 => small(Vk::R16_UINT, Vk::R16G16_UINT, Vk::R16G16B16A16_UINT),
        Component::I16 => small(Vk::R16_SINT, Vk::R16G16_SINT, Vk::R16G16B16A16_SINT),
        Component::Unorm16 => small(Vk::R16_UNORM, Vk::R16G16_UNORM, Vk::R16G16B16A16_UNORM),
        Component::Snorm16 => small(Vk::R16_SNORM, Vk::R16G16_SNORM, Vk::R16G16B16A16_SNORM),
        Component::U8 => small(Vk::R8_UINT, Vk::R8G8_UINT, Vk::R8G8B8A8_UINT),
        Component::I8 => small(Vk::R8_SINT, Vk::R8G8_SINT, Vk::R8G8B8A8_SINT),
        Component::Unorm8 => small(Vk::R8_UNORM, Vk::R8G8_UNORM, Vk::R8G8B8A8_UNORM),
        Component::Snorm8 => small(Vk::R8_SNORM, Vk::R8G8_SNORM, Vk::R8G8B8A8_SNORM),
    };
    by_rows[usize::from(column.rows) - 1]
}

fn topology(topology: Topology) -> PrimitiveTopology {
    match topology {
        Topology::Points => PrimitiveTopology::POINT_LIST,
        Topology::Lines => PrimitiveTopology::LINE_LIST,
        Topology::LineStrip => PrimitiveTopology::LINE_STRIP,
        Topology::Triangles => PrimitiveTopology::TRIANGLE_LIST,
        Topology::TriangleStrip => PrimitiveTopology::TRIANGLE_STRIP,
        Topology::TriangleFan => PrimitiveTopology::TRIANGLE_FAN,
        Topology::LinesAdjacency => PrimitiveTopology::LINE_LIST_WITH_ADJACENCY,
        Topology::LineStripAdjacency => PrimitiveTopology::LINE_STRIP_WITH_ADJACENCY,
        Topology::TrianglesAdjacency => PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::TriangleStripAdjacency => PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY,
        Topology::Patches(_) => PrimitiveTopology::PATCH_LIST,
    }
}
