//! The GL state that a host has set does not affect our passes and transfers, and is restored after them.

use uniformly::{
    Attachments, Block, Format, Gl, Rows, Sampler2D, Shader, Source, Stage, Stencil, Target, Texture, Uniforms, Values,
    WriteOptions,
    glam::{UVec2, Vec4, uvec2},
    glow::{self, HasContext},
};
use uniformly_tests::{recorder::record, *};

const CAPABILITIES: [u32; 8] = [
    glow::SCISSOR_TEST,
    glow::BLEND,
    glow::DEPTH_TEST,
    glow::STENCIL_TEST,
    glow::CULL_FACE,
    glow::RASTERIZER_DISCARD,
    glow::SAMPLE_COVERAGE,
    glow::SAMPLE_ALPHA_TO_COVERAGE,
];
const PIXEL_STORE_PARAMETERS: [u32; 6] = [
    glow::UNPACK_ROW_LENGTH,
    glow::UNPACK_SKIP_ROWS,
    glow::UNPACK_SKIP_PIXELS,
    glow::PACK_ROW_LENGTH,
    glow::PACK_SKIP_ROWS,
    glow::PACK_SKIP_PIXELS,
];

/// The parameters that make `glReadPixels` give the top row first, of which Mesa has one on each API.
fn row_order_parameters(gl: &glow::Context) -> impl Iterator<Item = u32> {
    let known = [("GL_MESA_pack_invert", 0x8758), ("GL_ANGLE_pack_reverse_row_order", 0x93A4)];
    known.into_iter().filter(|(name, _)| gl.supported_extensions().contains(*name)).map(|(_, parameter)| parameter)
}

/// Sets each piece of state to a value that would spoil a pass or a transfer.
fn set_obstructive_state(gl: &Gl) {
    let es = is_es(gl);
    let gl = gl.glow();
    // SAFETY: the context is current, and no memory is passed.
    unsafe {
        for capability in CAPABILITIES {
            gl.enable(capability);
        }
        for parameter in PIXEL_STORE_PARAMETERS {
            gl.pixel_store_i32(parameter, 7);
        }
        for alignment in [glow::PACK_ALIGNMENT, glow::UNPACK_ALIGNMENT] {
            gl.pixel_store_i32(alignment, 8);
        }
        for parameter in row_order_parameters(gl) {
            gl.pixel_store_i32(parameter, 1);
        }
        gl.scissor(5, 5, 0, 0);
        gl.viewport(9, 8, 7, 6);
        gl.blend_func(glow::ZERO, glow::ZERO);
        gl.depth_func(glow::NEVER);
        gl.depth_mask(false);
        gl.stencil_func(glow::NEVER, 0, 0);
        gl.stencil_mask(3);
        gl.stencil_op_separate(glow::BACK, glow::INCR, glow::DECR, glow::INVERT);
        gl.cull_face(glow::FRONT_AND_BACK);
        gl.color_mask(false, true, false, false);
        if !es {
            gl.polygon_mode(glow::FRONT_AND_BACK, glow::POINT);
            gl.enable(glow::COLOR_LOGIC_OP);
        }
        for target in [glow::PIXEL_PACK_BUFFER, glow::PIXEL_UNPACK_BUFFER, glow::UNIFORM_BUFFER] {
            gl.bind_buffer(target, gl.create_buffer().ok());
            gl.buffer_data_size(target, 1024, glow::STATIC_DRAW);
        }
        let buffer = gl.get_parameter_buffer(glow::UNIFORM_BUFFER_BINDING);
        for point in 0..gl.get_parameter_i32(glow::MAX_UNIFORM_BUFFER_BINDINGS) as u32 {
            gl.bind_buffer_range(glow::UNIFORM_BUFFER, point, buffer, 512, 32);
        }
        gl.bind_buffer(glow::UNIFORM_BUFFER, gl.create_buffer().ok());
        for unit in 0..32 {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(glow::TEXTURE_2D, gl.create_texture().ok());
            gl.bind_sampler(unit, gl.create_sampler().ok());
        }
        gl.active_texture(glow::TEXTURE3);
        gl.bind_vertex_array(gl.create_vertex_array().ok());
        gl.bind_renderbuffer(glow::RENDERBUFFER, gl.create_renderbuffer().ok());
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, gl.create_framebuffer().ok());
    }
}

