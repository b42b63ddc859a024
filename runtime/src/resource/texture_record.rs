//! The one record of a texture's state, which the texture and its samplers share.
//!
//! Every write of ours gives the texels a new version. Whatever is made from the texels remembers the version that it
//! was made from, and is stale once that differs: resolved samples, copies and mipmaps here, and a cached result in
//! a chain. The backends keep no such flags; they resolve and make mipmaps when they are told to.

use std::sync::{Arc, Mutex};

use glam::UVec3;

use super::{Dimension, Format, Handle, Levels, Meaning, Sampling, Selection, TextureId};
use crate::sync::{lock, unique_id};

/// What is fixed about a texture when it is made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureDescriptor {
    pub dimension: Dimension,
    pub format: Format,
    /// How many levels are the user's to fill. A texture with one gets generated mipmaps when it needs them.
    pub levels: u32,
    /// With more than 1, draws go to samples that the backend keeps, and reach the texels by a resolve.
    pub samples: u32,
    /// Whether a target is about to be made of it. Otherwise the first target costs Vulkan a copy.
    pub is_attachment: bool,
}

impl TextureDescriptor {
    /// A texture with one level and one sample.
    pub fn new(dimension: Dimension, format: Format) -> Self {
        Self { dimension, format, levels: 1, samples: 1, is_attachment: false }
    }
}

#[derive(Debug)]
pub(crate) struct TextureRecord {
    pub handle: Handle<TextureId>,
    pub dimension: Dimension,
    pub format: Format,
    /// See [`TextureDescriptor::levels`].
    pub levels: u32,
    pub samples: u32,
    pub role: Role,
    state: Mutex<State>,
}

/// How a texture was made, which decides who may resize it and write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is ours, and was made by itself. Targets may be made over it.
    Standalone,
    /// It is an output or the depth buffer of a target with one sample.
    Attachment,
    /// A multisampled target's samples are resolved into it.
    ResolveTarget,
    /// It is the host's, and so are its mipmaps.
    Borrowed,
    /// It is our upside-down copy of a texture of the host's whose top row is first.
    MirroredCopy,
}

#[derive(Debug)]
struct State {
    size: UVec3,
    /// It is unique among all versions of all textures.
    version: u64,
    /// The host has the texture's raw name, and so may write the texels without a new version.
    is_exposed: bool,
    meaning: Meaning,
    /// A declared meaning outlasts every write. One that a filter noted lasts only until the next write.
    is_meaning_declared: bool,
    resolved_from: Option<Snapshot>,
    mipmaps_from: Option<Snapshot>,
    copies: Vec<SampledCopy>,
}

/// A texture that is sampled in place of some levels of another, where those cannot be bound themselves.
#[derive(Clone, Debug)]
pub(crate) struct SampledCopy {
    /// The levels of the original.
    pub levels: Levels,
    pub texture: Arc<TextureRecord>,
    pub made_from: Snapshot,
}

/// Identifies what a texture held at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Snapshot {
    version: u64,
    host_writes: u64,
}

/// Texels that are made from other texels, and so can go stale.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Dependent {
    /// The first level of a [`Role::ResolveTarget`] or a [`Role::MirroredCopy`].
    Resolved,
    /// The levels after the first.
    Mipmaps,
}

impl TextureRecord {
    pub fn new(handle: Handle<TextureId>, descriptor: TextureDescriptor, role: Role, size: UVec3) -> Self {
        let TextureDescriptor { dimension, format, levels, samples, .. } = descriptor;
        let state = State {
            size,
            version: unique_id(),
            is_exposed: matches!(role, Role::Borrowed | Role::MirroredCopy),
            meaning: Meaning::Unknown,
            is_meaning_declared: false,
            resolved_from: None,
            mipmaps_from: None,
            copies: Vec::new(),
        };
        Self { handle, dimension, format, levels, samples, role, state: Mutex::new(state) }
    }

    pub fn size(&self) -> UVec3 {
        lock(&self.state).size
    }

    /// The size of one level. Its `z` counts the faces, layers or slices.
    pub fn level_size(&self, level: u32) -> UVec3 {
        self.dimension.level_size(self.size(), level)
    }

    /// How a sampler of these levels reads unless it is told otherwise. Levels that the user filled are there to be read.
    pub fn default_sampling(&self, selection: Selection) -> Sampling {
        let count = selection.levels.map_or(self.levels, |levels| levels.count);
        if count > 1 && self.role == Role::Standalone { Sampling::TRILINEAR } else { Sampling::LINEAR }
    }

    pub fn set_size(&self, size: UVec3) {
        let mut state = lock(&self.state);
        if state.size != size {
            state.size = size;
            state.copies.clear();
        }
    }

    /// Fails unless the texture has the levels and the layer. The message continues a sentence about a view.
    pub fn check(&self, selection: Selection) -> Result<(), String> {
        let count = self.levels;
        match selection.levels {
            Some(levels) if levels.count == 0 => return Err(format!("names the {levels}, which is an empty range")),
            Some(levels) if levels.within(count) != levels => {
                let advice = "`empty` and `with_levels` make a texture with more";
                return Err(format!(
                    "names {levels}, but its texture has only {}; {advice}",
                    Levels::ALL.within(count)
                ));
            }
            _ => {}
        }
        let Some(layer) = selection.layer else { return Ok(()) };
        let layers = self.level_size(selection.first_level()).z;
        if layer >= layers {
            return Err(format!("names layer {layer}, but its texture has only the layers 0..{layers} there"));
        }
        Ok(())
    }

