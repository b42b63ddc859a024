//! Makes small shaders and textures, and draws them into a few pixels.

use uniformly::{
    Format, Gpu, Sampler2D, Shader, Target, Texture, Uniforms, Values,
    glam::{UVec2, Vec4, uvec2},
};

/// A shader whose one output, `color`, is `expression`.
pub fn shader<U: Uniforms>(values: U, declarations: &str, expression: &str) -> Shader<U> {
    Shader::with_source(values, fragment(declarations, expression))
}

/// A fragment stage whose one output, `color`, is `expression`.
pub fn fragment(declarations: &str, expression: &str) -> String {
    format!("{declarations}\nin vec2 uv; out vec4 color; void main() {{ color = {expression}; }}")
}

/// A shader that copies a texture. Its one value is called `map`.
pub fn copy_shader(map: Sampler2D) -> Shader<Values> {
    shader(Values::new().with("map", map), "uniform sampler2D map;", "texture(map, uv)")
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

/// A sampler of a new texture that has one 8-bit texel.
pub fn solid(gpu: &mut Gpu, rgba: [u8; 4]) -> Sampler2D {
    Texture::new(gpu, uvec2(1, 1), Format::Rgba8, &rgba).unwrap().sampler()
}
