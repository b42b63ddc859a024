//! A hash of everything that a picture depends on.

use std::{
    hash::{Hash, Hasher},
    sync::atomic::Ordering,
};

use xxhash_rust::xxh3::Xxh3Default;

use super::{FieldVisitor, Layout, SharedBytes, Uniform, Uniforms, Visitor};
use crate::resource::AnySampler;

/// A hash of everything that a picture depends on. A [`Chain`](crate::Chain) skips a pass while it stays the same.
#[derive(Default)]
pub struct Fingerprint {
    hasher: Xxh3Default,
    is_unknown: bool,
}

impl Fingerprint {
    /// The [hash](Self::finish) of what `add` adds.
    pub(crate) fn of(add: impl FnOnce(&mut Self)) -> Option<u128> {
        let mut fingerprint = Self::default();
        add(&mut fingerprint);
        fingerprint.finish()
    }

    /// Adds anything that can be hashed.
    pub fn add(&mut self, key: impl Hash) {
        key.hash(&mut self.hasher);
    }

    /// Adds the bits of a value, and the contents of its textures and blocks.
    ///
    /// What others can write without our knowledge is [unknown](Self::add_unknown): a storage block, a borrowed
    /// texture, and one whose raw handle was given out or whose target was bound.
    pub fn add_value(&mut self, value: &impl Uniform) {
        value.visit(&mut Adder(self));
    }

    /// Notes that the picture depends on something that cannot be hashed, so that it always counts as changed.
    pub fn add_unknown(&mut self) {
        self.is_unknown = true;
    }

    /// The 128-bit hash, unless a part is unknown.
    pub fn finish(&self) -> Option<u128> {
        (!self.is_unknown).then(|| self.hasher.digest128())
    }

    pub(super) fn add_fields(&mut self, values: &impl Uniforms) {
        self.add(values.revision());
        self.is_unknown |= !values.external().is_empty();
        values.visit_fields(&mut Adder(self));
    }
}

/// Each kind of value begins with a tag of its own, so that no two sequences of values give the same bytes.
struct Adder<'a>(&'a mut Fingerprint);

impl FieldVisitor for Adder<'_> {
    fn field<T: Uniform>(&mut self, _: usize, value: &T) {
        value.visit(self);
    }
}

impl Visitor for Adder<'_> {
    fn numbers(&mut self, words: &[u32]) {
        self.0.add((0u8, words));
    }

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        self.0.add((1u8, items.len()));
        match T::as_words(items) {
            Some(words) => self.0.add(words),
            None => items.iter().for_each(|item| item.visit(self)),
        }
    }

    fn structure(&mut self, value: &impl Uniforms) {
        self.0.hasher.write_u8(2);
        self.0.add_fields(value);
    }

    fn sampler(&mut self, AnySampler { image, sampling }: &AnySampler) {
        let version = image.as_ref().map(|image| image.content.version());
        self.0.is_unknown |= version == Some(None);
        self.0.add((3u8, version, sampling, image.as_ref().map(|image| image.meaning())));
    }

    fn block(&mut self, block: &SharedBytes) {
        self.0.is_unknown |= block.layout == Layout::Std430;
        self.0.add((4u8, block.version.load(Ordering::Acquire)));
    }

    fn absent(&mut self) {
        self.0.hasher.write_u8(5);
    }
}

/// A hash wide enough to stand for its key.
pub(crate) fn hash_of(key: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    key.hash(&mut hasher);
    hasher.digest128()
}
