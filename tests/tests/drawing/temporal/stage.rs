//! Frames of flat layers, written pixel by pixel, for the tests of `MotionBlur` and `Denoise`.

use uniformly::{
    Epoch, Format, Frame, FrameHistory, Gpu, Staged, Target, Technique, Texture,
    glam::{Mat4, UVec2, Vec2, Vec3, Vec4, vec3},
};
use uniformly_tests::{
    cameras::{LENSES, Lens},
    quality::Picture,
};

pub const SIZE: UVec2 = UVec2::splat(48);

/// What one pixel shows.
#[derive(Clone, Copy)]
pub struct Spot {
    pub color: Vec4,
    /// From the eye, along its axis.
    pub distance: f32,
    /// In pixels a frame.
    pub motion: Vec2,
    pub normal: Vec3,
    pub albedo: f32,
    pub mask: f32,
}

/// A point of a still, white wall that faces the camera.
pub fn wall(level: f32) -> Spot {
    let color = Vec3::splat(level).extend(1.0);
    Spot { color, distance: 8.0, motion: Vec2::ZERO, normal: Vec3::Z, albedo: 1.0, mask: 0.0 }
}

pub struct Stage {
    pub history: FrameHistory,
    pub view: Mat4,
    lens: &'static Lens,
    epoch: Epoch,
    id: u64,
}

impl Stage {
    pub fn new() -> Self {
        Self::through(&LENSES[0])
    }

    /// One frame has been captured, so the next has a history.
    pub fn through(lens: &'static Lens) -> Self {
        let mut history = FrameHistory::new(lens.convention);
        let epoch = Epoch::new();
        history.capture(0, (lens.projection)(), SIZE, epoch);
        Self { history, view: Mat4::IDENTITY, lens, epoch, id: 0 }
    }

    /// Captures and draws the next frame, with every input.
    pub fn frame(&mut self, gl: &mut Gpu, mut spot: impl FnMut(UVec2) -> Spot) -> Frame {
        self.id += 1;
        let projection = (self.lens.projection)();
        self.history.capture(self.id, projection * self.view, SIZE, self.epoch);
        let spots: Vec<_> = places().map(&mut spot).collect();
        let mut texture = |texel: &dyn Fn(&Spot) -> Vec4| {
            let texels: Vec<_> = spots.iter().map(texel).collect();
            Texture::new(gl, SIZE, Format::Rgba32F, bytemuck::cast_slice(&texels)).unwrap().sampler()
        };
        let depth = |spot: &Spot| {
            let z = projection.project_point3(vec3(0.0, 0.0, -spot.distance)).z;
            Vec4::splat(if self.lens.convention.zero_to_one { z } else { 0.5 + 0.5 * z })
        };
        Frame::new(&self.history, Vec2::ZERO, texture(&|spot| spot.color), texture(&depth))
            .motion(texture(&|spot| (spot.motion / SIZE.as_vec2()).extend(0.0).extend(0.0)))
            .normal(texture(&|spot| spot.normal.extend(0.0)))
            .albedo(texture(&|spot| Vec4::splat(spot.albedo)))
            .mask(texture(&|spot| Vec4::splat(spot.mask)))
    }
}

pub fn places() -> impl Iterator<Item = UVec2> {
    (0..SIZE.element_product()).map(|index| UVec2::new(index % SIZE.x, index / SIZE.x))
}

pub fn apply<T: Technique>(gl: &mut Gpu, filter: &mut Staged<T>, frame: &Frame) -> Picture {
    let output = Target::new(gl, SIZE, Format::Rgba32F).unwrap();
    filter.apply(gl, frame, &output).unwrap();
    Picture::read(gl, &output)
}

/// Asserts that the red channel is within `tolerance` of `expected` wherever that gives a value.
#[track_caller]
pub fn assert_red(picture: &Picture, tolerance: f32, expected: impl Fn(UVec2) -> Option<f32>) {
    for (place, expected) in places().filter_map(|place| Some((place, expected(place)?))) {
        let shown = picture.at(place).x;
        assert!((shown - expected).abs() <= tolerance, "{shown} at {place}, not {expected}");
    }
}
