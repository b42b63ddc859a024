//! Hides a name of the user's from a compiler that has the same word built in, and brings it back afterwards.

use std::collections::{BTreeSet, HashSet};

use uniform_glsl::{Draft, TokenAt, is_identifier};

/// Hides a word of the user's from a compiler, and brings it back in the compiled names and in logs.
pub(crate) struct Renaming {
    /// It is put before each hidden word. It starts with the program's prefix, so no word of the user's holds it.
    marker: String,
}

impl Renaming {
    pub fn new(program_prefix: &str) -> Self {
        Self { marker: format!("{program_prefix}word_") }
    }

    pub fn hide(&self, word: &str) -> String {
        format!("{}{word}", self.marker)
    }

    /// A name or a log as the user knows it.
    pub fn restore(&self, text: &str) -> String {
        text.replace(&self.marker, "")
    }
}

/// A function, as far as its calls can be told from others without knowing any types.
#[derive(PartialEq, Eq, Hash)]
struct Overload<'a> {
    name: &'a str,
    parameters: usize,
}

/// Hides the user's functions of these names, with their calls, and returns whether there were any.
///
/// A call is taken to be of the built-in function unless a function of the user's with as many parameters has been
/// declared. GLSL has no recursion, so a function does not count in its own body.
pub(super) fn hide_functions(stage: &mut Draft, names: &BTreeSet<String>) -> bool {
    let renaming = Renaming::new(&stage.prefix);
    let counts = argument_counts(stage);
    let mut declared = HashSet::new();
    let mut being_declared = None;
    let mut open_braces = 0;
    stage.rewrite_code(|token| {
        match token.text() {
            "{" => open_braces += 1,
            "}" => open_braces -= 1,
            _ => {}
        }
        if open_braces == 0 && matches!(token.text(), ";" | "}") {
            declared.extend(being_declared.take());
        }
        // After a point, the name is that of the method `length`.
        let name = names.get(token.text()).filter(|_| token.has_arguments() && token.before(1) != ".")?;
        let overload = Overload { name, parameters: counts[token.index() + 1] };
        if open_braces == 0 && token.is_declared_here() {
            being_declared = Some(overload);
        } else if !declared.contains(&overload) {
            return None;
        }
        Some(renaming.hide(name))
    })
}

/// For each token that opens a bracket, the number of items inside it. For any other token, 0.
fn argument_counts(stage: &Draft) -> Vec<usize> {
    let mut counts = Vec::new();
    let mut open = Vec::new();
    for token in stage.code() {
        let mut count = 0;
        match token.text() {
            "(" | "[" | "{" => {
                open.push(counts.len());
                count = usize::from(!matches!(token.after(1), ")" | "void"));
            }
            ")" | "]" | "}" => _ = open.pop(),
            "," => {
                if let Some(&bracket) = open.last() {
                    counts[bracket] += 1;
                }
            }
            _ => {}
        }
        counts.push(count);
    }
    counts
}

/// Hides the variables, members and structs of these names, and returns whether there were any.
///
/// A call keeps its name, unless it is a struct's constructor. So does a qualifier, which another word follows.
pub(super) fn hide_variables(stage: &mut Draft, names: &BTreeSet<String>) -> bool {
    let renaming = Renaming::new(&stage.prefix);
    let structs: BTreeSet<_> =
        stage.code().filter(|token| token.before(1) == "struct").map(|token| token.text().to_owned()).collect();
    let replacement = |token: TokenAt| {
        let name = names.get(token.text())?;
        let is_variable = !token.has_arguments() && !is_identifier(token.after(1));
        (is_variable || structs.contains(name)).then(|| renaming.hide(name))
    };
    // What a batch has added names the user's uniforms.
    stage.rewrite_additions(replacement);
    stage.rewrite_code(replacement)
}
