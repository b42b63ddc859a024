//! A damaged file is an error, and never a panic, a hang or a picture with a part missing.

use std::fs;

use image::Rgb;
use uniformly::{Gl, Texture};
use uniformly_tests::*;

use super::*;

const END_MARKER: &[u8] = &[0xff, 0xd9];

/// JPEGs of noise, so that every scan has data.
fn jpegs(folder: &Folder) -> [Vec<u8>; 3] {
    let mut random = fastrand::Rng::with_seed(1);
    ImageBuffer::from_fn(32, 32, |_, _| Rgb([(); 3].map(|()| random.u8(..)))).save(folder.path("noise.png")).unwrap();
    ["strip", "strip,interlace", "strip,restart-interval=1"].map(|options| {
        folder.run(&format!("vips copy noise.png whole.jpg[{options}]"));
        fs::read(folder.path("whole.jpg")).unwrap()
    })
}

#[test]
fn a_jpeg_that_is_cut_anywhere_is_refused_even_with_an_end_marker() {
    let folder = Folder::new();
    let mut gl = Gl::headless().unwrap();
    for (kind, whole) in jpegs(&folder).iter().enumerate() {
        // The cuts that are hardest to see are those at a marker, and in the last bytes.
        let last = whole.len() - END_MARKER.len() - 2;
        for length in (0..=last).filter(|&length| length % 13 == 0 || whole[length] == 0xff || length + 8 > last) {
            for end in [END_MARKER, &[]] {
                fs::write(folder.path("cut.jpg"), [&whole[..length], end].concat()).unwrap();
                let what = format!("JPEG {kind}, cut to {length} of {} bytes, and then {end:?}", whole.len());
                assert_says(Texture::open(&mut gl, folder.path("cut.jpg")).expect_err(&what), &["cut.jpg"]);
            }
        }
    }
}

#[test]
fn a_jpeg_with_stray_bytes_and_all_of_its_data_opens() {
    let folder = Folder::new();
    let mut gl = Gl::headless().unwrap();
    for whole in jpegs(&folder) {
        fs::write(folder.path("a.jpg"), &whole).unwrap();
        let expected = opened(&mut gl, &folder.path("a.jpg"));
        let frame = whole.windows(2).position(|marker| matches!(marker, [0xff, 0xc0 | 0xc2])).unwrap();
        for at in [frame, whole.len() - END_MARKER.len(), whole.len()] {
            fs::write(folder.path("a.jpg"), [&whole[..at], &[0; 40], &whole[at..]].concat()).unwrap();
            assert_eq!(opened(&mut gl, &folder.path("a.jpg")), expected);
        }
    }
}

#[test]
fn a_tiff_that_is_cut_says_so() {
    let folder = Folder::new();
    let mut gl = Gl::headless().unwrap();
    folder.run("vips copy card16.png a.tif");
    let whole = fs::read(folder.path("a.tif")).unwrap();
    for length in [6, whole.len() / 2, whole.len() - 100] {
        fs::write(folder.path("cut.tif"), &whole[..length]).unwrap();
        assert_says(Texture::open(&mut gl, folder.path("cut.tif")).unwrap_err(), &["cut.tif", "the TIFF is cut short"]);
    }
}

#[test]
fn a_file_of_any_kind_is_refused_if_cut_and_never_panics_if_changed() {
    let folder = Folder::new();
    let mut gl = Gl::headless().unwrap();
    let light = image::open(folder.path("card.png")).unwrap().into_rgb32f();
    light.save(folder.path("a.exr")).unwrap();
    light.save(folder.path("a.hdr")).unwrap();
    for name in ["a.jpg[profile=p3]", "a.png[interlace]", "a.webp", "a.tif[profile=p3,compression=lzw]"] {
        folder.run(&format!("vips copy alpha.png {name}"));
    }
    let mut random = fastrand::Rng::with_seed(3);
    for name in ["card.png", "a.png", "a.jpg", "a.webp", "a.tif", "a.exr", "a.hdr"] {
        let path = folder.path(name);
        let whole = fs::read(folder.path(name)).unwrap();
        Texture::open(&mut gl, &path).unwrap();
        fs::write(&path, &whole[..whole.len() / 2]).unwrap();
        assert_says(Texture::open(&mut gl, &path).expect_err(name), &[name]);
        for _ in 0..100 {
            let mut changed = whole.clone();
            for _ in 0..3 {
                changed[random.usize(..whole.len())] = random.u8(..);
            }
            fs::write(&path, changed).unwrap();
            if let Err(error) = Texture::open(&mut gl, &path) {
                assert_says(error, &[name]);
            }
        }
    }
}

#[test]
fn a_pipe_or_a_device_is_refused_at_once() {
    let folder = Folder::new();
    folder.run("mkfifo pipe.png");
    for path in [folder.path("pipe.png"), folder.path(""), "/dev/zero".into()] {
        let (sender, errors) = std::sync::mpsc::channel();
        let opener = std::thread::spawn(move || {
            let picture = Texture::open(&mut Gl::headless().unwrap(), &path).unwrap_err();
            sender.send([picture, uniformly::image::Cube::open(&path).unwrap_err()]).unwrap();
        });
        for error in errors.recv_timeout(std::time::Duration::from_secs(20)).unwrap() {
            assert_says(error, &["it is not a file"]);
        }
        opener.join().unwrap();
    }
}
