//! Vulkan windows under Xvfb. The validation layer is on, so any message from it makes the example fail.

use image::{Rgba, RgbaImage};

use crate::{
    support::{Folder, assert_fails, distance, is_near, is_smoothed},
    x11::Server,
};

/// Whether this is the dial at this size: the sky above, the ground below, and a round face between them.
fn is_dial(width: u32, height: u32) -> impl Fn(&RgbaImage) -> bool {
    move |screen| {
        let face = screen.pixels().filter(|pixel| pixel[0] == 255 && pixel[2] == 0).count() as f32;
        let circle = std::f32::consts::PI * (0.4 * width.min(height) as f32).powi(2);
        screen.dimensions() == (width, height)
            && is_near(screen[(width - 1, 0)], Rgba([102, 153, 255, 255]))
            && is_near(screen[(width - 1, height - 1)], Rgba([51, 102, 51, 255]))
            && (face / circle - 1.0).abs() < 0.03
    }
}

#[test]
fn the_swapchain_survives_resizes_minimising_and_going_out_of_date_and_a_steady_frame_never_idles() {
    let server = Server::start();
    let folder = Folder::new();
    let window = server.open(folder.use_faulty_loader(&mut folder.command("swapchain --validate --size 120x80")));
    let first = window.wait_for_picture("the dial", is_dial(120, 80));
    window.wait_for_picture("the dial to turn", |screen| distance(screen, &first) > 5.0);
    folder.assert_swapchain_recovers();
    window.resize(90, 110);
    window.wait_for_picture("the dial after a size of zero", is_dial(90, 110));

    for (width, height) in [(200, 90), (1, 1), (61, 150), (300, 300), (64, 64)] {
        window.resize(width, height);
        window.wait_for_picture("the new size", |screen| width == 1 || is_dial(width, height)(screen));
    }

    window.set_mapped(false);
    window.resize(100, 70);
    window.set_mapped(true);
    window.wait_for_picture("the dial to come back", is_dial(100, 70));

    window.press("Escape");
    window.assert_exits_cleanly();
}

#[test]
fn the_taa_window_on_vulkan_shows_what_opengl_writes_to_a_file() {
    let server = Server::start();
    let folder = Folder::new();
    let [small, large] =
        ["240x160", "320x200"].map(|size| folder.picture(&format!("taa --still --no-taa --frames 1 --size {size}")));
    let line = "taa --backend vulkan --validate --still --no-taa --size 320x200";
    let window = server.open(folder.use_faulty_loader(&mut folder.command(line)));
    window.wait_for_picture("the scene", |screen| distance(screen, &large) < 1.0);
    // The scene is not animated, so only the window's own request can replace the frame that is lost.
    folder.write("acquire-out-of-date", "");
    window.resize(240, 160);
    window.wait_for_picture("the scene at the new size", |screen| distance(screen, &small) < 1.0);
    window.press("t");
    window.wait_for_picture("smooth edges", |screen| is_smoothed(screen, &small));
    window.close();
    window.assert_exits_cleanly();
}

#[test]
fn no_display_and_no_driver_are_named_as_the_cause() {
    let server = Server::start();
    let folder = Folder::new();
    folder.assert_fails("swapchain", &["no display"]);
    for line in ["swapchain", "ash_taa", "taa --backend vulkan", "taa --backend vulkan --out out.png"] {
        assert_fails(folder.without_driver(line).env("DISPLAY", &server.display), &["no usable Vulkan driver"]);
    }
}
