//! A full-screen pass that allows compute draws the same either way, and stays a fragment shader where it must.

use proptest::prelude::*;
use uniformly::{
    Attachments, Blending, DrawState, Error, Format, Gpu, Sampler2D, Sampling, Shader, Source, Stage, Target, Texture,
    Uniforms, Values,
    glam::{UVec2, Vec4, uvec2, vec4},
};
use uniformly_tests::{recorder::record, *};

/// Neither side is a multiple of a work group's.
const SIZE: UVec2 = uvec2(19, 9);

fn on_each_api_as_compute(test: impl Fn(&mut Gpu)) {
    on_each_api(|gpu| {
        gpu.force_pass_stage(Stage::Compute).unwrap();
        test(gpu);
    });
}

#[derive(Debug, PartialEq)]
struct Work {
    dispatches: usize,
    draws: usize,
}

const DISPATCHED: Work = Work { dispatches: 1, draws: 0 };
const COPIED: Work = Work { dispatches: 1, draws: 1 };
const DRAWN: Work = Work { dispatches: 0, draws: 1 };

/// What a draw does once everything has been made.
fn work_of(mut draw: impl FnMut() -> uniformly::Result<()>) -> Work {
    draw().unwrap();
    let calls = record(|| draw().unwrap());
    Work {
        dispatches: calls.count("glDispatchCompute") + calls.count("vkCmdDispatch"),
        draws: calls.count("glDrawArrays") + calls.count("vkCmdDraw"),
    }
}

/// Asserts that allowing compute changes no pixel of any output, and returns what the draw then does.
#[track_caller]
fn work_with_same_picture<U: Uniforms>(gpu: &mut Gpu, shader: &mut Shader<U>, target: &Target) -> Work {
    let mut draw = |allow| {
        target.clear_color(gpu, Vec4::splat(0.25)).unwrap();
        shader.allow_compute(allow);
        let work = work_of(|| shader.draw(gpu, target));
        let outputs = (0..).map_while(|index| target.output(index));
        (work, outputs.map(|output| output.read(gpu).unwrap()).collect::<Vec<_>>())
    };
    let ((plain_work, references), (work, pictures)) = (draw(false), draw(true));
    assert_eq!(plain_work, DRAWN);
    for (picture, reference) in pictures.iter().zip(&references) {
        let tolerance = if target.format() == Format::Rgba32F { 1e-5 } else { 1.01 / 255.0 };
        assert_same_picture("as-compute", target.output(0).unwrap().size(), picture, reference, tolerance);
    }
    work
}

fn ramp() -> Shader<Values> {
    shader(Values::new(), "", "vec4(uv, gl_FragCoord.xy / 32.0) * gl_FragCoord.z * gl_FragCoord.w")
}

fn checkers(gpu: &mut Gpu) -> Texture {
    let texels: Vec<u8> = (0..64 * 64).map(|index| if (index + index / 64) % 2 == 0 { 255 } else { 0 }).collect();
    Texture::new(gpu, UVec2::splat(64), Format::R8, &texels).unwrap()
}

#[test]
fn any_size_region_and_format_gets_the_same_pixels_with_at_most_one_copy() {
    let formats = [Format::Rgba32F, Format::Rgba16F, Format::Rgba8, Format::R32F, Format::Srgba8, Format::Rgb8];
    let corner = || (0..40u32, 0..20u32).prop_map(UVec2::from);
    on_each_api_as_compute(|gpu| {
        let state = std::cell::RefCell::new((gpu, ramp()));
        proptest!(seeded(24), |(size in corner(), origin in proptest::option::of(corner()), format in 0..formats.len())| {
            let (gpu, shader) = &mut *state.borrow_mut();
            let (size, format) = (size + 1, formats[format]);
            let whole = Target::new(gpu, size + origin.map_or(UVec2::ZERO, |origin| origin + 1), format).unwrap();
            let target = whole.region(origin.unwrap_or_default(), size);
            let is_image = origin.is_none() && format.image_qualifier().is_some();
            prop_assert_eq!(work_with_same_picture(gpu, shader, &target), if is_image { DISPATCHED } else { COPIED });
        });
        let (gpu, mut shader) = state.into_inner();
        same_on_top_first_target(gpu, SIZE, |gpu, target| shader.draw(gpu, target).unwrap());
    });
}

