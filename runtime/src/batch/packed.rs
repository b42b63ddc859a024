//! The objects' words as their buffer holds them, and which objects may differ from those words.

use std::ops::Range;

use crate::{
    error::{Error, Result},
    gpu::Context,
    resource::{BufferId, BufferKind, Handle},
    shader::InitializedField,
    uniform::{
        FieldMask, Keys, Spans, Uniforms, UnpaddedWriter, object_stride,
        validate::{InvalidField, has_rule, validate},
    },
};

/// Changed objects with at most this many words between them are uploaded together, since a call costs more than those.
const GAP: usize = 256;
/// OpenGL takes a buffer's size as a signed 32-bit number.
const MOST_BYTES: usize = i32::MAX as usize;

pub(super) struct PackedObjects {
    /// The whole buffer. A block may start at the last object and must be bound whole, so a block's room follows that.
    words: Vec<u32>,
    keys: Keys,
    dirty: DirtyObjects,
    /// The spans of `words` that the last packing changed. It is a field only so that a frame need not allocate.
    changed: Spans,
    buffer: Option<Handle<BufferId>>,
    /// Whether the buffer holds `words`. It is false during an upload, so that it stays false after an error or a panic.
    is_buffer_current: bool,
}

/// The objects that must be packed again.
#[derive(Default)]
struct DirtyObjects {
    /// Every object from this index on is dirty.
    all_from: usize,
    /// One bit for each object before that.
    bits: Vec<u64>,
}

impl DirtyObjects {
    /// Calls `each` with the indices of the dirty ones among `count` objects, in order.
    #[inline(always)]
    fn try_for_each_range(&self, count: usize, mut each: impl FnMut(Range<usize>) -> Result<()>) -> Result<()> {
        for (first_index, &bits) in (0..self.all_from).step_by(64).zip(&self.bits) {
            let mut remaining = bits;
            while remaining != 0 {
                let index = first_index + remaining.trailing_zeros() as usize;
                if index < self.all_from {
                    each(index..index + 1)?;
                }
                // This clears the lowest bit that is set.
                remaining &= remaining - 1;
            }
        }
        each(self.all_from..count)
    }

    fn mark_all_clean(&mut self, count: usize) {
        self.bits.clear();
        self.bits.resize(count.div_ceil(64), 0);
        self.all_from = count;
    }
}

impl PackedObjects {
    pub fn new() -> Self {
        Self {
            words: Vec::new(),
            keys: Keys::default(),
            dirty: DirtyObjects::default(),
            changed: Spans::with_gap(GAP),
            buffer: None,
            is_buffer_current: false,
        }
    }

    #[inline]
    pub fn mark_dirty(&mut self, index: usize) {
        if index < self.dirty.all_from {
            self.dirty.bits[index / 64] |= 1 << (index % 64);
        }
    }

    pub fn mark_dirty_from(&mut self, index: usize) {
        self.dirty.all_from = self.dirty.all_from.min(index);
    }

    /// Checks the rules of the dirty objects. Their `check` functions are the user's code, so no context is in use here.
    pub fn check_rules<O: Uniforms>(&self, objects: &[O]) -> Result<()> {
        let fields_with_rules = FieldMask::of(O::SCHEMA.fields, has_rule);
        if fields_with_rules == FieldMask::EMPTY {
            return Ok(());
        }
        self.dirty.try_for_each_range(objects.len(), |indices| {
            for index in indices {
                validate(&objects[index], fields_with_rules).map_err(|invalid| invalid_object(index, invalid))?;
            }
            Ok(())
        })
    }

    /// Brings the buffer on this context up to date, and returns it.
    pub fn upload<O: Uniforms>(
        &mut self,
        context: &mut Context,
        objects: &[O],
        block_size: usize,
        initialized: &[InitializedField],
    ) -> Result<&Handle<BufferId>> {
        let mut can_patch_buffer = self.is_buffer_current;
        self.is_buffer_current = false;

        let needed_words = objects.len() * object_stride(O::SCHEMA) * 4 + block_size / 4;
        Error::check_limit("the size in bytes of a batch", needed_words * 4, MOST_BYTES)?;
        if self.words.len() < needed_words {
            // The buffer grows by half, in whole `vec4`s, so that a growing batch is seldom sent whole.
            let grown_words = (self.words.len() / 8 * 12).min(MOST_BYTES / 4);
            self.words.resize(needed_words.max(grown_words), 0);
            can_patch_buffer = false;
        }
        context.stats.skips += self.pack(objects, initialized)?;
        let changed_words: usize = self.changed.iter().map(|span| span.len()).sum();
        if changed_words > self.words.len() / 2 && context.backend.prefers_refills() {
            can_patch_buffer = false;
        }

        let buffer = match self.buffer.as_ref().and_then(|buffer| buffer.id_in(&context.owner)) {
            Some(buffer) => buffer,
            None => {
                let buffer = context.backend.create_buffer(BufferKind::Objects, O::SCHEMA.name)?;
                self.buffer = Some(context.own(buffer));
                can_patch_buffer = false;
                buffer
            }
        };
        if can_patch_buffer {
            for span in self.changed.iter() {
                context.backend.write_buffer(
                    buffer,
                    span.start * 4,
                    bytemuck::cast_slice(&self.words[span.clone()]),
                )?;
                context.stats.count_upload(span.len() * 4);
            }
        } else {
            context.backend.fill_buffer(buffer, bytemuck::cast_slice(&self.words))?;
            context.stats.count_upload(self.words.len() * 4);
        }
        self.dirty.mark_all_clean(objects.len());
        self.is_buffer_current = true;
        Ok(self.buffer.as_ref().expect("it was found or made above"))
    }

    /// Packs the dirty objects into `words`, notes the spans that changed, and returns how many objects did not.
    fn pack<O: Uniforms>(&mut self, objects: &[O], initialized: &[InitializedField]) -> Result<u64> {
        let Self { words, keys, dirty, changed, .. } = self;
        changed.clear();
        let mut unchanged = 0;
        dirty.try_for_each_range(objects.len(), |indices| {
            let stride = const { object_stride(O::SCHEMA) * 4 };
            // Neighbours that changed are noted as one span, which keeps the list of spans out of the usual iteration.
            let mut span = indices.start * stride..indices.start * stride;
            let mut remaining_words = &mut words[span.start..];
            for (index, object) in indices.clone().zip(&objects[indices]) {
                let start = index * stride;
                let output;
                (output, remaining_words) = remaining_words.split_at_mut(stride);
                let mut needs_initializer = None;
                let note_none = |word| {
                    let field = initialized.iter().find(|field| field.words.contains(&word));
                    needs_initializer = needs_initializer.or(field);
                };
                let mut writer = UnpaddedWriter::new(output, start, keys, note_none);
                object.visit_fields(&mut writer);
                if writer.changed {
                    span.end = start + stride;
                } else {
                    unchanged += 1;
                    if !span.is_empty() {
                        changed.push(span);
                    }
                    span = start + stride..start + stride;
                }
                if let Some(field) = needs_initializer {
                    let reason = "is `None`, which stands for its GLSL initializer, and a batch cannot read that";
                    return Err(invalid_object(
                        index,
                        InvalidField { label: field.label.clone(), reason: reason.into() },
                    ));
                }
            }
            if !span.is_empty() {
                changed.push(span);
            }
            Ok(())
        })?;
        Ok(unchanged)
    }
}

#[cold]
fn invalid_object(index: usize, invalid: InvalidField) -> Error {
    Error::Value { field: format!("{} of object {index}", invalid.label), reason: invalid.reason }
}
