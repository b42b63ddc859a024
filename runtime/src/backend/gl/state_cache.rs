//! The GL state that we change: saved when it is first changed, cached, and restored.
//!
//! The cache is valid only while nobody else calls GL. So it is emptied at the end of each scope, and on both sides of a
//! call that hands state to the host.

use glow::HasContext;

use super::{
    device::Functions,
    state_item::{ItemKey, StateItem, reports_any_blending},
};
use crate::backend::HostState;

pub(super) struct StateCache {
    gl: Functions,
    /// Whether blending and the colour mask can differ between outputs.
    indexed_outputs: bool,
    host_state: HostState,
    /// The items that were changed, in the order of their first change.
    entries: Vec<Entry>,
    /// The first entry of the innermost nested scope. Those before it are the outer scopes' to restore.
    scope_start: usize,
    #[cfg(target_arch = "wasm32")]
    pub web: super::web::Web,
}

struct Entry {
    key: ItemKey,
    /// The value to restore. There is none if the change is the host's to keep.
    saved: Option<StateItem>,
    /// The value that GL has now, if that is known.
    current: Option<StateItem>,
    /// The JavaScript object of the saved binding, which glow cannot name.
    #[cfg(target_arch = "wasm32")]
    saved_object: Option<web_sys::wasm_bindgen::JsValue>,
}

/// The scope to go back to when a nested one ends.
#[must_use]
pub(super) struct OuterScope {
    host_state: HostState,
    scope_start: usize,
}

impl StateCache {
    pub fn new(gl: Functions, indexed_outputs: bool) -> Self {
        Self {
            gl,
            indexed_outputs,
            host_state: HostState::Restore,
            entries: Vec::with_capacity(128),
            scope_start: 0,
            #[cfg(target_arch = "wasm32")]
            web: Default::default(),
        }
    }

    /// Starts one of our calls.
    pub fn begin(&mut self, host_state: HostState) {
        // The host calls GL before and after a call that overwrites its state, so nothing cached can be trusted.
        let is_stale = host_state == HostState::Overwrite || self.host_state == HostState::Overwrite;
        if is_stale && !self.entries.is_empty() {
            self.restore();
        }
        self.host_state = host_state;
    }

    /// Whether a change that is made now will be undone.
    pub fn restores_changes(&self) -> bool {
        self.host_state == HostState::Restore
    }

    /// Gives GL this value, unless it is known to have it.
    pub fn set(&mut self, item: StateItem) {
        let index = self.find_or_save(item);
        if self.entries[index].current != Some(item) {
            self.entries[index].current = Some(item);
            self.apply(item);
        }
    }

    /// Gives GL this value even if it is thought to have it: for a side effect of the call, or where safety rests on it.
    pub fn force(&mut self, item: StateItem) {
        let index = self.find_or_save(item);
        self.entries[index].current = Some(item);
        self.apply(item);
    }

    /// Saves the host's value of an item that the caller will go on to set by itself, without telling this cache.
    pub fn take_over(&mut self, item: StateItem) {
        let index = self.find_or_save(item);
        self.entries[index].current = None;
    }

    /// Changes the host's own state, so that no later restore undoes the change.
    pub fn set_permanently(&mut self, item: StateItem) {
        self.restore();
        self.apply(item);
    }

    /// Whether this value was set in the present scope, and has not been changed since. It makes no GL call.
    pub fn was_set(&self, item: StateItem) -> bool {
        self.entries[self.scope_start..].iter().any(|entry| entry.current == Some(item))
    }

    /// Asks GL whether it has this value now.
    pub fn driver_holds(&self, item: StateItem) -> bool {
        #[cfg(target_arch = "wasm32")]
        if let Some(before) = self.web.bound(item) {
            // The program cannot be changed while a transform feedback records, and none of ours can record.
            let recording = StateItem::Feedback(true);
            if matches!(item, StateItem::Program(_)) && recording.query(&self.gl) == recording {
                return false;
            }
            // Binding our object is the one way to learn which JavaScript object it is.
            self.apply(item);
            let is_same = self.web.bound(item).is_some_and(|object| object == before);
            self.web.bind(item, &before);
            return is_same;
        }
        item.query(&self.gl) == item
    }

    /// Starts a scope whose changes [`end_nested`](Self::end_nested) undoes, whatever the outer one does with its own.
    pub fn begin_nested(&mut self) -> OuterScope {
        let outer = OuterScope { host_state: self.host_state, scope_start: self.scope_start };
        self.host_state = HostState::Restore;
        self.scope_start = self.entries.len();
        outer
    }

