//! Brings a block's buffer on one context up to date.

use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering},
};

use crate::{
    backend::{Backend, BufferRange, Limits},
    error::{Error, Result},
    gpu::{BlockState, FOREIGN_OBJECT, Stats},
    resource::{BufferId, BufferKind, BufferRecord, Handle, Owner},
    shader::bindings::BlockNode,
    sync::lock,
    uniform::{BufferCopy, Layout, Published, SharedBytes, update_copy},
};

/// Uploads what has changed since any shader on this context last did so, and returns what `node` must be bound to.
pub(in crate::shader) fn update_buffer(
    block: &SharedBytes,
    node: &BlockNode,
    backend: &mut dyn Backend,
    owner: &Arc<Owner>,
    stats: &mut Stats,
) -> Result<BlockState> {
    let Published { bytes, fields, invalid, copies } = &mut *lock(&block.published);
    let version = block.version.load(Ordering::Acquire);
    if let Some(invalid) = invalid {
        return Err(invalid.clone().into());
    }
    let value_size = fields.last().map_or(0, |span| span.end);
    if !node.is_unsized && value_size > node.size {
        let reason = format!("holds {value_size} bytes, but its GLSL block has {}; its `Vec` is too long", node.size);
        return Err(Error::Value { field: node.label.clone(), reason });
    }
    check_block_size(&node.label, block.layout, value_size, backend.limits())?;

    let (copy, buffer) = find_or_create_copy(copies, block, backend, owner)?;
    let needed = bytes.len().max(node.size).max(1).next_multiple_of(16);
    if copy.version != version || copy.size < needed {
        // The bytes are padded with zeros for the upload. Where a `Vec` has shrunk, the buffer must be zero again.
        let unpadded_length = bytes.len();
        bytes.resize(needed.max(copy.used), 0);
        let mut writer = BufferWriter { backend, stats, buffer, bytes };
        let written = match block.layout {
            Layout::Std140 => writer.update_uniform_block(copy),
            Layout::Std430 => writer.update_storage_block(copy),
        };
        bytes.truncate(unpadded_length);
        written?;
        copy.version = version;
        // A uniform block is compared whole with what was last sent, so it is always padded to the buffer's length.
        copy.used = if block.layout == Layout::Std140 { copy.size } else { needed };
    }
    // An unsized array takes its length from the bound range. OpenGL cannot bind an empty one.
    let size = if node.is_unsized { value_size.max(1) } else { node.size.next_multiple_of(16) };
    Ok(BlockState { version, range: BufferRange { buffer, offset: 0, size } })
}

/// What `node` must be bound to in order to read a `Buffer`, which is always up to date.
pub(in crate::shader) fn buffer_range(
    record: &BufferRecord,
    node: &BlockNode,
    limits: &Limits,
    owner: &Arc<Owner>,
) -> Result<BufferRange> {
    let fault = |reason: String| Err(Error::Value { field: node.label.clone(), reason });
    let Some(buffer) = record.handle.id_in(owner) else { return fault(FOREIGN_OBJECT.into()) };
    if record.kind != BufferKind::Storage {
        return fault("feeds a storage block, so make it with `Buffer::storage`".into());
    }
    let size = record.size();
    if record.capacity() == 0 || (!node.is_unsized && size < node.size) {
        let needed = node.size / record.stride.max(1);
        return fault(format!("has {} elements, but its GLSL array has {needed}", record.len()));
    }
    check_block_size(&node.label, Layout::Std430, size, limits)?;
    Ok(BufferRange { buffer, offset: 0, size: size.max(1) })
}

/// Refuses a block of `size` bytes that the device cannot hold. `label` names the block in the error.
pub(in crate::shader) fn check_block_size(label: &str, layout: Layout, size: usize, limits: &Limits) -> Result<()> {
    let limit = match layout {
        Layout::Std140 => limits.uniform_block_size,
        Layout::Std430 => limits.storage_block_size,
    };
    if limit == 0 {
        return Err(Error::Unsupported(format!("{label} is a storage block, which needs OpenGL 4.3 or GLES 3.1")));
    }
    Error::check_limit(format_args!("the size in bytes of the block {label}"), size, limit)
}

