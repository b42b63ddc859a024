//! The depth test, the stencil test, culling and the scissor mean the same on every backend.

use uniformly::{
    Attachments, Compare, Cull, DrawState, Error, Format, Gpu, Mesh, Shader, StencilOperation, StencilState, Target,
    Values, Winding,
    glam::{UVec2, Vec4, uvec2},
};
use uniformly_tests::*;

use crate::stage::*;

fn draw_span(gpu: &mut Gpu, target: &Target, state: DrawState, pixels: std::ops::Range<u32>, z: f32, level: u8) {
    let mesh = span_mesh(gpu, pixels.start, pixels.end, z);
    paint(red(level)).draw_mesh(gpu, target, &state, &mesh).unwrap();
}

/// Whether the device has this state. If not, a draw must say what is missing.
pub fn is_supported(gpu: &mut Gpu, target: &Target, state: &DrawState, needs: &str) -> bool {
    if gpu.can_draw_with(state) {
        return true;
    }
    let error = shader(Values::new(), "", "vec4(1)").draw_with(gpu, target, state).unwrap_err();
    assert!(matches!(error, Error::Unsupported(_)), "{error}");
    assert_says(error, &[needs]);
    false
}

const ALWAYS: DrawState = DrawState::new().depth(Compare::Always);

#[test]
fn each_comparison_passes_what_it_says() {
    let cases = [
        (Compare::Never, [0, 0, 0]),
        (Compare::Less, [0, 0, 1]),
        (Compare::Equal, [0, 1, 0]),
        (Compare::LessOrEqual, [0, 1, 1]),
        (Compare::Greater, [1, 0, 0]),
        (Compare::NotEqual, [1, 0, 1]),
        (Compare::GreaterOrEqual, [1, 1, 0]),
        (Compare::Always, [1, 1, 1]),
    ];
    on_each_api(|gpu| {
        for (compare, expected) in cases {
            let target = row(gpu);
            for (pixel, z) in (0..).zip([-0.5, 0.0, 0.5]) {
                draw_span(gpu, &target, ALWAYS, pixel..pixel + 1, z, 0);
            }
            draw_span(gpu, &target, PLAIN.depth(compare).depth_write(false), 0..3, 0.0, 1);
            assert_eq!(reds(gpu, &target)[..3], expected, "{compare:?}");
            assert_eq!(depths(gpu, &target), [0.25, 0.5, 0.75, 1.0]);
        }
    });
}

#[test]
fn depth_is_ranged_biased_and_written_only_with_a_test() {
    on_each_api(|gpu| {
        let target = row(gpu);
        draw_span(gpu, &target, ALWAYS.depth_range(0.2, 0.4), 0..1, 0.0, 1);
        // The least step of 24 bits is 2^-24, and a driver may take twice that.
        draw_span(gpu, &target, ALWAYS.depth_bias(0.0, 1_677_722.0), 1..2, 0.0, 1);
        draw_span(gpu, &target, ALWAYS, 2..3, 0.0, 1);
        draw_span(gpu, &target, PLAIN, 3..4, 0.0, 1);
        let seen = depths(gpu, &target);
        assert_eq!([seen[0], seen[2], seen[3]], [0.3, 0.5, 1.0]);
        assert!((0.55..=0.7).contains(&seen[1]), "{seen:?}");

        // The depth rises by 0.1 from one pixel to the next.
        let mut ramp = span(0, 4, 0.0);
        for corner in &mut ramp {
            corner.position.z = 0.4 * corner.position.x;
        }
        let ramp = Mesh::new(gpu, &ramp).unwrap();
        paint(Vec4::ONE).draw_mesh(gpu, &target, &ALWAYS.depth_bias(2.0, 0.0), &ramp).unwrap();
        assert_eq!(depths(gpu, &target), [0.55, 0.65, 0.75, 0.85]);
    });
}

#[test]
fn depth_is_clamped_or_runs_from_zero_where_the_device_can() {
    on_each_api(|gpu| {
        let target = row(gpu);
        draw_span(gpu, &target, ALWAYS, 0..4, -3.0, 1);
        assert_eq!(reds(gpu, &target), [0; 4]);
        if is_supported(gpu, &target, &ALWAYS.depth_clamp(true), "GL_EXT_depth_clamp") {
            draw_span(gpu, &target, ALWAYS.depth_clamp(true), 0..1, -3.0, 1);
            assert_eq!((reds(gpu, &target)[0], depths(gpu, &target)[0]), (1, 0.0));
        }
        if is_supported(gpu, &target, &ALWAYS.zero_to_one(true), "OpenGL 4.5") {
            draw_span(gpu, &target, ALWAYS.zero_to_one(true), 1..2, 0.25, 1);
            draw_span(gpu, &target, ALWAYS.zero_to_one(true), 2..3, -0.25, 1);
            draw_span(gpu, &target, ALWAYS, 3..4, -0.25, 1);
            assert_eq!(depths(gpu, &target)[1..], [0.25, 1.0, 0.375]);
        }
    });
}

#[test]
fn culling_follows_the_winding() {
    on_each_api(|gpu| {
        // The first pixel's triangles go against the clock, and the second's with it.
        let both = Mesh::new(gpu, &[span(0, 1, 0.0), span(2, 1, 0.0)].concat()).unwrap();
        let clockwise = PLAIN.front_face(Winding::Clockwise);
        let cases = [
            (PLAIN, [1, 1]),
            (PLAIN.cull(Cull::Back), [1, 0]),
            (PLAIN.cull(Cull::Front), [0, 1]),
            (clockwise.cull(Cull::Back), [0, 1]),
        ];
        for (state, expected) in cases {
            let target = row(gpu);
            paint(red(1)).draw_mesh(gpu, &target, &state, &both).unwrap();
            assert_eq!(reds(gpu, &target)[..2], expected, "{state:?}");
        }
        let target = row(gpu);
        shader(Values::new(), "", "vec4(1)").draw_with(gpu, &target, &PLAIN.cull(Cull::Back)).unwrap();
        assert_eq!(reds(gpu, &target), [255; 4], "the full-screen triangle faces the viewer");
    });
}

