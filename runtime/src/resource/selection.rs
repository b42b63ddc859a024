//! The part of a texture that a view, a sampler or an image names.

use std::{fmt, ops::Range};

/// A range of mipmap levels, where level 0 is the largest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Levels {
    pub first: u32,
    pub count: u32,
}

impl Levels {
    /// Every level that a texture has, those that were generated or that only the host knows of included.
    pub const ALL: Self = Self { first: 0, count: u32::MAX };

    pub fn one(level: u32) -> Self {
        Self { first: level, count: 1 }
    }

    pub fn range(self) -> Range<u32> {
        self.first..self.first.saturating_add(self.count)
    }

    /// Those of the levels that a texture with this many has.
    pub fn within(self, count: u32) -> Self {
        Self { count: self.count.min(count.saturating_sub(self.first)), ..self }
    }

    pub fn contains(self, level: u32) -> bool {
        self.range().contains(&level)
    }
}

impl fmt::Display for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.count == 1 { write!(f, "level {}", self.first) } else { write!(f, "levels {:?}", self.range()) }
    }
}

/// The levels and the layer that the user has named. The texture need not have them, so each use checks that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Selection {
    /// Without a range, all levels are meant, or the first where only one can be used.
    pub levels: Option<Levels>,
    /// A face, a layer or a slice. Without one, all are meant.
    pub layer: Option<u32>,
}

impl Selection {
    pub fn first_level(self) -> u32 {
        self.levels.map_or(0, |levels| levels.first)
    }
}
