//! Keeps a draw inside a mesh's buffers, whatever lengths they have at the time.

use std::ops::Range;

use super::MeshPart;
use crate::{
    error::{Error, Result},
    resource::{BufferRecord, IndexSummary},
};

/// The most vertices or instances of one draw. OpenGL takes each count as an `i32`.
const MOST: u32 = i32::MAX as u32;

/// What a draw of a mesh covers. All of it lies in the buffers.
#[derive(Clone)]
pub(crate) struct Bounds {
    /// The indices, or in a mesh without indices the vertices. An indirect command may draw any of them.
    pub elements: Range<u32>,
    /// The instances. An indirect command may draw any of them.
    pub instances: Range<u32>,
    /// How many vertices all streams have.
    pub vertex_count: u32,
    pub has_instance_stream: bool,
    /// Whether an index may start a new strip.
    pub restarts: bool,
}

impl Bounds {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty() || self.instances.is_empty()
    }
}

/// The streams that advance at one rate: with each vertex, or with each instance.
#[derive(Clone, Copy)]
struct Lengths<'a> {
    /// The length of the first, which is how much is drawn unless the user says otherwise.
    first: u32,
    least: u32,
    shortest: &'a BufferRecord,
}

impl<'a> Lengths<'a> {
    #[inline(always)]
    fn and(earlier: Option<Self>, buffer: &'a BufferRecord) -> Option<Self> {
        let len = buffer.len();
        Some(match earlier {
            Some(earlier) if earlier.least <= len => earlier,
            _ => Self { first: earlier.map_or(len, |earlier| earlier.first), least: len, shortest: buffer },
        })
    }
}

impl MeshPart {
    /// The elements that [`bounds`](Self::bounds) gives for the usual mesh, in a fraction of its time.
    ///
    /// It is `None` unless the mesh is one instance of one stream, has no restart index, is not empty, and lies in its buffers.
    #[inline(always)]
    pub fn plain_elements(&self) -> Option<Range<u32>> {
        let vertex_count = self.record.only_stream.as_ref()?.len();
        if self.instances.is_some() || self.commands.is_some() {
            return None;
        }
        let mut len = vertex_count;
        if let Some(indices) = &self.record.buffers.indices {
            let IndexSummary { vertices_needed, has_restart } = indices.indices();
            if has_restart || vertices_needed > vertex_count {
                return None;
            }
            len = indices.len();
        }
        let elements = self.elements.clone().unwrap_or(0..len);
        (elements.start < elements.end && elements.end <= len).then_some(elements)
    }

    /// What a draw covers now. In a batch, `objects` are the indices of the objects that it draws.
    #[inline(always)]
    pub fn bounds(&self, objects: Option<&Range<u32>>) -> Result<Bounds> {
        let buffers = &self.record.buffers;
        let mut per_vertex = None;
        let mut per_instance = None;
        for stream in &buffers.streams {
            let lengths = if stream.is_per_instance() { &mut per_instance } else { &mut per_vertex };
            *lengths = Lengths::and(*lengths, stream.buffer());
        }
        let vertex_count = per_vertex.map_or(buffers.vertex_count.min(MOST), |lengths| lengths.least);
        let vertex_name = per_vertex.map_or("()", |lengths| lengths.shortest.name);

        let mut restarts = false;
        let elements = if let Some(indices) = &buffers.indices {
            let summary = indices.indices();
            check_indices(summary, vertex_count as usize, vertex_name)?;
            if summary.has_restart && !buffers.topology.can_restart() {
                return Err(restart_in_list(indices));
            }
            restarts = summary.has_restart || (self.record.has_stored_indices && buffers.topology.can_restart());
            let len = indices.len();
            within(self.elements.clone().unwrap_or(0..len), len, "indices", indices.name)?
        } else {
            let all = 0..per_vertex.map_or(buffers.vertex_count, |lengths| lengths.first);
            within(self.elements.clone().unwrap_or(all), vertex_count, "vertices", vertex_name)?
        };

        if objects.is_some() && (self.instances.is_some() || self.commands.is_some()) {
            return Err(instances_in_batch());
        }
        let wanted = objects.or(self.instances.as_ref()).cloned();
        let instances = match (per_instance, wanted) {
            (Some(Lengths { first, least, shortest }), wanted) => {
                within(wanted.unwrap_or(0..first), least, "instances", shortest.name)?
            }
            // Nothing is read for an instance, so only their number matters.
            (None, Some(wanted)) => 0..within(wanted, MOST, "instances", "()")?.len() as u32,
            (None, None) if self.commands.is_some() => 0..MOST,
            (None, None) => 0..1,
        };
        Ok(Bounds { elements, instances, vertex_count, has_instance_stream: per_instance.is_some(), restarts })
    }
}

#[inline(always)]
pub(super) fn check_indices(indices: IndexSummary, vertex_count: usize, vertex_name: &str) -> Result<()> {
    #[cold]
    fn error(greatest: u32, vertex_count: usize, name: &str) -> Error {
        Error::Usage(format!(
            "the mesh has the index {greatest}, which lies past its {vertex_count} vertices of `{name}`"
        ))
    }
    if indices.vertices_needed as usize > vertex_count {
        return Err(error(indices.vertices_needed - 1, vertex_count, vertex_name));
    }
    Ok(())
}

/// Returns `wanted` if it lies within `len` of `what`, whose type is called `name`.
#[inline(always)]
fn within(wanted: Range<u32>, len: u32, what: &str, name: &str) -> Result<Range<u32>> {
    #[cold]
    fn error(wanted: Range<u32>, len: u32, what: &str, name: &str) -> Error {
        Error::Usage(format!("the draw needs the {what} {wanted:?}, but the mesh has {len} {what} of `{name}`"))
    }
    if wanted.start <= wanted.end && wanted.end <= len { Ok(wanted) } else { Err(error(wanted, len, what, name)) }
}

#[cold]
fn restart_in_list(indices: &BufferRecord) -> Error {
    let name = indices.name;
    Error::Usage(format!("the mesh has the index `{name}::MAX`, which starts a new strip, but is no strip or fan"))
}

#[cold]
fn instances_in_batch() -> Error {
    Error::Usage(
        "a batch draws one instance for each object, so its mesh cannot have `instances` or be `indirect`".into(),
    )
}