/// Reads all the state that [`set_obstructive_state`] sets, and some more that a pass could change.
fn snapshot(gl: &Gl) -> Vec<[i32; 4]> {
    use glow::*;
    let es = is_es(gl);
    let gl = gl.glow();
    let mut parameters = vec![VIEWPORT, SCISSOR_BOX, COLOR_WRITEMASK, DEPTH_WRITEMASK, STENCIL_WRITEMASK, DITHER];
    parameters.extend([PACK_ALIGNMENT, UNPACK_ALIGNMENT, CURRENT_PROGRAM, VERTEX_ARRAY_BINDING, ACTIVE_TEXTURE]);
    parameters.extend([DRAW_FRAMEBUFFER_BINDING, READ_FRAMEBUFFER_BINDING, RENDERBUFFER_BINDING]);
    parameters.extend([PIXEL_PACK_BUFFER_BINDING, PIXEL_UNPACK_BUFFER_BINDING, UNIFORM_BUFFER_BINDING]);
    parameters.extend([STENCIL_FUNC, STENCIL_REF, STENCIL_VALUE_MASK, STENCIL_FAIL, STENCIL_PASS_DEPTH_PASS]);
    parameters.extend([STENCIL_BACK_FUNC, STENCIL_BACK_WRITEMASK, STENCIL_BACK_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL]);
    parameters.extend(CAPABILITIES.into_iter().chain(PIXEL_STORE_PARAMETERS).chain(row_order_parameters(gl)));
    if !es {
        parameters.extend([POLYGON_MODE, COLOR_LOGIC_OP, FRAMEBUFFER_SRGB]);
    }
    // SAFETY: the context is current, and no parameter has more than four values.
    unsafe {
        let get = |parameter| {
            let mut values = [0; 4];
            gl.get_parameter_i32_slice(parameter, &mut values);
            values
        };
        let mut state: Vec<_> = parameters.into_iter().map(get).collect();
        let active = get(ACTIVE_TEXTURE)[0] as u32;
        for unit in 0..32 {
            gl.active_texture(TEXTURE0 + unit);
            state.extend([TEXTURE_BINDING_2D, SAMPLER_BINDING].map(get));
        }
        gl.active_texture(active);
        for point in 0..get(MAX_UNIFORM_BUFFER_BINDINGS)[0] as u32 {
            state.extend(
                [UNIFORM_BUFFER_BINDING, UNIFORM_BUFFER_START, UNIFORM_BUFFER_SIZE]
                    .map(|parameter| [gl.get_parameter_indexed_i32(parameter, point); 4]),
            );
        }
        state
    }
}

#[derive(Uniforms)]
struct Gain {
    gain: f32,
}

#[derive(Uniforms)]
struct Scaled {
    source: Sampler2D,
    settings: Block<Gain>,
}

