//! Binding a program's textures, blocks and values in the command buffer.
//!
//! A program has two descriptor sets. `UNIFORMS` holds its uniform buffers, all with dynamic offsets, so new values in the
//! ring need only new offsets. `RESOURCES` holds its textures and storage blocks, which change less often.

use super::{
    buffers::Buffer,
    descriptors::Descriptor,
    device::Device,
    program::{Program, RESOURCES, UNIFORMS},
    ring::Slice,
    timeline::Timeline,
    usage::Use,
};
use crate::{
    error::{Error, Result},
    resource::{ProgramId, SamplerKey, TargetId},
};

impl Device {
    /// Records the barriers that the program's images and buffers need, and notes the descriptors of its resources.
    pub fn prepare_resources(&mut self, id: ProgramId, target: Option<TargetId>) -> Result<()> {
        let program = &mut self.programs[id];
        let attachments = target.map_or(&[][..], |target| self.targets[target].attachments());
        for slot in &program.samplers {
            let (ty, binding) = slot.ty.zip(slot.texture).ok_or_else(unbound)?;
            // After `bind`, the caller cannot know the target, and sampling it would be undefined behaviour.
            if attachments.iter().any(|view| view.lies_in(binding.texture, binding.levels)) {
                return Err(Error::Usage("a sampler reads the target that is being drawn to".into()));
            }
            let texture = &mut self.textures[binding.texture];
            let next = if ty.is_image() { Use::SHADER_WRITE } else { Use::SHADER_READ };
            let descriptor = if let Some(buffer) = &mut texture.buffer {
                buffer.prepare(&mut self.timeline, next)?;
                buffer.descriptor()
            } else if ty.is_image() {
                texture.image.prepare_levels(&mut self.timeline, binding.levels, next)?;
                let view = texture.image.storage_view(self.timeline.device(), binding.levels.first, binding.layer)?;
                Descriptor::Image { serial: texture.image.serial(), view }
            } else {
                let key = SamplerKey::new(binding.state, ty, texture.can_filter(), self.capabilities.limits.anisotropy);
                let sampler = self.samplers.get(self.timeline.device(), key)?;
                texture.image.prepare_levels(&mut self.timeline, binding.levels, next)?;
                let view = texture.image.sampled_view(self.timeline.device(), binding.levels)?;
                Descriptor::Texture { serial: texture.image.serial(), view, sampler }
            };
            program.sets[RESOURCES].set(slot.descriptor, descriptor);
        }

        let storage_use = if program.writes_storage { Use::SHADER_WRITE } else { Use::BUFFER_READ };
        for block in &program.blocks {
            let range = block.range.ok_or_else(unbound)?;
            // What the ring holds was written by the CPU, and needs no barrier.
            let Buffer::Resident(resident) = &mut self.buffers[range.buffer] else { continue };
            resident.prepare(&mut self.timeline, if block.is_storage { storage_use } else { Use::BUFFER_READ })?;
            if block.is_storage {
                let buffer = resident.buffer();
                assert!(range.size <= buffer.size, "the GPU would read past the buffer");
                let descriptor = Descriptor::Buffer { serial: buffer.serial, buffer: buffer.raw, size: range.size };
                program.sets[RESOURCES].set(block.descriptor, descriptor);
            }
        }
        Ok(())
    }

    /// Binds the set that [`prepare_resources`](Self::prepare_resources) described, if it has changed or `must_rebind`.
    pub fn bind_resources(&mut self, id: ProgramId, must_rebind: bool) -> Result<()> {
        let program = &mut self.programs[id];
        if program.sets[RESOURCES].descriptors() == 0 {
            return Ok(());
        }
        let found = program.sets[RESOURCES].find_or_write(&self.timeline)?;
        if found.may_differ || must_rebind {
            let device = self.timeline.device();
            let commands = self.timeline.current_commands();
            let bind_point = program.bind_point();
            let layout = program.layout;
            // SAFETY: the buffer is recording, and the set has this layout.
            unsafe {
                device.cmd_bind_descriptor_sets(commands, bind_point, layout, RESOURCES as u32, &[found.set], &[])
            };
        }
        Ok(())
    }

    /// [`bind_uniforms`](Self::bind_uniforms) for the program in use, when all is bound for a draw like the last.
    #[inline(always)]
    pub fn bind_changed_uniforms(&mut self) -> Result<()> {
        let is_bound = self.programs[self.program_in_use].try_bind_changed_uniforms(&mut self.timeline);
        if is_bound { Ok(()) } else { self.bind_uniforms(self.program_in_use, false) }
    }

