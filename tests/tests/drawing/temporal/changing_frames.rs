//! `Taa` and `Upscale` under frames of any exposure, and of a changing exposure or size.

use uniformly::{
    Format, Gl, Gpu, Target,
    glam::{UVec2, Vec2, Vec3, Vec4, uvec2},
};
use uniformly_tests::{
    quality::{Clip, Method, Picture, Scene, Score, Shot, psnr},
    *,
};

use super::{ANTIALIASING, TAA, UPSCALE, rig::*};

#[test]
fn a_scene_a_thousand_times_brighter_or_darker_scores_the_same() {
    on(Gl::headless_es, |gl| {
        let mut clip = Clip::new(Scene::Hall, Shot::Dolly, uvec2(64, 36));
        for method in [Method::Taa, Method::Upscale(2.0)] {
            let scores = [1.0, 1000.0, 0.001].map(|exposure| {
                clip.exposure = exposure;
                Score::new(gl, &mut clip, method).psnr()
            });
            assert!(scores.iter().all(|score| (score - scores[0]).abs() < 0.5), "{method:?}: {scores:?}");
        }
    });
}

#[test]
fn a_long_average_of_a_very_dark_picture_keeps_its_mean() {
    on_gles_rigs(&[TAA], |gl, rig| {
        // These levels are below the least normal half float.
        const LEVEL: f32 = 1e-5;
        rig.size = UVec2::splat(8);
        let shown =
            rig.show(gl, 200, |at| Vec4::splat(LEVEL * (1.0 + 0.5 * (at.x * std::f32::consts::FRAC_PI_2).sin())));
        let mean = shown.texels.iter().sum::<Vec4>().x / shown.texels.len() as f32;
        assert!((mean / LEVEL - 1.0).abs() < 0.02, "{mean}");
    });
}

#[test]
fn a_declared_step_of_exposure_changes_nothing_but_the_scale() {
    on_each_rig(&ANTIALIASING, |gl, rig| {
        let mut steady = Rig::new(rig.filter);
        for exposure in [1.0, 1.0, 1.0, 1.0, 8.0, 8.0, 0.25, 1.0] {
            let scale = Vec3::splat(exposure).extend(1.0);
            rig.camera.x += 0.3;
            steady.camera = rig.camera;
            let frame = rig.frame(gl, |at| stripes(at) * scale).pre_exposure(exposure);
            let shown: Vec<_> = rig.filtered(gl, &frame).texels.iter().map(|texel| texel / scale).collect();
            let expected = steady.show(gl, 1, stripes);
            assert_same_picture("pre-exposure", expected.size, &shown, &expected.texels, 2e-3);
        }
    });
}

#[test]
fn a_wrong_pre_exposure_is_named_and_keeps_the_history() {
    on_gles_rigs(&[TAA], |gl, rig| {
        let mut unharmed = Rig::new(TAA);
        let output = rig.output(gl);
        for wrong in [0.0, -1.0, f32::NAN, f32::INFINITY] {
            let frame = rig.frame(gl, stripes);
            let refusal = (rig.apply)(gl, &frame.clone().pre_exposure(wrong), &output).unwrap_err();
            assert_says(refusal, &["`pre_exposure`", "above 0"]);
            assert!(rig.filtered(gl, &frame) == unharmed.filtered(gl, &frame));
        }
    });
}

/// The PSNR of each frame of a pan, which is drawn at these sizes in turn and upscaled to 48x36.
fn pan_at_sizes(gl: &mut Gpu, sizes: impl IntoIterator<Item = UVec2>) -> Vec<f64> {
    const OUTPUT: UVec2 = uvec2(48, 36);
    // Both places are in pixels of the output. The waves are too fine for any one frame to hold.
    let waves = |at: Vec2| Vec4::splat(0.4 + 0.15 * (1.7 * at.x + 0.3 * at.y).sin() + 0.15 * (1.8 * at.y).sin());
    let mut camera = Vec2::ZERO;
    let mut rig = Rig::new(UPSCALE);
    let output = Target::new(gl, OUTPUT, Format::Rgba32F).unwrap();
    let score = |size: UVec2| {
        let ratio = OUTPUT.as_vec2() / size.as_vec2();
        camera.x += 0.25;
        rig.size = size;
        rig.camera = camera / ratio;
        let frame = rig.frame(gl, |at| waves(at * ratio));
        (rig.apply)(gl, &frame, &output).unwrap();
        let truth = Picture::from_fn(OUTPUT, |pixel| waves(pixel.as_vec2() + 0.5 + camera));
        psnr([Picture::read(gl, &output).error(&truth)])
    };
    sizes.into_iter().map(score).collect()
}

#[test]
fn upscale_keeps_its_history_while_the_frames_size_changes() {
    on_each_api(|gl| {
        let smallest = uvec2(24, 18);
        let sizes = [uvec2(32, 24), smallest, uvec2(27, 23), uvec2(48, 36), uvec2(25, 19), smallest];
        let steady = pan_at_sizes(gl, [smallest; 24]);
        let changing = pan_at_sizes(gl, sizes.into_iter().cycle().take(24));
        // Both end with a frame of the smallest size, which alone scores as the first of the steady ones does.
        assert!(steady[23] > steady[0] + 5.0, "{steady:.1?}");
        assert!(changing[18..].iter().all(|&score| score > steady[23] - 0.5), "{changing:.1?} against {steady:.1?}");
    });
}
