//! What the integration tests and benchmarks share.

pub mod cameras;
mod glslang;
mod other_passes;
pub mod quality;
pub mod recorder;
pub mod vulkan;

// Each page of the manual, so that its Rust runs as doctests.
#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/manual.rs"));

use std::path::Path;

pub use glslang::assert_valid_glsl;
pub use other_passes::other_passes;
use uniformly::{
    Format, Gl, Gpu, Native, Sampler2D, Shader, Target, Texture, Uniforms,
    glam::{UVec2, Vec4, uvec2},
    glow::{self, HasContext},
};
pub use vulkan::on_vulkan;

/// Runs `test` on every API. Any error that the driver reports fails it.
pub fn on_each_api(test: impl Fn(&mut Gpu)) {
    on_each_gl(|gl| test(gl));
    also_on_vulkan(test);
}

/// [`on_each_api`], for GLSL that GLES lacks.
pub fn on_each_desktop_api(test: impl Fn(&mut Gpu)) {
    on(Gl::headless, |gl| test(gl));
    also_on_vulkan(test);
}

/// Runs `test` on Vulkan, except in the second run of `tests/run`, which repeats the tests on older versions of OpenGL.
pub fn also_on_vulkan(test: impl FnOnce(&mut Gpu)) {
    if std::env::var_os("MESA_GL_VERSION_OVERRIDE").is_none() {
        on_vulkan(|vulkan| test(vulkan));
    }
}

/// Runs `test` on desktop OpenGL and on GLES, through the recording layer. Any GL error fails it.
pub fn on_each_gl(test: impl Fn(&mut Gl)) {
    on(Gl::headless, &test);
    on(Gl::headless_es, &test);
}

/// Runs `test` on one new context, through the recording layer. Any GL error fails it.
pub fn on(make: fn() -> uniformly::Result<Gl>, test: impl FnOnce(&mut Gl)) {
    let host = make().unwrap();
    println!("on {}", host.name());
    let mut gl = recorder::wrap_current_context();
    test(&mut gl);
    // SAFETY: `glow` makes the context current.
    let left = unsafe { host.glow().get_error() };
    assert_eq!((left, recorder::take_errors()), (0, vec![]), "GL errors");
}

/// Whether the context is GLES.
pub fn is_es(gpu: &Gpu) -> bool {
    gpu.as_gl().is_some_and(|gl| gl.glow().version().is_embedded)
}

/// A shader whose one output, `color`, is `expression`.
pub fn shader<U: Uniforms>(values: U, declarations: &str, expression: &str) -> Shader<U> {
    Shader::with_source(values, fragment(declarations, expression))
}

/// A fragment stage whose one output, `color`, is `expression`.
pub fn fragment(declarations: &str, expression: &str) -> String {
    format!("{declarations}\nin vec2 uv; out vec4 color; void main() {{ color = {expression}; }}")
}

/// Draws into a float target of `size`, and reads it back.
pub fn try_pixels<U: Uniforms>(gpu: &mut Gpu, shader: &mut Shader<U>, size: UVec2) -> uniformly::Result<Vec<Vec4>> {
    let target = Target::new(gpu, size, Format::Rgba32F)?;
    shader.draw(gpu, &target)?;
    target.read(gpu)
}

/// Draws one float pixel, and reads it back.
#[track_caller]
pub fn pixel<U: Uniforms>(gpu: &mut Gpu, shader: &mut Shader<U>) -> Vec4 {
    try_pixels(gpu, shader, UVec2::ONE).unwrap()[0]
}

/// The message of a draw that must fail.
#[track_caller]
pub fn draw_error<U: Uniforms>(gpu: &mut Gpu, shader: &mut Shader<U>) -> String {
    try_pixels(gpu, shader, UVec2::ONE).expect_err("the draw must fail").to_string()
}

/// Binds `target`, and the vertex array that [`triangle`] needs.
pub fn bind_for_host_draws(gpu: &mut Gpu, target: &Target) {
    target.bind(gpu).unwrap();
    if let Some(gl) = gpu.as_gl() {
        // SAFETY: the context is current.
        unsafe { gl.glow().bind_vertex_array(gl.glow().create_vertex_array().ok()) };
    }
}

/// [`triangle`], on any API.
pub fn any_triangle(native: Native) {
    match native {
        Native::Gl(glow) => triangle(glow),
        _ => any_triangles(native, 1),
    }
}

/// That many instances of [`any_triangle`].
pub fn any_triangles(native: Native, count: u32) {
    match native {
        // SAFETY: the context is current, and no attributes are read.
        Native::Gl(glow) => unsafe { glow.draw_arrays_instanced(glow::TRIANGLES, 0, 3, count as i32) },
        // SAFETY: inside a pass with all bound, and no attributes are read.
        Native::Vulkan(commands) => unsafe { commands.device.cmd_draw(commands.buffer, 3, count, 0, 0) },
        _ => unreachable!(),
    }
}

/// A host's own draw call, for a vertex stage without attributes.
pub fn triangle(glow: &glow::Context) {
    // SAFETY: the context is current, and no attributes are read.
    unsafe { glow.draw_arrays(glow::TRIANGLES, 0, 3) };
}

/// A texture of one 8-bit texel.
pub fn solid(gpu: &mut Gpu, rgba: [u8; 4]) -> Sampler2D {
    Texture::new(gpu, uvec2(1, 1), Format::Rgba8, &rgba).unwrap().sampler()
}

/// The bytes that an 8-bit texel holds.
pub fn bytes(texel: Vec4) -> [u8; 4] {
    texel.to_array().map(|channel| (channel * 255.0).round() as u8)
}

/// Asserts that a message holds each of `parts`.
#[track_caller]
pub fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is missing from:\n{message}");
    }
}

/// Asserts that no channel differs by more than `tolerance`. On failure it saves both pictures and their difference.
#[track_caller]
pub fn assert_same_picture(name: &str, size: UVec2, picture: &[Vec4], reference: &[Vec4], tolerance: f32) {
    assert_eq!([picture.len(), reference.len()], [size.element_product() as usize; 2], "{name}");
    let difference: Vec<_> = picture.iter().zip(reference).map(|(a, b)| (*a - *b).abs()).collect();
    let wrong = difference.iter().filter(|texel| !texel.cmple(Vec4::splat(tolerance)).all()).count();
    if wrong > 0 {
        let folder = std::env::temp_dir().join("uniformly-failures");
        std::fs::create_dir_all(&folder).unwrap();
        for (kind, texels) in [("picture", picture), ("reference", reference), ("difference", &difference)] {
            save(&folder.join(format!("{name}-{kind}.png")), size, texels);
        }
        panic!("{name}: {wrong} pixels differ by more than {tolerance}; see {}", folder.display());
    }
}

/// Saves texels, bottom row first, as an opaque PNG.
pub fn save(path: &Path, size: UVec2, texels: &[Vec4]) {
    let at = |x, y| image::Rgba(bytes(texels[((size.y - 1 - y) * size.x + x) as usize].with_w(1.0)));
    image::RgbaImage::from_fn(size.x, size.y, at).save(path).unwrap();
}

/// A property test's settings: `cases` cases from a fixed seed, and no files written.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x5eed);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