/// Reads the stencil by drawing once for each bit.
fn stencils(gpu: &mut Gpu, target: &Target) -> Vec<u8> {
    target.clear_color(gpu, Vec4::ZERO).unwrap();
    for bit in (0..8).map(|shift| 1 << shift) {
        let has_bit = StencilState::new(Compare::Equal, bit).read_mask(bit);
        draw_span(gpu, target, PLAIN.stencil(has_bit).blend(uniformly::Blending::ADD), 0..4, 0.0, bit);
    }
    reds(gpu, target)
}

#[test]
fn each_stencil_operation_does_what_it_says() {
    use StencilOperation::*;
    let cases = [
        (Keep, [0, 5, 255]),
        (Zero, [0, 0, 0]),
        (Replace, [9, 9, 9]),
        (Increment, [1, 6, 255]),
        (Decrement, [0, 4, 254]),
        (Invert, [255, 250, 0]),
        (IncrementWrap, [1, 6, 0]),
        (DecrementWrap, [255, 4, 254]),
    ];
    let always = |reference| StencilState::new(Compare::Always, reference);
    on_each_api(|gpu| {
        for (operation, expected) in cases {
            let target = row(gpu);
            draw_span(gpu, &target, PLAIN.stencil(always(5).on_pass(Replace)), 1..2, 0.0, 0);
            draw_span(gpu, &target, PLAIN.stencil(always(255).on_pass(Replace)), 2..3, 0.0, 0);
            draw_span(gpu, &target, PLAIN.stencil(always(9).on_pass(operation)), 0..3, 0.0, 0);
            assert_eq!(stencils(gpu, &target)[..3], expected, "{operation:?}");
        }

        let target = row(gpu);
        draw_span(gpu, &target, PLAIN.stencil(StencilState::new(Compare::Never, 3).on_fail(Replace)), 0..1, 0.0, 0);
        let behind = PLAIN.depth(Compare::Never).stencil(always(255).on_depth_fail(Replace).write_mask(0x0f));
        draw_span(gpu, &target, behind, 1..2, 0.0, 0);
        let faces = Mesh::new(gpu, &[span(2, 3, 0.0), span(4, 3, 0.0)].concat()).unwrap();
        let state = PLAIN.stencil_faces(always(7).on_pass(Replace), always(8).on_pass(Replace));
        paint(Vec4::ONE).draw_mesh(gpu, &target, &state, &faces).unwrap();
        assert_eq!(stencils(gpu, &target), [3, 15, 7, 8]);
    });
}

#[test]
fn the_scissor_cuts_from_the_bottom_left_of_the_region() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(4, 3), Format::Rgba8).unwrap();
        let region = target.region(uvec2(1, 1), uvec2(2, 2));
        let mut ramp = shader(Values::new(), "", "vec4(uv.x * 4.0 / 255.0)");
        ramp.draw_with(gpu, &region, &PLAIN.scissor(uvec2(1, 0), uvec2(u32::MAX, 1))).unwrap();
        ramp.draw_with(gpu, &region, &PLAIN.scissor(UVec2::MAX, UVec2::MAX)).unwrap();
        assert_eq!(reds(gpu, &target), [0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0]);
        ramp.draw(gpu, &region).unwrap();
        assert_eq!(reds(gpu, &target), [0, 0, 0, 0, 0, 1, 3, 0, 0, 1, 3, 0]);
    });
}

#[test]
fn a_full_screen_pass_can_write_and_test_depth() {
    on_each_api(|gpu| {
        let target = row(gpu);
        let mut slope = Shader::with_source(Values::new(), "in vec2 uv; void main() { gl_FragDepth = uv.x; }");
        assert_says(slope.draw(gpu, &target).unwrap_err(), &["no colour output", "no depth"]);
        slope.draw_with(gpu, &target, &ALWAYS).unwrap();
        shader(Values::new(), "", "vec4(1)").draw_with(gpu, &target, &PLAIN.depth(Compare::Less)).unwrap();
        assert_eq!((reds(gpu, &target), depths(gpu, &target)), (vec![0, 0, 255, 255], vec![0.125, 0.375, 0.5, 0.5]));
    });
}

#[test]
fn a_state_that_the_target_cannot_take_is_an_error() {
    on_each_api(|gpu| {
        let plain = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth32F), samples: 1 };
        let deep = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        let mesh = span_mesh(gpu, 0, 4, 0.0);
        let cases = [
            (&plain, ALWAYS, "no depth buffer"),
            (&deep, PLAIN.stencil(uniformly::Stencil::Mark), "Depth24Stencil8"),
            (&deep, ALWAYS.depth_range(1.0, 0.0), "`depth_range`"),
            (&deep, ALWAYS.depth_range(0.0, f32::NAN), "`depth_range`"),
            (&deep, ALWAYS.depth_bias(f32::INFINITY, 0.0), "`depth_bias`"),
            (&plain, PLAIN.blend_constant(Vec4::splat(2.0)), "`blend_constant`"),
        ];
        for (target, state, fault) in cases {
            assert_says(paint(Vec4::ONE).draw_mesh(gpu, target, &state, &mesh).unwrap_err(), &[fault]);
        }
    });
}