/// Uploads a texture, draws it with and without multisampling and the stencil, and checks what is read back.
fn assert_passes_and_transfers_work(gl: &mut Gl) {
    let texels = [51, 102, 153, 204, 255, 0];
    let source = Texture::new(gl, uvec2(3, 2), Format::R8, &[0; 6]).unwrap();
    for (rows, expected) in [(Rows::TopFirst, [204, 255, 0, 51, 102, 153]), (Rows::BottomFirst, texels)] {
        source
            .write_with(gl, &[51, 102, 153, 7, 7, 204, 255, 0], WriteOptions::default().rows(rows).stride(5))
            .unwrap();
        assert_eq!(source.read_bytes(gl, Rows::TopFirst).unwrap()[..3], expected[3..]);
        assert_eq!(source.read_later(gl, Rows::BottomFirst).unwrap().wait(gl).unwrap(), expected);
    }
    let source = source.sampler();
    let glsl = "uniform sampler2D source; layout(std140) uniform Settings { float gain; }; in vec2 uv;
        layout(location = 0) out vec4 a; layout(location = 1) out vec4 b; void main() { a = b = texture(source, uv).xxxx * gain; }";
    let mut scaled = Shader::with_source(Scaled { source, settings: Block::new(Gain { gain: 1.0 }) }, glsl);
    for samples in [1, 4] {
        let attachments = Attachments { colors: &[Format::Rgba8; 2], depth: Some(Format::Depth24Stencil8), samples };
        let target = Target::with(gl, uvec2(3, 2), attachments).unwrap();
        scaled.draw(gl, &target).unwrap();
        for output in 0..2 {
            let read: Vec<_> = target.output(output).unwrap().read(gl).unwrap().into_iter().map(bytes).collect();
            assert_eq!(read, texels.map(|texel| [texel; 4]));
        }
        assert_eq!(target.depth().unwrap().read(gl).unwrap()[5].x, 1.0);

        let mut paint =
            |glsl, stencil| shader(Values::new(), "", glsl).draw_with_stencil(gl, &target, stencil).unwrap();
        paint("vec4(0.0); if (uv.y < 0.5) discard", Stencil::Mark);
        paint("vec4(1.0)", Stencil::WhereMarked);
        let reds: Vec<_> = target.read(gl).unwrap().into_iter().map(|texel| bytes(texel)[0]).collect();
        assert_eq!(reds, [51, 102, 153, 255, 255, 255]);
    }
}

#[test]
fn passes_and_transfers_ignore_the_hosts_state_and_put_it_back() {
    on_each_gl(|gl| {
        let mut host_shader = shader(Values::new(), "", "vec4(1)");
        host_shader.bind(gl).unwrap();
        set_obstructive_state(gl);
        let before = snapshot(gl);
        assert_passes_and_transfers_work(gl);
        assert_eq!(snapshot(gl), before);
        gl.scope(assert_passes_and_transfers_work);
        assert_eq!(snapshot(gl), before);
        let panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            gl.scope(|gl| {
                pixel(gl, &mut host_shader);
                panic!("on purpose")
            })
        }));
        assert_eq!((panicked.is_err(), snapshot(gl)), (true, before));
    });
}

#[test]
fn inside_a_scope_state_is_saved_once_and_cached() {
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let mut copy = copy_shader(solid(gl, [255; 4]));
        gl.scope(|gl| {
            copy.draw(gl, &target).unwrap();
            assert_eq!(record(|| copy.draw(gl, &target)).names(), ["glDrawArrays"]);
        });
    });
}

#[test]
fn bound_inside_a_scope_draws_with_the_hosts_state() {
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");
        bind_for_host_draws(gl, &target);
        // SAFETY: the context is current.
        unsafe { gl.glow().color_mask(true, false, false, false) };
        gl.scope(|gl| {
            assert_eq!(pixel(gl, &mut white), Vec4::ONE);
            white.bound(gl, |pass| pass.draw(triangle)).unwrap();
            assert_eq!(pixel(gl, &mut white), Vec4::ONE);
        });
        assert_eq!(target.read(gl).unwrap(), [Vec4::X]);
    });
}

#[test]
fn only_an_srgb_target_encodes_whatever_the_host_has_enabled() {
    on_each_gl(|gl| {
        let has_srgb_control = !is_es(gl) || gl.glow().supported_extensions().contains("GL_EXT_sRGB_write_control");
        let host_settings: &[bool] = if has_srgb_control { &[true, false] } else { &[true] };
        for &host_encodes in host_settings {
            // SAFETY: the context is current.
            unsafe {
                if has_srgb_control && host_encodes {
                    gl.glow().enable(glow::FRAMEBUFFER_SRGB);
                } else if has_srgb_control {
                    gl.glow().disable(glow::FRAMEBUFFER_SRGB);
                }
            }
            for (format, byte) in [(Format::Srgba8, 128), (Format::Rgba8, 55)] {
                let target = Target::new(gl, UVec2::ONE, format).unwrap();
                shader(Values::new(), "", "vec4(0.2159)").draw(gl, &target).unwrap();
                assert_eq!(bytes(target.read(gl).unwrap()[0]), [byte, byte, byte, 55]);
                let mut copy = copy_shader(target.sampler());
                assert!((pixel(gl, &mut copy).x - 0.2159).abs() < 0.003);
            }
        }
    });
}

