//! A list of faults that a `const fn` can write, so that one check serves both the build and the link.

const CAPACITY: usize = 2048;

/// A list of faults, one a line. What does not fit in 2 KiB is cut.
pub struct Report {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Report {
    /// A report of no faults.
    pub const fn new() -> Self {
        Self { bytes: [0; CAPACITY], len: 0 }
    }

    /// The text of the report that `write` makes.
    pub fn text(write: impl FnOnce(&mut Self)) -> String {
        let mut report = Self::new();
        write(&mut report);
        report.as_str().to_owned()
    }

    /// Starts the next fault.
    pub const fn fault(&mut self) -> &mut Self {
        if self.len > 0 { self.say(&["\n"]) } else { self }
    }

    /// Appends to the current fault.
    pub const fn say(&mut self, mut parts: &[&str]) -> &mut Self {
        while let [part, rest @ ..] = parts {
            let free = self.bytes.split_at_mut(self.len).1;
            if let Some((room, _)) = free.split_at_mut_checked(part.len()) {
                room.copy_from_slice(part.as_bytes());
                self.len += part.len();
            }
            parts = rest;
        }
        self
    }

    /// Appends a number to the current fault.
    pub const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.say(&[["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][number % 10]])
    }

    /// The faults so far.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole strings are appended"),
        }
    }

    /// Stops the build if there is a fault. For constants only: at run time it panics.
    #[track_caller]
    pub const fn assert_clean(&self) {
        if self.len > 0 {
            panic!("{}", self.as_str())
        }
    }
}

impl Default for Report {
    fn default() -> Self {
        Self::new()
    }
}
