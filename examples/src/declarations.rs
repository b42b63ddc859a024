//! The uniforms that a shader declares, for programs that learn of them only at run time.
//!
//! uniformly's GLSL reader gives each uniform's name, type and line. It keeps neither comments nor the text of
//! initializers, so this module takes those two from that line.

use std::collections::HashMap;

use anyhow::Result;
use uniform_glsl::{Files, Kind, Length, Program, Variable};
use uniformly::{
    Sampler2D, Setting, Source, Uniform,
    schema::{Numeric, Type},
};

/// One uniform or block of a shader.
pub struct DeclaredUniform {
    pub name: String,
    /// The type, if it is a scalar, a vector, a matrix, a sized array of those, or a `sampler2D`.
    pub ty: Option<Type>,
    /// Where the uniform is declared, as `file:line`.
    pub place: String,
    /// The text after the `=`, if the declaration has one. It is empty if it is not on the line of the name.
    pub initializer: Option<String>,
    /// The comment beside the declaration, without its delimiters. It is empty if there is none.
    pub comment: String,
}

/// Lists the uniforms and blocks of all the stages, in the order of their declarations.
pub fn declared_uniforms(source: &Source) -> Result<Vec<DeclaredUniform>> {
    let mut files = Files::default();
    let mut lines_by_file = HashMap::new();
    for (name, text) in source.files() {
        files.insert(name, text.to_owned());
        lines_by_file.insert(name, split_lines(text));
    }
    let stages: Vec<_> = source.stages().map(|(stage, name)| (stage, name.to_owned())).collect();
    let defines: Vec<_> = source.defines().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    let interface = uniform_glsl::declarations(&Program { stages: &stages, files: &files, defines: &defines })?;

    let lines_from = |place: &str| {
        let (file, line_number) = place.rsplit_once(':')?;
        lines_by_file.get(file)?.get(line_number.parse::<usize>().ok()?.checked_sub(1)?..)
    };
    let describe = |variable: &Variable| {
        let lines = lines_from(variable.place).unwrap_or_default();
        let initializer = || initializer_of(variable.name, lines).unwrap_or_default().trim().to_owned();
        DeclaredUniform {
            name: variable.name.to_owned(),
            ty: type_of(variable),
            place: variable.place.to_owned(),
            initializer: (variable.kind == Kind::Initialized).then(initializer),
            comment: comment_beside(variable.name, lines).unwrap_or_default().trim().to_owned(),
        }
    };
    Ok(interface.with_table(|table| table.top_level().iter().map(describe).collect()))
}

/// Parses a value written as `1,2` or as `vec2(1, 2)`. As in GLSL, one number stands for all components of a vector.
pub fn parse_value(ty: Numeric, text: &str) -> Option<Setting> {
    let arguments = text.strip_prefix(ty.glsl()).and_then(|rest| rest.trim().strip_prefix('(')?.strip_suffix(')'));
    let parse_component = |text: &str| match text.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse::<f64>().ok().filter(|&number| (number as f32).is_finite()),
    };
    let components = arguments.unwrap_or(text).split(',').map(parse_component).collect::<Option<Vec<_>>>()?;
    match components[..] {
        [only] if !ty.glsl().starts_with("mat") => Setting::from_components(ty, &vec![only; ty.words()]),
        _ => Setting::from_components(ty, &components),
    }
}

fn type_of(variable: &Variable) -> Option<Type> {
    match (Numeric::from_glsl(variable.ty).map(Type::Numeric), variable.lengths) {
        (Some(ty), []) => Some(ty),
        (Some(element), &[Length::Known(length)]) => element.array(Some(length)),
        (None, []) if variable.ty == "sampler2D" => Some(Sampler2D::TYPE),
        _ => None,
    }
}

/// Splits text where GLSL ends a line: at a line feed, a carriage return, or the two together.
fn split_lines(text: &str) -> Vec<&str> {
    text.lines().flat_map(|line| line.split('\r')).collect()
}

/// Finds the comment that belongs to the uniform `name`, whose declaration is on the first of `lines`.
///
/// That is a `/* = .. */` straight after the name or the semicolon, or else the declaration's next `//` comment.
fn comment_beside<'a>(name: &str, lines: &[&'a str]) -> Option<&'a str> {
    let (first_line, later_lines) = lines.split_first()?;
    let after_name = text_after_word(first_line, name)?;
    if let Some(comment) = leading_value_comment(after_name) {
        return Some(comment);
    }
    for line in [after_name].iter().chain(later_lines) {
        let line_comment = line.split_once("//").map(|(_, comment)| comment);
        if let Some((_, after_semicolon)) = line.split_once(';') {
            return leading_value_comment(after_semicolon).or(line_comment);
        }
        if line_comment.is_some() {
            return line_comment;
        }
    }
    None
}

/// Returns the inside of a `/* = .. */` that `text` starts with.
fn leading_value_comment(text: &str) -> Option<&str> {
    let (comment, _) = text.trim_start().strip_prefix("/*")?.split_once("*/")?;
    comment.trim_start().starts_with('=').then_some(comment)
}

/// Finds the text between the `=` that follows `name` and the semicolon, on the first of `lines`.
fn initializer_of<'a>(name: &str, lines: &[&'a str]) -> Option<&'a str> {
    let (declarator, _) = text_after_word(lines.first()?, name)?.split_once(';')?;
    declarator.split_once('=').map(|(_, initializer)| initializer)
}

/// Returns what follows the first use of `word` in `line` that is not part of a longer name.
fn text_after_word<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    line.match_indices(word).find_map(|(start, _)| {
        let after = &line[start + word.len()..];
        (!line[..start].ends_with(is_in_name) && !after.starts_with(is_in_name)).then_some(after)
    })
}
