//! Defines and expands macros.
//!
//! A macro's replacement is pushed back onto the input and read again. So only the expansion of arguments recurses, and
//! every token counts towards the limit on steps.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use crate::arena::Arena;
use crate::dialect::Predefined;
use crate::error::{Error, FileLine};
use crate::limits::{Limit, StepCounter};
use crate::token::{self, Class, Token};

/// Where the tokens that are being expanded stand.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Code,
    /// The condition of an `#if` or an `#elif`, in which `defined` is an operator.
    Condition,
}

struct Macro<'a> {
    /// The number of parameters, or `None` for an object-like macro.
    arity: Option<usize>,
    body: Vec<BodyToken<'a>>,
    /// Whether the macro's replacement is being read. A macro does not expand inside itself.
    is_expanding: Cell<bool>,
}

struct BodyToken<'a> {
    token: Token<'a>,
    /// The index of the parameter that the token names.
    parameter: Option<usize>,
}

impl<'a> Macro<'a> {
    /// Parses what follows the name in a `#define`. Returns `None` if the parameters are malformed.
    fn parse(name: &Token, mut body: &[Token<'a>]) -> Option<Self> {
        let mut parameters = HashMap::new();
        let mut arity = None;
        // A bracket opens the parameters only if no space parts it from the name.
        let touches_name = |open: &Token| open.text.as_ptr() == name.text.as_bytes().as_ptr_range().end;
        if body.first().is_some_and(|open| open.text == "(" && touches_name(open)) {
            let close = body.iter().position(|token| token.text == ")")?;
            let list = &body[1..close];
            if !list.is_empty() {
                for parameter in list.split(|token| token.text == ",") {
                    let [Token { class: Class::Word, text, .. }] = parameter else { return None };
                    if parameters.contains_key(text) {
                        return None;
                    }
                    parameters.insert(*text, parameters.len());
                }
            }
            body = &body[close + 1..];
            arity = Some(parameters.len());
        }
        let body = body.iter().map(|&token| BodyToken { token, parameter: parameters.get(token.text).copied() });
        Some(Self { arity, body: body.collect(), is_expanding: Cell::new(false) })
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let text = |part: &BodyToken<'a>| part.token.text;
        self.arity == other.arity && self.body.iter().map(text).eq(other.body.iter().map(text))
    }
}

/// The macros that are defined at the current point of a stage.
pub struct Macros<'a, 'r> {
    defined: HashMap<&'a str, Rc<Macro<'a>>>,
    predefined: Predefined<'r>,
    strings: &'a Arena<String>,
    pub steps: &'r mut StepCounter,
    /// Expansion sets this at anything that a compiler would reject, and the preprocessor clears it.
    pub met_mistake: bool,
    /// The lines in which `__LINE__` was expanded.
    pub uses_of_line_macro: HashSet<FileLine<'a>>,
}

impl<'a, 'r> Macros<'a, 'r> {
    pub fn new(predefined: Predefined<'r>, strings: &'a Arena<String>, steps: &'r mut StepCounter) -> Self {
        Self {
            defined: HashMap::new(),
            predefined,
            strings,
            steps,
            met_mistake: false,
            uses_of_line_macro: HashSet::new(),
        }
    }

