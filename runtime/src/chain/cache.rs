//! The results that a chain keeps between draws, so that it can skip their passes, within a limit on memory.
//!
//! Where not all results fit, the cache keeps those that the newest edits have read. While a slider is dragged, that is
//! the input of the slider's pass.

use std::{cmp::Reverse, collections::HashMap};

use glam::UVec2;

use super::{
    graph::Graph,
    schedule::{Origin, Schedule},
    slot::PassId,
};
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::Format,
};

/// What the cache knows about one pass.
#[derive(Default)]
struct Entry {
    /// The key of its result at the last draw.
    key: Option<u128>,
    /// Whether the draw before that had the same key.
    is_unchanged: bool,
    /// The number of the last edit that left its result valid and made another pass read it. 0 is never.
    read_at_edit: u64,
    /// The number of the last edit of the pass itself. For a nested chain, that is when its inner results were read.
    edited_at_edit: u64,
    should_keep: bool,
    kept: Option<Kept>,
}

struct Kept {
    target: Target,
    /// The key of the result that the target holds. It is `None` after a run that failed.
    key: Option<u128>,
}

/// A request for memory: by the result of a step, or by the results inside the nested chain of a step.
struct Claim {
    priority: Priority,
    /// Of two claims with one priority, the later step saves more passes.
    step: usize,
    is_own_result: bool,
}

/// The greater is served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    edit: u64,
    /// The chain's output ranks just below the results that the newest edit read, and above those of older edits.
    was_read_by_edit: bool,
}

impl Priority {
    fn of_edit(edit: u64) -> Self {
        Self { edit, was_read_by_edit: edit > 0 }
    }
}

/// What limits the results that one draw may keep.
pub(super) struct Budget {
    pub bytes: usize,
    pub format: Format,
    /// The step that draws straight to the chain's target, and so has no result to keep.
    pub direct: Option<usize>,
}

#[derive(Default)]
pub(super) struct Cache {
    entries: HashMap<PassId, Entry>,
    /// Counts the draws at which a pass was edited.
    edits: u64,
    input_key: Option<u128>,
    /// It is kept between draws for its memory.
    claims: Vec<Claim>,
}

impl Cache {
    /// Compares the keys of a new draw with those of the last, and notes which results an edit made others read.
    pub fn note_keys(&mut self, graph: &Graph, schedule: &Schedule, input_key: Option<u128>) {
        let input_is_unchanged = input_key.is_some() && input_key == self.input_key;
        self.input_key = input_key;
        let edit = self.edits + 1;
        let id_of = |step: usize| graph.slots()[schedule.steps()[step].slot].id();
        for (index, step) in schedule.steps().iter().enumerate() {
            let entry = self.entries.entry(id_of(index)).or_default();
            entry.is_unchanged = step.key.is_some() && step.key == entry.key;
            entry.key = step.key;
            if entry.is_unchanged {
                continue;
            }
            let main_is_unchanged = match schedule.origins(index)[0] {
                Origin::Input => input_is_unchanged,
                Origin::Step(source) => self.entry(id_of(source)).is_unchanged,
            };
            if main_is_unchanged {
                self.entry(id_of(index)).edited_at_edit = edit;
                self.edits = edit;
            }
            for &origin in schedule.origins(index) {
                if let Origin::Step(source) = origin
                    && self.entry(id_of(source)).is_unchanged
                {
                    self.entry(id_of(source)).read_at_edit = edit;
                    self.edits = edit;
                }
            }
        }
    }

    /// Chooses the results to keep and drops the others, before any is made, so that the budget holds at all times.
    ///
    /// Each nested chain is granted its share of the budget.
    pub fn choose(&mut self, gpu: &Gpu, graph: &mut Graph, schedule: &Schedule, budget: &Budget) {
        self.drop_unscheduled(graph, schedule);
        let mut claims = std::mem::take(&mut self.claims);
        self.collect_claims(graph, schedule, &mut claims);
        let mut bytes_left = budget.bytes;
        for claim in &claims {
            let step = &schedule.steps()[claim.step];
            let slot = &mut graph.slots_mut()[step.slot];
            if claim.is_own_result {
                let bytes = bytes_of(step.size, budget.format);
                let should_keep = step.key.is_some() && Some(claim.step) != budget.direct && bytes <= bytes_left;
                let suits = |target: &Target| {
                    target.size() == step.size && target.format() == budget.format && target.belongs_to(gpu)
                };
                let entry = self.entry(slot.id());
                entry.should_keep = should_keep;
                entry.kept = entry.kept.take().filter(|kept| should_keep && suits(&kept.target));
                if should_keep {
                    bytes_left -= bytes;
                }
            } else if let Some(nested) = slot.nested_mut() {
                let share = nested.bytes_wanted(budget.format).min(bytes_left);
                nested.grant(share);
                bytes_left -= share;
            }
        }
        self.claims = claims;
    }

