//! A stage that can still be rewritten. Every change that the library makes to a user's GLSL is made here.
//!
//! A rewrite replaces tokens of the active code, which it sees with the macros expanded, or it adds statements around
//! that code. The text is then written in one of two forms:
//!
//! - By default the driver gets the user's own lines, macros and all, and each token is replaced where it is spelt
//!   (`unexpanded`).
//! - After [`Draft::expand_macros`] the driver gets the tokens themselves (`expanded`).
//!
//! In both forms, each name that a rewrite adds starts with a prefix that no word of the program starts with.

mod expanded;
mod line_numbers;
mod tokens;
mod unexpanded;
mod wrap;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use tokens::TokenAt;
use tokens::{DraftToken, Spelling};
pub use unexpanded::Edit;
use unexpanded::Unexpanded;

use crate::assemble::{LineOrigin, StageText};
use crate::dialect::Dialect;
use crate::interface::Interface;
use crate::outline::Signature;
use crate::program::StageReading;
use crate::source_file::Line;
use crate::stage::Stage;
use crate::token;
use crate::varyings::{Input, Output, PrimitiveLayouts, inputs, outputs};

/// One stage before its text is written. The user's macros never reach what is added to it.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Which stage this is.
    pub stage: Stage,
    /// Whether it is the program's last stage before rasterisation, whose `gl_Position` is the one that counts.
    pub feeds_rasterizer: bool,
    /// The version of GLSL that the stage was written in, or has been upgraded to.
    pub dialect: Dialect,
    /// Whether the stage belongs to a program of old GLSL, whose words have been replaced by the new ones.
    pub is_upgraded: bool,
    /// What this stage declares.
    pub interface: Interface,
    /// The stage's `in` variables of the type `vec2`.
    pub inputs: Vec<Input>,
    /// The primitives that the stage takes and makes.
    pub primitives: PrimitiveLayouts,
    /// The block name of each block that [`interface`](Self::interface) lists with Vulkan's default packing, which its
    /// text does not state. Such a block has a `set`, a `binding` or `push_constant`.
    pub implicitly_packed: Vec<String>,
    /// The names in the stage's active `#extension` lines.
    pub extensions: Vec<String>,
    /// The name of each variable, function, struct and block that the stage declares in the global scope.
    pub global_names: Vec<String>,
    /// The stage's functions whose parameters have built-in types.
    pub signatures: Vec<Signature>,
    /// What each added name must start with. No word of the program does.
    pub prefix: String,
    outputs: Option<Vec<Output>>,
    version: TextLine,
    /// The `#extension` lines that rewrites have added.
    added_extensions: Vec<TextLine>,
    /// The stage's lines after `#version`, with the includes in place. A *row* is an index into these.
    lines: Vec<TextLine>,
    /// The row before which declarations are added. A stage without code has none.
    header_row: Option<usize>,
    /// The rows of the active `#extension` and `#pragma` lines.
    compiler_directives: Vec<usize>,
    /// The user's active code, with the macros expanded and the replacements so far.
    code: Vec<DraftToken>,
    additions: Vec<Addition>,
    unexpanded: Unexpanded,
    /// Whether `code` is all that a compiler's own preprocessor would make of `lines`.
    can_expand: bool,
    wants_expansion: bool,
}

/// One line of the text.
#[derive(Clone, Debug)]
struct TextLine {
    text: String,
    origin: Option<LineOrigin>,
}

impl TextLine {
    fn added(text: String) -> Self {
        Self { text, origin: None }
    }
}

