//! The filters that mix pixels.

use uniformly::{
    Chain, ChainPass, Convention, Epoch, Format, Frame, FrameHistory, Shader, Staged, Target,
    glam::{IVec2, Mat4, UVec2, Vec2, Vec4, ivec2, uvec2},
    image::{Bloom, CropResize, GaussianBlur, LensBlur, Sharpen},
};
use uniformly_tests::{assert_says, on_each_api};

use crate::picture::*;

/// Resamples one axis to `length` pixels, with the kernel stretched by the scale if it shrinks.
fn convolve(picture: &Picture, axis: usize, length: u32, reach: f32, kernel: impl Fn(f32) -> f32) -> Picture {
    let scale = picture.size[axis] as f32 / length as f32;
    let stretch = scale.max(1.0);
    let mut size = picture.size;
    size[axis] = length;
    Picture::from_fn(size, |mut place| {
        let centre = (place[axis] as f32 + 0.5) * scale - 0.5;
        let mut sum = Vec4::ZERO;
        let mut total_weight = 0.0;
        for at in (centre - reach * stretch).floor() as i32..=(centre + reach * stretch).ceil() as i32 {
            place[axis] = at;
            let weight = kernel((at as f32 - centre) / stretch);
            sum += picture.at(place) * weight;
            total_weight += weight;
        }
        sum / total_weight
    })
}

/// The exact Gaussian, at full size.
fn gaussian(premultiplied: &Picture, sigma: f32) -> Picture {
    let kernel = |x: f32| if x == 0.0 { 1.0 } else { (-x * x / (2.0 * sigma * sigma)).exp() };
    let across = convolve(premultiplied, 0, premultiplied.size.x, 5.0 * sigma, kernel);
    convolve(&across, 1, premultiplied.size.y, 5.0 * sigma, kernel)
}

/// Noise, with a hard edge each way and a bright point, which a wide blur does not flatten.
fn scene() -> Picture {
    let noise = Picture::noise(5, 1.0);
    Picture::from_fn(SIZE, |place| match (place.x, place.y) {
        (9, 15) => Vec4::new(8.0, 4.0, 1.0, 1.0),
        (25.., ..8) => Vec4::new(0.0, 0.0, 1.0, 1.0),
        (..3, _) => Vec4::ONE,
        _ => noise.at(place),
    })
}

fn red_beside_transparent_green() -> Picture {
    Picture::from_fn(SIZE, |place| if place.x < 18 { Vec4::new(1.0, 0.0, 0.0, 1.0) } else { Vec4::Y })
}

#[track_caller]
fn assert_pure_red(picture: &Picture) {
    assert!(picture.texels.iter().any(|texel| texel.w > 0.1));
    for texel in picture.texels.iter().filter(|texel| texel.w > 0.004) {
        assert!((texel.x - 1.0).abs() < 2e-3 && texel.y == 0.0, "{texel}");
    }
}

#[test]
fn a_blur_of_any_radius_is_the_gaussian_and_weighs_by_alpha() {
    let scene = scene();
    let radii = [0.0, 0.3, 1.0, 1.7, 1.8, 2.5, 3.3, 7.0, 20.0, 90.0];
    let references = radii.map(|radius| (radius, gaussian(&scene.map(premultiplied), radius)));
    on_each_api(|gpu| {
        let mut blur = Staged::new(GaussianBlur { source: scene.upload(gpu), radius: 0.0 });
        for (radius, reference) in &references {
            blur.radius = *radius;
            let drawn = Picture::drawn(gpu, SIZE, |gpu, target| blur.draw(gpu, target));
            drawn.map(premultiplied).assert_is(&format!("blur-{radius}"), reference, 1.0 / 255.0);
        }
        for radius in [1.0, 6.0, 500.0] {
            *blur = GaussianBlur { source: red_beside_transparent_green().upload(gpu), radius };
            assert_pure_red(&Picture::drawn(gpu, SIZE, |gpu, target| blur.draw(gpu, target)));
        }
        blur.radius = f32::NAN;
        let target = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
        assert_says(blur.draw(gpu, &target).unwrap_err(), &["`radius`", "NaN"]);
        *blur = GaussianBlur::default();
        assert_says(blur.draw(gpu, &target).unwrap_err(), &["`source`"]);
    });
}

