//! The parts of a frame in which moving things make filters fail.

use std::{ops::RangeInclusive, rc::Rc};

use uniformly::glam::{IVec2, UVec2, Vec4, ivec2};

use super::Region;

/// How many frames long a trail is.
pub(super) const TRAIL: u64 = 6;

/// The channels of a frame's coverage.
const OBJECT: Vec4 = Vec4::X;
const SHADOW: Vec4 = Vec4::Y;
const LAMP: Vec4 = Vec4::Z;
const PARTICLES: Vec4 = Vec4::W;

/// Parts of a frame with a moving object.
pub struct Regions {
    /// The object, and what it covered in the last six frames.
    pub around_object: Region,
    /// The pixels on the object's edge, and one more to each side.
    pub outline: Region,
    /// What the object covered a frame ago, and no longer does.
    pub uncovered: Region,
    /// Where its shadow is now.
    pub shadow: Region,
    /// What its shadow has left in the last six frames.
    pub shadow_trail: Region,
    /// The lamp, and one pixel around it: all that its light falls on in the true picture.
    pub lamp: Region,
    /// The lamp, and two pixels around it.
    pub around_lamp: Region,
    /// What the lamp has left in the last six frames.
    pub lamp_trail: Region,
    /// Where particles are, or were in the last six frames. Only some generated scenes have any.
    pub particles: Region,
}

impl Regions {
    /// `frames` holds the coverage of this frame, and then that of each of the [`TRAIL`] before it.
    pub(super) fn new(size: UVec2, frames: &[Rc<[Vec4]>]) -> Self {
        let region = |holds: &dyn Fn(usize) -> bool| Region((0..frames[0].len()).map(holds).collect());
        let covered = |by: Vec4, ages: RangeInclusive<u64>, index: usize| {
            ages.into_iter().any(|age| frames[age as usize][index].dot(by) > 0.0)
        };
        let trail = |of, frames, clear_of| {
            region(&|index| covered(of, 1..=frames, index) && !covered(of + clear_of, 0..=0, index))
        };
        let is_near = |index: usize, reach: i32, holds: &dyn Fn(Vec4) -> bool| {
            let place = ivec2(index as i32 % size.x as i32, index as i32 / size.x as i32);
            let steps = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| ivec2(x, y)));
            let mut places = steps.map(|step| (place + step).clamp(IVec2::ZERO, size.as_ivec2() - 1));
            places.any(|near| holds(frames[0][(near.y * size.x as i32 + near.x) as usize]))
        };
        Self {
            around_object: region(&|index| covered(OBJECT, 0..=TRAIL, index)),
            outline: region(&|index| {
                is_near(index, 1, &|near| near.dot(OBJECT) > 0.0) && is_near(index, 1, &|near| near.dot(OBJECT) < 1.0)
            }),
            uncovered: trail(OBJECT, 1, Vec4::ZERO),
            shadow: region(&|index| covered(SHADOW, 0..=0, index)),
            shadow_trail: trail(SHADOW, TRAIL, OBJECT),
            lamp: region(&|index| is_near(index, 1, &|near| near.dot(LAMP) > 0.0)),
            around_lamp: region(&|index| is_near(index, 2, &|near| near.dot(LAMP) > 0.0)),
            lamp_trail: trail(LAMP, TRAIL, OBJECT),
            particles: region(&|index| covered(PARTICLES, 0..=TRAIL, index)),
        }
    }
}
