//! The two programs to copy, in real windows under Xvfb, on each backend.

use std::{fs, path::Path, process::Command};

use image::{Rgba, RgbaImage};
use uniformly_desktop::{
    support::{Folder, distance, is_near, succeeds},
    x11::{Server, Window},
};

const PROGRAMS: [&str; 2] = ["hello_window", "hello_mesh"];

/// Runs a program on each backend in a window of 240x160. `check` gets the window, which is then closed.
fn on_each_backend(name: &str, check: impl Fn(&Window)) {
    let server = Server::start();
    let folder = Folder::new();
    for backend in ["gl", "vulkan"] {
        let mut command = folder.command(name);
        // The validation layer prints its messages, and the program prints nothing.
        command.env("UNIFORMLY_BACKEND", backend).env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
        let window = server.open(command.stdout(fs::File::create(folder.path("printed")).unwrap()));
        window.wait_for_title(name);
        window.resize(240, 160);
        check(&window);
        window.close();
        window.assert_exits_cleanly();
        assert_eq!(fs::read_to_string(folder.path("printed")).unwrap(), "");
    }
}

/// Whether the red channel holds rings around this point: the same at one distance, and unlike at others.
fn has_rings_around(screen: &RgbaImage, (x, y): (u32, u32)) -> bool {
    let red = |x, y| screen[(x, y)][0];
    let is_round = |radius| {
        let around = [red(x - radius - 1, y), red(x, y + radius), red(x, y - radius - 1)];
        around.iter().all(|other| other.abs_diff(red(x + radius, y)) <= 1)
    };
    (0..50).all(is_round) && (0..50).any(|radius| red(x + radius, y).abs_diff(red(x, y)) > 80)
}

fn check_rings(window: &Window) {
    window.wait_for_picture("green to the right and blue to the top, encoded as sRGB", |screen| {
        let without_red = |x, y| Rgba([0, screen[(x, y)][1], screen[(x, y)][2], 255]);
        screen.dimensions() == (240, 160)
            && is_near(without_red(239, 0), Rgba([0, 170, 170, 255]))
            && is_near(without_red(0, 159), Rgba([0, 3, 4, 255]))
    });
    window.click((150, 60));
    let first = window.wait_for_picture("rings around the pointer", |screen| has_rings_around(screen, (150, 60)));
    window.wait_for_picture("the rings to spread", |screen| distance(screen, &first) > 20.0);
}

#[test]
fn hello_window_spreads_rings_from_the_pointer() {
    on_each_backend("hello_window", check_rings);
}

const BACKDROP: Rgba<u8> = Rgba([0, 25, 56, 255]);
/// The two colours of the texture, in the light that falls on the top of the cube however it has turned.
const TOP_ORANGE: Rgba<u8> = Rgba([229, 114, 28, 255]);
const TOP_WHITE: Rgba<u8> = Rgba([229, 229, 229, 255]);

fn count(screen: &RgbaImage, test: impl Fn(Rgba<u8>) -> bool) -> usize {
    screen.pixels().filter(|&&pixel| test(pixel)).count()
}

/// In how many columns the cube's first pixel from the top is partly the backdrop.
///
/// Only the bright top of the cube is seen from there, so a whole pixel has all its red.
fn count_smooth_edges(screen: &RgbaImage) -> usize {
    let first_of_cube = |x| (0..screen.height()).map(|y| screen[(x, y)]).find(|&pixel| !is_near(pixel, BACKDROP));
    (0..screen.width()).filter_map(first_of_cube).filter(|pixel| pixel[0] < 210).count()
}

fn check_cube(window: &Window) {
    let first = window.wait_for_picture("a cube with a bright, checked top, darker sides and smooth edges", |screen| {
        screen.dimensions() == (240, 160)
            && is_near(screen[(0, 0)], BACKDROP)
            && is_near(screen[(120, 159)], BACKDROP)
            && count(screen, |pixel| is_near(pixel, TOP_ORANGE)) > 300
            && count(screen, |pixel| is_near(pixel, TOP_WHITE)) > 300
            && count(screen, |pixel| (80..220).contains(&pixel[0]) && pixel[0] == pixel[2]) > 1000
            && count_smooth_edges(screen) > 50
    });
    window.wait_for_picture("the cube to turn", |screen| distance(screen, &first) > 20.0);
}

#[test]
fn hello_mesh_spins_a_lit_textured_antialiased_cube() {
    on_each_backend("hello_mesh", check_cube);
}

fn source_of(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/bin/{name}.rs"))).unwrap()
}

/// A program can name only the dependencies of its crate, so it remains to check those, and that it reads no other file.
#[test]
fn each_program_is_one_safe_file_that_depends_on_the_library_alone() {
    let (_, dependencies) = include_str!("../Cargo.toml").split_once("\n[dependencies]\n").unwrap();
    assert!(dependencies.starts_with("uniformly = { workspace = true, features = [\"window\"] }\n\n["));
    for name in PROGRAMS {
        let source = source_of(name);
        assert!(source.contains("\n#![forbid(unsafe_code)]\n"), "{name}");
        for other_file in ["mod ", "include", "#[shader", "Texture::open", "uniformly_hello"] {
            assert!(!source.contains(other_file), "{name} has `{other_file}`");
        }
    }
}

/// In the workspace, the library has the features that other members ask for too. Here it has only its own.
#[test]
#[ignore = "builds every dependency anew; tests/release runs it"]
fn each_program_works_in_a_new_crate() {
    let server = Server::start();
    let folder = Folder::new();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-project");
    let cargo = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO"));
        command.env("CARGO_TARGET_DIR", &target).env("CARGO_PROFILE_DEV_DEBUG", "false");
        succeeds(command.args(arguments).current_dir(folder.path("")))
    };
    cargo(&["init", "--name", "copied", "--vcs", "none"]);
    cargo(&[
        "add",
        "uniformly",
        "--path",
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../runtime"),
        "--features",
        "window",
    ]);
    for (name, check) in PROGRAMS.into_iter().zip([check_rings, check_cube]) {
        folder.write("src/main.rs", source_of(name));
        cargo(&["build"]);
        let window = server.open(Command::new(target.join("debug/copied")).env_remove("WAYLAND_DISPLAY"));
        window.resize(240, 160);
        check(&window);
        window.close();
        window.assert_exits_cleanly();
    }
}
