//! Checks the parts of the OpenGL backend that WebGL2, or glow's web backend, treats in its own way.
//!
//! This file is a module of the web example, and runs in the browser. A failed check panics, which the page logs.

#[path = "../src/other_passes.rs"]
mod other_passes;

use std::{sync::Arc, time::Duration};

use uniformly::{
    Attachments, Batch, Blending, Block, Buffer, Catalog, Chain, Compare, Convention, Denoise, DrawState, Encoding,
    Epoch, Format, Frame, FrameHistory, Gl, Input, Mesh, MotionBlur, Pending, Rows, Sampler2D, Sampling, Shader,
    Source, Stage, Stencil, Taa, TaaQuality, Target, Texture, TextureCube, Timer, Topology, Uniforms, Upscale, Values,
    Vertex, WriteOptions,
    glam::{Mat4, UVec2, UVec3, Vec2, Vec4, uvec2, vec4},
    glow::{self, HasContext},
    image::{self, Cube, Lut, Space, Staged},
    video::{PendingFrame, PixelFormat, VideoFormat, VideoInput, VideoOutput, YuvMatrix, YuvRange},
};
use wasm_bindgen::prelude::*;
use web_sys::{
    WebGl2RenderingContext as WebGl2,
    js_sys::{Array, Function, Reflect},
};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(message: String);
}

const SIZE: UVec2 = uvec2(2, 2);
/// The test picture. It is given in bytes, so that every format can hold it.
const TEXELS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 51], [0, 0, 255, 255], [255, 255, 255, 102]];

fn expected_picture() -> [Vec4; 4] {
    TEXELS.map(|texel| Vec4::from(texel.map(f32::from)) / 255.0)
}

#[track_caller]
fn assert_near(found: Vec<Vec4>, expected: [Vec4; 4]) {
    assert!(found.len() == 4 && found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 3e-3)), "{found:?}");
}

#[derive(Uniforms, Clone, Default)]
struct Tint {
    tint: Vec4,
}

#[derive(Uniforms)]
struct Tinted {
    source: Sampler2D,
    look: Block<Tint>,
}

fn tinted(source: Sampler2D) -> Shader<Tinted> {
    let glsl =
        "#include <uniforms>\nin vec2 uv; out vec4 color; void main() { color = texture(source, uv) * look.tint; }";
    Shader::with_source(Tinted { source, look: Block::new(Tint { tint: Vec4::ONE }) }, glsl)
}

fn photo(gl: &mut Gl) -> Sampler2D {
    Texture::new(gl, SIZE, Format::Rgba8, TEXELS.as_flattened()).unwrap().sampler_with(Sampling::TRILINEAR)
}

fn triangle(glow: &glow::Context) {
    // SAFETY: the context is current, and no attributes are read.
    unsafe { glow.draw_arrays(glow::TRIANGLES, 0, 3) };
}

/// Runs every check. The last one loses the context.
#[wasm_bindgen]
pub fn run_checks(web: WebGl2) {
    std::panic::set_hook(Box::new(|panic| error(panic.to_string())));
    let gl = &mut Gl::from_webgl2(web.clone()).unwrap();
    check_transfers_and_passes(gl);
    check_bytes(gl);
    check_multisampled_depth(gl);
    check_views(gl);
    check_refusals(gl);
    check_image_filters(gl);
    check_temporal_filters(gl);
    check_host_draws(gl, Bindings::Visible);
    check_batch(gl);
    check_meshes(gl);
    check_bound_target(gl);
    check_transform_feedback(gl, &web);
    check_page_state_is_kept(gl, &web);

    // SAFETY: a WebGL context is always current.
    let from_glow = &mut unsafe { Gl::from_glow(Arc::new(glow::Context::from_webgl2_context(web.clone()))) }.unwrap();
    check_transfers_and_passes(from_glow);
    check_meshes(from_glow);
    check_host_draws(from_glow, Bindings::Hidden);
    assert_eq!(web.get_error(), 0);

    let mut shader = tinted(photo(gl));
    let lose_context = web.get_extension("WEBGL_lose_context").unwrap().unwrap();
    Function::from(Reflect::get(&lose_context, &"loseContext".into()).unwrap()).call0(&lose_context).unwrap();
    let faults = [shader.draw(gl, &Target::window(SIZE, Encoding::Plain)).err(), Gl::from_webgl2(web).err()];
    assert!(faults.into_iter().all(|fault| fault.unwrap().to_string().contains("lost")));
}