#[test]
fn each_output_reaches_its_texture_and_one_that_is_not_written_is_left_alone() {
    let fragment = "#define OUT(at) layout(location = at) out
        smooth in highp vec2 place; OUT(3) uvec4 count; OUT(0) vec4 color; OUT(2) float level;
        void shade(in vec2 uv, out vec4 shaded) { shaded = uv.xyxy; }
        void main() { shade(place, color); level = 2.0; count = uvec4(gl_FragCoord); if (place.x > 0.5) return; level = 3.0; }";
    on_each_api_as_compute(|gpu| {
        let colors = &[Format::Rgba32F, Format::Rgba8, Format::R32F, Format::Rgba8Ui];
        let mut target = Target::with(gpu, uvec2(20, 9), Attachments { colors, ..Attachments::default() }).unwrap();
        let mut shader = Shader::with_source(Values::new(), fragment);
        assert_eq!(work_with_same_picture(gpu, &mut shader, &target), DISPATCHED);
        target.resize(gpu, uvec2(34, 3)).unwrap();
        assert_eq!(work_with_same_picture(gpu, &mut shader, &target), DISPATCHED);
    });
}

#[test]
fn old_versions_and_globals_that_read_the_coordinates_are_moved() {
    on_each_api_as_compute(|gpu| {
        let fragment = match is_es(gpu) {
            true => "#version 300 es\nin vec2 uv; out vec4 color; void main() { color = vec4(uv, __VERSION__, 1); }",
            false => {
                "#version 330\nin vec2 uv; vec2 twice = 2.0 * uv; out vec4 color; void main() { color = vec4(twice, __VERSION__, 1); }"
            }
        };
        let target = Target::new(gpu, SIZE, Format::Rgba32F).unwrap();
        assert_eq!(work_with_same_picture(gpu, &mut Shader::with_source(Values::new(), fragment), &target), DISPATCHED);
    });
}

#[test]
fn a_pass_that_needs_fragments_is_never_moved() {
    let vertex =
        "out vec2 uv; void main() { uv = vec2(gl_VertexID & 1, gl_VertexID >> 1); gl_Position = vec4(uv, 0, 1); }";
    let sources = [
        Source::from(fragment("", "vec4(dFdx(uv), fwidth(uv))")),
        Source::from(fragment("", "vec4(gl_FrontFacing)")),
        Source::from("in vec2 uv; out vec4 color; void main() { if (uv.x < 0.4) discard; color = vec4(1); }"),
        Source::from("out vec4 color; void main() { gl_FragDepth = 0.25; color = vec4(1); }"),
        Source::from("flat in vec2 uv; out vec4 color; void main() { color = uv.xyxy; }"),
        Source::from("out vec3 color; void main() { color = vec3(1); }"),
        Source::from(fragment("", "uv.xyxy")).stage(Stage::Vertex, "own.vert", vertex),
    ];
    on_each_api_as_compute(|gpu| {
        let target = Target::new(gpu, SIZE, Format::Rgba32F).unwrap();
        for source in sources.clone() {
            let mut shader = Shader::with_source(Values::new(), source);
            assert_eq!(work_with_same_picture(gpu, &mut shader, &target), DRAWN, "{:?}", shader.source());
        }

        let mut shader = ramp();
        shader.allow_compute(true);
        let bytes = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
        assert_eq!(work_of(|| shader.draw_with(gpu, &bytes, &DrawState::new().blend(Blending::ADD))), DRAWN);
        let multisampled = Attachments { colors: &[Format::Rgba8], depth: None, samples: 4 };
        let multisampled = Target::with(gpu, SIZE, multisampled).unwrap();
        assert_eq!(work_of(|| shader.draw(gpu, &multisampled)), DRAWN);
    });
}

#[test]
fn a_pass_is_a_fragment_shader_while_it_samples_mipmaps_at_an_implicit_level() {
    on_each_api_as_compute(|gpu| {
        let (texture, target) = (checkers(gpu), Target::new(gpu, uvec2(16, 8), Format::Rgba8).unwrap());
        let mut implicit = copy_shader(Sampler2D::default());
        let cases = [
            (texture.sampler(), DISPATCHED),
            (texture.sampler_with(Sampling::TRILINEAR), DRAWN),
            (texture.sampler().anisotropy(4), DRAWN),
            (texture.sampler(), DISPATCHED),
        ];
        for (sampler, expected) in cases {
            implicit.set("map", sampler);
            assert_eq!(work_with_same_picture(gpu, &mut implicit, &target), expected);
        }
        let values = Values::new().with("map", texture.sampler_with(Sampling::TRILINEAR));
        let mut explicit = shader(values, "uniform sampler2D map;", "textureLod(map, uv, 3.0)");
        assert_eq!(work_with_same_picture(gpu, &mut explicit, &target), DISPATCHED);
    });
}

#[test]
fn no_value_is_stale_as_a_shader_moves_between_its_programs() {
    on_each_api_as_compute(|gpu| {
        let targets =
            [Format::Rgba8, Format::Rgba16F, Format::Rgb8].map(|format| Target::new(gpu, UVec2::ONE, format).unwrap());
        let mut shader = shader(Values::new().with("level", 0.0), "uniform float level;", "vec4(level)");
        for step in 0..24u8 {
            if step % 5 < 2 {
                shader.set("level", f32::from(step) / 255.0);
            }
            shader.allow_compute(step % 4 != 0);
            let target = &targets[usize::from(step % 3)];
            shader.draw(gpu, target).unwrap();
            assert_eq!(bytes(target.read(gpu).unwrap()[0])[0], step - (step % 5).saturating_sub(1));
        }
    });
}

