//! In a frame that is declared transparent, colour is weighed by alpha, and the result has straight alpha.

use uniformly::{
    Chain, Denoise, Gl, MotionBlur, Taa, Upscale,
    glam::{Vec2, Vec3, Vec4, uvec2, vec2, vec4},
};
use uniformly_tests::{on, on_each_api, quality::Picture};

use super::{
    ANTIALIASING, FILTERS, TAA,
    rig::*,
    stage::{self, Spot, Stage, wall},
};

const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
const CLEAR_GREEN: Vec4 = vec4(0.0, 1.0, 0.0, 0.0);

/// Red covers half of column 4 of the output, and all that is left of it.
fn half_covered(ratio: u32, ground: Vec4) -> impl Fn(Vec2) -> Vec4 {
    move |at| if at.x * (ratio as f32) < 4.5 { RED } else { ground }
}

/// Asserts that whatever can be seen is pure red, and that some of it is partly covered.
#[track_caller]
fn assert_only_red(picture: &Picture) {
    for texel in &picture.texels {
        assert!(texel.is_finite() && (0.0..=1.0).contains(&texel.w), "{texel}");
        assert!(texel.w < 0.02 || texel.truncate().abs_diff_eq(Vec3::X, 0.05), "{texel}");
    }
    assert!(picture.texels.iter().any(|texel| (0.2..0.8).contains(&texel.w)));
}

#[test]
fn a_half_covered_pixel_keeps_its_colour_on_any_clear_ground() {
    on_each_rig(&ANTIALIASING, |gl, rig| {
        rig.size = uvec2(8, 4);
        rig.transparent = true;
        if rig.filter.ratio == 2 {
            // The rig's 32 phases would put only eight points in a pixel of the output.
            rig.jitter = |id| Upscale::default().jitter(id, uvec2(8, 4), uvec2(16, 8));
        }
        for ground in [Vec4::ZERO, CLEAR_GREEN] {
            rig.history.invalidate();
            let frames_for_64_samples = 64 * rig.filter.ratio.pow(2) as usize;
            let shown = rig.show(gl, frames_for_64_samples, half_covered(rig.filter.ratio, ground));
            let edge = shown.at(uvec2(4, 2));
            assert!(edge.abs_diff_eq(RED.with_w(0.5), 0.05), "{edge} on {ground}");
            assert_only_red(&shown);
        }
    });
}

#[test]
fn alpha_is_a_fourth_channel_in_other_frames() {
    on_each_rig(&[TAA], |gl, rig| {
        rig.size = uvec2(8, 4);
        let shown = rig.show(gl, 64, half_covered(1, CLEAR_GREEN));
        let [edge, ground] = [4, 7].map(|x| shown.at(uvec2(x, 2)));
        assert!(edge.abs_diff_eq(vec4(0.5, 0.5, 0.0, 0.5), 0.05), "{edge}");
        assert!(ground.abs_diff_eq(CLEAR_GREEN, 1e-3), "{ground}");
    });
}

#[test]
fn a_moving_shape_takes_no_tint_from_a_clear_ground() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        rig.transparent = true;
        // The camera's motion is known to the filter, and the shape's own is not.
        for (pan, drift) in [(vec2(0.37, 0.11), Vec2::ZERO), (Vec2::ZERO, vec2(0.6, 0.2))] {
            rig.history.invalidate();
            for id in 0..12 {
                rig.camera += pan;
                let centre = vec2(16.0, 12.0) + drift * id as f32;
                assert_only_red(&rig.show(gl, 1, |at| if at.distance(centre) < 5.0 { RED } else { CLEAR_GREEN }));
            }
        }
    });
}

#[test]
fn a_streak_fades_in_alpha_alone() {
    on_each_api(|gl| {
        let mut frame = Stage::new().frame(gl, |place| {
            let color = if (20..28).contains(&place.x) { RED } else { CLEAR_GREEN };
            Spot { color, motion: vec2(9.0, 0.0), ..wall(0.0) }
        });
        frame = frame.transparent();
        let shown = stage::apply(gl, &mut MotionBlur::default(), &frame);
        assert_only_red(&shown);
        let covered: f32 = (0..stage::SIZE.x).map(|x| shown.at(uvec2(x, 9)).w).sum();
        assert!((covered - 8.0).abs() < 0.1, "{covered}");
    });
}

#[test]
fn noisy_coverage_is_denoised_without_a_tint() {
    on_each_api(|gl| {
        let mut stage = Stage::new();
        let mut denoise = Denoise::default();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2 {
            let frame = stage.frame(gl, |_| Spot { color: if random.bool() { RED } else { CLEAR_GREEN }, ..wall(0.0) });
            let shown = stage::apply(gl, &mut denoise, &frame.transparent());
            assert_only_red(&shown);
            let middle = shown.at(stage::SIZE / 2);
            assert!((middle.w - 0.5).abs() < 0.1, "{middle}");
        }
    });
}

#[test]
fn a_translucent_colour_is_unchanged_and_declaring_it_leaves_no_stale_history() {
    on_gles_rigs(FILTERS, |gl, rig| {
        let glass = vec4(0.8, 0.4, 0.2, 0.25);
        rig.show(gl, 4, |at| stripes(at).with_w(0.25));
        rig.transparent = true;
        let frame = rig.frame(gl, |at| stripes(at).with_w(0.25));
        assert!(rig.filtered(gl, &frame) == rig.filtered_afresh(gl, &frame));

        rig.history.invalidate();
        let shown = rig.show(gl, 3, |_| glass);
        rig.assert_flat(&shown, glass, 5e-3);
    });
}

#[test]
fn a_chain_draws_a_frame_again_once_it_is_declared_transparent() {
    on(Gl::headless, |gl| {
        let mut rig = Rig::new(TAA);
        let mut chain = Chain::new();
        chain.push(Taa::default());
        let frame = rig.frame(gl, half_covered(1, CLEAR_GREEN));
        let output = rig.output(gl);
        chain.draw_frame(gl, &frame, &output).unwrap();
        chain.draw_frame(gl, &frame.transparent(), &output).unwrap();
        assert_only_red(&Picture::read(gl, &output));
    });
}
