//! Meshes as vertex arrays: one for each layout that a mesh is drawn with.

use std::ops::Range;

use glow::HasContext;

use super::{device::Device, state_item::StateItem};
use crate::{
    backend::{
        IndexType, IndirectCommands, MeshDescriptor, MeshDraw, Meshes, StreamLayout, VertexColumn, VertexLayout,
        VertexLayoutId,
    },
    error::{Error, Result},
    resource::{MeshId, Topology},
    uniform::{Component, Scalar},
};

pub(super) struct Mesh {
    descriptor: MeshDescriptor,
    arrays: Vec<VertexArray>,
}

struct VertexArray {
    raw: glow::VertexArray,
    layout: VertexLayoutId,
    /// The element at which its per-instance attributes start. Before OpenGL 4.2, a draw cannot say that itself.
    first_instance: u32,
}

/// What the draws of the open pass have set. A draw compares this, since searching the state cache would cost more.
#[derive(Clone, Copy, Default)]
pub(super) struct MeshBinding {
    array: Option<glow::VertexArray>,
    /// The layout and the restart index for which the state was last set.
    assembly: Option<(VertexLayoutId, Option<IndexType>)>,
    mode: u32,
    /// The layout of the last draw, if that had no restart index and needed no barrier after it.
    plain_layout: Option<VertexLayoutId>,
}

impl Meshes for Device {
    fn create_mesh(&mut self, descriptor: MeshDescriptor) -> MeshId {
        self.meshes.insert(Mesh { descriptor, arrays: Vec::new() })
    }

    fn vertex_layout(&mut self, layout: &VertexLayout) -> Result<VertexLayoutId> {
        for stream in &layout.streams {
            Error::check_limit("the size in bytes of a vertex", stream.stride as usize, self.features.stride)?;
        }
        if let Topology::Patches(size) = layout.topology {
            Error::check_limit(
                "the number of vertices in a patch",
                size as usize,
                self.capabilities.limits.patch_vertices,
            )?;
        }
        let has_adjacency = (glow::LINES_ADJACENCY..=glow::TRIANGLE_STRIP_ADJACENCY).contains(&mode(layout.topology));
        if has_adjacency && !self.features.adjacency {
            return Err(self.unsupported(&format!("{:?} needs OpenGL 3.3 or GLES 3.2", layout.topology)));
        }
        Ok(VertexLayoutId(self.vertex_layouts.intern(layout)))
    }

    fn draw_mesh(&mut self, draw: &MeshDraw) -> Result<()> {
        let mesh = &self.meshes[draw.mesh];
        let index_type = mesh.descriptor.indices.map(|(_, ty)| ty);
        match mesh.arrays.iter().find(|array| array.layout == draw.layout) {
            Some(array) if array.first_instance == draw.instances.start => self.bind_array(array.raw),
            _ => self.bind_and_describe_array(draw)?,
        }
        let restart = if draw.restarts { index_type } else { None };
        if self.mesh_binding.assembly != Some((draw.layout, restart)) {
            self.set_assembly(draw.layout, restart)?;
        }
        match &draw.indirect {
            None => self.draw_directly(index_type, draw.elements.clone(), draw.instances.len() as u32),
            Some(commands) => self.draw_indirectly(commands, index_type)?,
        }
        self.finish_stores();
        let is_plain = restart.is_none() && !self.programs[self.program_in_use].has_storage;
        self.mesh_binding.plain_layout = is_plain.then_some(draw.layout);
        Ok(())
    }

    fn try_draw_plain_mesh(&mut self, mesh: MeshId, layout: VertexLayoutId, elements: Range<u32>) -> bool {
        let mesh = &self.meshes[mesh];
        let index_type = mesh.descriptor.indices.map(|(_, ty)| ty);
        let Some(array) = mesh.arrays.iter().find(|array| array.layout == layout) else { return false };
        if self.mesh_binding.plain_layout != Some(layout) {
            return false;
        }
        self.bind_array(array.raw);
        self.draw_directly(index_type, elements, 1);
        true
    }
}

impl Device {
    /// Sets the state that meshes depend on and the full-screen triangle does not.
    pub fn begin_meshes(&mut self) {
        for &(switch, is_on) in &self.features.mesh_switches {
            self.state.set(StateItem::Switch(switch, is_on));
        }
        self.state.set(StateItem::LineWidth(1.0));
        if self.gl.extras.point_parameter.is_some() {
            self.state.set(StateItem::PointOrigin(glow::UPPER_LEFT));
        }
        self.state.take_over(StateItem::VertexArray(None));
        self.mesh_binding = MeshBinding::default();
    }

