//! Real windows, under Xvfb.

use image::{Rgba, RgbaImage};

use crate::{
    support::{BLACK, BLUE, Folder, RED, assert_fails, count_colors, distance, is_near, is_smoothed},
    x11::Server,
};

fn looks_like(file: &RgbaImage) -> impl Fn(&RgbaImage) -> bool {
    |screen| screen.dimensions() == file.dimensions() && distance(screen, file) < 1.0
}

#[test]
fn the_taa_window_opens_resizes_follows_its_keys_and_closes() {
    let server = Server::start();
    let folder = Folder::new();
    let [small, large] =
        ["240x160", "320x200"].map(|size| folder.picture(&format!("taa --still --no-taa --frames 1 --size {size}")));

    let window = server.open(&mut folder.command("taa --still --no-taa --size 240x160"));
    window.wait_for_title("TAA off");
    window.wait_for_picture("the scene, in the colours of the file", looks_like(&small));
    window.resize(320, 200);
    window.wait_for_picture("the scene at the new size", looks_like(&large));

    window.press("t");
    window.wait_for_title("TAA on");
    window.wait_for_picture("smooth edges", |screen| is_smoothed(screen, &large));
    window.resize(240, 160);
    window.wait_for_picture("smooth edges at the first size", |screen| is_smoothed(screen, &small));
    window.press("T");
    window.wait_for_picture("jagged edges again", looks_like(&small));

    window.press("c");
    let cut = window.wait_for_picture("another shot", |screen| distance(screen, &small) > 30.0);
    window.press("space");
    window.wait_for_title("Space: stop");
    window.wait_for_picture("the camera to move", |screen| distance(screen, &cut) > 20.0);

    window.close();
    window.assert_exits_cleanly();
}

#[test]
fn the_opacity_window_shows_alpha_over_a_checkerboard_and_keeps_the_photos_shape() {
    let server = Server::start();
    let folder = Folder::with_photos();
    let window = server.open(&mut folder.command("opacity red.png --opacity 0.9 --size 128x128"));
    window.wait_for_picture("two kinds of square behind the photo", |screen| {
        is_near(screen[(8, 56)], Rgba([245, 15, 15, 255])) && is_near(screen[(24, 56)], Rgba([250, 20, 20, 255]))
    });
    window.press("Up");
    window.wait_for_title("opacity 1.00");
    let letterboxed = RgbaImage::from_fn(128, 128, |_, y| if (32..96).contains(&y) { RED } else { BLACK });
    window.wait_for_picture("the opaque photo between bars", looks_like(&letterboxed));
    window.press("Escape");
    window.assert_exits_cleanly();
}

#[test]
fn the_transition_window_plays_by_itself() {
    let server = Server::start();
    let folder = Folder::with_photos();
    let window = server.open(&mut folder.command("transition fade red.png blue.png --size 64x32"));
    for color in [BLUE, RED] {
        window.wait_for_picture("each photo in turn", |screen| screen[(32, 16)] == color);
    }
    window.close();
    window.assert_exits_cleanly();
}

#[test]
fn with_a_display_errors_still_name_their_cause() {
    let server = Server::start();
    let folder = Folder::new();
    for (mut command, cause) in [
        (folder.without_driver("taa"), "no usable OpenGL driver"),
        (folder.command("opacity absent.png"), "absent.png"),
        (folder.command("opacity --opacity 2"), "opacity"),
    ] {
        assert_fails(command.env("DISPLAY", &server.display), &[cause]);
    }
}

#[test]
fn the_keys_switch_the_filters() {
    let server = Server::start();
    let folder = Folder::new();
    let taa = [("u", "U: 1.5x"), ("b", "blur on"), ("d", "denoise on"), ("v", "V: Motion"), ("s", "split Unfiltered")];
    for (name, keys) in [
        ("taa", &taa[..]),
        ("fractal", &[("Up", "50% a frame"), ("r", "reprojection off"), ("f", "100% a frame")]),
        ("swarm --objects 30000", &[("b", "by loop: 30000 draws"), ("b", "by batch")]),
        ("denoise", &[("d", "Denoise off")]),
    ] {
        let window = server.open(&mut folder.command(&format!("{name} --size 64x48")));
        window.wait_for_picture("a first frame", |screen| count_colors(screen) > 100);
        for (key, title) in keys {
            window.press(key);
            window.wait_for_title(title);
        }
        window.close();
        window.assert_exits_cleanly();
    }
}
