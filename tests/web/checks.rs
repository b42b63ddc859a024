//! The parts of the OpenGL backend that WebGL2 or glow's web backend treat in their own way. It runs in the browser,
//! as a module of the web example.

#[path = "../src/other_passes.rs"]
mod other_passes;

use std::sync::Arc;

use uniformly::{
    Attachments, Batch, Block, Catalog, Chain, Convention, Denoise, Encoding, Epoch, Format, Frame, FrameHistory, Gl,
    Input, MotionBlur, Sampler2D, Sampling, Shader, Source, Stage, Stencil, Taa, TaaQuality, Target, Texture, Uniforms,
    Upscale, Values,
    glam::{Mat4, UVec2, UVec3, Vec2, Vec4, uvec2, vec4},
    glow::{self, HasContext},
    image::{self, Cube, Lut, Space, Staged},
};
use wasm_bindgen::prelude::*;
use web_sys::{
    WebGl2RenderingContext as Web,
    js_sys::{Array, Function, Reflect},
};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(message: String);
}

const SIZE: UVec2 = uvec2(2, 2);
/// Bytes, so that every format can hold them.
const TEXELS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 51], [0, 0, 255, 255], [255, 255, 255, 102]];

fn picture() -> [Vec4; 4] {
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

#[wasm_bindgen]
pub fn run_checks(web: Web) {
    std::panic::set_hook(Box::new(|panic| error(panic.to_string())));
    let gl = &mut Gl::from_webgl2(web.clone()).unwrap();
    transfers_and_passes(gl);
    multisampled_depth(gl);
    image_filters(gl);
    temporal_filters(gl);
    own_draws(gl, true);
    batch(gl);
    bound_target(gl);
    transform_feedback(gl, &web);
    page_state(gl, &web);

    // SAFETY: a WebGL context is always current.
    let from_glow = &mut unsafe { Gl::from_glow(Arc::new(glow::Context::from_webgl2_context(web.clone()))) }.unwrap();
    transfers_and_passes(from_glow);
    own_draws(from_glow, false);
    assert_eq!(web.get_error(), 0);

    let (mut shader, loser) = (tinted(photo(gl)), web.get_extension("WEBGL_lose_context").unwrap().unwrap());
    Function::from(Reflect::get(&loser, &"loseContext".into()).unwrap()).call0(&loser).unwrap();
    let faults = [shader.draw(gl, &Target::window(SIZE, Encoding::Plain)).err(), Gl::from_webgl2(web).err()];
    assert!(faults.into_iter().all(|fault| fault.unwrap().to_string().contains("lost")));
}

fn transfers_and_passes(gl: &mut Gl) {
    // Floats at an odd address, as a slice of a file may be.
    let words = picture().map(|texel| texel.to_array().map(f32::to_ne_bytes));
    let bytes = [&[0], words.as_flattened().as_flattened()].concat();
    assert_near(Texture::new(gl, SIZE, Format::Rgba32F, &bytes[1..]).unwrap().read(gl).unwrap(), picture());

    let mut shader = tinted(photo(gl));
    for (format, samples) in [(Format::Rgba8, 4), (Format::Srgba8, 1), (Format::Rgba16F, 1), (Format::Rgba32F, 1)] {
        let parts = Attachments { colors: &[format, format], depth: Some(Format::Depth24Stencil8), samples };
        let target = Target::with(gl, SIZE, parts).unwrap();
        target.clear(gl, Vec4::X, 0.25).unwrap();
        shader.draw_with_stencil(gl, &target, Stencil::WhereMarked).unwrap();
        assert_near(target.read(gl).unwrap(), [Vec4::X; 4]);
        shader.draw_with_stencil(gl, &target, Stencil::Mark).unwrap();
        assert_near(target.read(gl).unwrap(), picture());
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
    assert_near(plain.read(gl).unwrap(), picture());

    let broken =
        Shader::with_source(Values::new(), "out vec4 color;\nvoid main() { color = nothing; }").draw(gl, &plain);
    assert!(broken.as_ref().unwrap_err().to_string().contains("<fragment>:2"), "{broken:?}");
    let compute = Source::new().stage(Stage::Compute, "a.comp", "layout(local_size_x = 1) in; void main() {}");
    assert!(Shader::with_source(Values::new(), compute).dispatch(gl, UVec3::ONE).is_err());
}

/// Firefox gives a multisampled `Depth16` 24 bits.
fn multisampled_depth(gl: &mut Gl) {
    for depth in [Format::Depth16, Format::Depth24, Format::Depth24Stencil8, Format::Depth32F] {
        let target = Target::with(gl, SIZE, Attachments { colors: &[], depth: Some(depth), samples: 4 }).unwrap();
        target.clear(gl, Vec4::ZERO, 0.25).unwrap();
        assert_near(target.depth().unwrap().read(gl).unwrap(), [vec4(0.25, 0.0, 0.0, 1.0); 4]);
    }
}

fn image_filters(gl: &mut Gl) {
    let (source, target) = (photo(gl), Target::new(gl, SIZE, Format::Rgba8).unwrap());
    for name in image::catalog().names() {
        let mut chain = Chain::new();
        let pass = chain.push_boxed(Catalog::shipped().make(name).unwrap());
        if name == "blend" {
            chain.connect_field(Input::Chain, pass, "layer").unwrap();
        }
        target.clear(gl, Vec4::ZERO, 1.0).unwrap();
        chain.draw(gl, &source, &target).unwrap();
        assert!(target.read(gl).unwrap()[0].x > 0.2, "{name}");
    }
    let table =
        Cube::parse("a.cube", b"LUT_3D_SIZE 2\n0 0 0\n0 0 1\n1 0 0\n1 0 1\n0 1 0\n0 1 1\n1 1 0\n1 1 1").unwrap();
    let mut chain = Chain::new();
    chain.push(Staged::new(Lut { table, space: Space::Input, ..Lut::default() }));
    chain.draw(gl, &source, &target).unwrap();
    assert_near(target.read(gl).unwrap(), picture().map(|texel| vec4(texel.y, texel.z, texel.x, texel.w)));
}

/// WebGL refuses some GLSL that GLES allows, so every shipped shader must be drawn here.
fn temporal_filters(gl: &mut Gl) {
    let mut highest = Taa::default();
    highest.quality = TaaQuality::Highest;
    let (mut taa, mut upscale, mut others) = (Taa::default(), Upscale::default(), other_passes::other_passes());
    let (mut blur, mut denoise) = (MotionBlur::default(), Denoise::default());
    keeps_a_flat_color(gl, |gl, frame, output| taa.apply(gl, frame, output));
    keeps_a_flat_color(gl, |gl, frame, output| highest.apply(gl, frame, output));
    keeps_a_flat_color(gl, |gl, frame, output| upscale.apply(gl, frame, output));
    keeps_a_flat_color(gl, |gl, frame, output| blur.apply(gl, frame, output));
    keeps_a_flat_color(gl, |gl, frame, output| denoise.apply(gl, frame, output));
    keeps_a_flat_color(gl, |gl, frame, output| others(gl, frame, taa.passes().state().unwrap(), output));
}

fn keeps_a_flat_color(gl: &mut Gl, mut apply: impl FnMut(&mut Gl, &Frame, &Target) -> uniformly::Result<()>) {
    let color = vec4(0.5, 0.25, 0.75, 1.0);
    let parts = Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth24), samples: 1 };
    let [scene, output] = [(); 2].map(|()| Target::with(gl, SIZE, parts).unwrap());
    scene.clear(gl, color, 0.5).unwrap();
    let (mut history, epoch) = (FrameHistory::new(Convention::OPENGL), Epoch::new());
    for id in 0..2 {
        history.capture(id, Mat4::from_rotation_z(0.1 * id as f32), SIZE, epoch);
        apply(gl, &Frame::new(&history, Vec2::ZERO, scene.sampler(), scene.depth_sampler()), &output).unwrap();
        assert_near(output.read(gl).unwrap(), [color; 4]);
    }
}

