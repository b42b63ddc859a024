//! What the numbers of a texture stand for.

use std::sync::Mutex;

use crate::sync::lock;

/// What the numbers that a shader samples from a texture stand for.
///
/// Filters, chains and `save` convert colour by it. Alpha is never converted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Meaning {
    /// Numbers that are never converted: normals, heights, masks, or colour that nobody has declared.
    #[default]
    Unknown,
    /// Linear light, with the primaries of sRGB.
    Linear,
    /// Colour that is encoded by the sRGB curve, as a PNG or a JPEG holds it.
    Encoded,
}

impl Meaning {
    /// Whether the numbers are colour, and so can be converted.
    pub fn is_known(self) -> bool {
        self != Self::Unknown
    }

    /// Whether numbers of this meaning must change to have the other.
    pub(crate) fn differs_from(self, other: Self) -> bool {
        self.is_known() && other.is_known() && self != other
    }
}

/// The meaning of one texture, and where that knowledge comes from.
#[derive(Debug, Default)]
pub(crate) struct MeaningRecord(Mutex<Knowledge>);

#[derive(Clone, Copy, Debug, Default)]
struct Knowledge {
    meaning: Meaning,
    /// A declared meaning outlasts every write. One that a filter left lasts only until the next.
    is_declared: bool,
}

impl MeaningRecord {
    pub fn get(&self) -> Meaning {
        lock(&self.0).meaning
    }

    pub fn declared(&self) -> Option<Meaning> {
        let knowledge = lock(&self.0);
        knowledge.is_declared.then_some(knowledge.meaning)
    }

    pub fn declare(&self, meaning: Meaning) {
        *lock(&self.0) = Knowledge { meaning, is_declared: true };
    }

    /// Notes what a write left in the texture, unless a declaration says otherwise.
    pub fn note(&self, meaning: Meaning) {
        let mut knowledge = lock(&self.0);
        if !knowledge.is_declared {
            knowledge.meaning = meaning;
        }
    }
}
