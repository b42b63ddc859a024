//! Finding the samplers, blocks and buffers that a struct holds.

use super::{FieldVisitor, ResourceRef, Uniform, Uniforms, Visitor};

/// Shows `each` every resource of `values`, in order, those in nested structs and arrays too.
pub(crate) fn for_each_resource(values: &impl Uniforms, each: impl FnMut(ResourceRef)) {
    values.visit_fields(&mut ResourceFinder(each));
}

struct ResourceFinder<F>(F);

impl<F: FnMut(ResourceRef)> FieldVisitor for ResourceFinder<F> {
    fn field<T: Uniform>(&mut self, _: usize, value: &T) {
        value.visit(self);
    }
}

impl<F: FnMut(ResourceRef)> Visitor for ResourceFinder<F> {
    fn numbers(&mut self, _: &[u32]) {}

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        // An array that is plain words holds no resource, and may be long.
        if T::as_words(items).is_none() {
            for item in items {
                item.visit(self);
            }
        }
    }

    fn structure(&mut self, value: &impl Uniforms) {
        value.visit_fields(self);
    }

    fn resource(&mut self, resource: ResourceRef) {
        (self.0)(resource);
    }
}
