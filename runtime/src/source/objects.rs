//! The GLSL of a batch: the object's uniforms become globals, which a `main` of ours loads before the user's runs.
//!
//! The block is an array of `uvec4`. It is then the same in both stages, whichever structs and precisions each knows,
//! and a driver lists one member and not thousands.

use std::{
    fmt::Write,
    hash::{Hash, Hasher},
};

use uniform_glsl::{Assembled, Draft, Table, Variable};

use super::name_in_glsl;
use crate::{
    error::{Error, Result},
    uniform::{Numeric, Scalar, Schema, Type, check, object_stride, placed_fields, words_of},
};

/// The block that holds the objects.
pub(crate) const OBJECTS: &str = "<Objects>";
/// The uniform that says at which `uvec4` of the block a draw's first object starts.
pub(crate) const FIRST_OBJECT: &str = "<first>";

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
    /// The uniforms that each object has a value for.
    pub(super) fn names(&self) -> Vec<&'static str> {
        placed_fields(self.schema.fields, 0).into_iter().map(|(field, _)| field.name).collect()
    }

    pub(super) fn add_loads(&self, assembled: &mut Assembled<Draft>) -> Result<()> {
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

        let prefix = &assembled.prefix;
        let [objects, first] = [OBJECTS, FIRST_OBJECT].map(|added| name_in_glsl(prefix, added));
        let [in_vertex, in_fragment] = [&vertex, &fragment].map(|stage| self.loads(stage));
        let load = |stage: &mut Draft, start: &str, loads: &str| {
            // The user's own names may hide the built-in function further down.
            stage.declare(format!("highp vec4 {prefix}floats(highp uvec4 bits) {{ return uintBitsToFloat(bits); }}"));
            let length = self.block_size / 16;
            stage.append(format!("layout(std140) uniform {objects} {{ highp uvec4 {prefix}words[{length}]; }};"));
            stage.before_main(&format!("highp int {prefix}at = {start}; {loads}"));
        };
        vertex.append(format!("uniform highp int {first};"));
        load(vertex, &format!("{first} + gl_InstanceID * {}", object_stride(self.schema)), &in_vertex);
        if !in_fragment.is_empty() {
            vertex.append(format!("flat out highp int {prefix}object;"));
            vertex.before_main(&format!("{prefix}object = {prefix}at;"));
            fragment.append(format!("flat in highp int {prefix}object;"));
            load(fragment, &format!("{prefix}object"), &in_fragment);
        }
        Ok(())
    }

    fn loads(&self, stage: &Draft) -> String {
        stage.interface.with_table(|table| {
            let mut loads = Loads { table, prefix: &stage.prefix, text: String::new() };
            loads.members(self.schema, "", table.top_level(), 0);
            loads.text
        })
    }
}

/// An assignment for each scalar, vector and matrix that one stage declares. The driver drops those that it never reads.
struct Loads<'a> {
    table: &'a Table<'a>,
    /// What the names that we add start with.
    prefix: &'a str,
    text: String,
}

impl Loads<'_> {
    fn members(&mut self, schema: &'static Schema, parent: &str, scope: &[Variable], word: usize) {
        for (field, word) in placed_fields(schema.fields, word) {
            if let Some(declared) = scope.iter().find(|declared| declared.name == field.name) {
                self.value(&field.ty, &format!("{parent}{}", field.name), declared, word);
            }
        }
    }

    fn value(&mut self, ty: &Type, path: &str, declared: &Variable, word: usize) {
        match *ty {
            Type::Numeric(numeric) => _ = write!(self.text, "{path} = {}; ", read(self.prefix, numeric, word)),
            Type::Array(element, length) => (0..length.unwrap_or(0)).for_each(|index| {
                self.value(element, &format!("{path}[{index}]"), declared, word + index * words_of(element))
            }),
            Type::Struct(schema) => self.members(schema, &format!("{path}."), self.table.members(declared), word),
            Type::Sampler(_) | Type::Block(..) => {}
        }
    }
}

/// The expression for the value that starts at `word` of the object.
fn read(prefix: &str, numeric: Numeric, mut word: usize) -> String {
    let (end, mut parts) = (word + numeric.words(), Vec::new());
    while word < end {
        let lanes = &"xyzw"[word % 4..(word % 4 + end - word).min(4)];
        let bits = format!("{prefix}words[{prefix}at + {}]", word / 4);
        let four = if numeric.scalar == Scalar::Float { format!("{prefix}floats({bits})") } else { bits };
        parts.push(format!("{four}.{lanes}"));
        word += lanes.len();
    }
    format!("{}({})", numeric.glsl(), parts.join(", "))
}
