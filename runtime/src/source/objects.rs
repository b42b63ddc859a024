//! The GLSL of a batch: the object's uniforms become globals, which a `main` of ours loads before the user's runs.
//!
//! The block is an array of `uvec4`. It is then the same in all stages, whichever structs and precisions each knows,
//! and a driver lists one member and not thousands.

use std::hash::{Hash, Hasher};

use uniform_glsl::{Assembled, Draft, Stage, Table, Variable};

use super::name_in_glsl;
use crate::{
    error::{Error, Result},
    uniform::{Numeric, PlacedField, Scalar, Schema, Type, check, leaves, object_stride, placed_fields, words_of},
};

/// The block that holds the objects.
pub(crate) const OBJECTS: &str = "<Objects>";
/// The uniform that says at which `uvec4` of the block a draw's first object starts.
pub(crate) const FIRST_OBJECT: &str = "<first>";

/// What a batch's program reads its objects from.
#[derive(Clone, Copy)]
pub(crate) struct ObjectLayout {
    pub schema: &'static Schema,
    /// The size of the uniform block in bytes.
    pub block_size: usize,
}

// Schemas are compared by their addresses. If the compiler has made two copies of one, that costs only one more link.
impl PartialEq for ObjectLayout {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.schema, other.schema) && self.block_size == other.block_size
    }
}

impl Hash for ObjectLayout {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (std::ptr::from_ref(self.schema), self.block_size).hash(hasher);
    }
}

impl ObjectLayout {
    /// The uniforms that each object has a value for.
    pub(super) fn names(&self) -> Vec<&'static str> {
        leaves(self.schema.fields).map(|field| field.name).collect()
    }

    /// Makes each stage load its object's values before the user's `main` runs.
    pub(super) fn add_loads(&self, drafts: &mut Assembled<Draft>) -> Result<()> {
        self.check(drafts)?;
        let first_object = name_in_glsl(&drafts.prefix, FIRST_OBJECT);
        drafts.stages[0].append(&format!("uniform highp int {first_object};"));
        let mut start = format!("{first_object} + gl_InstanceID * {}", object_stride(self.schema));

        let loads: Vec<_> = drafts.stages.iter().map(|stage| self.loads(stage)).collect();
        let last_reader = loads.iter().rposition(|loads| !loads.is_empty()).unwrap_or(0);
        for (index, loads) in loads.iter().enumerate().take(last_reader + 1) {
            if index > 0 {
                let (earlier, later) = drafts.stages.split_at_mut(index);
                start = pass_on(&start, &mut earlier[index - 1], &mut later[0]);
            }
            if index == 0 || !loads.is_empty() {
                self.add_loads_to(&mut drafts.stages[index], &start, loads);
            }
        }
        Ok(())
    }

    /// Checks that the program can be a batch's, and that the object's fields fit its declarations.
    fn check(&self, drafts: &Assembled<Draft>) -> Result<()> {
        let origin = drafts.interface.with_table(|table| table.origin.to_owned());
        if drafts.stages[0].stage == Stage::Compute {
            return Err(Error::Usage(format!("`{origin}` is a compute shader, and a batch draws")));
        }
        if drafts.stages.iter().any(|stage| stage.dialect.version < if stage.dialect.es { 300 } else { 330 }) {
            return Err(Error::Glsl(format!("`{origin}`: a batch needs `#version 330` or `300 es`, or a later one")));
        }
        drafts.interface.with_table(|table| self.check_fields(table))?;
        // A type that differs between the stages is uncertain in the program's table, so each stage is checked too. A
        // stage need not declare every field, which is what an incomplete table allows.
        for stage in &drafts.stages {
            stage.interface.with_table(|table| self.check_fields(&Table { complete: false, ..*table }))?;
        }
        Ok(())
    }

    fn check_fields(&self, table: &Table) -> Result<()> {
        let mut faults = Vec::new();
        for field in leaves(self.schema.fields) {
            faults.extend(
                check::object_faults(&field, table).into_iter().map(|fault| format!("{}: {fault}", field.place)),
            );
        }
        if faults.is_empty() { Ok(()) } else { Err(Error::Mismatch { name: self.schema.name, faults }) }
    }

    /// Makes a stage read its object's fields from the batch's block before `main` runs.
    ///
    /// `start` is an expression for the index of the object's first `uvec4`.
    fn add_loads_to(&self, stage: &mut Draft, start: &str, loads: &str) {
        let prefix = stage.prefix.clone();
        let block = name_in_glsl(&prefix, OBJECTS);
        let length = self.block_size / 16;
        // This function comes first, since a name of the user's may hide the built-in one further down.
        stage.declare(&format!("highp vec4 {prefix}floats(highp uvec4 bits) {{ return uintBitsToFloat(bits); }}"));
        stage.append(&format!("layout(std140) uniform {block} {{ highp uvec4 {prefix}words[{length}]; }};"));
        stage.before_main(&format!("highp int {prefix}at = {start}; {loads}"));
    }

    /// The statements that load the fields which `stage` declares.
    fn loads(&self, stage: &Draft) -> String {
        stage.interface.with_table(|table| {
            let mut loads = Loads { table, prefix: &stage.prefix, text: String::new() };
            loads.members(self.schema, "", table.top_level(), 0);
            loads.text
        })
    }
}

