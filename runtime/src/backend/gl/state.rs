//! The GL state that we change: saved on first touch, cached, and put back.

use glow::HasContext;

use super::{
    device::Functions,
    setting::{Key, Setting, reports_any_blending},
};
use crate::backend::Access;

struct Entry {
    key: Key,
    /// What to put back, unless the change is the host's to keep.
    host: Option<Setting>,
    /// What GL has now, if that is known.
    current: Option<Setting>,
    /// The object of `host`, which glow cannot name.
    #[cfg(target_arch = "wasm32")]
    object: Option<web_sys::wasm_bindgen::JsValue>,
}

pub(super) struct State {
    gl: Functions,
    indexed_outputs: bool,
    access: Access,
    entries: Vec<Entry>,
    /// The entries before this index belong to the scope around a [`detour`](Self::detour).
    floor: usize,
    #[cfg(target_arch = "wasm32")]
    pub web: super::web::Web,
}

impl State {
    pub fn new(gl: Functions, indexed_outputs: bool) -> Self {
        Self {
            gl,
            indexed_outputs,
            access: Access::Borrow,
            entries: Vec::with_capacity(128),
            floor: 0,
            #[cfg(target_arch = "wasm32")]
            web: Default::default(),
        }
    }

    pub fn begin(&mut self, access: Access) {
        // On either side of a `Leave` the host calls GL, so nothing cached holds.
        if access == Access::Leave || self.access == Access::Leave {
            self.restore();
        }
        self.access = access;
    }

    pub fn is_borrowed(&self) -> bool {
        self.access == Access::Borrow
    }

    /// Makes GL hold `setting`, unless it is known to.
    pub fn set(&mut self, setting: Setting) {
        let index = self.entry(setting);
        if self.entries[index].current != Some(setting) {
            self.entries[index].current = Some(setting);
            self.apply(setting);
        }
    }

    /// Makes GL hold `setting` even if it is thought to, for the side effect of the call.
    pub fn force(&mut self, setting: Setting) {
        let index = self.entry(setting);
        self.entries[index].current = Some(setting);
        self.apply(setting);
    }

    /// Changes the host's own state, for good.
    pub fn replace_hosts(&mut self, setting: Setting) {
        self.restore();
        self.apply(setting);
    }

    /// Whether `setting` was set in this scope, and still holds.
    pub fn holds(&self, setting: Setting) -> bool {
        self.entries[self.floor..].iter().any(|entry| entry.current == Some(setting))
    }

    /// Asks GL whether it holds this setting now.
    pub fn is_bound(&self, binding: Setting) -> bool {
        #[cfg(target_arch = "wasm32")]
        if let Some(before) = self.web.bound(binding) {
            // The program cannot be changed while a transform feedback records, and none of ours can record.
            let recording = Setting::Feedback(true);
            if matches!(binding, Setting::Program(_)) && recording.query(&self.gl) == recording {
                return false;
            }
            // Binding it is the one way to learn which JavaScript object it is.
            self.apply(binding);
            let is_same = self.web.bound(binding).is_some_and(|object| object == before);
            self.web.bind(binding, &before);
            return is_same;
        }
        binding.query(&self.gl) == binding
    }

    /// Starts work whose changes [`end_detour`](Self::end_detour) undoes, even in the middle of a `bind`.
    pub fn detour(&mut self) -> (Access, usize) {
        let outer = (self.access, self.floor);
        (self.access, self.floor) = (Access::Borrow, self.entries.len());
        outer
    }

    pub fn end_detour(&mut self, outer: (Access, usize)) {
        self.restore();
        (self.access, self.floor) = outer;
    }

    /// Puts back what the host had, last change first, so that each side effect is undone after its cause.
    pub fn restore(&mut self) {
        for index in (self.floor..self.entries.len()).rev() {
            let Entry { host, current, .. } = self.entries[index];
            #[cfg(target_arch = "wasm32")]
            if let (Some(host), Some(object)) = (host, &self.entries[index].object) {
                self.web.bind(host, object);
                continue;
            }
            match host.filter(|_| host != current) {
                // A program that the host deleted while using it ceased to exist when we used another.
                // SAFETY: current.
                Some(Setting::Program(Some(program))) if unsafe { !self.gl.is_program(program) } => {
                    self.apply(Setting::Program(None))
                }
                Some(host) => self.apply(host),
                None => {}
            }
        }
        self.entries.truncate(self.floor);
    }

    pub fn forget(&mut self) {
        self.entries.clear();
        #[cfg(target_arch = "wasm32")]
        self.web.enable_extensions();
    }

    #[inline]
    fn entry(&mut self, setting: Setting) -> usize {
        let key = setting.key();
        match self.entries[self.floor..].iter().position(|entry| entry.key == key) {
            Some(index) if !matches!(setting, Setting::Range(..)) => self.floor + index,
            known => self.new_entry(setting, known.map(|index| self.floor + index)),
        }
    }

    fn new_entry(&mut self, setting: Setting, known: Option<usize>) -> usize {
        let side_effect = match setting {
            Setting::Texture(..) | Setting::Sampler(..) => Some(Setting::ActiveUnit(0)),
            Setting::Range(target, ..) => Some(Setting::Buffer(target, None)),
            _ => None,
        };
        if let Some(side_effect) = side_effect {
            let index = self.entry(side_effect);
            self.entries[index].current = None;
        }
        known.unwrap_or_else(|| {
            let (host, current) = match self.guess(setting) {
                Some(guess) => (Some(guess), None),
                None => [self.is_borrowed().then(|| setting.query(&self.gl)); 2].into(),
            };
            self.entries.push(self.complete(setting, host, current));
            self.entries.len() - 1
        })
    }

    /// What the host had for a later output, where that cannot be asked: it is taken to be as for the first.
    ///
    /// `glGetBooleani_v` and `glIsEnabledi` are extras, and only desktop GL gives blending as an integer too.
    fn guess(&self, setting: Setting) -> Option<Setting> {
        use Setting::{Blend, ColorMask};
        let hides_mask = self.gl.extras.get_indexed_booleans.is_none();
        let hides_blending = || {
            self.gl.extras.is_enabled_indexed.is_none()
                && self.gl.version().is_embedded
                && !reports_any_blending(&self.gl)
        };
        self.entries[self.floor..].iter().find_map(|entry| match (setting, entry.host?) {
            (ColorMask(output, _), ColorMask(0, mask)) if hides_mask => Some(ColorMask(output, mask)),
            (Blend(output, _), Blend(0, on)) if hides_blending() => Some(Blend(output, on)),
            _ => None,
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn complete(&self, setting: Setting, host: Option<Setting>, current: Option<Setting>) -> Entry {
        Entry { key: setting.key(), host, current }
    }

    /// A query gave each binding as empty, whatever it holds.
    #[cfg(target_arch = "wasm32")]
    fn complete(&self, setting: Setting, host: Option<Setting>, current: Option<Setting>) -> Entry {
        let key = setting.key();
        if host.is_none() || !setting.is_binding() {
            return Entry { key, host, current, object: None };
        }
        // A detour must get back to what the scope around it has bound, even where that cannot be read.
        let around = self.entries[..self.floor].iter().rfind(|entry| entry.key == key).and_then(|entry| entry.current);
        Entry { key, host: around.or(host), current: None, object: self.web.bound(setting) }
    }

    fn apply(&self, setting: Setting) {
        setting.apply(&self.gl, self.indexed_outputs);
    }
}
