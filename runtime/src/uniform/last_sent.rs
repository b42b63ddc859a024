//! The hash that decides whether a value is uploaded.
//!
//! A value's bits are its own hash, so no change can hide. Up to a `mat4`, comparing them is also cheaper than mixing
//! them, and in an array it finds the exact span.

use std::ops::Range;

/// The hash of a value that is computed on demand, as a [`Transform`](crate::Transform) is. Equal keys mean equal values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// Where no value has been sent.
    pub(crate) const NEVER: Self = Self(0);
    /// Where a value without a key has.
    pub(crate) const NONE: Self = Self(1);

    #[inline(always)]
    pub(crate) fn new(id: u64) -> Self {
        Self(id + 2)
    }
}

/// The hash of the scalar, vector or matrix that was last uploaded. "Never" is a state of its own.
#[derive(Default)]
// So that vector instructions can read it in place.
#[repr(C, align(16))]
pub(crate) struct LastSent {
    words: [u32; 16],
    pub key: Key,
}

impl LastSent {
    /// Takes in a value, and returns whether it differs from the last.
    #[inline(always)]
    pub fn update(&mut self, words: &[u32]) -> bool {
        let is_first = !self.was_uploaded();
        if is_first {
            self.key = Key::NONE;
        }
        self.replace(words) || is_first
    }

    /// [`update`](Self::update), where a value is known to have been uploaded.
    #[inline(always)]
    pub fn replace(&mut self, words: &[u32]) -> bool {
        let changed = differ(&self.words, words);
        if changed {
            self.words[..words.len()].copy_from_slice(words);
            self.key = Key::NONE;
        }
        changed
    }

    #[inline(always)]
    pub fn was_uploaded(&self) -> bool {
        self.key != Key::NEVER
    }
}

/// Compares as far as both go. Without a branch for each word, this is a few vector instructions.
#[inline(always)]
pub(super) fn differ(old: &[u32], new: &[u32]) -> bool {
    old.iter().zip(new).fold(0, |bits, (old, new)| bits | old ^ new) != 0
}

/// Makes `copy` equal to `new`, and returns the span that changed: all of it, if the lengths differed.
///
/// This is the hash of an array or a block. When everything changed, it stops at the first word from each end.
pub(crate) fn update_copy<T: Copy + Eq>(copy: &mut Vec<T>, new: &[T]) -> Option<Range<usize>> {
    if copy.len() != new.len() {
        new.clone_into(copy);
        return Some(0..new.len());
    }
    // Whole chunks first, which compiles to `memcmp`.
    const CHUNK: usize = 64;
    let front = CHUNK * copy.chunks(CHUNK).zip(new.chunks(CHUNK)).position(|(old, new)| old != new)?;
    let back = CHUNK * copy.rchunks(CHUNK).zip(new.rchunks(CHUNK)).position(|(old, new)| old != new)?;
    let differs = |&index: &usize| copy[index] != new[index];
    let span = (front..new.len()).find(differs)?..(0..new.len() - back).rfind(differs)? + 1;
    copy[span.clone()].copy_from_slice(&new[span.clone()]);
    Some(span)
}

#[cfg(test)]
mod tests {
    use super::{LastSent, update_copy};

    #[test]
    fn every_bit_of_every_width_is_a_change() {
        for width in [1, 2, 3, 4, 6, 8, 9, 12, 16] {
            let (mut hash, mut words) = (LastSent::default(), vec![0; width]);
            assert!(hash.update(&words), "the first value, though it is zero");
            for bit in 0..width * 32 {
                words[bit / 32] ^= 1 << (bit % 32);
                assert_eq!([hash.update(&words), hash.update(&words)], [true, false], "bit {bit} of {width} words");
            }
        }
    }

    #[test]
    fn the_span_runs_exactly_from_the_first_change_to_the_last() {
        const LENGTH: usize = 150;
        for (first, last) in (0..LENGTH).flat_map(|last| (0..=last).map(move |first| (first, last))) {
            let (mut copy, mut new) = (vec![0u32; LENGTH], [0; LENGTH]);
            (new[first], new[last]) = (1, 2);
            assert_eq!([update_copy(&mut copy, &new), update_copy(&mut copy, &new)], [Some(first..last + 1), None]);
        }
    }
}
