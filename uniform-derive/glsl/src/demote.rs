//! Turns uniforms into plain globals, which a batch then loads for each instance.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::draft::Edit;
use crate::error::Error;
use crate::program::Reading;
use crate::token::Token;

/// Where a stage's top-level statements have their parts, as indices of its tokens.
#[derive(Default)]
pub struct Outline {
    pub uniforms: Vec<UniformStatement>,
    /// Of the globals that are neither uniforms nor constants.
    pub initializers: Vec<Range<usize>>,
    /// The name of each function, and all that follows it up to the end of its body.
    pub functions: Vec<Range<usize>>,
}

pub struct UniformStatement {
    pub qualifiers: Range<usize>,
    pub ty: Range<usize>,
    pub names: Vec<usize>,
}

/// The edits that demote the uniforms called `names`.
pub fn demote(reading: &Reading, names: &HashSet<&str>) -> Result<Vec<Edit>, Error> {
    let reserved = |token: &&Token| matches!(token.text, "gl_InstanceID" | "gl_InstanceIDARB" | "gl_InstanceIndex");
    if let Some(token) = reading.tokens.iter().find(reserved) {
        let advice = "it numbers the objects there; give the object a field for what you need";
        return Err(token.place.error(format!("a batch cannot read `{}`, as {advice}", token.text)));
    }
    check_initializers(reading, names)?;
    let mut edits = Vec::new();
    for statement in &reading.outline.uniforms {
        split(reading, statement, names, &mut edits)?;
    }
    Ok(edits)
}

/// Ends the statement and starts another wherever a demoted name and a kept one meet.
fn split(
    reading: &Reading,
    statement: &UniformStatement,
    names: &HashSet<&str>,
    edits: &mut Vec<Edit>,
) -> Result<(), Error> {
    let tokens = &reading.tokens;
    let (qualifiers, ty) = (&tokens[statement.qualifiers.clone()], &tokens[statement.ty.clone()]);
    let mut demoted = None;
    for (position, &index) in statement.names.iter().enumerate() {
        let here = names.contains(tokens[index].text).then_some(&tokens[index]);
        let before = std::mem::replace(&mut demoted, here);
        let Some(name) = here.xor(before) else { continue };
        let refuse = |reason| name.place.error(format!("`{}` cannot vary in a batch, as {reason}", name.text));
        let replace = |first, last, text| {
            let reason = "a macro or a line break hides its declaration; write `uniform TYPE NAME;` out in full";
            Edit::replace(reading, first, last, text).ok_or_else(|| refuse(reason))
        };
        if position == 0 {
            for (start, qualifier) in qualifiers.iter().enumerate() {
                let last = match qualifier.text {
                    "uniform" => qualifier,
                    "layout" => layout_end(&qualifiers[start..]),
                    _ => continue,
                };
                edits.push(replace(qualifier, last, " ".into())?);
            }
        } else {
            let ty = type_name(ty).ok_or_else(|| refuse("it shares a struct without a name; give that a name"))?;
            let precision = qualifiers.iter().map(|token| token.text).find(|word| PRECISIONS.contains(word));
            let storage = if here.is_some() { "" } else { "uniform" };
            let comma = &tokens[index - 1];
            edits.push(replace(comma, comma, format!("; {storage} {} {ty} ", precision.unwrap_or("")))?);
        }
    }
    Ok(())
}

const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];

fn layout_end<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t Token<'a> {
    &tokens[group_length(&tokens[1..])]
}

/// How many tokens the bracket that starts `tokens` spans.
fn group_length(tokens: &[Token]) -> usize {
    let mut open = 0;
    let closes = |token: &Token| {
        open += i32::from(matches!(token.symbol(), b'(' | b'[')) - i32::from(matches!(token.symbol(), b')' | b']'));
        open <= 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1)
}

/// A type as a second statement can write it, without defining its struct again.
fn type_name(ty: &[Token]) -> Option<String> {
    let words: Vec<_> = ty.iter().map(|token| token.text).collect();
    match words[..] {
        ["struct", "{", ..] => None,
        ["struct", tag, ..] => Some(format!("{tag} {}", words.rsplit(|word| *word == "}").next()?.join(" "))),
        _ => Some(words.join(" ")),
    }
}

/// The tokens that are not the names of members.
fn free_words<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t Token<'a>> {
    (0..tokens.len()).filter(|&index| index == 0 || tokens[index - 1].text != ".").map(|index| &tokens[index])
}

/// A global's initializer runs before `main`, and so before the object is loaded.
fn check_initializers(reading: &Reading, names: &HashSet<&str>) -> Result<(), Error> {
    let mut unvisited = HashMap::<_, Vec<_>>::new();
    for function in &reading.outline.functions {
        unvisited.entry(reading.tokens[function.start].text).or_default().push(function.clone());
    }
    for initializer in &reading.outline.initializers {
        let mut reached = vec![initializer.clone()];
        while let Some(code) = reached.pop() {
            for token in free_words(&reading.tokens[code]) {
                if names.contains(token.text) {
                    return Err(reading.tokens[initializer.start].place.error(format!(
                        "this global's initializer reads `{}` before a batch can set it; assign the global in `main`",
                        token.text
                    )));
                }
                reached.extend(unvisited.remove(token.text).unwrap_or_default());
            }
        }
    }
    Ok(())
}
