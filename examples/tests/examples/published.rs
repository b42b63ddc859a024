//! Every shader of gl-transitions, through uniformly on each API and through plain glow.

use std::collections::HashSet;

use serde_json::{Value as Json, json};
use uniformly::{
    Format, Gl, Gpu, Sampler2D, Shader, Target, Texture,
    glam::{UVec2, Vec4, uvec2},
};
use uniformly_examples::transitions::{self, Transition};
use uniformly_tests::{assert_same_picture, assert_says, bytes, is_es, on, on_vulkan, quality::psnr};

use crate::plain_glow;

const SIZE: UVec2 = uvec2(96, 64);
const STEPS: [f32; 3] = [0.0, 0.4, 1.0];
/// These transitions show only their background colour midway.
const BLANK_MIDWAY: [&str; 3] = ["CircleCrop", "Rectangle", "RectangleCrop"];
/// These transitions initialise a global from a uniform, which GLSL ES forbids. If the driver refuses one in plain glow,
/// uniformly's error must name its file and line.
const NOT_GLSL_ES: [&str; 10] = [
    "CircleCrop",
    "Rectangle",
    "SimpleZoom",
    "SimpleZoomOut",
    "ZoomInCircles",
    "ZoomLeftWipe",
    "ZoomRigthWipe",
    "luminance_melt",
    "pixelize",
    "powerKaleido",
];

/// The package's own JSON list of its transitions and their defaults, which the example does not use.
fn catalogue() -> Vec<Json> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/node_modules/gl-transitions/gl-transitions.json");
    let text = std::fs::read(path).expect("`tests/run` installs gl-transitions");
    let mut entries: Vec<Json> = serde_json::from_slice(&text).unwrap();
    let mut correct = |transition: &str, name: &str, ty: &str, default: Json| {
        let entry = entries.iter_mut().find(|entry| entry["name"] == transition).unwrap();
        entry["paramsTypes"][name] = ty.into();
        entry["defaultParams"][name] = default;
    };
    // The JSON misses a default in a block comment, and reads `bool direction; // = 1` as false.
    correct("burn", "color", "vec3", json!([0.9, 0.4, 0.2]));
    correct("luminance_melt", "direction", "bool", json!(true));
    entries
}

fn photo(color: impl Fn(u8, u8) -> [u8; 4]) -> Vec<u8> {
    (0..SIZE.y as u8).flat_map(|y| (0..SIZE.x as u8).map(move |x| (x, y))).flat_map(|(x, y)| color(x, y)).collect()
}

fn photos() -> [Vec<u8>; 2] {
    let from = photo(|x, y| [60 + 2 * x, 3 * y, if (x / 8 + y / 8) % 2 == 0 { 20 } else { 120 }, 255]);
    let to = photo(|x, y| [if (x + y) / 6 % 2 == 0 { 10 } else { 90 }, 250 - 2 * x, 60 + 3 * y, 255]);
    [from, to]
}

fn upload_photos(gpu: &mut Gpu) -> [Sampler2D; 2] {
    photos().map(|bytes| Texture::new(gpu, SIZE, Format::Rgba8, &bytes).unwrap().sampler())
}

fn floats(bytes: &[u8]) -> Vec<Vec4> {
    bytes.as_chunks().0.iter().map(|texel| Vec4::from(texel.map(f32::from)) / 255.0).collect()
}

fn every_transition_matches_plain_glow(api: &str, context: fn() -> uniformly::Result<Gl>) {
    let entries = catalogue();
    assert_eq!((entries.len(), transitions::names().unwrap().len()), (125, 125));
    let [from, to] = photos();

    let references: Vec<_> = {
        let owner = context().unwrap();
        let draw = |entry| plain_glow::draw(owner.glow(), entry, SIZE.as_ivec2().into(), [&from, &to], &STEPS);
        entries.iter().map(draw).collect()
    };
    on(context, |gl| {
        let [from, to] = upload_photos(gl);
        let target = Target::new(gl, SIZE, Format::Rgba8).unwrap();
        for (entry, references) in entries.iter().zip(&references) {
            let name = entry["name"].as_str().unwrap();
            let transition = Transition::open(name).unwrap();
            assert_eq!(transition.text, entry["glsl"], "{name}");
            let values = transition.values(gl, from.clone(), to.clone()).unwrap();
            let mut shader = Shader::with_source(values, transition.source());
            let references = match references {
                Ok(references) => references,
                Err(log) => {
                    assert!(is_es(gl) && NOT_GLSL_ES.contains(&name), "{name}: {log}");
                    let cause = "constant expression";
                    assert_says(log, &[cause]);
                    assert_says(shader.draw(gl, &target).unwrap_err(), &[&format!("/{name}.glsl:"), cause]);
                    continue;
                }
            };
            for (progress, reference) in STEPS.into_iter().zip(references) {
                let label = format!("{name}-{api}-{progress}");
                shader.set("progress", progress);
                shader.draw(gl, &target).unwrap_or_else(|error| panic!("{label}: {error}"));
                let picture = target.read(gl).unwrap();
                assert_same_picture(&label, SIZE, &picture, &floats(reference), 0.5 / 255.0);

                // Two blank pictures would be equal too.
                let colors: HashSet<_> = picture.into_iter().map(bytes).collect();
                let may_be_blank = progress == 0.4 && BLANK_MIDWAY.contains(&name);
                assert!(colors.len() > 20 || may_be_blank, "{label} is blank");
            }
            assert_ne!(references[0], references[2], "{name} ignores its progress");
        }
    });
}

