//! What only `Denoise` must do.

use uniformly::{
    Denoise, Format, Gl, Gpu, Target,
    glam::{Mat4, UVec2, Vec3, uvec2, vec2, vec3},
    prelude::*,
};
use uniformly_tests::{
    cameras::LENSES,
    quality::{NoisyClip, Picture, Scene, Shot, Trial},
    *,
};

use super::stage::*;

/// A filter that is given noisy frames.
struct Tracer {
    stage: Stage,
    denoise: Denoise,
    random: fastrand::Rng,
    /// The share of samples that find the light. The others are black, and the mean is right.
    luck: f32,
}

impl Tracer {
    fn new() -> Self {
        Self { stage: Stage::new(), denoise: Denoise::default(), random: fastrand::Rng::with_seed(1), luck: 0.8 }
    }

    /// The last of `frames` frames.
    fn show(&mut self, gl: &mut Gpu, frames: usize, scene: impl Fn(UVec2) -> Spot) -> Picture {
        let mut next = || {
            let frame = self.stage.frame(gl, |at| {
                let spot = scene(at);
                let weight = f32::from(self.random.f32() < self.luck) / self.luck;
                Spot { color: spot.color * Vec3::splat(weight * spot.albedo).extend(1.0), ..spot }
            });
            apply(gl, &mut self.denoise, &frame)
        };
        (0..frames).map(|_| next()).last().unwrap()
    }
}

