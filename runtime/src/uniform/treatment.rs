//! What the fields of a filter say about colour: `expects` and `converts_to`.

use super::{Field, FieldVisitor, Schema, Type, Uniform, Uniforms, Visitor};
use crate::resource::Meaning;

/// How a filter treats the picture in one of its `sampler2D` fields.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// The GLSL needs a picture with this meaning. With `Unknown`, it takes the numbers as they are.
    Expects(Meaning),
    /// The GLSL does nothing but convert the picture to this meaning.
    ConvertsTo(Meaning),
}

impl Schema {
    /// Whether any field has a [`Treatment`], here or in a nested struct.
    pub(crate) const fn treats_color(&self) -> bool {
        let mut fields = self.fields;
        while let [field, rest @ ..] = fields {
            if field.treats_color || nested_struct_with_treatment(field).is_some() {
                return true;
            }
            fields = rest;
        }
        false
    }
}

/// The struct that `field` holds, alone or in an array, if any field of that struct has a treatment.
const fn nested_struct_with_treatment(field: &Field) -> Option<&'static Schema> {
    match field.ty.innermost() {
        Type::Struct(schema) if schema.treats_color() => Some(schema),
        _ => None,
    }
}

/// Calls `each` with the name and the treatment of each field that has one. Names are those of [`Reflect`](super::Reflect).
pub(super) fn visit_treatments<U: Uniforms>(values: &U, each: &mut dyn FnMut(&str, Treatment)) {
    if const { U::SCHEMA.treats_color() } {
        values.visit_fields(&mut TreatmentFinder { schema: U::SCHEMA, path: String::new(), each });
    }
}

struct TreatmentFinder<'a> {
    schema: &'static Schema,
    /// The name of the struct that is being visited. It is empty for the outermost, so the usual case allocates nothing.
    path: String,
    each: &'a mut dyn FnMut(&str, Treatment),
}

impl TreatmentFinder<'_> {
    fn path_of(&self, ident: &str) -> String {
        if self.path.is_empty() { ident.to_owned() } else { format!("{}.{ident}", self.path) }
    }
}

impl FieldVisitor for TreatmentFinder<'_> {
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        let field = &self.schema.fields[index];
        if let Some(schema) = nested_struct_with_treatment(field) {
            value.visit(&mut TreatmentFinder { schema, path: self.path_of(field.ident), each: self.each });
        }
    }

    fn treatment(&mut self, index: usize, treatment: impl FnOnce() -> Treatment) {
        let ident = self.schema.fields[index].ident;
        if self.path.is_empty() {
            (self.each)(ident, treatment());
        } else {
            let path = self.path_of(ident);
            (self.each)(&path, treatment());
        }
    }
}

impl Visitor for TreatmentFinder<'_> {
    fn numbers(&mut self, _: &[u32]) {}

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        for (index, item) in items.iter().enumerate() {
            item.visit(&mut TreatmentFinder {
                schema: self.schema,
                path: format!("{}[{index}]", self.path),
                each: self.each,
            });
        }
    }

    fn structure(&mut self, value: &impl Uniforms) {
        value.visit_fields(self);
    }
}
