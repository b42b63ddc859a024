//! Boxes, and whether a camera can see one.

use uniformly::glam::{Mat3, Mat4, Vec3, Vec4};

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub center: Vec3,
    pub half: Vec3,
}

impl Bounds {
    pub fn around(points: impl Iterator<Item = Vec3>) -> Self {
        let ends = points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, most) = ends.unwrap_or_default();
        Self { center: least.midpoint(most), half: 0.5 * (most - least) }
    }

    pub fn corners(self) -> [Vec3; 2] {
        [self.center - self.half, self.center + self.half]
    }

    pub fn moved(self, matrix: Mat4) -> Self {
        let center = (matrix * self.center.extend(1.0)).truncate();
        Self { center, half: Mat3::from_mat4(matrix).abs() * self.half }
    }

    pub fn radius(self) -> f32 {
        self.half.length()
    }
}

/// The four sides of a view. No far plane cuts it off, and a sun's casters may lie before its near plane.
#[derive(Clone, Copy)]
pub struct Frustum([Vec4; 4]);

impl Frustum {
    pub const EVERYTHING: Self = Self([Vec4::W; 4]);

    pub fn of(view_projection: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| view_projection.row(row));
        Self([w + x, w - x, w + y, w - y])
    }

    pub fn touches(&self, Bounds { center, half }: Bounds) -> bool {
        self.0.iter().all(|side| side.dot(center.extend(1.0)) + side.truncate().abs().dot(half) >= 0.0)
    }
}
