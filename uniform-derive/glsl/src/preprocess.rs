//! Walks one stage's directives. It gives the flattened lines for the driver, and the active tokens for the scanner.

use std::collections::HashSet;
use std::mem;

use crate::definitions::Definitions;
use crate::error::{Error, Place};
use crate::expression::{Integer, evaluate};
use crate::files::{OWN, include_target, is_ours};
use crate::limits::Limit;
use crate::macros::Macros;
use crate::program::Library;
use crate::source::{Line, Source};
use crate::token::{self, Class, Token};

/// Extensions for the work that we do in the driver's place.
const OUR_EXTENSIONS: [&str; 3] =
    ["GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive", "GL_ARB_shading_language_include"];

#[derive(Default)]
pub struct Flattened<'a> {
    /// What follows `#version`, with conditionals and macros left for the driver.
    pub lines: Vec<Line<'a>>,
    /// The active code, with macros expanded.
    pub tokens: Vec<Token<'a>>,
    /// How many tokens came before the first thing that a compiler would reject.
    pub sound: Option<usize>,
    /// The line before which a statement of ours may stand.
    pub header_row: Option<usize>,
    pub includes_own: bool,
    pub definitions: Definitions<'a>,
    /// The names in the active `#extension` lines.
    pub extensions: Vec<&'a str>,
    /// The file and the number of each line in which `__LINE__` was expanded.
    pub numbered_lines: HashSet<(&'a str, u32)>,
}

struct Conditional {
    row: usize,
    active: bool,
    /// No later branch can be active.
    decided: bool,
    in_else: bool,
}

pub struct Preprocessor<'a, 'r> {
    library: &'r Library<'a>,
    macros: Macros<'a, 'r>,
    /// The `#version` line that the header has already.
    version: &'a str,
    output: Flattened<'a>,
    /// Code waits until the macros change, since a call's arguments may span lines and conditionals.
    unexpanded: Vec<Token<'a>>,
    conditionals: Vec<Conditional>,
    last_extension: Option<usize>,
    open_files: Vec<&'a str>,
    once: HashSet<&'a str>,
    includes: usize,
}

impl<'a, 'r> Preprocessor<'a, 'r> {
    pub fn new(library: &'r Library<'a>, macros: Macros<'a, 'r>, version: &'a str) -> Self {
        Self {
            library,
            macros,
            version: version.trim(),
            output: Flattened::default(),
            unexpanded: Vec::new(),
            conditionals: Vec::new(),
            last_extension: None,
            open_files: Vec::new(),
            once: HashSet::new(),
            includes: 0,
        }
    }

    pub fn run(mut self, defines: &[Line<'a>], stage: &'a Source) -> Result<Flattened<'a>, Error> {
        for define in defines {
            self.line(*define)?;
        }
        self.file(stage)?;
        self.expand_code()?;
        if !self.conditionals.is_empty() {
            self.doubt()?;
        }
        Ok(Flattened { numbered_lines: self.macros.numbered_lines, ..self.output })
    }

    fn file(&mut self, source: &'a Source) -> Result<(), Error> {
        self.open_files.push(&source.name);
        // What `#line` has made of the file's name, and added to its numbers.
        let (mut file, mut shift) = (source.name.as_str(), 0u32);
        for Line { text, place } in source.lines() {
            let line = Line { text, place: Place { file, line: place.line.map(|line| line.wrapping_add(shift)) } };
            self.macros.work.spend(text, line.place)?;
            match (token::directive(text), self.is_active()) {
                (Some(("include", rest)), true) => self.include(&source.name, rest, line)?,
                (Some(("include", _)), false) => {
                    self.output.lines.push(Line { text: "#error uniformly took this include to be inactive", ..line })
                }
                (Some(("pragma", rest)), active) if rest.trim() == "once" => {
                    self.once.extend(active.then_some(source.name.as_str()))
                }
                (Some(("extension", rest)), _) if OUR_EXTENSIONS.contains(&token::first(rest).0) => {}
                (Some(("version", _)), _) if text.trim() == self.version => {}
                (Some(("line", _)), false) => {}
                (Some(("line", rest)), true) => match self.line_directive(rest, line)? {
                    Some((next, name)) => {
                        shift = next.wrapping_sub(place.line.unwrap_or(0) + 1);
                        file = name.unwrap_or(file);
                    }
                    None => self.line(line)?,
                },
                _ => self.line(line)?,
            }
        }
        self.open_files.pop();
        Ok(())
    }

    fn include(&mut self, from: &str, rest: &str, line: Line<'a>) -> Result<(), Error> {
        let Some(name) = include_target(from, rest) else { return self.line(line) };
        self.includes += 1;
        Limit::Includes.check(self.includes, line.place)?;
        if self.once.contains(name.as_str()) || name == OWN && mem::replace(&mut self.output.includes_own, true) {
            return Ok(());
        }
        // A guard ends a file's second entry before it includes anything, so only a third shows a cycle.
        let entries: Vec<_> = (0..self.open_files.len()).filter(|&index| self.open_files[index] == name).collect();
        if let [first, second] = entries[..] {
            let chain = self.open_files[first..=second].join(" -> ");
            return Err(line.place.error(format!("the includes form a cycle: {chain}; add `#pragma once`")));
        }
        Limit::IncludeDepth.check(self.open_files.len(), line.place)?;
        let missing =
            || line.place.error(format!("cannot find the include `{name}`; paths start at this file's folder"));
        let source = self.library.open(&name)?.ok_or_else(missing)?;
        if is_ours(&name) { self.shielded_file(source, line.place) } else { self.file(source) }
    }