/// Declarations or statements that a rewrite has added.
#[derive(Clone, Debug)]
struct Addition {
    section: Section,
    tokens: Vec<DraftToken>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Section {
    Header,
    Footer,
    BeforeMain,
    AfterMain,
    EachVertex,
}

/// The first of `uniformly_`, `uniformly1_`, `uniformly2_` and so on that no word of these stages starts with.
pub fn unused_prefix(readings: &[StageReading]) -> String {
    const STEM: &str = "uniformly";
    // For each `uniformly12_` in the program, this holds the `12`.
    let mut taken_numbers = HashSet::new();
    for stage in readings.iter().map(|reading| &reading.preprocessed) {
        let pasted = stage.tokens.iter().filter(|token| token.spelt_in.is_none()).map(|token| token.text);
        for text in stage.lines.iter().map(|line| line.text).chain(pasted) {
            taken_numbers.extend(text.split(STEM).skip(1).filter_map(|rest| Some(rest.split_once('_')?.0)));
        }
    }
    let mut number = String::new();
    let mut attempts = 0;
    while taken_numbers.contains(number.as_str()) {
        attempts += 1;
        number = attempts.to_string();
    }
    format!("{STEM}{number}_")
}

impl Draft {
    /// Makes the draft of a stage that has been read.
    ///
    /// `edits` are the replacements that the reader itself makes.
    pub(crate) fn new(reading: &StageReading, interface: Interface, edits: Vec<Edit>, prefix: &str) -> Self {
        let StageReading { preprocessed, scanned, .. } = reading;
        let mut file_names = HashMap::new();
        let mut copy_line = |line: &Line| {
            let file = file_names.entry(line.place.file.to_owned()).or_insert_with(|| Arc::from(line.place.file));
            let origin = line.place.line.map(|number| LineOrigin { file: Arc::clone(file), line: number });
            TextLine { text: line.text.to_owned(), origin }
        };
        // Written at the start of a line, a stray `#` would turn into a directive.
        let has_stray_hash = preprocessed.tokens.iter().any(|token| token.symbol() == b'#');
        let mut draft = Self {
            stage: reading.stage,
            feeds_rasterizer: false,
            dialect: reading.dialect,
            is_upgraded: false,
            interface,
            inputs: inputs(reading),
            primitives: scanned.primitives.clone(),
            implicitly_packed: scanned.implicitly_packed.iter().map(|&name| name.to_owned()).collect(),
            extensions: preprocessed.extensions.iter().map(|&name| name.to_owned()).collect(),
            global_names: scanned.outline.global_names.iter().map(|&name| name.to_owned()).collect(),
            signatures: scanned.outline.signatures(&preprocessed.tokens),
            prefix: prefix.to_owned(),
            outputs: outputs(reading),
            version: copy_line(&Line { text: reading.version.text.trim(), ..reading.version }),
            added_extensions: Vec::new(),
            lines: preprocessed.lines.iter().map(copy_line).collect(),
            header_row: preprocessed.header_row,
            compiler_directives: preprocessed.compiler_directives.clone(),
            code: tokens::of_code(reading, &edits),
            additions: Vec::new(),
            unexpanded: Unexpanded::new(reading, edits, prefix),
            can_expand: preprocessed.first_mistake.is_none() && !has_stray_hash,
            wants_expansion: false,
        };
        if let Some(precisions) = reading.dialect.precision_line() {
            draft.declare(&precisions);
        }
        draft
    }

    /// The stage's `#version` line.
    pub fn version_line(&self) -> &str {
        &self.version.text
    }

    /// Gives the compiler another `#version` line. The stage's conditionals have already been read under the old one.
    pub fn set_version_line(&mut self, line: String) {
        self.version.text = line;
    }

    /// Makes this a stage of another dialect, with that one's `#version` and default precisions.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        // The default precisions are the first addition, since every other may depend on them.
        if self.dialect.es {
            self.additions.remove(0);
        }
        if let Some(precisions) = dialect.precision_line() {
            self.additions.insert(0, Addition { section: Section::Header, tokens: tokens::lex(&precisions) });
        }
        self.dialect = dialect;
        self.set_version_line(dialect.version_line());
    }

    /// Whether the stage is known to have an `out` variable.
    pub fn declares_outputs(&self) -> bool {
        !self.outputs().is_empty()
    }

    /// The stage's `out` variables, or none if they could not be read.
    pub fn outputs(&self) -> &[Output] {
        self.outputs.as_deref().unwrap_or_default()
    }

    /// Notes the [stand-in](Output::stand_in) of the one of [`outputs`](Self::outputs) at `index`.
    pub fn set_stand_in(&mut self, index: usize, name: String) {
        if let Some(outputs) = &mut self.outputs {
            outputs[index].stand_in = Some(name);
        }
    }

    /// Declares the stage's only output: a `vec4`, or an array of this length. Errors say that it stands at `place`.
    pub fn declare_color_output(&mut self, name: &str, length: Option<usize>, place: String) {
        let brackets = length.map_or(String::new(), |length| format!("[{length}]"));
        self.declare(&format!("out vec4 {name}{brackets};"));
        let output =
            Output { name: name.to_owned(), ty: "vec4".to_owned(), count: length.unwrap_or(1), place, stand_in: None };
        self.outputs = Some(vec![output]);
    }

    /// The `file:line` at which the active code first has this token.
    pub fn place_of(&self, text: &str) -> Option<String> {
        let token = self.code.iter().find(|token| &*token.text == text)?;
        let LineOrigin { file, line } = self.lines[token.row].origin.as_ref()?;
        Some(format!("{file}:{line}"))
    }

    /// The lines that give another text the extensions of this stage. One that a compiler lacks there only warns.
    pub fn extension_lines(&self) -> String {
        let names = self.extensions.iter().filter(|name| *name != "all");
        names.map(|name| format!("#extension {name} : enable\n")).collect()
    }

    /// Enables an extension that added text needs.
    pub fn enable_extension(&mut self, name: &str) {
        self.added_extensions.push(TextLine::added(format!("#extension {name} : enable")));
    }

