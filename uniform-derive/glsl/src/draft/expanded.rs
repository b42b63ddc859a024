//! Writes a draft from its tokens. No macro or conditional is left, so nothing has to be shielded from them.

use super::{Draft, Section, TextLine, tokens};

/// The lines after `#version`. Each holds the tokens of one of the user's lines, so that a log can be traced to that.
pub(super) fn write(draft: &Draft) -> Vec<TextLine> {
    let mut text = Vec::new();
    let mut directives = draft.compiler_directives.iter().peekable();
    let mut unwritten = draft.code.as_slice();
    for (row, line) in draft.lines.iter().enumerate() {
        if draft.header_row == Some(row) {
            text.extend(draft.added_lines(Section::Header).into_iter().map(TextLine::added));
        }
        if directives.next_if_eq(&&row).is_some() {
            text.push(line.clone());
        }
        // A macro whose arguments span lines may put a token of an earlier row after one of this row.
        let count = unwritten.iter().take_while(|token| token.row <= row).count();
        let (of_this_row, later) = unwritten.split_at(count);
        if !of_this_row.is_empty() {
            text.push(TextLine { text: tokens::join(of_this_row), origin: line.origin.clone() });
        }
        unwritten = later;
    }
    text.extend(draft.added_lines(Section::Footer).into_iter().map(TextLine::added));
    text
}
