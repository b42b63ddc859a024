//! Gives `__LINE__` the number that its line has in the user's file. A driver would count the flattened lines.
//!
//! `#line` would do that too, but then a driver's log could no longer be traced to its file.

use std::collections::HashMap;

use crate::draft::Edit;
use crate::program::Reading;
use crate::token;

#[derive(Default)]
pub struct LineNumbers {
    /// Each `__LINE__` becomes its number, or in the body of a macro a macro of ours.
    pub edits: Vec<Edit>,
    /// The directives that give our macro its value, by the row that they must precede.
    pub directives: HashMap<usize, [String; 2]>,
}

pub fn line_numbers(reading: &Reading, prefix: &str) -> LineNumbers {
    let mut found = LineNumbers::default();
    if reading.numbered_lines.is_empty() {
        return found;
    }
    let ours = format!("{prefix}line");
    // No directive may stand among the arguments of a macro, so one goes before the row that opened the brackets.
    let (mut open_brackets, mut outermost_row) = (0usize, 0);
    for (row, line) in reading.lines.iter().enumerate() {
        let directive = token::directive(line.text).map(|(name, _)| name);
        let number = line.place.line.unwrap_or(0);
        if open_brackets == 0 {
            outermost_row = row;
        }
        if reading.numbered_lines.contains(&(line.place.file, number)) {
            let directives = || [format!("#undef {ours}"), format!("#define {ours} {number}")];
            found.directives.entry(outermost_row).or_insert_with(directives);
        }
        let mut is_tested = false;
        for word in token::all(line.text) {
            match word {
                "(" if directive.is_none() => open_brackets += 1,
                ")" if directive.is_none() => open_brackets = open_brackets.saturating_sub(1),
                "__LINE__" if !is_tested => {
                    let text = if directive == Some("define") { ours.clone() } else { number.to_string() };
                    found.edits.push(Edit::of_word(reading, row, word, text));
                }
                _ => {}
            }
            is_tested = matches!(word, "ifdef" | "ifndef" | "defined") || is_tested && word == "(";
        }
    }
    found
}