#[test]
fn mipmaps_follow_what_a_pass_stored() {
    on_each_api_as_compute(|gpu| {
        let target = Target::new(gpu, UVec2::splat(4), Format::Rgba8).unwrap();
        let values = Values::new().with("map", target.sampler_with(Sampling::TRILINEAR));
        let mut smallest = shader(values, "uniform sampler2D map;", "textureLod(map, uv, 2.0)");
        for level in [0.0, 1.0] {
            let mut fill = shader(Values::new().with("level", level), "uniform float level;", "vec4(level)");
            fill.allow_compute(true);
            fill.draw(gpu, &target).unwrap();
            assert_eq!(pixel(gpu, &mut smallest), Vec4::splat(level));
        }
    });
}

#[test]
fn errors_are_the_fragment_shaders_and_the_last_good_glsl_stays() {
    on_each_api_as_compute(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        let mut shader =
            shader(Values::new().with("map", target.sampler()), "uniform sampler2D map;", "vec4(0, 1, 0, 1)");
        shader.allow_compute(true);
        shader.draw(gpu, &target).unwrap();
        let broken = [
            (fragment("uniform sampler2D map;", "missing"), "<fragment>:2"),
            (fragment("uniform sampler2D map;", "texture(map, uv)"), "the target that is being drawn to"),
        ];
        for (glsl, fault) in broken {
            shader.replace_source(glsl);
            assert_says(shader.draw(gpu, &target).unwrap_err(), &[fault]);
            target.clear_color(gpu, Vec4::ZERO).unwrap();
            assert_eq!(work_of(|| shader.draw(gpu, &target)), DISPATCHED);
            assert_eq!(target.read(gpu).unwrap(), [vec4(0.0, 1.0, 0.0, 1.0)]);
        }
    });
}

#[test]
fn the_stage_is_chosen_once() {
    on_each_api(|gpu| {
        assert_says(gpu.force_pass_stage(Stage::Vertex).unwrap_err(), &["`Fragment` or `Compute`"]);
        let before = gpu.stats();
        let chosen = gpu.pass_stage();
        println!("passes run in the stage {chosen:?}");
        assert_eq!(gpu.stats().draws, before.draws);
        assert!(chosen == Stage::Fragment || !gpu.name().contains("llvmpipe"));
        gpu.force_pass_stage(chosen).unwrap();
        let other = if chosen == Stage::Fragment { Stage::Compute } else { Stage::Fragment };
        assert!(matches!(gpu.force_pass_stage(other), Err(Error::Usage(_))));
        assert_eq!(gpu.pass_stage(), chosen);
    });
}

#[test]
fn a_pipeline_that_the_driver_refuses_leaves_the_pass_a_fragment_shader() {
    on_vulkan(|vulkan| {
        vulkan.force_pass_stage(Stage::Compute).unwrap();
        let target = Target::new(vulkan, UVec2::ONE, Format::Rgba8).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");
        white.allow_compute(true);
        let refusal = uniformly::ash::vk::Result::ERROR_UNKNOWN;
        recorder::failing("vkCreateComputePipelines", refusal, || white.draw(vulkan, &target)).unwrap();
        assert_eq!(target.read(vulkan).unwrap(), [Vec4::ONE]);
        assert_eq!(work_of(|| white.draw(vulkan, &target)), DRAWN);
    });
}

#[test]
fn what_the_context_keeps_for_a_pass_holds_no_texture_alive() {
    on_each_gl(|gl| {
        gl.force_pass_stage(Stage::Compute).unwrap();
        let [first, second] = [(); 2].map(|()| Target::new(gl, SIZE, Format::Rgba8).unwrap());
        assert!(first.followed_by(gl, &second).unwrap().unwrap().output(1).is_some());
        assert_eq!(record(|| first.followed_by(gl, &second).unwrap()).count("glGenFramebuffers"), 0);
        drop(second);
        assert_eq!(record(|| first.clear_color(gl, Vec4::ONE).unwrap()).count("glDeleteTextures"), 1);

        let encoded = Target::new(gl, SIZE, Format::Srgba8).unwrap();
        assert!(first.followed_by(gl, &encoded).unwrap().is_none());
        let mut shader = ramp();
        assert_eq!(work_with_same_picture(gl, &mut shader, &encoded), COPIED);
        assert!(record(|| gl.free_unused().unwrap()).count("glDeleteTextures") >= 1);
    });
}
