//! Lets a batch read its objects from a storage block.
//!
//! NVIDIA's GPUs take three times as long to read a uniform block at an index that differs between instances. The block is
//! ours alone and is only read, so it needs no barrier, and it stays clear of the host's storage bindings.

use glow::{HasContext, SHADER_STORAGE_BUFFER};

use super::{
    capabilities::Driver,
    device::{Device, Functions},
    state_item::StateItem,
};
use crate::{
    backend::{ActiveBlock, BlockIndex, BufferRange, Limits, Linked},
    source::{OBJECTS, Stage, name_in_glsl},
};

/// With fewer binding points than this, the host may well use the last one.
const FEWEST_BINDINGS: usize = 32;

/// The binding point that is kept for a batch's objects, if the context can read them from a storage block.
pub(super) fn object_binding(gl: &Functions, limits: &Limits) -> Option<u32> {
    // Only OpenGL 4.4 and later have this function, and those have storage blocks.
    gl.extras.bind_buffers_range?;
    let driver = Driver(gl);
    let bindings = driver.integer(glow::MAX_SHADER_STORAGE_BUFFER_BINDINGS);
    let alignment = driver.integer(glow::SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT);
    let is_possible = bindings >= FEWEST_BINDINGS
        && limits.block_alignment.is_multiple_of(alignment)
        && Stage::ALL.iter().all(|&stage| limits.stage(stage).storage_blocks > 0);
    is_possible.then(|| bindings as u32 - 1)
}

impl Device {
    /// Adds the storage block of objects to a batch's program that has just linked, if it has one.
    pub fn find_object_storage(&mut self, linked: &mut Linked, prefix: &str) {
        let Some(binding) = self.object_binding else { return };
        let program = &mut self.programs[linked.id];
        let name = name_in_glsl(prefix, OBJECTS);
        // SAFETY: the context is current and has storage blocks, and the program is linked.
        unsafe {
            let Some(index) = self.gl.get_shader_storage_block_index(program.raw, &name) else { return };
            self.gl.shader_storage_block_binding(program.raw, index, binding);
        }
        program.object_storage = Some(BlockIndex(linked.blocks.len()));
        program.block_bindings.push(Some(binding));
        linked.blocks.push(ActiveBlock { name, size: None });
    }

    /// Binds objects to the block that [`find_object_storage`](Self::find_object_storage) found.
    ///
    /// Unlike `glBindBufferRange`, this call leaves the host's buffer bound to `GL_SHADER_STORAGE_BUFFER` itself.
    pub fn bind_object_storage(&mut self, binding: u32, range: BufferRange) {
        let Some(bind_buffers_range) = self.gl.extras.bind_buffers_range else { return };
        self.state.take_over(StateItem::Range(SHADER_STORAGE_BUFFER, binding, None, 0, 0));
        let name = name_of(self.buffers[range.buffer].raw);
        let [offset, size] = [range.offset, range.size].map(usize::cast_signed);
        // SAFETY: the context is current and has the function, and each list has the one element that is counted.
        unsafe { bind_buffers_range(SHADER_STORAGE_BUFFER, binding, 1, &name, &offset, &size) };
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn name_of(buffer: glow::Buffer) -> u32 {
    buffer.0.get()
}

#[cfg(target_arch = "wasm32")]
fn name_of(_: glow::Buffer) -> u32 {
    unreachable!("WebGL has no storage blocks")
}
