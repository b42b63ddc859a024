//! What the fields of a filter say about colour: `expects` and `converts_to`.

use super::{Field, FieldVisitor, Schema, Type, Uniform, Uniforms, Visitor};
use crate::resource::Meaning;

/// How a filter treats the picture in one of its `sampler2D` fields.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// The GLSL needs this meaning. `Unknown` takes the numbers as they are.
    Expects(Meaning),
    /// All that the GLSL does is to give the picture this meaning.
    ConvertsTo(Meaning),
}

impl Schema {
    /// Whether any field has a [`Treatment`], here or in a nested struct.
    pub(crate) const fn treats_color(&self) -> bool {
        let mut fields = self.fields;
        while let [field, rest @ ..] = fields {
            if field.treats_color || nested_filter(field).is_some() {
                return true;
            }
            fields = rest;
        }
        false
    }
}

const fn nested_filter(field: &Field) -> Option<&'static Schema> {
    match field.ty.innermost() {
        Type::Struct(schema) if schema.treats_color() => Some(schema),
        _ => None,
    }
}

/// Calls `each` with the name, as [`Reflect`](super::Reflect) takes it, of each field that has a treatment.
pub(super) fn visit_treatments<U: Uniforms>(values: &U, each: &mut dyn FnMut(&str, Treatment)) {
    if const { U::SCHEMA.treats_color() } {
        values.visit_fields(&mut Finder { schema: U::SCHEMA, path: String::new(), each });
    }
}

struct Finder<'a> {
    schema: &'static Schema,
    /// The name of the struct that is being visited. It is empty for the outermost, which therefore allocates nothing.
    path: String,
    each: &'a mut dyn FnMut(&str, Treatment),
}

impl Finder<'_> {
    fn path_of(&self, ident: &str) -> String {
        if self.path.is_empty() { ident.to_owned() } else { format!("{}.{ident}", self.path) }
    }
}

impl FieldVisitor for Finder<'_> {
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        let field = &self.schema.fields[index];
        if let Some(schema) = nested_filter(field) {
            value.visit(&mut Finder { schema, path: self.path_of(field.ident), each: self.each });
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

impl Visitor for Finder<'_> {
    fn numbers(&mut self, _: &[u32]) {}

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        for (index, item) in items.iter().enumerate() {
            item.visit(&mut Finder { schema: self.schema, path: format!("{}[{index}]", self.path), each: self.each });
        }
    }

    fn structure(&mut self, value: &impl Uniforms) {
        value.visit_fields(self);
    }
}