fn check_transfers_and_passes(gl: &mut Gl) {
    // These floats lie at an odd address, as a slice of a file may.
    let words = expected_picture().map(|texel| texel.to_array().map(f32::to_ne_bytes));
    let bytes = [&[0], words.as_flattened().as_flattened()].concat();
    assert_near(Texture::new(gl, SIZE, Format::Rgba32F, &bytes[1..]).unwrap().read(gl).unwrap(), expected_picture());

    let mut shader = tinted(photo(gl));
    for (format, samples) in [(Format::Rgba8, 4), (Format::Srgba8, 1), (Format::Rgba16F, 1), (Format::Rgba32F, 1)] {
        let attachments = Attachments { colors: &[format, format], depth: Some(Format::Depth24Stencil8), samples };
        let target = Target::with(gl, SIZE, attachments).unwrap();
        target.clear(gl, Vec4::X, 0.25).unwrap();
        shader.draw_with_stencil(gl, &target, Stencil::WhereMarked).unwrap();
        assert_near(target.read(gl).unwrap(), [Vec4::X; 4]);
        shader.draw_with_stencil(gl, &target, Stencil::Mark).unwrap();
        assert_near(target.read(gl).unwrap(), expected_picture());
        assert_near(target.output(1).unwrap().read(gl).unwrap(), [Vec4::X; 4]);
        assert_near(target.depth().unwrap().read(gl).unwrap(), [vec4(0.25, 0.0, 0.0, 1.0); 4]);
    }

    // Samples are resolved in the middle of this draw, which must still reach its own target.
    let smooth = Target::with(gl, SIZE, Attachments { colors: &[Format::Rgba8], depth: None, samples: 4 }).unwrap();
    let plain = Target::new(gl, SIZE, Format::Rgba8).unwrap();
    gl.scope(|gl| {
        shader.draw(gl, &smooth).unwrap();
        shader.source = smooth.sampler();
        shader.draw(gl, &plain).unwrap();
        plain.clear(gl, Vec4::ZERO, 1.0).unwrap();
        smooth.raw(gl).unwrap();
        plain.clear(gl, Vec4::ZERO, 1.0).unwrap();
        shader.draw(gl, &plain).unwrap();
    });
    assert_near(plain.read(gl).unwrap(), expected_picture());

    let broken =
        Shader::with_source(Values::new(), "out vec4 color;\nvoid main() { color = nothing; }").draw(gl, &plain);
    assert!(broken.as_ref().unwrap_err().to_string().contains("<fragment>:2"), "{broken:?}");
    let compute = Source::new().stage(Stage::Compute, "a.comp", "layout(local_size_x = 1) in; void main() {}");
    assert!(Shader::with_source(Values::new(), compute).dispatch(gl, UVec3::ONE).is_err());
}

/// WebGL reads few formats as they are, wants its arrays aligned, and cannot reverse rows.
fn check_bytes(gl: &mut Gl) {
    use Format::*;
    for format in [R8, Rgb8, Bgra8, Srgba8, Rg16F, Rgba16F, R32F, Rgba32F, Rgb10A2, R8Ui, Depth16] {
        let row = 2 * format.bytes();
        let texture = Texture::empty(gl, SIZE, format, 1).unwrap();
        // As floats of any size these are ordinary numbers.
        let [bottom, top] = [vec![0x3C; row], vec![0x35; row]];
        for gap in [1, format.bytes()] {
            let bytes = [&bottom[..], &vec![0; gap], &top].concat();
            texture.write_with(gl, &bytes, WriteOptions::default().stride(row + gap)).unwrap();
            let mut room = vec![0; 2 * row + 1];
            texture.read_bytes_into(gl, Rows::TopFirst, &mut room[1..]).unwrap();
            assert_eq!(room[1..], [&top[..], &bottom].concat(), "{format:?}");
            texture.write(gl, &room[1..]).unwrap();
        }
    }
    let bytes: Vec<u8> = (0..=255).flat_map(|row| [row; 4096]).collect();
    let large = Texture::empty(gl, uvec2(1024, 256), Srgba8, 1).unwrap();
    large.write_with(gl, &bytes, WriteOptions::default().rows(Rows::TopFirst)).unwrap();
    assert!(large.read_bytes(gl, Rows::TopFirst).unwrap() == bytes);
}

