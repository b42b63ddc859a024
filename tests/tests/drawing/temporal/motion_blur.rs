//! What only `MotionBlur` must do.

use std::ops::Range;

use uniformly::{
    Format, Gl, MotionBlur, Target,
    glam::{Mat4, UVec2, Vec2, Vec4, uvec2, vec2, vec3},
    prelude::*,
    temporal::MotionBlurSettings,
};
use uniformly_tests::{
    cameras::LENSES,
    quality::{Clip, EVENT, Exposure, Scene, Shot, Trial},
    *,
};

use super::stage::*;

/// A filter whose streaks are as long as the motion, up to 24 pixels.
fn wide_open() -> MotionBlur {
    MotionBlur::new(MotionBlurSettings { shutter_angle: 360.0, max_length: 0.5, ..Default::default() })
}

/// The share of an exposure in which a bar that moves by `length` covers the centre of a pixel.
fn coverage(bar: Range<u32>, length: f32, pixel: u32) -> f32 {
    let centre = pixel as f32 + 0.5;
    ((centre + length / 2.0).min(bar.end as f32) - (centre - length / 2.0).max(bar.start as f32)).max(0.0) / length
}

/// A white bar over columns 18 to 30, before black. Each has its own motion.
fn bar(front: Vec2, behind: Vec2) -> impl Fn(UVec2) -> Spot {
    move |at| match at.x {
        18..30 => Spot { distance: 4.0, motion: front, ..wall(1.0) },
        _ => Spot { motion: behind, ..wall(0.0) },
    }
}

#[test]
fn a_streak_is_the_motion_times_the_shutter_up_to_its_limit() {
    on_each_api(|gl| {
        let mut blur = wide_open();
        for (shutter_angle, speed, length) in [(360.0, 16.0, 16.0), (90.0, -16.0, 4.0), (180.0, 1e6, 24.0)] {
            blur.set_shutter_angle(shutter_angle);
            let frame = Stage::new().frame(gl, bar(speed * Vec2::X, speed * Vec2::X));
            assert_red(&apply(gl, &mut blur, &frame), 0.04, |at| Some(coverage(18..30, length, at.x)));
        }
    });
}

#[test]
fn what_is_still_or_has_no_history_or_no_exposure_is_copied_exactly() {
    on_each_api(|gl| {
        let moving = bar(vec2(9.0, 2.0), vec2(-5.0, 0.0));
        let mut stage = Stage::new();
        let mut blur = wide_open();
        let is_sharp = |at: UVec2| Some(moving(at).color.x);
        let frame = stage.frame(gl, bar(Vec2::ZERO, Vec2::ZERO));
        assert_red(&apply(gl, &mut blur, &frame), 0.0, is_sharp);
        stage.history.invalidate();
        let frame = stage.frame(gl, &moving);
        assert_red(&apply(gl, &mut blur, &frame), 0.0, is_sharp);
        blur.shutter_angle = 0.0;
        let frame = Stage::new().frame(gl, &moving);
        assert_red(&apply(gl, &mut blur, &frame), 0.0, is_sharp);
    });
}

#[test]
fn a_moving_object_blurs_over_what_is_behind_it_however_that_moves() {
    on_each_api(|gl| {
        for lens in &LENSES {
            for behind in [Vec2::ZERO, vec2(-20.0, 0.0), vec2(0.0, 20.0), vec2(22.0, 0.0)] {
                println!("{}, before {behind}", lens.name);
                let frame = Stage::through(lens).frame(gl, bar(vec2(12.0, 0.0), behind));
                assert_red(&apply(gl, &mut wide_open(), &frame), 0.07, |at| Some(coverage(18..30, 12.0, at.x)));
            }
        }
    });
}

#[test]
fn a_still_foreground_stays_sharp_and_out_of_its_moving_background() {
    on_each_api(|gl| {
        for lens in &LENSES {
            let scene = bar(Vec2::ZERO, vec2(19.0, 5.0));
            let frame = Stage::through(lens).frame(gl, &scene);
            assert_red(&apply(gl, &mut wide_open(), &frame), 0.01, |at| Some(scene(at).color.x));
        }
    });
}

