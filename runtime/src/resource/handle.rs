//! Handles that own GPU objects. They hold no context, so they can be sent to any thread and dropped there.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use super::{Id, ResourceId};
use crate::sync::lock;

/// The part of a context that its handles share: its identity, and the list of objects that it has yet to free.
#[derive(Debug, Default)]
pub(crate) struct Owner {
    dropped: Mutex<VecDeque<ResourceId>>,
    /// Lets a call find out that there is nothing to free without taking the lock.
    has_garbage: AtomicBool,
    is_gone: AtomicBool,
}

impl Owner {
    /// Takes the objects to free. `None` means that nothing was dropped since the last call, not even a program's user.
    #[inline]
    pub fn take_dropped(&self) -> Option<impl Iterator<Item = ResourceId>> {
        if !self.has_garbage.load(Ordering::Acquire) {
            return None;
        }
        self.has_garbage.store(false, Ordering::Release);
        // The list keeps its memory, so that a frame which drops a timer allocates nothing.
        Some(std::iter::from_fn(|| lock(&self.dropped).pop_front()))
    }

    /// Makes the context's next call look for objects to free.
    pub fn note_drop(&self) {
        self.has_garbage.store(true, Ordering::Release);
    }

    /// Notes that the context was dropped or lost.
    pub fn retire(&self) {
        self.is_gone.store(true, Ordering::Relaxed);
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone.load(Ordering::Relaxed)
    }
}

/// Owns one GPU object. Dropping the handle hands the object to its context, whose next call frees it.
#[derive(Debug)]
pub(crate) struct Handle<I: Id> {
    owner: Arc<Owner>,
    id: I,
}

impl<I: Id> Handle<I> {
    pub fn new(owner: &Arc<Owner>, id: I) -> Self {
        Self { owner: owner.clone(), id }
    }

    /// The object's id, if it belongs to the context of `owner`.
    ///
    /// This is the only way to the id, so a backend never sees the id of another context's object.
    #[inline]
    pub fn id_in(&self, owner: &Arc<Owner>) -> Option<I> {
        Arc::ptr_eq(&self.owner, owner).then_some(self.id)
    }

    /// Whether the object's context was dropped or lost.
    pub fn is_orphan(&self) -> bool {
        self.owner.is_gone()
    }
}

impl<I: Id> Drop for Handle<I> {
    fn drop(&mut self) {
        let mut dropped = lock(&self.owner.dropped);
        dropped.push_back(self.id.into());
        self.owner.note_drop();
    }
}
