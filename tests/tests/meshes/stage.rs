//! The shader, the shapes and the small targets that these tests draw with.

use uniformly::{
    Attachments, DrawState, Format, Gpu, Mesh, Shader, Source, Stage, Target, Uniforms, Vertex,
    glam::{Vec3, Vec4, uvec2, vec3},
};
use uniformly_tests::bytes;

pub const PLAIN: DrawState = DrawState::new();

#[derive(Vertex, Clone, Copy)]
pub struct Corner {
    pub position: Vec3,
}

#[derive(Uniforms, Clone, Copy)]
pub struct Paint {
    pub color: Vec4,
    pub shift: Vec3,
}

pub fn source(vertex: &str, fragment: &str) -> Source {
    Source::from(fragment).stage(Stage::Vertex, "mesh.vert", vertex.to_owned())
}

pub const PLACE: &str =
    "in vec3 position; uniform vec3 shift; void main() { gl_Position = vec4(position + shift, 1); }";

pub fn paint(color: Vec4) -> Shader<Paint> {
    let fragment = "uniform vec4 color; out vec4 painted; void main() { painted = color; }";
    Shader::with_source(Paint { color, shift: Vec3::ZERO }, source(PLACE, fragment))
}

/// Two counter-clockwise triangles over the pixels `first..end` of a [`row`], at the clip depth `z`.
pub fn span(first: u32, end: u32, z: f32) -> [Corner; 6] {
    let [left, right] = [first, end].map(|pixel| pixel as f32 / 2.0 - 1.0);
    [(left, -1.0), (right, -1.0), (right, 1.0), (left, -1.0), (right, 1.0), (left, 1.0)]
        .map(|(x, y)| Corner { position: vec3(x, y, z) })
}

pub fn span_mesh(gpu: &mut Gpu, first: u32, end: u32, z: f32) -> Mesh<Corner> {
    Mesh::new(gpu, &span(first, end, z)).unwrap()
}

/// A target of four pixels in a row, with a depth buffer and a stencil.
pub fn row(gpu: &mut Gpu) -> Target {
    let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24Stencil8), samples: 1 };
    Target::with(gpu, uvec2(4, 1), attachments).unwrap()
}

pub fn reds(gpu: &mut Gpu, target: &Target) -> Vec<u8> {
    target.read(gpu).unwrap().into_iter().map(|pixel| bytes(pixel)[0]).collect()
}

pub fn red(level: u8) -> Vec4 {
    Vec4::new(f32::from(level) / 255.0, 0.0, 0.0, 1.0)
}

pub fn depths(gpu: &mut Gpu, target: &Target) -> Vec<f32> {
    target.depth().unwrap().read(gpu).unwrap().into_iter().map(|texel| (texel.x * 1000.0).round() / 1000.0).collect()
}
