//! The vertex stage of a program that has none.

use uniform_glsl::{Draft, Driver, Input, Stage};

use super::defaults::built_in_stage;
use crate::error::{Error, Result};

pub(crate) const FULL_SCREEN_VERTEX: &str = include_str!("full_screen.vert");

/// A vertex stage that covers the target, and gives `fragment` the coordinates.
pub(super) fn vertex_stage_for(fragment: &Draft, driver: &Driver) -> Result<Draft> {
    if fragment.dialect.is_old() {
        let fault = "old GLSL keeps its `#version` if an external uniform has a name that later versions have built in";
        return Err(Error::Glsl(format!(
            "{fault}, and the built-in vertex stage needs a later one; rename that uniform"
        )));
    }
    let mut text = format!("{}\n", fragment.version_line());
    if let Some(Input { name, qualifiers, .. }) = coordinates(&fragment.inputs)? {
        if !qualifiers.is_empty() {
            // A qualifier may need one of the fragment stage's extensions.
            text += &fragment.extension_lines();
        }
        // These macros give the built-in output the name and the qualifiers of the fragment stage's input.
        text += &format!("#define uv {name}\n#define out {qualifiers} out\n");
    }
    built_in_stage(Stage::Vertex, text + FULL_SCREEN_VERTEX, fragment, driver)
}

/// The one input that the code reads, or else the one called `uv`.
pub(super) fn coordinates(inputs: &[Input]) -> Result<Option<&Input>> {
    let read: Vec<_> = inputs.iter().filter(|input| input.is_mentioned).collect();
    match (&read[..], inputs.iter().find(|input| input.name == "uv")) {
        ([only], _) => Ok(Some(only)),
        // Some drivers would link this, and leave both inputs undefined.
        ([first, second, ..], None) => Err(Error::Glsl(format!(
            "the fragment stage reads the inputs `{}` and `{}`, but the built-in vertex stage gives only one; \
             call that one `uv`, or add a vertex stage",
            first.name, second.name
        ))),
        (_, uv) => Ok(uv),
    }
}