/// The root mean square error of red, wherever `expected` gives a value.
fn error(picture: &Picture, expected: impl Fn(UVec2) -> Option<f32>) -> f32 {
    let squares: Vec<_> = places().filter_map(|at| Some((picture.at(at).x - expected(at)?).powi(2))).collect();
    (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
}

#[track_caller]
fn assert_below(value: f32, limit: f32) {
    println!("{value} < {limit}");
    assert!(value < limit, "{value} is not below {limit}");
}

#[test]
fn noise_goes_and_texture_stays_even_in_the_first_frame() {
    on_each_api(|gl| {
        let albedo = |at: UVec2| [0.0, 0.9, 0.3][(at.x + at.y) as usize % 3];
        let shown = Tracer::new().show(gl, 1, |at| Spot { albedo: 0.1 + albedo(at), ..wall(1.0) });
        assert_below(error(&shown, |at| Some(0.1 + albedo(at))), 0.03);
    });
}

#[test]
fn light_on_an_almost_black_surface_survives() {
    on_each_api(|gl| {
        let frame = Stage::new().frame(gl, |_| Spot { albedo: 1e-6, ..wall(30.0) });
        assert_red(&apply(gl, &mut Denoise::default(), &frame), 0.03, |_| Some(30.0));
    });
}

/// A texture that has moved `shift` pixels to the right: squares of `dark` and 0.8, or without `dark`, waves.
fn texture(at: UVec2, shift: f32, dark: Option<f32>) -> f32 {
    let place = (at.as_vec2() + vec2(0.5 - shift, 0.5)) / 3.3;
    match dark {
        Some(dark) => [dark, 0.8][place.floor().element_sum().rem_euclid(2.0) as usize],
        None => 0.42 + 0.4 * (3.0 * place.x).sin() * (2.0 * place.y).cos(),
    }
}

#[test]
fn colour_that_does_not_scale_with_albedo_is_unchanged() {
    on_each_api(|gl| {
        let mut denoise = Denoise::default();
        for dark in [Some(0.0), Some(0.001), Some(0.03), Some(0.2), Some(0.6), None] {
            for (light, fog) in [(0.0, 0.3), (0.5, 0.05)] {
                let mut stage = Stage::new();
                for step in 0..6 {
                    let albedo = |at| texture(at, 0.37 * step as f32, dark);
                    let level = |at| light * albedo(at) + fog;
                    let spot = |at| Spot { albedo: albedo(at), motion: vec2(0.37, 0.0), ..wall(level(at)) };
                    let frame = stage.frame(gl, spot);
                    assert_red(&apply(gl, &mut denoise, &frame), 1e-3, |at| Some(level(at)));
                }
            }
        }
    });
}

#[test]
fn fog_over_noisy_light_does_not_blow_a_texture_out() {
    on_each_api(|gl| {
        let mut denoise = Denoise::default();
        let mut random = fastrand::Rng::with_seed(1);
        for dark in [Some(0.001), Some(0.03), Some(0.2), None] {
            let mut stage = Stage::new();
            for step in 0..8 {
                let albedo = |at| texture(at, 0.37 * step as f32, dark);
                let frame = stage.frame(gl, |at| {
                    let light = 0.625 * f32::from(random.f32() < 0.8);
                    Spot { albedo: albedo(at), motion: vec2(0.37, 0.0), ..wall(light * albedo(at) + 0.05) }
                });
                let shown = apply(gl, &mut denoise, &frame);
                let level = |at| Some(0.5 * albedo(at) + 0.05);
                // The input's error is 0.12 to 0.15, and 0.4 at most.
                assert_below(error(&shown, level), 0.05);
                assert_red(&shown, 0.25, level);
            }
        }
    });
}

#[test]
fn a_small_lamp_stays_in_place_from_the_first_frame() {
    on_each_api(|gl| {
        let mut denoise = Denoise::default();
        for (width, lamp, luck) in [(2, 500.0, 1.0), (2, 4.0, 1.0), (3, 20.0, 1.0), (12, 500.0, 1.0), (2, 500.0, 0.8)] {
            let mut stage = Stage::new();
            let mut random = fastrand::Rng::with_seed(1);
            let is_lamp = |at: UVec2| at.min_element() >= 20 && at.max_element() < 20 + width;
            for _ in 0..3 {
                let mut noisy = || 0.1 * f32::from(random.f32() < luck) / luck;
                let frame = stage.frame(gl, |at| wall(if is_lamp(at) { lamp } else { noisy() }));
                let shown = apply(gl, &mut denoise, &frame);
                let tolerance = if luck < 1.0 { 0.05 } else { 1e-3 };
                assert_red(&shown, 1e-3 * lamp, |at| is_lamp(at).then_some(lamp));
                assert_red(&shown, tolerance, |at| (!is_lamp(at)).then_some(0.1));
            }
        }
    });
}

#[test]
fn a_black_albedo_passes_a_pixel_through_and_keeps_it_from_the_others() {
    on_each_api(|gl| {
        let mut stage = Stage::new();
        let mut denoise = Denoise::default();
        for (x, level) in [(9, 1e5), (9, 0.7), (10, 500.0)] {
            let spark = Spot { albedo: 0.0, ..wall(level) };
            let scene = |at: UVec2| if at == uvec2(x, 30) { spark } else { wall(0.1) };
            let frame = stage.frame(gl, scene);
            assert_red(&apply(gl, &mut denoise, &frame), 1e-4, |at| Some(scene(at).color.x));
        }
    });
}

#[test]
fn light_does_not_cross_a_step_in_depth_or_a_crease() {
    on_each_api(|gl| {
        let sides = LENSES.iter().map(|lens| (lens, Spot { distance: 4.0, ..wall(0.7) }));
        for (lens, side) in sides.chain([(&LENSES[0], Spot { normal: Vec3::X, ..wall(0.7) })]) {
            // The same noise, beside two levels that it could be taken for.
            let [dim, bright] = [0.4, 1.0].map(|level| {
                let mut tracer = Tracer { stage: Stage::through(lens), ..Tracer::new() };
                tracer.show(gl, 1, |at| if at.x < 24 { side } else { wall(level) })
            });
            assert_below(error(&dim, |at| (at.x == 23).then(|| bright.at(at).x)), 0.01);
        }
    });
}

#[test]
fn a_shadow_keeps_its_edge() {
    on_each_api(|gl| {
        let level = |at: UVec2| if (20..23).contains(&at.x) { 0.2 } else { 1.0 };
        let shown = Tracer::new().show(gl, 20, |at| wall(level(at)));
        assert_below(error(&shown, |at| (18..25).contains(&at.x).then(|| level(at))), 0.04);
    });
}

#[test]
fn history_follows_the_camera_by_depth_alone() {
    on_each_api(|gl| {
        for lens in &LENSES {
            let mut stage = Stage::through(lens);
            let mut denoise = Denoise::default();
            denoise.levels = 0;
            denoise.response = 0.0;
            // Signed, so that it follows the way that the lens has y point.
            let ndc_a_unit = (lens.projection)().project_point3(vec3(0.0, 1.0, -8.0)).y;
            let rows_a_unit = ndc_a_unit * if lens.convention.y_down { -0.5 } else { 0.5 } * SIZE.y as f32;
            let mut show = |rows: u32, level: f32| {
                stage.view = Mat4::from_translation(vec3(0.0, rows as f32 / rows_a_unit, 0.0));
                let mut frame = stage.frame(gl, |at| wall(if at.y == 20 + rows { level } else { 0.25 }));
                frame.motion = None;
                frame.normal = None;
                frame.albedo = None;
                frame.mask = None;
                apply(gl, &mut denoise, &frame)
            };
            show(0, 1.0);
            assert_red(&show(3, 0.5), 0.01, |at| Some(if at.y == 23 { 0.75 } else { 0.25 }));
        }
    });
}

#[test]
fn what_an_object_uncovers_or_a_mask_marks_has_no_history() {
    on_each_api(|gl| {
        let mut stage = Stage::new();
        let mut denoise = Denoise::default();
        denoise.set_response(0.0);
        let object = Spot { distance: 4.0, motion: vec2(5.0, 0.0), ..wall(9.0) };
        for left in [5, 10, 15] {
            let scene = |at: UVec2| if (left..left + 10).contains(&at.x) { object } else { wall(0.25) };
            let frame = stage.frame(gl, scene);
            assert_red(&apply(gl, &mut denoise, &frame), 0.01, |at| Some(scene(at).color.x));
        }
        let frame = stage.frame(gl, |_| Spot { mask: 1.0, ..wall(0.5) });
        assert_red(&apply(gl, &mut denoise, &frame), 1e-3, |_| Some(0.5));
    });
}

#[test]
fn a_change_of_light_arrives_at_once() {
    on_each_api(|gl| {
        let mut tracer = Tracer::new();
        tracer.show(gl, 12, |_| wall(1.0));
        assert_below(error(&tracer.show(gl, 1, |_| wall(0.3)), |_| Some(0.3)), 0.04);
        tracer.show(gl, 6, |_| wall(0.3));
        assert_below(error(&tracer.show(gl, 1, |_| wall(200.0)), |_| Some(200.0)), 16.0);
    });
}

#[test]
fn a_moving_shadow_leaves_no_trail() {
    on_each_api(|gl| {
        let mut tracer = Tracer::new();
        let shadow = |left: u32| move |at: UVec2| wall(if (left..left + 12).contains(&at.x) { 0.2 } else { 1.0 });
        tracer.show(gl, 10, shadow(2));
        let shown = (1..=7).map(|step| tracer.show(gl, 1, shadow(2 + 4 * step))).last().unwrap();
        assert_below(error(&shown, |at| (at.x < 27).then_some(1.0)), 0.08);
        assert_below(error(&shown, |at| (33..39).contains(&at.x).then_some(0.2)), 0.15);
    });
}

#[test]
fn rare_bright_samples_keep_their_energy_and_leave_no_spots() {
    on_each_api(|gl| {
        let shown = Tracer { luck: 0.02, ..Tracer::new() }.show(gl, 24, |_| wall(1.0));
        let mean = shown.texels.iter().map(|texel| texel.x).sum::<f32>() / shown.texels.len() as f32;
        assert_below((mean - 1.0).abs(), 0.1);
        assert_below(error(&shown, |_| Some(mean)), 0.2);
    });
}

#[test]
fn light_without_noise_keeps_its_detail() {
    on_each_api(|gl| {
        let level = |at: UVec2| if at == uvec2(9, 30) { 500.0 } else { 0.2 + 0.6 * (at.x / 2 % 2) as f32 };
        let shown = Tracer { luck: 1.0, ..Tracer::new() }.show(gl, 16, |at| wall(level(at)));
        assert_red(&shown, 0.02, |at| Some(level(at)));
    });
}

#[test]
fn a_setting_out_of_range_is_named() {
    on_each_api(|gl| {
        let frame = Stage::new().frame(gl, |_| wall(0.0));
        let mut denoise = Denoise::default();
        let output = Target::new(gl, SIZE, Format::Rgba8).unwrap();
        denoise.levels = 40;
        assert_says(denoise.apply(gl, &frame, &output).unwrap_err(), &["levels`", "40"]);
    });
}

#[test]
fn one_ray_a_pixel_comes_close_to_many() {
    on(Gl::headless, |gl| {
        // In a picture this small, a larger share of the pixels lie on edges than in the benchmark.
        for (scene, shot, least) in
            [(Scene::Yard, Shot::Pan, 17.5), (Scene::Hall, Shot::Light, 14.5), (Scene::Pier, Shot::Cut, 16.5)]
        {
            let gain = Trial::gain(&NoisyClip::new(gl, scene, shot, uvec2(96, 54)).denoise(gl, 1, |_| ()));
            println!("{scene:?}, {shot:?}: {gain:.1} dB");
            assert!(gain > least, "{scene:?}, {shot:?}: {gain:.1} dB");
        }
    });
}