#[test]
fn bloom_adds_the_blurred_highlights() {
    let scene = scene();
    on_each_api(|gpu| {
        let mut bloom = Staged::new(Bloom::default());
        for (threshold, radius, intensity) in [(0.8, 5.0, 1.0), (0.0, 1.0, 0.5), (2.0, 3.0, 2.0), (9.0, 3.0, 1.0)] {
            *bloom = Bloom { source: scene.upload(gpu), threshold, radius, intensity };
            let excess = |peak: f32| if peak > threshold { (peak - threshold) / peak } else { 0.0 };
            let glow = gaussian(&scene.map_rgb(|rgb| rgb * excess(rgb.max_element())).map(premultiplied), radius);
            let reference = Picture::from_fn(SIZE, |place| {
                let own = premultiplied(scene.at(place));
                let glow = glow.at(place).truncate() * intensity;
                own + glow.extend((1.0 - own.w) * glow.max_element().min(1.0))
            });
            let drawn = Picture::drawn(gpu, SIZE, |gpu, target| bloom.draw(gpu, target));
            drawn.map(premultiplied).assert_is("bloom", &reference, 1.0 / 255.0);
        }
    });
}

#[test]
fn bloom_only_passes_alpha_on_unless_the_frame_is_transparent() {
    let scene = scene();
    on_each_api(|gpu| {
        let mut history = FrameHistory::new(Convention::OPENGL);
        history.capture(0, Mat4::IDENTITY, SIZE, Epoch::new());
        let frame = Frame::new(&history, Vec2::ZERO, scene.upload(gpu), scene.upload(gpu));
        let mut bloom = Staged::new(Bloom { radius: 3.0, ..Bloom::default() });
        let mut chain = Chain::new();
        chain.push(Staged::new((*bloom).clone()));
        // A later pass makes the chain keep the bloom's result, which must not be reused for the other kind of frame.
        chain.push(Staged::new(GaussianBlur { radius: 0.0, ..GaussianBlur::default() }));

        bloom.source = scene.map(|color| color.with_w(1.0)).upload(gpu);
        let opaque = Picture::drawn(gpu, SIZE, |gpu, target| bloom.draw(gpu, target));
        let expected = Picture::from_fn(SIZE, |place| opaque.at(place).with_w(scene.at(place).w));
        Picture::drawn(gpu, SIZE, |gpu, target| bloom.apply(gpu, &frame, target)).assert_is("alone", &expected, 1e-3);
        let chained = Picture::drawn(gpu, SIZE, |gpu, target| chain.draw_frame(gpu, &frame, target));
        chained.map(premultiplied).assert_is("in a chain", &expected.map(premultiplied), 1.0 / 255.0);

        bloom.source = frame.color.clone();
        let expected = Picture::drawn(gpu, SIZE, |gpu, target| bloom.draw(gpu, target));
        let chained =
            Picture::drawn(gpu, SIZE, |gpu, target| chain.draw_frame(gpu, &frame.clone().transparent(), target));
        chained.map(premultiplied).assert_is("transparent", &expected.map(premultiplied), 1.0 / 255.0);
    });
}

#[test]
fn sharpen_is_an_unsharp_mask_that_weighs_by_alpha() {
    let scene = scene();
    on_each_api(|gpu| {
        let mut sharpen = Shader::new(Sharpen { source: scene.upload(gpu), amount: 1.5 });
        let reference = Picture::from_fn(SIZE, |place| {
            let weights = [1.0, 2.0, 1.0, 2.0, 4.0, 2.0, 1.0, 2.0, 1.0];
            let taps = (0..9).map(|tap| premultiplied(scene.at(place + ivec2(tap % 3 - 1, tap / 3 - 1))));
            let own = scene.at(place);
            let mean = unpremultiplied(taps.zip(weights).map(|(tap, weight)| tap * weight).sum());
            (own + 1.5 * (own - mean)).max(Vec4::ZERO).with_w(own.w)
        });
        Picture::drawn(gpu, SIZE, |gpu, target| sharpen.draw(gpu, target)).assert_is("sharpen", &reference, 1e-4);
        sharpen.source = red_beside_transparent_green().upload(gpu);
        assert_pure_red(&Picture::drawn(gpu, SIZE, |gpu, target| sharpen.draw(gpu, target)));
    });
}

fn catmull_rom(x: f32) -> f32 {
    match x.abs() {
        x @ ..1.0 => 1.5 * x.powi(3) - 2.5 * x * x + 1.0,
        x @ ..2.0 => -0.5 * x.powi(3) + 2.5 * x * x - 4.0 * x + 2.0,
        _ => 0.0,
    }
}

