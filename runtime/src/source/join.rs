//! The GLSL of a per-pixel filter, in a form that can stand beside that of others in one stage.
//!
//! Each filter is preprocessed on its own, so its macros and includes end with it. Then each name that it declares in the
//! global scope gets a prefix.

use std::collections::HashSet;

use uniform_glsl::{Draft, Driver, Program, Stage, Table, Variable};

use super::Source;
use crate::uniform::Numeric;

/// The include that makes a fragment stage of a function.
const INCLUDE: &str = "<uniformly/per_pixel.glsl>";
/// With this macro, that include declares nothing but the function.
const JOINED_MACRO: &str = "UNIFORMLY_JOINED";
const FUNCTION: &str = "filter_color";
/// The uniform from which that include reads the function's argument.
pub(crate) const MAIN_INPUT: &str = "source";

/// In the global scope, these words declare something that a program has only once, such as a location.
const INTERFACE_WORDS: [&str; 6] = ["in", "out", "inout", "varying", "buffer", "layout"];

/// How much of a stage's limits some uniforms take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Demand {
    pub samplers: usize,
    /// The components, with each scalar and each column padded to a `vec4`, as some drivers have it.
    pub components: usize,
}

impl Demand {
    pub fn plus(self, other: Self) -> Self {
        Self {
            samplers: self.samplers.saturating_add(other.samplers),
            components: self.components.saturating_add(other.components),
        }
    }

    fn of(scope: &[Variable], table: &Table) -> Self {
        let mut total = Self::default();
        for variable in scope {
            let element = match (Numeric::from_glsl(variable.ty), table.members(variable)) {
                (Some(numeric), _) => Self { samplers: 0, components: 4 * numeric.columns() },
                (None, []) => Self { samplers: 1, components: 0 },
                (None, members) => Self::of(members, table),
            };
            let count = variable.lengths.iter().map(|length| length.at_least()).fold(1, usize::saturating_mul);
            total = total.plus(Self {
                samplers: element.samplers.saturating_mul(count),
                components: element.components.saturating_mul(count),
            });
        }
        total
    }
}

/// The function of a per-pixel filter, with all that it uses, for one driver.
pub(crate) struct ColorFunction {
    /// The active code, with its macros expanded.
    tokens: Vec<Token>,
    /// No word of the code starts with this.
    prefix: String,
    /// What undoes the code's own `precision` statements.
    precision_line: String,
    /// Whether the code reads the main input itself. That input must then be a texture, and not an earlier function's result.
    pub reads_input: bool,
    pub demand: Demand,
}

struct Token {
    text: String,
    /// Whether the token is a name that the code declares in the global scope.
    is_global: bool,
}

impl Source {
    /// Whether this may be a per-pixel filter. Nothing is parsed for the answer.
    pub(crate) fn may_be_per_pixel(&self) -> bool {
        matches!(self.stages[..], [(Stage::Fragment, _)]) && self.mentions(INCLUDE)
    }

    /// The function of a per-pixel filter, unless the GLSL does something that needs a program of its own.
    ///
    /// The source must have linked for this driver. `declarations` is the text that `#include <uniforms>` stands for.
    pub(crate) fn color_function(&self, driver: &Driver, declarations: &str) -> Option<ColorFunction> {
        let mut defines = self.defines.clone();
        defines.push((JOINED_MACRO.into(), String::new()));
        let program = Program { defines: &defines, ..self.program() };
        let drafts = uniform_glsl::draft(&program, driver, declarations).ok()?;
        let [draft] = &drafts.stages[..] else { return None };
        (can_share_a_stage(draft, driver) && !drafts.facts.may_discard()).then(|| ColorFunction::of(draft))
    }
}

