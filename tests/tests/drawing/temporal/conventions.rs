//! Reprojection under every depth convention, through the includes and through the filters.

use uniformly::{
    Epoch, Format, Frame, FrameHistory, Gpu, Reprojection, Target, Uniforms, Values,
    glam::{DMat4, DVec3, DVec4, UVec2, Vec2, Vec4, dvec2, dvec3, dvec4, vec4},
    jitter, jittered,
};
use uniformly_tests::{
    cameras::{LENSES, Lens},
    quality::{Picture, psnr},
    *,
};

use super::{ANTIALIASING, rig::*};

const SQUARE: UVec2 = UVec2::splat(32);

/// A camera in front of a slanted wall, or under a sky. Everything about it is worked out on the CPU.
struct Viewer<'a> {
    lens: &'a Lens,
    sees_sky: bool,
    /// How far it moves and turns in a frame.
    speed: f64,
    history: FrameHistory,
    epoch: Epoch,
}

impl<'a> Viewer<'a> {
    fn new(lens: &'a Lens, sees_sky: bool, speed: f64) -> Self {
        Self { lens, sees_sky, speed, history: FrameHistory::new(lens.convention), epoch: Epoch::new() }
    }

    fn view(&self, id: u64) -> DMat4 {
        let time = self.speed * id as f64;
        let travel = if self.sees_sky { DVec3::ZERO } else { dvec3(0.05, 0.03, 0.04) * time };
        DMat4::from_rotation_y(0.012 * time) * DMat4::from_rotation_x(0.009 * time) * DMat4::from_translation(travel)
    }

    fn camera(&self, id: u64, jitter: Vec2) -> DMat4 {
        jittered((self.lens.projection)(), jitter, SQUARE).as_dmat4() * self.view(id)
    }

    /// The point seen at a place in the picture, and its value in the depth buffer. A sky's point may be at infinity.
    fn look(&self, inverse_camera: DMat4, place: Vec2) -> (DVec4, f32) {
        let convention = self.lens.convention;
        let up = if convention.y_down { -1.0 } else { 1.0 };
        let ndc = (2.0 * place / SQUARE.as_vec2() - 1.0).as_dvec2() * dvec2(1.0, up);
        let z = |depth: f64| if convention.zero_to_one { depth } else { 2.0 * depth - 1.0 };
        let point = |depth: f64| inverse_camera * dvec4(ndc.x, ndc.y, z(depth), 1.0);
        let [at_0, at_1] = [0.0, 1.0].map(|depth| point(depth).dot(dvec4(0.2, 0.1, 1.0, 3.0)));
        let depth = if self.sees_sky { f64::from(!convention.reversed) } else { at_0 / (at_0 - at_1) };
        (point(depth), depth as f32)
    }

    fn color(&self, point: DVec4) -> Vec4 {
        let at = if self.sees_sky { 3.0 * point.truncate().normalize() } else { point.truncate() / point.w };
        Vec4::splat(if (at.x * 4.0 + 1.2 * at.y).sin() * (11.0 * at.y + 7.0 * at.x).sin() > 0.0 { 0.7 } else { 0.1 })
    }

    fn frame(&mut self, gl: &mut Gpu, id: u64) -> Frame {
        self.history.capture(id, self.camera(id, Vec2::ZERO), SQUARE, self.epoch);
        let jitter = jitter(id, 32);
        let inverse = self.camera(id, jitter).inverse();
        let seen = Picture::from_fn(SQUARE, |pixel| {
            let (point, depth) = self.look(inverse, pixel.as_vec2() + 0.5);
            self.color(point).with_w(depth)
        });
        let color = floats(gl, SQUARE, |at| seen.at(at.as_uvec2()).with_w(1.0));
        Frame::new(&self.history, jitter, color, depths(gl, SQUARE, |at| seen.at(at.as_uvec2()).w))
    }

    /// Where in the picture a point is, in pixels.
    fn place(&self, id: u64, point: DVec4) -> Vec2 {
        let clip = self.camera(id, Vec2::ZERO) * point;
        let up = if self.lens.convention.y_down { -1.0 } else { 1.0 };
        (dvec2(clip.x, up * clip.y) / clip.w + 1.0).as_vec2() * SQUARE.as_vec2() / 2.0
    }
}

#[derive(Uniforms)]
struct Probe {
    #[uniform(flatten)]
    frame: Reprojection,
}

/// (motion in pixels, view depth, previous view depth)
fn probe(gl: &mut Gpu, frame: &Frame) -> Picture {
    let declarations = "#include <uniformly/reproject.glsl>\n#define PIXEL ivec2(gl_FragCoord.xy)";
    let expression = "vec4(motion_at(PIXEL) * vec2(frame_size()), view_depths(sample_uv(PIXEL), depth_at(PIXEL)))";
    let mut probe = shader(Probe { frame: Reprojection::new(frame, true) }, declarations, expression);
    Picture { size: SQUARE, texels: try_pixels(gl, &mut probe, SQUARE).unwrap() }
}