#[test]
fn the_hosts_colour_mask_stays_on_every_output() {
    on_each_gl(|gl| {
        // SAFETY: the context is current.
        unsafe { gl.glow().color_mask(true, false, false, false) };
        let target = target_with_two_outputs(gl);
        let mut white = white_to_two_outputs();
        bind_for_host_draws(gl, &target);
        white.bound(gl, |pass| pass.draw(triangle)).unwrap();
        assert_eq!(read_both_outputs(gl, &target), [Vec4::X; 2]);
    });
}

#[test]
fn bind_leaves_no_buffer_of_ours_where_the_host_would_write_to_it() {
    on_each_gl(|gl| {
        let values = Scaled { source: solid(gl, [0; 4]), settings: Block::new(Gain { gain: 1.0 }) };
        shader(values, "#include <uniforms>", "vec4(settings.gain)").bind(gl).unwrap();
        // SAFETY: the context is current.
        let bound = [glow::UNIFORM_BUFFER_BINDING, glow::COPY_WRITE_BUFFER_BINDING]
            .map(|binding| unsafe { gl.glow().get_parameter_buffer(binding) });
        assert_eq!(bound, [None; 2]);
    });
}

fn target_with_two_outputs(gl: &mut Gl) -> Target {
    let attachments = Attachments { colors: &[Format::Rgba8; 2], ..Attachments::default() };
    Target::with(gl, UVec2::ONE, attachments).unwrap()
}

fn white_to_two_outputs() -> Shader<Values> {
    let glsl = "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b; void main() { a = b = vec4(1); }";
    Shader::with_source(Values::new(), glsl)
}

fn read_both_outputs(gl: &mut Gl, target: &Target) -> [Vec4; 2] {
    [0, 1].map(|output| target.output(output).unwrap().read(gl).unwrap()[0])
}

#[test]
fn the_hosts_draw_buffers_on_a_target_of_ours_are_ignored_and_put_back() {
    on_each_gl(|gl| {
        let target = target_with_two_outputs(gl);
        let mut white = white_to_two_outputs();
        bind_for_host_draws(gl, &target);
        // SAFETY: the context is current.
        unsafe { gl.glow().draw_buffers(&[glow::NONE, glow::COLOR_ATTACHMENT1]) };
        white.draw(gl, &target).unwrap();
        assert_eq!(read_both_outputs(gl, &target), [Vec4::ONE; 2]);
        target.clear_color(gl, Vec4::X).unwrap();
        white.bound(gl, |pass| pass.draw(triangle)).unwrap();
        assert_eq!(read_both_outputs(gl, &target), [Vec4::X, Vec4::ONE]);
    });
}

#[test]
fn the_host_may_move_an_output_past_the_targets_last() {
    on(Gl::headless, |gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        bind_for_host_draws(gl, &target);
        // SAFETY: the context is current.
        unsafe { gl.glow().draw_buffers(&[glow::NONE, glow::COLOR_ATTACHMENT0]) };
        target.clear_color(gl, Vec4::X).unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::X]);
        let mut second =
            Shader::with_source(Values::new(), "layout(location = 1) out vec4 c; void main() { c = vec4(1); }");
        second.bound(gl, |pass| pass.draw(triangle)).unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::ONE]);
    });
}