/// Whether the code is the function and its helpers alone, and means the same under the driver's own `#version`.
fn can_share_a_stage(draft: &Draft, driver: &Driver) -> bool {
    let declares = |name| draft.global_names.iter().any(|known| known == name);
    let mut depth = 0;
    for token in draft.code() {
        match token.text() {
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            word if depth == 0 && INTERFACE_WORDS.contains(&word) => return false,
            _ => {}
        }
    }
    let is_older = draft.dialect.es != driver.dialect.es || draft.dialect.version <= driver.dialect.version;
    declares(FUNCTION) && !declares("main") && draft.extensions.is_empty() && is_older
}

impl ColorFunction {
    fn of(draft: &Draft) -> Self {
        let mut tokens = mark_globals(draft);
        let mut demand = draft.interface.with_table(|table| Demand::of(table.top_level(), table));
        // The first mention is the declaration.
        let reads_input = tokens.iter().filter(|token| token.is_main_input()).count() > 1;
        if !reads_input && remove_main_input(&mut tokens) {
            demand.samplers -= 1;
        }
        let precision_line = draft.dialect.precision_line().unwrap_or_default();
        Self { tokens, prefix: draft.prefix.clone(), precision_line, reads_input, demand }
    }

    /// Whether the code has a texture or a loop. It must then not run while its filter is off, and its values are stale.
    pub fn is_costly(&self) -> bool {
        self.demand.samplers > 0 || self.tokens.iter().any(|token| matches!(&*token.text, "for" | "while"))
    }

    /// What a global of this code is called when the code is the one at `position` in a joined stage.
    pub fn renamed(&self, position: usize, name: &str) -> String {
        // An underscore before `name` could make two in a row, which GLSL reserves.
        format!("{}{position}{name}", self.prefix)
    }

    /// What the function itself is called at `position`.
    pub fn name(&self, position: usize) -> String {
        self.renamed(position, FUNCTION)
    }

    /// The code for `position`, with a line for each statement.
    pub fn text(&self, position: usize) -> String {
        let mut text = String::new();
        for token in &self.tokens {
            if token.is_global {
                text += &self.renamed(position, &token.text);
            } else {
                text += &token.text;
            }
            text.push(if matches!(&*token.text, ";" | "{" | "}") { '\n' } else { ' ' });
        }
        text + &self.precision_line + "\n"
    }
}

impl Token {
    fn is_main_input(&self) -> bool {
        self.is_global && self.text == MAIN_INPUT
    }
}

/// The tokens of the code. A local that hides a global is marked too, so it still hides it once both are renamed.
///
/// Members keep their names, since nothing here could tell one from a swizzle.
fn mark_globals(draft: &Draft) -> Vec<Token> {
    let globals: HashSet<&str> = draft.global_names.iter().map(String::as_str).collect();
    let mut tokens = Vec::new();
    let mut is_in_struct = false;
    let mut open_lengths = 0;
    for token in draft.code() {
        match token.text() {
            "struct" => is_in_struct = true,
            "}" => is_in_struct = false,
            "[" => open_lengths += 1,
            "]" => open_lengths -= 1,
            _ => {}
        }
        // In a struct, the other words are its own name, the types of its members, and what their lengths are made of.
        let declares_member = is_in_struct && open_lengths == 0 && !matches!(token.before(1), "struct" | "{" | ";");
        let is_member = declares_member || token.before(1) == ".";
        tokens.push(Token { text: token.text().to_owned(), is_global: globals.contains(token.text()) && !is_member });
    }
    tokens
}

/// Removes the statement that declares the main input, if it declares nothing else, and returns whether it did.
fn remove_main_input(tokens: &mut Vec<Token>) -> bool {
    let Some(name) = tokens.iter().position(Token::is_main_input) else { return false };
    let Some(start) = tokens[..name].iter().rposition(|token| token.text == "uniform") else { return false };
    let is_first = tokens[start..name].iter().all(|token| token.text != ",");
    let is_alone = is_first && tokens.get(name + 1).is_some_and(|next| next.text == ";");
    if is_alone {
        tokens.drain(start..=name + 1);
    }
    is_alone
}
