use uniformly::{ISampler2D, SamplerCube, Uniforms, glam::Vec2};

type Level = u32;

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct WrongShapes {
    source: SamplerCube,
    radius: Vec2,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct IntegerSamplerAndArray {
    source: ISampler2D,
    radius: [f32; 1],
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
struct ThroughAlias {
    level: Level,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
struct Optional {
    #[uniform(optional, name = "level")]
    gain: Option<i32>,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
struct WithLifetime<'a> {
    level: bool,
    #[uniform(skip)]
    label: &'a str,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/weights.frag")]
struct WrongLength {
    weights: [f32; 4],
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/weights.frag")]
struct ScalarForArray {
    weights: f32,
}

fn main() {}
