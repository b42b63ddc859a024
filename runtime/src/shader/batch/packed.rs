//! The objects' words as the buffer holds them, and which objects may differ from those.

use std::ops::Range;

use super::window::Initialized;
use crate::{
    backend::BufferKind,
    error::{Error, Result},
    gpu::Context,
    resource::{Handle, Object},
    uniform::{
        FieldMask, Keys, Uniforms, UnpaddedWriter, object_stride,
        validate::{has_rule, validate},
    },
};

/// Changed objects with at most this many words between them go up together, since a call costs more than those.
const GAP: usize = 256;

#[derive(Default)]
pub(super) struct Packed {
    /// The whole buffer. A block may start at the last object, and must be bound whole, so that much room follows it.
    words: Vec<u32>,
    keys: Keys,
    queued: Queued,
    buffer: Option<Handle>,
    /// Whether the buffer holds `words`. It is false in between, in case of an error or a panic.
    is_sent: bool,
}

/// The objects to pack again: all from `first` on, and a bit for each before it.
#[derive(Default)]
struct Queued {
    first: usize,
    bits: Vec<u64>,
}

impl Queued {
    /// Calls `each` with their indices, in order.
    #[inline(always)]
    fn try_for_each(&self, len: usize, mut each: impl FnMut(Range<usize>) -> Result<()>) -> Result<()> {
        for (start, &(mut bits)) in (0..self.first).step_by(64).zip(&self.bits) {
            while bits != 0 {
                let index = start + bits.trailing_zeros() as usize;
                each(index..(index + 1).min(self.first))?;
                bits &= bits - 1;
            }
        }
        each(self.first..len)
    }
}

impl Packed {
    #[inline]
    pub fn touch(&mut self, index: usize) {
        if index < self.queued.first {
            self.queued.bits[index / 64] |= 1 << (index % 64);
        }
    }

    pub fn touch_from(&mut self, index: usize) {
        self.queued.first = self.queued.first.min(index);
    }

    /// Brings the buffer on this context up to date.
    pub fn upload<O: Uniforms>(
        &mut self,
        context: &mut Context,
        objects: &[O],
        block_size: usize,
        initialized: &[Initialized],
    ) -> Result<&Handle> {
        let ruled = FieldMask::of(O::SCHEMA.fields, has_rule);
        if ruled != FieldMask::EMPTY {
            self.queued.try_for_each(objects.len(), |mut indices| {
                indices.try_for_each(|index| validate(&objects[index], ruled).map_err(|fault| refusal(index, fault)))
            })?;
        }

        let mut is_sent = std::mem::take(&mut self.is_sent);
        let needed = objects.len() * object_stride(O::SCHEMA) * 4 + block_size / 4;
        Error::check_limit("the size in bytes of a batch", needed * 4, i32::MAX as usize)?;
        if self.words.len() < needed {
            let roomy = (self.words.len() / 8 * 12).min(i32::MAX as usize / 4);
            self.words.resize(needed.max(roomy), 0);
            is_sent = false;
        }
        let buffer = match self.buffer.as_ref().and_then(|buffer| buffer.id_in(&context.owner)) {
            Some(buffer) => buffer,
            None => {
                let buffer = context.backend.create_buffer(BufferKind::Objects)?;
                (self.buffer, is_sent) = (Some(context.handle(Object::Buffer(buffer))), false);
                buffer
            }
        };

        let Context { backend, stats, .. } = context;
        stats.skips += self.pack(objects, initialized, &mut |first, words| {
            if !is_sent || words.is_empty() {
                return Ok(());
            }
            backend.write_buffer(buffer, first * 4, bytemuck::cast_slice(words))?;
            stats.count_upload(size_of_val(words));
            Ok(())
        })?;
        if !is_sent {
            backend.fill_buffer(buffer, bytemuck::cast_slice(&self.words))?;
            stats.count_upload(size_of_val(&self.words[..]));
        }
        self.queued.bits.clear();
        self.queued.bits.resize(objects.len().div_ceil(64), 0);
        (self.queued.first, self.is_sent) = (objects.len(), true);
        Ok(self.buffer.as_ref().expect("it was found or made above"))
    }

    /// Packs the queued objects, gives `send` each span that changed with its first word, and counts the unchanged.
    fn pack<O: Uniforms>(
        &mut self,
        objects: &[O],
        initialized: &[Initialized],
        send: &mut dyn FnMut(usize, &[u32]) -> Result<()>,
    ) -> Result<u64> {
        let Self { words, keys, queued, .. } = self;
        let (mut span, mut unchanged) = (0..0, 0);
        queued.try_for_each(objects.len(), |indices| {
            for index in indices {
                let stride = const { object_stride(O::SCHEMA) * 4 };
                let (start, mut refused) = (index * stride, None);
                let mut tight = UnpaddedWriter::new(&mut words[start..][..stride], start, keys, |word| {
                    refused = refused.or(initialized.iter().find(|field| field.words.contains(&word)))
                });
                objects[index].visit_fields(&mut tight);
                if !tight.changed {
                    unchanged += 1;
                } else if span.is_empty() || start > span.end + GAP {
                    send(span.start, &words[span.clone()])?;
                    span = start..start + stride;
                } else {
                    span.end = start + stride;
                }
                if let Some(field) = refused {
                    let reason = "is `None`, which stands for its GLSL initializer, and a batch cannot read that";
                    return Err(refusal(index, (field.label.clone(), reason.into())));
                }
            }
            Ok(())
        })?;
        send(span.start, &words[span]).map(|()| unchanged)
    }
}

#[cold]
fn refusal(index: usize, (field, reason): (String, String)) -> Error {
    Error::Value { field: format!("{field} of object {index}"), reason }
}
