//! The README's program, compiled as it stands and run. It has a binary of its own, as it uses the working directory.

include!(concat!(env!("OUT_DIR"), "/readme.rs"));

#[test]
fn the_readmes_program_fades_a_photo() {
    let readme = include_str!("../../README.md");
    assert_eq!(readme.matches("```rust").count(), 1, "only the first program is tested");
    assert!(readme.contains(include_str!("../shaders/opacity.frag")), "the README shows the shader that is tested");

    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    image::RgbImage::from_fn(16, 32, |_, y| image::Rgb([if y < 16 { 200 } else { 40 }; 3])).save("photo.jpg").unwrap();
    main().unwrap();

    let (photo, faded) =
        (image::open("photo.jpg").unwrap().into_rgb8(), image::open("faded.png").unwrap().into_rgba8());
    assert_eq!(faded.dimensions(), photo.dimensions());
    for (faded, photo) in faded.pixels().zip(photo.pixels()) {
        assert!(faded.0[..3] == photo.0 && faded[3].abs_diff(128) <= 1, "{faded:?} from {photo:?}");
    }
}
