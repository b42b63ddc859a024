//! Blending, colour masks and alpha to coverage, for one output and for several.

use proptest::prelude::*;
use uniformly::{
    Attachments, BlendEquation, BlendFactor, BlendOperation, Blending, Compare, Format, Gpu, Meaning, Sampler2D,
    Shader, Target, Texture, Uniforms, Values,
    glam::{UVec2, Vec4, uvec2, vec4},
    image::Exposure,
};
use uniformly_tests::*;

use crate::{depth_and_stencil::is_supported, stage::*};

const SOURCE: Vec4 = vec4(0.5, 0.25, 0.75, 0.375);
const DESTINATION: Vec4 = vec4(0.125, 0.875, 0.25, 0.75);
const CONSTANT: Vec4 = vec4(0.25, 0.5, 1.0, 0.125);

fn factors() -> [(BlendFactor, Vec4); 12] {
    use BlendFactor::*;
    let [source_alpha, destination_alpha] = [SOURCE.w, DESTINATION.w].map(Vec4::splat);
    [
        (Zero, Vec4::ZERO),
        (One, Vec4::ONE),
        (Source, SOURCE),
        (OneMinusSource, 1.0 - SOURCE),
        (Destination, DESTINATION),
        (OneMinusDestination, 1.0 - DESTINATION),
        (SourceAlpha, source_alpha),
        (OneMinusSourceAlpha, 1.0 - source_alpha),
        (DestinationAlpha, destination_alpha),
        (OneMinusDestinationAlpha, 1.0 - destination_alpha),
        (Constant, CONSTANT),
        (OneMinusConstant, 1.0 - CONSTANT),
    ]
}

/// Any equation, and what it gives by its formula.
fn equation() -> impl Strategy<Value = (BlendEquation, Vec4)> {
    (0..12usize, 0..12usize, 0..5usize).prop_map(|(source, destination, operation)| {
        let [(source, source_weight), (destination, destination_weight)] = [factors()[source], factors()[destination]];
        let [weighed_source, weighed_destination] = [SOURCE * source_weight, DESTINATION * destination_weight];
        let (operation, result) = [
            (BlendOperation::Add, weighed_source + weighed_destination),
            (BlendOperation::Subtract, weighed_source - weighed_destination),
            (BlendOperation::ReverseSubtract, weighed_destination - weighed_source),
            (BlendOperation::Min, SOURCE.min(DESTINATION)),
            (BlendOperation::Max, SOURCE.max(DESTINATION)),
        ][operation];
        (BlendEquation { source, destination, operation }, result)
    })
}

#[test]
fn any_blending_and_mask_give_what_their_formula_does() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba16F).unwrap();
        let flat = shader(Values::new().with("flat_color", SOURCE), "uniform vec4 flat_color;", "flat_color");
        let shared = std::cell::RefCell::new((gpu, flat));
        proptest!(seeded(48), |((color, rgb) in equation(), (alpha, a) in equation(), hidden in 0..12usize)| {
            let (gpu, flat) = &mut *shared.borrow_mut();
            let mask = std::array::from_fn(|channel| channel != hidden);
            let state = PLAIN.blend(Blending { color, alpha }).blend_constant(CONSTANT).color_mask(mask);
            target.clear_color(gpu, DESTINATION).unwrap();
            flat.draw_with(gpu, &target, &state).unwrap();
            let expected = Vec4::select(mask.into(), rgb.with_w(a.w), DESTINATION);
            let seen = target.read(gpu).unwrap()[0];
            prop_assert!(seen.abs_diff_eq(expected, 1e-3), "{seen} for {expected}");
        });
    });
}

fn outputs(gpu: &mut Gpu, target: &Target) -> [[u8; 4]; 3] {
    [0, 1, 2].map(|output| bytes(target.output(output).unwrap().read(gpu).unwrap()[0]))
}

#[test]
fn each_output_has_its_own_blending_and_mask_and_one_that_is_not_written_is_left_alone() {
    let fragment = "uniform vec4 color; layout(location = 0) out vec4 a; layout(location = 2) out vec4 c;
        void main() { a = c = color; }";
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba8; 3], ..Attachments::default() };
        let target = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        let mesh = span_mesh(gpu, 0, 4, 0.0);
        let values = Paint { color: Vec4::splat(0.2), shift: Default::default() };
        let mut shader = Shader::with_source(values, source(PLACE, fragment));
        let only_red = [true, false, false, false];
        let cases = [
            (PLAIN.blend(Blending::ADD), "", [[153; 4], [102; 4], [153; 4]]),
            (PLAIN.blend_output(2, Some(Blending::ADD)), "GLES 3.2", [[51; 4], [102; 4], [153; 4]]),
            (PLAIN.color_mask_output(0, only_red), "GLES 3.2", [[51, 102, 102, 102], [102; 4], [51; 4]]),
            (
                PLAIN.blend(Blending::ADD).blend_output(0, Some(Blending::MULTIPLY)),
                "OpenGL 4.0",
                [[20; 4], [102; 4], [153; 4]],
            ),
        ];
        for (state, needs, expected) in cases {
            target.clear_color(gpu, Vec4::splat(0.4)).unwrap();
            if is_supported(gpu, &target, &state, needs) {
                shader.draw_mesh(gpu, &target, &state, &mesh).unwrap();
                assert_eq!(outputs(gpu, &target), expected, "{state:?}");
            }
        }
    });
}

