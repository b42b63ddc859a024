//! Fences, as sync objects.

use glow::HasContext;

use super::device::Device;
use crate::{
    backend::Fences,
    error::{Error, Result},
    resource::FenceId,
};

impl Fences for Device {
    fn create_fence(&mut self) -> Result<FenceId> {
        // SAFETY: the context is current.
        let sync = unsafe { self.gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) };
        let sync = sync.map_err(|_| self.failure("make a fence"))?;
        // Without a flush, the driver may hold the fence back for ever.
        // SAFETY: the context is current.
        unsafe { self.gl.flush() };
        Ok(self.fences.insert(sync))
    }

    fn is_signalled(&mut self, fence: FenceId) -> Result<bool> {
        self.wait_for(fence, 0)
    }

    fn wait(&mut self, fence: FenceId) -> Result<()> {
        if cfg!(target_arch = "wasm32") && !self.is_signalled(fence)? {
            return Err(Error::Unsupported("WebGL cannot wait for a fence; ask `is_signalled` in later frames".into()));
        }
        while !self.wait_for(fence, if cfg!(target_arch = "wasm32") { 0 } else { i32::MAX })? {}
        Ok(())
    }
}

impl Device {
    /// Waits for at most this long, and returns whether the fence has been signalled.
    fn wait_for(&self, fence: FenceId, nanoseconds: i32) -> Result<bool> {
        // SAFETY: the context is current, and the sync object is alive.
        match unsafe { self.gl.client_wait_sync(self.fences[fence], 0, nanoseconds) } {
            glow::ALREADY_SIGNALED | glow::CONDITION_SATISFIED => Ok(true),
            glow::TIMEOUT_EXPIRED => Ok(false),
            _ => Err(self.failure("wait for a fence")),
        }
    }
}
