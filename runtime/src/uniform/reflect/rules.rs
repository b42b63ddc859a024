//! `range` and `check` of a struct together with its blocks, without a draw.

use crate::{
    sync::lock,
    uniform::{FieldMask, FieldVisitor, SharedBytes, Type, Uniform, Uniforms, Visitor, validate::validate},
};

/// The label of the first field that breaks a rule, and the reason.
pub(super) fn check<U: Uniforms>(values: &U) -> Result<(), (String, String)> {
    validate(values, FieldMask::of(&values.fields(), |field| !matches!(field.ty.innermost(), Type::Sampler(_))))?;
    let mut blocks = Blocks(None);
    values.visit_fields(&mut blocks);
    blocks.0.map_or(Ok(()), Err)
}

/// Finds the first fault that a block has noted of itself.
struct Blocks(Option<(String, String)>);

impl FieldVisitor for Blocks {
    fn field<T: Uniform>(&mut self, _: usize, value: &T) {
        value.visit(self);
    }
}

impl Visitor for Blocks {
    fn numbers(&mut self, _: &[u32]) {}

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        items.iter().for_each(|item| item.visit(self));
    }

    fn structure(&mut self, value: &impl Uniforms) {
        value.visit_fields(self);
    }

    fn block(&mut self, block: &SharedBytes) {
        self.0 = self.0.take().or_else(|| lock(&block.published).invalid.clone());
    }
}
