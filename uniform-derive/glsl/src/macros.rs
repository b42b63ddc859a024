//! Defines and expands macros.
//!
//! A replacement is pushed back onto the input and read again, so only arguments recurse, and every token is paid for.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use crate::arena::Arena;
use crate::dialect::Predefined;
use crate::error::{Error, Place};
use crate::limits::{Limit, Work};
use crate::token::{self, Class, Token};

struct Macro<'a> {
    /// `None` for a macro without brackets.
    arity: Option<usize>,
    /// Each token, and the parameter that it names.
    body: Vec<(Token<'a>, Option<usize>)>,
    expanding: Cell<bool>,
}

pub struct Macros<'a, 'r> {
    defined: HashMap<&'a str, Rc<Macro<'a>>>,
    predefined: Predefined<'r>,
    strings: &'a Arena<String>,
    pub work: &'r mut Work,
    /// Set on anything that a compiler would reject. The reader clears it.
    pub malformed: bool,
    /// The file and the number of each line in which `__LINE__` was expanded.
    pub numbered_lines: HashSet<(&'a str, u32)>,
}

impl<'a, 'r> Macros<'a, 'r> {
    pub fn new(predefined: Predefined<'r>, strings: &'a Arena<String>, work: &'r mut Work) -> Self {
        Self { defined: HashMap::new(), predefined, strings, work, malformed: false, numbered_lines: HashSet::new() }
    }

