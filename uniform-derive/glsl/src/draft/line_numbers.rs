//! Gives `__LINE__` the number that its line has in the user's file. A driver would count the lines of the whole text.
//!
//! `#line` would do that too, but then a driver's log could no longer be traced to its file.

use std::collections::HashMap;

use super::Edit;
use super::tokens::Span;
use crate::preprocess::Preprocessed;
use crate::token;

#[derive(Default)]
pub(super) struct LineNumbers {
    /// These replace each `__LINE__` by its number. In a `#define` the number depends on the call, so there a stand-in
    /// macro takes its place.
    pub edits: Vec<Edit>,
    /// The directives that give the stand-in macro its value, by the row that they must precede.
    pub directives: HashMap<usize, [String; 2]>,
}

pub(super) fn line_numbers(stage: &Preprocessed, prefix: &str) -> LineNumbers {
    let mut found = LineNumbers::default();
    if stage.uses_of_line_macro.is_empty() {
        return found;
    }
    let stand_in = format!("{prefix}line");
    // No directive may stand among the arguments of a macro, so the directives go before the row that opened the brackets.
    let mut open_brackets = 0usize;
    let mut outermost_row = 0;
    for (row, line) in stage.lines.iter().enumerate() {
        let directive = token::directive(line.text).map(|(name, _)| name);
        let number = line.place.line.unwrap_or(0);
        if open_brackets == 0 {
            outermost_row = row;
        }
        if stage.uses_of_line_macro.contains(&line.place) {
            let directives = || [format!("#undef {stand_in}"), format!("#define {stand_in} {number}")];
            found.directives.entry(outermost_row).or_insert_with(directives);
        }
        // In `#ifdef __LINE__` and `defined(__LINE__)` the name must stay.
        let mut is_operand_of_defined = false;
        for word in token::all(line.text) {
            match word {
                "(" if directive.is_none() => open_brackets += 1,
                ")" if directive.is_none() => open_brackets = open_brackets.saturating_sub(1),
                "__LINE__" if !is_operand_of_defined => {
                    let text = if directive == Some("define") { stand_in.clone() } else { number.to_string() };
                    found.edits.push(Edit { span: Span::of(row, line.text, word), text });
                }
                _ => {}
            }
            is_operand_of_defined =
                matches!(word, "ifdef" | "ifndef" | "defined") || is_operand_of_defined && word == "(";
        }
    }
    found
}