    /// Reads an include of ours, with those macros undefined that the user has named like its words.
    fn shielded_file(&mut self, source: &'a Source, place: Place<'a>) -> Result<(), Error> {
        // What the file's directives test is meant to come from outside, and so is the length of a `Vec`.
        let directives = source.lines().filter(|line| token::directive(line.text).is_some());
        let tested: HashSet<_> = directives.flat_map(|line| token::all(line.text)).collect();
        let is_open = |word: &str| tested.contains(word) || source.name == OWN && word.ends_with("_LENGTH");
        let mut suspended = Vec::new();
        for word in source.lines().flat_map(|line| token::all(line.text)) {
            if let Some(row) = self.output.definitions.current(word)
                && !is_open(word)
                && !is_ours(self.output.lines[row].place.file)
            {
                suspended.push(self.output.lines[row]);
                self.line(Line { text: self.library.keep(format!("#undef {word}")), place })?;
            }
        }
        self.file(source)?;
        suspended.into_iter().try_for_each(|definition| self.line(definition))
    }

    /// The number and the file that `#line` gives to the next line.
    fn line_directive(&mut self, rest: &'a str, line: Line<'a>) -> Result<Option<(u32, Option<&'a str>)>, Error> {
        let tokens = self.lex(rest, line.place)?;
        let tokens = self.macros.expand(&tokens, false, 0)?;
        let (number, file) = match tokens.as_slice() {
            [number, Token { class: Class::Quoted, text, .. }] => (number, Some(&text[1..text.len() - 1])),
            [number] | [number, Token { class: Class::Number, .. }] => (number, None),
            _ => return Ok(None),
        };
        Ok(number.text.parse().ok().map(|number| (number, file)))
    }

    /// Reads a line that the driver also gets.
    fn line(&mut self, line: Line<'a>) -> Result<(), Error> {
        let (row, active) = (self.output.lines.len(), self.is_active());
        self.output.lines.push(line);
        let well_formed = match token::directive(line.text) {
            Some((name @ ("if" | "ifdef" | "ifndef"), rest)) => {
                self.conditionals.push(Conditional { row, active: false, decided: !active, in_else: false });
                Limit::Nesting("nested conditionals").check(self.conditionals.len(), line.place)?;
                self.branch(name, rest, line.place)?
            }
            Some((name @ ("elif" | "else"), rest)) => self.branch(name, rest, line.place)?,
            Some(("endif", _)) => self.conditionals.pop().is_some(),
            Some(("extension", rest)) => {
                self.last_extension = Some(row);
                self.output.extensions.extend(active.then_some(token::first(rest).0));
                true
            }
            _ if !active => true,
            Some(("define", rest)) => {
                self.expand_code()?;
                let tokens = self.lex(rest, line.place)?;
                if let Some(name) = tokens.first() {
                    self.output.definitions.note(name.text, row, true);
                }
                self.macros.define(&tokens).is_some()
            }
            Some(("undef", rest)) => {
                self.expand_code()?;
                self.macros.undefine(rest.trim());
                self.output.definitions.note(rest.trim(), row, false);
                token::is_identifier(rest.trim())
            }
            Some((name, _)) => matches!(name, "" | "pragma"),
            None => {
                let outside = self.conditionals.first().map(|outermost| outermost.row);
                self.output.header_row.get_or_insert(outside.filter(|_| outside > self.last_extension).unwrap_or(row));
                let tokens = self.lex(line.text, line.place)?;
                self.unexpanded.extend_from_slice(&tokens);
                true
            }
        };
        if well_formed { Ok(()) } else { self.doubt() }
    }

    /// Enters the next branch of the innermost conditional, and returns whether that was well formed.
    fn branch(&mut self, directive: &str, rest: &'a str, place: Place<'a>) -> Result<bool, Error> {
        let Some(Conditional { row, decided, in_else, .. }) = self.conditionals.pop() else { return Ok(false) };
        let holds = match directive {
            _ if decided => Some(false),
            "else" => Some(true),
            "ifdef" | "ifndef" => Some(rest.trim())
                .filter(|name| token::is_identifier(name))
                .map(|name| self.macros.is_defined(name) == (directive == "ifdef")),
            _ => {
                let tokens = self.lex(rest, place)?;
                evaluate(&self.macros.expand(&tokens, true, 0)?, &|_| Some(Integer::ZERO))?
                    .map(|found| found.value != 0)
            }
        };
        let active = holds == Some(true);
        self.conditionals.push(Conditional { row, active, decided: decided || active, in_else: directive == "else" });
        Ok(holds.is_some() && !in_else && !self.macros.malformed)
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|innermost| innermost.active)
    }

    fn lex(&mut self, mut rest: &'a str, place: Place<'a>) -> Result<Vec<Token<'a>>, Error> {
        let (row, mut tokens) = (self.output.lines.len().checked_sub(1).map(|row| row as u32), Vec::new());
        while let Some((class, text, after)) = token::split(rest) {
            Limit::TokenBytes.check(text.len(), place)?;
            self.macros.work.spend(text, place)?;
            tokens.push(Token { text, class, place, row, spelt_in: row, frozen: false });
            rest = after;
        }
        Ok(tokens)
    }

    fn expand_code(&mut self) -> Result<(), Error> {
        let tokens = self.macros.expand(&mem::take(&mut self.unexpanded), false, 0)?;
        if mem::take(&mut self.macros.malformed) {
            self.output.sound.get_or_insert(self.output.tokens.len());
        }
        self.output.tokens.extend_from_slice(&tokens);
        Ok(())
    }

    /// Notes that what follows may not be what its author meant.
    fn doubt(&mut self) -> Result<(), Error> {
        self.macros.malformed = false;
        self.expand_code()?;
        self.output.sound.get_or_insert(self.output.tokens.len());
        Ok(())
    }
}
