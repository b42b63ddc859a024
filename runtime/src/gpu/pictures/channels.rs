//! The choice of the channels that a saved file has.

use image::{DynamicImage, ImageBuffer, Pixel};

use crate::resource::Format;

/// The first so many channels of RGBA.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    Grey = 1,
    Rgb = 3,
    Rgba = 4,
}

impl Channels {
    /// The fewest that hold `picture`, which was read from a texture of this format. Data keeps any alpha that it has.
    pub fn needed_by(picture: &DynamicImage, format: Format, is_data: bool) -> Self {
        let is_opaque = || match picture {
            DynamicImage::ImageRgba8(texels) => texels.pixels().all(|texel| texel[3] == u8::MAX),
            DynamicImage::ImageRgba16(texels) => texels.pixels().all(|texel| texel[3] == u16::MAX),
            DynamicImage::ImageRgba32F(texels) => texels.pixels().all(|texel| texel[3] == 1.0),
            _ => true,
        };
        match format.channels() {
            1 => Self::Grey,
            4 if is_data || !is_opaque() => Self::Rgba,
            _ => Self::Rgb,
        }
    }

    /// The samples of these channels, or of all that `picture` has if those are fewer. They are moved where they lie.
    pub fn samples_of<P: Pixel>(self, picture: ImageBuffer<P, Vec<P::Subpixel>>) -> Vec<P::Subpixel> {
        let all = usize::from(P::CHANNEL_COUNT);
        let kept = self as usize;
        let mut samples = picture.into_raw();
        if kept < all {
            let count = samples.len() / all;
            for index in 0..count {
                for channel in 0..kept {
                    samples[kept * index + channel] = samples[all * index + channel];
                }
            }
            samples.truncate(kept * count);
        }
        samples
    }
}
