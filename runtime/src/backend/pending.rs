//! The contract for results that the GPU delivers later: fences, timers and late reads.

use std::time::Duration;

use super::TextureRead;
use crate::{error::Result, resource::PendingId};

pub(crate) trait PendingResults {
    /// Makes a result that is ready once all work so far has finished. Work of our own is submitted.
    fn create_fence(&mut self) -> Result<PendingId>;

    /// Fails, and says what would have them, unless the device has timers. It needs no [`begin`](super::Backend::begin).
    fn check_timers(&self) -> Result<()>;

    /// Starts a timer, which may overlap others in any way. It may be freed without being stopped.
    ///
    /// Caller: has [checked](Self::check_timers) that there are timers.
    fn start_timer(&mut self) -> Result<PendingId>;

    /// Stops a timer. Nothing is submitted, since that would show in the time of a span around this one.
    ///
    /// Caller: the timer is running.
    fn stop_timer(&mut self, timer: PendingId) -> Result<()>;

    /// Starts a read, and does not wait. What happens to its source afterwards makes no difference to it.
    fn start_read(&mut self, read: TextureRead) -> Result<PendingId>;

    /// Whether a result is ready. It never waits, and asking again and again is enough to make the result ready.
    ///
    /// Caller: it is no running timer.
    fn is_ready(&mut self, pending: PendingId) -> Result<bool>;

    /// Waits until a result is ready.
    ///
    /// Caller: it is no running timer.
    /// Backend: fails if it would have to wait where that is not allowed, as on the web and inside a frame of the host's.
    fn wait(&mut self, pending: PendingId) -> Result<()>;

    /// The time that a timer has measured.
    ///
    /// Caller: it is a timer, and is ready.
    fn elapsed(&mut self, timer: PendingId) -> Result<Duration>;

    /// Copies out the texels of a read.
    ///
    /// Caller: it is a read, and is ready. `bytes` are exactly as many as it gives.
    fn fetch_read(&mut self, read: PendingId, bytes: &mut [u8]) -> Result<()>;
}

/// The ticks from one timestamp to a later one, on a counter of 1 to 64 `bits` that may have wrapped around in between.
pub(crate) fn ticks_between(start: u64, stop: u64, bits: u32) -> u64 {
    stop.wrapping_sub(start) & (u64::MAX >> (64 - bits))
}

#[cfg(test)]
mod tests {
    use super::ticks_between;

    #[test]
    fn ticks_are_counted_across_a_wrap_of_the_counter() {
        assert_eq!(ticks_between(3, 10, 36), 7);
        assert_eq!(ticks_between((1 << 36) - 2, 5, 36), 7);
        assert_eq!(ticks_between(u64::MAX - 1, 5, 64), 7);
    }
}
