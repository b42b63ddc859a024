//! Surfaces of revolution around the y axis, for the viewer's own scene.

use std::f32::consts::{PI, TAU};

use uniformly::glam::{Vec2, vec2, vec3};

use super::{Geometry, Vertex};

const SEGMENTS: u32 = 48;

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
