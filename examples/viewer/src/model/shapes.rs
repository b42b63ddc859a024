//! The meshes of the viewer's own scenes.

use std::f32::consts::{PI, TAU};

use uniformly::glam::{Vec2, Vec3, vec2, vec3};

use super::{Geometry, Vertex};

const SEGMENTS: u32 = 48;

/// A cube from -1 to 1. It has no normals, so its faces are flat.
pub fn cube() -> Geometry {
    // The bits of a corner's index are its x, y and z.
    let corner = |index: u32| Vec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Geometry {
        vertices: (0..8).map(|index| Vertex::at(corner(index))).collect(),
        indices: faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect(),
    }
}

/// A sphere of radius 1.
pub fn sphere() -> Geometry {
    lathe((0..=24).map(|step| Vec2::from_angle(PI * (step as f32 / 24.0 - 0.5))).map(|point| (point, point)))
}

/// A torus of radius 1.
pub fn ring(thickness: f32) -> Geometry {
    let around = (0..=12).map(|step| Vec2::from_angle(TAU * step as f32 / 12.0));
    lathe(around.map(|normal| (Vec2::X + thickness * normal, normal)))
}

/// A closed cylinder of radius 1, from height 0 to 1.
pub fn cylinder() -> Geometry {
    let corners = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(1.0, 1.0), vec2(0.0, 1.0)];
    let sides = corners.windows(2).flat_map(|ends| ends.iter().map(|&end| (end, (ends[0] - ends[1]).perp())));
    lathe(sides)
}

/// Revolves a profile around the y axis. The profile runs anticlockwise, and has a point and a normal at each step,
/// both as (distance from the axis, height). Texture coordinates are projected from above.
fn lathe(profile: impl Iterator<Item = (Vec2, Vec2)>) -> Geometry {
    let mut geometry = Geometry::default();
    for (row, (point, normal)) in (0..).zip(profile) {
        for segment in 0..SEGMENTS {
            let (sin, cos) = (TAU * segment as f32 / SEGMENTS as f32).sin_cos();
            let revolve = |flat: Vec2| vec3(flat.x * sin, flat.y, flat.x * cos);
            let position = revolve(point);
            let uvs = [position.x, position.z, 0.0, 0.0];
            geometry.vertices.push(Vertex { normal: revolve(normal).into(), uvs, ..Vertex::at(position) });
            if row > 0 {
                let [a, b] = [segment, (segment + 1) % SEGMENTS].map(|column| (row - 1) * SEGMENTS + column);
                geometry.indices.extend([a, b, b + SEGMENTS, a, b + SEGMENTS, a + SEGMENTS]);
            }
        }
    }
    geometry
}
