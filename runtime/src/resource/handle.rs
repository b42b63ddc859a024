//! Handles to GPU objects that hold no context, so that they can be sent and dropped anywhere.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicU64, Ordering},
};

use glam::UVec3;

use super::{Dimension, Format, Meaning, MeaningRecord};
use crate::sync::{lock, unique_id};

/// A GPU object, by the number that its backend gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Object {
    /// A texture.
    Texture(usize),
    /// A target, without its textures.
    Target(usize),
    /// A buffer.
    Buffer(usize),
    /// A linked program.
    Program(usize),
}

/// The part of a context that handles keep: its identity, and the queue of objects for it to free.
#[derive(Debug, Default)]
pub(crate) struct Owner {
    dropped: Mutex<Vec<Object>>,
    any_dropped: AtomicBool,
    gone: AtomicBool,
}

impl Owner {
    /// The objects to free, unless nothing at all was dropped since the last time.
    pub fn take_dropped(&self) -> Option<Vec<Object>> {
        self.any_dropped.load(Ordering::Acquire).then(|| {
            let mut dropped = lock(&self.dropped);
            self.any_dropped.store(false, Ordering::Release);
            std::mem::take(&mut *dropped)
        })
    }

    /// Makes the context's next call look for things to free.
    pub fn note_drop(&self) {
        self.any_dropped.store(true, Ordering::Release);
    }

    /// Notes that the context was dropped or lost.
    pub fn retire(&self) {
        self.gone.store(true, Ordering::Relaxed);
    }

    pub fn is_gone(&self) -> bool {
        self.gone.load(Ordering::Relaxed)
    }
}

/// Owns one GPU object. Dropping it queues the object for its context to free.
#[derive(Debug)]
pub(crate) struct Handle {
    owner: Arc<Owner>,
    object: Object,
}

impl Handle {
    pub fn new(owner: &Arc<Owner>, object: Object) -> Self {
        Self { owner: owner.clone(), object }
    }

    /// The object's number, which means something only to its own context.
    #[inline]
    pub fn id_in(&self, owner: &Arc<Owner>) -> Option<usize> {
        let (Object::Texture(id) | Object::Target(id) | Object::Buffer(id) | Object::Program(id)) = self.object;
        Arc::ptr_eq(&self.owner, owner).then_some(id)
    }

    pub fn is_orphan(&self) -> bool {
        self.owner.is_gone()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let mut dropped = lock(&self.owner.dropped);
        dropped.push(self.object);
        self.owner.note_drop();
    }
}

/// What a texture and its samplers share.
#[derive(Debug)]
pub(crate) struct Image {
    pub handle: Handle,
    pub dimension: Dimension,
    pub format: Format,
    pub role: Role,
    pub size: Mutex<UVec3>,
    pub content: Content,
    pub meaning: MeaningRecord,
}

/// Whose a texture is, which decides who may resize it and write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Free,
    Attached,
    /// A target's samples are resolved into it.
    Resolved,
    Borrowed,
    /// A copy of one that is borrowed with its top row first.
    Mirrored,
}

impl Image {
    pub fn size(&self) -> UVec3 {
        *lock(&self.size)
    }

    pub fn meaning(&self) -> Meaning {
        if self.format == Format::Srgba8 { Meaning::Linear } else { self.meaning.get() }
    }

    /// Notes that we write the texels. A writer that knows what they mean says so afterwards.
    pub fn note_write(&self) {
        self.content.touch();
        self.meaning.note(Meaning::Unknown);
    }
}

/// The version of a texture's texels, which is unique among all versions of all textures.
#[derive(Debug)]
pub(crate) struct Content(AtomicU64);

impl Content {
    /// Above every version, so that no later write takes it back.
    const EXPOSED: u64 = u64::MAX;

    pub fn new(is_exposed: bool) -> Self {
        Self(AtomicU64::new(if is_exposed { Self::EXPOSED } else { unique_id() }))
    }

    fn touch(&self) {
        self.0.fetch_max(unique_id(), Ordering::Relaxed);
    }

    /// Notes that from now on the host may write the texels at any time. Whatever gives out a raw handle calls this.
    pub fn expose(&self) {
        self.0.store(Self::EXPOSED, Ordering::Relaxed);
    }

    /// `None` once it is exposed.
    pub fn version(&self) -> Option<u64> {
        Some(self.0.load(Ordering::Relaxed)).filter(|&version| version != Self::EXPOSED)
    }
}
