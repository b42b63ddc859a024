//! The program: its window under Xvfb, and its command line.

use std::cell::Cell;

use image::RgbaImage;
use uniformly_desktop::{
    support::{Folder, count_colors},
    x11::Server,
};

use crate::published;

#[test]
fn the_window_orbits_shows_its_inspector_saves_a_target_and_takes_dropped_files() {
    let folder = Folder::new();
    let server = Server::start();
    let mut command =
        folder.command("viewer --backend vulkan --validate --antialiasing none --show normal --size 400x120");
    let window = server.open(command.arg(published("glTF2/BoxTextured-glTF-Binary/BoxTextured.glb")));
    let middle = |screen: &RgbaImage| screen[(200, 60)].0;
    window.wait_for_picture("the inspector", |screen| middle(screen)[2] < 100 && count_colors(screen) > 50);
    window.press("i");
    window.wait_for_picture("the face towards +z", |screen| middle(screen)[2] == 255);
    window.hold((390, 60));
    // The pointer is dragged a little at a time, since egui merges the input of one frame.
    let x = Cell::new(390u32);
    window.wait_for_picture("the face towards +x", |screen| {
        let has_turned = middle(screen)[0] == 255;
        if !has_turned {
            x.set(x.get().saturating_sub(3));
            window.hold((x.get(), 60));
        }
        has_turned
    });
    window.press("s");
    window.wait_for_picture("the saved file", |_| image::open(folder.path("normal.png")).is_ok());
    assert_eq!(middle(&folder.open("normal.png"))[0], 255);
    folder.write("cut.glb", "glTF");
    window.drop_files(&[folder.path("cut.glb"), published("glTF2/BoxTexcoords-glTF/boxTexcoords.gltf")]);
    window.wait_for_title("boxTexcoords.gltf");
    window.wait_for_picture("the inspector, which an error opens", |screen| count_colors(screen) > 50);
    window.close();
    window.assert_exits_cleanly();
}

#[test]
fn bad_arguments_are_errors() {
    let folder = Folder::new();
    folder.write("cut.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n");
    folder.assert_fails("viewer absent.glb --out a.png", &["cannot open absent.glb"]);
    folder.assert_fails("viewer cut.hdr --out a.png", &["cut.hdr"]);
    folder.assert_fails("viewer --upscale 9 --out a.png", &["upscale", "9"]);
}
