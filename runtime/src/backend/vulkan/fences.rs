//! Fences. Frames finish in order, so a fence is the number of the last frame that was recorded before it.

use super::device::Device;
use crate::{backend::Fences, error::Result, resource::FenceId};

impl Fences for Device {
    fn create_fence(&mut self) -> Result<FenceId> {
        if !self.timeline.is_host_frame() {
            self.end_frame()?;
        }
        Ok(self.fences.insert(self.timeline.last_begun_frame()))
    }

    fn is_signalled(&mut self, fence: FenceId) -> Result<bool> {
        self.timeline.poll()?;
        Ok(self.timeline.last_finished_frame() >= self.fences[fence])
    }

    fn wait(&mut self, fence: FenceId) -> Result<()> {
        self.timeline.wait_for_frame(self.fences[fence])
    }
}
