//! A stage to which text can still be added, safely from the user's macros and names.
//!
//! The driver gets the user's macros unexpanded, so three rules keep the two texts apart:
//!
//! - Each name that is added starts with a prefix that no word of the program starts with.
//! - A macro that is named like a word of the added text is undefined before that text, and defined again after it.
//! - Within the user's own lines, one word is only ever replaced by a name with the prefix, or by a number.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::assemble::{Output, StageText};
use crate::dialect::Dialect;
use crate::interface::Interface;
use crate::line_numbers::line_numbers;
use crate::program::Reading;
use crate::stage::Stage;
use crate::token::{self, Class, Token};
use crate::varyings::{Input, inputs, outputs};

/// The built-in variables and functions that [`Draft::redirect`] takes.
const BUILT_INS: [&str; 5] = ["gl_FragCoord", "gl_PointCoord", "dFdy", "dFdyFine", "dFdyCoarse"];

/// One stage before its text is written. It keeps the user's macros from whatever is added to it.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Which stage this is.
    pub stage: Stage,
    /// The version of GLSL that it is in.
    pub dialect: Dialect,
    /// What this stage declares.
    pub interface: Interface,
    /// Its `in` variables of the type `vec2`.
    pub inputs: Vec<Input>,
    /// The names in its active `#extension` lines.
    pub extensions: Vec<String>,
    /// What each added name must start with. No word of the program does.
    pub prefix: String,
    outputs: Option<Vec<Output>>,
    version: Row,
    rows: Vec<Row>,
    edits: Vec<Edit>,
    uses: Vec<Use>,
    /// The directives for `__LINE__`, by the row that they precede.
    line_directives: HashMap<usize, [String; 2]>,
    /// The row before which declarations are added. A stage without code has none.
    header_row: Option<usize>,
    /// The row of the `#define` of each macro that is in force there.
    macros_at_header: HashMap<String, usize>,
    macros_at_end: HashSet<String>,
    header: Vec<String>,
    /// The `#define`s that redirect the words that `##` makes.
    pasted: Vec<String>,
    footer: Vec<String>,
    before_main: String,
    after_main: String,
}

/// One line of the text.
#[derive(Clone, Debug, Default)]
struct Row {
    text: String,
    file: Arc<str>,
    line: Option<u32>,
}

/// Replaces a span of one flattened line.
#[derive(Clone, Debug)]
pub struct Edit {
    row: usize,
    span: Range<usize>,
    text: String,
}

impl Edit {
    /// Replaces the tokens from `first` to `last`, unless a macro made one of them or they are on two lines.
    pub fn replace(reading: &Reading, first: &Token, last: &Token, text: String) -> Option<Self> {
        let row = first.row.filter(|_| first.row == last.row)? as usize;
        Some(Self { row, span: span(reading, row, first.text).start..span(reading, row, last.text).end, text })
    }

    /// Replaces a word that is a slice of the line at `row`.
    pub fn of_word(reading: &Reading, row: usize, word: &str, text: String) -> Self {
        Self { row, span: span(reading, row, word), text }
    }
}

fn span(reading: &Reading, row: usize, word: &str) -> Range<usize> {
    let start = word.as_ptr().addr() - reading.lines[row].text.as_ptr().addr();
    start..start + word.len()
}

/// A place where the active code names `main`, or uses one of [`BUILT_INS`].
#[derive(Clone, Debug)]
struct Use {
    word: &'static str,
    /// The edit that would remove it. A word that `##` made has none.
    removal: Option<Edit>,
}

fn uses(reading: &Reading) -> Vec<Use> {
    let mut found = Vec::new();
    // A function or a struct of the user's hides the built-in function of its name from there on.
    let mut hidden = HashSet::new();
    for window in reading.tokens.windows(3) {
        let [previous, token, next] = window else { continue };
        let Some(word) = BUILT_INS.into_iter().chain(["main"]).find(|word| *word == token.text) else { continue };
        let is_declared = previous.class == Class::Word && !matches!(previous.text, "return" | "else" | "do");
        let is_call = next.text == "(";
        let is_use = match word {
            "main" => is_call,
            "gl_FragCoord" | "gl_PointCoord" => !is_declared,
            _ => {
                if previous.text == "struct" || is_declared && is_call {
                    hidden.insert(word);
                }
                is_call && !hidden.contains(word)
            }
        };
        if is_use {
            // It is edited where it is spelt, which may be in the body or the argument of a macro.
            let removal = token.spelt_in.map(|row| Edit::of_word(reading, row as usize, token.text, String::new()));
            found.push(Use { word, removal });
        }
    }
    found
}

/// The first of `uniformly_`, `uniformly1_`, `uniformly2_` and so on that no word of these stages starts with.
pub fn unused_prefix(readings: &[Reading]) -> String {
    const STEM: &str = "uniformly";
    let mut taken = HashSet::new();
    for reading in readings {
        let pasted = reading.tokens.iter().filter(|token| token.spelt_in.is_none()).map(|token| token.text);
        for text in reading.lines.iter().map(|line| line.text).chain(pasted) {
            taken.extend(text.split(STEM).skip(1).filter_map(|rest| Some(rest.split_once('_')?.0)));
        }
    }
    let (mut count, mut number) = (0, String::new());
    while taken.contains(number.as_str()) {
        count += 1;
        number = count.to_string();
    }
    format!("{STEM}{number}_")
}

