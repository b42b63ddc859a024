//! The results that passes read a frame later.
//!
//! A pass whose result is read in that way is *remembered*. It has two targets: the past, which is read, and the present,
//! which is drawn. They swap when a frame ends. Unlike the cache's, they are state, and no limit on memory drops them.

use std::collections::HashMap;

use glam::UVec2;

use super::slot::PassId;
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D},
    shader::{Scratch, color::texture_bytes},
    sync::unique_id,
    uniform::Fingerprint,
};

pub(super) struct History {
    entries: HashMap<PassId, Entry>,
    /// A new id after each restart, so that the first frame after it is drawn even if it equals the last one.
    epoch: u64,
}

#[derive(Default)]
struct Entry {
    past: Buffer,
    present: Buffer,
}

#[derive(Default)]
struct Buffer {
    storage: Scratch,
    /// Whether the target holds a result. A past that holds none is transparent.
    is_drawn: bool,
    /// The fingerprint of that result, if it has one.
    fingerprint: Option<u128>,
}

impl Buffer {
    /// The target, if it holds a result.
    fn result(&self) -> Option<&Target> {
        self.storage.target().filter(|_| self.is_drawn)
    }

    fn holding(&self, fingerprint: u128) -> Option<&Target> {
        self.result().filter(|_| self.fingerprint == Some(fingerprint))
    }
}

impl Default for History {
    fn default() -> Self {
        Self { entries: HashMap::new(), epoch: unique_id() }
    }
}

impl History {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Makes each result of this frame the past. A pass that drew none keeps the past that it has.
    pub fn end_frame(&mut self) {
        for entry in self.entries.values_mut().filter(|entry| entry.present.is_drawn) {
            std::mem::swap(&mut entry.past, &mut entry.present);
            entry.present.is_drawn = false;
        }
    }

    /// Forgets the passes for which `is_remembered` is false.
    pub fn retain(&mut self, is_remembered: impl Fn(PassId) -> bool) {
        self.entries.retain(|&pass, _| is_remembered(pass));
    }

    /// Forgets the results that another context holds, or one that was lost.
    pub fn drop_lost(&mut self, gpu: &Gpu) {
        self.entries.retain(|_, entry| entry.targets().all(|target| target.belongs_to(gpu)));
    }

    /// Adds what [`past`](Self::past) will give for a pass whose result has this size.
    pub fn add_past_to(&self, pass: PassId, size: UVec2, fingerprint: &mut Fingerprint) {
        match self.entries.get(&pass).and_then(|entry| entry.past.result()) {
            Some(target) => fingerprint.add_value(&target.sampler()),
            None => fingerprint.add((self.epoch, size)),
        }
    }

    /// The pass's result of the frame before, at the size that it had then. Without one, it is a transparent picture.
    pub fn past(&mut self, gpu: &mut Gpu, pass: PassId, size: UVec2, format: Format) -> Result<Sampler2D> {
        let past = &mut self.entries.entry(pass).or_default().past;
        match past.result() {
            Some(target) => Ok(target.sampler()),
            None => Ok(past.storage.get(gpu, size, &[format])?.sampler()),
        }
    }

    /// The pass's result of this frame, if a target holds it already.
    ///
    /// A result that is the same as in the frame before stays in the past, so that its readers can be skipped too.
    pub fn take_up(&mut self, pass: PassId, fingerprint: u128) -> Option<Sampler2D> {
        let entry = self.entries.get_mut(&pass)?;
        if let Some(target) = entry.past.holding(fingerprint) {
            entry.present.is_drawn = false;
            return Some(target.sampler());
        }
        entry.present.holding(fingerprint).map(Target::sampler)
    }

    /// The target to draw a pass into. It holds no result until [`mark_drawn`](Self::mark_drawn).
    pub fn target(&mut self, gpu: &mut Gpu, pass: PassId, size: UVec2, format: Format) -> Result<Target> {
        let present = &mut self.entries.entry(pass).or_default().present;
        present.is_drawn = false;
        present.storage.get(gpu, size, &[format]).cloned()
    }

    pub fn mark_drawn(&mut self, pass: PassId, fingerprint: Option<u128>) {
        let present = &mut self.entries.entry(pass).or_default().present;
        present.is_drawn = true;
        present.fingerprint = fingerprint;
    }

    /// The memory of all its targets.
    pub fn bytes(&self) -> usize {
        let targets = self.entries.values().flat_map(Entry::targets);
        targets.map(|target| texture_bytes(target.size(), target.format())).sum()
    }
}

impl Entry {
    fn targets(&self) -> impl Iterator<Item = &Target> {
        self.past.storage.target().into_iter().chain(self.present.storage.target())
    }
}
