//! The one list of shader stages.

use std::ops::{Index, IndexMut};

/// A programmable stage of the pipeline. Stages sort in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Runs once a vertex.
    Vertex,
    /// Runs once for each vertex of a patch, and says how finely the patch is divided.
    TessControl,
    /// Runs once for each vertex that dividing a patch has made.
    TessEvaluation,
    /// Runs once a primitive, and emits any number of primitives in its place.
    Geometry,
    /// Runs once a pixel.
    Fragment,
    /// Runs once an invocation of a dispatch.
    Compute,
}

impl Stage {
    /// Every stage, in sorted order.
    pub const ALL: &[Self] =
        &[Self::Vertex, Self::TessControl, Self::TessEvaluation, Self::Geometry, Self::Fragment, Self::Compute];

    /// The stage's name in snake case, as `#[shader(..)]` and error messages spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tess_control",
            Self::TessEvaluation => "tess_evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        }
    }

    /// Whether the stage runs before rasterisation. The last such stage of a program gives the clip position.
    pub const fn is_pre_rasterization(self) -> bool {
        match self {
            Self::Vertex | Self::TessControl | Self::TessEvaluation | Self::Geometry => true,
            Self::Fragment | Self::Compute => false,
        }
    }

    /// Checks that `stages` make one program on every API. The error says what they lack, as the end of a sentence.
    pub fn check_program(stages: &[(Self, String)]) -> Result<(), &'static str> {
        let has = PerStage::from_fn(|wanted| stages.iter().any(|(stage, _)| *stage == wanted));
        if stages.is_empty() {
            Err("needs a fragment stage, a vertex stage or a compute stage")
        } else if has.compute && stages.len() > 1 {
            Err("cannot have another stage beside a compute stage")
        } else if has.tess_control && !has.tess_evaluation {
            Err("needs a `tess_evaluation` stage after its `tess_control` stage")
        } else if has.tess_evaluation && !has.tess_control {
            // Only desktop OpenGL can do without one, by taking the levels from the context's state.
            Err("needs a `tess_control` stage, which sets the levels, before its `tess_evaluation` stage")
        } else if (has.tess_control || has.geometry) && !has.vertex {
            Err("needs a vertex stage before its tessellation or geometry stage")
        } else {
            Ok(())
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
    /// The value for [`Stage::TessControl`].
    pub tess_control: T,
    /// The value for [`Stage::TessEvaluation`].
    pub tess_evaluation: T,
    /// The value for [`Stage::Geometry`].
    pub geometry: T,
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
            tess_control: value_for(Stage::TessControl),
            tess_evaluation: value_for(Stage::TessEvaluation),
            geometry: value_for(Stage::Geometry),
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
            Stage::TessControl => &self.tess_control,
            Stage::TessEvaluation => &self.tess_evaluation,
            Stage::Geometry => &self.geometry,
            Stage::Fragment => &self.fragment,
            Stage::Compute => &self.compute,
        }
    }
}

impl<T> IndexMut<Stage> for PerStage<T> {
    fn index_mut(&mut self, stage: Stage) -> &mut T {
        match stage {
            Stage::Vertex => &mut self.vertex,
            Stage::TessControl => &mut self.tess_control,
            Stage::TessEvaluation => &mut self.tess_evaluation,
            Stage::Geometry => &mut self.geometry,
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
