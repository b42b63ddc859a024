//! Turns the initializers of globals into assignments that run before `main`.
//!
//! Drivers and browsers let old GLSL initialise a global from a uniform, and GLSL ES 3.00 allows only constants. Each
//! initializer becomes the body of a function in its own place, so it keeps its line, and sees the same names:
//!
//! ```text
//! float a = time, b;      float a; void initialize0() { a = time; } float b;
//! ```

use std::{collections::HashMap, ops::Range};

use uniform_glsl::{Draft, is_identifier};

/// A type is written again after each initializer. With its precision and its length, none has more tokens than this.
const MOST_TYPE_TOKENS: usize = 8;

pub(super) fn run_before_main(stage: &mut Draft) {
    let tokens: Vec<&str> = stage.code().map(|token| token.text()).collect();
    let mut replacements = HashMap::new();
    let mut calls = Vec::new();
    for statement in global_statements(&tokens) {
        let Some(ty) = statement.variable_type(&tokens) else { continue };
        for Declarator { name, equals, end } in statement.declarators {
            let (Some(name), Some(equals)) = (name, equals) else { continue };
            let function = format!("{}initialize{}", stage.prefix, calls.len());
            replacements.insert(equals, format!("; void {function}() {{ {} =", tokens[name]));
            replacements.insert(end, if tokens[end] == "," { format!("; }} {ty} ") } else { "; }".to_owned() });
            calls.push(format!("{function}();"));
        }
    }
    if !calls.is_empty() {
        stage.rewrite_code(|token| replacements.remove(&token.index()));
        stage.before_main(&calls.join(" "));
    }
}

/// A statement of the global scope that ends in a semicolon, as indices of tokens.
struct Statement {
    tokens: Range<usize>,
    declarators: Vec<Declarator>,
}

/// One of the items between a statement's commas.
#[derive(Default)]
struct Declarator {
    name: Option<usize>,
    /// The `=` before its initializer.
    equals: Option<usize>,
    /// The comma or the semicolon after it.
    end: usize,
}

impl Statement {
    /// The type of the variables, unless their initializers must stay where they are.
    fn variable_type(&self, tokens: &[&str]) -> Option<String> {
        let ty = &tokens[self.tokens.start..self.declarators.first()?.name?];
        let is_plain = !ty.iter().any(|word| matches!(*word, "const" | "uniform" | "in" | "out"));
        let takes_length_from_initializer =
            tokens[self.tokens.clone()].windows(3).any(|three| three[..2] == ["[", "]"] && three[2] != "(");
        (is_plain && !takes_length_from_initializer && (1..=MOST_TYPE_TOKENS).contains(&ty.len())).then(|| ty.join(" "))
    }
}

fn global_statements(tokens: &[&str]) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut start = 0;
    let mut declarators = Vec::new();
    let mut declarator = Declarator::default();
    let mut open_brackets = 0;
    for (index, &token) in tokens.iter().enumerate() {
        match token {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets -= 1,
            _ => {}
        }
        match token {
            _ if open_brackets != 0 => {}
            "=" => declarator.equals = declarator.equals.or(Some(index)),
            "," | ";" | "}" => {
                declarators.push(Declarator { end: index, ..std::mem::take(&mut declarator) });
                if token == ";" {
                    statements.push(Statement { tokens: start..index, declarators: std::mem::take(&mut declarators) });
                }
                if token != "," {
                    declarators.clear();
                    start = index + 1;
                }
            }
            word if declarator.equals.is_none() && is_identifier(word) => declarator.name = Some(index),
            _ => {}
        }
    }
    statements
}