/// The checks of results that WebGL gives only after the page has returned to the browser.
#[wasm_bindgen]
pub struct LateChecks {
    gl: Gl,
    /// Each read, with the bytes that it must give.
    reads: Vec<(Pending<Vec<u8>>, Vec<u8>)>,
    /// Each frame of video that went in and out again, with its bytes.
    frames: Vec<(PendingFrame, Vec<u8>)>,
    /// The time of each read, and then that of them all.
    times: Vec<Pending<Duration>>,
    rounds: u8,
}

#[wasm_bindgen]
impl LateChecks {
    #[wasm_bindgen(constructor)]
    pub fn new(web: WebGl2) -> Self {
        let has_timers = web.get_extension("EXT_disjoint_timer_query_webgl2").unwrap().is_some();
        let mut gl = Gl::from_webgl2(web).unwrap();
        assert_eq!(gl.can_time(), has_timers);
        if !has_timers {
            assert!(Timer::start(&mut gl).unwrap_err().to_string().contains("EXT_disjoint_timer_query_webgl2"));
        }
        let frames = start_frames(&mut gl);
        Self { gl, frames, reads: Vec::new(), times: Vec::new(), rounds: 0 }
    }

    /// Checks the last round if it is ready, and then starts another. It returns whether all are done.
    pub fn advance(&mut self) -> bool {
        let gl = &mut self.gl;
        if !self.reads.iter().all(|(read, _)| read.is_ready(gl).unwrap())
            || !self.frames.iter().all(|(frame, _)| frame.is_ready(gl).unwrap())
            || !self.times.iter().all(|time| time.is_ready(gl).unwrap())
        {
            return false;
        }
        for (read, expected) in self.reads.drain(..) {
            assert_eq!(read.poll(gl).unwrap(), Some(expected));
        }
        for (frame, expected) in self.frames.drain(..) {
            assert_eq!(frame.wait(gl).unwrap(), expected);
        }
        let times: Vec<_> = self.times.drain(..).map(|time| time.wait(gl).unwrap()).collect();
        if let Some((all, each)) = times.split_last() {
            assert!(!all.is_zero() && each.iter().sum::<Duration>() <= *all, "{times:?}");
        }
        self.rounds += 1;
        if self.rounds > 2 {
            return true;
        }
        self.start_round();
        false
    }

    fn start_round(&mut self) {
        let gl = &mut self.gl;
        let all = Timer::start(gl).ok();
        for format in [Format::Rgba8, Format::Bgra8] {
            let mut target = Target::new(gl, SIZE, format).unwrap();
            for frame in 1..=5 {
                let timer = Timer::start(gl).ok();
                let value = 10 * self.rounds + frame;
                target.resize(gl, uvec2(frame.into(), 2)).unwrap();
                target.clear_color(gl, Vec4::ZERO).unwrap();
                target.region(UVec2::Y, target.size()).clear_color(gl, Vec4::Y * f32::from(value) / 255.0).unwrap();
                let read = target.read_later(gl, Rows::TopFirst).unwrap();
                assert!(read.wait(gl).unwrap_err().to_string().contains("`poll`"));
                self.reads.push((read, [[0, value, 0, 0], [0; 4]].map(|texel| texel.repeat(frame.into())).concat()));
                self.times.extend(timer.map(|timer| timer.stop(gl).unwrap()));
            }
        }
        self.times.extend(all.map(|timer| timer.stop(gl).unwrap()));
    }
}

