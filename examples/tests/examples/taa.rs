use image::Rgba;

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
    let (off, on) = (folder.picture("taa --no-taa --size 320x180"), folder.picture("taa --size 320x180"));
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
