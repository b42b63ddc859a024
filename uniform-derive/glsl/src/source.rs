//! A file as the preprocessor reads it: logical lines, without comments.

use std::ops::Range;

use crate::error::Place;

pub struct Source {
    pub name: String,
    text: String,
    /// The number of each line that is not blank, and its span of `text`.
    lines: Vec<(u32, Range<usize>)>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub place: Place<'a>,
}

impl Source {
    pub fn new(name: String, raw: &str) -> Self {
        let mut reader = Reader { bytes: raw.trim_start_matches('\u{feff}').as_bytes(), number: 1 };
        let (mut text, mut lines) = (Vec::with_capacity(raw.len()), Vec::new());
        let mut comment = None;
        while !reader.bytes.is_empty() {
            let start = text.len();
            match reader.line(&mut text, &mut comment) {
                Some(number) => lines.push((number, start..text.len())),
                None => text.truncate(start),
            }
        }
        if let Some(number) = comment {
            // The driver never sees the comment, so it must hear of it another way.
            let start = text.len();
            text.extend(b"#error unterminated comment");
            lines.push((number, start..text.len()));
        }
        Self { name, text: String::from_utf8(text).expect("only whole characters are dropped"), lines }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|(number, span)| Line {
            text: &self.text[span.start..span.end],
            place: Place { file: &self.name, line: Some(*number) },
        })
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    number: u32,
}

impl Reader<'_> {
    /// Copies one logical line, and returns the number of its first token's line. `comment` is the line on which the
    /// block comment that is still open began.
    fn line(&mut self, text: &mut Vec<u8>, comment: &mut Option<u32>) -> Option<u32> {
        let (mut first, mut directive, mut quoted) = (None, false, false);
        while let Some(byte) = self.next() {
            match (byte, *comment) {
                // A comment's line breaks do not end a directive. Code is split at them, to keep its line numbers.
                (b'\n', Some(_)) if directive => {}
                (b'\n', _) => break,
                (b'*', Some(_)) if self.eat(b'/') => *comment = None,
                (_, Some(_)) => {}
                (b'/', _) if !quoted && self.eat(b'*') => {
                    *comment = Some(self.number);
                    text.push(b' ');
                }
                (b'/', _) if !quoted && self.eat(b'/') => {
                    while !matches!(self.next(), None | Some(b'\n')) {}
                    break;
                }
                (b' ' | b'\t' | 0x0b | 0x0c, _) => text.push(byte),
                _ => {
                    if first.is_none() {
                        (first, directive) = (Some(self.number), byte == b'#');
                    }
                    // Only an include's path is a string, in which `//` opens no comment.
                    if byte == b'"' && directive {
                        quoted = !quoted && self.closes_quote();
                    }
                    // A driver would stop reading at a NUL, and report nothing.
                    text.push(if byte == 0 { b'@' } else { byte });
                }
            }
        }
        first
    }

    /// The next byte, with continued lines spliced and every kind of line break as `\n`.
    fn next(&mut self) -> Option<u8> {
        loop {
            match self.bytes {
                [] => return None,
                [b'\\', b'\r', b'\n', rest @ ..] | [b'\\', b'\n' | b'\r', rest @ ..] => {
                    (self.bytes, self.number) = (rest, self.number + 1);
                }
                [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => {
                    (self.bytes, self.number) = (rest, self.number + 1);
                    return Some(b'\n');
                }
                [byte, rest @ ..] => {
                    self.bytes = rest;
                    return Some(*byte);
                }
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let mut ahead = Self { ..*self };
        let found = matches!(ahead.next(), Some(next) if next == byte);
        if found {
            *self = ahead;
        }
        found
    }

    fn closes_quote(&self) -> bool {
        self.bytes.iter().find(|byte| matches!(byte, b'"' | b'\n' | b'\r')) == Some(&b'"')
    }
}
