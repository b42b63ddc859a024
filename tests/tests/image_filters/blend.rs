//! `Blend`, against the text of Compositing and Blending Level 1.
//!
//! The reference keeps the specification's names: `cb` is the backdrop's colour, `cs` the source's, and `ab` and `a` are
//! their alphas.

use uniformly::{
    Chain, Shader,
    glam::{Vec2, Vec3, Vec4, ivec2, uvec2, vec2, vec3},
    image::{Blend, BlendMode, BlendMode::*, Exposure, Space},
};
use uniformly_tests::on_formula_apis;

use crate::picture::*;

const MODES: [BlendMode; 19] = [
    Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference,
    Exclusion, Hue, Saturation, Color, Luminosity, Add, Subtract, Divide,
];

fn separable(mode: BlendMode, cb: f32, cs: f32) -> f32 {
    match mode {
        Normal => cs,
        Multiply => cb * cs,
        Screen => cb + cs - cb * cs,
        Overlay => separable(HardLight, cs, cb),
        Darken => cb.min(cs),
        Lighten => cb.max(cs),
        ColorDodge if cb == 0.0 => 0.0,
        ColorDodge if cs == 1.0 => 1.0,
        ColorDodge => (cb / (1.0 - cs)).min(1.0),
        ColorBurn if cb == 1.0 => 1.0,
        ColorBurn if cs == 0.0 => 0.0,
        ColorBurn => 1.0 - ((1.0 - cb) / cs).min(1.0),
        HardLight if cs <= 0.5 => separable(Multiply, cb, 2.0 * cs),
        HardLight => separable(Screen, cb, 2.0 * cs - 1.0),
        SoftLight if cs <= 0.5 => cb - (1.0 - 2.0 * cs) * cb * (1.0 - cb),
        SoftLight => {
            let d = if cb <= 0.25 { ((16.0 * cb - 12.0) * cb + 4.0) * cb } else { cb.sqrt() };
            cb + (2.0 * cs - 1.0) * (d - cb)
        }
        Difference => (cb - cs).abs(),
        Exclusion => cb + cs - 2.0 * cb * cs,
        Add => (cb + cs).min(1.0),
        Subtract => (cb - cs).max(0.0),
        Divide if cb == 0.0 => 0.0,
        Divide => (cb / cs).min(1.0),
        _ => panic!("{mode:?} is not a separable mode"),
    }
}

fn lum(c: Vec3) -> f32 {
    c.dot(vec3(0.3, 0.59, 0.11))
}

fn set_lum(c: Vec3, l: f32) -> Vec3 {
    let mut c = c + (l - lum(c));
    let n = c.min_element();
    let x = c.max_element();
    if n < 0.0 {
        c = l + (c - l) * l / (l - n);
    }
    if x > 1.0 {
        c = l + (c - l) * (1.0 - l) / (x - l);
    }
    c
}

fn sat(c: Vec3) -> f32 {
    c.max_element() - c.min_element()
}

fn set_sat(c: Vec3, s: f32) -> Vec3 {
    if sat(c) > 0.0 { (c - c.min_element()) * s / sat(c) } else { Vec3::ZERO }
}

fn composite(mode: BlendMode, backdrop: Vec4, source: Vec4) -> Vec4 {
    let cb = backdrop.truncate();
    let cs = source.truncate();
    let ab = backdrop.w;
    let a = source.w;
    let mixed = match mode {
        Hue => set_lum(set_sat(cs, sat(cb)), lum(cb)),
        Saturation => set_lum(set_sat(cb, sat(cs)), lum(cb)),
        Color => set_lum(cs, lum(cb)),
        Luminosity => set_lum(cb, lum(cs)),
        _ => Vec3::from([0, 1, 2].map(|channel| separable(mode, cb[channel], cs[channel]))),
    };
    unpremultiplied((a * (1.0 - ab) * cs + a * ab * mixed + (1.0 - a) * ab * cb).extend(a + ab * (1.0 - a)))
}

