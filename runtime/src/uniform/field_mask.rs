//! The set of fields that wait for the next draw.

/// One bit a field.
///
/// Fields whose indices differ by 64 share a bit. Queueing one then also hashes the other, which uploads nothing, and
/// in return any struct's queue is one register.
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
        let mut queue = Self::EMPTY;
        items.iter().enumerate().filter(|(_, item)| test(item)).for_each(|(index, _)| queue.insert(index));
        queue
    }
}
