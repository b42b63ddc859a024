//! The viewer's own scene: an armillary sphere among samples of materials, in a ring of columns.

use std::f32::consts::{FRAC_PI_2, TAU};

use image::{Rgba, RgbaImage};
use uniformly::{
    Sampling, Wrap,
    glam::{Affine2, Quat, Vec2, Vec3, vec3},
};

use super::*;

const SPHERE: usize = 0;
const CYLINDER: usize = 1;
const RING: usize = 2;
const LOOP_SECONDS: f32 = 24.0;

impl Model {
    pub fn showroom() -> Self {
        let mut model = Self {
            meshes: vec![sphere(), cylinder(), ring(0.045)],
            images: vec![tiles()],
            animations: vec![Animation { name: "Orbits".into(), channels: Vec::new() }],
            focus: Some(Bounds { center: vec3(0.0, 1.05, 0.0), half_size: Vec3::splat(1.95) }),
            ..Self::default()
        };
        let stone = model.add_material(vec3(0.62, 0.57, 0.5), 0.0, 0.7);
        model.add_court(stone);
        model.add_samples(stone);
        model.add_armillary(stone);
        model
    }

    /// Adds the tiled floor and the ring of columns.
    fn add_court(&mut self, stone: usize) {
        let floor = self.add_material(Vec3::ONE, 0.0, 0.45);
        let placement = Placement { transform: Affine2::from_scale(Vec2::splat(7.0)), second_set: false };
        self.materials[floor].maps[0] =
            Some(Map { image: 0, sampling: Sampling::TRILINEAR.wrap(Wrap::Repeat), placement });
        self.add(None, CYLINDER, floor, vec3(0.0, -0.3, 0.0), vec3(13.0, 0.3, 13.0));
        for column in 0..20 {
            let foot = on_circle(column as f32 / 20.0, 12.0);
            for (height, radius, length) in [(0.0, 0.48, 0.2), (0.2, 0.32, 3.0), (3.2, 0.48, 0.2)] {
                self.add(None, CYLINDER, stone, foot.with_y(height), vec3(radius, length, radius));
            }
            self.add(None, SPHERE, stone, foot.with_y(3.7), Vec3::splat(0.32));
        }
    }

    /// Adds a ring of spheres that are metal and painted by turns, each rougher than the last.
    fn add_samples(&mut self, stone: usize) {
        let metals = [vec3(0.95, 0.93, 0.88), vec3(0.95, 0.64, 0.54), vec3(1.0, 0.77, 0.34)];
        let paints = [vec3(0.6, 0.03, 0.02), vec3(0.02, 0.16, 0.5), vec3(0.02, 0.35, 0.25)];
        for sample in 0..12 {
            let (color, metallic) = if sample % 2 == 0 { (metals, 1.0) } else { (paints, 0.0) };
            let material = self.add_material(color[sample / 2 % 3], metallic, 0.06 + 0.045 * sample as f32);
            let foot = on_circle(sample as f32 / 12.0 + 0.045, 3.4);
            self.add(None, CYLINDER, stone, foot, vec3(0.34, 0.1, 0.34));
            self.add(None, SPHERE, material, foot.with_y(0.5), Vec3::splat(0.42));
        }
    }

    fn add_armillary(&mut self, stone: usize) {
        let brass = self.add_material(vec3(0.93, 0.68, 0.3), 1.0, 0.25);
        let blue = self.add_material(vec3(0.05, 0.3, 0.7), 0.0, 0.2);
        let lamp = self.add_material(Vec3::ZERO, 0.0, 1.0);
        let glass = self.add_material(vec3(0.5, 0.8, 1.0), 1.0, 0.05);
        self.materials[lamp].factors.emission = vec3(24.0, 10.0, 2.5);
        self.materials[glass].factors.base_color.w = 0.25;
        self.materials[glass].is_blended = true;

        self.add(None, CYLINDER, stone, Vec3::ZERO, vec3(1.5, 0.15, 1.5));
        self.add(None, CYLINDER, stone, Vec3::ZERO, vec3(1.0, 0.3, 1.0));
        self.add(None, CYLINDER, brass, Vec3::ZERO, vec3(0.12, 0.52, 0.12));
        let centre = vec3(0.0, 2.0, 0.0);
        self.add(None, SPHERE, lamp, centre, Vec3::splat(0.24));
        self.add(None, SPHERE, glass, centre, Vec3::splat(0.55));

        // Each ring turns inside the one before, and the last carries a planet.
        let mut ring = self.add(None, RING, brass, centre, Vec3::splat(1.45));
        self.spin(ring, Vec3::Y, Quat::from_rotation_x(FRAC_PI_2), 1);
        for (axis, start, turns) in [(Vec3::X, 1.1, 2), (Vec3::Z, 0.9, 3)] {
            ring = self.add(Some(ring), RING, brass, Vec3::ZERO, Vec3::splat(0.83));
            self.spin(ring, axis, Quat::from_axis_angle(axis, start), turns);
        }
        let arm = self.add_group(Some(ring), Quat::IDENTITY);
        self.spin(arm, Vec3::Y, Quat::IDENTITY, 12);
        self.add(Some(arm), SPHERE, blue, Vec3::X, Vec3::splat(0.15));
    }

    /// Animates a node to turn around `axis`, `turns` times in each loop of the animation.
    fn spin(&mut self, node: usize, axis: Vec3, start: Quat, turns: u32) {
        // A keyframe at each quarter turn keeps the interpolation going the right way round.
        let fractions = (0..=4 * turns).map(|key| key as f32 / (4 * turns) as f32);
        let rotation_at = |fraction| Quat::from_axis_angle(axis, fraction * TAU * turns as f32) * start;
        self.animations[0].channels.push(Channel {
            node,
            property: Property::Rotation,
            interpolation: Interpolation::Linear,
            times: fractions.clone().map(|fraction| fraction * LOOP_SECONDS).collect(),
            values: fractions.map(|fraction| Vec4::from(rotation_at(fraction))).collect(),
        });
    }
}

/// The point that lies this fraction of the way round a circle on the ground.
fn on_circle(fraction: f32, radius: f32) -> Vec3 {
    Quat::from_rotation_y(TAU * fraction) * Vec3::Z * radius
}

fn tiles() -> RgbaImage {
    RgbaImage::from_fn(256, 256, |x, y| {
        let is_grout = x % 128 < 2 || y % 128 < 2;
        if is_grout {
            Rgba([70, 68, 66, 255])
        } else if x / 128 == y / 128 {
            Rgba([176, 163, 143, 255])
        } else {
            Rgba([132, 122, 110, 255])
        }
    })
}
