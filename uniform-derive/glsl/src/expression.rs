//! Evaluates integer expressions, for `#if` and for the lengths of arrays.

use crate::error::Error;
use crate::limits::Limit;
use crate::token::{Class, Token};

/// A value that fits GLSL's `int` or `uint`. Compilers disagree on overflow, so an expression that overflows has no value.
#[derive(Clone, Copy)]
pub struct Integer {
    pub value: i64,
    unsigned: bool,
}

impl Integer {
    pub const ZERO: Self = Self { value: 0, unsigned: false };

    fn new(value: i64, unsigned: bool) -> Option<Self> {
        let fits = if unsigned { u32::try_from(value).is_ok() } else { i32::try_from(value).is_ok() };
        fits.then_some(Self { value, unsigned })
    }

    /// The value as a `ty`, if that is `int` or `uint`.
    pub fn cast(self, ty: &str) -> Option<Self> {
        Self::new(self.value, ty == "uint").filter(|_| matches!(ty, "int" | "uint"))
    }

    fn parse(literal: &str) -> Option<Self> {
        let digits = literal.strip_suffix(['u', 'U']).unwrap_or(literal);
        let value = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => i64::from_str_radix(&digits[2..], 16),
            [b'0', ..] => i64::from_str_radix(digits, 8),
            _ => digits.parse(),
        };
        Self::new(value.ok()?, digits.len() < literal.len())
    }
}

/// The value of `tokens`, or `None` if they are malformed or need a compiler. `names` gives the values of words.
pub fn evaluate(tokens: &[Token], names: &dyn Fn(&str) -> Option<Integer>) -> Result<Option<Integer>, Error> {
    let mut parser = Parser { tokens, names, malformed: false };
    let value = parser.conditional(0)?;
    Ok(value.filter(|_| parser.tokens.is_empty() && !parser.malformed))
}

/// A recursive-descent parser. Each method gives `None` for an expression without a value, and `depth` is its nesting.
struct Parser<'a> {
    tokens: &'a [Token<'a>],
    names: &'a dyn Fn(&str) -> Option<Integer>,
    malformed: bool,
}

impl Parser<'_> {
    /// Reads a whole expression, which may be `a ? b : c`.
    fn conditional(&mut self, depth: usize) -> Result<Option<Integer>, Error> {
        let condition = self.binary(1, depth)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.conditional(depth + 1)?;
        self.expect(":");
        let no = self.conditional(depth + 1)?;
        Ok(condition.and_then(|condition| if condition.value != 0 { yes } else { no }))
    }

    /// Reads operands joined by the operators whose precedence is at least `least_precedence`.
    fn binary(&mut self, least_precedence: u8, depth: usize) -> Result<Option<Integer>, Error> {
        let mut left = self.unary(depth)?;
        while let [operator, rest @ ..] = self.tokens
            && let precedence = precedence(operator.text)
            && precedence >= least_precedence
        {
            self.tokens = rest;
            left = apply(operator.text, left, self.binary(precedence + 1, depth)?);
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<Option<Integer>, Error> {
        let [token, rest @ ..] = self.tokens else {
            self.malformed = true;
            return Ok(None);
        };
        Limit::Nesting("nested brackets and operators").check(depth, token.place)?;
        self.tokens = rest;
        Ok(match (token.class, token.text) {
            (Class::Number, literal) => Integer::parse(literal),
            (Class::Word, ty @ ("int" | "uint")) if rest.first().is_some_and(|next| next.text == "(") => {
                self.unary(depth)?.and_then(|inner| inner.cast(ty))
            }
            (Class::Word, name) => (self.names)(name),
            (_, "(") => {
                let inner = self.conditional(depth + 1)?;
                self.expect(")");
                inner
            }
            (_, "+") => self.unary(depth + 1)?,
            (_, "-") => apply("-", Some(Integer::ZERO), self.unary(depth + 1)?),
            (_, "!") => apply("==", Some(Integer::ZERO), self.unary(depth + 1)?),
            (_, "~") => self.unary(depth + 1)?.and_then(|inner| Integer::new(!inner.value, inner.unsigned)),
            _ => {
                self.malformed = true;
                None
            }
        })
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.tokens.first().is_some_and(|token| token.text == text);
        if is_next {
            self.tokens = &self.tokens[1..];
        }
        is_next
    }

    fn expect(&mut self, text: &str) {
        if !self.eat(text) {
            self.malformed = true;
        }
    }
}

/// How tightly a binary operator binds, or zero for any other token.
fn precedence(operator: &str) -> u8 {
    match operator.as_bytes() {
        b"||" => 1,
        b"&&" => 2,
        b"|" => 3,
        b"^" => 4,
        b"&" => 5,
        b"==" | b"!=" => 6,
        b"<" | b">" | b"<=" | b">=" => 7,
        b"<<" | b">>" => 8,
        b"+" | b"-" => 9,
        b"*" | b"/" | b"%" => 10,
        _ => 0,
    }
}

/// The result of a binary operator, or `None` if an operand that counts has no value or the result is undefined.
fn apply(operator: &str, left: Option<Integer>, right: Option<Integer>) -> Option<Integer> {
    let operator = operator.as_bytes();
    let left = left?;
    let truth = |holds: bool| Integer::new(holds as i64, false);
    // The side that is not evaluated may divide by zero.
    match operator {
        b"&&" => return truth(left.value != 0 && right?.value != 0),
        b"||" => return truth(left.value != 0 || right?.value != 0),
        _ => {}
    }
    let right = right?;
    let a = left.value;
    let b = right.value;
    let unsigned = left.unsigned || right.unsigned;
    if unsigned && (a < 0 || b < 0) {
        return None;
    }
    let value = match operator {
        b"==" => return truth(a == b),
        b"!=" => return truth(a != b),
        b"<" => return truth(a < b),
        b">" => return truth(a > b),
        b"<=" => return truth(a <= b),
        b">=" => return truth(a >= b),
        b"|" => a | b,
        b"^" => a ^ b,
        b"&" => a & b,
        b"+" => a + b,
        b"-" => a - b,
        b"*" => a.checked_mul(b)?,
        b"/" => a.checked_div(b)?,
        b"%" => a.checked_rem(b)?,
        b"<<" if (0..32).contains(&b) => a << b,
        b">>" if (0..32).contains(&b) => a >> b,
        _ => return None,
    };
    Integer::new(value, unsigned)
}
