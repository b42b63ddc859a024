//! A program's loose uniforms, and the short way by which a changed one gets there.

use std::{any::Any, cell::Cell, rc::Rc};

use super::{device::Device, program::Home};
use crate::{backend::Backend, gpu::Upload};

/// The words of one block in std140. They are shared, so that an upload need not find its program first.
#[derive(Default)]
pub(super) struct Words {
    cells: Box<[Cell<u32>]>,
    changed: Cell<bool>,
}

/// Where a uniform's first word is.
#[derive(Clone)]
pub(crate) struct Place(pub(super) Rc<Words>, pub(super) usize);

impl Words {
    pub fn zeros(bytes: usize) -> Rc<Self> {
        Rc::new(Self { cells: vec![Cell::new(0); bytes / 4].into(), changed: Cell::new(true) })
    }

    #[inline(always)]
    pub fn write(&self, at: usize, words: &[u32]) {
        let room = &self.cells[at..at + words.len()];
        // SAFETY: cells may be written through a shared reference. One copy, unlike a loop of `set`, is vectorised.
        unsafe { room.as_ptr().cast::<u32>().cast_mut().copy_from_nonoverlapping(words.as_ptr(), words.len()) };
        self.changed.set(true);
    }

    pub fn read(&self, at: usize, count: usize) -> impl Iterator<Item = u32> {
        self.cells[at..][..count].iter().map(Cell::get)
    }

    /// Whether any was written since this was last asked.
    #[inline]
    pub fn take_changed(&self) -> bool {
        self.changed.take()
    }

    #[inline]
    pub fn size(&self) -> usize {
        size_of_val(&*self.cells)
    }

    /// # Safety
    ///
    /// Nothing may be written while the bytes are in use.
    #[inline]
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: a `Cell<u32>` is laid out as a `u32`, and the rest is the caller's promise.
        unsafe { std::slice::from_raw_parts(self.cells.as_ptr().cast(), self.size()) }
    }
}

impl Upload<'_> {
    /// Inlined into the caller's walk over its fields, where this is a copy of a constant length.
    #[inline(always)]
    pub(crate) fn send_to_vulkan(self) {
        match &self.slot.place {
            // Other matrices have gaps between their columns.
            _ if self.numeric.columns > 1 && self.numeric.rows < 4 => self.backend.upload(self.uniform, 0, self.words),
            Some(Place(words, at)) => words.write(*at, self.words),
            None => self.slot.place = upload_and_locate(self.backend, self.uniform, self.words),
        }
    }
}

#[cold]
fn upload_and_locate(backend: &mut dyn Backend, uniform: usize, words: &[u32]) -> Option<Place> {
    backend.upload(uniform, 0, words);
    let device: &Device = (backend as &dyn Any).downcast_ref()?;
    let Home::Numbers { place, .. } = &device.programs[device.in_use].homes[uniform] else { return None };
    Some(place.clone())
}
