//! Finding out when the GPU has finished earlier work.

use super::Gpu;
use crate::{
    backend::HostState,
    error::Result,
    resource::{FenceId, Handle},
};

/// A point in a context's work. It is signalled once the GPU has finished everything that came before it.
///
/// A program can use one to time its frames, or to keep from running too far ahead of the GPU.
#[derive(Debug)]
pub struct Fence(Handle<FenceId>);

impl Fence {
    /// Marks the end of all work so far, and makes sure that the GPU will get to it.
    ///
    /// Inside Vulkan's `record`, it marks the end of that frame, and is signalled once you have retired the frame.
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        gpu.run(HostState::Restore, |context| {
            let id = context.backend.create_fence()?;
            Ok(Self(context.own(id)))
        })
    }

    /// Whether the GPU has passed it. This never waits.
    pub fn is_signalled(&self, gpu: &mut Gpu) -> Result<bool> {
        gpu.run(HostState::Restore, |context| {
            let id = context.id_of(&self.0, "the fence")?;
            context.backend.is_signalled(id)
        })
    }

    /// Waits until the GPU has passed it.
    ///
    /// # Errors
    ///
    /// Waiting is not allowed on the web, nor inside Vulkan's `record`. Poll [`is_signalled`](Self::is_signalled) there.
    pub fn wait(&self, gpu: &mut Gpu) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            let id = context.id_of(&self.0, "the fence")?;
            context.backend.wait(id)
        })
    }
}
