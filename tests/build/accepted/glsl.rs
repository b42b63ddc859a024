//! Structs that agree with their GLSL.
#![allow(missing_docs)]

use uniformly::{Block, Sampler2D, Storage, Uniforms, glam::Mat4};

#[derive(Uniforms)]
#[shader(fragment = "shaders/initializer.frag")]
pub struct InitializerNeedsNoField {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
#[uniform(external(source, radius))]
pub struct ExternalNeedsNoField;

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag")]
pub struct Empty {}

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag")]
pub struct OptionalNeedsNoDeclaration {
    #[uniform(optional)]
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/own.frag")]
pub struct DeclaredByInclude {
    source: Sampler2D,
    #[uniform(flatten)]
    camera: Camera,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/dialects.frag")]
pub struct DialectsDiffer {
    level: f32,
    only_es: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/fog.frag", defines(FOG, LIGHTS = 4, BIAS = -0.5, MODE = "vec2(1)", FAST = true))]
pub struct Defines {
    density: f32,
    powers: Vec<f32>,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/names.frag")]
#[uniform(rename_all = "camelCase", prefix = "u_", external(r#type))]
pub struct Renamed {
    max_level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/names.frag")]
pub struct r#Raw {
    r#type: Mode,
    #[uniform(name = "u_maxLevel")]
    r#loop: f32,
}

#[derive(Uniforms)]
pub enum Mode {
    Off = -1,
    On,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/includes.frag")]
pub struct ConfiguredFields {
    #[cfg(false)]
    level: String,
    #[cfg(true)]
    #[cfg_attr(true, uniform(range = 0..=1))]
    level: f32,
}

#[derive(Uniforms)]
pub struct Camera {
    view: Mat4,
    zoom: f32,
}

#[derive(Uniforms)]
#[shader(vertex = "shaders/place.vert", fragment = "shaders/camera.frag")]
pub struct TwoStages {
    model: Mat4,
    camera: Block<Camera>,
}

#[derive(Uniforms)]
#[shader(compute = "shaders/camera_storage.comp")]
pub struct Compute {
    camera: Storage<Camera>,
}
