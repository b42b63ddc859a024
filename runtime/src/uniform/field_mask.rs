//! A set of a struct's fields, such as those that are dirty.

/// A set of field indices, with one bit for each.
///
/// Indices that differ by a multiple of 64 share a bit, so the set fits one register for any struct. It may therefore
/// contain more fields than were inserted. For dirty fields, that costs one more comparison and no upload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FieldMask(u64);

impl FieldMask {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn insert(&mut self, field: usize) {
        self.0 |= 1 << (field % 64);
    }

    #[inline(always)]
    pub fn contains(self, field: usize) -> bool {
        self.0 & (1 << (field % 64)) != 0
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The indices of the items that pass `test`.
    pub fn of<T>(items: &[T], test: impl Fn(&T) -> bool) -> Self {
        let mut mask = Self::EMPTY;
        for (index, item) in items.iter().enumerate() {
            if test(item) {
                mask.insert(index);
            }
        }
        mask
    }
}
