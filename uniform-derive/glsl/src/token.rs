//! Splits a line into tokens.

use crate::error::Place;
use crate::limits::TOKEN_BYTES;
use crate::shown;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    /// Starts with a digit. Only integers matter to us, so `1.5` is three tokens.
    Number,
    /// Text in double quotes, with its quotes.
    Quoted,
    /// An operator, a bracket, or a character that GLSL does not have.
    Symbol,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub class: Class,
    pub place: Place<'a>,
    /// The index of the flattened line that `text` is a slice of. `None` if it came from a macro.
    pub row: Option<u32>,
    /// The same index, also for a token of a macro's body or argument. `None` if the preprocessor made its text.
    pub spelt_in: Option<u32>,
    /// The name of a macro met inside that macro, which never expands again.
    pub frozen: bool,
}

impl Token<'_> {
    /// The first byte of a symbol, or else zero: cheaper to match on than the text.
    pub fn symbol(&self) -> u8 {
        if let Class::Symbol = self.class { self.text.as_bytes()[0] } else { 0 }
    }
}

/// Whether `text` has the form of a GLSL name. Keywords have it too.
pub fn is_identifier(text: &str) -> bool {
    matches!(split(text), Some((Class::Word, word, _)) if word.len() == text.len())
}

/// Refuses a name that could not be written into GLSL as one word. `what` is what it names, such as "a define".
pub fn check_name(name: &str, what: &str) -> Result<(), String> {
    if !is_identifier(name) {
        Err(format!("\"{}\" cannot name {what}; use letters, digits and underscores", shown(name)))
    } else if name.len() > TOKEN_BYTES {
        Err(format!("\"{}\" cannot name {what}; use at most {TOKEN_BYTES} characters", shown(name)))
    } else {
        Ok(())
    }
}

/// The first token of `text`, and what follows it.
pub fn split(text: &str) -> Option<(Class, &str, &str)> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    let len = bytes.len();
    while start < len && matches!(bytes[start], b' ' | b'\t' | 0x0b | 0x0c) {
        start += 1;
    }
    let (class, mut end) = match bytes.split_at(start).1 {
        [] => return None,
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Class::Word, start + 1),
        [b'0'..=b'9', ..] => (Class::Number, start + 1),
        [b'"', rest @ ..] => match rest.iter().position(|&byte| byte == b'"') {
            Some(inner) => (Class::Quoted, start + inner + 2),
            None => (Class::Symbol, start + 1),
        },
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Class::Symbol, start + 3),
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => {
            (Class::Symbol, start + 2)
        }
        [a @ (b'<' | b'>' | b'&' | b'|' | b'^' | b'+' | b'-' | b'#'), b, ..] if *a == *b => (Class::Symbol, start + 2),
        [0x80..=0xff, ..] => (Class::Symbol, text.ceil_char_boundary(start + 1)),
        _ => (Class::Symbol, start + 1),
    };
    if let Class::Word | Class::Number = class {
        while end < len && matches!(bytes[end], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
            end += 1;
        }
    }
    Some((class, &text[start..end], &text[end..]))
}

/// The text of each token of a line.
pub fn all(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (_, token, rest) = split(line)?;
        line = rest;
        Some(token)
    })
}

/// The first token of `text`, or `""`, and what follows it.
pub fn first(text: &str) -> (&str, &str) {
    split(text).map_or(("", ""), |(_, token, rest)| (token, rest))
}

/// The name of the directive that `line` is, and what follows the name.
pub fn directive(line: &str) -> Option<(&str, &str)> {
    match first(line) {
        ("#", rest) => Some(first(rest)),
        _ => None,
    }
}
