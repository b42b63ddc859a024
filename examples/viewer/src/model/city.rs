//! A city of boxes, which has far more objects than the CPU could cull and draw in each frame.

use uniformly::glam::{Vec3, vec3};

use super::*;

/// The side of the plot on which each building stands.
const PLOT: f32 = 3.0;
/// A street follows each block of this many plots.
const BLOCK: usize = 4;
const WALLS: [Vec3; 4] = [vec3(0.6, 0.55, 0.46), vec3(0.42, 0.17, 0.1), vec3(0.7, 0.7, 0.68), vec3(0.14, 0.22, 0.3)];

impl Model {
    /// Makes a square city of this many buildings, with a crowd for each colour of wall.
    pub fn city(buildings: usize) -> Self {
        let focus = Bounds { center: Vec3::Y * 6.0, half_size: Vec3::splat(20.0) };
        let mut model = Self { meshes: vec![cube()], focus: Some(focus), ..Self::default() };
        for color in WALLS {
            let part = Part { material: model.add_material(color, 0.0, 0.6), mesh: 0 };
            model.crowds.push(Crowd { part, boxes: Vec::new(), allows_compute: true });
        }

        let side = buildings.isqrt() + 1;
        let offset = |plot: usize| (plot + plot / BLOCK) as f32 * PLOT;
        let radius = 0.5 * offset(side);
        let mut random = fastrand::Rng::with_seed(1);
        for building in 0..buildings {
            // Most buildings are low, and a few are towers.
            let height = 1.5 + 2.5 * random.f32() + 14.0 * random.f32().powi(24);
            let half_size = vec3(0.9 + 0.4 * random.f32(), 0.5 * height, 0.9 + 0.4 * random.f32());
            let center = vec3(offset(building % side) - radius, half_size.y, offset(building / side) - radius);
            model.crowds[random.usize(..WALLS.len())].boxes.push(Bounds { center, half_size });
        }

        let ground = model.add_material(Vec3::splat(0.12), 0.0, 0.9);
        model.add(None, 0, ground, Vec3::NEG_Y, vec3(radius + PLOT, 1.0, radius + PLOT));
        model
    }
}
