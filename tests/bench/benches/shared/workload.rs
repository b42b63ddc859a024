//! The workload that is timed on OpenGL and on Vulkan: many draws of one triangle, with 16 uniforms each.

use uniformly::{
    Gpu, Mesh, Uniforms, Vertex,
    glam::{Mat4, Vec2, Vec4},
};

/// The draws in one frame.
pub const DRAWS: usize = 4096;

/// Which uniforms change from one draw to the next. The two are `m0` and `v0`.
#[derive(Clone, Copy, PartialEq)]
pub enum Changed {
    None,
    Two,
    All,
}

/// A column of a table, which times every row in one case.
pub struct Column<C> {
    pub case: C,
    pub title: &'static str,
}

pub const COLUMNS: [Column<Changed>; 3] = [
    Column { case: Changed::None, title: "0" },
    Column { case: Changed::Two, title: "2" },
    Column { case: Changed::All, title: "16" },
];

/// How much of the target a draw covers.
#[derive(Clone, Copy)]
pub enum Coverage {
    /// Each draw covers a few pixels, so that the pictures of the rows can be compared.
    Visible,
    /// A draw covers no pixel, so that only the cost of the calls is timed.
    Nothing,
}

#[derive(Uniforms, Clone, Default)]
pub struct Sixteen {
    pub m0: Mat4,
    pub m1: Mat4,
    pub m2: Mat4,
    pub m3: Mat4,
    pub v0: Vec4,
    pub v1: Vec4,
    pub v2: Vec4,
    pub v3: Vec4,
    pub v4: Vec4,
    pub v5: Vec4,
    pub f0: f32,
    pub f1: f32,
    pub f2: f32,
    pub f3: f32,
    pub f4: f32,
    pub f5: f32,
}

/// The values that the changing uniforms of each type get in one draw.
pub struct DrawValues {
    pub matrix: Mat4,
    pub vector: Vec4,
    pub float: f32,
}

impl DrawValues {
    /// The values differ from those of the previous draw and of the previous frame. The optimiser cannot see them.
    #[inline(always)]
    pub fn new(frame: usize, draw: usize) -> Self {
        let float = std::hint::black_box((frame % 16 + draw) as i32 as f32);
        let vector = Vec4::splat(float);
        Self { matrix: Mat4::from_translation(vector.truncate()), vector, float }
    }
}

/// Assigns the fields that change to anything that derefs to a `Sixteen`.
macro_rules! assign {
    ($to:expr, $changed:expr, $values:expr) => {{
        let DrawValues { matrix, vector, float } = $values;
        if $changed != Changed::None {
            $to.m0 = matrix;
            $to.v0 = vector;
        }
        if $changed == Changed::All {
            $to.m1 = matrix;
            $to.m2 = matrix;
            $to.m3 = matrix;
            $to.v1 = vector;
            $to.v2 = vector;
            $to.v3 = vector;
            $to.v4 = vector;
            $to.v5 = vector;
            $to.f0 = float;
            $to.f1 = float;
            $to.f2 = float;
            $to.f3 = float;
            $to.f4 = float;
            $to.f5 = float;
        }
    }};
}
pub(crate) use assign;

/// Does what `assign` does, through the setters.
macro_rules! set {
    ($to:expr, $changed:expr, $values:expr) => {{
        let DrawValues { matrix, vector, float } = $values;
        if $changed != Changed::None {
            set!($to, matrix => set_m0);
            set!($to, vector => set_v0);
        }
        if $changed == Changed::All {
            set!($to, matrix => set_m1 set_m2 set_m3);
            set!($to, vector => set_v1 set_v2 set_v3 set_v4 set_v5);
            set!($to, float => set_f0 set_f1 set_f2 set_f3 set_f4 set_f5);
        }
    }};
    ($to:expr, $value:ident => $($setter:ident)*) => { $($to.$setter($value);)* };
}
pub(crate) use set;

/// A vertex stage that uses every uniform.
///
/// All three vertices have the same `sum`, since the rows on Vulkan differ in which of them gives a `flat` input.
pub fn vertex(coverage: Coverage) -> String {
    let place = match coverage {
        Coverage::Visible => {
            "(vec2(int(v0.x) % 64, int(v0.x) / 64) + 0.9 * vec2(gl_VertexID % 2, gl_VertexID / 2)) / 33.0 - 1.0"
        }
        Coverage::Nothing => "sum.xy * 1e-30",
    };
    format!(
        "#version 330 core
uniform mat4 m0, m1, m2, m3;
uniform vec4 v0, v1, v2, v3, v4, v5;
uniform float f0, f1, f2, f3, f4, f5;
flat out vec4 sum;
void main() {{
    sum = m3 * (m2 * (m1 * (m0 * vec4(gl_VertexID / 3, 0, 0, 1)))) + v0 + v1 + v2 + v3 + v4 + v5 + f0 + f1 + f2 + f3 + f4 + f5;
    gl_Position = vec4({place}, 0.0, 1.0);
}}"
    )
}

pub const FRAGMENT: &str = "#version 330 core
flat in vec4 sum; out vec4 color; void main() { color = vec4(ivec3(sum) % 61, 64) / 64.0; }";

/// In the rows that draw meshes, each draw binds the next of this many, which all have buffers of their own.
pub const MESHES: usize = 64;
/// The indices of every mesh. The last is padding, which is not drawn.
pub const INDICES: [u16; 4] = [0, 1, 2, 0];

/// The corners of one mesh's triangle. Every other mesh is too small to cover a pixel, so a wrong one shows.
pub fn corners(mesh: usize) -> [[f32; 2]; 3] {
    let size = if mesh.is_multiple_of(2) { 1.0 } else { 0.0 };
    [[0.0, 0.0], [size, 0.0], [0.0, size]]
}

#[derive(Vertex, Clone, Copy)]
pub struct Corner {
    corner: Vec2,
}

pub fn our_meshes(gpu: &mut Gpu) -> uniformly::Result<Vec<Mesh<Corner>>> {
    let mesh =
        |index| Mesh::indexed(gpu, &corners(index).map(|corner| Corner { corner: corner.into() }), &INDICES[..3]);
    (0..MESHES).map(mesh).collect()
}

/// [`vertex`], with the corners taken from an attribute.
pub fn mesh_vertex(coverage: Coverage) -> String {
    vertex(coverage)
        .replace("flat out", "layout(location = 0) in vec2 corner;\nflat out")
        .replace("vec2(gl_VertexID % 2, gl_VertexID / 2)", "corner")
        .replace("vec4(gl_VertexID / 3, 0, 0, 1)", "vec4(floor(corner / 2.0), 0, 1)")
}