#[test]
fn crop_resize_cuts_whole_pixels_and_resamples_without_aliasing() {
    // Where alpha is near 0, the kernel's negative lobes leave a colour that half floats cannot pin down.
    let scene = scene().map(|texel| texel.with_w(0.5 + 0.5 * texel.w));
    on_each_api(|gpu| {
        let mut resize = Staged::new(CropResize { source: scene.upload(gpu), ..CropResize::default() });
        let margins = [0.1, 0.25, 0.3, 0.05];
        for (margins, origin, cropped, asked, size) in [
            ([0.0; 4], IVec2::ZERO, SIZE, UVec2::ZERO, SIZE),
            (margins, ivec2(4, 1), uvec2(24, 15), UVec2::ZERO, uvec2(24, 15)),
            (margins, ivec2(4, 1), uvec2(24, 15), uvec2(8, 0), uvec2(8, 5)),
            (margins, ivec2(4, 1), uvec2(24, 15), uvec2(0, 35), uvec2(56, 35)),
            ([0.0; 4], IVec2::ZERO, SIZE, uvec2(50, 3), uvec2(50, 3)),
            ([0.0; 4], IVec2::ZERO, SIZE, uvec2(1, 0), uvec2(1, 1)),
        ] {
            let [left, right, top, bottom] = margins;
            *resize =
                CropResize { source: resize.source.clone(), left, right, top, bottom, width: asked.x, height: asked.y };
            assert_eq!(resize.output_size(SIZE, SIZE), size);
            let crop = Picture::from_fn(cropped, |place| premultiplied(scene.at(origin + place)));
            let reference = convolve(&convolve(&crop, 0, size.x, 2.0, catmull_rom), 1, size.y, 2.0, catmull_rom);
            let reference = reference.map(|texel| unpremultiplied(texel).max(Vec4::ZERO));
            Picture::drawn(gpu, size, |gpu, target| resize.draw(gpu, target)).assert_is("resize", &reference, 3e-3);
        }

        let checkers = Picture::from_fn(uvec2(200, 200), |at| Vec4::splat(((at.x + at.y) % 2) as f32).with_w(1.0));
        *resize = CropResize { source: checkers.upload(gpu), width: 23, ..CropResize::default() };
        let grey = Picture::from_fn(uvec2(23, 23), |_| Vec4::splat(0.5).with_w(1.0));
        Picture::drawn(gpu, grey.size, |gpu, target| resize.draw(gpu, target)).assert_is("checkers", &grey, 0.01);

        resize.source = red_beside_transparent_green().upload(gpu);
        assert_pure_red(&Picture::drawn(gpu, uvec2(23, 14), |gpu, target| resize.draw(gpu, target)));

        resize.left = 0.6;
        resize.right = 0.5;
        let target = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
        assert_says(resize.draw(gpu, &target).unwrap_err(), &["`left`", "`right`", "nothing"]);
    });
}

#[test]
fn a_lens_blur_of_any_radius_is_a_soft_disc_and_weighs_by_alpha() {
    // Lights stand in a dark field, so that the shape of the disc shows and the edge of the picture does not matter.
    let size = uvec2(112, 96);
    let lights = [(ivec2(52, 47), Vec4::new(1.0, 0.5, 0.0, 0.0)), (ivec2(59, 50), Vec4::new(0.0, 0.5, 1.0, 0.0))];
    let cases = [0.0f32, 2.3, 9.0, 16.0, 33.0].map(|radius| {
        let covered = |offset: IVec2| (radius + 0.5 - offset.as_vec2().length()).clamp(0.0, 1.0);
        let area: f32 = square(IVec2::splat(-40), IVec2::splat(40)).map(covered).sum();
        let lit_by = |light: &dyn Fn(IVec2) -> f32| {
            Picture::from_fn(size, |place| {
                Vec4::W + lights.iter().map(|&(at, color)| color * light(place - at)).sum::<Vec4>()
            })
        };
        let points = lit_by(&|offset| if offset == IVec2::ZERO { area } else { 0.0 });
        (radius, points, gaussian(&lit_by(&covered), radius / 8.0))
    });
    on_each_api(|gpu| {
        let mut blur = Staged::<LensBlur>::default();
        for (radius, points, reference) in &cases {
            *blur = LensBlur { source: points.upload(gpu), radius: *radius };
            let drawn = Picture::drawn(gpu, size, |gpu, target| blur.draw(gpu, target));
            // A coarser grid makes the rim a little softer. The discs have a level of 1.
            drawn.assert_is(&format!("lens-{radius}"), reference, if *radius < 14.0 { 1.0 / 255.0 } else { 0.025 });
        }
        for radius in [3.0, 500.0] {
            *blur = LensBlur { source: red_beside_transparent_green().upload(gpu), radius };
            assert_pure_red(&Picture::drawn(gpu, SIZE, |gpu, target| blur.draw(gpu, target)));
        }
    });
}
