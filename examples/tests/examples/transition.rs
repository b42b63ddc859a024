//! The `transition` example.

use image::{Rgba, RgbaImage};
use uniformly_tests::assert_says;

use crate::support::{BLUE, Folder, GREEN, RED, is_near, succeeds};

#[test]
fn progress_goes_from_one_photo_to_the_other() {
    let folder = Folder::with_photos();
    for (option, color) in [(" --progress 0", RED), ("", Rgba([153, 0, 102, 255])), (" --progress 1", BLUE)] {
        let picture = folder.picture(&format!("transition fade red.png blue.png{option}"));
        assert_eq!(picture.dimensions(), (32, 16));
        assert!(picture.pixels().all(|pixel| is_near(*pixel, color)), "{option}");
    }
}

#[test]
fn a_second_photo_of_another_shape_is_cropped_and_not_squeezed() {
    let folder = Folder::with_photos();
    let in_middle = |along| if (16..48).contains(&along) { GREEN } else { BLUE };
    folder.save("wide.png", &RgbaImage::from_fn(64, 16, |x, _| in_middle(x)));
    folder.save("tall.png", &RgbaImage::from_fn(64, 64, |_, y| in_middle(y)));
    for photo in ["wide.png", "tall.png"] {
        let picture = folder.picture(&format!("transition fade red.png {photo} --progress 1"));
        assert!(picture.pixels().all(|pixel| is_near(*pixel, GREEN)), "{photo}");
    }
}

#[test]
fn parameters_are_set_by_name() {
    let folder = Folder::with_photos();
    let ends = |settings: &str| {
        let picture = folder.picture(&format!("transition {settings} red.png blue.png --progress 0.5"));
        [picture[(0, 8)], picture[(31, 8)]]
    };
    assert_eq!(ends("directionalwipe --set smoothness=0.1 --set direction=1,0"), [BLUE, RED]);
    assert_eq!(ends("directionalwipe --set smoothness=0.1 --set direction=-1,0"), [RED, BLUE]);
    folder.save("mask.png", &RgbaImage::from_fn(32, 16, |x, _| if x < 16 { GREEN } else { RED }));
    assert_eq!(ends("luma --set luma=mask.png"), [BLUE, RED]);
}

#[test]
fn a_file_of_the_users_has_defaults_in_each_form_of_comment() {
    let text = "// uniform float gone; // = nonsense
        /* uniform float hidden; // = nonsense */
        uniform highp float r /* = 0.2 */, g /* = 0.4 */;
        uniform ivec2 a, b; // = ivec2(3); // both
        uniform bool opaque; /* = true */
        vec4 transition(vec2 uv) { return vec4(r, g, float(a.x + b.y) / 10.0, opaque); }";
    let folder = Folder::with_photos();
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        folder.write("own.glsl", text);
        assert_eq!(folder.picture("transition own.glsl red.png")[(0, 0)], Rgba([51, 102, 153, 255]));
    }
    let changed = folder.picture("transition own.glsl red.png --set g=1 --set b=0,7 --set opaque=false");
    assert_eq!(changed[(0, 0)], Rgba([51, 255, 255, 0]));
}

#[test]
fn a_fault_in_a_transition_names_its_own_file_and_line() {
    let folder = Folder::new();
    for (text, cause) in [
        ("// One.\n\nvec4 transition(vec2 uv) { return undeclared; }", "undeclared"),
        ("// One.\n\nuniform float speed; // = fast", "fast"),
        ("// One.\n\nuniform float speed;\nvec4 transition(vec2 uv) { return vec4(speed); }", "speed"),
    ] {
        folder.write("own.glsl", text);
        folder.assert_fails("transition own.glsl", &["own.glsl:3", cause]);
    }
    folder.write("empty.glsl", "");
    folder.assert_fails("transition empty.glsl", &["empty.glsl", "'transition'"]);
}

#[test]
fn a_wrong_name_or_value_is_answered_with_the_right_ones() {
    let folder = Folder::new();
    folder.assert_fails("transition crosszom", &["`crosszom`", "CrossZoom", "--list"]);
    folder.assert_fails("transition absent.glsl", &["absent.glsl", "No such file"]);
    folder.assert_fails("transition cube --set zoom=1", &["`zoom`", "persp", "unzoom", "reflection", "floating"]);
    folder.assert_fails("transition fade --set zoom=1", &["`zoom`", "no parameters"]);
    folder.assert_fails("transition burn --set color=1,2", &["`color`", "vec3", "`1,2`"]);
    folder.assert_fails("transition Box --set location=0.5", &["`location`", "int", "`0.5`"]);
    folder.assert_fails("transition cube --set persp=nan", &["`persp`", "`nan`"]);
    folder.assert_fails("transition cube --set persp", &["NAME=VALUE"]);
    folder.assert_fails("transition --progress 2", &["--progress", "0 to 1"]);
}

#[test]
fn the_list_has_every_transition_with_its_defaults() {
    let folder = Folder::new();
    let list = succeeds(&mut folder.without_driver("transition --list"));
    assert_eq!(list.lines().filter(|line| !line.starts_with(' ')).count(), 125);
    assert_says(list, &["sampler2D displacementMap"]);
    let one = succeeds(&mut folder.command("transition burn --list"));
    assert_eq!(one, "burn:\n    vec3 color = vec3(0.9, 0.4, 0.2)\n");
}
