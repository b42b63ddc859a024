//! The preset of one struct.

use uniformly::{
    Preset, Sampler2D, Shader, Uniforms,
    glam::{Vec3, bvec2, ivec2, vec2},
    preset::{MAX_BYTES, MAX_DEPTH},
};
use uniformly_tests::*;

use crate::rig::*;

/// The files in `version_1` and `version_2` stand for what users have saved, and are never edited.
pub const SCENE: &str = include_str!("version_1/scene.json");
pub const SCENE_OF_VERSION_2: &str = include_str!("version_2/scene.json");

#[test]
fn a_preset_of_each_version_opens_and_is_written_as_the_newest() {
    assert_opens_whole(SCENE);
    assert_opens_whole(SCENE_OF_VERSION_2);
}

fn assert_opens_whole(preset: &str) {
    let mut scene = Scene { spare: Some(scene().sun), map: Some(Sampler2D::default()), note: "kept", ..scene() };
    scene.set_from_json(preset).unwrap();
    assert_eq!((scene.over_all, scene.free, scene.taps), (0.1, f32::NEG_INFINITY, u32::MAX));
    assert_eq!((scene.shift, scene.flips, scene.turn.y_axis), (ivec2(-1, 2), bvec2(true, false), vec2(3.0, 4.0)));
    assert_eq!((scene.mode, scene.modes, scene.limit), (Mode::Infinity, [Mode::Infinity, Mode::Plain], Some(1e-7)));
    assert_eq!((&scene.lights[1], &scene.spare), (&Light { color: Vec3::Z, power: 4.0 }, &None));
    assert_eq!((scene.sun.power, scene.lens.get().angle, scene.map.is_some(), scene.note), (10.0, 45.0, true, "kept"));
    assert_eq!(scene.to_json().unwrap(), SCENE_OF_VERSION_2.replace('\r', ""));

    scene.set_from_json(r#"{"values": {"sun": {"power": 2}, "shift": [1.0, 2e1]}, "version": 1.0}"#).unwrap();
    assert_eq!((scene.sun.power, scene.sun.color.z, scene.shift), (2.0, 0.5, ivec2(1, 20)));
}

#[test]
fn floats_come_back_bit_for_bit() {
    #[derive(Uniforms)]
    struct Floats {
        all: Vec<f32>,
    }
    let mut random = fastrand::Rng::with_seed(7);
    let hard =
        [-0.0, 1e-45, f32::MIN_POSITIVE, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN, 7.038531e-26, 16_777_216.0];
    let any = std::iter::repeat_with(|| f32::from_bits(random.u32(..))).filter(|float| !float.is_nan());
    let saved = Floats { all: hard.into_iter().chain(any.take(20_000)).collect() };
    let mut loaded = Floats { all: vec![] };
    loaded.set_from_json(&saved.to_json().unwrap()).unwrap();
    assert!(bytemuck::cast_slice::<_, u32>(&saved.all) == bytemuck::cast_slice::<_, u32>(&loaded.all));
}

#[test]
fn an_error_names_the_field_and_the_line_and_changes_nothing() {
    let cases: [(&str, &str, &[&str]); 17] = [
        ("\"version\": 1", "\"version\": 3, \"new\": 0", &["line 2:", "`version` 3", "up to 2"]),
        ("\"version\": 1", "\"version\": \"1\"", &["line 2:", "`version` must be a whole number"]),
        ("\"version\": 1,", "", &["line 1:", "needs the key `version`"]),
        ("\"version\": 1,", "\"version\": 1, \"valeus\": {},", &["line 2:", "`valeus` is not a key"]),
        ("\"values\"", "\"passes\"", &["line 3:", "preset of a chain"]),
        ("0.1,", "4.1,", &["line 4:", "`over_all` holds 4.1", "0..=4"]),
        ("0.1,", "\"0,1\",", &["line 4:", "`over_all` must be a `float`, not \"0,1\""]),
        ("0.1,", "1e39,", &["line 4:", "too large for a `float`"]),
        ("4294967295", "4294967297", &["line 6:", "`taps` must be a `uint`"]),
        ("4294967295", "2", &["line 6:", "`taps` is refused by `is_odd`"]),
        ("[3.0, 4.0]", "[3.0,\ntrue\n]", &["line 12:", "`turn[1][1]` must be a `float`"]),
        ("\"power\": 4.0", "\"power\": 40.0", &["line 23:", "`lights[1].power` holds 40"]),
        ("\"power\": 4.0", "\"powr\": 4.0", &["line 23:", "`lights[1].powr` is not a field", "`power`"]),
        ("\"spare\": null", "\"mode\": null", &["line 26:", "`mode` is given twice"]),
        ("\"spare\": null", "\"map\": 1", &["line 26:", "`map` must be a `sampler2D`"]),
        ("45.0", "180", &["line 32:", "`lens.angle` holds 180"]),
        ("45.0", "45.0,", &["line 33:", "not JSON", "trailing comma"]),
    ];
    let mut scene = scene();
    let before = format!("{scene:?}");
    for (good, bad, says) in cases {
        for ending in ["\n", "\r\n", "\r"] {
            let text = SCENE.replace('\r', "").replace(good, bad).replace('\n', ending);
            assert_says(scene.set_from_json(&text).unwrap_err(), says);
            assert_eq!(format!("{scene:?}"), before, "{bad}");
        }
    }
    for end in 0..SCENE.trim_end().len() {
        assert_says(scene.set_from_json(&SCENE[..end]).unwrap_err(), &["not JSON"]);
    }
}

#[test]
fn what_would_not_load_is_not_saved() {
    assert_says(Scene { over_all: 5.0, ..scene() }.to_json().unwrap_err(), &["`over_all`", "holds 5"]);
    let scene = scene();
    scene.lens.set_angle(-1.0);
    assert_says(scene.to_json().unwrap_err(), &["`angle`", "holds -1"]);
}

#[test]
fn a_preset_past_a_limit_is_refused() {
    let deep = format!("{{\"version\": 1, \"values\": {}", "[".repeat(1_000_000));
    assert_says(scene().set_from_json(&deep).unwrap_err(), &[&format!("at most {MAX_DEPTH}")]);
    assert_says(scene().set_from_json(&(SCENE.to_owned() + &" ".repeat(MAX_BYTES))).unwrap_err(), &["at most 8 MiB"]);
}

#[test]
fn a_shader_saves_the_values_that_a_remote_has_set() {
    let shader = step(1.0);
    shader.remote().set_gain(2.0);
    let mut loaded = step(0.0);
    loaded.remote().set_gain(3.0);
    loaded.set_from_json(&shader.to_json().unwrap()).unwrap();
    assert_eq!(loaded.into_inner().gain, 2.0);

    shader.remote().set_gain(9.0);
    assert_says(shader.to_json().unwrap_err(), &["`gain` holds 9"]);
    let mended = step(9.0);
    mended.remote().set_gain(2.0);
    assert_eq!(mended.to_json().unwrap(), step(2.0).to_json().unwrap());
}

#[test]
fn a_remotes_value_is_not_saved_if_its_check_refuses_it() {
    #[derive(Uniforms)]
    struct Kernel {
        #[uniform(check = is_odd)]
        taps: u32,
    }
    fn is_odd(taps: &u32) -> bool {
        taps % 2 == 1
    }
    let shader = Shader::with_source(Kernel { taps: 1 }, "");
    shader.remote().set_taps(2);
    assert_says(shader.to_json().unwrap_err(), &["`taps` is refused by `is_odd`"]);
}
