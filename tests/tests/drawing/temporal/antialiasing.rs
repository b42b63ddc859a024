//! What `Taa` and `Upscale` must do beyond that.

use uniformly::{
    Format, Frame, Gl, Gpu, Taa, TaaQuality, Target, Upscale,
    glam::{DVec2, UVec2, Vec2, Vec3, Vec4, uvec2, vec2},
    prelude::*,
    temporal::{TaaSettings, UpscaleSettings},
};
use uniformly_tests::{
    quality::{Picture, Textbook, flicker},
    *,
};

use super::{ANTIALIASING, Apply, Filter, TAA, UPSCALE, boxed, rig::*};

/// The largest difference of any channel, over the pixels that `counts` picks by their place in the input.
fn worst(a: &Picture, b: &Picture, counts: impl Fn(Vec2) -> bool) -> f32 {
    let scale = SIZE.as_vec2() / a.size.as_vec2();
    let difference = |at: UVec2| (a.at(at) - b.at(at)).abs() * f32::from(counts((at.as_vec2() + 0.5) * scale));
    Picture::from_fn(a.size, difference).texels.iter().map(|texel| texel.max_element()).fold(0.0, f32::max)
}

fn flat(like: &Picture, level: f32) -> Picture {
    Picture::from_fn(like.size, |_| Vec4::splat(level))
}

#[test]
fn what_comes_into_view_has_no_history() {
    on_each_rig(&ANTIALIASING, |gl, rig| {
        rig.show(gl, 8, stripes);
        rig.camera.x += 6.0;
        let frame = rig.frame(gl, stripes);
        let shown = rig.filtered(gl, &frame);
        let fresh = rig.filtered_afresh(gl, &frame);
        assert_eq!(worst(&shown, &fresh, |at| at.x > 26.0), 0.0);
        assert!(worst(&shown, &fresh, |at| at.x < 26.0) > 0.05);
    });
}

#[test]
fn the_mask_drops_the_history_in_its_frame_and_the_next() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        rig.show(gl, 8, stripes);
        let mask = floats(gl, SIZE, |at| Vec4::splat(f32::from(at.x < 16.0)));
        for mask in [Some(mask), None] {
            let mut frame = rig.frame(gl, stripes);
            frame.mask = mask;
            let shown = rig.filtered(gl, &frame);
            let fresh = rig.filtered_afresh(gl, &frame);
            assert!(worst(&shown, &fresh, |at| at.x < 14.0) < 1e-3);
            assert!(worst(&shown, &fresh, |at| at.x > 18.0) > 0.05);
        }
    });
}

#[test]
fn a_firefly_is_dimmed_and_a_light_that_stays_arrives() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        let mut show = |gl: &mut Gpu, level: f32| {
            let mut frame = rig.frame(gl, |_| Vec4::ZERO);
            let at_spot = |at: Vec2| Vec4::splat(if at.floor() == vec2(9.0, 9.0) { level } else { 0.1 }).with_w(0.1);
            frame.color = floats(gl, SIZE, at_spot);
            let shown = rig.filtered(gl, &frame);
            worst(&shown, &flat(&shown, 0.1), |_| true)
        };
        let levels = [0.1; 16].into_iter().chain([5000.0, 0.1]).chain([50.0; 48]);
        let errors: Vec<_> = levels.map(|level| show(gl, level)).collect();
        assert!(errors[16] < 0.9 && errors[17] <= errors[16] && errors[65] > 10.0, "{errors:?}");
    });
}

/// A light of this size in the middle of pixel (4, 4).
fn light(size: Vec2, level: f32, ground: f32) -> impl Fn(Vec2) -> Vec4 + Copy {
    move |at| Vec3::splat(if (at - 4.5).abs().cmplt(size / 2.0).all() { level } else { ground }).extend(1.0)
}

/// A period of the jitter, after `frames` frames of a new, small picture.
fn settled(gl: &mut Gpu, rig: &mut Rig, frames: usize, picture: impl Fn(Vec2) -> Vec4 + Copy) -> Vec<Picture> {
    rig.size = UVec2::splat(8);
    rig.history.invalidate();
    rig.show(gl, frames, picture);
    (0..32).map(|_| rig.show(gl, 1, picture)).collect()
}

/// The light above the ground's, summed over the input's 64 pixels.
fn total_light(pictures: &[Picture], ground: f32) -> f32 {
    let levels: Vec<_> = pictures.iter().flat_map(|picture| &picture.texels).map(|texel| texel.x - ground).collect();
    64.0 * levels.iter().sum::<f32>() / levels.len() as f32
}

