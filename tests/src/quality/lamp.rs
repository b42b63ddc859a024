//! The dark ring and the pale tail that a filter may give a bright lamp.
//!
//! Both are measured only where the true picture is plain for some pixels around, but for the lamp. Aliasing and blur
//! cannot take a pixel there outside the range of its surroundings, so whatever does is the filter's own doing.

use uniformly::glam::{UVec2, Vec3, uvec2};

use super::{Picture, Regions};

/// How far a pixel's surroundings reach. A bilinear enlargement by 2 spreads a sample no further.
const REACH: u32 = 3;
/// Surroundings are plain if no channel varies by more than this in sRGB.
const PLAIN: f32 = 8.0 / 255.0;

/// A pixel, and the range of the true colours around it, in sRGB.
struct PlainPixel {
    place: UVec2,
    darkest: Vec3,
    brightest: Vec3,
}

/// The pixels of one frame in which a ring or a tail would show.
pub struct LampSurroundings {
    beside: Vec<PlainPixel>,
    behind: Vec<PlainPixel>,
}

impl LampSurroundings {
    /// Finds them in a frame's true picture.
    pub fn new(reference: &Picture, regions: &Regions) -> Self {
        let size = reference.size;
        let index = |place: UVec2| (place.y * size.x + place.x) as usize;
        let is_lamp = |place: &UVec2| regions.lamp.0[index(*place)];
        let around = |place: UVec2| places(place.saturating_sub(UVec2::splat(REACH)), (place + REACH + 1).min(size));
        let mut is_beside = vec![false; reference.texels.len()];
        for place in places(UVec2::ZERO, size).filter(is_lamp).flat_map(around) {
            is_beside[index(place)] = true;
        }

        let if_plain = |place| {
            let colors = || around(place).filter(|near| !is_lamp(near)).map(|near| reference.shown_at(near));
            let [darkest, brightest] = [colors().reduce(Vec3::min)?, colors().reduce(Vec3::max)?];
            ((brightest - darkest).max_element() <= PLAIN).then_some(PlainPixel { place, darkest, brightest })
        };
        let plain_within = |holds: &dyn Fn(usize) -> bool| {
            places(UVec2::ZERO, size).filter(|&place| holds(index(place))).filter_map(if_plain).collect()
        };
        Self {
            beside: plain_within(&|at| is_beside[at]),
            behind: plain_within(&|at| regions.lamp_trail.0[at] && !is_beside[at]),
        }
    }

    /// The most levels of 255 by which a channel beside the lamp is too dark. `None` if nothing there is plain.
    pub fn ring(&self, picture: &Picture) -> Option<f64> {
        most_levels(self.beside.iter().map(|pixel| pixel.darkest - picture.shown_at(pixel.place)))
    }

    /// The most levels by which a channel is too bright where the lamp has been. `None` if nothing there is plain.
    pub fn tail(&self, picture: &Picture) -> Option<f64> {
        most_levels(self.behind.iter().map(|pixel| picture.shown_at(pixel.place) - pixel.brightest))
    }
}

fn places(first: UVec2, end: UVec2) -> impl Iterator<Item = UVec2> {
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| uvec2(x, y)))
}

fn most_levels(excesses: impl Iterator<Item = Vec3>) -> Option<f64> {
    excesses.map(|excess| 255.0 * f64::from(excess.max_element().max(0.0))).reduce(f64::max)
}