fn batch(gl: &mut Gl) {
    let glsl = "uniform vec4 tint; out vec4 color; void main() { color = tint; }";
    let (mut batch, target) = (Batch::with_source(Values::new(), glsl), Target::new(gl, SIZE, Format::Rgba8).unwrap());
    batch.extend([Vec4::X, Vec4::Y].map(|tint| Tint { tint }));
    target.bind(gl).unwrap();
    // SAFETY: the context is current, and no attributes are read.
    batch.draw(gl, |glow, count| unsafe { glow.draw_arrays_instanced(glow::TRIANGLES, 0, 3, count as i32) }).unwrap();
    assert_near(target.read(gl).unwrap(), [Vec4::Y; 4]);
}

/// WebGL refuses a draw whose shader leaves out an output that is selected.
fn bound_target(gl: &mut Gl) {
    let parts = Attachments { colors: &[Format::Rgba8; 2], ..Attachments::default() };
    let (mut shader, mut target) = (tinted(photo(gl)), Target::with(gl, UVec2::ONE, parts).unwrap());
    // SAFETY: the context is current, and no attributes are read.
    let triangle = |glow: &glow::Context| unsafe { glow.draw_arrays(glow::TRIANGLES, 0, 3) };
    target.bind(gl).unwrap();
    target.resize(gl, SIZE).unwrap();
    target.clear_color(gl, Vec4::X).unwrap();
    shader.bound(gl, |pass| pass.draw(triangle)).unwrap();
    assert_near(target.read(gl).unwrap(), picture());
    assert_near(target.output(1).unwrap().read(gl).unwrap(), [Vec4::X; 4]);
    drop(target);
    assert!(shader.bound(gl, |pass| pass.draw(triangle)).is_err(), "its target was dropped");
}