    pub fn new_vertex_array(&self) -> Result<glow::VertexArray> {
        // SAFETY: the context is current.
        unsafe { self.gl.create_vertex_array() }.map_err(|_| self.failure("make a vertex array"))
    }

    pub fn free_mesh(&mut self, mesh: MeshId) {
        for array in self.meshes.remove(mesh).arrays {
            // SAFETY: the context is current, and the vertex array is ours.
            unsafe { self.gl.delete_vertex_array(array.raw) };
        }
    }

    #[inline(always)]
    fn bind_array(&mut self, array: glow::VertexArray) {
        if self.mesh_binding.array != Some(array) {
            self.mesh_binding.array = Some(array);
            // SAFETY: the context is current.
            unsafe { self.gl.bind_vertex_array(Some(array)) };
        }
    }

    #[inline(always)]
    fn draw_directly(&self, index_type: Option<IndexType>, elements: Range<u32>, instances: u32) {
        let gl = &*self.gl;
        let mode = self.mesh_binding.mode;
        // The caller's buffers have fewer than 2^31 bytes, and its counts are as small, so none of these wraps.
        let first = elements.start as i32;
        let count = (elements.end - elements.start) as i32;
        let instances = instances as i32;
        // SAFETY: the context is current, and the mesh's vertex array is bound. All that it reads lies in buffers, and the
        // caller has checked that the draw stays inside them.
        unsafe {
            match index_type.map(index_format) {
                Some((ty, size)) if instances == 1 => gl.draw_elements(mode, count, ty, first * size),
                Some((ty, size)) => gl.draw_elements_instanced(mode, count, ty, first * size, instances),
                None if instances == 1 => gl.draw_arrays(mode, first, count),
                None => gl.draw_arrays_instanced(mode, first, count, instances),
            }
        }
    }

    fn draw_indirectly(&mut self, commands: &IndirectCommands, index_type: Option<IndexType>) -> Result<()> {
        if commands.has_first_instances && !self.features.first_instance {
            let fault = "an indirect draw of a mesh with a stream of instances needs OpenGL 4.3 or \
                         `GL_EXT_base_instance`; read the instances from a storage block by `gl_InstanceID`";
            return Err(self.unsupported(fault));
        }
        self.state.force(StateItem::Buffer(glow::DRAW_INDIRECT_BUFFER, Some(self.buffers[commands.buffer].raw)));
        let mode = self.mesh_binding.mode;
        for command in 0..commands.count {
            let offset = (command * IndirectCommands::STRIDE) as i32;
            // SAFETY: as in `draw_directly`. The offset is into the buffer that was just bound, and the context has these
            // functions, since it has storage buffers.
            unsafe {
                match index_type.map(index_format) {
                    Some((ty, _)) => self.gl.draw_elements_indirect_offset(mode, ty, offset),
                    None => self.gl.draw_arrays_indirect_offset(mode, offset),
                }
            }
        }
        Ok(())
    }

    /// Sets how vertices are joined. `restart` is the type whose greatest index starts a new strip.
    #[cold]
    fn set_assembly(&mut self, layout: VertexLayoutId, restart: Option<IndexType>) -> Result<()> {
        self.mesh_binding.plain_layout = None;
        if self.features.fixed_restart_index {
            self.state.set(StateItem::Switch(glow::PRIMITIVE_RESTART_FIXED_INDEX, restart.is_some()));
        } else if self.gl.extras.primitive_restart_index.is_some() {
            self.state.set(StateItem::Switch(glow::PRIMITIVE_RESTART, restart.is_some()));
            match restart {
                Some(IndexType::U16) => self.state.set(StateItem::RestartIndex(u16::MAX.into())),
                Some(IndexType::U32) => self.state.set(StateItem::RestartIndex(u32::MAX)),
                None => {}
            }
        } else if restart.is_some() && !cfg!(target_arch = "wasm32") {
            return Err(self.unsupported("a restart index needs OpenGL 4.3, or a `Gl` that is not made by `from_glow`"));
        }
        let topology = self.vertex_layouts[layout.0].topology;
        if let Topology::Patches(size) = topology {
            self.state.set(StateItem::PatchVertices(size as i32));
        }
        self.mesh_binding.mode = mode(topology);
        self.mesh_binding.assembly = Some((layout, restart));
        Ok(())
    }

