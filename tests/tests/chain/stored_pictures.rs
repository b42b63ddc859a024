//! Presets that version 1 saved, beside the pictures that it drew from them.
//!
//! A picture is the result's texels as little-endian floats, bottom row first.

use std::{
    fs,
    path::{Path, PathBuf},
};

use uniformly::{
    Catalog, Chain, Convention, Epoch, Format, Frame, FrameHistory, Gpu, Target, Texture,
    glam::{Mat4, UVec2, Vec3, Vec4, uvec2, vec4},
    jitter,
};
use uniformly_tests::*;

const SIZE: UVec2 = uvec2(16, 12);

/// These are tuned from release to release, so their pictures may change.
const TEMPORAL: [&str; 4] = ["taa", "upscale", "motion_blur", "denoise"];

fn preset_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/chain/version_1/filters/{name}.json"))
}

/// Ramps and a sharp edge, with light above 1 and a part that is transparent.
fn input_texels() -> Vec<Vec4> {
    let texel = |index: u32| {
        let x = (index % SIZE.x) as f32;
        let y = (index / SIZE.x) as f32;
        let blue = if x + y > 14.0 { 1.5 } else { 0.125 };
        vec4(x / 16.0, y / 16.0, blue, (y / 4.0).min(1.0))
    };
    (0..SIZE.element_product()).map(texel).collect()
}

/// Draws four frames of a slow pan, and returns the last.
fn draw(gpu: &mut Gpu, chain: &mut Chain) -> Target {
    let mut texture = |texels: &[Vec4]| Texture::new(gpu, SIZE, Format::Rgba32F, bytemuck::cast_slice(texels)).unwrap();
    let color = texture(&input_texels());
    let depth = texture(&vec![Vec4::splat(0.5); SIZE.element_product() as usize]);
    let output = Target::new(gpu, chain.size_for(SIZE), Format::Rgba32F).unwrap();
    let mut history = FrameHistory::new(Convention::OPENGL);
    let epoch = Epoch::new();
    for id in 0..4 {
        history.capture(id, Mat4::from_translation(Vec3::X * 0.1 * id as f32), SIZE, epoch);
        let frame = Frame::new(&history, jitter(id, 32), color.sampler(), depth.sampler());
        // The input's alpha is coverage. Version 1's `Bloom` took every alpha for that, and now the frame must say so.
        chain.draw_frame(gpu, &frame.transparent(), &output).unwrap();
    }
    output
}

#[test]
fn each_filter_of_version_1_opens_whole_and_draws_the_same() {
    let catalog = Catalog::shipped();
    let mut names: Vec<_> = fs::read_dir(preset_path("").parent().unwrap())
        .unwrap()
        .filter_map(|entry| Some(entry.unwrap().file_name().to_str()?.strip_suffix(".json")?.to_owned()))
        .collect();
    names.sort();
    assert_eq!(names.len(), 22, "21 filters, and a graph of several");

    on_each_api(|gpu| {
        for name in &names {
            let path = preset_path(name);
            let mut chain = Chain::open_preset(&path, &catalog).unwrap();
            let saved = chain.to_json(&catalog).unwrap();
            let is_rewritten = |line: &str| line.contains("\"file\"") || line.contains("\"version\"");
            for line in fs::read_to_string(&path).unwrap().lines().filter(|line| !is_rewritten(line)) {
                assert!(saved.contains(line.trim().trim_end_matches(',')), "{name} has lost {line}");
            }
            if TEMPORAL.contains(&name.as_str()) {
                continue;
            }
            let output = draw(gpu, &mut chain);
            let stored: Vec<Vec4> = bytemuck::pod_collect_to_vec(&fs::read(path.with_extension("f32")).unwrap());
            // Version 1 rounded to half floats between draws, which is up to 0.002 at these levels.
            assert_same_picture(name, output.size(), &output.read(gpu).unwrap(), &stored, 0.004);
        }
    });
}
