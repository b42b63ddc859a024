//! What every temporal filter must do.

use std::collections::HashSet;

use uniformly::{
    Convention, Epoch, Format, Frame, FrameHistory, Gl, Gpu, Sampler2D, Target, Texture,
    glam::{Mat4, UVec2, Vec2, Vec4, uvec2, vec2, vec4},
};
use uniformly_tests::{quality::Picture, *};

use super::{FILTERS, rig::*};

#[test]
fn every_filter_keeps_them_on_opengl() {
    on(Gl::headless, |gl| keep_promises(gl));
}

#[test]
fn every_filter_keeps_them_on_gles() {
    on(Gl::headless_es, |gl| keep_promises(gl));
}

#[test]
fn every_filter_keeps_them_on_vulkan() {
    uniformly_tests::also_on_vulkan(keep_promises);
}

/// They share a context, since compiling a filter takes far longer than testing it.
fn keep_promises(gl: &mut Gpu) {
    let promises: &[fn(&mut Gpu, &mut Rig)] = &[
        a_flat_colour_comes_out_unchanged_with_its_alpha_and_edges,
        a_bad_pixel_never_spreads,
        after_any_break_the_output_is_exactly_that_of_a_new_filter,
        applied_twice_to_one_frame_it_does_not_advance_twice,
        an_input_of_the_wrong_size_or_kind_is_named,
        an_output_of_size_zero_is_no_error,
        each_half_of_a_split_screen_has_its_own_history_and_stays_in_its_half,
        a_step_of_two_in_an_eight_bit_input_arrives,
    ];
    for &filter in FILTERS {
        println!("with {}", filter.name);
        let mut holds_programs = Rig::new(filter);
        holds_programs.show(gl, 1, stripes);
        for promise in promises.iter() {
            promise(gl, &mut Rig::new(filter));
        }
    }
}

fn a_flat_colour_comes_out_unchanged_with_its_alpha_and_edges(gl: &mut Gpu, rig: &mut Rig) {
    for color in [vec4(0.7, 0.2, 0.03, 0.4), vec4(900.0, 40.0, 0.0, 1.0), vec4(-0.25, 0.5, 0.5, 0.0), Vec4::ZERO] {
        rig.epoch = Epoch::new();
        for step in [Vec2::ZERO, Vec2::ZERO, vec2(0.4, -1.3), vec2(-7.7, 3.1), Vec2::ZERO] {
            rig.camera += step;
            let shown = rig.show(gl, 1, |_| color);
            rig.assert_flat(&shown, color, 2e-3 * color.max_element().max(0.1));
        }
    }
}

fn a_bad_pixel_never_spreads(gl: &mut Gpu, rig: &mut Rig) {
    let grey = Vec4::splat(0.25);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let spoil = |good: Vec4| move |at: Vec2| if at.floor() == vec2(9.0, 9.0) { Vec4::splat(bad) } else { good };
        rig.epoch = Epoch::new();
        for id in 0..6 {
            let mut frame = rig.frame(gl, |_| grey);
            match id {
                0 | 2 => frame.color = floats(gl, SIZE, spoil(grey)),
                3 => frame.motion = Some(floats(gl, SIZE, spoil(Vec4::ZERO))),
                4 => frame.depth = floats(gl, SIZE, spoil(Vec4::splat(0.5))),
                _ => {}
            }
            let shown = rig.filtered(gl, &frame);
            rig.assert_flat(&shown, grey, 1e-3);
        }
    }
}

fn after_any_break_the_output_is_exactly_that_of_a_new_filter(gl: &mut Gpu, rig: &mut Rig) {
    type Break = fn(&mut Rig);
    let breaks: [(&str, Break); 6] = [
        ("a dropped frame", |rig| rig.id += 1),
        ("a resize", |rig| rig.size += 2),
        ("a new epoch", |rig| rig.epoch = Epoch::new()),
        ("invalidate", |rig| rig.history.invalidate()),
        ("a frame that the filter missed", |rig| {
            rig.id += 1;
            rig.history.capture(rig.id, Mat4::IDENTITY, rig.size, rig.epoch);
        }),
        ("another history", |rig| {
            rig.history = FrameHistory::new(Convention::OPENGL);
            rig.history.capture(rig.id, Mat4::IDENTITY, rig.size, rig.epoch);
        }),
    ];
    for (name, break_off) in breaks {
        rig.show(gl, 3, stripes);
        break_off(rig);
        let mut new = Rig { size: rig.size, ..Rig::new(rig.filter) };
        for _ in 0..2 {
            let frame = rig.frame(gl, stripes);
            assert!(rig.filtered(gl, &frame) == new.filtered(gl, &frame), "after {name}");
        }
    }
}

fn applied_twice_to_one_frame_it_does_not_advance_twice(gl: &mut Gpu, rig: &mut Rig) {
    let mut once = Rig::new(rig.filter);
    for _ in 0..4 {
        let frame = rig.frame(gl, stripes);
        rig.filtered(gl, &frame);
        assert!(rig.filtered(gl, &frame) == once.filtered(gl, &frame));
    }
}

