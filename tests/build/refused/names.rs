use uniformly::{Sampler2D, Uniforms};

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct Misspelt {
    source: Sampler2D,
    radious: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
struct MisspeltName {
    #[uniform(name = "Level")]
    gain: f32,
}

#[derive(Uniforms)]
#[shader(vertex = "shaders/place.vert", fragment = "shaders/one.frag")]
struct InNeitherStage {
    model: uniformly::glam::Mat4,
    level: f32,
    brightness: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag")]
struct NothingDeclared {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct Unfed {
    source: Sampler2D,
}

#[derive(Uniforms)]
#[shader(vertex = "shaders/place.vert", fragment = "shaders/one.frag")]
struct UnfedInVertexStage {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
#[uniform(external(radious))]
struct MisspeltExternal {
    source: Sampler2D,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
#[uniform(external(level))]
struct FedAndExternal {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/own_twice.frag")]
struct DeclaredTwice {
    level: f32,
}

fn main() {}
