//! The command line and the errors that all the examples share.

use uniformly_tests::assert_says;

use crate::support::{Folder, assert_fails, count_colors, succeeds};

const EXAMPLES: [&str; 6] = ["denoise", "fractal", "opacity", "swarm", "taa", "transition"];

#[test]
fn help_needs_no_display_and_no_driver() {
    for name in EXAMPLES {
        let help = succeeds(&mut Folder::new().without_driver(&format!("{name} --help")));
        assert_says(help, &[&format!("Usage: {name}"), "--out <FILE>"]);
    }
}

#[test]
fn with_no_display_a_picture_is_written_and_named() {
    for name in EXAMPLES {
        let folder = Folder::new();
        let file = format!("{name}.png");
        let frames = if ["denoise", "fractal", "taa"].contains(&name) { " --frames 1" } else { "" };
        let said = succeeds(&mut folder.command(&format!("{name} --size 160x90{frames}")));
        assert_says(said, &["No display", &folder.path(&file).canonicalize().unwrap().to_string_lossy()]);
        let picture = folder.open(&file);
        assert_eq!(picture.dimensions(), (160, 90));
        assert!(count_colors(&picture) > 100, "{name} is blank");
    }
}

#[test]
fn a_display_that_cannot_be_opened_counts_as_none() {
    for variable in ["DISPLAY", "WAYLAND_DISPLAY"] {
        let folder = Folder::new();
        succeeds(folder.command("opacity").env(variable, folder.path("absent")));
        assert_eq!(folder.open("opacity.png").dimensions(), (960, 540));
    }
}

#[test]
fn a_picture_that_was_not_asked_for_replaces_no_file() {
    let folder = Folder::with_photos();
    let photo = folder.open("red.png");
    folder.save("opacity.png", &photo);
    assert_says(succeeds(&mut folder.command("opacity opacity.png")), &["opacity-2.png"]);
    assert_eq!(folder.open("opacity.png"), photo);
}

#[test]
fn an_input_is_never_overwritten_under_any_of_its_names() {
    let folder = Folder::with_photos();
    let photo = folder.open("red.png");
    std::fs::hard_link(folder.path("red.png"), folder.path("link.png")).unwrap();
    for line in [
        "opacity red.png --out ./red.png",
        "opacity red.png --out link.png",
        "transition fade red.png blue.png --out red.png",
        "transition fade blue.png red.png --out red.png",
        "transition luma --set luma=red.png --out red.png",
    ] {
        folder.assert_fails(line, &["would overwrite the input red.png"]);
    }
    assert_eq!(folder.open("red.png"), photo);
}

#[test]
fn a_missing_or_broken_photo_is_named() {
    let folder = Folder::with_photos();
    folder.write("text.png", "not a picture");
    folder.write("cut.png", &std::fs::read(folder.path("red.png")).unwrap()[..50]);
    for start in ["opacity ", "transition fade red.png ", "transition luma --set luma="] {
        for (photo, cause) in [("absent.png", "No such file"), ("text.png", "not a PNG"), ("cut.png", "end of file")] {
            folder.assert_fails(&format!("{start}{photo} --out out.png"), &[photo, cause]);
        }
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn a_bad_output_is_named() {
    let folder = Folder::new();
    folder.assert_fails("opacity --out absent/out.png", &["absent/out.png", "No such file"]);
    folder.assert_fails("opacity --out out.txt", &["out.txt", "format"]);
    folder.assert_fails("opacity --size 0x10", &["0x10", "1280x720"]);
}

#[test]
fn no_usable_driver_is_named_as_the_cause() {
    for name in EXAMPLES {
        let folder = Folder::new();
        assert_fails(&mut folder.without_driver(name), &["no usable OpenGL driver", "EGL"]);
    }
}