    pub fn end_nested(&mut self, outer: OuterScope) {
        self.restore();
        self.host_state = outer.host_state;
        self.scope_start = outer.scope_start;
    }

    /// Restores what the present scope saved, and forgets what it cached.
    ///
    /// The last change is undone first, so that each side effect is undone after its cause.
    pub fn restore(&mut self) {
        for entry in self.entries[self.scope_start..].iter().rev() {
            let Some(saved) = entry.saved else { continue };
            #[cfg(target_arch = "wasm32")]
            if let Some(object) = &entry.saved_object {
                self.web.bind(saved, object);
                continue;
            }
            match saved {
                _ if entry.current == Some(saved) => {}
                // A program that the host deleted while using it ceased to exist when we used another.
                // SAFETY: the context is current.
                StateItem::Program(Some(program)) if unsafe { !self.gl.is_program(program) } => {
                    self.apply(StateItem::Program(None));
                }
                _ => self.apply(saved),
            }
        }
        self.entries.truncate(self.scope_start);
    }

    /// Forgets everything without restoring it, after the context was lost.
    pub fn forget(&mut self) {
        self.entries.clear();
        #[cfg(target_arch = "wasm32")]
        self.web.enable_extensions();
    }

    /// The index of the item's entry in the present scope. If it has none, the host's value is saved in a new one.
    #[inline]
    fn find_or_save(&mut self, item: StateItem) -> usize {
        let key = item.key();
        let found = self.entries[self.scope_start..].iter().position(|entry| entry.key == key);
        let found = found.map(|index| self.scope_start + index);
        // A range changes its target's plain binding each time that it is set.
        if found.is_none() || matches!(item, StateItem::Range(..)) {
            self.save_side_effect(item);
        }
        found.unwrap_or_else(|| self.save(item))
    }

    /// Saves the other item that querying or setting this one changes, and notes that its value is no longer known.
    fn save_side_effect(&mut self, item: StateItem) {
        let affected = match item {
            StateItem::Texture(..) | StateItem::Sampler(..) => StateItem::ActiveUnit(0),
            StateItem::Range(target, ..) => StateItem::Buffer(target, None),
            _ => return,
        };
        self.take_over(affected);
    }

    /// Adds an entry for the item, and returns its index.
    fn save(&mut self, item: StateItem) -> usize {
        let entry = match self.guess_host_value(item) {
            Some(guess) => self.new_entry(item, Some(guess), None),
            None if self.restores_changes() => {
                let queried = Some(item.query(&self.gl));
                self.new_entry(item, queried, queried)
            }
            None => self.new_entry(item, None, None),
        };
        self.entries.push(entry);
        self.entries.len() - 1
    }

    /// Where the host's value for a later output cannot be queried, it is taken to be the same as for the first.
    ///
    /// glow lacks `glGetBooleani_v` and `glIsEnabledi`, and only desktop GL also gives blending as an integer.
    fn guess_host_value(&self, item: StateItem) -> Option<StateItem> {
        use StateItem::{Blend, ColorMask};
        let hides_mask = self.gl.extras.get_indexed_booleans.is_none();
        let hides_blending = || {
            self.gl.extras.is_enabled_indexed.is_none()
                && self.gl.version().is_embedded
                && !reports_any_blending(&self.gl)
        };
        self.entries[self.scope_start..].iter().find_map(|entry| match (item, entry.saved?) {
            (ColorMask(output, _), ColorMask(0, mask)) if hides_mask => Some(ColorMask(output, mask)),
            (Blend(output, _), Blend(0, on)) if hides_blending() => Some(Blend(output, on)),
            _ => None,
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn new_entry(&self, item: StateItem, saved: Option<StateItem>, current: Option<StateItem>) -> Entry {
        Entry { key: item.key(), saved, current }
    }

    /// On the web a query gives every binding as empty, so the browser is asked for the object as well.
    #[cfg(target_arch = "wasm32")]
    fn new_entry(&self, item: StateItem, saved: Option<StateItem>, current: Option<StateItem>) -> Entry {
        let key = item.key();
        if saved.is_none() || !item.is_binding() {
            return Entry { key, saved, current, saved_object: None };
        }
        // A nested scope must get back to what the outer one has bound, even where the browser cannot be asked.
        let outer = self.entries[..self.scope_start].iter().rfind(|entry| entry.key == key);
        let saved = outer.and_then(|entry| entry.current).or(saved);
        Entry { key, saved, current: None, saved_object: self.web.bound(item) }
    }

    fn apply(&self, item: StateItem) {
        item.apply(&self.gl, self.indexed_outputs);
    }
}
