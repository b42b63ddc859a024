//! Gives the command buffer a program's textures, blocks and values.

use ash::vk;

use super::{
    buffers::Buffer,
    descriptors::Descriptor,
    device::Device,
    image::Use,
    program::{BlockSlot, Program, RESOURCES, SamplerSlot, UNIFORMS},
    ring::Slice,
};
use crate::{
    error::{Error, Result},
    resource::{Sampled, Sampling},
};

impl Program {
    #[inline]
    pub fn bind_point(&self) -> vk::PipelineBindPoint {
        let is_compute = self.stages == vk::ShaderStageFlags::COMPUTE;
        if is_compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS }
    }
}

impl Device {
    /// Records the barriers that the program's images and buffers need, and notes their descriptors.
    pub fn prepare_resources(&mut self, id: usize, target: Option<usize>) -> Result<()> {
        for index in 0..self.programs[id].samplers.len() {
            let SamplerSlot { ty, descriptor, texture } = self.programs[id].samplers[index];
            let (texture, sampling) = match (texture, ty) {
                (Some(texture), _) => texture,
                (None, Some(ty)) => (self.black(ty)?, Sampling::NEAREST),
                (None, None) => return Err(unfed()),
            };
            if target.is_some_and(|target| self.targets[target].attachments.contains(&texture)) {
                return Err(Error::Usage("a sampler reads the target that is being drawn to".into()));
            }
            let sampler = self.sampler_object(texture, sampling, ty.is_some_and(|ty| ty.1 == Sampled::Shadow))?;
            let image = &mut self.textures[texture].image;
            image.prepare(&mut self.timeline, Use::READ)?;
            let (view, serial) = (image.view(self.timeline.device(), false)?, image.serial);
            self.programs[id].sets[RESOURCES]
                .want(descriptor, Descriptor { serial, view, sampler, ..Descriptor::default() });
        }

        let program = &mut self.programs[id];
        for &BlockSlot { is_storage, descriptor, range } in &program.blocks {
            let (buffer, _, size) = range.ok_or_else(unfed)?;
            let Buffer::Resident(resident) = &mut self.buffers[buffer] else { continue };
            let stored = if program.writes_storage { Use::STORE } else { Use::READ };
            resident.prepare(&mut self.timeline, if is_storage { stored } else { Use::UNIFORMS })?;
            if is_storage {
                assert!(size <= resident.buffer.size, "the GPU would read past the buffer");
                let (serial, buffer, range) = (resident.buffer.serial, resident.buffer.raw, size as u64);
                program.sets[RESOURCES].want(descriptor, Descriptor { serial, buffer, range, ..Descriptor::default() });
            }
        }
        Ok(())
    }

    /// Binds the set that [`prepare_resources`](Self::prepare_resources) described, if it changed or `is_new`.
    pub fn send_resources(&mut self, id: usize, is_new: bool) -> Result<()> {
        let (program, timeline) = (&mut self.programs[id], &self.timeline);
        if program.sets[RESOURCES].descriptors() > 0
            && let (set, changed) = program.sets[RESOURCES].get(timeline)?
            && (changed || is_new)
        {
            let (commands, point) = (timeline.functions.buffer.get(), program.bind_point());
            // SAFETY: recording, and the set has this layout.
            unsafe {
                timeline.device().cmd_bind_descriptor_sets(
                    commands,
                    point,
                    program.layout,
                    RESOURCES as u32,
                    &[set],
                    &[],
                )
            };
        }
        Ok(())
    }

    /// Copies to the ring what changed, binds it, and pushes the constants. With `is_new`, even if none changed.
    #[inline(always)]
    pub fn send_values(&mut self, id: usize, is_new: bool) -> Result<()> {
        // If this fails halfway, what the command buffer holds is unknown.
        self.try_send_values(id, is_new)
            .inspect_err(|_| (self.timeline.bound.program, self.timeline.bound.is_steady) = (None, false))
    }

    #[inline(always)]
    fn try_send_values(&mut self, id: usize, is_new: bool) -> Result<()> {
        let Self { programs, timeline, buffers, .. } = self;
        let program = &mut programs[id];
        let (commands, point, mut moved) = (timeline.functions.buffer.get(), program.bind_point(), is_new);
        let mut point_at = |descriptor: usize, Slice { buffer, serial, offset, .. }, size: usize| {
            moved |= std::mem::replace(&mut program.offsets[descriptor], offset) != offset;
            program.sets[UNIFORMS]
                .want(descriptor, Descriptor { serial, buffer, range: size as u64, ..Descriptor::default() });
        };
        if program.loose.size() > 0 {
            if program.loose.take_changed() || program.loose_copy.frame != timeline.frame {
                program.loose_copy.frame = 0;
                // SAFETY: the bytes are only copied.
                program.loose_copy = timeline.stage(unsafe { program.loose.bytes() })?;
            }
            point_at(0, program.loose_copy, program.loose.size());
        }
        for block in program.blocks.iter().filter(|block| !block.is_storage) {
            let (buffer, offset, size) = block.range.ok_or_else(unfed)?;
            let (start, held) = match &mut buffers[buffer] {
                Buffer::Ringed(ringed) => (ringed.slice(timeline)?, ringed.bytes.len()),
                Buffer::Resident(resident) => {
                    let (serial, buffer) = (resident.buffer.serial, resident.buffer.raw);
                    (Slice { serial, buffer, ..Slice::default() }, resident.buffer.size)
                }
            };
            assert!(offset + size <= held, "the GPU would read past the buffer");
            point_at(block.descriptor, Slice { offset: start.offset + offset as u32, ..start }, size);
        }

        // SAFETY: recording. The set has this layout and one offset for each descriptor, and the constants fill its range.
        unsafe {
            if !program.offsets.is_empty()
                && let (set, changed) = program.sets[UNIFORMS].get(timeline)?
                && (changed || moved)
            {
                timeline.device().cmd_bind_descriptor_sets(
                    commands,
                    point,
                    program.layout,
                    UNIFORMS as u32,
                    &[set],
                    &program.offsets,
                );
            }
            if program.pushed.size() > 0 && (program.pushed.take_changed() || is_new) {
                let constants = program.pushed.bytes();
                timeline.device().cmd_push_constants(commands, program.layout, program.stages, 0, constants);
            }
        }
        Ok(())
    }
}

#[cold]
fn unfed() -> Error {
    Error::Usage("the shader reads something that was never given to it".into())
}