#[test]
fn blending_of_a_later_output_is_ignored_and_asked_for_only_where_that_is_allowed() {
    on_each_gl(|gl| {
        let target = target_with_two_outputs(gl);
        let mut white = white_to_two_outputs();
        // SAFETY: the context is current, and Mesa and NVIDIA have the indexed call on every version.
        unsafe {
            gl.glow().blend_func(glow::ZERO, glow::ZERO);
            gl.glow().enable_draw_buffer(glow::BLEND, 1);
        }
        let calls = record(|| white.draw(gl, &target).unwrap());
        assert_eq!(read_both_outputs(gl, &target), [Vec4::ONE; 2]);
        // NVIDIA must be asked by index on GLES too, since its `glIsEnabled` mixes up the outputs.
        if is_es(gl) && !gl.glow().version().vendor_info.starts_with("NVIDIA") {
            assert!(calls.named("glGetIntegeri_v").all(|call| call.arguments[0] as u32 != glow::BLEND));
        } else {
            bind_for_host_draws(gl, &target);
            white.bound(gl, |pass| pass.draw(triangle)).unwrap();
            assert_eq!(read_both_outputs(gl, &target), [Vec4::ONE, Vec4::ZERO]);
        }
    });
}

#[test]
fn a_transform_feedback_records_the_hosts_vertices_and_none_of_ours() {
    on_each_gl(|gl| {
        let glow = gl.glow().clone();
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let mut grey = shader(Values::new(), "", "vec4(0.5)");
        bind_for_host_draws(gl, &target);
        let vertex = "out float id; void main() { id = float(gl_VertexID); gl_Position = vec4(0); }";
        begin_transform_feedback(gl, vertex, "id", 8, glow::POINTS);
        // SAFETY: the context is current, no attributes are read, and the mapping has the eight bytes that are read.
        unsafe {
            for first in [5, 7] {
                glow.draw_arrays(glow::POINTS, first, 1);
                assert_eq!(pixel(gl, &mut grey), Vec4::splat(0.5));
            }
            glow.end_transform_feedback();
            let recorded = glow.map_buffer_range(glow::TRANSFORM_FEEDBACK_BUFFER, 0, 8, glow::MAP_READ_BIT);
            assert_eq!(recorded.cast::<[f32; 2]>().read_unaligned(), [5.0, 7.0]);
        }
    });
}

#[test]
fn a_clip_origin_that_glow_cannot_set_is_an_error() {
    on(Gl::headless, |_| {
        let gl = &mut recorder::glow_of_current_context();
        // SAFETY: the context is current, and this is the function's signature.
        let set_origin = |origin| unsafe {
            recorder::gl_function::<unsafe extern "C" fn(u32, u32)>(c"glClipControl")(origin, glow::ZERO_TO_ONE)
        };
        let mut ramp = shader(Values::new(), "", "uv.yyyy");
        set_origin(glow::UPPER_LEFT);
        gl.scope(|gl| {
            for _ in 0..2 {
                assert_says(draw_error(gl, &mut ramp), &["glClipControl", "GL_LOWER_LEFT"]);
            }
        });
        set_origin(glow::LOWER_LEFT);
        assert_eq!(try_pixels(gl, &mut ramp, uvec2(1, 2)).unwrap(), [0.25, 0.75].map(Vec4::splat));
    });
}

#[test]
fn a_users_vertex_stage_is_multisampled_and_clipped_whatever_the_host_has_enabled() {
    on(Gl::headless, |gl| {
        // SAFETY: the context is current.
        unsafe {
            gl.glow().disable(glow::MULTISAMPLE);
            gl.glow().enable(glow::DEPTH_CLAMP);
        }
        let left_half = "uniform float z; out vec2 uv; void main() {
            uv = vec2[](vec2(-9, 0), vec2(0, -9), vec2(0, 9))[gl_VertexID]; gl_Position = vec4(uv, z, 1); }";
        let source = Source::from(fragment("", "vec4(0.8)")).stage(Stage::Vertex, "half.vert", left_half);
        for (z, byte) in [(0.0, 102), (2.0, 0)] {
            let attachments = Attachments { colors: &[Format::Rgba8], depth: None, samples: 4 };
            let target = Target::with(gl, UVec2::ONE, attachments).unwrap();
            Shader::with_source(Values::new().with("z", z), source.clone()).draw(gl, &target).unwrap();
            assert_eq!(bytes(target.read(gl).unwrap()[0]), [byte; 4]);
        }
    });
}
