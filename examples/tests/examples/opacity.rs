use image::{Rgba, RgbaImage};

use crate::support::{Folder, is_near};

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
