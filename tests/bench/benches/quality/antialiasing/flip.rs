//! NVIDIA's FLIP, which models the difference that someone sees when two pictures are shown by turns.

use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8};
use uniformly_tests::quality::Picture;

/// The mean over the picture, from 0 for no difference to 1.
pub fn mean(picture: &Picture, reference: &Picture) -> f64 {
    let image = |picture: &Picture| FlipImageRgb8::with_data(picture.size.x, picture.size.y, &picture.bytes());
    let errors = nv_flip::flip(image(reference), image(picture), DEFAULT_PIXELS_PER_DEGREE).to_vec();
    errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64
}
