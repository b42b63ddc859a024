//! The GLSL of a batch: the object's uniforms become globals, which a `main` of ours loads before the user's runs.
//!
//! The block is an array of `uvec4`. It is then the same in both stages, whichever structs and precisions each knows,
//! and a driver lists one member and not thousands.

use std::{
    fmt::Write,
    hash::{Hash, Hasher},
};

use uniform_glsl::{Assembled, Driver, Program, Table, Variable};

use super::edit::wrap_main;
use crate::{
    Error, Result,
    uniform::{Numeric, Scalar, Schema, Type, check, object_stride, placed_fields, words_of},
};

/// The block that holds the objects.
pub(crate) const OBJECTS: &str = "uniformly_Objects";
/// The uniform that says at which `uvec4` of the block a draw's first object starts.
pub(crate) const FIRST_OBJECT: &str = "uniformly_first";

/// What a batch's program reads its objects from.
#[derive(Clone, Copy)]
pub(crate) struct Objects {
    pub schema: &'static Schema,
    /// The bytes of the block.
    pub block_size: usize,
}

// By address. If a schema has two, that costs one more link.
impl PartialEq for Objects {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.schema, other.schema) && self.block_size == other.block_size
    }
}

impl Hash for Objects {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (std::ptr::from_ref(self.schema), self.block_size).hash(hasher);
    }
}

impl Objects {
    pub(super) fn assemble(&self, program: &Program, driver: &Driver, own: &str) -> Result<Assembled> {
        let names: Vec<_> = placed_fields(self.schema.fields, 0).into_iter().map(|(field, _)| field.name).collect();
        let mut assembled = uniform_glsl::assemble_for_batch(program, driver, own, &names)?;
        self.add_loads(&mut assembled).map(|()| assembled)
    }

    fn add_loads(&self, assembled: &mut Assembled) -> Result<()> {
        let origin = assembled.interface.with_table(|table| table.origin.to_owned());
        let [vertex, fragment] = &mut assembled.stages[..] else {
            return Err(Error::Usage(format!("`{origin}` is a compute shader, and a batch draws")));
        };
        if [&vertex, &fragment].iter().any(|stage| stage.dialect.version < if stage.dialect.es { 300 } else { 330 }) {
            return Err(Error::Glsl(format!("`{origin}`: a batch needs `#version 330` or `300 es`, or a later one")));
        }
        // Each stage, since a type that differs between them is uncertain in the program's table.
        let mut faults = Vec::new();
        for interface in [&assembled.interface, &vertex.interface, &fragment.interface] {
            let is_program = std::ptr::eq(interface, &assembled.interface);
            interface.with_table(|table| {
                let table = &Table { complete: table.complete && is_program, ..*table };
                for (field, _) in placed_fields(self.schema.fields, 0) {
                    let found = check::object_faults(field, table).into_iter();
                    faults.extend(found.map(|fault| format!("{}: {fault}", field.place)));
                }
            });
            if !faults.is_empty() {
                return Err(Error::Mismatch { name: self.schema.name, faults });
            }
        }

        let [in_vertex, in_fragment] = [&vertex, &fragment].map(|stage| stage.interface.with_table(|t| self.loads(t)));
        let block =
            format!("layout(std140) uniform {OBJECTS} {{ highp uvec4 uniformly_words[{}]; }};", self.block_size / 16);
        let mut declarations = format!("{block} uniform highp int {FIRST_OBJECT};");
        let stride = object_stride(self.schema);
        let mut start = format!("highp int uniformly_at = {FIRST_OBJECT} + gl_InstanceID * {stride}; {in_vertex}");
        if !in_fragment.is_empty() {
            declarations += " flat out highp int uniformly_object;";
            start += "uniformly_object = uniformly_at;";
            let declarations = format!("{block} flat in highp int uniformly_object;");
            let start = format!("highp int uniformly_at = uniformly_object; {in_fragment}");
            wrap_main(&mut fragment.text, "uniformly_unbatched", &declarations, [&start, ""]);
        }
        wrap_main(&mut vertex.text, "uniformly_unbatched", &declarations, [&start, ""]);
        Ok(())
    }

    fn loads(&self, table: &Table) -> String {
        let mut loads = Loads { table, text: String::new() };
        loads.members(self.schema, "", table.top_level(), 0);
        loads.text
    }
}

/// An assignment for each scalar, vector and matrix that one stage declares. The driver drops those that it never reads.
struct Loads<'a> {
    table: &'a Table<'a>,
    text: String,
}

impl Loads<'_> {
    fn members(&mut self, schema: &'static Schema, prefix: &str, scope: &[Variable], word: usize) {
        for (field, word) in placed_fields(schema.fields, word) {
            if let Some(declared) = scope.iter().find(|declared| declared.name == field.name) {
                self.value(&field.ty, &format!("{prefix}{}", field.name), declared, word);
            }
        }
    }

    fn value(&mut self, ty: &Type, path: &str, declared: &Variable, word: usize) {
        match *ty {
            Type::Numeric(numeric) => _ = write!(self.text, "{path} = {}; ", read(numeric, word)),
            Type::Array(element, length) => (0..length.unwrap_or(0)).for_each(|index| {
                self.value(element, &format!("{path}[{index}]"), declared, word + index * words_of(element))
            }),
            Type::Struct(schema) => self.members(schema, &format!("{path}."), self.table.members(declared), word),
            Type::Sampler(_) | Type::Block(..) => {}
        }
    }
}

/// The expression for the value that starts at `word` of the object.
fn read(numeric: Numeric, mut word: usize) -> String {
    let (end, mut parts) = (word + numeric.words(), Vec::new());
    while word < end {
        let lanes = &"xyzw"[word % 4..(word % 4 + end - word).min(4)];
        let bits = format!("uniformly_words[uniformly_at + {}].{lanes}", word / 4);
        parts.push(if numeric.scalar == Scalar::Float { format!("uintBitsToFloat({bits})") } else { bits });
        word += lanes.len();
    }
    format!("{}({})", numeric.glsl(), parts.join(", "))
}