    fn drop_unscheduled(&mut self, graph: &mut Graph, schedule: &Schedule) {
        for (index, slot) in graph.slots_mut().iter_mut().enumerate() {
            if schedule.has_step_for(index) {
                continue;
            }
            let entry = self.entry(slot.id());
            entry.key = None;
            entry.kept = None;
            if let Some(nested) = slot.nested_mut() {
                nested.grant(0);
            }
        }
        // Assigning to a `&mut PassSlot` replaces a pass without the chain being told.
        if self.entries.len() > graph.slots().len() {
            self.entries.retain(|&id, _| graph.position(id).is_some());
        }
    }

    /// Fills `claims`, the most deserving first.
    fn collect_claims(&mut self, graph: &Graph, schedule: &Schedule, claims: &mut Vec<Claim>) {
        claims.clear();
        let of_output = Priority { edit: self.edits, was_read_by_edit: false };
        for (index, step) in schedule.steps().iter().enumerate() {
            let slot = &graph.slots()[step.slot];
            let entry = self.entry(slot.id());
            let is_output = schedule.output() == Origin::Step(index);
            let priority = if is_output { of_output } else { Priority::of_edit(entry.read_at_edit) };
            claims.push(Claim { priority, step: index, is_own_result: true });
            if slot.nested().is_some() {
                claims.push(Claim {
                    priority: Priority::of_edit(entry.edited_at_edit),
                    step: index,
                    is_own_result: false,
                });
            }
        }
        claims.sort_unstable_by_key(|claim| Reverse((claim.priority, claim.step, claim.is_own_result)));
    }

    /// The result of a pass, if it is kept and still valid.
    pub fn result(&self, pass: PassId) -> Option<&Target> {
        let entry = self.entries.get(&pass)?;
        entry.kept.as_ref().filter(|kept| kept.key.is_some() && kept.key == entry.key).map(|kept| &kept.target)
    }

    /// The target to draw a pass into, if its result is to be kept. It holds no result until [`mark_drawn`](Self::mark_drawn).
    pub fn target_to_keep(
        &mut self,
        gpu: &mut Gpu,
        pass: PassId,
        size: UVec2,
        format: Format,
    ) -> Result<Option<Target>> {
        let entry = self.entry(pass);
        if !entry.should_keep {
            return Ok(None);
        }
        let target = match entry.kept.take() {
            Some(kept) => kept.target,
            None => Target::new(gpu, size, format)?,
        };
        entry.kept = Some(Kept { target: target.clone(), key: None });
        Ok(Some(target))
    }

    pub fn mark_drawn(&mut self, pass: PassId) {
        let entry = self.entry(pass);
        if let Some(kept) = &mut entry.kept {
            kept.key = entry.key;
        }
    }

    pub fn remove(&mut self, pass: PassId) {
        self.entries.remove(&pass);
    }

    pub fn drop_results(&mut self) {
        for entry in self.entries.values_mut() {
            entry.kept = None;
        }
    }

    /// The size of its own results, without those of nested chains.
    pub fn bytes(&self) -> usize {
        let kept = self.entries.values().filter_map(|entry| entry.kept.as_ref());
        kept.map(|kept| bytes_of(kept.target.size(), kept.target.format())).sum()
    }

    fn entry(&mut self, pass: PassId) -> &mut Entry {
        self.entries.entry(pass).or_default()
    }
}

pub(super) fn bytes_of(size: UVec2, format: Format) -> usize {
    (size.x as usize).saturating_mul(size.y as usize).saturating_mul(format.bytes())
}
