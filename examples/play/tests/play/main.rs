//! The player as a user runs it: writing pictures, and in its window under Xvfb.

use image::{Rgba, RgbaImage};
use uniformly_desktop::{
    support::{Folder, RED, count_colors, distance, is_near, succeeds},
    x11::Server,
};

/// A shader as The Book of Shaders has them.
const PLAIN: &str = "precision mediump float;
uniform vec2 u_resolution;
uniform float u_time;
uniform float level; // = 0.2; 0..1
void main() { gl_FragColor = vec4(u_time / 10.0, level, u_resolution.x / 255.0, 1.0); }";

/// An ISF that adds a share of its input to a persistent buffer at each frame.
const ISF: &str = r#"/*{
    "ISFVSN": "2",
    "INPUTS": [
        { "NAME": "inputImage", "TYPE": "image" },
        { "NAME": "share", "TYPE": "float", "DEFAULT": 0.2, "MIN": 0, "MAX": 1 },
        { "NAME": "blue", "TYPE": "long", "VALUES": [0, 4], "LABELS": ["None", "Some"], "DEFAULT": 0 }
    ],
    "PASSES": [{ "TARGET": "sum", "PERSISTENT": true, "FLOAT": true }, {}]
}*/
void main() {
    vec4 last = IMG_THIS_PIXEL(sum);
    gl_FragColor = PASSINDEX == 0 ? last + share * IMG_THIS_PIXEL(inputImage) : vec4(last.rg, float(blue) / 10.0, 1.0);
}"#;

#[track_caller]
fn assert_near(seen: Rgba<u8>, [red, green, blue]: [u8; 3]) {
    assert!(is_near(seen, Rgba([red, green, blue, 255])), "{seen:?} is not {red}, {green}, {blue}");
}

/// Whether the panel beside the picture has an error's red text.
fn has_error(screen: &RgbaImage) -> bool {
    screen.enumerate_pixels().any(|(x, _, &Rgba([red, green, ..]))| x > 160 && red > 200 && green < 150)
}

#[test]
fn a_plain_shader_gets_the_time_the_size_and_its_settings() {
    let folder = Folder::new();
    folder.write("plain.frag", PLAIN);
    assert_near(folder.picture("play plain.frag --size 40x8 --frames 1")[(0, 0)], [0, 51, 40]);
    let line = "play plain.frag --size 20x8 --frames 61 --time 3 --set level=0.6 --backend vulkan --validate";
    assert_near(folder.picture(line)[(0, 0)], [102, 153, 20]);
}

#[test]
fn a_plain_shader_gets_its_vertex_stage_the_sizes_and_numbers_beyond_its_sliders() {
    let folder = Folder::with_photos();
    let vertex = "attribute vec4 position; uniform float texelWidth; varying float step;
        void main() { gl_Position = position; step = texelWidth; }";
    let fragment =
        "uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution, u_mouse; uniform float levels; varying float step;
        void main() { gl_FragColor = vec4(step * levels, u_tex0Resolution.y / 255.0, u_mouse.x / 255.0, 1.0); }";
    folder.write("edge.vert", vertex);
    folder.write("edge.frag", fragment);
    let picture = folder.picture("play edge.frag red.png --set levels=8 --set u_mouse=50,9 --frames 1");
    assert_near(picture[(0, 0)], [64, 16, 50]);
}

#[test]
fn every_frame_of_an_isf_is_written_at_the_size_of_the_photo() {
    let folder = Folder::with_photos();
    folder.write("sum.fs", ISF);
    succeeds(&mut folder.command("play sum.fs red.png --frames 3 --out-dir frames --set blue=Some"));
    for (name, red) in [("0000", 51), ("0001", 102), ("0002", 153)] {
        let frame = folder.open(&format!("frames/{name}.png"));
        assert_eq!(frame.dimensions(), (32, 16));
        assert_near(frame[(5, 5)], [red, 0, 102]);
    }
    assert!(!folder.path("frames/0003.png").exists());
}

#[test]
fn a_shadertoy_takes_further_pictures_by_name() {
    let folder = Folder::with_photos();
    folder
        .write("toy.glsl", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) + texture(iChannel1, p); }");
    assert_near(folder.picture("play toy.glsl red.png --set iChannel1=blue.png --frames 1")[(0, 0)], [255, 0, 255]);
}

