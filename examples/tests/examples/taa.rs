//! The `taa` example, with each of its switches.

use image::{Rgba, RgbaImage, imageops::crop_imm};

use crate::support::{Folder, distance, is_near, is_smoothed, shrink};

#[test]
fn taa_comes_closer_to_a_supersampled_picture() {
    let folder = Folder::new();
    let truth = shrink(&folder.picture("taa --still --no-taa --frames 1 --size 1280x720"), 4);
    let aliased = distance(&folder.picture("taa --still --no-taa --frames 1 --size 320x180"), &truth);
    let smoothed = distance(&folder.picture("taa --still --size 320x180"), &truth);
    println!("error {aliased:.2} without TAA, {smoothed:.2} with");
    assert!(smoothed < 0.5 * aliased);
}

#[test]
fn taa_smooths_edges_while_the_camera_moves() {
    let folder = Folder::new();
    let off = folder.picture("taa --no-taa --size 320x180");
    let on = folder.picture("taa --size 320x180");
    assert!(is_smoothed(&on, &off));
    assert!(distance(&off, &folder.picture("taa --no-taa --frames 1 --size 320x180")) > 10.0, "the camera stood still");
}

#[test]
fn the_file_is_encoded_as_srgb_once() {
    // The sky is (0.5, 0.62, 0.8) in linear light, and (0.447, 0.527, 0.625) after the tone map.
    for switch in ["--no-taa", "--still"] {
        let sky = Folder::new().picture(&format!("taa {switch} --frames 2 --size 64x36"))[(0, 0)];
        assert!(is_near(sky, Rgba([178, 192, 207, 255])), "{sky:?}");
    }
}

#[test]
fn zero_frames_are_refused() {
    Folder::new().assert_fails("taa --frames 0", &["--frames"]);
}

#[test]
fn upscale_comes_closer_than_stretching() {
    let folder = Folder::new();
    let truth = shrink(&folder.picture("taa --still --no-taa --frames 1 --size 640x360"), 4);
    let stretched = distance(&folder.picture("taa --still --upscale 2 --no-taa --frames 1 --size 160x90"), &truth);
    let upscaled = distance(&folder.picture("taa --still --upscale 2 --size 160x90"), &truth);
    assert!(upscaled < 0.5 * stretched, "error {stretched:.2} stretched, {upscaled:.2} upscaled");
    folder.assert_fails("taa --upscale 4", &["--upscale", "1 to 3"]);
}

#[test]
fn the_flying_ball_has_motion_vectors_and_it_alone_is_blurred() {
    let folder = Folder::new();
    let [sharp, blurred, motion] = ["", " --blur", " --view motion"]
        .map(|flags| folder.picture(&format!("taa --no-taa --frames 20 --size 320x180{flags}")));
    let is_purple = |Rgba([red, green, blue, _]): Rgba<u8>| red > green && blue.saturating_sub(green) > 60;
    let ball: Vec<_> = sharp.enumerate_pixels().filter(|(.., pixel)| is_purple(**pixel)).collect();
    assert!(ball.len() > 200 && ball.iter().all(|&(x, y, _)| motion[(x, y)][0] == 255), "it flies to the right");

    let is_by_the_ball = |x: u32, y: u32| ball.iter().any(|&(bx, by, _)| x.abs_diff(bx).max(y.abs_diff(by)) < 6);
    let changed: Vec<_> =
        sharp.enumerate_pixels().filter(|&(x, y, pixel)| pixel[1].abs_diff(blurred[(x, y)][1]) > 40).collect();
    let near = changed.iter().filter(|&&(x, y, _)| is_by_the_ball(x, y)).count();
    assert!(near > 20 && near * 10 > changed.len() * 9, "{near} of {}", changed.len());
}

#[test]
fn denoise_smooths_the_sampled_shadows_and_clouds_darken_the_ground() {
    let folder = Folder::new();
    let picture = |flags: &str| folder.picture(&format!("taa --still --no-taa --size 160x90 {flags}"));
    let flicker = |flags| distance(&picture(&format!("{flags} --frames 7")), &picture(&format!("{flags} --frames 8")));
    assert!(flicker("--noise --denoise") < flicker("--noise") / 4.0);

    let clear = picture("--frames 1");
    let cloudy = picture("--clouds --frames 2");
    assert!(distance(&clear, &cloudy) > 10.0 && clear.iter().zip(cloudy.iter()).all(|(clear, cloudy)| cloudy <= clear));
}

#[test]
fn each_half_of_a_split_screen_is_what_it_would_be_alone() {
    let folder = Folder::new();
    let picture = |flags: &str| folder.picture(&format!("taa --frames 6 {flags}"));
    let half = |whole: &RgbaImage, x| crop_imm(whole, x, 0, 80, 60).to_image();
    let filtered = picture("--blur --size 80x60");
    let unfiltered = picture("--no-taa --size 80x60");
    let compared = picture("--blur --split unfiltered --size 160x60");
    assert!(distance(&half(&compared, 0), &unfiltered) < 0.1 && distance(&half(&compared, 80), &filtered) < 0.1);
    let cameras = picture("--blur --split camera --size 160x60");
    assert!(distance(&half(&cameras, 0), &filtered) > 30.0 && distance(&half(&cameras, 80), &filtered) < 0.1);
    picture("--upscale 3 --split camera --view age --size 1x1");
}

#[test]
fn the_debug_views_show_depth_and_a_history_that_builds_up() {
    let folder = Folder::new();
    let view = |flags: &str| folder.picture(&format!("taa --still --size 64x36 --view {flags}"));
    let depth = view("depth --frames 1");
    assert!(depth[(0, 0)][2] > depth[(0, 0)][0], "the sky is blue");
    assert!(depth[(0, 35)][0] < depth[(0, 20)][0] && depth[(0, 20)][0] < depth[(0, 10)][0], "the floor recedes");
    assert_eq!(view("rejection --frames 1")[(0, 0)][0], 255);
    assert!(view("rejection --frames 8")[(0, 0)][0] < 64);
    assert!(view("age --upscale 2 --frames 16")[(0, 0)][0] > view("age --upscale 2 --frames 1")[(0, 0)][0] + 20);
}
