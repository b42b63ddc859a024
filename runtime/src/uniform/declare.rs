//! Writes the GLSL that declares a struct's uniforms.

use uniform_glsl::check_name;

use super::{Field, Layout, Schema, Type};
use crate::error::{Error, Result};

/// Refuses the names that GLSL cannot have, which [`Values`](super::Values) may have been given by anyone.
///
/// An optional or external one does no harm, unless the GLSL includes the [`declarations`].
pub(crate) fn check_names(fields: &[Field], external: &[&str], are_included: bool) -> Result<()> {
    let fields = fields.iter().filter(|field| !field.flatten && (are_included || !field.optional));
    let mut names = fields.map(|field| field.name).chain(external.iter().copied().filter(|_| are_included));
    names.try_for_each(|name| check_name(name, "a uniform").map_err(Error::Glsl))
}

pub(crate) fn declarations(fields: &[Field]) -> String {
    let mut writer = Writer::default();
    let uniforms = writer.fields(fields, Scope::Program);
    let definitions = writer.structs.iter().map(|known| known.glsl());
    definitions.chain([uniforms]).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Program,
    Members,
    StorageMembers,
}

struct Definition {
    rust_name: &'static str,
    name: String,
    body: String,
}

impl Definition {
    /// Guarded, so that two structs' declarations, or one's and a shipped include, may stand in one stage.
    fn glsl(&self) -> String {
        let Self { name, body, .. } = self;
        format!("#ifndef UNIFORMLY_{name}\n#define UNIFORMLY_{name}\nstruct {name} {{\n{body}}};\n#endif\n")
    }
}

/// Collects struct definitions, each after those that it uses.
#[derive(Default)]
struct Writer {
    structs: Vec<Definition>,
}

impl Writer {
    fn fields(&mut self, fields: &[Field], scope: Scope) -> String {
        fields.iter().map(|field| self.field(field, scope)).collect()
    }

    fn field(&mut self, field: &Field, scope: Scope) -> String {
        let name = field.name;
        let (mut ty, mut lengths) = (&field.ty, String::new());
        while let Type::Array(element, length) = ty {
            lengths += &match length {
                Some(length) => format!("[{length}]"),
                None if scope == Scope::StorageMembers => "[]".into(),
                None => format!("[{name}_LENGTH]"),
            };
            ty = element;
        }
        let lead = if scope == Scope::Program { "uniform " } else { "    " };
        let ty = match *ty {
            Type::Struct(schema) if field.flatten => return self.fields(schema.fields, scope),
            Type::Struct(schema) => format!("{lead}{}", self.define(schema)),
            Type::Block(schema, layout) => {
                let (qualifiers, scope) = match layout {
                    Layout::Std140 => ("layout(std140) uniform", Scope::Members),
                    Layout::Std430 => ("layout(std430) buffer", Scope::StorageMembers),
                };
                // The field's name keeps two blocks of one struct apart.
                format!("{qualifiers} {}_{name} {{\n{}}}", schema.name, self.fields(schema.fields, scope))
            }
            _ => format!("{lead}{}", ty.glsl()),
        };
        format!("{ty} {name}{lengths};\n")
    }

    /// Returns the struct's GLSL name. Different structs of one Rust name, such as two uses of a generic, are numbered.
    fn define(&mut self, schema: &Schema) -> String {
        let body = self.fields(schema.fields, Scope::Members);
        let namesakes = || self.structs.iter().filter(|known| known.rust_name == schema.name);
        if let Some(known) = namesakes().find(|known| known.body == body) {
            return known.name.clone();
        }
        let name = match namesakes().count() {
            0 => schema.name.to_owned(),
            count => format!("{}_{}", schema.name, count + 1),
        };
        self.structs.push(Definition { rust_name: schema.name, name: name.clone(), body });
        name
    }
}
