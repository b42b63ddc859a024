//! Which results are kept for skipping, within the limit.

use std::cmp::Reverse;

use glam::UVec2;

use super::{Chain, Slot};
use crate::{Format, Gpu, Target};

/// A claim on memory: by a result, or by the results inside a nested chain.
pub(super) struct Candidate {
    rank: u64,
    /// Of two with one rank, the later saves more passes.
    place: usize,
    is_result: bool,
}

impl Chain {
    /// Marks the results to keep and drops the others, before any is made, so that the limit holds at all times.
    ///
    /// `direct` is the pass that draws straight to the output.
    pub(super) fn choose_kept(&mut self, gpu: &Gpu, format: Format, skips: bool, direct: Option<usize>) {
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.clear();
        let last = self.last_source();
        for (place, &index) in self.order.iter().enumerate() {
            let state = &self.states[index];
            // What the window shows comes after the input of the slider in use, and before those used earlier.
            let rank = if Some(index) == last { 2 * self.edits } else { rank_of(state.needed_at) };
            candidates.push(Candidate { rank, place, is_result: true });
            if self.slots[index].nested().is_some() {
                candidates.push(Candidate { rank: rank_of(state.edited_at), place, is_result: false });
            }
        }
        candidates.sort_unstable_by_key(|candidate| Reverse((candidate.rank, candidate.place, candidate.is_result)));

        let mut left = if skips { self.allowance() } else { 0 };
        for &Candidate { place, is_result, .. } in &candidates {
            let index = self.order[place];
            let state = &mut self.states[index];
            if is_result {
                let (size, bytes) = (state.size.get(), bytes_of(state.size.get(), format));
                let suits = |kept: &Target| kept.size() == size && kept.format() == format && kept.belongs_to(gpu);
                state.should_keep = state.key.is_some() && Some(index) != direct && bytes <= left;
                state.kept.take_if(|(kept, _)| !state.should_keep || !suits(kept));
                left -= if state.should_keep { bytes } else { 0 };
            } else if let Some(nested) = self.slots[index].nested_mut() {
                let share = if state.is_live.get() { nested.demand(format).min(left) } else { 0 };
                nested.grant(share);
                left -= share;
            }
        }
        self.candidates = candidates;
    }

    /// Sets the share that the chain around this one leaves to it, and holds to it at once.
    pub(super) fn grant(&mut self, bytes: usize) {
        self.granted = bytes;
        if self.kept_bytes() > self.allowance() {
            self.forget_results();
        }
    }

    pub(super) fn kept_bytes(&self) -> usize {
        let kept = self.states.iter().filter_map(|state| state.kept.as_ref());
        let own: usize = kept.map(|(target, _)| bytes_of(target.size(), target.format())).sum();
        own + self.slots.iter().filter_map(Slot::nested).map(Self::kept_bytes).sum::<usize>()
    }

    pub(super) fn forget_results(&mut self) {
        self.states.iter_mut().for_each(|state| state.kept = None);
        self.slots.iter_mut().filter_map(Slot::nested_mut).for_each(Self::forget_results);
    }

    fn allowance(&self) -> usize {
        self.memory_limit.min(self.granted)
    }

    /// What it would keep at the sizes that were last measured. Its last result is for the chain around it to keep.
    fn demand(&self, format: Format) -> usize {
        let last = self.last_source();
        let each = self.live_slots().map(|(index, slot)| {
            let own = if Some(index) == last { 0 } else { bytes_of(self.states[index].size.get(), format) };
            own.saturating_add(slot.nested().map_or(0, |nested| nested.demand(format)))
        });
        if self.skips { each.fold(0, usize::saturating_add).min(self.memory_limit) } else { 0 }
    }
}

pub(super) fn bytes_of(size: UVec2, format: Format) -> usize {
    (size.x as usize).saturating_mul(size.y as usize).saturating_mul(format.bytes())
}

fn rank_of(edit: u64) -> u64 {
    if edit == 0 { 0 } else { 2 * edit + 1 }
}