/// Takes a frame of each layout to RGB and back. Its chroma is flat, so it must come back as it was.
fn start_frames(gl: &mut Gl) -> Vec<(PendingFrame, Vec<u8>)> {
    let bytes = vec![60, 90, 140, 180, 120, 140];
    let words = bytes.iter().flat_map(|&high| [64, high]).collect();
    let frames = [(PixelFormat::Nv12, bytes.clone()), (PixelFormat::I420, bytes), (PixelFormat::P010, words)];
    let start = |(pixels, frame): (_, Vec<u8>)| {
        let format = VideoFormat::new(SIZE, pixels, YuvMatrix::Bt709, YuvRange::Limited);
        let picture = VideoInput::new(gl, format).unwrap().write(gl, &frame).unwrap();
        let mut output = VideoOutput::new(gl, format).unwrap();
        Chain::new().draw(gl, &picture, output.target()).unwrap();
        (output.read_later(gl).unwrap(), frame)
    };
    frames.into_iter().map(start).collect()
}

/// Firefox gives a multisampled `Depth16` 24 bits.
fn check_multisampled_depth(gl: &mut Gl) {
    for depth in [Format::Depth16, Format::Depth24, Format::Depth24Stencil8, Format::Depth32F] {
        let target = Target::with(gl, SIZE, Attachments { colors: &[], depth: Some(depth), samples: 4 }).unwrap();
        target.clear(gl, Vec4::ZERO, 0.25).unwrap();
        assert_near(target.depth().unwrap().read(gl).unwrap(), [vec4(0.25, 0.0, 0.0, 1.0); 4]);
    }
}

fn check_image_filters(gl: &mut Gl) {
    let source = photo(gl);
    let target = Target::new(gl, SIZE, Format::Rgba8).unwrap();
    for name in image::catalog().names() {
        let mut chain = Chain::new();
        let pass = chain.push_boxed(Catalog::shipped().make(name).unwrap());
        if name == "blend" {
            chain.connect_field(Input::Chain, pass, "layer").unwrap();
        } else if name == "mask" {
            chain.connect_field(Input::Chain, pass, "mask").unwrap();
        }
        target.clear(gl, Vec4::ZERO, 1.0).unwrap();
        chain.draw(gl, &source, &target).unwrap();
        let red_corner = target.read(gl).unwrap()[0];
        // These may darken red, so only its alpha tells that they have drawn.
        let may_darken = ["invert", "sepia", "gradient_map", "edges", "crosshatch"].contains(&name);
        assert!(if may_darken { red_corner.w } else { red_corner.x } > 0.2, "{name}");
    }
    let table =
        Cube::parse("a.cube", b"LUT_3D_SIZE 2\n0 0 0\n0 0 1\n1 0 0\n1 0 1\n0 1 0\n0 1 1\n1 1 0\n1 1 1").unwrap();
    let mut chain = Chain::new();
    chain.push(Staged::new(Lut { table, space: Space::Input, ..Lut::default() }));
    chain.draw(gl, &source, &target).unwrap();
    assert_near(target.read(gl).unwrap(), expected_picture().map(|texel| vec4(texel.y, texel.z, texel.x, texel.w)));
}

/// WebGL refuses some GLSL that GLES allows, so every shipped shader must be drawn here.
fn check_temporal_filters(gl: &mut Gl) {
    let mut highest = Taa::default();
    highest.quality = TaaQuality::Highest;
    let mut taa = Taa::default();
    let mut upscale = Upscale::default();
    let mut others = other_passes::other_passes();
    let mut blur = MotionBlur::default();
    let mut denoise = Denoise::default();
    assert_keeps_a_flat_color(gl, |gl, frame, output| taa.apply(gl, frame, output));
    assert_keeps_a_flat_color(gl, |gl, frame, output| highest.apply(gl, frame, output));
    assert_keeps_a_flat_color(gl, |gl, frame, output| upscale.apply(gl, frame, output));
    assert_keeps_a_flat_color(gl, |gl, frame, output| blur.apply(gl, frame, output));
    assert_keeps_a_flat_color(gl, |gl, frame, output| denoise.apply(gl, frame, output));
    assert_keeps_a_flat_color(gl, |gl, frame, output| others(gl, frame, taa.passes().state().unwrap(), output));
}

