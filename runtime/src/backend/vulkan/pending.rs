//! Results that the GPU delivers later. Frames finish in order, so each is ready once one frame has finished.

use std::time::Duration;

use ash::vk;

use super::{device::Device, read_back::StagedTexels};
use crate::{
    backend::{PendingResults, TextureRead},
    error::Result,
    resource::PendingId,
};

pub(super) struct Pending {
    /// The last frame that the result depends on.
    frame: u64,
    content: Content,
}

enum Content {
    Nothing,
    Timestamps(vk::QueryPool),
    Texels(StagedTexels),
}

impl PendingResults for Device {
    fn create_fence(&mut self) -> Result<PendingId> {
        if !self.timeline.is_host_frame() {
            self.end_frame()?;
        }
        Ok(self.add_pending(Content::Nothing))
    }

    fn check_timers(&self) -> Result<()> {
        self.timers.check(&self.capabilities)
    }

    fn start_timer(&mut self) -> Result<PendingId> {
        let pool = self.timers.start(&mut self.timeline)?;
        Ok(self.add_pending(Content::Timestamps(pool)))
    }

    fn stop_timer(&mut self, timer: PendingId) -> Result<()> {
        self.timers.stop(&mut self.timeline, self.pending[timer].pool())?;
        self.pending[timer].frame = self.timeline.frame();
        Ok(())
    }

    fn start_read(&mut self, read: TextureRead) -> Result<PendingId> {
        let staged = self.stage_texels(read)?;
        let pending = self.add_pending(Content::Texels(staged));
        // Polling submits a frame of our own, so that the GPU works on it while the caller does something else.
        self.is_ready(pending).inspect_err(|_| self.free_pending(pending))?;
        Ok(pending)
    }

    fn is_ready(&mut self, pending: PendingId) -> Result<bool> {
        self.timeline.poll(self.pending[pending].frame)
    }

    fn wait(&mut self, pending: PendingId) -> Result<()> {
        self.timeline.wait_for_frame(self.pending[pending].frame)
    }

    fn elapsed(&mut self, timer: PendingId) -> Result<Duration> {
        self.timers.elapsed(self.timeline.device(), self.pending[timer].pool())
    }

    fn fetch_read(&mut self, read: PendingId, bytes: &mut [u8]) -> Result<()> {
        let Content::Texels(staged) = &self.pending[read].content else {
            unreachable!("the caller knows that it is a read")
        };
        staged.copy_to(bytes);
        Ok(())
    }
}

impl Pending {
    fn pool(&self) -> vk::QueryPool {
        let Content::Timestamps(pool) = self.content else { unreachable!("the caller knows that it is a timer") };
        pool
    }
}

impl Device {
    pub fn free_pending(&mut self, pending: PendingId) {
        match self.pending.remove(pending).content {
            Content::Nothing => {}
            Content::Timestamps(pool) => self.timers.give_back(pool),
            Content::Texels(staged) => staged.free(&mut self.timeline),
        }
    }

    /// Makes a result that is ready once all that was recorded so far has finished.
    fn add_pending(&mut self, content: Content) -> PendingId {
        self.pending.insert(Pending { frame: self.timeline.last_begun_frame(), content })
    }
}