    /// Obeys `#define` followed by `tokens`, or returns `None` if they are malformed.
    pub fn define(&mut self, tokens: &[Token<'a>]) -> Option<()> {
        let (name, mut body) = tokens.split_first().filter(|(name, _)| name.class == Class::Word)?;
        let (mut parameters, mut arity) = (HashMap::new(), None);
        let touches_name = |open: &Token| open.text.as_ptr() == name.text.as_bytes().as_ptr_range().end;
        if body.first().is_some_and(|open| open.text == "(" && touches_name(open)) {
            let close = body.iter().position(|token| token.text == ")")?;
            for parameter in body[1..close].split(|token| token.text == ",").filter(|_| close > 1) {
                let [Token { class: Class::Word, text, .. }] = parameter else { return None };
                parameters.insert(*text, parameters.len()).is_none().then_some(())?;
            }
            (body, arity) = (&body[close + 1..], Some(parameters.len()));
        }
        let body: Vec<_> = body.iter().map(|token| (*token, parameters.get(token.text).copied())).collect();
        let new = Rc::new(Macro { arity, body, expanding: Cell::new(false) });
        let Some(old) = self.defined.insert(name.text, new.clone()) else { return Some(()) };
        let spelling = |(token, _): &(Token<'a>, _)| token.text;
        (old.arity == arity && old.body.iter().map(spelling).eq(new.body.iter().map(spelling))).then_some(())
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn is_defined(&mut self, name: &str) -> bool {
        self.defined.contains_key(name) || self.predefined.value(name, None, self.work).is_some()
    }

    /// Expands `tokens`. In a `condition`, `defined` is an operator.
    pub fn expand(&mut self, tokens: &[Token<'a>], condition: bool, depth: usize) -> Result<Vec<Token<'a>>, Error> {
        let (mut input, mut output) = (Input { replaced: Vec::new(), tokens }, Vec::with_capacity(tokens.len()));
        while let Some(mut token) = input.next() {
            if !matches!(token, Token { class: Class::Word, frozen: false, .. }) {
            } else if condition && token.text == "defined" {
                let (bracketed, name) = (input.eat(b'('), input.next().filter(|name| name.class == Class::Word));
                self.malformed |= name.is_none() || bracketed && !input.eat(b')');
                let defined = name.is_some_and(|name| self.is_defined(name.text));
                token = Token { text: if defined { "1" } else { "0" }, class: Class::Number, spelt_in: None, ..token };
            } else if let Some(found) = self.defined.get(token.text) {
                token.frozen = found.expanding.get();
                if !token.frozen && (found.arity.is_none() || input.eat(b'(')) {
                    let found = found.clone();
                    Limit::Nesting("nested macro arguments").check(depth, token.place)?;
                    if let Some(arguments) = self.arguments(found.arity, &mut input)? {
                        let replacement = self.substitute(&found, &arguments, token.place, condition, depth)?;
                        input.push(found, replacement);
                    }
                    continue;
                }
            } else if let Some(value) = self.predefined.value(token.text, token.place.line, self.work) {
                if token.text == "__LINE__" {
                    self.numbered_lines.insert((token.place.file, value));
                }
                let text = self.strings.keep(value.to_string());
                token = Token { text, class: Class::Number, row: None, spelt_in: None, ..token };
            }
            output.push(token);
        }
        Ok(output)
    }

    /// Reads up to the closing bracket.
    fn arguments(
        &mut self,
        arity: Option<usize>,
        input: &mut Input<'a, '_>,
    ) -> Result<Option<Vec<Vec<Token<'a>>>>, Error> {
        let Some(arity) = arity else { return Ok(Some(Vec::new())) };
        let (mut arguments, mut argument, mut open) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = input.next() {
            self.work.spend(token.text, token.place)?;
            match (token.symbol(), open) {
                (b',', 0) => {
                    arguments.push(mem::take(&mut argument));
                    continue;
                }
                (b')', 0) => {
                    if arity > 0 || !argument.is_empty() {
                        arguments.push(argument);
                    }
                    self.malformed |= arguments.len() != arity;
                    return Ok(Some(arguments).filter(|arguments| arguments.len() == arity));
                }
                (b'(', _) => open += 1,
                (b')', _) => open -= 1,
                _ => {}
            }
            argument.push(Token { row: None, ..token });
        }
        self.malformed = true;
        Ok(None)
    }

    fn substitute(
        &mut self,
        called: &Macro<'a>,
        arguments: &[Vec<Token<'a>>],
        place: Place<'a>,
        condition: bool,
        depth: usize,
    ) -> Result<Vec<Token<'a>>, Error> {
        let mut expanded = vec![None; arguments.len()];
        let mut output = Vec::with_capacity(called.body.len());
        // Whether `##` came just before, and where the tokens that it joins to begin.
        let (mut pasting, mut operand) = (false, 0);
        for (index, (token, parameter)) in called.body.iter().enumerate() {
            self.work.spend(token.text, place)?;
            if token.text == "##" {
                self.malformed |= index == 0 || index + 1 == called.body.len();
                pasting = true;
                continue;
            }
            let start = output.len();
            match *parameter {
                None => output.push(Token { place, row: None, ..*token }),
                Some(parameter) => {
                    let pasted = pasting || called.body.get(index + 1).is_some_and(|(next, _)| next.text == "##");
                    let tokens = match &mut expanded[parameter] {
                        _ if pasted => &arguments[parameter],
                        Some(tokens) => tokens,
                        unexpanded => unexpanded.insert(self.expand(&arguments[parameter], condition, depth + 1)?),
                    };
                    for token in tokens {
                        self.work.spend(token.text, place)?;
                        output.push(*token);
                    }
                }
            }
            if !mem::take(&mut pasting) {
                operand = start;
            } else if operand < start && start < output.len() {
                let right = output.remove(start);
                self.paste(&mut output[start - 1], right.text)?;
            }
        }
        Ok(output)
    }

    fn paste(&mut self, left: &mut Token<'a>, right: &str) -> Result<(), Error> {
        let joined = self.strings.keep([left.text, right].concat());
        Limit::TokenBytes.check(joined.len(), left.place)?;
        self.work.spend(joined, left.place)?;
        match token::split(joined) {
            Some((class, text, "")) => *left = Token { text, class, spelt_in: None, frozen: false, ..*left },
            _ => self.malformed = true,
        }
        Ok(())
    }
}

/// The tokens still to read: the replacements of open macros, innermost last, and then the source's own.
struct Input<'a, 't> {
    /// Each replacement is reversed.
    replaced: Vec<(Rc<Macro<'a>>, Vec<Token<'a>>)>,
    tokens: &'t [Token<'a>],
}

impl<'a> Input<'a, '_> {
    fn push(&mut self, called: Rc<Macro<'a>>, mut replacement: Vec<Token<'a>>) {
        called.expanding.set(true);
        replacement.reverse();
        self.replaced.push((called, replacement));
    }

    fn peek(&mut self) -> Option<&Token<'a>> {
        while let [.., (called, replacement)] = self.replaced.as_slice()
            && replacement.is_empty()
        {
            called.expanding.set(false);
            self.replaced.pop();
        }
        match self.replaced.as_slice() {
            [.., (_, replacement)] => replacement.last(),
            [] => self.tokens.first(),
        }
    }

    fn next(&mut self) -> Option<Token<'a>> {
        self.peek()?;
        match self.replaced.as_mut_slice() {
            [.., (_, replacement)] => replacement.pop(),
            [] => self.tokens.split_off_first().copied(),
        }
    }

    fn eat(&mut self, symbol: u8) -> bool {
        self.peek().is_some_and(|token| token.symbol() == symbol) && self.next().is_some()
    }
}
