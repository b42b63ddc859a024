//! Which line defines each macro, at any point of a stage.

use std::collections::HashMap;

/// Every active `#define` and `#undef` of a stage.
#[derive(Default)]
pub struct Definitions<'a> {
    by_name: HashMap<&'a str, Vec<Change>>,
}

struct Change {
    row: usize,
    is_defined: bool,
}

impl<'a> Definitions<'a> {
    pub fn note(&mut self, name: &'a str, row: usize, is_defined: bool) {
        self.by_name.entry(name).or_default().push(Change { row, is_defined });
    }

    /// The row that defines `name` after all the lines so far.
    pub fn current(&self, name: &str) -> Option<usize> {
        let last = self.by_name.get(name)?.last()?;
        last.is_defined.then_some(last.row)
    }

    /// Each macro that is defined where `row` begins, and the row that defines it.
    pub fn at(&self, row: usize) -> Vec<(&'a str, usize)> {
        let defined = self.by_name.iter().filter_map(|(&name, changes)| {
            let last = changes.iter().rfind(|change| change.row < row)?;
            last.is_defined.then_some((name, last.row))
        });
        defined.collect()
    }
}
