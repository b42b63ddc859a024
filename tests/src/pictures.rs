//! Compares and saves the texels that a test has read back.

use std::path::Path;

use uniformly::glam::{UVec2, Vec4};

/// The bytes that an 8-bit texel holds.
pub fn bytes(texel: Vec4) -> [u8; 4] {
    texel.to_array().map(|channel| (channel * 255.0).round() as u8)
}

/// Asserts that no channel differs by more than `tolerance`. On failure it saves both pictures and their difference.
#[track_caller]
pub fn assert_same_picture(name: &str, size: UVec2, picture: &[Vec4], reference: &[Vec4], tolerance: f32) {
    assert_eq!([picture.len(), reference.len()], [size.element_product() as usize; 2], "{name}");
    let difference: Vec<_> = picture.iter().zip(reference).map(|(a, b)| (*a - *b).abs()).collect();
    let wrong = difference.iter().filter(|texel| !texel.cmple(Vec4::splat(tolerance)).all()).count();
    if wrong > 0 {
        let folder = std::env::temp_dir().join("uniformly-failures");
        std::fs::create_dir_all(&folder).unwrap();
        for (kind, texels) in [("picture", picture), ("reference", reference), ("difference", &difference)] {
            save(&folder.join(format!("{name}-{kind}.png")), size, texels);
        }
        panic!("{name}: {wrong} pixels differ by more than {tolerance}; see {}", folder.display());
    }
}

/// Saves texels, bottom row first, as an opaque PNG.
pub fn save(path: &Path, size: UVec2, texels: &[Vec4]) {
    let at = |x, y| image::Rgba(bytes(texels[((size.y - 1 - y) * size.x + x) as usize].with_w(1.0)));
    image::RgbaImage::from_fn(size.x, size.y, at).save(path).unwrap();
}
