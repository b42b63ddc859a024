//! Brings a block's buffer on one context up to date.

use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering},
};

use super::{link::check_block_size, plan::BlockNode};
use crate::{
    Error, Result, Stats,
    backend::{Backend, BlockSlot, BufferKind},
    uniform::{BufferCopy, Handle, Layout, Object, Owner, Published, SharedBytes, lock, update_copy},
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
    let used = fields.last().map_or(0, |(span, _)| span.end);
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
            Layout::Std430 => upload.storage_block(copy, fields),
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

    /// Shaders write here too, so a field is sent if it was set, whatever its value, and is otherwise left alone.
    fn storage_block(&mut self, copy: &mut BufferCopy, fields: &[(Range<usize>, u64)]) -> Result<()> {
        let version = copy.version;
        // The last field takes the zeros after it along.
        let ends = fields.iter().skip(1).map(|(next, _)| next.start).chain([self.bytes.len()]);
        let spans = fields.iter().zip(ends).map(|((span, written), end)| (span.start..end, *written > version));
        if copy.size >= self.bytes.len() {
            return spans.filter(|(_, is_set)| *is_set).try_for_each(|(span, _)| self.write(span));
        }
        // Growing waits for the GPU, so it leaves room.
        let mut grown = vec![0; self.bytes.len().max(copy.size / 2 * 3)];
        if spans.clone().any(|(_, is_set)| !is_set) {
            self.backend.read_buffer(self.buffer, &mut grown[..copy.size])?;
        }
        spans
            .filter(|(_, is_set)| *is_set)
            .for_each(|(span, _)| grown[span.clone()].copy_from_slice(&self.bytes[span]));
        self.fill(copy, &grown)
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
