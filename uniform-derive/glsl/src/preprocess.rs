//! Follows one stage's includes and directives.
//!
//! The result has the stage in two forms. Its *lines* have the includes pasted in, and keep their conditionals and macros
//! for the driver. A *row* is an index into those lines. Its *tokens* are the active code with the macros expanded.

use std::collections::HashSet;
use std::mem;

use crate::definitions::Definitions;
use crate::error::{Error, FileLine};
use crate::expression::{Integer, evaluate};
use crate::files::{UNIFORMS_INCLUDE, include_target, is_library_include};
use crate::limits::Limit;
use crate::macros::{Context, Macros};
use crate::program::FileCache;
use crate::source_file::{Line, SourceFile};
use crate::token::{self, Class, Token};

/// These extensions enable `#include` and file names in `#line`. This module does that work, so no driver is asked for them.
const INCLUDE_EXTENSIONS: [&str; 3] =
    ["GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive", "GL_ARB_shading_language_include"];

#[derive(Default)]
pub struct Preprocessed<'a> {
    /// All that follows `#version`, with conditionals and macros left for the driver.
    pub lines: Vec<Line<'a>>,
    /// The active code, with macros expanded.
    pub tokens: Vec<Token<'a>>,
    /// If a directive or a macro call is malformed, the number of tokens that come before the first such mistake.
    pub first_mistake: Option<usize>,
    /// The row before which declarations can be added: after each `#extension`, and if possible outside conditionals.
    /// A stage without code has none.
    pub header_row: Option<usize>,
    /// Whether an active `#include <uniforms>` was met.
    pub includes_uniforms: bool,
    pub definitions: Definitions<'a>,
    /// The names in the active `#extension` lines.
    pub extensions: Vec<&'a str>,
    /// The rows of the active `#extension` and `#pragma` lines, which a compiler needs even after preprocessing.
    pub compiler_directives: Vec<usize>,
    /// The lines in which `__LINE__` was expanded.
    pub uses_of_line_macro: HashSet<FileLine<'a>>,
}

/// An `#if` whose `#endif` has not been read yet.
struct Conditional {
    /// The row of the `#if`.
    row: usize,
    /// Whether the current branch is active.
    is_active: bool,
    /// Whether no later branch can be active.
    is_decided: bool,
    is_in_else: bool,
}

/// What a `#line` directive says about the line after it.
struct Renumbering<'a> {
    number: u32,
    file: Option<&'a str>,
}

pub struct Preprocessor<'a, 'r> {
    files: &'r FileCache<'a>,
    macros: Macros<'a, 'r>,
    /// The stage's `#version` line. It is written first, so each copy of it in the files is dropped.
    version: &'a str,
    output: Preprocessed<'a>,
    /// Code waits here until a macro changes, since the arguments of a macro call may span lines and conditionals.
    unexpanded: Vec<Token<'a>>,
    /// The open conditionals, innermost last.
    conditionals: Vec<Conditional>,
    last_extension_row: Option<usize>,
    /// The chain of files that include the one being read, and that file.
    open_files: Vec<&'a str>,
    /// The files in which `#pragma once` has been met.
    included_once: HashSet<&'a str>,
    include_count: usize,
}

impl<'a, 'r> Preprocessor<'a, 'r> {
    pub fn new(files: &'r FileCache<'a>, macros: Macros<'a, 'r>, version: &'a str) -> Self {
        Self {
            files,
            macros,
            version: version.trim(),
            output: Preprocessed::default(),
            unexpanded: Vec::new(),
            conditionals: Vec::new(),
            last_extension_row: None,
            open_files: Vec::new(),
            included_once: HashSet::new(),
            include_count: 0,
        }
    }

    pub fn run(mut self, defines: &[Line<'a>], stage: &'a SourceFile) -> Result<Preprocessed<'a>, Error> {
        for define in defines {
            self.read_line(*define)?;
        }
        self.read_file(stage)?;
        self.expand_waiting_code()?;
        if !self.conditionals.is_empty() {
            self.note_mistake()?;
        }
        Ok(Preprocessed { uses_of_line_macro: self.macros.uses_of_line_macro, ..self.output })
    }

