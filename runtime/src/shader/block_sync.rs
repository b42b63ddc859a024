//! Brings a block's buffer on one context up to date.

use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering},
};

use super::{link::check_block_size, plan::BlockNode};
use crate::{
    backend::{Backend, BufferKind},
    error::{Error, Result},
    gpu::{BlockSlot, Stats},
    resource::{Handle, Object, Owner},
    sync::lock,
    uniform::{BufferCopy, Layout, Published, SharedBytes, update_copy},
};

/// Uploads what changed since any shader on this context last did, and returns what `node` must be bound to.
pub(super) fn sync(
    shared: &SharedBytes,
    node: &BlockNode,
    backend: &mut dyn Backend,
    owner: &Arc<Owner>,
    stats: &mut Stats,
) -> Result<BlockSlot> {
    let Published { bytes, fields, invalid, copies } = &mut *lock(&shared.published);
    let version = shared.version.load(Ordering::Acquire);
    let used = fields.last().map_or(0, |span| span.end);
    if let Some((field, reason)) = invalid.clone() {
        return Err(Error::Value { field, reason });
    }
    if !node.is_unsized && used > node.size {
        let reason = format!("holds {used} bytes, but its GLSL block has {}; its `Vec` is too long", node.size);
        return Err(Error::Value { field: node.label.clone(), reason });
    }
    check_block_size(&node.label, shared.layout, used, backend.limits())?;

    copies.retain(|copy| !copy.buffer.is_orphan());
    let known = copies.iter().enumerate().find_map(|(index, copy)| Some((index, copy.buffer.id_in(owner)?)));
    let (index, buffer) = match known {
        Some(known) => known,
        None => {
            let kind = if shared.layout == Layout::Std140 { BufferKind::Uniform } else { BufferKind::Storage };
            let id = backend.create_buffer(kind)?;
            copies.push(BufferCopy {
                buffer: Handle::new(owner, Object::Buffer(id)),
                version: 0,
                size: 0,
                used: 0,
                sent: Vec::new(),
                dirty: Vec::new(),
            });
            (copies.len() - 1, id)
        }
    };
    let copy = &mut copies[index];
    let needed = bytes.len().max(node.size).max(1).next_multiple_of(16);
    if copy.version != version || copy.size < needed {
        // Past a `Vec` that shrank, the buffer must be zero again.
        let length = bytes.len();
        bytes.resize(needed.max(copy.used), 0);
        let mut upload = Upload { backend, stats, buffer, bytes };
        let result = match shared.layout {
            Layout::Std140 => upload.uniform_block(copy),
            Layout::Std430 => upload.storage_block(copy),
        };
        bytes.truncate(length);
        result?;
        copy.version = version;
        // A uniform block is compared whole with what it last sent.
        copy.used = if shared.layout == Layout::Std140 { copy.size } else { needed };
    }
    // An unsized array is as long as the binding allows, and GL cannot bind nothing.
    Ok(BlockSlot { version, buffer, size: if node.is_unsized { used.max(1) } else { node.size.next_multiple_of(16) } })
}

struct Upload<'a> {
    backend: &'a mut dyn Backend,
    stats: &'a mut Stats,
    buffer: usize,
    /// With the zeros after them that must be sent too.
    bytes: &'a [u8],
}

impl Upload<'_> {
    fn uniform_block(&mut self, copy: &mut BufferCopy) -> Result<()> {
        if copy.size != self.bytes.len() {
            self.fill(copy, self.bytes)?;
            self.bytes.clone_into(&mut copy.sent);
        } else if let Some(span) = update_copy(&mut copy.sent, self.bytes) {
            self.write(span.start / 4 * 4..span.end.next_multiple_of(4))?;
        } else {
            self.stats.skips += 1;
        }
        Ok(())
    }

    /// Shaders write here too, so the dirty spans are sent, whatever they hold, and the rest is left alone.
    fn storage_block(&mut self, copy: &mut BufferCopy) -> Result<()> {
        let length = self.bytes.len();
        if copy.size < length {
            // Growing may wait for the GPU, so it leaves room.
            let roomy = length.max(copy.size / 2 * 3);
            if copy.size == 0 || copy.dirty.first().is_some_and(|span| span.start == 0 && span.end >= length) {
                let mut padded = self.bytes.to_vec();
                padded.resize(roomy, 0);
                self.fill(copy, &padded)?;
                copy.dirty.clear();
            } else {
                self.backend.grow_buffer(self.buffer, copy.size, roomy)?;
                copy.size = roomy;
            }
        }
        for span in copy.dirty.iter().filter(|span| span.start < length) {
            self.write(span.start..span.end.min(length))?;
        }
        copy.dirty.clear();
        Ok(())
    }

    fn fill(&mut self, copy: &mut BufferCopy, bytes: &[u8]) -> Result<()> {
        self.stats.count_upload(bytes.len());
        self.backend.fill_buffer(self.buffer, bytes).map(|()| copy.size = bytes.len())
    }

    fn write(&mut self, span: Range<usize>) -> Result<()> {
        self.stats.count_upload(span.len());
        self.backend.write_buffer(self.buffer, span.start, &self.bytes[span])
    }
}
