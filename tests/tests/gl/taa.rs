//! `Taa`, on a flat picture that a camera slides over.

use uniformly::{
    Convention, Epoch, Format, Frame, FrameHistory, Gl, Taa, Target, Texture,
    glam::{Mat4, UVec2, Vec2, Vec4, uvec2, vec2},
    prelude::*,
};
use uniformly_tests::*;

const SIZE: UVec2 = uvec2(32, 24);

struct Rig {
    taa: Taa,
    history: FrameHistory,
    epoch: Epoch,
    id: u64,
}

impl Rig {
    fn new() -> Self {
        Self { taa: Taa::default(), history: FrameHistory::new(Convention::OPENGL), epoch: Epoch::new(), id: 0 }
    }

    /// The next frame of `picture`, seen with its point `camera` at the bottom left corner.
    fn frame(&mut self, gl: &mut Gl, camera: Vec2, picture: impl Fn(Vec2) -> f32) -> Frame {
        self.id += 1;
        let view = Mat4::from_translation((-2.0 * camera / SIZE.as_vec2()).extend(0.0));
        self.history.capture(self.id, view, SIZE, self.epoch);
        let jitter = self.taa.jitter(self.id);
        let texels: Vec<_> = centres().map(|centre| Vec4::splat(picture(centre + camera - jitter))).collect();
        let color = Texture::new(gl, SIZE, Format::Rgba32F, bytemuck::cast_slice(&texels)).unwrap();
        let depth =
            Texture::new(gl, SIZE, Format::Depth32F, bytemuck::cast_slice(&vec![0.5f32; texels.len()])).unwrap();
        Frame::new(&self.history, jitter, color.sampler(), depth.sampler())
    }

    fn show(&mut self, gl: &mut Gl, camera: Vec2, picture: impl Fn(Vec2) -> f32) -> Vec<Vec4> {
        let frame = self.frame(gl, camera, picture);
        apply(gl, &mut self.taa, &frame)
    }
}

fn centres() -> impl Iterator<Item = Vec2> {
    (0..SIZE.element_product()).map(|index| uvec2(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5)
}

fn apply(gl: &mut Gl, taa: &mut Taa, frame: &Frame) -> Vec<Vec4> {
    let output = Target::new(gl, SIZE, Format::Rgba32F).unwrap();
    taa.apply(gl, frame, &output).unwrap();
    output.read(gl).unwrap()
}

fn stripes(at: Vec2) -> f32 {
    f32::from((at.x * 0.3 + at.y).rem_euclid(12.0) < 6.0)
}

/// The mean squared error against 64 samples a pixel.
fn error(picture: impl IntoIterator<Item = f32>, camera: Vec2) -> f32 {
    let offset = |index: u32| (uvec2(index % 8, index / 8).as_vec2() - 3.5) / 8.0;
    let reference =
        centres().map(|centre| (0..64).map(|index| stripes(centre + camera + offset(index))).sum::<f32>() / 64.0);
    reference.zip(picture).map(|(a, b)| (a - b).powi(2)).sum::<f32>() / SIZE.element_product() as f32
}

#[test]
fn edges_come_closer_to_supersampling_still_and_in_a_pan() {
    on_each_api(|gl| {
        for (speed, gain) in [(Vec2::ZERO, 10.0), (vec2(1.0, -1.0), 2.0)] {
            let (mut rig, camera) = (Rig::new(), speed * 31.0);
            let last = (0..32).map(|frame| rig.show(gl, speed * frame as f32, stripes)).last().unwrap();
            let (smooth, aliased) = (
                error(last.iter().map(|texel| texel.x), camera),
                error(centres().map(|at| stripes(at + camera)), camera),
            );
            assert!(smooth * gain < aliased, "{smooth} against {aliased} at {speed}");
        }
    });
}

#[test]
fn a_bad_pixel_never_spreads() {
    on_each_api(|gl| {
        for bad in [f32::NAN, f32::INFINITY] {
            let mut rig = Rig::new();
            for frame in 0..4 {
                let shown =
                    rig.show(
                        gl,
                        Vec2::ZERO,
                        |at| if frame == 1 && at.distance(vec2(9.5, 9.5)) < 0.7 { bad } else { 0.25 },
                    );
                assert_same_picture("bad-pixel", SIZE, &shown, &vec![Vec4::splat(0.25); shown.len()], 1e-3);
            }
        }
    });
}

#[test]
fn history_is_kept_only_from_the_frame_before_of_the_same_history() {
    let breaks: [fn(&mut Rig); 5] = [
        |rig| rig.id += 1,
        |rig| rig.epoch = Epoch::new(),
        |rig| rig.history.invalidate(),
        |rig| {
            rig.id += 1;
            rig.history.capture(rig.id, Mat4::IDENTITY, SIZE, rig.epoch);
        },
        |rig| {
            rig.history = FrameHistory::new(Convention::OPENGL);
            rig.history.capture(rig.id, Mat4::IDENTITY, SIZE, rig.epoch);
        },
    ];
    on_each_api(|gl| {
        for break_off in breaks {
            let mut rig = Rig::new();
            (0..3).for_each(|_| drop(rig.show(gl, Vec2::ZERO, stripes)));
            break_off(&mut rig);
            let frame = rig.frame(gl, Vec2::ZERO, stripes);
            assert_eq!(apply(gl, &mut rig.taa, &frame), apply(gl, &mut Taa::default(), &frame));
        }
    });
}

#[test]
fn applied_twice_to_one_frame_it_does_not_advance_twice() {
    on_each_api(|gl| {
        let (mut rig, mut once) = (Rig::new(), Taa::default());
        for _ in 0..4 {
            let frame = rig.frame(gl, Vec2::ZERO, stripes);
            apply(gl, &mut rig.taa, &frame);
            assert_eq!(apply(gl, &mut rig.taa, &frame), apply(gl, &mut once, &frame));
        }
    });
}

#[test]
fn wrong_sizes_and_settings_are_named() {
    on_each_api(|gl| {
        let mut rig = Rig::new();
        let mut frame = rig.frame(gl, Vec2::ZERO, stripes);
        let output = Target::new(gl, SIZE, Format::Rgba8).unwrap();
        rig.taa.set_feedback(1.5);
        assert_says(rig.taa.apply(gl, &frame, &output).unwrap_err(), &["feedback`", "1.5"]);
        rig.taa.feedback = 0.9;
        rig.taa.apply(gl, &frame, &output).unwrap();
        frame.depth = solid(gl, [0; 4]);
        assert_says(rig.taa.apply(gl, &frame, &output).unwrap_err(), &["`depth` is 1x1", "32x24"]);
    });
}
