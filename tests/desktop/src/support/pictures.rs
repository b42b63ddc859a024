//! Measures the pictures that the examples draw.

use image::{Rgba, RgbaImage};

pub const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
pub const GREEN: Rgba<u8> = Rgba([0, 255, 0, 255]);
pub const BLUE: Rgba<u8> = Rgba([0, 0, 255, 255]);
pub const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

/// Whether no channel differs by more than 1.
pub fn is_near(a: Rgba<u8>, b: Rgba<u8>) -> bool {
    a.0.iter().zip(b.0).all(|(a, b)| a.abs_diff(b) <= 1)
}

pub fn count_colors(picture: &RgbaImage) -> usize {
    picture.pixels().collect::<std::collections::HashSet<_>>().len()
}

/// The root mean square of the differences in red, green and blue, in steps of 1/255.
pub fn distance(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let channels = a.pixels().zip(b.pixels()).flat_map(|(a, b)| (0..3).map(|channel| a[channel].abs_diff(b[channel])));
    let squares: f64 = channels.map(|difference| f64::from(difference).powi(2)).sum();
    (squares / f64::from(3 * a.width() * a.height())).sqrt()
}

/// How many pixels differ sharply from the one on their left, as those on a jagged edge do.
fn hard_edges(picture: &RgbaImage) -> usize {
    let green = |x, y| picture.get_pixel(x, y)[1];
    picture.enumerate_pixels().filter(|&(x, y, _)| x > 0 && green(x, y).abs_diff(green(x - 1, y)) > 80).count()
}

/// The mean of each block of `factor` by `factor` pixels, in roughly linear light.
pub fn shrink(picture: &RgbaImage, factor: u32) -> RgbaImage {
    RgbaImage::from_fn(picture.width() / factor, picture.height() / factor, |x, y| {
        Rgba(std::array::from_fn(|channel| {
            let block = (0..factor * factor).map(|i| picture[(x * factor + i % factor, y * factor + i / factor)]);
            let light: f32 = block.map(|pixel| f32::from(pixel[channel]).powf(2.2)).sum();
            (light / (factor * factor) as f32).powf(1.0 / 2.2).round() as u8
        }))
    })
}

/// Whether `picture` shows what `jagged` shows, with under a third of its hard edges.
pub fn is_smoothed(picture: &RgbaImage, jagged: &RgbaImage) -> bool {
    hard_edges(picture) * 3 < hard_edges(jagged) && distance(&shrink(picture, 8), &shrink(jagged, 8)) < 6.0
}