    /// Obeys `#define` followed by `tokens`, and returns whether a compiler would accept that.
    pub fn define(&mut self, tokens: &[Token<'a>]) -> bool {
        let [name @ Token { class: Class::Word, .. }, rest @ ..] = tokens else { return false };
        let Some(new) = Macro::parse(name, rest) else { return false };
        let is_allowed = self.defined.get(name.text).is_none_or(|old| old.is_same_as(&new));
        self.defined.insert(name.text, Rc::new(new));
        is_allowed
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn is_defined(&mut self, name: &str) -> bool {
        self.defined.contains_key(name) || self.predefined.value(name, None, self.steps).is_some()
    }

    /// Returns `tokens` with every macro expanded.
    pub fn expand(&mut self, tokens: &[Token<'a>], context: Context) -> Result<Vec<Token<'a>>, Error> {
        self.expand_nested(tokens, context, 0)
    }

    /// Replaces each macro in `tokens`, and then each macro in what replaced it.
    ///
    /// `depth` is the number of macro calls that `tokens` are an argument of.
    fn expand_nested(&mut self, tokens: &[Token<'a>], context: Context, depth: usize) -> Result<Vec<Token<'a>>, Error> {
        let mut input = TokenStack { replacements: Vec::new(), source: tokens };
        let mut output = Vec::with_capacity(tokens.len());
        while let Some(token) = input.next() {
            if !matches!(token, Token { class: Class::Word, is_frozen: false, .. }) {
                output.push(token);
            } else if context == Context::Condition && token.text == "defined" {
                let text = if self.read_defined_operand(&mut input) { "1" } else { "0" };
                output.push(token.computed(text));
            } else if let Some(called) = self.defined.get(token.text).cloned() {
                if called.is_expanding.get() {
                    output.push(Token { is_frozen: true, ..token });
                    continue;
                }
                // Without a bracket after it, the name of a function-like macro is an ordinary word.
                let is_call = called.arity.is_none() || input.eat(b'(');
                if !is_call {
                    output.push(token);
                    continue;
                }
                Limit::Nesting("nested macro arguments").check(depth, token.place)?;
                if let Some(arguments) = self.read_arguments(called.arity, &mut input)? {
                    let replacement = self.substitute(&called, &token, &arguments, context, depth)?;
                    input.push(called, replacement);
                }
            } else if let Some(value) = self.predefined.value(token.text, token.place.line, self.steps) {
                if token.text == "__LINE__" {
                    self.uses_of_line_macro.insert(token.place);
                }
                output.push(token.computed(self.strings.keep(value.to_string())));
            } else {
                output.push(token);
            }
        }
        Ok(output)
    }

    /// Reads the `NAME` or `(NAME)` after `defined`, and returns whether that macro is defined.
    fn read_defined_operand(&mut self, input: &mut TokenStack<'a, '_>) -> bool {
        let has_brackets = input.eat(b'(');
        let Some(name @ Token { class: Class::Word, .. }) = input.next() else {
            self.met_mistake = true;
            return false;
        };
        if has_brackets && !input.eat(b')') {
            self.met_mistake = true;
        }
        self.is_defined(name.text)
    }

    /// Reads the arguments of a call, and its closing bracket. Returns `None` if the call is malformed.
    fn read_arguments(
        &mut self,
        arity: Option<usize>,
        input: &mut TokenStack<'a, '_>,
    ) -> Result<Option<Vec<Vec<Token<'a>>>>, Error> {
        let Some(arity) = arity else { return Ok(Some(Vec::new())) };
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut open_brackets = 0;
        while let Some(token) = input.next() {
            self.steps.count(token.text, token.place)?;
            match token.symbol() {
                b',' if open_brackets == 0 => {
                    arguments.push(mem::take(&mut argument));
                    continue;
                }
                b')' if open_brackets == 0 => {
                    // `F()` has one empty argument, unless `F` has no parameters.
                    if arity > 0 || !argument.is_empty() {
                        arguments.push(argument);
                    }
                    if arguments.len() != arity {
                        break;
                    }
                    return Ok(Some(arguments));
                }
                b'(' => open_brackets += 1,
                b')' => open_brackets -= 1,
                _ => {}
            }
            argument.push(Token { is_from_macro: true, ..token });
        }
        self.met_mistake = true;
        Ok(None)
    }

    /// Returns the body of `called` with the arguments in place and each `##` done. `call` is the macro's name at the call.
    fn substitute(
        &mut self,
        called: &Macro<'a>,
        call: &Token<'a>,
        arguments: &[Vec<Token<'a>>],
        context: Context,
        depth: usize,
    ) -> Result<Vec<Token<'a>>, Error> {
        // An argument is expanded once, when it is first needed.
        let mut expanded_arguments = vec![None; arguments.len()];
        let mut output = Vec::with_capacity(called.body.len());
        let mut follows_paste = false;
        // This is where the left operand of the next `##` starts in `output`. That operand may be empty.
        let mut left_operand = 0;
        for (index, BodyToken { token, parameter }) in called.body.iter().enumerate() {
            self.steps.count(token.text, call.place)?;
            if token.text == "##" {
                self.met_mistake |= index == 0 || index + 1 == called.body.len();
                follows_paste = true;
                continue;
            }
            let start = output.len();
            match *parameter {
                None => output.push(Token { place: call.place, row: call.row, is_from_macro: true, ..*token }),
                Some(parameter) => {
                    let precedes_paste = called.body.get(index + 1).is_some_and(|next| next.token.text == "##");
                    let tokens = match &mut expanded_arguments[parameter] {
                        // An operand of `##` is used as it was written.
                        _ if follows_paste || precedes_paste => &arguments[parameter],
                        Some(tokens) => tokens,
                        not_yet => not_yet.insert(self.expand_nested(&arguments[parameter], context, depth + 1)?),
                    };
                    for token in tokens {
                        self.steps.count(token.text, call.place)?;
                        output.push(*token);
                    }
                }
            }
            if !follows_paste {
                left_operand = start;
            } else if left_operand < start && start < output.len() {
                let right = output.remove(start);
                self.paste(&mut output[start - 1], right.text)?;
            }
            follows_paste = false;
        }
        Ok(output)
    }

    /// Joins two tokens, as `##` does.
    fn paste(&mut self, left: &mut Token<'a>, right: &str) -> Result<(), Error> {
        let joined = self.strings.keep([left.text, right].concat());
        Limit::TokenBytes.check(joined.len(), left.place)?;
        self.steps.count(joined, left.place)?;
        match token::split(joined) {
            Some((class, text, "")) => *left = Token { text, class, spelt_in: None, is_frozen: false, ..*left },
            _ => self.met_mistake = true,
        }
        Ok(())
    }
}

/// The tokens that are still to be read: first the replacements of the macros being expanded, and then the source's own.
struct TokenStack<'a, 't> {
    /// The innermost macro's replacement is last.
    replacements: Vec<Replacement<'a>>,
    source: &'t [Token<'a>],
}

struct Replacement<'a> {
    of_macro: Rc<Macro<'a>>,
    reversed_tokens: Vec<Token<'a>>,
}

impl<'a> TokenStack<'a, '_> {
    fn push(&mut self, called: Rc<Macro<'a>>, mut tokens: Vec<Token<'a>>) {
        called.is_expanding.set(true);
        tokens.reverse();
        self.replacements.push(Replacement { of_macro: called, reversed_tokens: tokens });
    }

    /// The next token. A macro whose replacement has been read to its end may expand again from here on.
    fn peek(&mut self) -> Option<&Token<'a>> {
        while let [.., innermost] = self.replacements.as_slice()
            && innermost.reversed_tokens.is_empty()
        {
            innermost.of_macro.is_expanding.set(false);
            self.replacements.pop();
        }
        match self.replacements.as_slice() {
            [.., innermost] => innermost.reversed_tokens.last(),
            [] => self.source.first(),
        }
    }

    fn next(&mut self) -> Option<Token<'a>> {
        self.peek()?;
        match self.replacements.as_mut_slice() {
            [.., innermost] => innermost.reversed_tokens.pop(),
            [] => self.source.split_off_first().copied(),
        }
    }

    /// Takes the next token if it is `symbol`, and returns whether it was.
    fn eat(&mut self, symbol: u8) -> bool {
        let is_next = self.peek().is_some_and(|token| token.symbol() == symbol);
        if is_next {
            self.next();
        }
        is_next
    }
}
