//! Values that hold copies of the fields of several structs, so that one draw can have them all.

use super::{Contents, Declaration, Entry, Values};
use crate::{
    resource::AnySampler,
    uniform::{FieldVisitor, Type, Uniform, Uniforms, Visitor},
};

impl Values {
    /// Adds an optional value with a new name, for [`copy_from`](Self::copy_from) to fill.
    ///
    /// It may be a struct of numbers. It cannot be a block.
    pub(crate) fn add_room(&mut self, name: &str, ty: Type) {
        let contents =
            if let Type::Sampler(_) = ty { Contents::Sampler(AnySampler::default()) } else { Contents::Absent };
        self.push(name, Declaration::new(ty).optional(true), contents);
    }

    /// Copies the [`leaves`](crate::uniform::leaves) of `other` to the values from the index `first` on, which must have
    /// their types. Doing so again allocates nothing.
    pub(crate) fn copy_from(&mut self, first: usize, other: &impl Uniforms) {
        Copier(self.entries[first..].iter_mut()).structure(other);
    }

    /// Empties these values, as they were before anything was copied to them.
    pub(crate) fn clear_copies(&mut self, indices: std::ops::Range<usize>) {
        for entry in self.entries[indices].iter_mut().filter(|entry| !matches!(entry.contents, Contents::Sampler(_))) {
            entry.contents = Contents::Absent;
        }
    }

    /// Whether the value at `index` is a sampler that is set.
    pub(crate) fn holds_texture(&self, index: usize) -> bool {
        matches!(&self.entries[index].contents, Contents::Sampler(sampler) if sampler.texture.is_some())
    }

    /// Unsets every sampler that is not in an array, so that no copy keeps a texture alive.
    pub(crate) fn release_textures(&mut self) {
        for entry in &mut self.entries {
            if let Contents::Sampler(sampler) = &mut entry.contents {
                *sampler = AnySampler::default();
            }
        }
    }
}

/// Copies the fields of each struct that it is shown to the next entries.
struct Copier<'a>(std::slice::IterMut<'a, Entry>);

impl Visitor for Copier<'_> {
    fn numbers(&mut self, _: &[u32]) {}

    fn elements<T: Uniform>(&mut self, _: &[T]) {}

    fn structure(&mut self, values: &impl Uniforms) {
        values.visit_fields(&mut FieldCopier { values, copier: self });
    }
}

struct FieldCopier<'a, 'e, U> {
    values: &'a U,
    copier: &'a mut Copier<'e>,
}

impl<U: Uniforms> FieldVisitor for FieldCopier<'_, '_, U> {
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        if self.values.field_at(index).is_some_and(|field| field.flatten) {
            value.visit(self.copier);
        } else if let Some(entry) = self.copier.0.next() {
            value.visit(&mut entry.contents);
        }
    }
}