/// Has `writer` tell the next stage where the object starts, since only a vertex stage has `gl_InstanceID`.
///
/// `start` is the expression for that in `writer`, and the result is the one in `reader`.
fn pass_on(start: &str, writer: &mut Draft, reader: &mut Draft) -> String {
    let varying = format!("{}object_of_{}", writer.prefix, writer.stage.name());
    if writer.stage == Stage::TessControl {
        writer.append(&format!("flat out highp int {varying}[];"));
        writer.before_main(&format!("{varying}[gl_InvocationID] = {start};"));
    } else {
        writer.append(&format!("flat out highp int {varying};"));
        writer.finish_each_vertex(&format!("{varying} = {start};"));
    }
    if reader.stage == Stage::Fragment {
        reader.append(&format!("flat in highp int {varying};"));
        return varying;
    }
    // All the vertices of a primitive belong to one object.
    reader.append(&format!("flat in highp int {varying}[];"));
    format!("{varying}[0]")
}

/// Writes an assignment for each scalar, vector and matrix that one stage declares. The driver drops those that it never reads.
struct Loads<'a> {
    table: &'a Table<'a>,
    /// What the names that we add start with.
    prefix: &'a str,
    text: String,
}

impl Loads<'_> {
    fn members(&mut self, schema: &'static Schema, parent: &str, scope: &[Variable], word: usize) {
        for PlacedField { field, first_word } in placed_fields(schema.fields, word) {
            if let Some(declared) = scope.iter().find(|declared| declared.name == field.name) {
                self.value(&field.ty, &format!("{parent}{}", field.name), declared, first_word);
            }
        }
    }

    fn value(&mut self, ty: &Type, path: &str, declared: &Variable, word: usize) {
        match *ty {
            Type::Numeric(numeric) => self.text += &format!("{path} = {}; ", read(self.prefix, numeric, word)),
            Type::Array(element, length) => {
                for index in 0..length.unwrap_or(0) {
                    self.value(element, &format!("{path}[{index}]"), declared, word + index * words_of(element));
                }
            }
            Type::Struct(schema) => self.members(schema, &format!("{path}."), self.table.members(declared), word),
            Type::Sampler(_) | Type::Block(..) => {}
        }
    }
}

/// The expression for the value that starts at `word` of the object.
fn read(prefix: &str, numeric: Numeric, mut word: usize) -> String {
    let end = word + numeric.words();
    // The value may lie across several `uvec4`s. Its constructor gets one swizzle of each.
    let mut parts = Vec::new();
    while word < end {
        let lanes = &"xyzw"[word % 4..(word % 4 + end - word).min(4)];
        let bits = format!("{prefix}words[{prefix}at + {}]", word / 4);
        let vector = if numeric.scalar == Scalar::Float { format!("{prefix}floats({bits})") } else { bits };
        parts.push(format!("{vector}.{lanes}"));
        word += lanes.len();
    }
    format!("{}({})", numeric.glsl(), parts.join(", "))
}
