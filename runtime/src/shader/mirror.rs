//! The derive alone, for a renderer with SPIR-V and pipelines of its own.

use std::marker::PhantomData;

use crate::{
    error::{Error, Result},
    spirv_reader::{Binding, Module},
    uniform::{Layout, Uniforms},
};

/// What one buffer of yours holds of a `T`, so that you write only the bytes that changed. It needs no feature.
///
/// Keep one for each buffer: with three frames in flight, three clones.
#[derive(Debug)]
pub struct Mirror<T> {
    layout: Layout,
    held: Vec<u8>,
    packed: Vec<u8>,
    values: PhantomData<fn(&T)>,
}

impl<T: Uniforms> Mirror<T> {
    /// The mirror of a buffer that holds nothing yet.
    pub fn new(layout: Layout) -> Self {
        Self { layout, held: Vec::new(), packed: Vec::new(), values: PhantomData }
    }

    /// [`new`](Self::new), once `T` in `layout` is seen to be exactly the block that a module has at `binding`.
    pub fn checked(layout: Layout, spirv: &[u32], binding: Binding) -> Result<Self> {
        let module = Module::parse(spirv).ok_or_else(|| Error::Usage("these words are not a SPIR-V module".into()))?;
        let faults = module.layout_faults(binding, T::SCHEMA.fields, layout);
        if faults.is_empty() { Ok(Self::new(layout)) } else { Err(Error::Mismatch { name: T::SCHEMA.name, faults }) }
    }

    /// Calls `write` with the offset and the bytes of each span in which `value` differs from what the buffer holds.
    ///
    /// Both are multiples of four. The first time, and when a `Vec` has changed its length, the span is everything.
    pub fn update(&mut self, value: &T, mut write: impl FnMut(usize, &[u8])) {
        /// Fewer unchanged words than a `vec4` are not worth a second write.
        const GAP: usize = 4;
        self.layout.write(value, &mut self.packed);
        // If `write` panics, what the buffer holds is unknown.
        let held = std::mem::take(&mut self.held);
        let (old, new) = (held.as_chunks::<4>().0, self.packed.as_chunks::<4>().0);
        let mut changed = (0..new.len()).filter(|&word| old.len() != new.len() || old[word] != new[word]).peekable();
        while let Some(first) = changed.next() {
            let mut last = first;
            while let Some(next) = changed.next_if(|&next| next - last <= GAP) {
                last = next;
            }
            write(4 * first, new[first..=last].as_flattened());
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
        Self { layout: self.layout, held: self.held.clone(), packed: Vec::new(), values: PhantomData }
    }
}
