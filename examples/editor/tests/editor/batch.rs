//! The editor without a window.

use std::{fs, process::Command};

use image::{ImageBuffer, Rgb, Rgba, RgbaImage};
use uniformly_desktop::support::{Folder, RED, assert_fails, is_near, succeeds};

use crate::{decode, grey, photo};

/// Makes a folder with the photos `a.png` and `b.png`, and the preset `look.json`, which doubles the light.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("look.json", r#"{ "version": 1, "passes": [{ "filter": "exposure", "values": { "stops": 1 } }] }"#);
    folder.save("a.png", &photo());
    folder.save("b.png", &photo());
    folder
}

#[track_caller]
fn assert_doubled(result: &RgbaImage) {
    assert_eq!((result.dimensions(), result[(4, 4)]), (photo().dimensions(), RED));
    assert!(is_near(result[(40, 20)], grey(2.0 * decode(100))), "{:?}", result[(40, 20)]);
}

#[test]
fn bad_files_are_named_and_fail_the_run_but_do_not_stop_the_rest() {
    let folder = folder();
    folder.write("text.png", "not a picture");
    folder.write("cut.png", &fs::read(folder.path("a.png")).unwrap()[..60]);
    let line = "editor --preset look.json --out-dir new/out text.png a.png absent.png cut.png b.png new/out/a.png";
    folder.assert_fails(
        line,
        &["error: text.png: ", "absent.png: No such", "cut.png", "out/a.png: No such", "Wrote 2 of 6"],
    );
    assert_doubled(&folder.open("new/out/a.png"));
    assert_doubled(&folder.open("new/out/b.png"));
    assert_eq!(fs::read_dir(folder.path("new/out")).unwrap().count(), 2);
}

#[test]
fn no_input_is_overwritten_under_any_of_its_names_nor_one_result_by_another() {
    let folder = folder();
    for name in ["out", "other"] {
        fs::create_dir(folder.path(name)).unwrap();
    }
    for name in ["out/c.png", "c.png", "other/b.png"] {
        folder.save(name, &RgbaImage::new(2, 2));
    }
    fs::hard_link(folder.path("a.png"), folder.path("out/a.png")).unwrap();
    let line = "editor --preset look.json --out-dir out --overwrite a.png b.png other/b.png c.png ./out/c.png";
    let parts = [
        "a.png: out/a.png would overwrite the input a.png",
        "other/b.png: out/b.png would overwrite the result of b.png",
        "error: c.png: out/c.png would overwrite the input ./out/c.png",
        "Wrote 1 of 5",
    ];
    folder.assert_fails(line, &parts);
    assert_eq!(folder.open("a.png"), photo());
    assert_doubled(&folder.open("out/b.png"));

    folder.write("out/b.png", "older");
    folder.assert_fails("editor --preset look.json --out-dir out b.png", &["out/b.png exists", "--overwrite"]);
    assert_eq!(fs::read(folder.path("out/b.png")).unwrap(), b"older");
    succeeds(&mut folder.command("editor --preset look.json --out-dir out --overwrite b.png"));
    assert_doubled(&folder.open("out/b.png"));
}

