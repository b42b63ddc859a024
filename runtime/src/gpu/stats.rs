//! Counters of what a context has sent to its driver.

/// Counts since the context was made. Subtract two to count a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Values, and spans of arrays and blocks, that were sent.
    pub uploads: u64,
    /// Dirty values that were compared with their last upload, and found unchanged.
    pub skips: u64,
    /// The bytes of all uploads.
    pub bytes: u64,
    /// Uniform locations that were looked up.
    pub lookups: u64,
    /// Draws and dispatches, those inside `bound` included.
    pub draws: u64,
}

impl Stats {
    #[inline(always)]
    pub(crate) fn count_upload(&mut self, bytes: usize) {
        self.uploads += 1;
        self.bytes += bytes as u64;
    }
}

/// What one walk over a struct's fields has sent and skipped of its scalars, vectors and matrices.
///
/// The three counts share a word, and so can stay in one register. In the context's [`Stats`], each value would cost a
/// load and a store, which must wait for those of the value before.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally(u64);

impl Tally {
    /// The bits of the skips, and those of the uploads. The words that were sent have the rest.
    const BITS: u32 = 13;
    /// The most values that one tally can count.
    pub const CAPACITY: usize = (1 << Self::BITS) - 1;

    #[inline(always)]
    pub fn count_skip(&mut self) {
        self.0 += 1;
    }

    #[inline(always)]
    pub fn count_upload(&mut self, words: usize) {
        self.0 += (1 << Self::BITS) + ((words as u64) << (2 * Self::BITS));
    }

    #[inline(always)]
    pub fn add_to(self, stats: &mut Stats) {
        stats.skips += self.0 & Self::CAPACITY as u64;
        stats.uploads += self.0 >> Self::BITS & Self::CAPACITY as u64;
        stats.bytes += (self.0 >> (2 * Self::BITS)) * 4;
    }
}

impl std::ops::Sub for Stats {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            uploads: self.uploads.saturating_sub(earlier.uploads),
            skips: self.skips.saturating_sub(earlier.skips),
            bytes: self.bytes.saturating_sub(earlier.bytes),
            lookups: self.lookups.saturating_sub(earlier.lookups),
            draws: self.draws.saturating_sub(earlier.draws),
        }
    }
}
