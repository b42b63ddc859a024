//! Splits a file into the logical lines that the preprocessor reads: comments are removed, and continued lines joined.

use std::ops::Range;

use crate::error::FileLine;

/// One file, without its comments and blank lines.
pub struct SourceFile {
    pub name: String,
    text: String,
    lines: Vec<LineSpan>,
}

struct LineSpan {
    /// The number that the line has in the file, counting from 1.
    number: u32,
    /// The line's bytes in [`SourceFile::text`].
    bytes: Range<usize>,
}

/// A logical line, and where it came from.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub place: FileLine<'a>,
}

impl SourceFile {
    pub fn new(name: String, raw: &str) -> Self {
        let without_byte_order_mark = raw.trim_start_matches('\u{feff}');
        let mut splitter =
            LineSplitter { rest: without_byte_order_mark.as_bytes(), line_number: 1, open_comment: None };
        let mut text = Vec::with_capacity(raw.len());
        let mut lines = Vec::new();
        while !splitter.rest.is_empty() {
            let start = text.len();
            match splitter.copy_line(&mut text) {
                Some(number) => lines.push(LineSpan { number, bytes: start..text.len() }),
                None => text.truncate(start),
            }
        }
        if let Some(number) = splitter.open_comment {
            // The driver never sees the comment, so an `#error` makes it report the mistake.
            let start = text.len();
            text.extend(b"#error unterminated comment");
            lines.push(LineSpan { number, bytes: start..text.len() });
        }
        Self { name, text: String::from_utf8(text).expect("only whole characters are dropped"), lines }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|line| Line {
            text: &self.text[line.bytes.start..line.bytes.end],
            place: FileLine { file: &self.name, line: Some(line.number) },
        })
    }
}

#[derive(Clone, Copy)]
struct LineSplitter<'a> {
    rest: &'a [u8],
    line_number: u32,
    /// The line on which a block comment began, while that comment is open.
    open_comment: Option<u32>,
}

impl LineSplitter<'_> {
    /// Appends one logical line to `text`. Returns the line number of its first token, or `None` if it is blank.
    fn copy_line(&mut self, text: &mut Vec<u8>) -> Option<u32> {
        let mut first_token_line = None;
        let mut is_directive = false;
        let mut is_in_quotes = false;
        while let Some(byte) = self.next_byte() {
            if self.open_comment.is_some() {
                match byte {
                    // A line break in a comment does not end a directive. Code is split there, to keep its line numbers.
                    b'\n' if !is_directive => break,
                    b'*' if self.eat(b'/') => self.open_comment = None,
                    _ => {}
                }
                continue;
            }
            match byte {
                b'\n' => break,
                b'/' if !is_in_quotes && self.eat(b'*') => {
                    self.open_comment = Some(self.line_number);
                    text.push(b' ');
                }
                b'/' if !is_in_quotes && self.eat(b'/') => {
                    while !matches!(self.next_byte(), None | Some(b'\n')) {}
                    break;
                }
                b' ' | b'\t' | 0x0b | 0x0c => text.push(byte),
                _ => {
                    if first_token_line.is_none() {
                        first_token_line = Some(self.line_number);
                        is_directive = byte == b'#';
                    }
                    // GLSL's only strings are file names in directives, and `//` opens no comment in those.
                    if byte == b'"' && is_directive {
                        is_in_quotes = !is_in_quotes && self.has_quote_on_this_line();
                    }
                    // A driver would stop reading at a NUL and report nothing, so it gets a character that it refuses.
                    text.push(if byte == 0 { b'@' } else { byte });
                }
            }
        }
        first_token_line
    }

    /// Takes the next byte. A backslash before a line break is skipped with it, and every line break reads as `\n`.
    fn next_byte(&mut self) -> Option<u8> {
        loop {
            match self.rest {
                [] => return None,
                [b'\\', b'\r', b'\n', rest @ ..] | [b'\\', b'\n' | b'\r', rest @ ..] => {
                    self.rest = rest;
                    self.line_number += 1;
                }
                [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => {
                    self.rest = rest;
                    self.line_number += 1;
                    return Some(b'\n');
                }
                [byte, rest @ ..] => {
                    self.rest = rest;
                    return Some(*byte);
                }
            }
        }
    }

    /// Takes the next byte if it is `byte`, and returns whether it was.
    fn eat(&mut self, byte: u8) -> bool {
        let mut ahead = *self;
        let is_next = ahead.next_byte() == Some(byte);
        if is_next {
            *self = ahead;
        }
        is_next
    }

    fn has_quote_on_this_line(&self) -> bool {
        self.rest.iter().find(|byte| matches!(byte, b'"' | b'\n' | b'\r')) == Some(&b'"')
    }
}
