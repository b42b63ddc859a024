//! Splits a line into tokens.

use crate::error::FileLine;
use crate::limits::TOKEN_BYTES;
use crate::shown;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A name or a keyword.
    Word,
    /// A whole literal with its suffix, such as `7u` or `1.e-3f`.
    Number,
    /// Text in double quotes, with its quotes.
    Quoted,
    /// An operator, a bracket, or a character that GLSL does not have.
    Symbol,
}

/// A token that borrows its text from a line, or from the arena if the preprocessor made it.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub class: Class,
    pub place: FileLine<'a>,
    /// The row in which the token stands. For a token of a macro's body, that is the row of the call.
    pub row: u32,
    /// The row that `text` is a slice of, which may be that of a `#define`. `None` if the preprocessor made the text.
    pub spelt_in: Option<u32>,
    /// Whether the token is part of a macro's replacement, be it from the body or from an argument.
    pub is_from_macro: bool,
    /// Whether this is the name of a macro that was met inside that macro. Such a name never expands again.
    pub is_frozen: bool,
}

impl<'a> Token<'a> {
    /// The number that the preprocessor puts in the place of this token.
    pub fn computed(self, number: &'a str) -> Self {
        Self { text: number, class: Class::Number, spelt_in: None, is_from_macro: true, ..self }
    }

    /// The first byte of a symbol, or zero for any other token. This is cheaper to match on than the text.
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

/// The class and the text of the first token of `text`, and what follows that token.
pub fn split(text: &str) -> Option<(Class, &str, &str)> {
    let bytes = text.as_bytes();
    let mut start = 0;
    let len = bytes.len();
    while start < len && matches!(bytes[start], b' ' | b'\t' | 0x0b | 0x0c) {
        start += 1;
    }
    let (class, mut end) = match bytes.split_at(start).1 {
        [] => return None,
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Class::Word, start + 1),
        rest @ ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => (Class::Number, start + number_length(rest)),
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
    if let Class::Word = class {
        while end < len && matches!(bytes[end], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
            end += 1;
        }
    }
    Some((class, &text[start..end], &text[end..]))
}

/// The length of the literal that `bytes` begins with. As in C's preprocessor, every letter, digit and point belongs to
/// the literal, and so does the sign of an exponent.
fn number_length(bytes: &[u8]) -> usize {
    let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let mut length = 1;
    while length < bytes.len() {
        match bytes[length] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' => {}
            b'+' | b'-' if !is_hexadecimal && matches!(bytes[length - 1], b'e' | b'E') => {}
            _ => break,
        }
        length += 1;
    }
    length
}

/// Whether an expression may come straight after this word. After any other word, a name is being declared.
pub fn is_keyword_before_expression(word: &str) -> bool {
    matches!(word, "return" | "else" | "do" | "case")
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

/// If `line` is a directive, its name and what follows the name.
pub fn directive(line: &str) -> Option<(&str, &str)> {
    match first(line) {
        ("#", rest) => Some(first(rest)),
        _ => None,
    }
}
