//! The reader's error, and the place in the user's files that it points to.

use std::fmt;

/// A fault that no driver could report: a missing file, an include cycle, a bad define, or an exceeded limit.
///
/// It displays as `file:line: what, and what to do`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A line of a file, as messages name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileLine<'a> {
    pub file: &'a str,
    /// The number counts from 1. It is `None` for a file as a whole, and for generated text.
    pub line: Option<u32>,
}

impl<'a> FileLine<'a> {
    pub const fn whole_file(file: &'a str) -> Self {
        Self { file, line: None }
    }

    pub fn error(self, what: impl fmt::Display) -> Error {
        Error { message: format!("{self}: {what}") }
    }
}

impl fmt::Display for FileLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        Ok(())
    }
}