    /// Obeys the directives that the driver must not see, and passes every other line to [`read_line`](Self::read_line).
    fn read_file(&mut self, source: &'a SourceFile) -> Result<(), Error> {
        self.open_files.push(&source.name);
        // A `#line` directive changes these two.
        let mut shown_name = source.name.as_str();
        let mut number_offset = 0u32;
        for Line { text, place } in source.lines() {
            let number = place.line.map(|number| number.wrapping_add(number_offset));
            let line = Line { text, place: FileLine { file: shown_name, line: number } };
            self.macros.steps.count(text, line.place)?;
            let is_active = self.is_active();
            match token::directive(text) {
                Some(("include", rest)) if is_active => self.include(&source.name, rest, line)?,
                Some(("include", _)) => {
                    // If the driver takes this branch after all, it must not go on without the file.
                    self.output.lines.push(Line { text: "#error uniformly took this include to be inactive", ..line });
                }
                Some(("pragma", rest)) if rest.trim() == "once" => {
                    if is_active {
                        self.included_once.insert(&source.name);
                    }
                }
                Some(("extension", rest)) if INCLUDE_EXTENSIONS.contains(&token::first(rest).0) => {}
                Some(("version", _)) if text.trim() == self.version => {}
                Some(("line", _)) if !is_active => {}
                Some(("line", rest)) => match self.parse_line_directive(rest, line.place)? {
                    Some(next) => {
                        number_offset = next.number.wrapping_sub(place.line.unwrap_or(0) + 1);
                        shown_name = next.file.unwrap_or(shown_name);
                    }
                    None => self.read_line(line)?,
                },
                _ => self.read_line(line)?,
            }
        }
        self.open_files.pop();
        Ok(())
    }

    /// Obeys an active `#include` in the file called `includer`. `argument` is the text after the directive's name.
    fn include(&mut self, includer: &str, argument: &str, line: Line<'a>) -> Result<(), Error> {
        let Some(name) = include_target(includer, argument) else { return self.read_line(line) };
        self.include_count += 1;
        Limit::Includes.check(self.include_count, line.place)?;
        let is_uniforms = name == UNIFORMS_INCLUDE;
        if self.included_once.contains(name.as_str()) || is_uniforms && self.output.includes_uniforms {
            return Ok(());
        }
        self.output.includes_uniforms |= is_uniforms;
        // An include guard ends a file's second entry before that includes anything, so only a third shows a cycle.
        let entries: Vec<_> = (0..self.open_files.len()).filter(|&index| self.open_files[index] == name).collect();
        if let [first, second] = entries[..] {
            let chain = self.open_files[first..=second].join(" -> ");
            return Err(line.place.error(format!("the includes form a cycle: {chain}; add `#pragma once`")));
        }
        Limit::IncludeDepth.check(self.open_files.len(), line.place)?;
        let Some(file) = self.files.open(&name)? else {
            return Err(line
                .place
                .error(format!("cannot find the include `{name}`; paths start at this file's folder")));
        };
        if is_library_include(&name) { self.read_library_file(file, line.place) } else { self.read_file(file) }
    }

    /// Reads one of the library's includes. Each macro of the user's that is named like a word of that file is undefined
    /// before the file, and defined again after it.
    fn read_library_file(&mut self, source: &'a SourceFile, place: FileLine<'a>) -> Result<(), Error> {
        // The user is meant to define the macros that the file's directives test, and the length of each `Vec`.
        let directives =
            source.lines().filter(|line| token::directive(line.text).is_some_and(|(name, _)| name != "include"));
        let tested: HashSet<_> = directives.flat_map(|line| token::all(line.text)).collect();
        let is_parameter =
            |word: &str| tested.contains(word) || source.name == UNIFORMS_INCLUDE && word.ends_with("_LENGTH");
        let mut suspended_definitions = Vec::new();
        for word in source.lines().flat_map(|line| token::all(line.text)) {
            if let Some(row) = self.output.definitions.current(word)
                && !is_parameter(word)
                && !is_library_include(self.output.lines[row].place.file)
            {
                suspended_definitions.push(self.output.lines[row]);
                self.read_line(Line { text: self.files.keep(format!("#undef {word}")), place })?;
            }
        }
        self.read_file(source)?;
        for definition in suspended_definitions {
            self.read_line(definition)?;
        }
        Ok(())
    }

