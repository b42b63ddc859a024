//! The shader and the uniform data that the rows on ash and on wgpu share.

use bytemuck::{Pod, Zeroable};
use uniformly::glam::{Mat4, Vec4};
use wgpu::naga;

use crate::{Result, workload::Coverage};

/// The uniforms in std140. The first [`PUSHED`] bytes are the two that change most.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Packed {
    pub m0: Mat4,
    pub v0: Vec4,
    pub m1: Mat4,
    pub m2: Mat4,
    pub m3: Mat4,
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
    padding: [f32; 2],
}

pub const PUSHED: usize = 80;

impl Packed {
    /// The bytes that are pushed, and those that go to the uniform buffer.
    #[inline(always)]
    pub fn split(&self, pushes: bool) -> (&[u8], &[u8]) {
        bytemuck::bytes_of(self).split_at(if pushes { PUSHED } else { 0 })
    }

    pub const fn buffer_bytes(pushes: bool) -> usize {
        size_of::<Self>() - if pushes { PUSHED } else { 0 }
    }
}

/// The workload's GLSL as WGSL, whose clip y is negated so that the rows of the picture come in the same order.
pub fn wgsl(pushes: bool, has_meshes: bool, coverage: Coverage) -> String {
    let text = wgsl_without_attributes(pushes, coverage);
    if !has_meshes {
        return text;
    }
    text.replace("@builtin(vertex_index) id: u32", "@location(0) corner: vec2f")
        .replace("vec2f(vec2(id % 2, id / 2))", "corner")
        .replace("vec4(f32(id / 3), 0, 0, 1)", "vec4(floor(corner / 2.0), 0, 1)")
}

fn wgsl_without_attributes(pushes: bool, coverage: Coverage) -> String {
    let declared = if pushes { "var<immediate> two: Two;" } else { "" };
    let in_buffer = if pushes { "" } else { "two: Two," };
    let two = if pushes { "two" } else { "u.two" };
    let place = match coverage {
        Coverage::Visible => {
            "(vec2f(vec2(i32(v0.x) % 64, i32(v0.x) / 64)) + 0.9 * vec2f(vec2(id % 2, id / 2))) / 33.0 - 1.0"
        }
        Coverage::Nothing => "sum.xy * 1e-30",
    };
    format!(
        "struct Two {{ m0: mat4x4f, v0: vec4f }}
struct Buffer {{
    {in_buffer} m1: mat4x4f, m2: mat4x4f, m3: mat4x4f, v1: vec4f, v2: vec4f, v3: vec4f, v4: vec4f, v5: vec4f,
    f0: f32, f1: f32, f2: f32, f3: f32, f4: f32, f5: f32,
}}
{declared}
@group(0) @binding(0) var<uniform> u: Buffer;
struct Between {{ @builtin(position) position: vec4f, @location(0) @interpolate(flat) sum: vec4f }}
@vertex fn vertex(@builtin(vertex_index) id: u32) -> Between {{
    let v0 = {two}.v0;
    let sum = u.m3 * (u.m2 * (u.m1 * ({two}.m0 * vec4(f32(id / 3), 0, 0, 1)))) + v0 + u.v1 + u.v2 + u.v3 + u.v4 + u.v5
        + u.f0 + u.f1 + u.f2 + u.f3 + u.f4 + u.f5;
    return Between(vec4(({place}) * vec2(1, -1), 0, 1), sum);
}}
@fragment fn fragment(between: Between) -> @location(0) vec4f {{
    return vec4f(vec4(vec3i(between.sum.xyz) % 61, 64)) / 64.0;
}}"
    )
}

/// Compiles WGSL to one SPIR-V module that holds both stages.
pub fn spirv(wgsl: &str) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let info = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all()).validate(&module)?;
    Ok(naga::back::spv::write_vec(&module, &info, &Default::default(), None)?)
}