#[test]
fn a_thin_wire_is_steady_and_keeps_its_light_on_any_ground() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        let mut textbook = Rig::new(Filter { name: "textbook", ratio: 1, new: || boxed(Textbook::default()) });
        for (level, ground) in [(0.8, 0.0), (4.0, 0.02), (4.0, 0.2)] {
            let wire = light(vec2(0.3, 99.0), level, ground);
            let [ours, theirs] = [&mut *rig, &mut textbook].map(|rig| settled(gl, rig, 64, wire));
            let share = total_light(&ours, ground) / (0.3 * 8.0 * (level - ground));
            let [ours, theirs] = [flicker(&ours), flicker(&theirs)];
            println!("{level} on {ground}: {share:.2} of its light, and a flicker of {ours:.1} against {theirs:.1}");
            assert!((share - 1.0).abs() < 0.2 && ours < theirs / 4.0);
        }
    });
}

#[test]
fn a_star_smaller_than_a_pixel_fades_in_and_goes_when_it_is_put_out() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        for ground in [0.0, 0.02] {
            let share = total_light(&settled(gl, rig, 160, light(Vec2::splat(0.5), 50.0, ground)), ground) / 12.5;
            let [soon, later] = [32, 32]
                .map(|frames| total_light(&[rig.show(gl, frames, light(Vec2::ZERO, 0.0, ground))], ground) / 12.5);
            println!("a star on {ground}: {share:.2} of its light, and then {soon:.4} and {later:.4}");
            assert!((share - 1.0).abs() < 0.25 && soon < 0.02 && later < 0.002);
        }
    });
}

#[test]
fn a_lamp_without_vectors_does_not_stay_on_a_wire_that_it_crossed() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        let wire = light(vec2(0.3, 99.0), 2.0, 0.02);
        settled(gl, rig, 8, wire);
        rig.show(gl, 2, |at| wire(at).max(light(Vec2::splat(2.5), 200.0, 0.0)(at)));
        let brightest = rig.show(gl, 4, wire).texels.iter().map(|texel| texel.x).fold(0.0, f32::max);
        assert!(brightest < 2.0, "{brightest}");
    });
}

#[test]
fn colour_and_white_scaled_together_give_the_same_picture() {
    const SCALE: f32 = 128.0;
    let taa = |white| boxed(Taa::new(TaaSettings { white, ..Default::default() }));
    let upscale = |white| boxed(Upscale::new(UpscaleSettings { white, ..Default::default() }));
    on(Gl::headless_es, |gl| {
        type WithWhite = fn(f32) -> Apply;
        let filters: [(Filter, WithWhite); 2] = [(TAA, taa), (UPSCALE, upscale)];
        // A white of 0 is found from the frame.
        for ((filter, with_white), white) in filters.into_iter().flat_map(|filter| [(filter, 1.0), (filter, 0.0)]) {
            let [plain, scaled] = [1.0, SCALE].map(|scale| {
                let mut rig = Rig { apply: with_white(white * scale), ..Rig::new(filter) };
                let scale = Vec3::splat(scale).extend(1.0);
                let mut show = |id: u32| {
                    rig.camera.x += 0.3 * f32::from(id > 8);
                    let lamp = light(Vec2::splat(1.5), 40.0, if id < 6 { 1.0 } else { 0.02 });
                    rig.show(gl, 1, |at| stripes(at) * lamp(at) * scale)
                };
                let shown = (0..12).map(&mut show).last().unwrap();
                Picture::from_fn(shown.size, |at| shown.at(at) / scale)
            });
            let error = worst(&plain, &scaled, |_| true);
            assert!(error < 1e-3, "{error} with {} and a white of {white}", filter.name);
        }
    });
}

#[test]
fn a_wild_jitter_is_an_error_or_leaves_nothing_behind() {
    on_each_rig(&ANTIALIASING, |gl, rig| {
        let grey = Vec4::splat(0.5);
        let output = rig.output(gl);
        rig.show(gl, 2, |_| grey);
        let mut frame = rig.frame(gl, |_| grey);
        for wild in [f32::NAN, f32::INFINITY] {
            frame.jitter.y = wild;
            assert_says((rig.apply)(gl, &frame, &output).unwrap_err(), &["`jitter`", "finite"]);
        }
        // So far from every sample, all weights are 0.
        frame.jitter.y = 1000.0;
        assert!(rig.filtered(gl, &frame).texels.iter().all(|texel| texel.is_finite()));
        let shown = rig.show(gl, 1, |_| grey);
        rig.assert_flat(&shown, grey, 1e-3);
    });
}

#[test]
fn a_bad_pixel_leaves_a_settled_picture_as_it_was() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        let mut clean = Rig::new(rig.filter);
        let bad = vec2(9.5, 9.5);
        for id in 0..14 {
            let mut frame = rig.frame(gl, stripes);
            let expected = clean.filtered(gl, &frame);
            if id == 12 {
                frame.color = floats(gl, SIZE, |at| if at == bad { Vec4::NAN } else { stripes(at - frame.jitter) });
            }
            let shown = rig.filtered(gl, &frame);
            assert!(shown.texels.iter().all(|texel| texel.is_finite()));
            assert!(worst(&shown, &expected, |at| at.distance(bad) > 3.0) < 0.01);
        }
    });
}