    /// Takes out the copy of these levels, if there is one. The caller gives it back once it is up to date.
    pub fn take_copy(&self, levels: Levels) -> Option<SampledCopy> {
        let copies = &mut lock(&self.state).copies;
        copies.iter().position(|copy| copy.levels == levels).map(|index| copies.swap_remove(index))
    }

    pub fn keep_copy(&self, copy: SampledCopy) {
        lock(&self.state).copies.push(copy);
    }

    /// Notes that we write the texels. A writer that knows what they mean calls [`note_meaning`](Self::note_meaning) afterwards.
    pub fn note_write(&self) {
        let mut state = lock(&self.state);
        state.version = unique_id();
        if !state.is_meaning_declared {
            state.meaning = Meaning::Unknown;
        }
    }

    /// Notes that from now on the host may write the texels at any time. Whatever gives out a raw name calls this.
    pub fn expose(&self) {
        lock(&self.state).is_exposed = true;
    }

    /// The version of the texels, unless the texture is exposed and so has none that can be trusted.
    pub fn version(&self) -> Option<u64> {
        let state = lock(&self.state);
        (!state.is_exposed).then_some(state.version)
    }

    /// What the texture holds now. `count_host_writes` is asked only about an exposed texture, and answers `None` if
    /// the backend cannot see the host's writes. Such a snapshot equals no other.
    pub fn snapshot(&self, count_host_writes: impl FnOnce() -> Option<u64>) -> Snapshot {
        let state = lock(&self.state);
        if !state.is_exposed {
            return Snapshot { version: state.version, host_writes: 0 };
        }
        match count_host_writes() {
            Some(host_writes) => Snapshot { version: state.version, host_writes },
            None => Snapshot { version: unique_id(), host_writes: 0 },
        }
    }

    /// Whether the texture has these dependent texels, and they were not made from `now`.
    pub fn is_stale(&self, dependent: Dependent, now: Snapshot) -> bool {
        self.has(dependent) && *lock(&self.state).made_from(dependent) != Some(now)
    }

    /// Notes that the dependent texels have just been made from `now`.
    pub fn note_made(&self, dependent: Dependent, now: Snapshot) {
        *lock(&self.state).made_from(dependent) = Some(now);
    }

    /// Whether it is for us to make these texels.
    #[inline]
    pub fn has(&self, dependent: Dependent) -> bool {
        match dependent {
            Dependent::Resolved => matches!(self.role, Role::ResolveTarget | Role::MirroredCopy),
            Dependent::Mipmaps => self.role != Role::Borrowed && self.levels == 1,
        }
    }

    /// What a shader samples from the texture. The GPU decodes an sRGB format, so that is always linear light.
    pub fn meaning(&self) -> Meaning {
        if self.format.is_srgb() { Meaning::Linear } else { lock(&self.state).meaning }
    }

    /// The meaning that the user has declared, if any.
    pub fn declared_meaning(&self) -> Option<Meaning> {
        let state = lock(&self.state);
        state.is_meaning_declared.then_some(state.meaning)
    }

    pub fn declare_meaning(&self, meaning: Meaning) {
        let mut state = lock(&self.state);
        state.meaning = meaning;
        state.is_meaning_declared = true;
    }

    /// Notes what the last write left in the texture, unless the user has declared its meaning.
    pub fn note_meaning(&self, meaning: Meaning) {
        let mut state = lock(&self.state);
        if !state.is_meaning_declared {
            state.meaning = meaning;
        }
    }
}

impl State {
    fn made_from(&mut self, dependent: Dependent) -> &mut Option<Snapshot> {
        match dependent {
            Dependent::Resolved => &mut self.resolved_from,
            Dependent::Mipmaps => &mut self.mipmaps_from,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(role: Role) -> TextureRecord {
        let handle = Handle::new(&Arc::default(), TextureId::default());
        TextureRecord::new(handle, TextureDescriptor::new(Dimension::D2, Format::Rgba8), role, UVec3::ONE)
    }

    /// Makes the mipmaps if they are stale, and returns whether they were.
    fn refresh(record: &TextureRecord, host_writes: Option<u64>) -> bool {
        let now = record.snapshot(|| host_writes);
        let was_stale = record.is_stale(Dependent::Mipmaps, now);
        record.note_made(Dependent::Mipmaps, now);
        was_stale
    }

    #[test]
    fn mipmaps_are_stale_once_after_each_write() {
        let record = record(Role::Standalone);
        for _ in 0..2 {
            assert!(refresh(&record, None));
            assert!(!refresh(&record, None));
            record.note_write();
        }
    }

    #[test]
    fn an_exposed_texture_is_current_only_while_the_hosts_writes_are_seen_to_stand_still() {
        let record = record(Role::Attachment);
        record.expose();
        let staleness = [Some(1), Some(1), Some(2), None, None].map(|host_writes| refresh(&record, host_writes));
        assert_eq!(staleness, [true, false, true, true, true]);
        assert_eq!(record.version(), None);
    }

    #[test]
    fn the_mipmaps_of_a_borrowed_texture_are_never_ours_to_make() {
        assert!(!refresh(&record(Role::Borrowed), None));
    }
}