    /// Has the text written from the tokens, so that a replacement changes nothing but the token that it was made for.
    ///
    /// A stage with a malformed directive or macro call keeps its macros, so that the compiler can report the mistake.
    pub fn expand_macros(&mut self) {
        self.wants_expansion = true;
    }

    /// Adds one line before the stage's own code, and after any `#extension`. There, no name of the user's hides a
    /// built-in function.
    pub fn declare(&mut self, line: &str) {
        self.add(Section::Header, line);
    }

    /// Adds one line after the stage's own code.
    pub fn append(&mut self, line: &str) {
        self.add(Section::Footer, line);
    }

    /// Adds statements that run before the stage's own `main`.
    pub fn before_main(&mut self, statements: &str) {
        self.add(Section::BeforeMain, statements);
    }

    /// Adds statements that run after the `main` of a fragment or a compute stage, wherever that returns.
    pub fn after_main(&mut self, statements: &str) {
        self.add(Section::AfterMain, statements);
    }

    /// Adds statements that run once the user's code has written a vertex's outputs: before each `EmitVertex` of a
    /// geometry stage, and in a vertex or an evaluation stage after `main`, wherever that returns.
    ///
    /// A tessellation control stage cannot have them.
    pub fn finish_each_vertex(&mut self, statements: &str) {
        self.add(Section::EachVertex, statements);
    }

    /// The tokens of the user's active code, in order.
    pub fn code(&self) -> impl Iterator<Item = TokenAt<'_>> {
        (0..self.code.len()).map(|index| TokenAt::new(&self.code, index))
    }

    /// Replaces each token of the user's code for which `replacement` gives text, and returns whether there was any.
    ///
    /// The tokens are visited in order, and each sees its neighbours as they were before this call. Unless the macros
    /// are expanded, a token of a macro's body or argument changes for every use of that spelling.
    pub fn rewrite_code(&mut self, replacement: impl FnMut(TokenAt) -> Option<String>) -> bool {
        let replacements = tokens::find_replacements(&self.code, replacement);
        for (index, text) in &replacements {
            let token = &self.code[*index];
            match &token.spelling {
                Spelling::Written(span) => self.unexpanded.replace(span.clone(), text.clone()),
                Spelling::Pasted => self.unexpanded.replace_pasted(&token.text, text),
                Spelling::Added => {}
            }
        }
        tokens::apply_replacements(&mut self.code, &replacements);
        !replacements.is_empty()
    }

    /// Does the same as [`rewrite_code`](Self::rewrite_code) for the text that has been added so far.
    pub fn rewrite_additions(&mut self, mut replacement: impl FnMut(TokenAt) -> Option<String>) {
        for addition in &mut self.additions {
            let replacements = tokens::find_replacements(&addition.tokens, &mut replacement);
            tokens::apply_replacements(&mut addition.tokens, &replacements);
        }
    }

    /// Replaces the name in each `#extension` line for which `replacement` gives another.
    pub fn rename_extensions(&mut self, replacement: impl Fn(&str) -> Option<String>) {
        for (row, line) in self.lines.iter().enumerate() {
            let Some(("extension", rest)) = token::directive(&line.text) else { continue };
            if let Some((_, name, _)) = token::split(rest)
                && let Some(new_name) = replacement(name)
            {
                self.unexpanded.replace(tokens::Span::of(row, &line.text, name), new_name);
            }
        }
    }

    /// Empties each `#extension` line whose name is unwanted.
    pub fn remove_extensions(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.extensions.retain(|name| !is_unwanted(name));
        for (row, line) in self.lines.iter().enumerate() {
            if let Some(("extension", rest)) = token::directive(&line.text)
                && is_unwanted(token::first(rest).0)
            {
                self.unexpanded.replace(tokens::Span::of(row, &line.text, &line.text), String::new());
            }
        }
    }

    /// Writes the text.
    pub fn finish(mut self) -> StageText {
        self.place_statements();
        self.unexpanded.apply_edits(&mut self.lines);
        let body =
            if self.wants_expansion && self.can_expand { expanded::write(&self) } else { unexpanded::write(&self) };
        let lines = || [&self.version].into_iter().chain(&self.added_extensions).chain(&body);
        StageText {
            stage: self.stage,
            text: lines().flat_map(|line| [line.text.trim_ascii_end(), "\n"]).collect(),
            dialect: self.dialect,
            origins: lines().map(|line| line.origin.clone()).collect(),
            interface: self.interface,
            outputs: self.outputs,
            primitives: self.primitives,
        }
    }

    fn add(&mut self, section: Section, text: &str) {
        self.additions.push(Addition { section, tokens: tokens::lex(text) });
    }

    /// The text of each addition to one section.
    fn added_lines(&self, section: Section) -> Vec<String> {
        let additions = self.additions.iter().filter(|addition| addition.section == section);
        additions.map(|addition| tokens::join(&addition.tokens)).collect()
    }
}
