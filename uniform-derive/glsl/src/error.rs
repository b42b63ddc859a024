//! Places in the user's files, and faults at them.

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

#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub file: &'a str,
    /// `None` for a file as a whole, and for text that we wrote.
    pub line: Option<u32>,
}

impl<'a> Place<'a> {
    pub const fn whole(file: &'a str) -> Self {
        Self { file, line: None }
    }

    pub fn error(self, what: impl fmt::Display) -> Error {
        Error { message: format!("{self}: {what}") }
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