impl Draft {
    pub(crate) fn new(stage: Stage, reading: &Reading, interface: Interface, edits: Vec<Edit>, prefix: &str) -> Self {
        let line_numbers = line_numbers(reading, prefix);
        let mut files = HashMap::new();
        let mut rows = [&reading.version].into_iter().chain(&reading.lines).map(|line| Row {
            text: line.text.to_owned(),
            file: Arc::clone(files.entry(line.place.file).or_insert_with(|| Arc::from(line.place.file))),
            line: line.place.line,
        });
        let version = rows.next().unwrap_or_default();
        let macros_at = |row| reading.definitions.at(row).into_iter().map(|(name, row)| (name.to_owned(), row));
        Self {
            stage,
            dialect: reading.dialect,
            interface,
            inputs: inputs(reading),
            extensions: reading.extensions.iter().map(|&name| name.to_owned()).collect(),
            prefix: prefix.to_owned(),
            outputs: outputs(reading),
            version: Row { text: version.text.trim().to_owned(), ..version },
            rows: rows.collect(),
            edits: [edits, line_numbers.edits].concat(),
            line_directives: line_numbers.directives,
            uses: uses(reading),
            header_row: reading.header_row,
            macros_at_header: macros_at(reading.header_row.unwrap_or(0)).collect(),
            macros_at_end: macros_at(reading.lines.len()).map(|(name, _)| name).collect(),
            header: reading.dialect.precision_line().into_iter().collect(),
            pasted: Vec::new(),
            footer: Vec::new(),
            before_main: String::new(),
            after_main: String::new(),
        }
    }

    /// Its `#version` line.
    pub fn version_line(&self) -> &str {
        &self.version.text
    }

    /// Adds one line before the stage's own code, and after any `#extension`. There, no name of the user's hides a
    /// built-in function.
    pub fn declare(&mut self, line: String) {
        self.header.push(line);
    }

    /// Adds one line after the stage's own code.
    pub fn append(&mut self, line: String) {
        self.footer.push(line);
    }

    /// Adds statements that run before the stage's own `main`.
    pub fn before_main(&mut self, statements: &str) {
        self.before_main += statements;
    }

    /// Adds statements that run after the stage's own `main`, wherever that returns.
    pub fn after_main(&mut self, statements: &str) {
        self.after_main += statements;
    }

    /// Makes the user's code use `replacement` in the place of a built-in that depends on the direction of y, such as
    /// `gl_FragCoord` or `dFdy`. Returns whether the code uses it at all.
    pub fn redirect(&mut self, word: &str, replacement: &str) -> bool {
        let uses: Vec<_> = self.uses.extract_if(.., |found| found.word == word).collect();
        if uses.iter().any(|found| found.removal.is_none()) {
            self.pasted.push(format!("#define {word} {replacement}"));
            self.macros_at_end.insert(word.to_owned());
        }
        let removals = uses.iter().filter_map(|found| found.removal.clone());
        self.edits.extend(removals.map(|removal| Edit { text: replacement.to_owned(), ..removal }));
        !uses.is_empty()
    }

    /// Writes the text.
    pub fn finish(mut self) -> StageText {
        self.wrap_main();
        self.apply_edits();
        let (header, footer) = (self.shielded_header(), self.shielded_footer());
        let ours = |text| Row { text, ..Row::default() };
        let mut rows = vec![self.version];
        for (index, row) in self.rows.into_iter().enumerate() {
            if self.header_row == Some(index) {
                rows.extend(header.iter().cloned().map(ours));
            }
            rows.extend(self.line_directives.remove(&index).into_iter().flatten().map(ours));
            rows.push(row);
        }
        rows.extend(footer.into_iter().map(ours));
        StageText {
            stage: self.stage,
            text: rows.iter().flat_map(|row| [row.text.trim_ascii_end(), "\n"]).collect(),
            dialect: self.dialect,
            interface: self.interface,
            outputs: self.outputs,
            places: rows.into_iter().map(|row| (row.file, row.line)).collect(),
        }
    }

    fn wrap_main(&mut self) {
        let inner = format!("{}main", self.prefix);
        let has_additions = !(self.before_main.is_empty() && self.after_main.is_empty());
        // Without a `main`, the driver's own complaint is the clearest.
        if has_additions && self.redirect("main", &inner) {
            self.append(format!("void main() {{ {} {inner}(); {} }}", self.before_main, self.after_main));
        }
    }

    fn apply_edits(&mut self) {
        self.edits.sort_by_key(|edit| (edit.row, edit.span.start));
        // A word in a macro's body is edited once however often the macro is used, and one inside another edit not at all.
        self.edits.dedup_by(|edit, earlier| edit.row == earlier.row && edit.span.start < earlier.span.end);
        for edits in self.edits.chunk_by(|a, b| a.row == b.row) {
            let text = &mut self.rows[edits[0].row].text;
            let (mut edited, mut copied) = (String::new(), 0);
            for edit in edits {
                edited.extend([&text[copied..edit.span.start], &edit.text]);
                copied = edit.span.end;
            }
            *text = edited + &text[copied..];
        }
    }

    fn shielded_header(&self) -> Vec<String> {
        let macros = macros_among(&self.header, |word| self.macros_at_header.contains_key(word));
        let mut lines: Vec<_> = macros.iter().map(|name| format!("#undef {name}")).collect();
        lines.extend_from_slice(&self.header);
        lines.extend(macros.iter().map(|&name| self.rows[self.macros_at_header[name]].text.clone()));
        lines.extend_from_slice(&self.pasted);
        lines
    }

    fn shielded_footer(&self) -> Vec<String> {
        let macros = macros_among(&self.footer, |word| self.macros_at_end.contains(word));
        macros.iter().map(|name| format!("#undef {name}")).chain(self.footer.iter().cloned()).collect()
    }
}

/// The words of `lines` that are macros, each once.
fn macros_among(lines: &[String], is_macro: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut macros: Vec<_> = lines.iter().flat_map(|line| token::all(line)).filter(|word| is_macro(word)).collect();
    macros.sort_unstable();
    macros.dedup();
    macros
}
