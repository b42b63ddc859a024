//! Numbers that stand for large values, so that a draw compares one number.

use std::ops::Index;

/// Every distinct value that it has been given. There are few, so a list is the quickest to search.
pub(super) struct Interner<T>(Vec<T>);

impl<T: Clone + PartialEq> Interner<T> {
    /// The index of the value. Equal values have equal indices.
    pub fn intern(&mut self, value: &T) -> usize {
        self.0.iter().position(|known| known == value).unwrap_or_else(|| {
            self.0.push(value.clone());
            self.0.len() - 1
        })
    }
}

/// The default value has the index 0.
impl<T: Default> Default for Interner<T> {
    fn default() -> Self {
        Self(vec![T::default()])
    }
}

impl<T> Index<usize> for Interner<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}