#[test]
fn a_faint_change_arrives_in_a_textured_picture_and_the_mean_does_not_sink() {
    on_each_rig(&[TAA], |gl, rig| {
        let mean = |picture: Picture| picture.texels.iter().sum::<Vec4>().x / picture.texels.len() as f32;
        let waves = |at: Vec2| Vec4::splat(0.55 + 0.2 * (at.x * std::f32::consts::FRAC_PI_2).sin());
        assert!((mean(rig.show(gl, 32, waves)) - 0.55).abs() < 0.5 / 255.0);
        let raised = mean(rig.show(gl, 128, |at| waves(at) + 2.0 / 255.0));
        assert!((raised - 0.55 - 2.0 / 255.0).abs() < 0.5 / 255.0, "{raised}");
    });
}

#[test]
fn a_cut_that_nobody_announced_fades() {
    on_gles_rigs(&ANTIALIASING, |gl, rig| {
        rig.show(gl, 16, stripes);
        let [soon, later] = [8, 32].map(|frames| {
            let shown = rig.show(gl, frames, |_| Vec4::splat(0.4));
            shown.error(&flat(&shown, 0.4)).sqrt()
        });
        assert!(soon < 0.02 && later < soon.min(0.01), "{soon} and then {later}");
    });
}

#[test]
fn upscale_takes_any_ratio_from_one_to_three_an_axis() {
    on_each_api(|gl| {
        for size in [uvec2(32, 24), uvec2(37, 29), uvec2(48, 72), uvec2(96, 24), uvec2(98, 74)] {
            let mut rig = Rig::new(TAA);
            let mut upscale = Upscale::default();
            let output = Target::new(gl, size, Format::Rgba32F).unwrap();
            let waves = |at: Vec2| Vec4::splat(0.5 + 0.2 * (0.9 * at.x).sin() + 0.2 * (0.8 * at.y).sin());
            for _ in 0..32 {
                let frame = rig.frame(gl, waves);
                upscale.apply(gl, &frame, &output).unwrap();
            }
            let truth = Picture::from_fn(size, |at| waves((at.as_vec2() + 0.5) * SIZE.as_vec2() / size.as_vec2()));
            let error = worst(&Picture::read(gl, &output), &truth, |at| at.clamp(Vec2::ONE, vec2(31.0, 23.0)) == at);
            assert!(error < 0.05, "{error} at {size}");
        }
    });
}

#[test]
fn upscale_gives_the_jitter_and_bias_that_the_ratio_needs() {
    let upscale = Upscale::default();
    for (ratio, bias, period) in [(1, 0.0, 896), (2, -1.0, 3584), (3, -1.585, 8064)] {
        assert!((upscale.texture_bias(SIZE, SIZE * ratio) - bias).abs() < 1e-3);
        let jitter = |id| upscale.jitter(id, SIZE, SIZE * ratio);
        assert_eq!((1..).find(|&id| jitter(id) == jitter(0)), Some(period));
        assert!((0..period).map(|id| jitter(id).as_dvec2()).sum::<DVec2>().length() < 1e-4);
    }
    assert!(upscale.jitter(1, UVec2::ZERO, UVec2::ZERO).is_finite());
    assert_eq!(upscale.texture_bias(UVec2::ZERO, UVec2::ZERO), 0.0);
}

#[test]
fn a_ratio_over_three_and_a_wrong_setting_are_named() {
    on_each_api(|gl| {
        let frame = Rig::new(TAA).frame(gl, stripes);
        let [same, wide] = [SIZE, uvec2(99, 24)].map(|size| Target::new(gl, size, Format::Rgba8).unwrap());
        let mut upscale = Upscale::default();
        assert_says(upscale.apply(gl, &frame, &wide).unwrap_err(), &["`output` is 99x24", "1 to 3", "32x24"]);
        upscale.set_clip(-1.0);
        assert_says(upscale.apply(gl, &frame, &same).unwrap_err(), &["clip`", "-1"]);

        let mut taa = Taa::default();
        taa.set_max_samples(0.5);
        assert_says(taa.apply(gl, &frame, &same).unwrap_err(), &["max_samples`", "0.5"]);
        taa.max_samples = 8.0;
        taa.apply(gl, &frame, &same).unwrap();
    });
}

#[test]
fn another_quality_starts_afresh() {
    on_each_api(|gl| {
        let mut rig = Rig::new(TAA);
        let mut taa = Taa::default();
        let output = rig.output(gl);
        let mut show = |gl: &mut Gpu, taa: &mut Taa| -> Frame {
            let frame = rig.frame(gl, stripes);
            taa.apply(gl, &frame, &output).unwrap();
            frame
        };
        show(gl, &mut taa);
        taa.set_quality(TaaQuality::Highest);
        let frame = show(gl, &mut taa);
        assert!(Picture::read(gl, &output) == Rig::new(super::HIGHEST_TAA).filtered(gl, &frame));
    });
}
