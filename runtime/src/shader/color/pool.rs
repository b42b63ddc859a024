//! The targets that carry a picture from one draw to the next.

use glam::UVec2;

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D, Sampling},
};

pub(crate) struct Pool {
    entries: Vec<Entry>,
    format: Format,
    /// Counts the targets that were lent, so that a run can give back all that it took.
    leases: u64,
    has_grown: bool,
}

struct Entry {
    target: Target,
    lease: Option<u64>,
    is_used: bool,
    /// The picture whose converted copy it holds, for as long as it is lent.
    copy_of: Option<Sampler2D>,
}

impl Entry {
    fn free(&mut self) {
        self.lease = None;
        self.copy_of = None;
    }
}

/// A moment in a pool's lending, for [`Pool::give_back_since`].
#[derive(Clone, Copy)]
pub(crate) struct LeaseMark(u64);

impl Default for Pool {
    fn default() -> Self {
        Self { entries: Vec::new(), format: Format::Rgba16F, leases: 0, has_grown: false }
    }
}

impl Pool {
    /// Starts a draw with every target free, however the last one ended.
    ///
    /// Its targets are as precise as the draw's input and its output, where the device allows.
    pub fn begin(&mut self, gpu: &Gpu, input: &Sampler2D, output: &Target) {
        let needs_floats = input.format().is_some_and(exceeds_half_floats) || exceeds_half_floats(output.format());
        let has_floats = || gpu.can_draw_to(Format::Rgba32F) && gpu.can_filter(Format::Rgba32F);
        self.format = if needs_floats && has_floats() { Format::Rgba32F } else { Format::Rgba16F };
        self.entries.retain(|entry| entry.target.belongs_to(gpu) && entry.target.format() == self.format);
        for entry in &mut self.entries {
            entry.free();
            entry.is_used = false;
        }
        self.has_grown = false;
    }

    /// Ends a draw. If that needed a new target, sizes have changed, and those that it did not use are dropped.
    /// Otherwise they stay, for the passes that were skipped.
    pub fn trim(&mut self) {
        self.entries.retain(|entry| entry.is_used || !self.has_grown);
        self.entries.iter_mut().for_each(Entry::free);
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn take(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<Target> {
        self.lend(gpu, size).map(|entry| entry.target.clone())
    }

    /// The target that is lent for a copy of `picture`. If there is none yet, one is taken and given to `fill`.
    pub fn copy_of(
        &mut self,
        gpu: &mut Gpu,
        picture: &Sampler2D,
        fill: impl FnOnce(&mut Gpu, &Target) -> Result<()>,
    ) -> Result<Target> {
        let original = Some(picture.clone().with(Sampling::default()));
        if let Some(entry) = self.entries.iter().find(|entry| entry.copy_of == original) {
            return Ok(entry.target.clone());
        }
        let entry = self.lend(gpu, picture.size().unwrap_or_default())?;
        fill(gpu, &entry.target)?;
        entry.copy_of = original;
        Ok(entry.target.clone())
    }

    fn lend(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<&mut Entry> {
        let suits = |Entry { target, lease, .. }: &Entry| lease.is_none() && target.size() == size;
        let index = self.entries.iter().position(suits).unwrap_or(self.entries.len());
        if index == self.entries.len() {
            let target = Target::new(gpu, size, self.format)?;
            self.entries.push(Entry { target, lease: None, is_used: false, copy_of: None });
            self.has_grown = true;
        }
        let entry = &mut self.entries[index];
        entry.lease = Some(self.leases);
        entry.is_used = true;
        self.leases += 1;
        Ok(entry)
    }

    /// Frees the target that `sampler` reads, if it is one of ours.
    pub fn give_back(&mut self, sampler: &Sampler2D) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.target.sampler() == *sampler) {
            entry.free();
        }
    }

    pub fn mark(&self) -> LeaseMark {
        LeaseMark(self.leases)
    }

    /// Frees every target that was taken after `mark`.
    pub fn give_back_since(&mut self, mark: LeaseMark) {
        for entry in &mut self.entries {
            if entry.lease.is_some_and(|lease| lease >= mark.0) {
                entry.free();
            }
        }
    }

    pub fn targets(&self) -> impl ExactSizeIterator<Item = &Target> {
        self.entries.iter().map(|entry| &entry.target)
    }
}

fn exceeds_half_floats(format: Format) -> bool {
    format.is_depth() || matches!(format, Format::R32F | Format::Rg32F | Format::Rgba32F)
}
