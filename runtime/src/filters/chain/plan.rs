//! Before anything is drawn: which passes count, and the size, the meaning and the key of each result.

use std::cell::Cell;

use glam::UVec2;

use super::{Chain, ChainContext, Slot, feed::FedField};
use crate::{
    Fingerprint, Frame, Meaning, Sampler2D, Target,
    shader::color::{Route, picture_in},
};

/// What draws know about one slot.
#[derive(Default)]
pub(super) struct State {
    /// It is switched on, and the output depends on it.
    pub is_live: Cell<bool>,
    /// The pass whose result stands for this one's: itself, unless it is off. `None` is the chain's input.
    pub stand_in: Cell<Option<usize>>,
    pub size: Cell<UVec2>,
    /// Its result is held as it was written, and is converted only for a reader that needs another meaning.
    pub route: Cell<Route>,
    /// The same key means the same result. Without one, the result is never reused.
    pub key: Option<u128>,
    pub is_unchanged: bool,
    /// The last edit that its result outlived and was read after.
    pub needed_at: u64,
    /// The last edit of the pass itself. For a nested chain, that is when its own results were needed.
    pub edited_at: u64,
    pub should_keep: bool,
    /// A target of its own, and the key of what that holds.
    pub kept: Option<(Target, Option<u128>)>,
    /// The runs of this draw that have yet to read it.
    pub readers: usize,
    pub result: Option<Sampler2D>,
    /// One for each link.
    pub fed: Vec<FedField>,
}

impl State {
    pub fn kept_result(&self) -> Option<&Target> {
        self.kept.as_ref().filter(|(_, key)| key.is_some() && *key == self.key).map(|(target, _)| target)
    }
}

impl Chain {
    pub(super) fn mark_live(&self) {
        for &index in &self.order {
            let state = &self.states[index];
            state.stand_in.set(if self.slots[index].is_off() { self.main_source(index) } else { Some(index) });
            state.is_live.set(false);
        }
        self.last_source().into_iter().for_each(|last| self.states[last].is_live.set(true));
        for &index in self.order.iter().rev().filter(|&&index| self.states[index].is_live.get()) {
            self.sources(index).flatten().for_each(|source| self.states[source].is_live.set(true));
        }
    }

    /// In the order of drawing.
    pub(super) fn live_slots(&self) -> impl Iterator<Item = (usize, &Slot)> {
        let live = self.order.iter().filter(|&&index| self.states[index].is_live.get());
        live.map(|&index| (index, &self.slots[index]))
    }

    /// The pass behind each link of the one at `index`, past those that are off.
    pub(super) fn sources(&self, index: usize) -> impl Iterator<Item = Option<usize>> {
        (0..).map_while(move |link| self.source(index, link))
    }

    /// One of [`sources`](Self::sources), for loops that change the chain.
    pub(super) fn source(&self, index: usize, link: usize) -> Option<Option<usize>> {
        Some(self.links[index].get(link)?.source(index).and_then(|source| self.states[source].stand_in.get()))
    }

    pub(super) fn main_source(&self, index: usize) -> Option<usize> {
        self.source(index, 0).flatten()
    }

    /// The pass whose result is the chain's.
    pub(super) fn last_source(&self) -> Option<usize> {
        let chosen = self.output.and_then(|pass| self.position(pass));
        chosen.map_or(self.states.last(), |index| self.states.get(index))?.stand_in.get()
    }

    /// Notes the size of each result, and returns the last; or zero, if any is.
    pub(super) fn measure(&self, input: UVec2, goal: UVec2) -> UVec2 {
        self.mark_live();
        let size_of = |source: Option<usize>| source.map_or(input, |source| self.states[source].size.get());
        let mut is_empty = input.min_element() == 0;
        for (index, slot) in self.live_slots() {
            let size =
                if is_empty { UVec2::ZERO } else { slot.pass().output_size(size_of(self.main_source(index)), goal) };
            is_empty |= size.min_element() == 0;
            self.states[index].size.set(size);
        }
        if is_empty { UVec2::ZERO } else { size_of(self.last_source()) }
    }

