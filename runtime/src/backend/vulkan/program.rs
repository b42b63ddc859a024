//! A linked program, and the values that wait in it for the next draw.

use std::rc::Rc;

use ash::vk;
use uniform_glsl::Draft;

use super::{
    compile::{self, Module, Varying},
    descriptors::Sets,
    device::Device,
    pipelines::PipelineKey,
    ring::Slice,
    staging::{StagedUniform, StagingBlock},
    timeline::Timeline,
};
use crate::{
    backend::{
        BlockIndex, BufferRange, DirectUpload, Linked, NotLinked, ProgramDescriptor, Programs, SamplerElement,
        TextureBinding, UniformIndex,
    },
    error::{Error, Result},
    resource::{ProgramId, SamplerType},
    source::{Dialect, Stage},
};

/// The number of the descriptor set of the uniform buffers.
pub(super) const UNIFORMS: usize = 0;
/// The number of the descriptor set of the textures and storage blocks.
pub(super) const RESOURCES: usize = 1;

#[derive(Default)]
pub(super) struct Program {
    /// The name of its pipelines in a debugger.
    pub label: String,
    pub modules: Vec<(Stage, Module)>,
    pub stages: vk::ShaderStageFlags,
    pub layout: vk::PipelineLayout,
    /// The sets [`UNIFORMS`] and [`RESOURCES`].
    pub sets: [Sets; 2],
    /// The dynamic offset of each descriptor of [`UNIFORMS`].
    pub offsets: Vec<u32>,
    pub pipelines: Vec<(PipelineKey, vk::Pipeline)>,
    pub attributes: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// Where each of [`Linked::uniforms`] is kept.
    pub storage: Vec<UniformStorage>,
    /// The block of the loose uniforms that are not push constants. It is the first descriptor of [`UNIFORMS`].
    pub loose: Rc<StagingBlock>,
    /// Where that block was last copied to in the ring.
    pub loose_copy: Slice,
    /// The push constants.
    pub pushed: Rc<StagingBlock>,
    pub samplers: Vec<SamplerSlot>,
    /// One for each of [`Linked::blocks`].
    pub blocks: Vec<BlockSlot>,
    /// Whether any of those was bound since the last draw, and so may lie elsewhere.
    pub has_moved_blocks: bool,
    pub writes_storage: bool,
    /// Whether it reads a `gl_InstanceID` that is right only in a draw whose first instance is 0.
    pub assumes_first_instance_zero: bool,
}

/// Where a uniform's value waits for the next draw.
pub(super) enum UniformStorage {
    /// In a staging block, as `length` elements of std140.
    Numbers { staged: StagedUniform, columns: usize, length: usize },
    /// In [`Program::samplers`], at this index for each element that the program reads.
    Samplers(Vec<Option<usize>>),
}

/// One sampler or image that the program uses, and the texture that it was last given.
pub(super) struct SamplerSlot {
    /// It is `None` for a type that no field can have.
    pub ty: Option<SamplerType>,
    /// Whether it is an image that is declared with a format, such as `rgba8`.
    pub has_format_qualifier: bool,
    /// The index of its descriptor in [`RESOURCES`].
    pub descriptor: usize,
    pub texture: Option<TextureBinding>,
}

/// One block that the program reads, and the bytes that it was last given.
pub(super) struct BlockSlot {
    pub is_storage: bool,
    /// The index of its descriptor: in [`RESOURCES`] for a storage block, and otherwise in [`UNIFORMS`].
    pub descriptor: usize,
    pub range: Option<BufferRange>,
}

impl Program {
    #[inline]
    pub fn bind_point(&self) -> vk::PipelineBindPoint {
        let is_compute = self.stages == vk::ShaderStageFlags::COMPUTE;
        if is_compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS }
    }

    /// Fails unless the program is right in a draw with any first instance. `draw` names that draw in the error.
    pub fn check_first_instance_may_vary(&self, draw: &str) -> Result<()> {
        if self.assumes_first_instance_zero {
            let need = "needs the device's feature `shaderDrawParameters`, which is not enabled";
            return Err(Error::Unsupported(format!("in {draw}, `gl_InstanceID` {need}")));
        }
        Ok(())
    }

    /// Writes unpadded elements of a uniform, from `first_element` on, to its staging block.
    pub fn store(&mut self, uniform: usize, first_element: usize, words: &[u32]) {
        let UniformStorage::Numbers { staged, columns, .. } = &self.storage[uniform] else { return };
        staged.write(first_element * columns, words);
    }

    pub fn free(self, timeline: &mut Timeline) {
        let Self { layout, sets, pipelines, .. } = self;
        // A driver may give the next pipeline the same handle, and we may give the next program the same id.
        timeline.bound.forget_program();
        // SAFETY: the GPU is done with them, and Vulkan allows the layout to be null.
        timeline.discard(0, move |device, _| unsafe {
            for (_, pipeline) in pipelines {
                device.destroy_pipeline(pipeline, None);
            }
            device.destroy_pipeline_layout(layout, None);
        });
        for sets in sets {
            sets.free(timeline);
        }
    }
}

