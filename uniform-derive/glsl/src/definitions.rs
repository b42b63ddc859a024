//! Records which row defines each macro at any point of a stage, so that a macro can be undefined and then restored.

use std::collections::HashMap;

/// Every active `#define` and `#undef` of a stage.
#[derive(Default)]
pub struct Definitions<'a> {
    by_name: HashMap<&'a str, Vec<Change>>,
}

struct Change {
    row: usize,
    /// This is true for a `#define`, and false for an `#undef`.
    is_defined: bool,
}

impl<'a> Definitions<'a> {
    pub fn note_define(&mut self, name: &'a str, row: usize) {
        self.by_name.entry(name).or_default().push(Change { row, is_defined: true });
    }

    pub fn note_undef(&mut self, name: &'a str, row: usize) {
        self.by_name.entry(name).or_default().push(Change { row, is_defined: false });
    }

    /// The row that defines `name` after all the lines so far.
    pub fn current(&self, name: &str) -> Option<usize> {
        let last = self.by_name.get(name)?.last()?;
        last.is_defined.then_some(last.row)
    }

    /// The name of each macro that is defined where `row` begins, with the row that defines it.
    pub fn in_force_at(&self, row: usize) -> HashMap<String, usize> {
        let defined = self.by_name.iter().filter_map(|(&name, changes)| {
            let last = changes.iter().rfind(|change| change.row < row)?;
            last.is_defined.then(|| (name.to_owned(), last.row))
        });
        defined.collect()
    }
}