#[test]
fn the_sample_ripples_alike_on_both_backends() {
    let folder = Folder::new();
    let early = folder.picture("play --size 96x54 --frames 1");
    let late = folder.picture("play --size 96x54 --frames 20");
    assert!(count_colors(&late) > 200 && distance(&early, &late) > 5.0);
    assert!(distance(&late, &folder.picture("play --size 96x54 --frames 20 --backend vulkan --validate")) < 1.0);
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::with_photos();
    folder.write("plain.frag", PLAIN);
    folder.write("broken.glsl", "\nvoid mainImage(out vec4 c, vec2 p) { c = oops; }");
    folder.write("look.json", r#"{ "version": 2, "passes": [] }"#);
    folder.write("empty.frag", "");
    folder.assert_fails("play empty.frag --out a.png", &["empty.frag: error"]);
    folder.assert_fails("play absent.fs --out a.png", &["absent.fs"]);
    folder.assert_fails("play broken.glsl --out a.png", &["broken.glsl:2", "oops"]);
    folder.assert_fails("play look.json --out a.png", &["look.json", "neither GLSL nor"]);
    folder.assert_fails("play plain.frag --set levle=1 --out a.png", &["`levle`", "`level`"]);
    folder.assert_fails("play plain.frag --set level=2 --out a.png", &["`level` holds 2"]);
    folder.assert_fails("play plain.frag --set level=red --out a.png", &["`red` is not a `float`"]);
    folder.assert_fails("play plain.frag red.png --out red.png", &["would overwrite"]);
    assert_eq!(folder.open("red.png")[(0, 0)], RED);
}

#[test]
fn the_window_follows_the_mouse_and_the_file_and_keeps_the_last_good_shader() {
    let toy = |color: &str| format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4({color}, 1); }}");
    let folder = Folder::new();
    folder.write("toy.glsl", toy("iMouse.xy / 255.0, iMouse.z > 0.0"));
    let server = Server::start();
    let window = server.open(&mut folder.command("play toy.glsl --size 480x160"));
    let wait_for = |what, [red, green, blue]: [u8; 3]| {
        window.wait_for_picture(what, |screen| is_near(screen[(5, 5)], Rgba([red, green, blue, 255])))
    };
    window.hold((100, 40));
    wait_for("the press", [100, 120, 255]);
    window.release((100, 40));
    wait_for("the release", [100, 120, 0]);

    folder.write("toy.glsl", toy("oops"));
    assert_near(window.wait_for_picture("the error", has_error)[(5, 5)], [100, 120, 0]);
    folder.write("toy.glsl", toy("0.2, 0.4, 0.6"));
    wait_for("the mended shader", [51, 102, 153]);
    window.wait_for_picture("the error to go", |screen| !has_error(screen));
    window.press("Escape");
    window.assert_exits_cleanly();
}

#[test]
fn a_slider_moves_its_value_which_outlasts_a_save() {
    let shader =
        |blue: f32| format!("uniform float level; void main() {{ gl_FragColor = vec4(level, 0.0, {blue:?}, 1.0); }}");
    let folder = Folder::new();
    folder.write("plain.frag", shader(1.0));
    let server = Server::start();
    let window = server.open(&mut folder.command("play plain.frag --size 480x160 --backend vulkan --validate"));
    window.wait_for_picture("blue", |screen| screen[(5, 5)] == Rgba([0, 0, 255, 255]));
    window.hold((310, 40));
    let red = window.wait_for_picture("the slider to move", |screen| screen[(5, 5)][0] > 50)[(5, 5)][0];
    window.release((310, 40));
    folder.write("plain.frag", shader(0.0));
    window.wait_for_picture("the same red", |screen| screen[(5, 5)] == Rgba([red, 0, 0, 255]));
    window.close();
    window.assert_exits_cleanly();
}

#[test]
fn a_default_that_was_edited_in_a_broken_save_takes_effect_once_that_is_mended() {
    let shader = |default: f32, blue: &str| {
        format!("uniform float level; // = {default}\nvoid main() {{ gl_FragColor = vec4(0.0, level, {blue}, 1.0); }}")
    };
    let folder = Folder::new();
    folder.write("plain.frag", shader(0.2, "0.0"));
    let server = Server::start();
    let window = server.open(&mut folder.command("play plain.frag --size 480x160"));
    window.wait_for_picture("the first default", |screen| is_near(screen[(5, 5)], Rgba([0, 51, 0, 255])));
    folder.write("plain.frag", shader(0.6, "oops"));
    window.wait_for_picture("the error", has_error);
    folder.write("plain.frag", shader(0.6, "1.0"));
    assert_near(window.wait_for_picture("blue", |screen| screen[(5, 5)][2] == 255)[(5, 5)], [0, 153, 255]);
    window.close();
    window.assert_exits_cleanly();
}

#[test]
fn a_frame_never_replaces_the_photo() {
    let folder = Folder::with_photos();
    folder.write("plain.frag", PLAIN);
    std::fs::rename(folder.path("red.png"), folder.path("0000.png")).unwrap();
    folder.assert_fails("play plain.frag 0000.png --out-dir .", &["writing ./0000.png would overwrite the input"]);
    assert_eq!(folder.open("0000.png")[(0, 0)], RED);
}