    /// Notes the route of each pass, and returns the meaning of the chain's result. `input` is `None` if it is unset.
    pub(super) fn find_routes(&self, input: Option<Meaning>) -> Meaning {
        for (index, slot) in self.live_slots() {
            let (values, field) = (slot.pass().values(), slot.pass().input_field());
            let main = match self.main_source(index) {
                Some(source) => Some(self.states[source].route.get().result),
                None => input.or_else(|| Some(picture_in(values, field?).meaning())),
            };
            let mut route = Route::through(values, field, main.unwrap_or_default());
            if let Some(stated) = slot.meaning.or(slot.nested().map(|nested| nested.find_routes(main))) {
                route.written = stated;
                route.result = stated;
            }
            self.states[index].route.set(route);
        }
        self.meaning_of(self.last_source(), input.unwrap_or_default())
    }

    /// The meaning of a pass's result, or without a pass, of the chain's input.
    pub(super) fn meaning_of(&self, source: Option<usize>, input: Meaning) -> Meaning {
        source.map_or(input, |source| self.states[source].route.get().result)
    }

    /// Gives each result its key, and notes which outlived an edit. Returns the key of the last.
    pub(super) fn find_keys(&mut self, context: &ChainContext) -> Option<u128> {
        let input_key = key_of(|fingerprint| fingerprint.add_value(context.input));
        let last_input_key = std::mem::replace(&mut self.input_key, input_key);
        let input_is_unchanged = input_key.is_some() && input_key == last_input_key;
        let edit = self.edits + 1;
        for place in 0..self.order.len() {
            let index = self.order[place];
            let is_live = self.states[index].is_live.get();
            let key = is_live.then(|| self.key(index, context)).flatten();
            let state = &mut self.states[index];
            state.is_unchanged = key.is_some() && key == state.key;
            state.key = key;
            if !is_live || state.is_unchanged {
                continue;
            }
            if self.main_source(index).map_or(input_is_unchanged, |source| self.states[source].is_unchanged) {
                (self.states[index].edited_at, self.edits) = (edit, edit);
            }
            for link in 0..=self.links[index].fields.len() {
                if let Some(source) = self.source(index, link).flatten().filter(|&at| self.states[at].is_unchanged) {
                    (self.states[source].needed_at, self.edits) = (edit, edit);
                }
            }
        }
        self.key_of_source(self.last_source())
    }

    fn key_of_source(&self, source: Option<usize>) -> Option<u128> {
        source.map_or(self.input_key, |source| self.states[source].key)
    }

    fn key(&self, index: usize, context: &ChainContext) -> Option<u128> {
        let (slot, fingerprint) = (&self.slots[index], &mut Fingerprint::default());
        for source in self.sources(index) {
            fingerprint.add(self.key_of_source(source)?);
        }
        self.links[index].fields.iter().for_each(|(field, _)| fingerprint.add(field));
        fingerprint.add((self.states[index].size.get(), context.workspace.pool.format()));
        if let Some(nested) = slot.nested() {
            // The sizes inside may go by the goal even if the last does not.
            nested.add_sizes(fingerprint);
        }
        slot.add_to(fingerprint);
        if slot.pass().reads_frame() {
            add_frame(fingerprint, context.frame?);
        }
        fingerprint.finish()
    }

    fn add_sizes(&self, fingerprint: &mut Fingerprint) {
        for (index, slot) in self.live_slots() {
            fingerprint.add(self.states[index].size.get());
            slot.nested().into_iter().for_each(|nested| nested.add_sizes(fingerprint));
        }
    }
}

/// The key of a picture together with the contents of the target that shows it.
pub(super) fn shown_key(picture: Option<u128>, output: &Target) -> Option<u128> {
    // A window, or a framebuffer of the host's, has no texture whose version could be asked.
    let (picture, texels, viewport) = (picture?, output.output(0)?.sampler(), output.viewport());
    key_of(|fingerprint| {
        fingerprint.add((picture, viewport.origin, viewport.size));
        fingerprint.add_value(&texels);
    })
}

fn key_of(add: impl FnOnce(&mut Fingerprint)) -> Option<u128> {
    let mut fingerprint = Fingerprint::default();
    add(&mut fingerprint);
    fingerprint.finish()
}

/// Without the colour, whose place the input takes.
fn add_frame(fingerprint: &mut Fingerprint, frame: &Frame) {
    fingerprint.add((frame.history.serial(), frame.history.previous_serial()));
    // A capture may correct the camera of a frame, which keeps its serial.
    fingerprint.add_value(&frame.history.packed());
    fingerprint.add_value(&frame.history.camera_change());
    fingerprint.add_value(&frame.jitter);
    fingerprint.add(frame.transparent);
    fingerprint.add_value(&frame.depth);
    [&frame.motion, &frame.normal, &frame.albedo, &frame.mask].into_iter().for_each(|map| fingerprint.add_value(map));
}