    /// Copies the uniforms that changed to the ring, binds them, and pushes the constants that changed.
    /// With `must_rebind`, it binds and pushes even if none did.
    #[inline(never)]
    pub fn bind_uniforms(&mut self, id: ProgramId, must_rebind: bool) -> Result<()> {
        let result = self.try_bind_uniforms(id, must_rebind);
        if result.is_err() {
            // It stopped halfway, so what the command buffer has is unknown.
            self.timeline.bound.forget_program();
        }
        result
    }

    fn try_bind_uniforms(&mut self, id: ProgramId, must_rebind: bool) -> Result<()> {
        let Self { programs, timeline, buffers, .. } = self;
        let program = &mut programs[id];
        let mut has_moved = false;
        let mut point_at = |index: usize, slice: Slice, size: usize| {
            has_moved |= program.offsets[index] != slice.offset;
            program.offsets[index] = slice.offset;
            program.sets[UNIFORMS].set(index, Descriptor::Buffer { serial: slice.serial, buffer: slice.buffer, size });
        };
        if program.loose.size() > 0 {
            let has_changed = program.loose.take_changed();
            if has_changed || program.loose_copy.frame != timeline.frame() {
                // If staging fails, the next draw must not take the old copy for current.
                program.loose_copy.frame = 0;
                // SAFETY: staging only copies the bytes.
                program.loose_copy = timeline.stage(unsafe { program.loose.bytes() })?;
            }
            point_at(0, program.loose_copy, program.loose.size());
        }
        for block in program.blocks.iter().filter(|block| !block.is_storage) {
            let range = block.range.ok_or_else(unbound)?;
            point_at(block.descriptor, buffers[range.buffer].locate(timeline, range)?, range.size);
        }
        program.has_moved_blocks = false;

        if !program.offsets.is_empty() {
            let found = program.sets[UNIFORMS].find_or_write(timeline)?;
            if found.may_differ || has_moved || must_rebind {
                program.record_uniform_set(timeline);
            }
        }
        let has_changed = program.pushed.take_changed();
        if has_changed || (must_rebind && program.pushed.size() > 0) {
            program.record_push(timeline);
        }
        Ok(())
    }
}

impl Program {
    /// The usual case of [`Device::bind_changed_uniforms`]: no block has moved, and the loose uniforms fit in the same chunk
    /// of the ring as before, so only their offset is new. In any other, it does nothing and returns false.
    #[inline(always)]
    pub fn try_bind_changed_uniforms(&mut self, timeline: &mut Timeline) -> bool {
        if self.has_moved_blocks {
            return false;
        }
        if self.loose.has_changed() {
            // SAFETY: staging only copies the bytes.
            let Some(offset) = timeline.stage_beside(self.loose_copy, unsafe { self.loose.bytes() }) else {
                return false;
            };
            self.loose.take_changed();
            self.loose_copy.offset = offset;
            self.offsets[0] = offset;
            self.record_uniform_set(timeline);
        }
        if self.pushed.has_changed() {
            self.pushed.take_changed();
            self.record_push(timeline);
        }
        true
    }

    /// Binds the set of uniform buffers that was last found in this frame, with the present offsets.
    #[inline(always)]
    fn record_uniform_set(&self, timeline: &Timeline) {
        let commands = timeline.current_commands();
        let sets = &[self.sets[UNIFORMS].last_found()];
        let Self { layout, offsets, .. } = self;
        // SAFETY: the buffer is recording, the set has this layout, and there is one offset for each descriptor.
        unsafe {
            timeline.device().cmd_bind_descriptor_sets(
                commands,
                self.bind_point(),
                *layout,
                UNIFORMS as u32,
                sets,
                offsets,
            )
        };
    }

    #[inline(always)]
    fn record_push(&self, timeline: &Timeline) {
        let commands = timeline.current_commands();
        // SAFETY: the buffer is recording, the constants fill the layout's range, and they are only copied.
        unsafe { timeline.device().cmd_push_constants(commands, self.layout, self.stages, 0, self.pushed.bytes()) };
    }
}

#[cold]
fn unbound() -> Error {
    Error::Usage("the shader reads something that was never given to it".into())
}