fn assert_keeps_a_flat_color(gl: &mut Gl, mut apply: impl FnMut(&mut Gl, &Frame, &Target) -> uniformly::Result<()>) {
    let color = vec4(0.5, 0.25, 0.75, 1.0);
    let attachments = Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth24), samples: 1 };
    let [scene, output] = [(); 2].map(|()| Target::with(gl, SIZE, attachments).unwrap());
    scene.clear(gl, color, 0.5).unwrap();
    let mut history = FrameHistory::new(Convention::OPENGL);
    let epoch = Epoch::new();
    for id in 0..2 {
        history.capture(id, Mat4::from_rotation_z(0.1 * id as f32), SIZE, epoch);
        apply(gl, &Frame::new(&history, Vec2::ZERO, scene.sampler(), scene.depth_sampler()), &output).unwrap();
        assert_near(output.read(gl).unwrap(), [color; 4]);
    }
}

fn check_batch(gl: &mut Gl) {
    let glsl = "uniform vec4 tint; out vec4 color; void main() { color = tint; }";
    let mut batch = Batch::with_source(Values::new(), glsl);
    let target = Target::new(gl, SIZE, Format::Rgba8).unwrap();
    batch.extend([Vec4::X, Vec4::Y].map(|tint| Tint { tint }));
    target.bind(gl).unwrap();
    // SAFETY: the context is current, and no attributes are read.
    batch.draw(gl, |glow, count| unsafe { glow.draw_arrays_instanced(glow::TRIANGLES, 0, 3, count as i32) }).unwrap();
    assert_near(target.read(gl).unwrap(), [Vec4::Y; 4]);
}

/// WebGL refuses a draw whose shader leaves out an output that is selected.
fn check_bound_target(gl: &mut Gl) {
    let attachments = Attachments { colors: &[Format::Rgba8; 2], ..Attachments::default() };
    let mut shader = tinted(photo(gl));
    let mut target = Target::with(gl, UVec2::ONE, attachments).unwrap();
    target.bind(gl).unwrap();
    target.resize(gl, SIZE).unwrap();
    target.clear_color(gl, Vec4::X).unwrap();
    shader.bound(gl, |pass| pass.draw(triangle)).unwrap();
    assert_near(target.read(gl).unwrap(), expected_picture());
    assert_near(target.output(1).unwrap().read(gl).unwrap(), [Vec4::X; 4]);
    drop(target);
    assert!(shader.bound(gl, |pass| pass.draw(triangle)).is_err(), "its target was dropped");
}

fn check_transform_feedback(gl: &mut Gl, web: &WebGl2) {
    let program = web.create_program().unwrap();
    for kind in [WebGl2::VERTEX_SHADER, WebGl2::FRAGMENT_SHADER] {
        let stage = web.create_shader(kind).unwrap();
        web.shader_source(&stage, "#version 300 es\nout highp float one; void main() { one = 1.0; }");
        web.compile_shader(&stage);
        web.attach_shader(&program, &stage);
    }
    web.transform_feedback_varyings(&program, &Array::of1(&"one".into()), WebGl2::INTERLEAVED_ATTRIBS);
    web.link_program(&program);
    web.use_program(Some(&program));
    web.bind_buffer_base(WebGl2::TRANSFORM_FEEDBACK_BUFFER, 0, web.create_buffer().as_ref());
    web.begin_transform_feedback(WebGl2::POINTS);
    let target = Target::new(gl, SIZE, Format::Rgba8).unwrap();
    tinted(photo(gl)).draw(gl, &target).unwrap();
    assert_near(target.read(gl).unwrap(), expected_picture());
    assert!(tinted(photo(gl)).bind(gl).unwrap_err().to_string().contains("transform feedback"));
    let state = [WebGl2::TRANSFORM_FEEDBACK_ACTIVE, WebGl2::TRANSFORM_FEEDBACK_PAUSED];
    assert_eq!(state.map(|name| web.get_parameter(name).unwrap().as_bool()), [Some(true), Some(false)]);
    web.end_transform_feedback();
}

