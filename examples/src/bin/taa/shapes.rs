//! The scene's shapes. Each is a parametric surface: a function from two numbers, each from 0 to 1, to a vertex.

use std::f32::consts::{PI, TAU};

use uniformly::{
    Gpu, Mesh, Result, Vertex,
    glam::{Vec3, vec3},
};

#[derive(Vertex, Clone, Copy)]
pub struct Corner {
    position: Vec3,
    normal: Vec3,
}

/// Triangles, in CPU memory.
pub struct Shape {
    vertices: Vec<Corner>,
    indices: Vec<u32>,
}

impl Shape {
    pub fn upload(&self, gpu: &mut Gpu) -> Result<Mesh<Corner>> {
        Mesh::indexed(gpu, &self.vertices, &self.indices)
    }
}

/// A disc of radius 1 on the ground.
pub fn disc() -> Shape {
    grid(16, 1, |around, out| [ring(around) * out, Vec3::Y])
}

/// A sphere of radius 1.
pub fn sphere() -> Shape {
    grid(40, 20, |around, down| [ring(around) * (down * PI).sin() + Vec3::Y * (down * PI).cos(); 2])
}

/// An open cylinder of radius 1, from y = 0 to 1.
pub fn rod() -> Shape {
    grid(6, 1, |around, up| [ring(around) + Vec3::Y * up, ring(around)])
}

/// A hoop of radius 1 that lies flat.
pub fn hoop(thickness: f32) -> Shape {
    tube(96, 8, thickness, Vec3::Y, ring)
}

/// An upright (2, 3) torus knot.
pub fn knot() -> Shape {
    tube(200, 20, 0.2, Vec3::Z, |along| {
        let turn = 2.0 * TAU * along;
        let twist = 3.0 * TAU * along;
        let radius = 0.75 + 0.33 * twist.cos();
        vec3(radius * turn.sin(), radius * turn.cos(), 0.4 * twist.sin())
    })
}

/// The point on the unit circle in the ground plane, at an angle given in whole turns.
pub fn ring(turns: f32) -> Vec3 {
    vec3((turns * TAU).sin(), 0.0, (turns * TAU).cos())
}

/// A tube around a closed curve. The curve's tangent must never be parallel to `axis`.
fn tube(segments: u32, sides: u32, radius: f32, axis: Vec3, curve: impl Fn(f32) -> Vec3) -> Shape {
    grid(segments, sides, |along, around| {
        let tangent = (curve(along + 1e-3) - curve(along - 1e-3)).normalize();
        let side = tangent.cross(axis).normalize();
        let normal = side * (around * TAU).cos() + tangent.cross(side) * (around * TAU).sin();
        [curve(along) + radius * normal, normal]
    })
}

/// Triangulates a parametric surface. `vertex` returns the position and the normal for two parameters.
fn grid(columns: u32, rows: u32, vertex: impl Fn(f32, f32) -> [Vec3; 2]) -> Shape {
    let cells = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let stride = columns + 1;
    let vertices = cells(stride, rows + 1).map(|(x, y)| vertex(x as f32 / columns as f32, y as f32 / rows as f32));
    let quad = [0, 1, stride, 1, stride + 1, stride];
    let indices = cells(columns, rows).flat_map(|(x, y)| quad.map(|corner| y * stride + x + corner));
    Shape {
        vertices: vertices.map(|[position, normal]| Corner { position, normal }).collect(),
        indices: indices.collect(),
    }
}
