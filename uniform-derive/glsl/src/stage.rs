//! The one list of shader stages.

use std::ops::{Index, IndexMut};

/// A programmable stage of the pipeline. Stages sort in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Runs once a vertex.
    Vertex,
    /// Runs once a pixel.
    Fragment,
    /// Runs once an invocation of a dispatch.
    Compute,
}

impl Stage {
    /// Every stage, in sorted order.
    pub const ALL: &[Self] = &[Self::Vertex, Self::Fragment, Self::Compute];

    /// The stage's name in lower case, as `#[shader(..)]` and error messages spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        }
    }

    /// Whether the stage runs before rasterisation. The last such stage of a program gives the clip position.
    pub const fn is_pre_rasterization(self) -> bool {
        match self {
            Self::Vertex => true,
            Self::Fragment | Self::Compute => false,
        }
    }
}

/// One value for each [`Stage`], indexed by the stage.
///
/// A `match` on `Stage` in another crate needs a wildcard arm, which would swallow a new stage in silence. A literal of
/// this struct stops compiling instead, so tables from a stage to a value are written with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerStage<T> {
    /// The value for [`Stage::Vertex`].
    pub vertex: T,
    /// The value for [`Stage::Fragment`].
    pub fragment: T,
    /// The value for [`Stage::Compute`].
    pub compute: T,
}

impl<T> PerStage<T> {
    /// Calls `value_for` with each stage, in order.
    pub fn from_fn(mut value_for: impl FnMut(Stage) -> T) -> Self {
        Self {
            vertex: value_for(Stage::Vertex),
            fragment: value_for(Stage::Fragment),
            compute: value_for(Stage::Compute),
        }
    }
}

impl<T> Index<Stage> for PerStage<T> {
    type Output = T;

    fn index(&self, stage: Stage) -> &T {
        match stage {
            Stage::Vertex => &self.vertex,
            Stage::Fragment => &self.fragment,
            Stage::Compute => &self.compute,
        }
    }
}

impl<T> IndexMut<Stage> for PerStage<T> {
    fn index_mut(&mut self, stage: Stage) -> &mut T {
        match stage {
            Stage::Vertex => &mut self.vertex,
            Stage::Fragment => &mut self.fragment,
            Stage::Compute => &mut self.compute,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_has_every_stage_in_order() {
        let mut visited = Vec::new();
        PerStage::from_fn(|stage| visited.push(stage));
        assert_eq!(visited, Stage::ALL);
        assert!(Stage::ALL.is_sorted());
    }
}