    /// Binds the mesh's vertex array for a layout, which is made if need be, and points its attributes at their bytes.
    #[cold]
    fn bind_and_describe_array(&mut self, draw: &MeshDraw) -> Result<()> {
        let layout = draw.layout;
        let first_instance = draw.instances.start;
        let known = self.meshes[draw.mesh].arrays.iter().position(|array| array.layout == layout);
        if known.is_none() {
            let raw = self.new_vertex_array()?;
            self.meshes[draw.mesh].arrays.push(VertexArray { raw, layout, first_instance });
        }
        let Mesh { descriptor, arrays } = &mut self.meshes[draw.mesh];
        let index = known.unwrap_or(arrays.len() - 1);
        arrays[index].first_instance = first_instance;
        self.mesh_binding.array = Some(arrays[index].raw);
        let gl = &*self.gl;
        // SAFETY: the context is current.
        unsafe {
            gl.bind_vertex_array(Some(arrays[index].raw));
            if let (None, Some((indices, _))) = (known, descriptor.indices) {
                gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(self.buffers[indices].raw));
            }
        }
        for (&buffer, stream) in descriptor.streams.iter().zip(&self.vertex_layouts[layout.0].streams) {
            if known.is_some() && !stream.per_instance {
                continue;
            }
            self.state.force(StateItem::Buffer(glow::ARRAY_BUFFER, Some(self.buffers[buffer].raw)));
            let start = if stream.per_instance { first_instance * stream.stride } else { 0 };
            for column in &stream.columns {
                // SAFETY: the context is current, and the buffer was just bound.
                unsafe { point_at_column(gl, stream, column, start) };
            }
        }
        Ok(())
    }
}

/// Makes a location of the bound vertex array read a column of the elements from the byte `start` on.
///
/// # Safety
///
/// The context must be current, with a buffer bound to `GL_ARRAY_BUFFER`. GL would take the offset for an address otherwise.
unsafe fn point_at_column(gl: &glow::Context, stream: &StreamLayout, column: &VertexColumn, start: u32) {
    let &VertexColumn { location, component, rows, .. } = column;
    let ty = match component {
        Component::F32 => glow::FLOAT,
        Component::F16 => glow::HALF_FLOAT,
        Component::U8 | Component::Unorm8 => glow::UNSIGNED_BYTE,
        Component::U16 | Component::Unorm16 => glow::UNSIGNED_SHORT,
        Component::U32 => glow::UNSIGNED_INT,
        Component::I8 | Component::Snorm8 => glow::BYTE,
        Component::I16 | Component::Snorm16 => glow::SHORT,
        Component::I32 => glow::INT,
    };
    let stride = stream.stride as i32;
    let offset = (start + column.offset) as i32;
    // SAFETY: the caller promises what these calls need.
    unsafe {
        if component.scalar() == Scalar::Float {
            let is_normalized = !matches!(component, Component::F32 | Component::F16);
            gl.vertex_attrib_pointer_f32(location, rows.into(), ty, is_normalized, stride, offset);
        } else {
            gl.vertex_attrib_pointer_i32(location, rows.into(), ty, stride, offset);
        }
        gl.vertex_attrib_divisor(location, stream.per_instance.into());
        gl.enable_vertex_attrib_array(location);
    }
}

/// The constant of an index type, and the size of one index.
#[inline]
fn index_format(ty: IndexType) -> (u32, i32) {
    match ty {
        IndexType::U16 => (glow::UNSIGNED_SHORT, 2),
        IndexType::U32 => (glow::UNSIGNED_INT, 4),
    }
}

fn mode(topology: Topology) -> u32 {
    match topology {
        Topology::Points => glow::POINTS,
        Topology::Lines => glow::LINES,
        Topology::LineStrip => glow::LINE_STRIP,
        Topology::Triangles => glow::TRIANGLES,
        Topology::TriangleStrip => glow::TRIANGLE_STRIP,
        Topology::TriangleFan => glow::TRIANGLE_FAN,
        Topology::LinesAdjacency => glow::LINES_ADJACENCY,
        Topology::LineStripAdjacency => glow::LINE_STRIP_ADJACENCY,
        Topology::TrianglesAdjacency => glow::TRIANGLES_ADJACENCY,
        Topology::TriangleStripAdjacency => glow::TRIANGLE_STRIP_ADJACENCY,
        Topology::Patches(_) => glow::PATCHES,
    }
}
