//! Writes the GLSL that declares a struct's uniforms, for `#include <uniforms>`.

use uniform_glsl::check_name;

use super::{Field, Layout, Schema, Type, leaves};
use crate::error::{Error, Result};

/// Refuses names that are not GLSL identifiers. A name in [`Values`](super::Values) may come from anyone, and must not
/// become code.
///
/// The name of an optional or external uniform does no harm unless the GLSL includes the [`declarations`].
pub(crate) fn check_names(fields: &[Field], external: &[&str], are_included: bool) -> Result<()> {
    let check = |name| check_name(name, "a uniform").map_err(Error::Glsl);
    for field in leaves(fields) {
        if are_included || !field.optional {
            check(field.name)?;
        }
    }
    if are_included {
        for name in external {
            check(name)?;
        }
    }
    Ok(())
}

/// The GLSL that defines the structs which `fields` use, and then declares the fields.
pub(crate) fn declarations(fields: &[Field]) -> String {
    let mut writer = GlslWriter::default();
    let uniforms = writer.declare_all(fields, Scope::Program);
    writer.structs.iter().map(StructDefinition::glsl).chain([uniforms]).collect()
}

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Program,
    StructOrUniformBlock,
    StorageBlock,
}

struct StructDefinition {
    rust_name: &'static str,
    glsl_name: String,
    members: String,
}

impl StructDefinition {
    /// The definition has an include guard, because one stage may include the same struct in two ways.
    fn glsl(&self) -> String {
        let Self { glsl_name: name, members, .. } = self;
        format!("#ifndef UNIFORMLY_{name}\n#define UNIFORMLY_{name}\nstruct {name} {{\n{members}}};\n#endif\n")
    }
}

#[derive(Default)]
struct GlslWriter {
    /// The structs that were met so far. Each comes after those that it uses.
    structs: Vec<StructDefinition>,
}

impl GlslWriter {
    fn declare_all(&mut self, fields: &[Field], scope: Scope) -> String {
        let mut text = String::new();
        for field in leaves(fields) {
            text += &self.declare(&field, scope);
        }
        text
    }

    fn declare(&mut self, field: &Field, scope: Scope) -> String {
        let name = field.name;
        let mut ty = &field.ty;
        let mut lengths = String::new();
        while let Type::Array(element, length) = ty {
            lengths += &match length {
                Some(length) => format!("[{length}]"),
                None if scope == Scope::StorageBlock => "[]".into(),
                None => format!("[{name}_LENGTH]"),
            };
            ty = element;
        }
        let prefix = if scope == Scope::Program { "uniform " } else { "    " };
        let ty = match *ty {
            Type::Struct(schema) => format!("{prefix}{}", self.define_struct(schema)),
            Type::Block(schema, layout) => {
                let (qualifiers, scope) = match layout {
                    Layout::Std140 => ("layout(std140) uniform", Scope::StructOrUniformBlock),
                    Layout::Std430 => ("layout(std430) buffer", Scope::StorageBlock),
                };
                // The block name contains the field's name, so that two blocks of one struct do not clash.
                format!("{qualifiers} {}_{name} {{\n{}}}", schema.name, self.declare_all(schema.fields, scope))
            }
            Type::Sampler(image) if image.is_image() && scope == Scope::Program => {
                // The Rust type tells neither the format nor the access. Without a format, an image can only be stored to.
                let qualifiers = format!("{name}_QUALIFIERS");
                format!(
                    "#ifndef {qualifiers}\n#define {qualifiers} writeonly\n#endif\n{qualifiers} {prefix}{}",
                    ty.glsl()
                )
            }
            _ => format!("{prefix}{}", ty.glsl()),
        };
        format!("{ty} {name}{lengths};\n")
    }

    /// Returns the struct's GLSL name. Different structs of one Rust name, such as two uses of a generic, are numbered.
    fn define_struct(&mut self, schema: &Schema) -> String {
        let members = self.declare_all(schema.fields, Scope::StructOrUniformBlock);
        let same_name = || self.structs.iter().filter(|known| known.rust_name == schema.name);
        if let Some(known) = same_name().find(|known| known.members == members) {
            return known.glsl_name.clone();
        }
        let glsl_name = match same_name().count() {
            0 => schema.name.to_owned(),
            count => format!("{}_{}", schema.name, count + 1),
        };
        self.structs.push(StructDefinition { rust_name: schema.name, glsl_name: glsl_name.clone(), members });
        glsl_name
    }
}
