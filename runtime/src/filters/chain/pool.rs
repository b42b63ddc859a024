//! The targets that carry results from one pass to the next.

use glam::UVec2;

use super::ChainStats;
use crate::{Format, Gpu, Result, Sampler2D, Target};

#[derive(Default)]
pub(super) struct Pool {
    entries: Vec<Entry>,
    /// Counts the targets that were lent, so that a run can give back all that it took.
    leases: u64,
    has_grown: bool,
    pub passes_run: usize,
}

struct Entry {
    target: Target,
    lease: Option<u64>,
    is_used: bool,
}

impl Pool {
    pub const FORMAT: Format = Format::Rgba16F;

    pub fn bytes(size: UVec2) -> usize {
        (size.x as usize).saturating_mul(size.y as usize).saturating_mul(Self::FORMAT.bytes())
    }

    /// Starts a draw with every target free, however the last one ended.
    pub fn begin(&mut self, gpu: &Gpu) {
        self.entries.retain(|entry| entry.target.belongs_to(gpu));
        self.entries.iter_mut().for_each(|entry| (entry.lease, entry.is_used) = (None, false));
        (self.has_grown, self.passes_run) = (false, 0);
    }

    /// Ends a draw. If that needed a new target, sizes have changed, and those that it did not use are dropped.
    /// Otherwise they stay, for the passes that were skipped.
    pub fn trim(&mut self) {
        self.entries.retain(|entry| entry.is_used || !self.has_grown);
    }

    pub fn take(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<Target> {
        let suits = |Entry { target, lease, .. }: &Entry| lease.is_none() && target.size() == size;
        let index = self.entries.iter().position(suits).unwrap_or(self.entries.len());
        if index == self.entries.len() {
            self.entries.push(Entry { target: Target::new(gpu, size, Self::FORMAT)?, lease: None, is_used: false });
            self.has_grown = true;
        }
        let entry = &mut self.entries[index];
        (entry.lease, entry.is_used) = (Some(self.leases), true);
        self.leases += 1;
        Ok(entry.target.clone())
    }

    /// Frees the target that `sampler` reads, if it is one of ours.
    pub fn give_back(&mut self, sampler: &Sampler2D) {
        self.entries.iter_mut().filter(|entry| entry.target.sampler() == *sampler).for_each(|entry| entry.lease = None);
    }

    /// Runs `work`, and frees whatever it took.
    pub fn lend<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let first = self.leases;
        let result = work(self);
        self.entries.iter_mut().for_each(|entry| _ = entry.lease.take_if(|lease| *lease >= first));
        result
    }

    pub fn stats(&self) -> ChainStats {
        let pooled_bytes = self.entries.iter().map(|Entry { target, .. }| Self::bytes(target.size()));
        let (passes_run, pooled_targets) = (self.passes_run, self.entries.len());
        ChainStats { passes_run, pooled_targets, pooled_bytes: pooled_bytes.sum(), kept_bytes: 0 }
    }
}