fn transform_feedback(gl: &mut Gl, web: &Web) {
    let program = web.create_program().unwrap();
    for kind in [Web::VERTEX_SHADER, Web::FRAGMENT_SHADER] {
        let stage = web.create_shader(kind).unwrap();
        web.shader_source(&stage, "#version 300 es\nout highp float one; void main() { one = 1.0; }");
        web.compile_shader(&stage);
        web.attach_shader(&program, &stage);
    }
    web.transform_feedback_varyings(&program, &Array::of1(&"one".into()), Web::INTERLEAVED_ATTRIBS);
    web.link_program(&program);
    web.use_program(Some(&program));
    web.bind_buffer_base(Web::TRANSFORM_FEEDBACK_BUFFER, 0, web.create_buffer().as_ref());
    web.begin_transform_feedback(Web::POINTS);
    let target = Target::new(gl, SIZE, Format::Rgba8).unwrap();
    tinted(photo(gl)).draw(gl, &target).unwrap();
    assert_near(target.read(gl).unwrap(), picture());
    assert!(tinted(photo(gl)).bind(gl).unwrap_err().to_string().contains("transform feedback"));
    let state = [Web::TRANSFORM_FEEDBACK_ACTIVE, Web::TRANSFORM_FEEDBACK_PAUSED];
    assert_eq!(state.map(|name| web.get_parameter(name).unwrap().as_bool()), [Some(true), Some(false)]);
    web.end_transform_feedback();
}

