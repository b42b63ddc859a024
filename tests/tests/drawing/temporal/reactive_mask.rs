//! The mask that is made from a frame before and after its transparent parts.

use uniformly::{
    Format, Gl, Gpu, Shader, Stage, Target, Texture,
    glam::{UVec2, Vec2, Vec3, Vec4, uvec2, vec2, vec3, vec4},
    temporal::ReactiveMask,
};
use uniformly_tests::{quality::Picture, *};

use super::{TAA, rig::*};

/// One pixel before and after the transparent parts are drawn.
#[derive(Clone, Copy)]
struct Change {
    before: Vec4,
    after: Vec4,
}

fn opaque(before: Vec3, after: Vec3) -> Change {
    Change { before: before.extend(1.0), after: after.extend(1.0) }
}

fn masks_of(gl: &mut Gpu, settings: ReactiveMask, changes: &[Change]) -> Vec<f32> {
    let size = uvec2(changes.len() as u32, 1);
    let opaque = floats(gl, size, |at| changes[at.x as usize].before);
    let source = floats(gl, size, |at| changes[at.x as usize].after);
    let output = Target::new(gl, size, Format::Rgba32F).unwrap();
    Shader::new(ReactiveMask { source, opaque, ..settings }).draw(gl, &output).unwrap();
    output.read(gl).unwrap().iter().map(|texel| texel.x).collect()
}

#[track_caller]
fn assert_masks(masks: &[f32], expected: &[f32]) {
    assert_eq!(masks.len(), expected.len());
    assert!(masks.iter().zip(expected).all(|(mask, expected)| (mask - expected).abs() < 1e-3), "{masks:?}");
}

#[test]
fn it_rises_with_the_change_and_is_the_same_at_any_exposure() {
    on_each_api(|gl| {
        let grey = Vec3::splat(0.5);
        let changes = [
            opaque(grey, grey),
            opaque(Vec3::ZERO, Vec3::ZERO),
            opaque(grey, grey * 0.97),
            opaque(grey, grey * 0.9),
            opaque(grey, vec3(0.5, 0.5, 0.4)),
            opaque(grey, Vec3::ZERO),
            opaque(grey, grey * 400.0),
        ];
        for exposure in [1.0, 1e3, 1e-3] {
            let exposed = changes
                .map(|Change { before, after }| opaque(before.truncate() * exposure, after.truncate() * exposure));
            assert_masks(&masks_of(gl, ReactiveMask::default(), &exposed), &[0.0, 0.0, 0.0, 0.24, 0.64, 1.0, 1.0]);
        }
        let plain = ReactiveMask { threshold: 0.0, gain: 1.0, ..Default::default() };
        assert_masks(&masks_of(gl, plain, &changes), &[0.0, 0.0, 0.03, 0.1, 0.2, 1.0, 0.9975]);
    });
}

#[test]
fn a_bad_pixel_is_masked_only_if_it_changed() {
    on_each_api(|gl| {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX].map(Vec3::splat) {
            let changes = [opaque(bad, bad), opaque(Vec3::ONE, bad), opaque(bad, Vec3::ONE)];
            assert_masks(&masks_of(gl, ReactiveMask::default(), &changes), &[0.0, 1.0, 1.0]);
        }
    });
}

#[test]
fn alpha_counts_only_where_it_is_coverage() {
    on_each_api(|gl| {
        let black_smoke = Change { before: Vec4::ZERO, after: vec4(0.0, 0.0, 0.0, 0.5) };
        let unseen = Change { before: vec4(1.0, 0.0, 0.0, 0.0), after: vec4(0.0, 1.0, 0.0, 0.0) };
        for (transparent, expected) in [(false, [0.0, 1.0]), (true, [1.0, 0.0])] {
            let settings = ReactiveMask { transparent, ..Default::default() };
            assert_masks(&masks_of(gl, settings, &[black_smoke, unseen]), &expected);
        }
    });
}

#[test]
fn as_compute_an_eight_bit_mask_of_known_colour_is_not_encoded() {
    on(Gl::headless, |gl| {
        gl.force_pass_stage(Stage::Compute).unwrap();
        let mut grey = |level| Texture::new(gl, UVec2::ONE, Format::Srgba8, &[level; 4]).unwrap().sampler();
        let settings =
            ReactiveMask { opaque: grey(255), source: grey(188), threshold: 0.0, gain: 1.0, ..Default::default() };
        let output = Target::new(gl, UVec2::ONE, Format::R8).unwrap();
        let calls = recorder::record(|| Shader::new(settings).draw(gl, &output).unwrap());
        assert_eq!(calls.count("glDispatchCompute"), 1);
        assert!((output.read(gl).unwrap()[0].x - 0.5).abs() < 0.01);
    });
}

/// A fine pattern, among whose colours those of a particle can hide from the filter.
fn ground(at: Vec2) -> Vec4 {
    let is_light = (at / 2.0).floor().element_sum().rem_euclid(2.0) == 0.0;
    Vec3::splat(if is_light { 0.8 } else { 0.1 }).extend(1.0)
}

/// The mean level that `Taa` shows just behind a grey particle, which has no motion vectors.
fn level_behind(gl: &mut Gpu, particle: f32, is_masked: bool) -> f32 {
    const FRAMES: u32 = 24;
    // The particle is out of view until the history has settled.
    let centre = |id: u32| vec2(26.0 - 2.0 * (FRAMES - id) as f32, 12.0);
    let mut rig = Rig::new(TAA);
    let mut pass = Shader::<ReactiveMask>::default();
    let mask = Target::new(gl, SIZE, Format::R8).unwrap();
    let output = rig.output(gl);
    for id in 1..=FRAMES {
        let mut frame = rig.frame(gl, |at| {
            let coverage = if at.distance(centre(id)) < 3.5 { 0.7 } else { 0.0 };
            ground(at).lerp(Vec3::splat(particle).extend(1.0), coverage)
        });
        if is_masked {
            pass.source = frame.color.clone();
            pass.opaque = floats(gl, SIZE, |at| ground(at - frame.jitter));
            pass.draw(gl, &mask).unwrap();
            frame.mask = Some(mask.sampler());
        }
        (rig.apply)(gl, &frame, &output).unwrap();
    }
    let behind = Picture::read(gl, &output).crop(uvec2(14, 10), uvec2(7, 4), 1).texels;
    behind.iter().map(|texel| texel.x).sum::<f32>() / behind.len() as f32
}

#[test]
fn particles_leave_less_of_a_trail_with_it() {
    on_each_api(|gl| {
        // Where there is no trail, it does not matter how bright the particle was.
        let [without, with] = [false, true]
            .map(|is_masked| (level_behind(gl, 0.55, is_masked) - level_behind(gl, 0.25, is_masked)).abs());
        println!("{with} with the mask, and {without} without");
        assert!(with < 0.5 * without, "{with} with the mask, and {without} without");
    });
}