#[test]
fn without_filters_every_byte_alpha_and_depth_come_through() {
    let folder = folder();
    folder.write("none.json", r#"{ "version": 1, "passes": [] }"#);
    let bytes = RgbaImage::from_fn(256, 2, |x, y| Rgba([x as u8, 255 - x as u8, 7, [255, 128][y as usize]]));
    folder.save("bytes.png", &bytes);
    let deep = Rgb([1100u16, 40001, 65530]);
    ImageBuffer::from_pixel(2, 2, deep).save(folder.path("deep.png")).unwrap();
    ImageBuffer::from_pixel(2, 2, Rgb([0.25f32; 3])).save(folder.path("light.exr")).unwrap();
    succeeds(&mut folder.command("editor --preset none.json --out-dir out --format png bytes.png deep.png light.exr"));
    assert_eq!(folder.open("out/bytes.png"), bytes);
    assert_eq!(image::open(folder.path("out/bytes.png")).unwrap().color(), image::ColorType::Rgba8);
    assert_eq!(image::open(folder.path("out/deep.png")).unwrap().into_rgb16()[(0, 0)], deep);
    assert!(is_near(folder.open("out/light.png")[(0, 0)], grey(0.25)));
}

#[test]
fn every_kind_of_file_is_written_and_read() {
    let folder = folder();
    folder.write("none.json", r#"{ "version": 1, "passes": [] }"#);
    for kind in ["webp", "tif", "exr", "hdr"] {
        succeeds(&mut folder.command(&format!("editor --preset look.json --out-dir . --format {kind} a.png")));
        succeeds(&mut folder.command(&format!("editor --preset none.json --out-dir {kind} --format png a.{kind}")));
        assert_doubled(&folder.open(&format!("{kind}/a.png")));
    }
}

#[test]
fn the_copyright_is_kept_and_the_orientation_is_reset() {
    use exif::{Field, In, Tag, Value};
    let folder = folder();
    let copyright = "© A. Photographer".as_bytes();
    let fields = [
        (Tag::Copyright, Value::Ascii(vec![copyright.into()])),
        (Tag::Orientation, Value::Short(vec![6])),
        (Tag::PhotographicSensitivity, Value::Short(vec![400])),
        (Tag::PixelXDimension, Value::Long(vec![64])),
    ];
    let fields = fields.map(|(tag, value)| Field { tag, ifd_num: In::PRIMARY, value });
    let mut writer = exif::experimental::Writer::new();
    let mut written = std::io::Cursor::new(Vec::new());
    for field in &fields {
        writer.push_field(field);
    }
    writer.set_jpeg(b"the old thumbnail", In::THUMBNAIL);
    writer.write(&mut written, false).unwrap();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(fs::File::create(folder.path("photo.jpg")).unwrap());
    image::ImageEncoder::set_exif_metadata(&mut encoder, written.into_inner()).unwrap();
    encoder.encode_image(&photo()).unwrap();

    // Each result is the next input, so every kind is read as well as written.
    for (input, kind) in
        [("photo.jpg", "webp"), ("webp/photo.webp", "png"), ("png/photo.png", "tif"), ("tif/photo.tif", "jpg")]
    {
        succeeds(&mut folder.command(&format!("editor --preset look.json --out-dir {kind} --format {kind} {input}")));
        let saved = fs::read(folder.path(&format!("{kind}/photo.{kind}"))).unwrap();
        let found = exif::Reader::new().read_from_container(&mut std::io::Cursor::new(saved)).unwrap();
        let value = |tag| found.get_field(tag, In::PRIMARY).map(|field| &field.value);
        let number = |tag| value(tag).and_then(|value| value.get_uint(0));
        assert!(matches!(value(Tag::Copyright), Some(Value::Ascii(texts)) if texts == &[copyright]), "{kind}");
        assert_eq!((number(Tag::Orientation).unwrap_or(1), number(Tag::PixelXDimension)), (1, None), "{kind}");
        assert!(found.fields().all(|field| field.ifd_num == In::PRIMARY), "the thumbnail shows the old picture");
        if matches!(kind, "webp" | "png") {
            assert_eq!(number(Tag::PhotographicSensitivity), Some(400), "{kind}");
        }
    }
    assert_eq!(folder.open("jpg/photo.jpg").dimensions(), (32, 64));
}

#[test]
fn a_terminal_gets_a_progress_bar() {
    let folder = folder();
    // The program `script` runs a command in a pseudo-terminal.
    let mut terminal = Command::new("script");
    let line = "stty cols 100; \"$EDITOR\" --preset look.json --out-dir out a.png b.png";
    terminal.args(["--quiet", "--return", "--command", line, "/dev/null"]).current_dir(folder.path(""));
    let shown = succeeds(terminal.envs([("EDITOR", env!("CARGO_BIN_EXE_editor")), ("TERM", "xterm"), ("SHELL", "sh")]));
    assert!(shown.contains("█") && shown.contains(" 1/2") && shown.contains("Wrote 2 of 2"), "{shown}");
}

#[test]
fn a_fault_of_the_whole_run_is_named_before_anything_is_written() {
    let folder = folder();
    folder.write("bad.json", "{ \"version\": 1,\n\"passes\": [{ \"filter\": \"exposur\" }] }");
    folder.assert_fails("editor --preset bad.json --out-dir out a.png", &["bad.json:2", "exposur"]);
    folder.assert_fails("editor --out-dir out a.png", &["--preset"]);
    folder.assert_fails("editor a.png", &["no window", "--out-dir"]);
    assert_fails(&mut folder.without_driver("editor --preset look.json --out-dir out a.png"), &["no usable OpenGL"]);
    assert!(!folder.path("out").exists());
    assert!(succeeds(&mut folder.without_driver("editor --help")).contains("Usage: editor"));
}