fn an_input_of_the_wrong_size_or_kind_is_named(gl: &mut Gpu, rig: &mut Rig) {
    type Replace = fn(Frame, Sampler2D) -> Frame;
    let inputs: [(&str, Replace); 6] = [
        ("color", |frame, color| Frame::new(&frame.history, frame.jitter, color, frame.depth)),
        ("depth", |frame, depth| Frame::new(&frame.history, frame.jitter, frame.color, depth)),
        ("motion", Frame::motion),
        ("normal", Frame::normal),
        ("albedo", Frame::albedo),
        ("mask", Frame::mask),
    ];
    let frame = rig.frame(gl, stripes);
    let output = rig.output(gl);
    let dot = solid(gl, [0; 4]);
    for (name, replace) in inputs {
        let mut error = |input| (rig.apply)(gl, &replace(frame.clone(), input), &output).unwrap_err();
        assert_says(error(dot.clone()), &[&format!("`{name}` is 1x1"), "32x24"]);
        assert_says(error(Sampler2D::default()), &[&format!("`{name}` is unset"), "`Target::with`"]);
    }
    let swapped = Frame::new(&frame.history, frame.jitter, frame.depth.clone(), frame.color.clone());
    assert_says((rig.apply)(gl, &swapped, &output).unwrap_err(), &["`color` is a depth buffer"]);
    let small = output.region(UVec2::ZERO, uvec2(5, 4));
    assert_says((rig.apply)(gl, &frame, &small).unwrap_err(), &["`output` is 5x4", "32x24"]);
}

fn an_output_of_size_zero_is_no_error(gl: &mut Gpu, rig: &mut Rig) {
    let frame = rig.frame(gl, stripes);
    let output = Target::new(gl, UVec2::ZERO, Format::Rgba8).unwrap();
    (rig.apply)(gl, &frame, &output).unwrap();
}

fn each_half_of_a_split_screen_has_its_own_history_and_stays_in_its_half(gl: &mut Gpu, rig: &mut Rig) {
    let half = SIZE * rig.filter.ratio;
    let screen = Target::new(gl, half * uvec2(2, 1), Format::Rgba32F).unwrap();
    let halves = [0, half.x].map(|x| screen.region(uvec2(x, 0), half));
    let mut pairs = [(); 2].map(|()| (Rig::new(rig.filter), Rig::new(rig.filter)));
    for _ in 0..3 {
        let expected = [0, 1].map(|side| {
            let (split, alone) = &mut pairs[side];
            split.camera.x += side as f32 * 1.3;
            let frame = split.frame(gl, |at| stripes(at) / (1 + side) as f32);
            (split.apply)(gl, &frame, &halves[side]).unwrap();
            alone.filtered(gl, &frame)
        });
        for (half, expected) in halves.iter().zip(expected) {
            assert_same_picture("split", expected.size, &Picture::read(gl, half).texels, &expected.texels, 1e-4);
        }
    }
}

fn a_step_of_two_in_an_eight_bit_input_arrives(gl: &mut Gpu, rig: &mut Rig) {
    let mut show = |gl: &mut Gpu, level: u8, frames: usize| {
        let bytes = vec![level; 4 * SIZE.element_product() as usize];
        let color = Texture::new(gl, SIZE, Format::Rgba8, &bytes).unwrap().sampler();
        let mut next = || {
            let mut frame = rig.frame(gl, |_| Vec4::ZERO);
            frame.color = color.clone();
            rig.filtered(gl, &frame)
        };
        (0..frames).map(|_| next()).last().unwrap()
    };
    show(gl, 200, 16);
    let shown = show(gl, 202, 48);
    rig.assert_flat(&shown, Vec4::splat(202.0 / 255.0), 0.5 / 255.0);
}

/// With Mesa held to the oldest versions, the text is that of `330 core` and `300 es`.
#[test]
fn every_shader_is_valid_for_glslang() {
    on_each_gl(|gl| {
        let calls = recorder::record(|| {
            for &filter in FILTERS {
                let mut rig = Rig::new(filter);
                let frame = rig.frame(gl, stripes);
                let output = rig.output(gl);
                let any = floats(gl, SIZE, stripes);
                (rig.apply)(gl, &frame, &output).unwrap();
                let full = frame.motion(any.clone()).normal(any.clone()).albedo(any.clone()).mask(any);
                (rig.apply)(gl, &full, &output).unwrap();
            }
            let mut rig = Rig::new(FILTERS[0]);
            let mut others = uniformly_tests::other_passes();
            for _ in 0..2 {
                rig.camera.x += 1.0;
                let frame = rig.frame(gl, stripes);
                let state = rig.output(gl);
                let output = rig.output(gl);
                others(gl, &frame, state.output(0).unwrap(), &output).unwrap();
            }
        });
        let sources: HashSet<_> = calls.0.into_iter().filter_map(|call| call.source).collect();
        assert!(sources.len() > FILTERS.len());
        for source in sources.iter() {
            assert_valid_glsl(source);
        }
    });
}