    /// Parses the arguments of `#line`. Returns `None` if they are malformed.
    fn parse_line_directive(
        &mut self,
        arguments: &'a str,
        place: FileLine<'a>,
    ) -> Result<Option<Renumbering<'a>>, Error> {
        let tokens = self.lex(arguments, place)?;
        let tokens = self.macros.expand(&tokens, Context::Code)?;
        let (number, file) = match tokens.as_slice() {
            [number, Token { class: Class::Quoted, text, .. }] => (number, Some(&text[1..text.len() - 1])),
            [number] | [number, Token { class: Class::Number, .. }] => (number, None),
            _ => return Ok(None),
        };
        Ok(number.text.parse().ok().map(|number| Renumbering { number, file }))
    }

    /// Adds a line to the output, and obeys its directive or takes its tokens.
    fn read_line(&mut self, line: Line<'a>) -> Result<(), Error> {
        let row = self.output.lines.len();
        let is_active = self.is_active();
        self.output.lines.push(line);
        let is_well_formed = match token::directive(line.text) {
            Some((name @ ("if" | "ifdef" | "ifndef"), rest)) => {
                self.conditionals.push(Conditional {
                    row,
                    is_active: false,
                    is_decided: !is_active,
                    is_in_else: false,
                });
                Limit::Nesting("nested conditionals").check(self.conditionals.len(), line.place)?;
                self.enter_branch(name, rest, line.place)?
            }
            Some((name @ ("elif" | "else"), rest)) => self.enter_branch(name, rest, line.place)?,
            Some(("endif", _)) => self.conditionals.pop().is_some(),
            Some(("extension", rest)) => {
                self.last_extension_row = Some(row);
                if is_active {
                    self.output.extensions.push(token::first(rest).0);
                    self.output.compiler_directives.push(row);
                }
                true
            }
            _ if !is_active => true,
            Some(("define", rest)) => {
                self.expand_waiting_code()?;
                let tokens = self.lex(rest, line.place)?;
                if let Some(name) = tokens.first() {
                    self.output.definitions.note_define(name.text, row);
                }
                self.macros.define(&tokens)
            }
            Some(("undef", rest)) => {
                self.expand_waiting_code()?;
                let name = rest.trim();
                self.macros.undefine(name);
                self.output.definitions.note_undef(name, row);
                token::is_identifier(name)
            }
            Some(("pragma", _)) => {
                self.output.compiler_directives.push(row);
                true
            }
            // A `#` alone is allowed. Anything else, `#error` included, stops a compiler.
            Some((name, _)) => name.is_empty(),
            None => {
                if self.output.header_row.is_none() {
                    self.output.header_row = Some(self.header_row_for(row));
                }
                let tokens = self.lex(line.text, line.place)?;
                self.unexpanded.extend_from_slice(&tokens);
                true
            }
        };
        if is_well_formed { Ok(()) } else { self.note_mistake() }
    }

    /// Chooses [`Preprocessed::header_row`]: the outermost open conditional, unless an `#extension` comes after that.
    fn header_row_for(&self, first_code_row: usize) -> usize {
        match self.conditionals.first() {
            Some(outermost) if self.last_extension_row.is_none_or(|row| row < outermost.row) => outermost.row,
            _ => first_code_row,
        }
    }

    /// Enters the next branch of the innermost conditional, and returns whether the directive was well formed.
    fn enter_branch(&mut self, directive: &str, condition: &'a str, place: FileLine<'a>) -> Result<bool, Error> {
        let Some(before) = self.conditionals.pop() else { return Ok(false) };
        // This is `None` if the condition is malformed.
        let holds = match directive {
            _ if before.is_decided => Some(false),
            "else" => Some(true),
            "ifdef" | "ifndef" => {
                let name = condition.trim();
                token::is_identifier(name).then(|| self.macros.is_defined(name) == (directive == "ifdef"))
            }
            _ => {
                let tokens = self.lex(condition, place)?;
                let expanded = self.macros.expand(&tokens, Context::Condition)?;
                // A name that is no macro counts as zero.
                evaluate(&expanded, &|_| Some(Integer::ZERO))?.map(|integer| integer.value != 0)
            }
        };
        let is_active = holds == Some(true);
        self.conditionals.push(Conditional {
            row: before.row,
            is_active,
            is_decided: before.is_decided || is_active,
            is_in_else: directive == "else",
        });
        Ok(holds.is_some() && !before.is_in_else && !self.macros.met_mistake)
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|innermost| innermost.is_active)
    }

    /// Splits a part of the newest line into tokens.
    fn lex(&mut self, mut rest: &'a str, place: FileLine<'a>) -> Result<Vec<Token<'a>>, Error> {
        let row = self.output.lines.len().saturating_sub(1) as u32;
        let mut tokens = Vec::new();
        while let Some((class, text, after)) = token::split(rest) {
            Limit::TokenBytes.check(text.len(), place)?;
            self.macros.steps.count(text, place)?;
            tokens.push(Token { text, class, place, row, spelt_in: Some(row), is_from_macro: false, is_frozen: false });
            rest = after;
        }
        Ok(tokens)
    }

    fn expand_waiting_code(&mut self) -> Result<(), Error> {
        let waiting = mem::take(&mut self.unexpanded);
        let tokens = self.macros.expand(&waiting, Context::Code)?;
        if self.macros.met_mistake {
            self.macros.met_mistake = false;
            self.output.first_mistake.get_or_insert(self.output.tokens.len());
        }
        self.output.tokens.extend_from_slice(&tokens);
        Ok(())
    }

    /// Notes a malformed directive. The code after it may not be what its author meant.
    fn note_mistake(&mut self) -> Result<(), Error> {
        // The flag is the directive's, and must not count against the code before it.
        self.macros.met_mistake = false;
        self.expand_waiting_code()?;
        self.output.first_mistake.get_or_insert(self.output.tokens.len());
        Ok(())
    }
}