/// The block's copy on the context of `owner`, and the id of its buffer.
fn find_or_create_copy<'a>(
    copies: &'a mut Vec<BufferCopy>,
    block: &SharedBytes,
    backend: &mut dyn Backend,
    owner: &Arc<Owner>,
) -> Result<(&'a mut BufferCopy, BufferId)> {
    copies.retain(|copy| !copy.buffer.is_orphan());
    let known = copies.iter().enumerate().find_map(|(index, copy)| Some((index, copy.buffer.id_in(owner)?)));
    if let Some((index, buffer)) = known {
        return Ok((&mut copies[index], buffer));
    }
    let kind = if block.layout == Layout::Std140 { BufferKind::Uniform } else { BufferKind::Storage };
    let buffer = backend.create_buffer(kind, block.name)?;
    let index = copies.len();
    copies.push(BufferCopy::new(Handle::new(owner, buffer)));
    Ok((&mut copies[index], buffer))
}

struct BufferWriter<'a> {
    backend: &'a mut dyn Backend,
    stats: &'a mut Stats,
    buffer: BufferId,
    /// The block's bytes, followed by the zeros that the buffer must hold after them.
    bytes: &'a [u8],
}

impl BufferWriter<'_> {
    fn update_uniform_block(&mut self, copy: &mut BufferCopy) -> Result<()> {
        if copy.size != self.bytes.len() {
            self.fill(copy, self.bytes)?;
            self.bytes.clone_into(&mut copy.sent);
            return Ok(());
        }
        let Some(changed) = update_copy(&mut copy.sent, self.bytes) else {
            self.stats.skips += 1;
            return Ok(());
        };
        let written = self.write(changed.start / 4 * 4..changed.end.next_multiple_of(4));
        if written.is_err() {
            // The buffer does not hold what `sent` now says, so the next try sends all of it.
            copy.sent.clear();
        }
        written
    }

    /// Shaders write to this buffer too. So the dirty spans are sent whatever they hold, and the rest is left alone.
    fn update_storage_block(&mut self, copy: &mut BufferCopy) -> Result<()> {
        let length = self.bytes.len();
        if copy.size < length {
            self.grow_storage_block(copy)?;
        }
        for span in copy.dirty.iter().filter(|span| span.start < length) {
            self.write(span.start..span.end.min(length))?;
        }
        copy.dirty.clear();
        Ok(())
    }

    fn grow_storage_block(&mut self, copy: &mut BufferCopy) -> Result<()> {
        // Growing may wait for the GPU, so the buffer gets room to spare.
        let new_size = self.bytes.len().max(copy.size / 2 * 3);
        let is_all_dirty = copy.dirty.iter().next().is_some_and(|span| span.start == 0 && span.end >= self.bytes.len());
        if copy.size == 0 || is_all_dirty {
            // Nothing that a shader wrote has to be kept.
            let mut padded = self.bytes.to_vec();
            padded.resize(new_size, 0);
            self.fill(copy, &padded)?;
            copy.dirty.clear();
        } else {
            self.backend.grow_buffer(self.buffer, copy.size, new_size)?;
            copy.size = new_size;
        }
        Ok(())
    }

    fn fill(&mut self, copy: &mut BufferCopy, bytes: &[u8]) -> Result<()> {
        self.stats.count_upload(bytes.len());
        self.backend.fill_buffer(self.buffer, bytes)?;
        copy.size = bytes.len();
        Ok(())
    }

    fn write(&mut self, span: Range<usize>) -> Result<()> {
        self.stats.count_upload(span.len());
        self.backend.write_buffer(self.buffer, span.start, &self.bytes[span])
    }
}
