//! Results that the GPU has yet to deliver.

use std::fmt;

use super::Gpu;
use crate::{
    backend::{Backend, HostState},
    error::Result,
    resource::{Handle, PendingId},
};

/// A result that is ready once the GPU has finished the work before it: a [`Timer`](super::Timer)'s time, or just that
/// moment, from [`Gpu::fence`].
///
/// It can be asked any number of times, and dropped at any time. One that was made inside Vulkan's `record` is ready once
/// you have retired that frame.
#[must_use = "the result comes from `wait` or `poll`"]
pub struct Pending<T> {
    handle: Handle<PendingId>,
    fetch: Fetch<T>,
}

/// Gets the value of a result that is ready.
type Fetch<T> = fn(&mut dyn Backend, PendingId) -> Result<T>;

impl<T> Pending<T> {
    /// Waits until the result is ready, and returns it.
    ///
    /// # Errors
    ///
    /// It is an error if that would mean waiting on the web, or inside Vulkan's `record`. Use [`poll`](Self::poll) there.
    pub fn wait(&self, gpu: &mut Gpu) -> Result<T> {
        self.with_id(gpu, |backend, id| {
            backend.wait(id)?;
            (self.fetch)(backend, id)
        })
    }

    /// The result, if it is ready. This never waits.
    ///
    /// On the web nothing becomes ready until your code has returned to the browser.
    pub fn poll(&self, gpu: &mut Gpu) -> Result<Option<T>> {
        self.with_id(
            gpu,
            |backend, id| if backend.is_ready(id)? { (self.fetch)(backend, id).map(Some) } else { Ok(None) },
        )
    }

    /// Whether the result is ready, so that [`wait`](Self::wait) returns at once. This never waits.
    pub fn is_ready(&self, gpu: &mut Gpu) -> Result<bool> {
        self.with_id(gpu, |backend, id| backend.is_ready(id))
    }

    /// Whether it can be used with this context. After a loss, or on another context, its result cannot be had.
    pub fn belongs_to(&self, gpu: &Gpu) -> bool {
        gpu.owns(&self.handle)
    }

    pub(super) fn new(handle: Handle<PendingId>, fetch: Fetch<T>) -> Self {
        Self { handle, fetch }
    }

    fn with_id<R>(&self, gpu: &mut Gpu, work: impl FnOnce(&mut dyn Backend, PendingId) -> Result<R>) -> Result<R> {
        gpu.run(HostState::Restore, |context| {
            let id = context.id_of(&self.handle, "the pending result")?;
            work(&mut *context.backend, id)
        })
    }
}

impl Gpu {
    /// Marks the end of all work so far, and makes sure that the GPU will get to it.
    ///
    /// A program can use this to keep from running too far ahead of the GPU.
    pub fn fence(&mut self) -> Result<Pending<()>> {
        self.run(HostState::Restore, |context| {
            let id = context.backend.create_fence()?;
            Ok(Pending::new(context.own(id), |_, _| Ok(())))
        })
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}
