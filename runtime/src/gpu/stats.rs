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
