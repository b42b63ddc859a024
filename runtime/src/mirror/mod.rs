//! Uploading only what changed, for a renderer that has SPIR-V, pipelines and buffers of its own.

mod check;

use std::marker::PhantomData;

pub use check::Binding;

use crate::{
    error::{Error, Result},
    spirv_reader::Declarations,
    uniform::{Layout, Spans, Uniforms},
};

/// Fewer unchanged words than a `vec4` has are not worth a second write.
const GAP: usize = 3;

/// What one buffer of yours holds of a `T`, so that you write only the bytes that changed. It needs no feature.
///
/// Keep one for each buffer: with three frames in flight, three clones.
#[derive(Debug)]
pub struct Mirror<T> {
    layout: Layout,
    /// The bytes that the buffer holds. It is empty while those are unknown.
    held: Vec<u8>,
    /// The bytes of the newest value. This and `changed` are kept only so that an update need not allocate.
    packed: Vec<u8>,
    changed: Spans,
    values: PhantomData<fn(&T)>,
}

impl<T: Uniforms> Mirror<T> {
    /// The mirror of a buffer that holds nothing yet.
    pub fn new(layout: Layout) -> Self {
        Self { layout, held: Vec::new(), packed: Vec::new(), changed: Spans::with_gap(GAP), values: PhantomData }
    }

    /// [`new`](Self::new), once `T` in `layout` is seen to be exactly the block that a module has at `binding`.
    pub fn checked(layout: Layout, spirv: &[u32], binding: Binding) -> Result<Self> {
        let module =
            Declarations::of_words(spirv).ok_or_else(|| Error::Usage("these words are not a SPIR-V module".into()))?;
        let faults = check::layout_faults(&module, binding, T::SCHEMA.fields, layout);
        if faults.is_empty() { Ok(Self::new(layout)) } else { Err(Error::Mismatch { name: T::SCHEMA.name, faults }) }
    }

    /// Calls `write` with the offset and the bytes of each span in which `value` differs from what the buffer holds.
    ///
    /// Both are multiples of four. The first time, and when a `Vec` has changed its length, the span is everything.
    pub fn update(&mut self, value: &T, mut write: impl FnMut(usize, &[u8])) {
        self.layout.write(value, &mut self.packed);
        // If `write` panics, what the buffer holds is unknown.
        let held = std::mem::take(&mut self.held);
        let new_words = self.packed.as_chunks::<4>().0;
        self.changed.compare(held.as_chunks().0, new_words);
        for span in self.changed.iter() {
            write(4 * span.start, new_words[span].as_flattened());
        }
        self.held = std::mem::replace(&mut self.packed, held);
    }

    /// Forgets what the buffer holds. Push constants need this in each new command buffer.
    pub fn reset(&mut self) {
        self.held.clear();
    }
}

impl<T> Clone for Mirror<T> {
    fn clone(&self) -> Self {
        Self {
            layout: self.layout,
            held: self.held.clone(),
            packed: Vec::new(),
            changed: Spans::with_gap(GAP),
            values: PhantomData,
        }
    }
}
