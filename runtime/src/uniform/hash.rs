//! The hash that decides whether a value is uploaded.

use std::{hash::Hash, ops::Range};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// Hashes a value's bits. Up to 16 bytes are their own hash, so those cannot collide at all.
#[inline(always)]
pub(crate) fn hash(words: &[u32]) -> u128 {
    if words.len() <= 4 {
        words.iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word))
    } else {
        xxh3_128(bytemuck::cast_slice(words))
    }
}

/// Makes `copy` equal to `new`, and returns the span that changed: all of it, if the lengths differed.
///
/// Arrays and blocks are compared this way, each word as its own hash. That is cheaper than hashing them, finds the
/// exact span, and stops at once when everything changed.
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

/// A hash wide enough to stand for its key.
pub(crate) fn hash_of(key: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    key.hash(&mut hasher);
    hasher.digest128()
}

#[cfg(test)]
mod tests {
    use super::hash;

    #[test]
    fn every_bit_of_every_width_changes_the_hash() {
        for width in [1, 2, 3, 4, 6, 8, 9, 12, 16] {
            let plain = vec![1.0f32.to_bits(); width];
            let mut seen = std::collections::HashSet::from([hash(&plain)]);
            for bit in 0..width * 32 {
                let mut flipped = plain.clone();
                flipped[bit / 32] ^= 1 << (bit % 32);
                assert!(seen.insert(hash(&flipped)), "bit {bit} of {width} words");
            }
        }
    }
}
