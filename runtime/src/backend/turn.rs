//! A cheap way to tell that none of our calls has run on this thread since an earlier moment.

use std::cell::Cell;

thread_local! {
    static CURRENT: Cell<u64> = const { Cell::new(1) };
}

/// A count of the calls into any context of this thread.
///
/// While it stands still, no other shader has run and no other context has been made current. So the program in use,
/// its uniforms and its bindings are as they were left, and a draw inside `bound` need send only what is dirty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn(u64);

impl Turn {
    /// A turn that is never the current one.
    pub const NEVER: Self = Self(0);

    #[inline(always)]
    pub fn current() -> Self {
        Self(CURRENT.get())
    }

    /// Notes that state which an earlier call relied on may change.
    #[inline]
    pub fn advance() {
        CURRENT.set(CURRENT.get() + 1);
    }
}
