//! Writes a value's words one after another, with no padding.
//!
//! An array outside a block is uploaded in this form, and a batch holds its objects in it.

use std::ops::Range;

use super::{Field, FieldVisitor, Key, Schema, Type, Uniform, Uniforms, Visitor, last_sent::differ, leaves};

/// How many words a value of `ty` has.
pub(crate) const fn words_of(ty: &Type) -> usize {
    match *ty {
        Type::Numeric(numeric) => numeric.words(),
        Type::Array(element, Some(length)) => length * words_of(element),
        Type::Struct(schema) => words_of_fields(schema.fields),
        Type::Array(_, None) | Type::Sampler(_) | Type::Block(..) => 0,
    }
}

const fn words_of_fields(mut fields: &[Field]) -> usize {
    let mut words = 0;
    while let [field, rest @ ..] = fields {
        words += words_of(&field.ty);
        fields = rest;
    }
    words
}

/// The distance between two of a batch's objects, in `vec4`s.
pub(crate) const fn object_stride(object: &Schema) -> usize {
    words_of_fields(object.fields).div_ceil(4)
}

/// A field, and the index of its first word.
pub(crate) struct PlacedField<'a> {
    pub field: Field<'a>,
    pub first_word: usize,
}

/// The fields of a struct that starts at `first_word`. The fields of a flattened struct take that struct's place.
pub(crate) fn placed_fields<'a>(fields: &[Field<'a>], first_word: usize) -> impl Iterator<Item = PlacedField<'a>> {
    let mut next_word = first_word;
    leaves(fields).map(move |field| {
        let first_word = next_word;
        next_word += words_of(&field.ty);
        PlacedField { field, first_word }
    })
}

/// The first field at any depth that is a sampler, a block or a `Vec`, or an array of those.
///
/// Such a field has no fixed number of words.
pub(crate) const fn first_not_plain<'a>(mut fields: &'a [Field<'a>]) -> Option<&'a Field<'a>> {
    while let [field, rest @ ..] = fields {
        let mut ty = &field.ty;
        while let Type::Array(element, Some(_)) = ty {
            ty = element;
        }
        let found = match ty {
            Type::Numeric(_) => None,
            Type::Struct(schema) => first_not_plain(schema.fields),
            Type::Array(..) | Type::Sampler(_) | Type::Block(..) => Some(field),
        };
        if found.is_some() {
            return found;
        }
        fields = rest;
    }
    None
}

/// The [`Key`] of each matrix in a buffer of words, so that an unchanged `Transform` need not be composed again.
///
/// It allocates nothing until a value with a key is written.
#[derive(Default)]
pub(crate) struct Keys(Vec<Key>);

impl Keys {
    /// The buffer has one key for this many words. A value with a key has more words, so no two values share a key.
    const SPACING: usize = Key::FEWEST_WORDS - 1;

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Notes that these words now hold a value without a key.
    #[inline(always)]
    fn forget(&mut self, words: Range<usize>) {
        if words.len() > Self::SPACING && !self.0.is_empty() {
            self.forget_indices(words.start / Self::SPACING..words.end / Self::SPACING);
        }
    }

    #[inline(never)]
    fn forget_indices(&mut self, indices: Range<usize>) {
        for key in self.0.iter_mut().take(indices.end).skip(indices.start) {
            *key = Key::NONE;
        }
    }

    /// The key of the value that begins at the index `word` of the buffer.
    #[inline(always)]
    fn at(&mut self, word: usize) -> &mut Key {
        let index = word / Self::SPACING;
        if index >= self.0.len() {
            self.0.resize(index + 1, Key::NONE);
        }
        &mut self.0[index]
    }
}

/// Overwrites a buffer's words with new values, and notes whether any word changed.
///
/// The methods are inlined, so that the offset of every field becomes a constant.
pub(crate) struct UnpaddedWriter<'a, F> {
    output: &'a mut [u32],
    /// The index at which `output` begins in the buffer that `keys` describes.
    origin: usize,
    keys: &'a mut Keys,
    /// The part of `output` that belongs to the value that is being visited.
    span: Range<usize>,
    pub changed: bool,
    /// This is called with the index of the first word of each `None`.
    on_absent: F,
}

impl<'a, F: FnMut(usize)> UnpaddedWriter<'a, F> {
    #[inline(always)]
    pub fn new(output: &'a mut [u32], origin: usize, keys: &'a mut Keys, on_absent: F) -> Self {
        Self { output, origin, keys, span: 0..0, changed: false, on_absent }
    }

    /// Writes the next value, which has `words` words.
    #[inline(always)]
    pub fn put(&mut self, value: &impl Uniform, words: usize) {
        let span = self.span.end..self.span.end + words;
        self.span = span.clone();
        value.visit(self);
        // The parts of an array or a struct have moved the span.
        self.span = span;
    }

    /// Writes zeros up to the end of the output.
    pub fn finish(&mut self) {
        self.span = self.span.end..self.output.len();
        self.write_zeros();
    }

    fn write_zeros(&mut self) {
        let old = self.output.get_mut(self.span.clone()).unwrap_or_default();
        self.changed |= old.iter().any(|&word| word != 0);
        old.fill(0);
        self.forget_keys();
    }

    /// Makes the next [`put`](Self::put) write at the start of the current value, for its first element or member.
    #[inline(always)]
    fn rewind(&mut self) {
        self.span.end = self.span.start;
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
        if let Some(old) = self.output.get_mut(self.span.start..self.span.start + words.len())
            && differ(old, words)
        {
            old.copy_from_slice(words);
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
        self.rewind();
        for item in items {
            self.field(0, item);
        }
    }

    #[inline(always)]
    fn structure(&mut self, value: &impl Uniforms) {
        self.rewind();
        value.visit_fields(self);
    }

    fn absent(&mut self) {
        (self.on_absent)(self.span.start);
        self.write_zeros();
    }
}