#[test]
fn alpha_covers_samples_and_does_nothing_where_there_is_one() {
    on_each_api(|gpu| {
        for (samples, expected) in [(4, 0.5), (1, 1.0)] {
            let attachments = Attachments { colors: &[Format::Rgba8], depth: None, samples };
            let target = Target::with(gpu, uvec2(8, 8), attachments).unwrap();
            let mesh = span_mesh(gpu, 0, 4, 0.0);
            paint(vec4(1.0, 1.0, 1.0, 0.49)).draw_mesh(gpu, &target, &PLAIN.alpha_to_coverage(true), &mesh).unwrap();
            let mean = target.read(gpu).unwrap().into_iter().sum::<Vec4>().x / 64.0;
            assert!((mean - expected).abs() < 0.05, "{mean} with {samples} samples");
        }
    });
}

#[test]
fn alpha_covers_samples_in_a_depth_pass_and_is_needed_for_that() {
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[], depth: Some(Format::Depth32F), samples: 4 };
        let mesh = span_mesh(gpu, 0, 4, 0.0);
        let state = PLAIN.depth(Compare::Less).alpha_to_coverage(true);
        let target = Target::with(gpu, uvec2(4, 1), attachments).unwrap();
        for (alpha, expected) in [(0.0, 1.0), (1.0, 0.5)] {
            paint(Vec4::splat(alpha)).draw_mesh(gpu, &target, &state, &mesh).unwrap();
            assert_eq!(depths(gpu, &target), [expected; 4]);
        }
        let mut opaque = Shader::with_source(Values::new(), "out vec3 color; void main() { color = vec3(1); }");
        assert_says(opaque.draw_with(gpu, &target, &state).unwrap_err(), &["`alpha_to_coverage`", "`vec4`"]);
    });
}

#[derive(Uniforms)]
struct OfEncoded {
    #[uniform(expects = Meaning::Encoded)]
    source: Sampler2D,
}

/// A filter that shows an encoded grey, after `statement`.
fn encoded_grey(gpu: &mut Gpu, statement: &str) -> Shader<OfEncoded> {
    let picture = Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[124, 124, 124, 255]).unwrap();
    picture.set_meaning(Meaning::Encoded);
    let main = format!("void main() {{ {statement} color = texture(source, uv); }}");
    let fragment = format!("uniform sampler2D source; in vec2 uv; out vec4 color; {main}");
    Shader::with_source(OfEncoded { source: picture.sampler() }, fragment)
}

#[test]
fn a_filter_that_keeps_some_of_its_target_keeps_the_targets_meaning() {
    on_each_api(|gpu| {
        let picture = Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[51, 51, 51, 255]).unwrap();
        picture.set_meaning(Meaning::Linear);
        let target = Target::new(gpu, uvec2(4, 1), Format::Rgba16F).unwrap();
        Shader::new(Exposure { source: picture.sampler(), ..Exposure::default() }).draw(gpu, &target).unwrap();
        let scissor = PLAIN.scissor(UVec2::ZERO, UVec2::ONE);
        encoded_grey(gpu, "").draw_with(gpu, &target, &scissor).unwrap();
        assert_eq!((reds(gpu, &target), target.meaning()), (vec![51; 4], Meaning::Linear));

        let error = encoded_grey(gpu, "if (uv.x < 0.5) discard;").draw_with(gpu, &target, &scissor).unwrap_err();
        assert_says(error, &["`OfEncoded`", "its own pixels"]);
        assert_eq!(reds(gpu, &target), [51; 4]);
    });
}

#[test]
fn a_filter_is_blended_whether_or_not_its_result_is_converted() {
    on_each_api(|gpu| {
        let picture = Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[51, 51, 51, 255]).unwrap();
        picture.set_meaning(Meaning::Linear);
        let mut filter = Shader::new(Exposure { source: picture.sampler(), ..Exposure::default() });
        // Linear 0.2 is 124 when it is encoded.
        for (format, expected) in [(Format::Rgba16F, [102, 51, 51, 51]), (Format::Rgba8, [175, 51, 51, 51])] {
            let target = Target::new(gpu, uvec2(4, 1), format).unwrap();
            target.clear_color(gpu, Vec4::splat(0.2)).unwrap();
            filter.draw_with(gpu, &target, &PLAIN.blend(Blending::ADD).scissor(UVec2::ZERO, UVec2::ONE)).unwrap();
            assert_eq!(reds(gpu, &target), expected, "{format:?}");
        }
    });
}
