//! Results that the GPU delivers later. A fence is a sync object, a timer is a few queries, and a read has a buffer.

use std::time::Duration;

use glow::HasContext;

use super::{device::Device, late_reads::LateRead, state_item::StateItem, timers::Span};
use crate::{
    backend::{PendingResults, TextureRead},
    error::{Error, Result},
    resource::PendingId,
};

#[derive(Clone, Copy)]
pub(super) enum Pending {
    Fence(glow::Fence),
    Timer(Span),
    Read(LateRead),
}

impl PendingResults for Device {
    fn create_fence(&mut self) -> Result<PendingId> {
        let sync = self.new_sync()?;
        Ok(self.pending.insert(Pending::Fence(sync)))
    }

    fn check_timers(&self) -> Result<()> {
        if self.timers.exist() {
            return Ok(());
        }
        Err(self.unsupported("timers need OpenGL 3.3, `EXT_disjoint_timer_query` or `EXT_disjoint_timer_query_webgl2`"))
    }

    fn start_timer(&mut self) -> Result<PendingId> {
        if self.timers.needs_elapsed_query() && self.is_host_timing() {
            let fault = "this context has no timestamps, so a timer cannot start while a `GL_TIME_ELAPSED` query of yours is active";
            return Err(Error::Usage(fault.into()));
        }
        let span = self.timers.start().ok_or_else(|| self.failure("start a timer"))?;
        Ok(self.pending.insert(Pending::Timer(span)))
    }

    fn stop_timer(&mut self, timer: PendingId) -> Result<()> {
        let span = self.timers.stop(self.span(timer)).ok_or_else(|| self.failure("stop a timer"))?;
        self.pending[timer] = Pending::Timer(span);
        Ok(())
    }

    fn start_read(&mut self, read: TextureRead) -> Result<PendingId> {
        let late = self.start_late_read(read)?;
        Ok(self.pending.insert(Pending::Read(late)))
    }

    fn is_ready(&mut self, pending: PendingId) -> Result<bool> {
        match self.pending[pending] {
            Pending::Fence(sync) | Pending::Read(LateRead { sync, .. }) => self.wait_for(sync, 0),
            Pending::Timer(span) => {
                self.unbind_query_buffer();
                Ok(self.timers.is_ready(span))
            }
        }
    }

    fn wait(&mut self, pending: PendingId) -> Result<()> {
        if cfg!(target_arch = "wasm32") {
            let fault = "WebGL cannot wait for the GPU; call `poll` in later frames";
            return if self.is_ready(pending)? { Ok(()) } else { Err(Error::Unsupported(fault.into())) };
        }
        match self.pending[pending] {
            Pending::Fence(sync) | Pending::Read(LateRead { sync, .. }) => while !self.wait_for(sync, i32::MAX)? {},
            // Asking for a query's result waits by itself.
            Pending::Timer(_) => {}
        }
        Ok(())
    }

    fn elapsed(&mut self, timer: PendingId) -> Result<Duration> {
        self.unbind_query_buffer();
        let elapsed = self.timers.elapsed(self.span(timer))?;
        // The clock may be disturbed later, but this time stays right.
        self.pending[timer] = Pending::Timer(self.span(timer).verified());
        Ok(elapsed)
    }

    fn fetch_read(&mut self, read: PendingId, bytes: &mut [u8]) -> Result<()> {
        let Pending::Read(late) = self.pending[read] else { unreachable!("the caller knows that it is a read") };
        self.fetch_late_read(late, bytes)
    }
}

impl Device {
    pub fn free_pending(&mut self, pending: PendingId) {
        match self.pending.remove(pending) {
            // SAFETY: the context is current, and the sync object is ours.
            Pending::Fence(sync) => unsafe { self.gl.delete_sync(sync) },
            Pending::Timer(span) => self.timers.free(span),
            Pending::Read(late) => self.free_late_read(late),
        }
    }

    /// A sync object that is signalled once all work so far has finished.
    pub fn new_sync(&self) -> Result<glow::Fence> {
        // SAFETY: the context is current.
        let sync = unsafe { self.gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) };
        let sync = sync.map_err(|_| self.failure("make a fence"))?;
        // Without a flush, the driver may hold the fence back for ever.
        // SAFETY: the context is current.
        unsafe { self.gl.flush() };
        Ok(sync)
    }

    /// Waits for at most this long, and returns whether the sync object has been signalled.
    fn wait_for(&self, sync: glow::Fence, nanoseconds: i32) -> Result<bool> {
        // SAFETY: the context is current, and the sync object is alive.
        match unsafe { self.gl.client_wait_sync(sync, 0, nanoseconds) } {
            glow::ALREADY_SIGNALED | glow::CONDITION_SATISFIED => Ok(true),
            glow::TIMEOUT_EXPIRED => Ok(false),
            _ => Err(self.failure("wait for a fence")),
        }
    }

    fn span(&self, timer: PendingId) -> Span {
        let Pending::Timer(span) = self.pending[timer] else { unreachable!("the caller knows that it is a timer") };
        span
    }

    /// Whether the host has a `GL_TIME_ELAPSED` query active. Where that cannot be asked, one is begun to see if GL refuses.
    fn is_host_timing(&mut self) -> bool {
        #[cfg(target_arch = "wasm32")]
        if let Some(is_timing) = self.state.web.is_timing() {
            return is_timing;
        }
        let Some(query) = self.timers.spare_query() else { return false };
        // SAFETY: the context is current and has timers, and the query is ours.
        let begun = self.checked("start a timer", || unsafe { self.gl.begin_query(glow::TIME_ELAPSED, query) });
        if begun.is_ok() {
            // SAFETY: as above, and the active query is the one that was just begun.
            unsafe { self.gl.end_query(glow::TIME_ELAPSED) };
        }
        matches!(begun, Err(Error::Driver(_)))
    }

    /// With a buffer of the host's bound there, GL would write a query's result to that.
    fn unbind_query_buffer(&mut self) {
        if self.capabilities.query_buffers {
            self.state.force(StateItem::Buffer(glow::QUERY_BUFFER, None));
        }
    }
}
