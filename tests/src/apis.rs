//! Runs one test body on OpenGL, GLES and Vulkan, each with a new context. A missing driver fails the test.

use uniformly::{Gl, Gpu, Stage, glow::HasContext};

use crate::{recorder, vulkan::on_vulkan};

/// Runs `test` on every API. Any error that the driver reports fails it.
pub fn on_each_api(test: impl Fn(&mut Gpu)) {
    if !is_swiftshader() {
        on_each_gl(|gl| test(gl));
    }
    also_on_vulkan(test);
}

/// Runs `test` on desktop OpenGL and on Vulkan. It is for GLSL that GLES lacks.
pub fn on_each_desktop_api(test: impl Fn(&mut Gpu)) {
    if !is_swiftshader() {
        on(Gl::headless, |gl| test(gl));
    }
    also_on_vulkan(test);
}

/// Runs the test of a filter's formula on every API, except on GLES in the `as-compute` suite.
///
/// GLES has the same driver as OpenGL, and `promises` draws every filter as compute on it.
pub fn on_formula_apis(test: impl Fn(&mut Gpu)) {
    if is_as_compute() { on_each_desktop_api(test) } else { on_each_api(test) }
}

/// Runs `test` on Vulkan, except in the `oldest-gl` suite, which only repeats tests on older versions of OpenGL.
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
    choose_pass_stage(&mut gl);
    test(&mut gl);
    // SAFETY: `Gl::glow` makes the context current.
    let unread_error = unsafe { host.glow().get_error() };
    assert_eq!((unread_error, recorder::take_errors()), (0, vec![]), "GL errors");
}

/// Whether `tests/release` is repeating the tests on SwiftShader. Those for several APIs then run on Vulkan alone.
pub(crate) fn is_swiftshader() -> bool {
    std::env::var_os("UNIFORMLY_TEST_SWIFTSHADER").is_some()
}

fn is_as_compute() -> bool {
    std::env::var_os("UNIFORMLY_TEST_AS_COMPUTE").is_some()
}

/// Makes filters run as compute in the `as-compute` suite, which repeats their tests in that way.
pub(crate) fn choose_pass_stage(gpu: &mut Gpu) {
    if is_as_compute() {
        gpu.force_pass_stage(Stage::Compute).unwrap();
    }
}

/// Whether the context is GLES.
pub fn is_es(gpu: &Gpu) -> bool {
    gpu.as_gl().is_some_and(|gl| gl.glow().version().is_embedded)
}
