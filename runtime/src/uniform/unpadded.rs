//! A value's words one after another, with no padding: how a loose array is uploaded, and how a batch holds an object.

use std::ops::Range;

use super::{Field, FieldVisitor, Key, Type, Uniform, Uniforms, Visitor, last_sent::differ};

/// How many words a value of `ty` has.
pub(crate) const fn words_of(ty: &Type) -> usize {
    match *ty {
        Type::Numeric(numeric) => numeric.words(),
        Type::Array(element, Some(length)) => length * words_of(element),
        Type::Struct(schema) => words_of_fields(schema.fields),
        Type::Array(_, None) | Type::Sampler(_) | Type::Block(..) => 0,
    }
}

pub(crate) const fn words_of_fields(mut fields: &[Field]) -> usize {
    let mut words = 0;
    while let [field, rest @ ..] = fields {
        (words, fields) = (words + words_of(&field.ty), rest);
    }
    words
}

/// The keys of the matrices in a run of words. It stays empty until one has a key.
#[derive(Default)]
pub(crate) struct Keys(Vec<Key>);

impl Keys {
    /// Any value with a key has more words than this, so no two share a place here.
    const SPACING: usize = 8;

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Notes that these words now hold a value without a key.
    #[inline(always)]
    fn forget(&mut self, words: Range<usize>) {
        if words.len() > Self::SPACING && !self.0.is_empty() {
            self.forget_places(words.start / Self::SPACING..words.end / Self::SPACING);
        }
    }

    #[inline(never)]
    fn forget_places(&mut self, places: Range<usize>) {
        self.0.iter_mut().take(places.end).skip(places.start).for_each(|key| *key = Key::NONE);
    }

    #[inline(always)]
    fn at(&mut self, word: usize) -> &mut Key {
        let place = word / Self::SPACING;
        if place >= self.0.len() {
            self.0.resize(place + 1, Key::NONE);
        }
        &mut self.0[place]
    }
}

/// Writes values over the last ones, and notes whether that changed anything. Inlined, every offset is a constant.
pub(crate) struct UnpaddedWriter<'a, F> {
    room: &'a mut [u32],
    /// Where `room` starts among the words that `keys` is of.
    origin: usize,
    keys: &'a mut Keys,
    /// The words of the value that is being shown.
    span: Range<usize>,
    pub changed: bool,
    /// Is told the first word of each `None`.
    on_absent: F,
}

impl<'a, F: FnMut(usize)> UnpaddedWriter<'a, F> {
    #[inline(always)]
    pub fn new(room: &'a mut [u32], origin: usize, keys: &'a mut Keys, on_absent: F) -> Self {
        Self { room, origin, keys, span: 0..0, changed: false, on_absent }
    }

    /// Writes the next value, which has `words` words.
    #[inline(always)]
    pub fn put(&mut self, value: &impl Uniform, words: usize) {
        let span = self.span.end..self.span.end + words;
        self.span = span.clone();
        value.visit(self);
        self.span = span;
    }

    /// Writes zeros up to the end of the room.
    pub fn finish(&mut self) {
        self.span = self.span.end..self.room.len();
        self.zero();
    }

    fn zero(&mut self) {
        let room = self.room.get_mut(self.span.clone()).unwrap_or_default();
        self.changed |= room.iter().any(|&word| word != 0);
        room.fill(0);
        self.forget_keys();
    }

    #[inline(always)]
    fn forget_keys(&mut self) {
        self.keys.forget(self.origin + self.span.start..self.origin + self.span.end);
    }
}

impl<F: FnMut(usize)> FieldVisitor for UnpaddedWriter<'_, F> {
    #[inline(always)]
    fn field<T: Uniform>(&mut self, _: usize, value: &T) {
        self.put(value, const { words_of(&T::TYPE) });
    }
}

impl<F: FnMut(usize)> Visitor for UnpaddedWriter<'_, F> {
    #[inline(always)]
    fn numbers(&mut self, words: &[u32]) {
        let words = &words[..words.len().min(self.span.len())];
        if let Some(room) = self.room.get_mut(self.span.start..self.span.start + words.len())
            && differ(room, words)
        {
            room.copy_from_slice(words);
            self.changed = true;
            self.forget_keys();
        }
    }

    #[inline(always)]
    fn keyed<T: Uniform>(&mut self, key: Key, value: impl FnOnce() -> T) {
        let word = self.origin + self.span.start;
        if *self.keys.at(word) != key {
            value().visit(self);
            *self.keys.at(word) = key;
        }
    }

    #[inline(always)]
    fn elements<T: Uniform>(&mut self, items: &[T]) {
        if let Some(words) = T::as_words(items) {
            return self.numbers(words);
        }
        self.span.end = self.span.start;
        items.iter().for_each(|item| self.field(0, item));
    }

    #[inline(always)]
    fn structure(&mut self, value: &impl Uniforms) {
        self.span.end = self.span.start;
        value.visit_fields(self);
    }

    fn absent(&mut self) {
        (self.on_absent)(self.span.start);
        self.zero();
    }
}
