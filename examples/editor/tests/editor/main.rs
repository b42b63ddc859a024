//! The inspector, the view, and the editor as a user runs it.

mod batch;
mod inspector;
mod user;
mod view;
mod window;

use image::{Rgba, RgbaImage};

/// Converts an sRGB byte to linear light.
fn decode(byte: u8) -> f32 {
    eframe::egui::ecolor::linear_f32_from_gamma_u8(byte)
}

/// The opaque sRGB grey of this much light.
fn grey(light: f32) -> Rgba<u8> {
    let byte = eframe::egui::ecolor::gamma_u8_from_linear_f32(light);
    Rgba([byte, byte, byte, 255])
}

/// A photo whose bytes are all 100, except for a red square at the top left.
fn photo() -> RgbaImage {
    RgbaImage::from_fn(64, 32, |x, y| Rgba(if x < 16 && y < 16 { [255, 0, 0, 255] } else { [100, 100, 100, 255] }))
}
