//! The work that every row does.

use uniformly::{
    Uniforms,
    glam::{Mat4, Vec4},
};

pub const DRAWS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Changed {
    None,
    Two,
    All,
}

#[derive(Uniforms, Default)]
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

/// The values of one draw, which the optimiser cannot see through.
#[inline(always)]
pub fn values(draw: usize) -> (Mat4, Vec4, f32) {
    let x = std::hint::black_box(draw as f32);
    (Mat4::from_diagonal(Vec4::new(x, 1.0, 1.0, 1.0)), Vec4::splat(x), x)
}

/// Assigns the fields that change to anything that derefs to a `Sixteen`.
macro_rules! assign {
    ($to:expr, $changed:expr, $draw:expr) => {{
        let (matrix, vector, float) = $crate::scene::values($draw);
        if $changed != Changed::None {
            ($to.m0, $to.v0) = (matrix, vector);
        }
        if $changed == Changed::All {
            ($to.m1, $to.m2, $to.m3) = (matrix, matrix, matrix);
            ($to.v1, $to.v2, $to.v3, $to.v4, $to.v5) = (vector, vector, vector, vector, vector);
            ($to.f0, $to.f1, $to.f2, $to.f3, $to.f4, $to.f5) = (float, float, float, float, float, float);
        }
    }};
}
pub(crate) use assign;

/// Uses every uniform, and makes a triangle that covers no pixel, so that only the cost of the call is measured.
pub const VERTEX: &str = "#version 330 core
uniform mat4 m0, m1, m2, m3;
uniform vec4 v0, v1, v2, v3, v4, v5;
uniform float f0, f1, f2, f3, f4, f5;
void main() {
    vec4 at = m3 * (m2 * (m1 * (m0 * vec4(gl_VertexID)))) + v0 + v1 + v2 + v3 + v4 + v5 + f0 + f1 + f2 + f3 + f4 + f5;
    gl_Position = vec4(at.xy * 1e-30, 0.0, 1.0);
}";

pub const FRAGMENT: &str = "#version 330 core\nout vec4 color; void main() { color = vec4(1.0); }";
