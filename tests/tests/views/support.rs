//! What the tests of this suite share.

use uniformly::{
    Format, Gpu, Shader, Source, Stage, Target, TextureView, Uniform, Uniforms, Values,
    glam::{UVec2, Vec4},
};
use uniformly_tests::*;

/// A compute shader of one invocation for each texel, which has that texel's coordinates in `at`.
pub fn compute<U: Uniforms>(values: U, declarations: &str, body: &str) -> Shader<U> {
    let main = format!("void main() {{ ivec3 at = ivec3(gl_GlobalInvocationID); {body} }}");
    let text = format!("layout(local_size_x = 1) in;\n{declarations}\n{main}");
    Shader::with_source(values, Source::new().stage(Stage::Compute, "test.comp", text))
}

/// A shader with one uniform, `map`, that draws `expression`.
pub fn reading(map: impl Uniform, expression: &str) -> Shader<Values> {
    shader(Values::new().with("map", map), "#include <uniforms>", expression)
}

/// The value of `expression`, which reads `map`.
#[track_caller]
pub fn sample(gpu: &mut Gpu, map: impl Uniform, expression: &str) -> Vec4 {
    pixel(gpu, &mut reading(map, expression))
}

/// A target whose one attachment is this view.
pub fn over(gpu: &mut Gpu, view: TextureView) -> Target {
    if view.format().is_depth() { Target::over(gpu, &[], Some(view)) } else { Target::over(gpu, &[view], None) }
        .unwrap()
}

/// Fills a view with one number.
pub fn fill(gpu: &mut Gpu, view: TextureView, value: f32) {
    over(gpu, view).clear(gpu, Vec4::splat(value), value).unwrap();
}

/// The first channel of each texel.
pub fn reds(gpu: &mut Gpu, view: &TextureView) -> Vec<f32> {
    view.read(gpu).unwrap().iter().map(|texel| texel.x).collect()
}

pub fn floats(gpu: &mut Gpu, size: UVec2) -> Target {
    Target::new(gpu, size, Format::Rgba32F).unwrap()
}

#[track_caller]
pub fn assert_near(found: Vec4, expected: Vec4, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not within {tolerance} of {expected}");
}
