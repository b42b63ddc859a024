//! How much memory the filters hold, counted from the textures that they make.

use uniformly::{Denoise, Format, Gl, Staged, Taa, Target, Technique, glow};
use uniformly_tests::{on, recorder};

use super::stage::{SIZE, Stage, wall};

#[track_caller]
fn assert_holds_at_most<T: Technique>(most_bytes_a_pixel: f32, new: fn() -> Staged<T>) {
    on(Gl::headless, |gl| {
        let mut stage = Stage::new();
        let frames = [(); 3].map(|()| stage.frame(gl, |_| wall(0.5)));
        let output = Target::new(gl, SIZE, Format::Rgba16F).unwrap();
        // On a GPU, a context's first filter makes the targets with which it chooses between fragments and compute.
        new().apply(gl, &frames[0], &output).unwrap();
        let mut filter = new();
        let calls = recorder::record(|| {
            for frame in &frames {
                filter.apply(gl, frame, &output).unwrap();
            }
        });
        let mut bytes = 0;
        for call in calls.named("glTexImage2D").chain(calls.named("glTexStorage2D")) {
            let [_, _, format, width] = call.arguments;
            let texel_bytes = match format as u32 {
                glow::RGBA16F => 8,
                glow::RG16F | glow::RGB10_A2 | glow::RGBA8 => 4,
                other => panic!("the size of the format {other:#x} is not known here"),
            };
            // The recorder keeps no height, but the frame is square.
            bytes += texel_bytes * width * width;
        }
        let bytes_a_pixel = bytes as f32 / SIZE.element_product() as f32;
        println!("{bytes_a_pixel} bytes a pixel");
        assert!((16.0..=most_bytes_a_pixel).contains(&bytes_a_pixel), "{bytes_a_pixel}");
    });
}

#[test]
fn taa_holds_at_most_56_bytes_a_pixel() {
    assert_holds_at_most(56.0, Taa::default);
}

#[test]
fn denoise_holds_at_most_80_bytes_a_pixel() {
    assert_holds_at_most(80.0, Denoise::default);
}
