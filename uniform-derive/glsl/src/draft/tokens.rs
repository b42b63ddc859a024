//! The tokens of a draft, which own their text, and the view of them that a rewrite gets.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use super::Edit;
use crate::program::StageReading;
use crate::token::{self, Class, Token};

#[derive(Clone, Debug)]
pub(super) struct DraftToken {
    pub text: Box<str>,
    class: Class,
    has_space_before: bool,
    /// For the user's code, the row in which the token stands once the macros are expanded.
    pub row: usize,
    pub spelling: Spelling,
}

/// Where the text of a token comes from.
#[derive(Clone, Debug)]
pub(super) enum Spelling {
    /// The user wrote the token here, which may be in the body or an argument of a macro.
    Written(Span),
    /// The preprocessor made the text, with `##` or as the value of a predefined macro.
    Pasted,
    /// A rewrite added the token, or put it in the place of another.
    Added,
}

/// Some bytes of one of a stage's lines.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub row: usize,
    pub bytes: Range<usize>,
}

impl Span {
    /// The span of `part`, which must be a slice of `line`.
    pub fn of(row: usize, line: &str, part: &str) -> Self {
        let start = part.as_ptr().addr() - line.as_ptr().addr();
        Self { row, bytes: start..start + part.len() }
    }

    /// Where a token of `reading` is spelt, unless the preprocessor made its text.
    pub fn of_token(reading: &StageReading, token: &Token) -> Option<Self> {
        let row = token.spelt_in? as usize;
        Some(Self::of(row, reading.preprocessed.lines[row].text, token.text))
    }
}

/// One token of a [`Draft`](super::Draft), from which a rewrite can look at the tokens around it.
#[derive(Clone, Copy, Debug)]
pub struct TokenAt<'a> {
    tokens: &'a [DraftToken],
    index: usize,
}

impl<'a> TokenAt<'a> {
    pub(super) fn new(tokens: &'a [DraftToken], index: usize) -> Self {
        Self { tokens, index }
    }

    /// How many tokens come before this one.
    pub fn index(self) -> usize {
        self.index
    }

    /// The token's text.
    pub fn text(self) -> &'a str {
        &self.tokens[self.index].text
    }

    /// The text of the token that is `distance` places earlier, or `""` if there is none.
    pub fn before(self, distance: usize) -> &'a str {
        self.index.checked_sub(distance).map_or("", |index| &self.tokens[index].text)
    }

    /// The text of the token that is `distance` places later, or `""` if there is none.
    pub fn after(self, distance: usize) -> &'a str {
        self.tokens.get(self.index + distance).map_or("", |token| &token.text)
    }

    /// Whether the reader or a rewrite wrote the token, and not the user.
    pub fn is_added(self) -> bool {
        matches!(self.tokens[self.index].spelling, Spelling::Added)
    }

    /// Whether `(` comes next, as it does after the name of a function or a constructor.
    pub fn has_arguments(self) -> bool {
        self.after(1) == "("
    }

    /// Whether the token follows a type, which makes it the name in a declaration.
    pub fn is_declared_here(self) -> bool {
        let follows_word = self.index > 0 && self.tokens[self.index - 1].class == Class::Word;
        follows_word && !token::is_keyword_before_expression(self.before(1))
    }

    /// Whether the token names a function or a struct in its declaration. From there on, the name hides a built-in
    /// function.
    pub fn declares_function_or_struct(self) -> bool {
        self.before(1) == "struct" || self.is_declared_here() && self.has_arguments()
    }
}

/// The active code of `reading`, with `edits` made.
pub(super) fn of_code(reading: &StageReading, edits: &[Edit]) -> Vec<DraftToken> {
    let edits_by_start: HashMap<_, _> =
        edits.iter().map(|edit| ((edit.span.row, edit.span.bytes.start), edit)).collect();
    let mut code = Vec::with_capacity(reading.preprocessed.tokens.len());
    // An edit may cover several tokens. Until its last one, this is the byte at which the edit ends.
    let mut end_of_edit = None;
    for token in &reading.preprocessed.tokens {
        let row = token.row as usize;
        let span = Span::of_token(reading, token);
        // An edit begins and ends at tokens that no macro made.
        let own_bytes = span.as_ref().filter(|_| !token.is_from_macro).map(|span| span.bytes.clone());
        if let Some(bytes) = &own_bytes
            && let Some(edit) = edits_by_start.get(&(row, bytes.start))
        {
            code.extend(lex_in_place_of(&edit.text, row, true));
            end_of_edit = Some(edit.span.bytes.end);
        }
        if end_of_edit.is_none() {
            let spelling = span.map_or(Spelling::Pasted, Spelling::Written);
            code.push(DraftToken {
                text: token.text.into(),
                class: token.class,
                has_space_before: true,
                row,
                spelling,
            });
        } else if end_of_edit == own_bytes.map(|bytes| bytes.end) {
            end_of_edit = None;
        }
    }
    code
}

/// Splits text that a rewrite adds into tokens.
pub(super) fn lex(mut text: &str) -> Vec<DraftToken> {
    let mut tokens = Vec::new();
    while let Some((class, token, rest)) = token::split(text) {
        let has_space_before = token.len() + rest.len() < text.len();
        tokens.push(DraftToken { text: token.into(), class, has_space_before, row: 0, spelling: Spelling::Added });
        text = rest;
    }
    tokens
}

/// Splits a replacement into tokens that stand where the replaced token stood.
fn lex_in_place_of(text: &str, row: usize, has_space_before: bool) -> Vec<DraftToken> {
    let mut tokens = lex(text);
    for token in &mut tokens {
        token.row = row;
    }
    if let Some(first) = tokens.first_mut() {
        first.has_space_before = has_space_before;
    }
    tokens
}

/// Writes tokens as one line.
pub(super) fn join(tokens: &[DraftToken]) -> String {
    let mut line = String::new();
    for token in tokens {
        if token.has_space_before && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&token.text);
    }
    line
}

/// The index and the new text of each token for which `replacement` gives text, in order.
pub(super) fn find_replacements(
    tokens: &[DraftToken],
    mut replacement: impl FnMut(TokenAt) -> Option<String>,
) -> Vec<(usize, String)> {
    let mut replacements = Vec::new();
    for index in 0..tokens.len() {
        if let Some(text) = replacement(TokenAt::new(tokens, index)) {
            replacements.push((index, text));
        }
    }
    replacements
}

pub(super) fn apply_replacements(tokens: &mut Vec<DraftToken>, replacements: &[(usize, String)]) {
    if replacements.is_empty() {
        return;
    }
    let mut replacements = replacements.iter().peekable();
    for (index, token) in mem::take(tokens).into_iter().enumerate() {
        match replacements.next_if(|(replaced, _)| *replaced == index) {
            Some((_, text)) => tokens.extend(lex_in_place_of(text, token.row, token.has_space_before)),
            None => tokens.push(token),
        }
    }
}
