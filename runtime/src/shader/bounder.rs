//! Holds the indices, commands and counts that a shader wrote to what is safe to draw or dispatch.
//!
//! No API checks those, and robust access does not cover them. Reading them back would stall the GPU. So a compute shader
//! of ours makes a copy that stays within bounds, and the draw reads that copy.

use std::sync::Arc;

use glam::UVec3;

use super::Shader;
use crate::{
    backend::IndirectCommands,
    error::{Error, Result},
    gpu::{Bounds, Buffer, Gpu, MeshPart, Words},
    resource::{BufferId, BufferRecord},
    uniform::Uniforms,
};

/// The `local_size_x` of the GLSL.
const GROUP_SIZE: u32 = 64;
/// Every device has this many work groups along each axis.
const MOST_GROUPS: u32 = 65535;

#[derive(Uniforms, Default)]
#[shader(compute = "src/shader/bounder.comp")]
struct BoundNumbers {
    source: Words,
    bounded: Words,
    job: Job,
    /// How many indices, commands or axes there are.
    count: u32,
    /// The greatest index; or how many elements and instances a command may draw; or the most work groups.
    limits: UVec3,
    first_element: u32,
    restarts: bool,
    has_first_instances: bool,
}

#[derive(Uniforms, Clone, Copy, Default)]
enum Job {
    #[default]
    Indices,
    Commands,
    IndexedCommands,
    WorkGroups,
}

#[derive(Default)]
pub(super) struct Bounder {
    shader: Shader<BoundNumbers>,
    /// The last commands or counts that were bounded.
    copy: Option<Buffer<u32>>,
}

impl Bounder {
    /// Fills the indices that are drawn in place of a mesh's stored ones, if it has those.
    pub fn bound_indices(&mut self, gpu: &mut Gpu, mesh: &MeshPart, bounds: &Bounds) -> Result<()> {
        let Some(indices) = mesh.stored_indices() else { return Ok(()) };
        let copy = mesh.bounded_indices(gpu)?;
        if bounds.is_empty() {
            return Ok(());
        }
        let Some(greatest) = bounds.vertex_count.checked_sub(1) else {
            return Err(Error::Usage("the mesh has indices, but no vertices".into()));
        };
        copy.set_len(gpu, bounds.elements.end as usize)?;
        let values = BoundNumbers {
            job: Job::Indices,
            count: bounds.elements.end,
            limits: UVec3::splat(greatest),
            restarts: bounds.restarts,
            ..BoundNumbers::default()
        };
        self.run(gpu, values, indices, copy)
    }

    /// The commands that are drawn in place of a mesh's own, if it has any.
    pub fn bound_commands(
        &mut self,
        gpu: &mut Gpu,
        mesh: &MeshPart,
        bounds: &Bounds,
    ) -> Result<Option<IndirectCommands>> {
        let Some(commands) = mesh.commands() else { return Ok(None) };
        let count = commands.len();
        let has_first_instances = bounds.has_instance_stream;
        let values = BoundNumbers {
            job: if mesh.is_indexed() { Job::IndexedCommands } else { Job::Commands },
            count,
            limits: UVec3::new(bounds.elements.len() as u32, bounds.instances.len() as u32, 0),
            first_element: bounds.elements.start,
            has_first_instances,
            ..BoundNumbers::default()
        };
        let words = count as usize * IndirectCommands::STRIDE as usize / size_of::<u32>();
        let buffer = self.copy_bounded(gpu, values, commands, words)?;
        Ok(Some(IndirectCommands { buffer, count, has_first_instances }))
    }

    /// A buffer with the first counts of `groups`, which is not empty, held to the device's limits.
    pub fn bound_work_groups(&mut self, gpu: &mut Gpu, groups: &Buffer<UVec3>) -> Result<BufferId> {
        let limits = gpu.limits().work_groups;
        let values = BoundNumbers { job: Job::WorkGroups, count: 3, limits, ..BoundNumbers::default() };
        self.copy_bounded(gpu, values, groups.record(), 3)
    }

    fn copy_bounded(
        &mut self,
        gpu: &mut Gpu,
        values: BoundNumbers,
        source: &Arc<BufferRecord>,
        words: usize,
    ) -> Result<BufferId> {
        let copy = match self.copy.clone().filter(|copy| copy.belongs_to(gpu)) {
            Some(copy) => copy,
            None => self.copy.insert(Buffer::storage(gpu, &[])?).clone(),
        };
        copy.set_len(gpu, words)?;
        self.run(gpu, values, source, &copy)?;
        gpu.context()?.id_of(&copy.record().handle, "the buffer")
    }

    fn run(
        &mut self,
        gpu: &mut Gpu,
        values: BoundNumbers,
        source: &Arc<BufferRecord>,
        copy: &Buffer<u32>,
    ) -> Result<()> {
        gpu.context()?.id_of(&source.handle, "the buffer")?;
        let groups = values.count.div_ceil(GROUP_SIZE);
        let groups = UVec3::new(groups.min(MOST_GROUPS), groups.div_ceil(MOST_GROUPS), 1);
        *self.shader =
            BoundNumbers { source: Words(Some(source.clone())), bounded: Words(Some(copy.record().clone())), ..values };
        let outcome = self.shader.dispatch(gpu, groups);
        // The fields would keep the user's buffers alive.
        *self.shader = BoundNumbers::default();
        outcome
    }
}