/// Whether a `Gl` can ask what the page has bound. One that was made from a glow context cannot.
#[derive(PartialEq)]
enum Bindings {
    Visible,
    Hidden,
}

fn check_host_draws(gl: &mut Gl, bindings: Bindings) {
    let mut shader = tinted(photo(gl));
    let target = Target::new(gl, SIZE, Format::Rgba8).unwrap();
    target.bind(gl).unwrap();
    let drawn = shader.bound(gl, |pass| {
        pass.draw(triangle)?;
        pass.look.set_tint(Vec4::ONE.with_x(0.0));
        pass.draw(triangle)
    });
    drawn.unwrap();
    assert_near(target.read(gl).unwrap(), expected_picture().map(|texel| texel.with_x(0.0)));
    if bindings == Bindings::Visible {
        shader.source = target.sampler();
        assert!(shader.bound(gl, |pass| pass.draw(triangle)).is_err(), "it samples its own target");
    }
}

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec2,
}

#[derive(Vertex, Clone, Copy)]
struct Pixel {
    place: [u8; 2],
    #[vertex(normalized)]
    paint: [u8; 4],
}

/// WebGL2 keeps indices apart from other data, always restarts strips, and refuses an output that is not written.
fn check_meshes(gl: &mut Gl) {
    let vertex = "in vec2 position; in uvec2 place; in vec4 paint; out vec4 seen;
        void main() { seen = paint; gl_Position = vec4(position + vec2(place) - 1.0, 0, 1); }";
    let fragment = "in vec4 seen; layout(location = 0) out vec4 color; void main() { color = seen; }";
    let mut shader = Shader::with_source(Values::new(), Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex));
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|position| Corner { position });
    let pixels = [0, 1, 2, 3].map(|index| Pixel { place: [index % 2, index / 2], paint: TEXELS[usize::from(index)] });
    let mesh = Mesh::indexed(gl, &corners, &[0u16]).unwrap().with_topology(Topology::TriangleStrip);
    let mesh = mesh.with_instances(&Buffer::vertices(gl, &pixels).unwrap());
    mesh.refill_indexed(gl, &corners, &[0, 1, 2, u16::MAX, 2, 1, 3]).unwrap();

    let attachments = Attachments { colors: &[Format::Rgba8; 2], depth: Some(Format::Depth24), samples: 1 };
    let target = Target::with(gl, SIZE, attachments).unwrap();
    let state = DrawState::default().depth(Compare::Less).blend(Blending::ADD);
    shader
        .draw_meshes(gl, &target, &state, |pass| pass.mesh(&mesh.instances(2..4)).and_then(|()| pass.mesh(&mesh)))
        .unwrap();
    assert_near(target.read(gl).unwrap(), expected_picture());
    assert_near(target.output(1).unwrap().read(gl).unwrap(), [Vec4::ZERO; 4]);

    let keeps = uniformly::StencilState::new(Compare::Always, 1);
    let marks = keeps.on_pass(uniformly::StencilOperation::Replace);
    let stencilled = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24Stencil8), samples: 1 };
    let stencilled = Target::with(gl, SIZE, stencilled).unwrap();
    shader.draw_mesh(gl, &stencilled, &state.stencil_faces(marks, keeps), &mesh).unwrap();
    assert_near(stencilled.read(gl).unwrap(), expected_picture());
    assert!(!gl.can_draw_with(&state.stencil_faces(marks, marks.read_mask(1))));

    for lacking in [state.depth_clamp(true), state.zero_to_one(true), state.blend_output(1, None)] {
        assert!(matches!(shader.draw_mesh(gl, &target, &lacking, &mesh), Err(uniformly::Error::Unsupported(_))));
    }
    assert!(matches!(Buffer::storage(gl, &[0u32]), Err(uniformly::Error::Unsupported(_))));
}

