//! The `opacity` example.

use image::{Rgba, RgbaImage};

use crate::support::{Folder, is_near, succeeds};

#[test]
fn opacity_scales_alpha_and_leaves_the_colours() {
    let folder = Folder::new();
    let photo = |scale: f32| {
        RgbaImage::from_fn(7, 5, |x, y| Rgba([x as u8 * 40, y as u8 * 60, 99, (x as f32 * 40.0 * scale) as u8]))
    };
    folder.save("photo.png", &photo(1.0));
    for opacity in [0.0, 0.25, 1.0] {
        let picture = folder.picture(&format!("opacity photo.png --opacity {opacity}"));
        assert_eq!(picture.dimensions(), (7, 5));
        assert!(picture.pixels().zip(photo(opacity).pixels()).all(|(a, b)| is_near(*a, *b)), "{opacity}: {picture:?}");
    }
}

#[test]
fn an_exr_is_read_and_written_as_linear_light() {
    let folder = Folder::new();
    image::Rgb32FImage::from_pixel(2, 2, image::Rgb([0.2159; 3])).save(folder.path("light.exr")).unwrap();
    assert!(is_near(folder.picture("opacity light.exr --opacity 1")[(0, 0)], Rgba([128, 128, 128, 255])));
    succeeds(&mut folder.command("opacity light.exr --opacity 0.5 --out half.exr"));
    let saved = image::open(folder.path("half.exr")).unwrap().into_rgba32f()[(0, 0)];
    assert!((saved[0] - 0.108).abs() < 0.003, "{saved:?}");
}

#[test]
fn a_photo_keeps_its_shape_at_any_size() {
    let folder = Folder::with_photos();
    assert_eq!(folder.picture("opacity red.png --size 100x100").dimensions(), (100, 50));
    assert_eq!(folder.picture("opacity red.png --size 100x10").dimensions(), (20, 10));
}

#[test]
fn the_structs_range_refuses_a_bad_opacity() {
    for value in ["1.5", "-0.5", "NaN"] {
        Folder::new().assert_fails(&format!("opacity --opacity {value}"), &["opacity", value]);
    }
}
