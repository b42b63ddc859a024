//! The limits that keep hostile or mistaken source from hanging a build. Exceeding one is an [`Error`].

use crate::error::{Error, FileLine};
use crate::shown;

/// The bytes of one file.
pub const FILE_BYTES: usize = 1 << 20;
/// The bytes of all the distinct files of one program.
pub const TOTAL_BYTES: usize = 4 << 20;
/// The bytes of one name or number, which is also GLSL's own limit.
pub const TOKEN_BYTES: usize = 1024;
/// How deep includes nest.
pub const INCLUDE_DEPTH: usize = 64;
/// The `#include`s that one stage follows, and the files that one [`Files::load`](crate::Files::load) looks for.
pub const INCLUDES: usize = 10_000;
/// The preprocessor's work on one program. Each line and token that it reads, and each token that a macro takes or
/// gives, costs one step, and one more for every 16 bytes.
pub const STEPS: usize = 500_000;
/// The steps that it costs to ask the driver whether it defines a macro.
pub const QUESTION_STEPS: usize = 100;
/// How deep brackets, conditionals, unary operators, structs, array dimensions and macro arguments each nest.
pub const NESTING: usize = 128;
/// The uniforms, blocks and members that one stage declares.
pub const DECLARATIONS: usize = 10_000;
/// The elements of a variable that is no uniform or block, with those of the arrays and structs inside it, and of a
/// uniform array that takes its length from an index. A compiler may crash on many more.
pub const ELEMENTS: usize = 1 << 20;
/// How many kinds of driver [`declarations`](crate::declarations) tries. If there are more, or the tries together
/// exceed [`STEPS`], that is no error: every variable is uncertain, and the link decides.
pub const ENVIRONMENTS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    FileBytes,
    TotalBytes,
    TokenBytes,
    IncludeDepth,
    Includes,
    Steps,
    /// A limit on depth. The text names what nests, in the plural.
    Nesting(&'static str),
    Declarations,
}

impl Limit {
    /// Fails, at `place`, if `amount` is above this limit.
    pub(crate) fn check(self, amount: usize, place: FileLine) -> Result<(), Error> {
        let (most, what, advice) = match self {
            Self::FileBytes => (FILE_BYTES, "bytes in one file", "move data into a texture or a buffer"),
            Self::TotalBytes => (TOTAL_BYTES, "bytes in all files", "include less"),
            Self::TokenBytes => (TOKEN_BYTES, "bytes in one token", "shorten it"),
            Self::IncludeDepth => (INCLUDE_DEPTH, "nested includes", "include the inner files directly"),
            Self::Includes => (INCLUDES, "includes", "add `#pragma once` to files that are included often"),
            Self::Steps => (STEPS, "steps of preprocessing", "look for a macro or an include that multiplies"),
            Self::Nesting(what) => (NESTING, what, "nest them less deeply"),
            Self::Declarations => (DECLARATIONS, "uniforms and members", "use arrays"),
        };
        if amount <= most { Ok(()) } else { Err(place.error(format!("more than {most} {what}; {advice}"))) }
    }
}

/// Fails if the variable called `name` has more than [`ELEMENTS`].
pub(crate) fn check_elements(name: &str, elements: usize, place: FileLine) -> Result<(), Error> {
    if elements <= ELEMENTS {
        return Ok(());
    }
    let fault = format!("`{}` has {elements} elements, and the limit is {ELEMENTS}", shown(name));
    Err(place.error(format!("{fault}; move data into a texture or a buffer")))
}

/// Counts the preprocessor's work against [`STEPS`].
#[derive(Default)]
pub(crate) struct StepCounter {
    steps: usize,
}

impl StepCounter {
    /// Counts the reading of one line or token, and fails once the limit is passed.
    pub(crate) fn count(&mut self, text: &str, place: FileLine) -> Result<(), Error> {
        self.steps += 1 + text.len() / 16;
        if self.steps > STEPS { Limit::Steps.check(self.steps, place) } else { Ok(()) }
    }

    /// Counts a question to the driver. If that passes the limit, the next line or token reports it.
    pub(crate) fn count_question(&mut self) {
        self.steps += QUESTION_STEPS;
    }

    pub(crate) fn is_within_limit(&self) -> bool {
        self.steps <= STEPS
    }
}