#[test]
fn a_still_background_stays_sharp_beside_a_streak() {
    on_each_api(|gl| {
        let checker = |at: UVec2| ((at.x + at.y) % 2) as f32;
        let frame = Stage::new().frame(gl, |at| match at.y {
            20..28 => Spot { distance: 4.0, motion: vec2(20.0, 0.0), ..wall(0.5) },
            _ => wall(checker(at)),
        });
        let expected = |at: UVec2| Some(if (20..28).contains(&at.y) { 0.5 } else { checker(at) });
        assert_red(&apply(gl, &mut wide_open(), &frame), 1e-3, expected);
    });
}

#[test]
fn depth_alone_gives_the_cameras_blur() {
    on_each_api(|gl| {
        for lens in &LENSES {
            let mut stage = Stage::through(lens);
            let pixels_a_unit = (lens.projection)().project_point3(vec3(0.0, 1.0, -8.0)).y.abs() * SIZE.y as f32 / 2.0;
            stage.view = Mat4::from_translation(vec3(0.0, 10.0 / pixels_a_unit, 0.0));
            let mut frame = stage.frame(gl, |at| wall(f32::from((18..30).contains(&at.y))));
            frame.motion = None;
            assert_red(&apply(gl, &mut wide_open(), &frame), 0.04, |at| Some(coverage(18..30, 10.0, at.y)));
        }
    });
}

#[test]
fn a_bright_point_keeps_its_energy_and_alpha_blurs_with_it() {
    on_each_api(|gl| {
        let point = Vec4::new(1e5, 300.0, 0.0, 1.0);
        let motion = vec2(14.0, 6.0);
        let color = |at| if at == uvec2(24, 24) { point } else { Vec4::ZERO };
        let frame = Stage::new().frame(gl, |at| Spot { color: color(at), motion, ..wall(0.0) });
        let shown = apply(gl, &mut wide_open(), &frame).texels;
        assert!((shown.iter().sum::<Vec4>() - point).abs().cmple(0.02 * point).all());
        assert!(shown.iter().all(|texel| texel.w < 0.1));
    });
}

#[test]
fn a_bad_pixel_leaves_no_streak() {
    on_each_api(|gl| {
        for bad in [f32::NAN, f32::INFINITY] {
            let scene = bar(vec2(9.0, 3.0), vec2(-14.0, 0.0));
            let color = |at: UVec2| Vec4::splat(if at.y == 24 && at.x.is_multiple_of(9) { bad } else { 0.25 });
            let frame = Stage::new().frame(gl, |at| Spot { color: color(at), ..scene(at) });
            assert_red(&apply(gl, &mut wide_open(), &frame), 1e-5, |_| Some(0.25));
        }
    });
}

#[test]
fn a_setting_out_of_range_is_named() {
    on_each_api(|gl| {
        let frame = Stage::new().frame(gl, |_| wall(0.0));
        let mut blur = MotionBlur::default();
        let output = Target::new(gl, SIZE, Format::Rgba8).unwrap();
        blur.max_length = 1e9;
        assert_says(blur.apply(gl, &frame, &output).unwrap_err(), &["max_length`"]);
    });
}

#[test]
fn a_fast_pan_comes_close_to_a_true_shutter() {
    on(Gl::headless, |gl| {
        for (scene, least) in Scene::ALL.into_iter().zip([12.0, 8.0, 9.5]) {
            // A third of the benchmark's size, with the shutter open twice as long.
            let mut clip = Clip::new(scene, Shot::FastPan, uvec2(107, 60));
            let exposure = Exposure::new(gl, &mut clip, EVENT, 360.0, 96);
            let gain = Trial::gain(&[exposure.blur(gl, &mut clip, 8, true)]);
            println!("{scene:?}: {gain:.1} dB");
            assert!(gain > least, "{scene:?}: {gain:.1} dB");
        }
    });
}
