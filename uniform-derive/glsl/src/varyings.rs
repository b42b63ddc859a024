//! A stage's inputs and outputs, as far as the library needs them.

use std::collections::HashMap;

use crate::program::StageReading;
use crate::table::Length;

/// An `in vec2` variable, which the built-in vertex stage could feed with coordinates.
#[derive(Clone, Debug)]
pub struct Input {
    /// The variable's name.
    pub name: String,
    /// The location and the interpolation that the matching output must have too, as GLSL.
    pub qualifiers: String,
    /// Whether the code has the name anywhere but in its declaration.
    pub is_mentioned: bool,
}

/// An `out` variable of a built-in type.
#[derive(Clone, Debug)]
pub struct Output {
    /// The variable's name.
    pub name: String,
    /// The variable's type, or for an array the type of an element.
    pub ty: String,
    /// The length of an array, and otherwise 1.
    pub count: usize,
    /// The file and line of the name, as `file:line`.
    pub place: String,
    /// The output that a rewrite has declared in this one's place, and that the driver therefore knows.
    pub stand_in: Option<String>,
}

/// What a stage's `layout(..) in;` and `layout(..) out;` say, without the items that have a value.
#[derive(Clone, Debug, Default)]
pub struct PrimitiveLayouts {
    pub(crate) input: Vec<String>,
    pub(crate) output: Vec<String>,
}

impl PrimitiveLayouts {
    /// Whether the layout of the inputs has `word`, such as `triangles` or `point_mode`.
    pub fn input_is(&self, word: &str) -> bool {
        self.input.iter().any(|stated| stated == word)
    }

    /// Whether a geometry stage or a tessellation evaluation stage with these layouts makes points.
    pub fn makes_points(&self) -> bool {
        self.input_is("point_mode") || self.output.iter().any(|stated| stated == "points")
    }
}

pub fn inputs(reading: &StageReading) -> Vec<Input> {
    let declared = &reading.scanned.inputs;
    let mut occurrences: HashMap<_, _> = declared.iter().map(|input| (input.name, 0)).collect();
    for token in &reading.preprocessed.tokens {
        if let Some(count) = occurrences.get_mut(token.text) {
            *count += 1;
        }
    }
    let inputs = declared.iter().map(|input| Input {
        name: input.name.to_owned(),
        qualifiers: input.qualifiers.clone(),
        is_mentioned: occurrences[input.name] > 1,
    });
    inputs.collect()
}

/// The value of [`StageText::outputs`](crate::StageText::outputs).
pub fn outputs(reading: &StageReading) -> Option<Vec<Output>> {
    let scanned = &reading.scanned;
    if !scanned.declarations.complete || scanned.outputs.is_empty() && writes_without_out(reading) {
        return None;
    }
    let outputs = scanned.outputs.iter().map(|output| {
        let count = match output.lengths[..] {
            [] => 1,
            [Length::Known(length)] => length,
            _ => return None,
        };
        (output.certain && output.record.is_none()).then(|| Output {
            name: output.name.to_owned(),
            ty: output.ty.to_owned(),
            count,
            place: output.place.to_string(),
            stand_in: None,
        })
    });
    outputs.collect()
}

/// Whether the stage writes a built-in output of old GLSL, or an `inout` variable as framebuffer fetch has them.
fn writes_without_out(reading: &StageReading) -> bool {
    let mut tokens = reading.preprocessed.tokens.iter();
    reading.scanned.has_inout_variable || tokens.any(|token| matches!(token.text, "gl_FragColor" | "gl_FragData"))
}