/// Our calls must restore the page's state, even its bindings of objects that glow did not make and cannot name.
fn check_page_state_is_kept(gl: &mut Gl, web: &WebGl2) {
    let last_block = web.get_parameter(WebGl2::MAX_UNIFORM_BUFFER_BINDINGS).unwrap().as_f64().unwrap() as u32 - 1;
    let buffer = web.create_buffer();
    web.bind_buffer(WebGl2::UNIFORM_BUFFER, buffer.as_ref());
    web.buffer_data_with_i32(WebGl2::UNIFORM_BUFFER, 1024, WebGl2::STATIC_DRAW);
    web.bind_buffer_range_with_i32_and_i32(WebGl2::UNIFORM_BUFFER, last_block, buffer.as_ref(), 256, 64);
    web.bind_buffer(WebGl2::UNIFORM_BUFFER, web.create_buffer().as_ref());
    web.bind_buffer(WebGl2::PIXEL_UNPACK_BUFFER, web.create_buffer().as_ref());
    web.bind_buffer(WebGl2::PIXEL_PACK_BUFFER, web.create_buffer().as_ref());
    web.pixel_storei(WebGl2::PACK_ROW_LENGTH, 7);
    web.bind_framebuffer(WebGl2::FRAMEBUFFER, web.create_framebuffer().as_ref());
    web.bind_renderbuffer(WebGl2::RENDERBUFFER, web.create_renderbuffer().as_ref());
    web.bind_vertex_array(web.create_vertex_array().as_ref());
    web.bind_buffer(WebGl2::ARRAY_BUFFER, web.create_buffer().as_ref());
    web.bind_buffer(WebGl2::ELEMENT_ARRAY_BUFFER, web.create_buffer().as_ref());
    web.depth_func(WebGl2::NEVER);
    web.active_texture(WebGl2::TEXTURE31);
    web.bind_texture(WebGl2::TEXTURE_2D, web.create_texture().as_ref());
    web.bind_sampler(31, web.create_sampler().as_ref());
    web.enable(WebGl2::SCISSOR_TEST);
    web.scissor(0, 0, 0, 0);
    web.color_mask(false, true, false, true);
    web.pixel_storei(WebGl2::UNPACK_FLIP_Y_WEBGL, 1);
    web.pixel_storei(WebGl2::UNPACK_PREMULTIPLY_ALPHA_WEBGL, 1);
    // This program is not deleted while it is in use, since its shader lives on.
    let mut in_use = tinted(Sampler2D::default());
    in_use.define("ANOTHER", 1);
    let program = in_use.raw(gl).unwrap();
    // SAFETY: the context is current.
    unsafe { gl.glow().use_program(Some(program)) };

    let snapshot = || {
        let plain = [
            WebGl2::CURRENT_PROGRAM,
            WebGl2::UNIFORM_BUFFER_BINDING,
            WebGl2::PIXEL_UNPACK_BUFFER_BINDING,
            WebGl2::PIXEL_PACK_BUFFER_BINDING,
            WebGl2::PACK_ROW_LENGTH,
            WebGl2::UNPACK_ROW_LENGTH,
            WebGl2::DRAW_FRAMEBUFFER_BINDING,
            WebGl2::READ_FRAMEBUFFER_BINDING,
            WebGl2::RENDERBUFFER_BINDING,
            WebGl2::VERTEX_ARRAY_BINDING,
            WebGl2::ARRAY_BUFFER_BINDING,
            WebGl2::ELEMENT_ARRAY_BUFFER_BINDING,
            WebGl2::DEPTH_FUNC,
            WebGl2::BLEND_DST_RGB,
            WebGl2::ACTIVE_TEXTURE,
            WebGl2::TEXTURE_BINDING_2D,
            WebGl2::SAMPLER_BINDING,
            WebGl2::SCISSOR_TEST,
            WebGl2::UNPACK_FLIP_Y_WEBGL,
            WebGl2::UNPACK_PREMULTIPLY_ALPHA_WEBGL,
        ];
        let indexed = [WebGl2::UNIFORM_BUFFER_BINDING, WebGl2::UNIFORM_BUFFER_START, WebGl2::UNIFORM_BUFFER_SIZE];
        (plain.map(|name| web.get_parameter(name)), indexed.map(|name| web.get_indexed_parameter(name, last_block)))
    };
    let before = snapshot();
    check_meshes(gl);
    check_transfers_and_passes(gl);
    check_bytes(gl);
    drop(Target::new(gl, SIZE, Format::Rgba8).unwrap().read_later(gl, Rows::TopFirst).unwrap());
    gl.free_unused().unwrap();
    assert_eq!(snapshot(), before);
    web.disable(WebGl2::SCISSOR_TEST);
    web.color_mask(true, true, true, true);
}