#[test]
fn all_modes_follow_their_formulas_in_each_space() {
    let below = Picture::noise(3, 1.0);
    let above = Picture::noise(4, 1.0);
    on_formula_apis(|gpu| {
        let mut blend = Shader::new(Blend { source: below.upload(gpu), layer: above.upload(gpu), ..Blend::default() });
        for (space, opacity) in [(Space::Srgb, 1.0), (Space::Input, 0.6)] {
            for mode in MODES {
                blend.mode = mode;
                blend.space = space;
                blend.opacity = opacity;
                let reference = Picture::from_fn(SIZE, |place| {
                    let top = to_space(space, above.at(place)) * Vec4::ONE.with_w(opacity);
                    from_space(space, composite(mode, to_space(space, below.at(place)), top))
                });
                let drawn = Picture::drawn(gpu, SIZE, |gpu, target| blend.draw(gpu, target));
                drawn.assert_is(&format!("blend-{mode:?}-{space:?}"), &reference, 5e-4);
            }
        }

        // A layer of another size is stretched, and the colour of its transparent texels stays out.
        let sides = [Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::new(0.0, 1.0, 0.0, 0.0)];
        let layer = Picture::from_fn(uvec2(2, 1), |place| sides[place.x as usize]).upload(gpu);
        let source = Picture::from_fn(uvec2(4, 1), |_| Vec4::W).upload(gpu);
        *blend = Blend { source, layer, space: Space::Input, ..Blend::default() };
        let reference = Picture::from_fn(uvec2(4, 1), |place| Vec4::W.with_x([1.0, 0.75, 0.25, 0.0][place.x as usize]));
        Picture::drawn(gpu, uvec2(4, 1), |gpu, target| blend.draw(gpu, target)).assert_is(
            "stretched",
            &reference,
            1e-5,
        );
    });
}

#[test]
fn a_layer_with_a_size_keeps_its_shape_and_lies_at_its_anchor_inside_the_margin() {
    let layer = Picture::from_fn(uvec2(8, 4), |place| (place.as_vec2() / 8.0).extend(1.0).extend(1.0));
    // Each case shows the layer at its own size, with its bottom left corner at the last place.
    let cases = [
        (uvec2(36, 20), 0.25, vec2(1.0, 0.0), 0.1, ivec2(26, 2)),
        (uvec2(20, 36), 0.5, vec2(0.0, 1.0), 0.1, ivec2(2, 30)),
        (uvec2(36, 4), 1.0, Vec2::splat(0.5), 0.0, ivec2(14, 0)),
    ];
    on_formula_apis(|gpu| {
        for (frame, size, anchor, margin, corner) in cases {
            let source = Picture::from_fn(frame, |_| Vec4::W).upload(gpu);
            let values =
                Blend { source: source.clone(), layer: layer.upload(gpu), size, anchor, margin, ..Blend::default() };
            let reference = Picture::from_fn(frame, |place| {
                let at = place - corner;
                if at.min_element() >= 0 && at.cmplt(layer.size.as_ivec2()).all() { layer.at(at) } else { Vec4::W }
            });
            let mut blend = Shader::new(values);
            Picture::drawn(gpu, frame, |gpu, target| blend.draw(gpu, target)).assert_is("placed", &reference, 5e-4);

            let mut chain = Chain::new();
            chain.push(Shader::<Exposure>::default());
            chain.push(blend);
            let before = gpu.stats();
            let joined = Picture::drawn(gpu, frame, |gpu, target| chain.draw(gpu, &source, target));
            joined.assert_is("placed-joined", &reference, 5e-4);
            assert_eq!((gpu.stats() - before).draws, 1, "the two share a draw");
        }
    });
}

#[test]
fn a_layer_that_shrinks_keeps_its_thin_lines() {
    // One column in eight is red, and the colour of the transparent ones must stay out.
    let columns = Picture::from_fn(uvec2(32, 16), |place| if place.x % 8 == 0 { Vec4::X.with_w(1.0) } else { Vec4::Y });
    let frame = uvec2(4, 2);
    on_formula_apis(|gpu| {
        let source = Picture::from_fn(frame, |_| Vec4::W).upload(gpu);
        let layer = columns.upload(gpu);
        let mut blend = Shader::new(Blend { source, layer, size: 1.0, space: Space::Input, ..Blend::default() });
        let reference = Picture::from_fn(frame, |_| Vec4::W.with_x(1.0 / 8.0));
        Picture::drawn(gpu, frame, |gpu, target| blend.draw(gpu, target)).assert_is("shrunk", &reference, 1e-5);
    });
}
