//! What a mesh's vertices are joined into.

/// What a mesh's vertices are joined into.
///
/// In a strip or a fan, the greatest index of its type, such as `u16::MAX`, ends one and starts the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each is a point, one pixel wide unless the shader sets `gl_PointSize`.
    Points,
    /// Each two are a line, one pixel wide.
    Lines,
    /// Each makes a line with the one before.
    LineStrip,
    /// Each three are a triangle.
    #[default]
    Triangles,
    /// Each makes a triangle with the two before.
    TriangleStrip,
    /// Each makes a triangle with the one before and the first.
    TriangleFan,
    /// Each four are a line and its neighbours, for a geometry stage.
    LinesAdjacency,
    /// A line strip with a further vertex at each end, for a geometry stage.
    LineStripAdjacency,
    /// Each six are a triangle and its neighbours, for a geometry stage.
    TrianglesAdjacency,
    /// A triangle strip in which every other vertex is a neighbour, for a geometry stage.
    TriangleStripAdjacency,
    /// Each this many are a patch, for the tessellation stages.
    Patches(u32),
}

impl Topology {
    /// Whether each primitive shares vertices with the one before, so that an index is needed to start anew.
    pub(crate) fn can_restart(self) -> bool {
        use Topology::*;
        matches!(self, LineStrip | TriangleStrip | TriangleFan | LineStripAdjacency | TriangleStripAdjacency)
    }
}
