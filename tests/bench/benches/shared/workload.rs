//! The draw with 16 uniforms that is timed on OpenGL and on Vulkan.

use uniformly::{
    Uniforms,
    glam::{Mat4, Vec4},
};

pub const DRAWS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Changed {
    None,
    Two,
    All,
}

pub const COLUMNS: [(Changed, &str); 3] = [(Changed::None, "0"), (Changed::Two, "2"), (Changed::All, "16")];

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

/// The values of one draw, which differ from the last draw's and the last frame's. The optimiser cannot see them.
#[inline(always)]
pub fn values(frame: usize, draw: usize) -> (Mat4, Vec4, f32) {
    let x = std::hint::black_box((frame % 16 + draw) as i32 as f32);
    (Mat4::from_translation(Vec4::splat(x).truncate()), Vec4::splat(x), x)
}

/// Assigns the fields that change to anything that derefs to a `Sixteen`.
macro_rules! assign {
    ($to:expr, $changed:expr, $values:expr) => {{
        let (matrix, vector, float) = $values;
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

/// As `assign`, through the setters.
macro_rules! set {
    ($to:expr, $changed:expr, $values:expr) => {{
        let (matrix, vector, float) = $values;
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

/// Uses every uniform. While it is timed its triangle covers no pixel, so that only the cost of the call is measured.
pub fn vertex(is_visible: bool) -> String {
    let place = match is_visible {
        true => "(vec2(int(v0.x) % 64, int(v0.x) / 64) + 0.9 * vec2(gl_VertexID % 2, gl_VertexID / 2)) / 33.0 - 1.0",
        false => "sum.xy * 1e-30",
    };
    format!(
        "#version 330 core
uniform mat4 m0, m1, m2, m3;
uniform vec4 v0, v1, v2, v3, v4, v5;
uniform float f0, f1, f2, f3, f4, f5;
flat out vec4 sum;
void main() {{
    sum = m3 * (m2 * (m1 * (m0 * vec4(gl_VertexID, 0, 0, 1)))) + v0 + v1 + v2 + v3 + v4 + v5 + f0 + f1 + f2 + f3 + f4 + f5;
    gl_Position = vec4({place}, 0.0, 1.0);
}}"
    )
}

pub const FRAGMENT: &str = "#version 330 core
flat in vec4 sum; out vec4 color; void main() { color = vec4(ivec3(sum) % 61, 64) / 64.0; }";
