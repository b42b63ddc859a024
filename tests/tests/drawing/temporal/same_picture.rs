//! Every shipped filter gives the same picture on OpenGL and on Vulkan, the same way up.

use uniformly::{
    Catalog, Chain, Format, Gl, Gpu, Input, Target,
    glam::{Vec2, Vec4, vec2, vec4},
};
use uniformly_tests::{
    also_on_vulkan, on, other_passes,
    quality::{Picture, psnr},
};

use super::{FILTERS, rig::*};

/// Stripes under a gradient, with one bright corner, so that no mirrored picture is like it.
///
/// The stripes alone have a contrast of exactly 8, which is `Denoise`'s threshold for a glow, and rounding decides a tie.
fn asymmetric(at: Vec2) -> Vec4 {
    let corner = if at.x < 6.0 && at.y < 4.0 { 2.0 } else { 0.0 };
    stripes(at).with_w(1.0) * vec4(at.x.abs() / 40.0, at.y.abs() / 30.0, 0.5, 0.9) + vec4(corner, corner, 0.05, 0.0)
}

fn pictures(gpu: &mut Gpu) -> Vec<(String, Picture)> {
    let mut pictures = Vec::new();
    for &filter in FILTERS {
        let mut rig = Rig::new(filter);
        let frames = (0..6).map(|_| {
            rig.camera += vec2(0.7, 1.9);
            rig.show(gpu, 1, asymmetric)
        });
        pictures.push((filter.name.to_owned(), frames.last().unwrap()));
    }

    let frame = Rig::new(FILTERS[0]).frame(gpu, asymmetric);
    let [output, state] = [(); 2].map(|()| Target::new(gpu, SIZE, Format::Rgba32F).unwrap());
    other_passes()(gpu, &frame, state.output(0).unwrap(), &output).unwrap();
    pictures.push(("frameless".into(), Picture::read(gpu, &output)));
    for name in uniformly::image::catalog().names() {
        let mut chain = Chain::new();
        let pass = chain.push_boxed(Catalog::shipped().make(name).unwrap());
        if name == "blend" {
            chain.connect_field(Input::Chain, pass, "layer").unwrap();
        }
        chain.draw(gpu, &frame.color, &output).unwrap();
        pictures.push((name.to_owned(), Picture::read(gpu, &output)));
    }
    pictures
}

#[test]
fn every_filter_is_the_same_on_both_to_fifty_decibels() {
    also_on_vulkan(|vulkan| {
        let mut references = Vec::new();
        on(Gl::headless, |gl| references = pictures(gl));
        for ((name, picture), (_, reference)) in pictures(vulkan).into_iter().zip(references) {
            let mirrored = Picture::from_fn(picture.size, |at| picture.at(at.with_y(picture.size.y - 1 - at.y)));
            let [upright, mirrored] = [picture, mirrored].map(|picture| psnr([picture.error(&reference)]));
            println!("{name}: {upright:.1} dB");
            assert!(upright >= 50.0 && mirrored < 30.0, "{name}: {upright:.1} dB, and mirrored {mirrored:.1}");
        }
    });
}