#[test]
fn every_transition_matches_plain_glow_on_desktop_gl() {
    every_transition_matches_plain_glow("gl", Gl::headless);
}

#[test]
fn every_transition_matches_plain_glow_on_gles() {
    every_transition_matches_plain_glow("gles", Gl::headless_es);
}

/// Returns a function that draws a transition at each of `STEPS`.
fn painter(gpu: &mut Gpu) -> impl FnMut(&Transition) -> [Vec<Vec4>; 3] {
    let [from, to] = upload_photos(gpu);
    let target = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
    move |transition| {
        let values = transition.values(gpu, from.clone(), to.clone()).unwrap();
        let mut shader = Shader::with_source(values, transition.source());
        STEPS.map(|progress| {
            shader.set("progress", progress);
            shader.draw(gpu, &target).unwrap_or_else(|error| panic!("{}: {error}", transition.name));
            target.read(gpu).unwrap()
        })
    }
}

/// The PSNR between two sets of pictures, at the step where it is lowest.
fn agreement(a: &[Vec<Vec4>; 3], b: &[Vec<Vec4>; 3]) -> f64 {
    let error = |(a, b): (&Vec4, &Vec4)| f64::from(a.distance_squared(*b)) / 4.0;
    a.iter().zip(b).map(|(a, b)| psnr(a.iter().zip(b).map(error))).fold(f64::INFINITY, f64::min)
}

/// A piece of GLSL whose result depends on a rounding that GLSL leaves to the compiler, and the transitions that use it.
struct Fragile {
    text: &'static str,
    /// A replacement without that flaw. With it the backends must agree, which proves that there is no other cause.
    steady: &'static str,
    /// A replacement that changes one value by its last bit. With it, OpenGL must disagree with its own first picture.
    nudged: &'static str,
    transitions: &'static str,
}

const FRAGILE: [Fragile; 2] = [
    // Noise made as `fract(sin(x) * 43758.5)`. The first seven differ on Mesa, and the others only on NVIDIA's driver.
    Fragile {
        text: "fract(sin(",
        steady: "without_gain(slow_sin(",
        nudged: "fract(sin_of_next(",
        transitions: "crosshatch fragment luminance_melt randomNoisex static_wipe tangentMotionBlur TVStatic \
            BlockDissolve burn0 FilmBurn GridFlip old_tv_lost_signal perlin PuzzleRight randomsquares StaticFade \
            StripDatamoshGlitch",
    },
    // `m` is `mix(x, -2.0, 1.0)`, which need not be exactly -2. It differs on NVIDIA's driver.
    Fragile {
        text: "step(m, -2.0)",
        steady: "step(m, -1.999)",
        nudged: "step(m, -2.0000002)",
        transitions: "undulatingBurnOut",
    },
];
const HELPERS: &str = "float without_gain(float x) { return 0.5 + 1e-5 * x; }
    float slow_sin(float x) { return sin(x / 64.0); }
    float sin_of_next(float x) { return sin(intBitsToFloat(floatBitsToInt(x) + 1)); }\n";

#[test]
fn every_transition_is_the_same_on_vulkan_unless_it_hangs_on_a_last_bit() {
    let names = transitions::names().unwrap();
    assert_eq!(names.len(), 125);
    let mut faults = Vec::new();
    on(Gl::headless, |gl| {
        on_vulkan(|vulkan| {
            let mut gl = painter(gl);
            let mut vulkan = painter(vulkan);
            for name in &names {
                let published = Transition::open(name).unwrap();
                let reference = gl(&published);
                let decibels = agreement(&reference, &vulkan(&published));
                if decibels >= 50.0 {
                    continue;
                }
                let is_listed = |fragile: &&Fragile| fragile.transitions.split_whitespace().any(|known| known == name);
                let Some(Fragile { text, steady, nudged, .. }) = FRAGILE.iter().find(is_listed) else {
                    faults.push(format!("{name}: {decibels:.1} dB"));
                    continue;
                };
                let [steady, nudged] = [steady, nudged].map(|new| {
                    let mut changed = Transition::open(name).unwrap();
                    changed.text = HELPERS.to_owned() + &published.text.replace(text, new);
                    changed
                });
                let steady = agreement(&gl(&steady), &vulkan(&steady));
                let nudged = agreement(&gl(&nudged), &reference);
                let finding = format!("{name}: {decibels:.1} dB; steady {steady:.1} dB; nudged {nudged:.1} dB");
                println!("{finding}");
                if steady < 50.0 || nudged >= 50.0 {
                    faults.push(finding);
                }
            }
        })
    });
    assert!(faults.is_empty(), "{faults:#?}");
}
