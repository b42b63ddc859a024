//! *Demotes* uniforms: turns them into plain globals, which a batch then loads for each instance.

use std::collections::{HashMap, HashSet};

use crate::draft::Edit;
use crate::error::Error;
use crate::outline::UniformStatement;
use crate::program::StageReading;
use crate::token::Token;

const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];

/// The edits that demote the uniforms called `names`.
pub fn demote(reading: &StageReading, names: &HashSet<&str>) -> Result<Vec<Edit>, Error> {
    let is_instance_number =
        |token: &&Token| matches!(token.text, "gl_InstanceID" | "gl_InstanceIDARB" | "gl_InstanceIndex");
    if let Some(token) = reading.preprocessed.tokens.iter().find(is_instance_number) {
        let advice = "it numbers the objects there; give the object a field for what you need";
        return Err(token.place.error(format!("a batch cannot read `{}`, as {advice}", token.text)));
    }
    check_initializers(reading, names)?;
    let mut edits = Vec::new();
    for statement in &reading.scanned.outline.uniforms {
        edits.extend(demote_in_statement(reading, statement, names)?);
    }
    Ok(edits)
}

/// Removes `uniform` and `layout(..)` if the statement's first name is demoted. Wherever a demoted name and a kept one
/// meet, the comma between them ends the statement and starts another: `uniform float a, b;` may become
/// `uniform float a; float b;`.
fn demote_in_statement(
    reading: &StageReading,
    statement: &UniformStatement,
    names: &HashSet<&str>,
) -> Result<Vec<Edit>, Error> {
    let tokens = &reading.preprocessed.tokens;
    let qualifiers = &tokens[statement.qualifiers.clone()];
    let mut edits = Vec::new();
    let mut previous_if_demoted = None;
    for (position, &index) in statement.names.iter().enumerate() {
        let this_if_demoted = names.contains(tokens[index].text).then_some(&tokens[index]);
        let demoted_at_boundary = this_if_demoted.xor(previous_if_demoted);
        previous_if_demoted = this_if_demoted;
        let Some(name) = demoted_at_boundary else { continue };

        let refuse = |reason| name.place.error(format!("`{}` cannot vary in a batch, as {reason}", name.text));
        let replace = |first, last, text| {
            let reason = "a macro or a line break hides its declaration; write `uniform TYPE NAME;` out in full";
            Edit::of_tokens(reading, first, last, text).ok_or_else(|| refuse(reason))
        };
        if position == 0 {
            for (start, qualifier) in qualifiers.iter().enumerate() {
                let last = match qualifier.text {
                    "uniform" => qualifier,
                    "layout" => &qualifiers[start + group_length(&qualifiers[start + 1..])],
                    _ => continue,
                };
                edits.push(replace(qualifier, last, " ".into())?);
            }
        } else {
            let ty = type_for_second_statement(&tokens[statement.ty.clone()]);
            let ty = ty.ok_or_else(|| refuse("it shares a struct without a name; give that a name"))?;
            let precision = qualifiers.iter().map(|token| token.text).find(|word| PRECISIONS.contains(word));
            let storage = if this_if_demoted.is_some() { "" } else { "uniform" };
            let comma = &tokens[index - 1];
            edits.push(replace(comma, comma, format!("; {storage} {} {ty} ", precision.unwrap_or("")))?);
        }
    }
    Ok(edits)
}

/// The number of tokens from the bracket that starts `tokens` to the one that closes it.
fn group_length(tokens: &[Token]) -> usize {
    let mut open_brackets = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.symbol() {
            b'(' | b'[' => open_brackets += 1,
            b')' | b']' => open_brackets -= 1,
            _ => {}
        }
        if open_brackets <= 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// Writes a type without defining its struct again. Returns `None` for a struct that has no name.
fn type_for_second_statement(ty: &[Token]) -> Option<String> {
    let words: Vec<_> = ty.iter().map(|token| token.text).collect();
    match words[..] {
        ["struct", "{", ..] => None,
        ["struct", name, ..] => {
            let array_dimensions = words.rsplit(|word| *word == "}").next()?.join(" ");
            Some(format!("{name} {array_dimensions}"))
        }
        _ => Some(words.join(" ")),
    }
}

/// Fails if the initializer of a global reads a demoted uniform, itself or through a function that it calls. Such an
/// initializer runs before `main`, and so before the object is loaded.
fn check_initializers(reading: &StageReading, names: &HashSet<&str>) -> Result<(), Error> {
    let tokens = &reading.preprocessed.tokens;
    let outline = &reading.scanned.outline;
    let mut unvisited_functions = HashMap::<_, Vec<_>>::new();
    for function in &outline.functions {
        unvisited_functions.entry(tokens[function.start].text).or_default().push(function.clone());
    }
    for initializer in &outline.initializers {
        let mut to_visit = vec![initializer.clone()];
        while let Some(code) = to_visit.pop() {
            for token in without_member_names(&tokens[code]) {
                if names.contains(token.text) {
                    return Err(tokens[initializer.start].place.error(format!(
                        "this global's initializer reads `{}` before a batch can set it; assign the global in `main`",
                        token.text
                    )));
                }
                if let Some(overloads) = unvisited_functions.remove(token.text) {
                    to_visit.extend(overloads);
                }
            }
        }
    }
    Ok(())
}

fn without_member_names<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t Token<'a>> {
    (0..tokens.len()).filter(|&index| index == 0 || tokens[index - 1].text != ".").map(|index| &tokens[index])
}
