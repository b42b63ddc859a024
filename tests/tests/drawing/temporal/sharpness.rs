//! The sharpening of what `Upscale` shows. `promises` covers it too, a region as the output included.

use uniformly::{
    Chain, Gl, Gpu, Upscale,
    glam::{IVec2, UVec2, Vec2, Vec3, Vec4, uvec2, vec2, vec4},
};
use uniformly_tests::{quality::Picture, *};

use super::{UPSCALE, rig::*, sharp_upscale};

/// A disc of one colour on a ground of another.
fn disc(inside: Vec4, outside: Vec4) -> impl Fn(Vec2) -> Vec4 {
    move |at| if at.distance(vec2(16.0, 12.0)) < 7.3 { inside } else { outside }
}

fn grey(level: f32) -> Vec4 {
    Vec3::splat(level).extend(1.0)
}

/// The third frame of a picture.
fn shown(gl: &mut Gpu, mut rig: Rig, mut upscale: Upscale, picture: impl Fn(Vec2) -> Vec4) -> Picture {
    let output = rig.output(gl);
    for _ in 0..3 {
        let frame = rig.frame(gl, &picture);
        upscale.apply(gl, &frame, &output).unwrap();
    }
    Picture::read(gl, &output)
}

fn at_sharpness(gl: &mut Gpu, sharpness: f32, picture: impl Fn(Vec2) -> Vec4) -> Picture {
    shown(gl, Rig::new(UPSCALE), sharp_upscale(sharpness), picture)
}

fn places(picture: &Picture) -> impl Iterator<Item = UVec2> + use<> {
    let size = picture.size;
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
}

/// A pixel and its four neighbours.
fn cross(picture: &Picture, place: UVec2) -> [Vec4; 5] {
    let offsets = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
    offsets.map(|offset| picture.at(place.saturating_add_signed(offset).min(picture.size - 1)))
}

/// The sum of the squared steps between neighbours in one channel, which grows as edges get steeper.
fn steepness(picture: &Picture, channel: usize) -> f32 {
    let steps = |[own, right, above, ..]: [Vec4; 5]| vec2((right - own)[channel], (above - own)[channel]);
    places(picture).map(|place| steps(cross(picture, place)).length_squared()).sum()
}

#[test]
fn edges_get_steeper_with_it_and_no_pixel_leaves_the_range_of_its_neighbours() {
    on_each_api(|gl| {
        let picture = disc(vec4(0.8, 0.1, 0.3, 1.0), vec4(0.2, 0.6, 0.3, 1.0));
        let [soft, half, full] = [0.0, 0.5, 1.0].map(|sharpness| at_sharpness(gl, sharpness, &picture));
        let [none, some, most] = [&soft, &half, &full].map(|picture| steepness(picture, 0));
        assert!(some > 1.1 * none && most > 1.03 * some, "{none}, {some} and {most}");
        for place in places(&soft) {
            let around = cross(&soft, place);
            let least = around.into_iter().reduce(Vec4::min).unwrap();
            let greatest = around.into_iter().reduce(Vec4::max).unwrap();
            assert_eq!(full.at(place).clamp(least, greatest), full.at(place), "at {place}");
        }
    });
}

#[test]
fn it_is_the_same_at_any_exposure() {
    on_each_api(|gl| {
        // Powers of two round alike in half floats.
        let [plain, bright, dark] = [1.0, 512.0, 1.0 / 64.0].map(|exposure| {
            let mut upscale = sharp_upscale(1.0);
            upscale.white = exposure;
            let picture = shown(gl, Rig::new(UPSCALE), upscale, disc(grey(0.8 * exposure), grey(0.1 * exposure)));
            picture.texels.iter().map(|texel| (*texel / exposure).with_w(1.0)).collect::<Vec<_>>()
        });
        assert_same_picture("bright", SIZE * 2, &bright, &plain, 0.01);
        assert_same_picture("dark", SIZE * 2, &dark, &plain, 0.01);
    });
}

#[test]
fn a_lamp_does_not_darken_what_touches_it() {
    on_each_api(|gl| {
        let [soft, sharp] = [0.0, 1.0].map(|sharpness| {
            // The disc is so large that the automatic level would take it for white, and not for a lamp.
            let mut upscale = sharp_upscale(sharpness);
            upscale.white = 1.0;
            shown(gl, Rig::new(UPSCALE), upscale, disc(grey(2000.0), grey(0.2)))
        });
        let is_outshone = |place: &UVec2| cross(&soft, *place).iter().any(|other| other.x > 400.0 * soft.at(*place).x);
        let outshone: Vec<_> = places(&soft).filter(is_outshone).collect();
        assert!(!outshone.is_empty());
        for place in outshone {
            assert!(sharp.at(place).x > 0.8 * soft.at(place).x, "{} at {place}", sharp.at(place));
        }
    });
}

#[test]
fn coverage_is_sharpened_and_a_clear_ground_tints_nothing() {
    on_each_api(|gl| {
        let color = vec4(0.8, 0.4, 0.1, 1.0);
        let [soft, sharp] = [0.0, 1.0].map(|sharpness| {
            let rig = Rig { transparent: true, ..Rig::new(UPSCALE) };
            shown(gl, rig, sharp_upscale(sharpness), disc(color, vec4(0.0, 9.0, 0.0, 0.0)))
        });
        assert!(steepness(&sharp, 3) > 1.1 * steepness(&soft, 3));
        for texel in &sharp.texels {
            assert!((0.0..=1.0).contains(&texel.w), "{texel}");
            assert!(texel.w < 0.02 || texel.truncate().abs_diff_eq(color.truncate(), 0.02), "{texel}");
        }
    });
}

#[test]
fn the_history_is_never_sharpened() {
    on_each_api(|gl| {
        let [plain, once_sharp] = [0.0, 1.0].map(|earlier| {
            let mut rig = Rig::new(UPSCALE);
            let output = rig.output(gl);
            let mut upscale = Upscale::default();
            for sharpness in [earlier, earlier, earlier, 0.0] {
                upscale.sharpness = sharpness;
                let frame = rig.frame(gl, stripes);
                upscale.apply(gl, &frame, &output).unwrap();
            }
            Picture::read(gl, &output)
        });
        assert!(plain == once_sharp);
    });
}

#[test]
fn only_a_sharpness_above_zero_takes_a_draw_and_a_target() {
    on(Gl::headless, |gl| {
        let mut rig = Rig::new(UPSCALE);
        let (frame, output) = (rig.frame(gl, stripes), rig.output(gl));
        let [plain, sharp] = [0.0, 0.1].map(|sharpness| {
            let mut chain = Chain::new();
            chain.push(sharp_upscale(sharpness));
            let before = gl.stats().draws;
            chain.draw_frame(gl, &frame, &output).unwrap();
            [gl.stats().draws - before, chain.stats().pooled_targets as u64]
        });
        assert_eq!(sharp, plain.map(|count| count + 1));
    });
}
