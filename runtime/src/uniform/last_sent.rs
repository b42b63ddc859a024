//! The copy of a uniform's last upload, which decides whether the next one can be skipped.
//!
//! Values are compared bit for bit. Unlike a hash, that cannot miss a change, and up to a `mat4` it is also cheaper.

/// Identifies a value that is computed on demand, as a [`Transform`](crate::Transform) is.
///
/// Equal keys mean equal values, so a value whose key has not changed need not be computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// Stands for the key of a uniform that has not been sent yet.
    pub(crate) const NEVER: Self = Self(0);
    /// Stands for the key of a value that has none.
    pub(crate) const NONE: Self = Self(1);
    /// No value with a key is smaller than a `mat3`.
    pub(crate) const FEWEST_WORDS: usize = 9;

    #[inline(always)]
    pub(crate) fn new(id: u64) -> Self {
        Self(id + 2)
    }
}

/// The words of the scalar, vector or matrix that was last uploaded, if any was.
#[derive(Default)]
// The alignment lets vector instructions read the words in place.
#[repr(C, align(16))]
pub(crate) struct LastSent {
    words: [u32; 16],
    pub key: Key,
}

impl LastSent {
    /// Stores a value, and returns whether it must be uploaded: because it differs from the last, or is the first.
    #[inline(always)]
    pub fn update(&mut self, words: &[u32]) -> bool {
        let is_first = !self.was_uploaded();
        if is_first {
            self.key = Key::NONE;
        }
        let has_changed = self.update_after_first(words);
        has_changed || is_first
    }

    /// [`update`](Self::update), for a caller who knows that some value has been uploaded.
    #[inline(always)]
    pub fn update_after_first(&mut self, words: &[u32]) -> bool {
        let has_changed = differ(&self.words, words);
        if has_changed {
            self.words[..words.len()].copy_from_slice(words);
            self.forget_key(words.len());
        }
        has_changed
    }

    /// Notes that a value of this many words, which has no key, was uploaded.
    #[inline(always)]
    pub fn forget_key(&mut self, words: usize) {
        if words >= Key::FEWEST_WORDS {
            self.key = Key::NONE;
        }
    }

    /// The words of the last value, followed by any that it did not need.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    #[inline(always)]
    pub fn was_uploaded(&self) -> bool {
        self.key != Key::NEVER
    }
}

/// Whether two slices differ within the length of the shorter. With no branch for each word, it is a few vector instructions.
#[inline(always)]
pub(crate) fn differ(old: &[u32], new: &[u32]) -> bool {
    old.iter().zip(new).fold(0, |bits, (old, new)| bits | (old ^ new)) != 0
}

#[cfg(test)]
mod tests {
    use super::LastSent;

    #[test]
    fn every_bit_of_every_width_is_a_change() {
        for width in [1, 2, 3, 4, 6, 8, 9, 12, 16] {
            let mut last_sent = LastSent::default();
            let mut words = vec![0; width];
            assert!(last_sent.update(&words), "the first value is uploaded, though it is zero");
            for bit in 0..width * 32 {
                words[bit / 32] ^= 1 << (bit % 32);
                assert!(last_sent.update(&words), "bit {bit} of {width} words");
                assert!(!last_sent.update(&words), "bit {bit} of {width} words");
            }
        }
    }
}
