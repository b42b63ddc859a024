//! A linked program, and the values that wait in it for the next draw.

use std::rc::Rc;

use ash::vk;

use super::{
    compile::{Module, Varying, prepare},
    descriptors::Sets,
    device::Device,
    pipelines::PipelineKey,
    ring::Slice,
    timeline::Timeline,
    words::{Place, Words},
};
use crate::{
    backend::{Dialect, Linked, NotLinked, Programs},
    error::Result,
    resource::{SamplerType, Sampling},
    source::Stage,
};

/// The set of the uniform buffers, all with dynamic offsets, and the set of the textures and storage blocks.
pub(super) const UNIFORMS: usize = 0;
pub(super) const RESOURCES: usize = 1;

#[derive(Default)]
pub(super) struct Program {
    pub modules: Vec<(Stage, Module)>,
    pub stages: vk::ShaderStageFlags,
    pub layout: vk::PipelineLayout,
    pub sets: [Sets; 2],
    /// One for each descriptor of the first set.
    pub offsets: Vec<u32>,
    pub pipelines: Vec<(PipelineKey, vk::Pipeline)>,
    pub attributes: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// One for each of [`Linked::uniforms`].
    pub homes: Vec<Home>,
    /// The loose uniforms that are not pushed, as the first descriptor.
    pub loose: Rc<Words>,
    /// Where the ring holds those. Frame zero if it does not.
    pub loose_copy: Slice,
    pub pushed: Rc<Words>,
    pub samplers: Vec<SamplerSlot>,
    /// One for each of [`Linked::blocks`].
    pub blocks: Vec<BlockSlot>,
    pub writes_storage: bool,
}

/// Where a uniform's value is kept.
pub(super) enum Home {
    /// In std140, where each column of each element starts four words after the last.
    Numbers { place: Place, columns: usize, rows: usize, length: usize },
    /// The slot of each element that the program reads.
    Samplers(Vec<Option<usize>>),
}

pub(super) struct SamplerSlot {
    pub ty: Option<SamplerType>,
    pub descriptor: usize,
    pub texture: Option<(usize, Sampling)>,
}

pub(super) struct BlockSlot {
    pub is_storage: bool,
    pub descriptor: usize,
    /// The buffer, the offset and the size.
    pub range: Option<(usize, usize, usize)>,
}

impl Program {
    pub fn store(&mut self, uniform: usize, first: usize, words: &[u32]) {
        let Home::Numbers { place: Place(room, word), columns, rows, .. } = &self.homes[uniform] else { return };
        let start = word + 4 * first * columns;
        if *rows == 4 {
            room.write(start, words)
        } else {
            (start..).step_by(4).zip(words.chunks(*rows)).for_each(|(at, column)| room.write(at, column))
        }
    }

    pub fn free(self, timeline: &mut Timeline) {
        let Self { layout, sets, pipelines, .. } = self;
        // A driver may give the next pipeline the same handle.
        (timeline.bound.program, timeline.bound.pipeline, timeline.bound.is_steady) = Default::default();
        // SAFETY: the GPU is done with them, and the layout may be null.
        timeline.discard(0, move |device, _| unsafe {
            pipelines.into_iter().for_each(|(_, pipeline)| device.destroy_pipeline(pipeline, None));
            device.destroy_pipeline_layout(layout, None);
        });
        sets.into_iter().for_each(|sets| sets.free(timeline));
    }
}

impl Programs for Device {
    fn dialect(&self) -> Dialect {
        Dialect { version: 450, es: false }
    }

    fn defines(&self, question: &uniform_glsl::Question) -> bool {
        self.compiler.preprocess(question.stage, &prepare(&question.test(true))).is_ok()
    }

    fn link(
        &mut self,
        stages: &[(Stage, &str)],
        _: &[(String, u32)],
        pushed: &[&str],
        is_batch: bool,
    ) -> Result<Linked, NotLinked> {
        Program::link(self, stages, pushed, is_batch)
    }

    fn output_location(&mut self, program: usize, name: &str) -> Option<usize> {
        let output = self.programs[program].outputs.iter().find(|output| output.name == name && output.is_used)?;
        Some(output.locations.start as usize)
    }

    fn read_uniform(&mut self, program: usize, uniform: usize) -> Vec<u32> {
        let Home::Numbers { place: Place(room, word), columns, rows, length } = &self.programs[program].homes[uniform]
        else {
            return Vec::new();
        };
        (0..columns * length).flat_map(|column| room.read(word + 4 * column, *rows)).collect()
    }

    fn use_program(&mut self, program: usize) -> Result<()> {
        self.in_use = program;
        self.timeline.bound.is_steady = false;
        Ok(())
    }

    fn upload(&mut self, uniform: usize, first: usize, words: &[u32]) {
        self.programs[self.in_use].store(uniform, first, words);
    }

    fn bind_texture(&mut self, uniform: usize, element: usize, texture: Option<(usize, Sampling)>) -> Result<()> {
        let program = &mut self.programs[self.in_use];
        let Home::Samplers(slots) = &program.homes[uniform] else { return Ok(()) };
        let Some(slot) = slots[element] else { return Ok(()) };
        self.timeline.bound.is_steady &= std::mem::replace(&mut program.samplers[slot].texture, texture) == texture;
        let Some((id, sampling)) = texture else { return Ok(()) };
        self.resolve(id)?;
        if sampling.mipmaps.is_some() { self.update_mipmaps(id) } else { Ok(()) }
    }

    fn bind_buffer(&mut self, block: usize, buffer: usize, offset: usize, size: usize) {
        let slot = &mut self.programs[self.in_use].blocks[block];
        let old = slot.range.replace((buffer, offset, size));
        // A uniform buffer's place is looked at before every draw. Another buffer may need a barrier.
        self.timeline.bound.is_steady &= !slot.is_storage && old.is_some_and(|(old, ..)| old == buffer);
    }

    fn lookups(&self) -> u64 {
        0
    }
}
