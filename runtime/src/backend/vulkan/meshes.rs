//! Binding a mesh's buffers, and drawing it.

use std::ops::Range;

use ash::vk::{self, Format as Vk, PrimitiveTopology};

use super::{MeshState, VertexBuffer, capabilities::need, device::Device, timeline::Timeline, usage::Use};
use crate::{
    backend::{
        IndexType, IndirectCommands, MAX_STREAMS, MeshDescriptor, MeshDraw, Meshes, VertexColumn, VertexLayout,
        VertexLayoutId,
    },
    error::{Error, Result},
    resource::{BufferId, MeshId, Topology},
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

/// A mesh, with its buffers in the form that a command takes.
pub(super) struct Mesh {
    descriptor: MeshDescriptor,
    streams: [vk::Buffer; MAX_STREAMS],
    indices: Option<(vk::Buffer, vk::IndexType)>,
    /// The [`Device::buffer_moves`] at which the buffers were looked up. It is `None` if any of them may need a barrier.
    looked_up_at: Option<u64>,
}

/// The vertex and index buffers that a command buffer has.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BoundMesh {
    mesh: MeshId,
    first_instance: u32,
}

impl Meshes for Device {
    fn create_mesh(&mut self, descriptor: MeshDescriptor) -> MeshId {
        self.meshes.insert(Mesh { descriptor, streams: Default::default(), indices: None, looked_up_at: None })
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
            if self.meshes[draw.mesh].looked_up_at != Some(self.buffer_moves) {
                self.prepare_mesh_buffers(draw.mesh)?;
            }
            let offsets = self.stream_offsets(draw);
            self.meshes[draw.mesh].bind(&mut self.timeline, wanted, &offsets);
        }
        if let Some(commands) = draw.indirect {
            return self.draw_indirectly(draw, commands);
        }
        self.ready_for_mesh(draw.layout)?;
        self.meshes[draw.mesh].draw(&self.timeline, draw.elements.clone(), draw.instances.len() as u32);
        Ok(())
    }

    fn try_draw_plain_mesh(&mut self, id: MeshId, layout: VertexLayoutId, elements: Range<u32>) -> bool {
        let mesh = &self.meshes[id];
        if mesh.looked_up_at != Some(self.buffer_moves) || !self.is_ready_for(layout) {
            return false;
        }
        let wanted = BoundMesh { mesh: id, first_instance: 0 };
        if self.timeline.bound.mesh != Some(wanted) {
            mesh.bind(&mut self.timeline, wanted, &[0; MAX_STREAMS]);
        }
        let is_bound = self.programs[self.program_in_use].try_bind_changed_uniforms(&mut self.timeline);
        if is_bound {
            mesh.draw(&self.timeline, elements, 1);
        }
        is_bound
    }
}

impl Mesh {
    /// Binds the buffers, which have been looked up and need no barrier.
    #[inline(always)]
    fn bind(&self, timeline: &mut Timeline, bound: BoundMesh, offsets: &[u64; MAX_STREAMS]) {
        timeline.bound.mesh = Some(bound);
        let count = self.descriptor.streams.len();
        let device = timeline.device();
        let commands = timeline.current_commands();
        // SAFETY: the buffer is recording, since a pass has been run. The draw is not empty, so each offset lies in its buffer.
        unsafe {
            if count > 0 {
                device.cmd_bind_vertex_buffers(commands, 0, &self.streams[..count], &offsets[..count]);
            }
            if let Some((buffer, ty)) = self.indices {
                device.cmd_bind_index_buffer(commands, buffer, 0, ty);
            }
        }
    }

    #[inline(always)]
    fn draw(&self, timeline: &Timeline, elements: Range<u32>, instances: u32) {
        let device = timeline.device();
        let commands = timeline.current_commands();
        let count = elements.end - elements.start;
        // SAFETY: the buffer is recording, with all bound, and the caller has checked that the draw stays in the buffers.
        unsafe {
            if self.indices.is_some() {
                device.cmd_draw_indexed(commands, count, instances, elements.start, 0, 0);
            } else {
                device.cmd_draw(commands, count, instances, elements.start, 0);
            }
        }
    }
}

impl Device {
    /// Records the barriers that a mesh's buffers need, and looks up their handles.
    fn prepare_mesh_buffers(&mut self, id: MeshId) -> Result<()> {
        let Self { meshes, buffers, timeline, .. } = self;
        let Mesh { descriptor, streams, indices, looked_up_at } = &mut meshes[id];
        let mut is_geometry = true;
        let mut prepare = |buffer: BufferId| {
            is_geometry &= buffers[buffer].is_geometry();
            buffers[buffer].prepare(timeline, Use::BUFFER_READ)
        };
        for (raw, &buffer) in streams.iter_mut().zip(&descriptor.streams) {
            *raw = prepare(buffer)?;
        }
        *indices = match descriptor.indices {
            Some((buffer, IndexType::U16)) => Some((prepare(buffer)?, vk::IndexType::UINT16)),
            Some((buffer, IndexType::U32)) => Some((prepare(buffer)?, vk::IndexType::UINT32)),
            None => None,
        };
        *looked_up_at = is_geometry.then_some(self.buffer_moves);
        Ok(())
    }

    /// The byte of each stream at which the draw's first instance starts.
    fn stream_offsets(&self, draw: &MeshDraw) -> [u64; MAX_STREAMS] {
        let mut offsets = [0; MAX_STREAMS];
        for (offset, stream) in offsets.iter_mut().zip(&self.vertex_inputs[draw.layout.0].buffers) {
            if stream.per_instance {
                *offset = u64::from(draw.instances.start) * u64::from(stream.stride);
            }
        }
        offsets
    }

    /// Whether all is bound for a draw of this layout in the open pass, but for its buffers and the values that have changed.
    #[inline(always)]
    fn is_ready_for(&self, layout: VertexLayoutId) -> bool {
        self.timeline.bound.is_ready_for_host && self.mesh_setup.as_ref().is_some_and(|setup| setup.input == layout)
    }

    /// Records what is missing for a draw in the open pass.
    fn ready_for_mesh(&mut self, layout: VertexLayoutId) -> Result<()> {
        if self.is_ready_for(layout) {
            return self.bind_changed_uniforms();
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
            let program = &self.programs[self.program_in_use];
            program.check_first_instance_may_vary("an indirect draw with a stream of instances")?;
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
