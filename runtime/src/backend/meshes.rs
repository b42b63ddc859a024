//! The contract for drawing from buffers.
//!
//! A *mesh* says which buffers are read, and a *vertex layout* says how one program reads them. Many meshes share a layout,
//! and one mesh has a layout for each program that draws it.

use std::ops::Range;

use crate::{
    error::Result,
    resource::{BufferId, MeshId, Topology},
    uniform::Component,
};

/// The most vertex buffers that we let a mesh have. Every device has twice as many.
pub(crate) const MAX_STREAMS: usize = 8;

pub(crate) trait Meshes {
    /// Makes a mesh.
    ///
    /// Caller: there are at most [`MAX_STREAMS`] streams, and each buffer's kind suits its use. The mesh is freed before
    /// its buffers.
    fn create_mesh(&mut self, descriptor: MeshDescriptor) -> MeshId;

    /// The id of a layout, which lasts as long as the backend. Equal layouts have equal ids.
    ///
    /// Backend: refuses a topology or a stride that the device lacks.
    fn vertex_layout(&mut self, layout: &VertexLayout) -> Result<VertexLayoutId>;

    /// Draws in the pass that [`PassWork::Meshes`](super::PassWork::Meshes) left open, with the program in use.
    ///
    /// Caller: since that pass was run, it has only sent values and bound textures and blocks. The layout has the mesh's
    /// streams, gives the program each of its attributes, and has a topology that the program takes. The draw is not
    /// empty. Every index, vertex and instance that it reads lies in its buffer, those of indirect commands included.
    ///
    /// Backend: refuses a restart index, or a command's first instance, where the device cannot honour them.
    fn draw_mesh(&mut self, draw: &MeshDraw) -> Result<()>;

    /// [`draw_mesh`](Self::draw_mesh) for one instance of a mesh that has no stream of instances and no restart index.
    /// Unless the draw needs no state but the mesh's buffers and the values, it draws nothing and returns false.
    ///
    /// Most draws are such. This cannot fail and takes its arguments in registers, which halves its cost.
    fn try_draw_plain_mesh(&mut self, mesh: MeshId, layout: VertexLayoutId, elements: Range<u32>) -> bool;
}

#[derive(Clone, Debug)]
pub(crate) struct MeshDescriptor {
    pub streams: Vec<BufferId>,
    pub indices: Option<(BufferId, IndexType)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IndexType {
    U16,
    U32,
}

/// The default draws triangles, and reads no attribute.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct VertexLayout {
    pub topology: Topology,
    pub streams: Vec<StreamLayout>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StreamLayout {
    pub stride: u32,
    pub per_instance: bool,
    /// What the program reads of each element.
    pub columns: Vec<VertexColumn>,
}

/// What one location reads: a scalar, a vector, or one column of a matrix. It is padded to whole words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VertexColumn {
    pub location: u32,
    pub offset: u32,
    pub component: Component,
    pub rows: u8,
}

/// Stands for a [`VertexLayout`]. The default stands for the default layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct VertexLayoutId(pub(super) usize);

#[derive(Clone, Debug)]
pub(crate) struct MeshDraw {
    pub mesh: MeshId,
    pub layout: VertexLayoutId,
    /// The indices that are drawn, or in a mesh without indices the vertices.
    pub elements: Range<u32>,
    /// The elements of the per-instance streams that are drawn. `gl_InstanceID` counts from 0 all the same.
    pub instances: Range<u32>,
    /// Whether an index may be the greatest of its type, which starts a new strip.
    pub restarts: bool,
    /// Commands that take the place of `elements`, and whose instances count from the start of `instances`.
    pub indirect: Option<IndirectCommands>,
}

/// Commands at the start of a storage buffer, in the layout that both APIs share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndirectCommands {
    pub buffer: BufferId,
    pub count: u32,
    /// If not, each command's first instance is 0.
    pub has_first_instances: bool,
}

impl IndirectCommands {
    /// The bytes from one command to the next. One without indices has a word to spare.
    pub const STRIDE: u32 = 20;
}
