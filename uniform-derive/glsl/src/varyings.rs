//! What a stage takes from the one before it, and what it writes.

use std::collections::HashMap;

use crate::assemble::Output;
use crate::program::Reading;
use crate::table::Length;

/// An `in vec2` variable.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// The location and the interpolation that the matching output must have too, as GLSL.
    pub qualifiers: String,
    /// Whether the code has its name anywhere but in its declaration.
    pub is_mentioned: bool,
}

pub fn inputs(reading: &Reading) -> Vec<Input> {
    let mut mentions: HashMap<_, _> = reading.inputs.iter().map(|input| (input.name, 0)).collect();
    for token in &reading.tokens {
        if let Some(count) = mentions.get_mut(token.text) {
            *count += 1;
        }
    }
    let inputs = reading.inputs.iter().map(|input| Input {
        name: input.name.to_owned(),
        qualifiers: input.qualifiers.clone(),
        is_mentioned: mentions[input.name] > 1,
    });
    inputs.collect()
}

pub fn outputs(reading: &Reading) -> Option<Vec<Output>> {
    let outputs = reading.outputs.iter().map(|output| {
        let count = match output.lengths[..] {
            [] => 1,
            [Length::Known(length)] => length,
            _ => return None,
        };
        let (name, ty, place) = (output.name.to_owned(), output.ty.to_owned(), output.place.to_string());
        (output.certain && output.record.is_none()).then_some(Output { name, ty, count, place })
    });
    outputs.collect::<Option<_>>().filter(|_| reading.declarations.complete)
}