fn own_draws(gl: &mut Gl, sees_bindings: bool) {
    let (mut shader, target) = (tinted(photo(gl)), Target::new(gl, SIZE, Format::Rgba8).unwrap());
    // SAFETY: the context is current, and no attributes are read.
    let triangle = |glow: &glow::Context| unsafe { glow.draw_arrays(glow::TRIANGLES, 0, 3) };
    target.bind(gl).unwrap();
    let drawn = shader.bound(gl, |pass| {
        pass.draw(triangle)?;
        pass.look.set_tint(Vec4::ONE.with_x(0.0));
        pass.draw(triangle)
    });
    drawn.unwrap();
    assert_near(target.read(gl).unwrap(), picture().map(|texel| texel.with_x(0.0)));
    if sees_bindings {
        shader.source = target.sampler();
        assert!(shader.bound(gl, |pass| pass.draw(triangle)).is_err(), "it samples its own target");
    }
}

/// With objects that JavaScript made, of which glow knows nothing.
fn page_state(gl: &mut Gl, web: &Web) {
    let last_block = web.get_parameter(Web::MAX_UNIFORM_BUFFER_BINDINGS).unwrap().as_f64().unwrap() as u32 - 1;
    let buffer = web.create_buffer();
    web.bind_buffer(Web::UNIFORM_BUFFER, buffer.as_ref());
    web.buffer_data_with_i32(Web::UNIFORM_BUFFER, 1024, Web::STATIC_DRAW);
    web.bind_buffer_range_with_i32_and_i32(Web::UNIFORM_BUFFER, last_block, buffer.as_ref(), 256, 64);
    web.bind_buffer(Web::UNIFORM_BUFFER, web.create_buffer().as_ref());
    web.bind_buffer(Web::PIXEL_UNPACK_BUFFER, web.create_buffer().as_ref());
    web.bind_framebuffer(Web::FRAMEBUFFER, web.create_framebuffer().as_ref());
    web.bind_renderbuffer(Web::RENDERBUFFER, web.create_renderbuffer().as_ref());
    web.bind_vertex_array(web.create_vertex_array().as_ref());
    web.active_texture(Web::TEXTURE31);
    web.bind_texture(Web::TEXTURE_2D, web.create_texture().as_ref());
    web.bind_sampler(31, web.create_sampler().as_ref());
    web.enable(Web::SCISSOR_TEST);
    web.scissor(0, 0, 0, 0);
    web.color_mask(false, true, false, true);
    web.pixel_storei(Web::UNPACK_FLIP_Y_WEBGL, 1);
    web.pixel_storei(Web::UNPACK_PREMULTIPLY_ALPHA_WEBGL, 1);
    // One that stays in use, since its shader lives on.
    let mut in_use = tinted(Sampler2D::default());
    in_use.define("ANOTHER", 1);
    let program = in_use.raw(gl).unwrap();
    // SAFETY: the context is current.
    unsafe { gl.glow().use_program(Some(program)) };

    let snapshot = || {
        let plain = [
            Web::CURRENT_PROGRAM,
            Web::UNIFORM_BUFFER_BINDING,
            Web::PIXEL_UNPACK_BUFFER_BINDING,
            Web::DRAW_FRAMEBUFFER_BINDING,
            Web::READ_FRAMEBUFFER_BINDING,
            Web::RENDERBUFFER_BINDING,
            Web::VERTEX_ARRAY_BINDING,
            Web::ACTIVE_TEXTURE,
            Web::TEXTURE_BINDING_2D,
            Web::SAMPLER_BINDING,
            Web::SCISSOR_TEST,
            Web::UNPACK_FLIP_Y_WEBGL,
            Web::UNPACK_PREMULTIPLY_ALPHA_WEBGL,
        ];
        let indexed = [Web::UNIFORM_BUFFER_BINDING, Web::UNIFORM_BUFFER_START, Web::UNIFORM_BUFFER_SIZE];
        (plain.map(|name| web.get_parameter(name)), indexed.map(|name| web.get_indexed_parameter(name, last_block)))
    };
    let before = snapshot();
    transfers_and_passes(gl);
    gl.free_unused().unwrap();
    assert_eq!(snapshot(), before);
    web.disable(Web::SCISSOR_TEST);
    web.color_mask(true, true, true, true);
}