/// WebGL refuses a draw that samples an attached texture, unless the sampled levels leave the attached one out.
fn check_views(gl: &mut Gl) {
    let pyramid = Texture::empty(gl, uvec2(8, 8), Format::Rgba8, 3).unwrap();
    pyramid.level(2).write(gl, TEXELS.as_flattened()).unwrap();
    let larger = Target::over(gl, &[pyramid.level(1)], None).unwrap();
    tinted(pyramid.level(2).sampler_with(Sampling::NEAREST)).draw(gl, &larger).unwrap();
    pyramid.level(2).write(gl, &[0; 16]).unwrap();
    let smaller = Target::over(gl, &[pyramid.level(2)], None).unwrap();
    tinted(larger.sampler().anisotropy(2).with(Sampling::NEAREST)).draw(gl, &smaller).unwrap();
    let cube = TextureCube::empty(gl, 4, Format::Rgba8, 2).unwrap();
    pyramid.level(2).copy_to(gl, &cube.layer(3).level(1)).unwrap();
    assert_near(cube.layer(3).level(1).read(gl).unwrap(), expected_picture());

    let depth = TextureCube::new(gl, 2, Format::Depth16, &[51; 48]).unwrap();
    let red = Vec4::new(0.2, 0.0, 0.0, 1.0);
    assert_near(depth.layer(5).read(gl).unwrap(), [red; 4]);
    let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24), samples: 1 };
    let scene = Target::with(gl, SIZE, attachments).unwrap();
    scene.clear_depth(gl, 0.2).unwrap();
    tinted(scene.depth_sampler()).draw(gl, &scene).unwrap();
    assert_near(scene.read(gl).unwrap(), [red; 4]);

    let packed = Texture::new(gl, SIZE, Format::Rgb10A2, &[255; 16]).unwrap();
    assert_near(packed.read(gl).unwrap(), [Vec4::ONE; 4]);
    // Every browser has one of the two. Each block is white.
    let (format, block) = if gl.can_sample(Format::Bc1) {
        (Format::Bc1, [255, 255, 0, 0, 0, 0, 0, 0])
    } else {
        (Format::Etc2Rgb8, [255, 255, 255, 0, 0, 0, 0, 0])
    };
    let compressed = Texture::with_levels(gl, uvec2(4, 4), format, &[&[0; 8], &block]).unwrap();
    assert_near(compressed.level(1).read(gl).unwrap(), [Vec4::ONE; 4]);
    assert_eq!(Texture::new(gl, uvec2(4, 4), format, &block).unwrap().read(gl).unwrap(), [Vec4::ONE; 16]);
}

/// What WebGL alone forbids is an error that says so, and not one of the browser's.
fn check_refusals(gl: &mut Gl) {
    let [smooth, plain] = [4, 1]
        .map(|samples| Target::with(gl, SIZE, Attachments { colors: &[], depth: Some(Format::Depth16), samples }));
    let [from, to] = [smooth, plain].map(|target| target.unwrap().depth_view().unwrap().clone());
    let mut refusals = vec![(from.copy_to(gl, &to).unwrap_err(), "`Depth24`")];
    for format in [Format::Bc1, Format::Bc4, Format::Bc7] {
        if gl.can_sample(format) {
            refusals.push((Texture::empty(gl, uvec2(6, 4), format, 1).unwrap_err(), "multiples of 4"));
        }
    }
    assert!(refusals.iter().all(|(error, advice)| error.to_string().contains(advice)), "{refusals:?}");
}