impl Programs for Device {
    fn dialect(&self) -> Dialect {
        Dialect { version: 450, es: false }
    }

    fn defines(&self, question: &uniform_glsl::Question) -> bool {
        compile::defines(&self.compiler, question)
    }

    fn adapt(&self, stage: &mut Draft) {
        compile::translate(stage, &self.capabilities.raw.features);
    }

    fn rename_clashes(&self, stages: &mut [Draft], external: &[&str]) -> bool {
        crate::source::rename_clashes(&|stage, text| self.compiler.accepts(stage, text), stages, external)
    }

    fn link(&mut self, descriptor: ProgramDescriptor) -> Result<Linked, NotLinked> {
        self.link_program(descriptor)
    }

    fn label_program(&mut self, program: ProgramId, label: &str) {
        label.clone_into(&mut self.programs[program].label);
    }

    fn output_location(&mut self, program: ProgramId, name: &str) -> Option<usize> {
        let output = self.programs[program].outputs.iter().find(|output| output.name == name && output.is_used)?;
        Some(output.locations.start as usize)
    }

    fn read_uniform(&mut self, program: ProgramId, uniform: UniformIndex) -> Vec<u32> {
        match &self.programs[program].storage[uniform] {
            UniformStorage::Numbers { staged, columns, length } => staged.read(columns * length),
            UniformStorage::Samplers(_) => Vec::new(),
        }
    }

    fn use_program(&mut self, program: ProgramId) -> Result<()> {
        self.program_in_use = program;
        self.timeline.bound.is_ready_for_host = false;
        Ok(())
    }

    fn upload(&mut self, uniform: UniformIndex, first_element: usize, words: &[u32]) {
        self.programs[self.program_in_use].store(uniform.0, first_element, words);
    }

    fn direct_upload(&self, uniform: UniformIndex) -> DirectUpload {
        let mut direct = DirectUpload::default();
        if let UniformStorage::Numbers { staged, .. } = &self.programs[self.program_in_use].storage[uniform] {
            direct.vulkan = Some(staged.clone());
        }
        direct
    }

    fn bind_texture(&mut self, sampler: SamplerElement, binding: TextureBinding) -> Result<()> {
        let program = &self.programs[self.program_in_use];
        let UniformStorage::Samplers(slots) = &program.storage[sampler.uniform] else { return Ok(()) };
        let Some(slot) = slots[sampler.element] else { return Ok(()) };
        let Some(ty) = program.samplers[slot].ty else { return Ok(()) };
        if program.samplers[slot].has_format_qualifier {
            self.textures[binding.texture].check_format_qualifier_fits()?;
        }
        let binding = self.ready_binding(ty, binding)?;
        let program = &mut self.programs[self.program_in_use];
        if program.samplers[slot].texture != Some(binding) {
            program.samplers[slot].texture = Some(binding);
            self.timeline.bound.is_ready_for_host = false;
        }
        Ok(())
    }

    fn bind_buffer(&mut self, block: BlockIndex, range: BufferRange) {
        let program = &mut self.programs[self.program_in_use];
        program.has_moved_blocks = true;
        let slot = &mut program.blocks[block];
        // A uniform block that has moved needs only another offset. Any other change may need a barrier or another set.
        let has_only_moved = !slot.is_storage && slot.range.is_some_and(|old| old.buffer == range.buffer);
        slot.range = Some(range);
        if !has_only_moved {
            self.timeline.bound.is_ready_for_host = false;
        }
    }

    fn lookups(&self) -> u64 {
        // We place the uniforms ourselves, so none is ever looked up.
        0
    }
}
