//! Makes a name from an untrusted source safe to put into a message.

use std::fmt::{self, Write};

/// The most characters of a name that a message shows.
const LONGEST: usize = 80;

/// A name as a message may carry it: cut short, and with whatever a terminal would act on escaped.
pub fn shown(name: &str) -> impl fmt::Display {
    Shown(name)
}

struct Shown<'a>(&'a str);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(LONGEST) {
            match character {
                '"' | '\'' | '\\' => f.write_char(character)?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        if characters.next().is_some() { f.write_str("...") } else { Ok(()) }
    }
}
