//! Wires half a pixel wide, and how much of their light a picture keeps along their length.

use std::array::from_fn;

use uniformly::{
    Uniforms,
    glam::{Mat4, UVec2, Vec2, Vec3, vec2},
};

use super::Picture;

/// The wires' angles from the horizontal, in degrees.
const ANGLES: [f32; 6] = [3.0, 20.0, 45.0, 70.0, 87.0, 90.0];
/// How far the wires are from the camera.
const DISTANCE: f32 = 10.0;

// These are in pixels.
const WIDTH: f32 = 0.5;
const LENGTH: f32 = 34.0;
const SPACING: f32 = 42.0;
/// A filter may round off this much of each end without breaking the wire.
const END: f32 = 4.0;
/// How far to each side of a wire its light is gathered, so that blur alone loses none of it.
const REACH: i32 = 3;

#[derive(Uniforms, Clone, Copy, Default)]
struct Wire {
    from: Vec3,
    to: Vec3,
    is_bright: bool,
}

/// What [`Scene::Wires`](super::Scene::Wires) shows.
#[derive(Uniforms, Clone, Copy, Default)]
pub(super) struct Wires {
    each: [Wire; 2 * ANGLES.len()],
    radius: f32,
}

/// A short row or column of pixels that crosses a wire, and starts on the sky.
pub struct CrossSection {
    /// Whether the wire is brighter than the sky behind it.
    pub is_bright: bool,
    pixels: Vec<UVec2>,
}

impl Wires {
    /// `pixels_a_unit` is the length in pixels of a unit that lies a unit in front of the camera.
    pub fn new(pixels_a_unit: f32) -> Self {
        let pixel = DISTANCE / pixels_a_unit;
        let each = from_fn(|index| {
            let centre = SPACING * vec2((index % 3) as f32 - 1.0, (index / 3) as f32 - 1.5);
            let half = LENGTH / 2.0 * Vec2::from_angle(ANGLES[index % ANGLES.len()].to_radians());
            let [from, to] = [centre - half, centre + half].map(|end| (pixel * end).extend(-DISTANCE));
            Wire { from, to, is_bright: centre.y < 0.0 }
        });
        Self { each, radius: pixel * WIDTH / 2.0 }
    }

    /// One for each pixel of each wire's length, as far as it is in the picture.
    pub fn cross_sections(&self, view_projection: Mat4, size: UVec2) -> Vec<CrossSection> {
        let project = |point| (0.5 + 0.5 * view_projection.project_point3(point).truncate()) * size.as_vec2();
        let mut sections = Vec::new();
        for wire in &self.each {
            let [from, to] = [wire.from, wire.to].map(project);
            let extent = (to - from).abs();
            let across = if extent.x > extent.y { Vec2::Y } else { Vec2::X };
            let step = (to - from) / extent.max_element();
            for steps in END as u32..(extent.max_element() - END) as u32 {
                let middle = from + steps as f32 * step;
                let places = (-REACH..=REACH).map(|offset| middle + offset as f32 * across);
                if places.clone().all(|place| place.cmpge(Vec2::ZERO).all() && place.cmplt(size.as_vec2()).all()) {
                    let pixels = places.map(|place| place.as_uvec2()).collect();
                    sections.push(CrossSection { is_bright: wire.is_bright, pixels });
                }
            }
        }
        sections
    }
}

impl CrossSection {
    /// The share of the wire's true contrast with the sky that a picture has here, in linear light. It is 0 in a gap.
    pub fn share(&self, picture: &Picture, reference: &Picture) -> f64 {
        let sky = reference.at(self.pixels[0]);
        let contrast = |picture: &Picture| -> f32 {
            self.pixels.iter().map(|&place| (picture.at(place) - sky).truncate().element_sum()).sum()
        };
        f64::from(contrast(picture) / contrast(reference)).max(0.0)
    }
}
