//! Writes a draft as the user's own lines, with their macros and conditionals left for the driver.
//!
//! A replaced token is edited where it is spelt. A macro that is named like a word of the added text is undefined before
//! that text, and defined again after it.

use std::collections::{BTreeMap, HashMap};

use super::line_numbers::line_numbers;
use super::tokens::Span;
use super::{Draft, Section, TextLine};
use crate::program::StageReading;
use crate::token::{self, Token};

/// New text for a part of one line.
#[derive(Clone, Debug)]
pub struct Edit {
    pub(super) span: Span,
    pub(super) text: String,
}

impl Edit {
    /// Replaces the tokens from `first` to `last`. Returns `None` if a macro made either, or if they are on two lines.
    pub fn of_tokens(reading: &StageReading, first: &Token, last: &Token, text: String) -> Option<Self> {
        if first.is_from_macro || last.is_from_macro || first.row != last.row {
            return None;
        }
        let mut span = Span::of_token(reading, first)?;
        span.bytes.end = Span::of_token(reading, last)?.bytes.end;
        Some(Self { span, text })
    }
}

/// The changes to the user's lines, and what is known of the macros in them.
#[derive(Clone, Debug)]
pub(super) struct Unexpanded {
    edits: Vec<Edit>,
    /// The replacement of each word that `##` made. Such a word is spelt nowhere, so it is made a macro.
    pasted_words: BTreeMap<String, String>,
    /// The directives that stand in for `__LINE__`, by the row that they precede.
    line_directives: HashMap<usize, [String; 2]>,
    /// The macros that are in force where the header goes, each with the row of its `#define`.
    macros_at_header: HashMap<String, usize>,
    /// The same for the end of the stage, where the footer goes.
    macros_at_end: HashMap<String, usize>,
}

impl Unexpanded {
    pub fn new(reading: &StageReading, mut edits: Vec<Edit>, prefix: &str) -> Self {
        let stage = &reading.preprocessed;
        let line_numbers = line_numbers(stage, prefix);
        edits.extend(line_numbers.edits);
        Self {
            edits,
            pasted_words: BTreeMap::new(),
            line_directives: line_numbers.directives,
            macros_at_header: stage.definitions.in_force_at(stage.header_row.unwrap_or(0)),
            macros_at_end: stage.definitions.in_force_at(stage.lines.len()),
        }
    }

    pub fn replace(&mut self, span: Span, text: String) {
        self.edits.push(Edit { span, text });
    }

    pub fn replace_pasted(&mut self, word: &str, text: &str) {
        self.pasted_words.insert(word.to_owned(), text.to_owned());
    }

    pub fn apply_edits(&mut self, lines: &mut [TextLine]) {
        self.edits.sort_by_key(|edit| (edit.span.row, edit.span.bytes.start));
        // A word in a macro's body is edited once however often the macro is used, and one inside another edit not at all.
        self.edits.dedup_by(|edit, earlier| {
            edit.span.row == earlier.span.row && edit.span.bytes.start < earlier.span.bytes.end
        });
        for edits_of_row in self.edits.chunk_by(|a, b| a.span.row == b.span.row) {
            let line = &mut lines[edits_of_row[0].span.row].text;
            let mut edited = String::new();
            let mut copied_up_to = 0;
            for Edit { span, text } in edits_of_row {
                edited.extend([&line[copied_up_to..span.bytes.start], text]);
                copied_up_to = span.bytes.end;
            }
            *line = edited + &line[copied_up_to..];
        }
    }
}

/// The lines after `#version`. The edits must have been applied.
pub(super) fn write(draft: &Draft) -> Vec<TextLine> {
    let mut text = Vec::new();
    for (row, line) in draft.lines.iter().enumerate() {
        if draft.header_row == Some(row) {
            text.extend(shielded_header(draft).into_iter().map(TextLine::added));
        }
        if let Some(directives) = draft.unexpanded.line_directives.get(&row) {
            text.extend(directives.iter().cloned().map(TextLine::added));
        }
        text.push(line.clone());
    }
    text.extend(shielded_footer(draft).into_iter().map(TextLine::added));
    text
}

fn shielded_header(draft: &Draft) -> Vec<String> {
    let Unexpanded { macros_at_header, pasted_words, .. } = &draft.unexpanded;
    let header = draft.added_lines(Section::Header);
    let macros = macros_among(&header, |word| macros_at_header.contains_key(word));
    let mut lines: Vec<_> = macros.iter().map(|name| format!("#undef {name}")).collect();
    lines.extend_from_slice(&header);
    lines.extend(macros.iter().map(|&name| draft.lines[macros_at_header[name]].text.clone()));
    lines.extend(pasted_words.iter().map(|(word, replacement)| format!("#define {word} {replacement}")));
    lines
}

fn shielded_footer(draft: &Draft) -> Vec<String> {
    let Unexpanded { macros_at_end, pasted_words, .. } = &draft.unexpanded;
    let footer = draft.added_lines(Section::Footer);
    let macros = macros_among(&footer, |word| macros_at_end.contains_key(word) || pasted_words.contains_key(word));
    macros.iter().map(|name| format!("#undef {name}")).chain(footer.iter().cloned()).collect()
}

/// The words of `lines` that are macros, each once.
fn macros_among(lines: &[String], is_macro: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut macros: Vec<_> = lines.iter().flat_map(|line| token::all(line)).filter(|word| is_macro(word)).collect();
    macros.sort_unstable();
    macros.dedup();
    macros
}
