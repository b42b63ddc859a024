//! A cursor over tokens whose brackets are paired. A *group* is a pair of brackets and all between them.

use crate::error::Error;
use crate::limits::Limit;
use crate::token::{Class, Token};

/// For each token, how many tokens it spans: one, or all of the group that it opens.
///
/// The list ends early, outside any group, where the brackets stop matching.
pub fn spans(tokens: &[Token]) -> Result<Vec<usize>, Error> {
    let mut spans = Vec::with_capacity(tokens.len());
    // These are the indices of the brackets that are not closed yet.
    let mut open = Vec::new();
    for token in tokens {
        match token.symbol() {
            b'(' | b'[' | b'{' => {
                open.push(spans.len());
                Limit::Nesting("nested brackets").check(open.len(), token.place)?;
            }
            close @ (b')' | b']' | b'}') => {
                let Some(&start) = open.last() else { break };
                if !matches!((tokens[start].symbol(), close), (b'(', b')') | (b'[', b']') | (b'{', b'}')) {
                    break;
                }
                spans[start] = spans.len() + 1 - start;
                open.pop();
            }
            _ => {}
        }
        spans.push(1);
    }
    spans.truncate(open.first().copied().unwrap_or(usize::MAX));
    Ok(spans)
}

/// A run of whole groups and single tokens, read from the front.
#[derive(Clone, Copy)]
pub struct Cursor<'a, 't> {
    pub tokens: &'t [Token<'a>],
    spans: &'t [usize],
}

impl<'a, 't> Cursor<'a, 't> {
    pub fn new(tokens: &'t [Token<'a>], spans: &'t [usize]) -> Self {
        Self { tokens: &tokens[..spans.len()], spans }
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    /// The text of the next token, or `""`.
    pub fn peek(&self) -> &'a str {
        self.tokens.first().map_or("", |token| token.text)
    }

    /// Skips a token or a group.
    pub fn skip(&mut self) {
        self.take(self.spans.first().copied().unwrap_or(0));
    }

    /// Skips past the next `;` or the next group in braces, whichever ends the statement.
    pub fn skip_statement(&mut self) {
        while !self.is_empty() {
            let is_last = matches!(self.peek(), ";" | "{");
            self.skip();
            if is_last {
                break;
            }
        }
    }

    /// Takes the next token if it is `text`, and returns whether it was.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.take(1);
        }
        is_next
    }

    /// Takes the next token if it is a word.
    pub fn word(&mut self) -> Option<Token<'a>> {
        let word = self.tokens.first().filter(|token| token.class == Class::Word)?;
        self.take(1);
        Some(*word)
    }

    /// Takes the next group if `open` opens it, and returns what is inside its brackets.
    pub fn group(&mut self, open: &str) -> Option<Self> {
        let span = *self.spans.first().filter(|_| self.peek() == open)?;
        let group = self.take(span);
        Some(Self { tokens: &group.tokens[1..span - 1], spans: &group.spans[1..span - 1] })
    }

    /// Takes all that comes before the next `,` or `;`.
    pub fn item(&mut self) -> Self {
        let mut len = 0;
        while len < self.tokens.len() && !matches!(self.tokens[len].symbol(), b',' | b';') {
            len += self.spans[len];
        }
        self.take(len)
    }

    /// The items of a list, which `,` or `;` separates.
    pub fn items(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let item = (!self.is_empty()).then(|| self.item());
            self.skip();
            item
        })
    }

    /// The last word that is in no group. In a declaration such as `vec2 a[N]`, that is the name.
    pub fn last_word_outside_brackets(mut self) -> Option<&'a str> {
        let mut last = None;
        while !self.is_empty() {
            match self.word() {
                Some(word) => last = Some(word.text),
                None => self.skip(),
            }
        }
        last
    }

    fn take(&mut self, len: usize) -> Self {
        let (tokens, later_tokens) = self.tokens.split_at(len);
        let (spans, later_spans) = self.spans.split_at(len);
        *self = Self { tokens: later_tokens, spans: later_spans };
        Self { tokens, spans }
    }
}