/// An orthographic camera has no sky that turns.
fn subjects() -> impl Iterator<Item = (&'static Lens, bool)> {
    let skies = LENSES.iter().filter(|lens| !lens.name.starts_with("orthographic"));
    LENSES.iter().map(|lens| (lens, false)).chain(skies.map(|lens| (lens, true)))
}

#[test]
fn motion_and_linear_depth_are_right_under_every_convention() {
    on_each_api(|gl| {
        for (lens, sees_sky) in subjects() {
            let mut viewer = Viewer::new(lens, sees_sky, 3.0);
            viewer.frame(gl, 1);
            let mut frame = viewer.frame(gl, 2);
            if sees_sky {
                // Nothing draws a sky's vectors, so they hold whatever the target was cleared to.
                frame = frame.motion(floats(gl, SQUARE, |_| Vec4::splat(0.3)));
            }
            let inverse = viewer.camera(2, frame.jitter).inverse();
            let expected = Picture::from_fn(SQUARE, |pixel| {
                let (point, _) = viewer.look(inverse, pixel.as_vec2() + 0.5);
                let motion = viewer.place(2, point) - viewer.place(1, point);
                let [now, before] = [2, 1].map(|id| (-(viewer.view(id) * point).z / point.w) as f32);
                vec4(motion.x, motion.y, now, before)
            });
            let compared = if sees_sky { |texel: &Vec4| texel.with_z(0.0).with_w(0.0) } else { |texel: &Vec4| *texel };
            let [found, expected] =
                [probe(gl, &frame), expected].map(|p| Vec::from_iter(p.texels.iter().map(compared)));
            assert_same_picture(lens.name, SQUARE, &found, &expected, 2e-3);
        }
    });
}

#[test]
fn a_still_camera_with_jitter_has_no_motion_from_its_first_frame() {
    on_each_api(|gl| {
        for (lens, sees_sky) in subjects() {
            let mut viewer = Viewer::new(lens, sees_sky, 0.0);
            for id in 0..2 {
                let frame = viewer.frame(gl, id);
                let fastest = probe(gl, &frame).texels.iter().map(|t| t.x.hypot(t.y)).fold(0.0, f32::max);
                assert!(fastest < 0.001, "{fastest} px with {}", lens.name);
            }
        }
    });
}

#[test]
fn the_motion_include_agrees_with_the_cameras() {
    on_each_api(|gl| {
        for lens in &LENSES {
            let viewer = Viewer::new(lens, false, 3.0);
            let point = dvec4(0.4, -0.3, -3.0, 1.0);
            let [before, now] = [1, 2].map(|id| (viewer.camera(id, Vec2::ZERO) * point).as_vec4());
            let values = Values::new().with("now", now).with("before", before).with("down", lens.convention.y_down);
            let declarations = "#include <uniformly/motion.glsl>\nuniform vec4 now, before; uniform bool down;";
            let expression = "vec4(32.0 * motion_vector(now, before, Convention(false, false, down)), \
                              jitter_position(now, vec2(0.25, -0.5), vec2(32.0)).xy)";
            let motion = viewer.place(2, point) - viewer.place(1, point);
            let moved = (viewer.camera(2, Vec2::new(0.25, -0.5)) * point).as_vec4();
            let found = pixel(gl, &mut shader(values, declarations, expression));
            assert!(found.abs_diff_eq(vec4(motion.x, motion.y, moved.x, moved.y), 1e-4), "{}: {found}", lens.name);
        }
    });
}

#[test]
fn the_filters_follow_a_wall_and_a_sky_under_every_convention() {
    const FRAMES: u64 = 12;
    on_each_api(|gl| {
        let mut filters = ANTIALIASING.map(|filter| (filter, (filter.new)()));
        for (lens, sees_sky) in subjects() {
            let mut viewer = Viewer::new(lens, sees_sky, 1.0);
            let frames: Vec<_> = (0..=FRAMES).map(|id| viewer.frame(gl, id)).collect();
            let inverse = viewer.camera(FRAMES, Vec2::ZERO).inverse();
            let fine =
                Picture::from_fn(SQUARE * 4, |at| viewer.color(viewer.look(inverse, (at.as_vec2() + 0.5) / 4.0).0));
            for (filter, apply) in &mut filters {
                let size = SQUARE * filter.ratio;
                let side = 4 / filter.ratio;
                let within = |at: UVec2, index: u32| fine.at(at * side + UVec2::new(index % side, index / side));
                let mean = |at| (0..side * side).map(|index| within(at, index)).sum::<Vec4>() / (side * side) as f32;
                let truth = Picture::from_fn(size, mean);
                let output = Target::new(gl, size, Format::Rgba32F).unwrap();
                let mut score = |frames: &[Frame]| {
                    for frame in frames.iter() {
                        apply(gl, frame, &output).unwrap();
                    }
                    psnr([Picture::read(gl, &output).error(&truth)])
                };
                let gain = -score(&frames[FRAMES as usize..]) + score(&frames);
                assert!(gain > 1.0, "{} gains {gain} dB with {}, sky {sees_sky}", filter.name, lens.name);
            }
        }
    });
}
