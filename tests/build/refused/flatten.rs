use uniformly::{Sampler2D, Uniforms};

#[derive(Uniforms)]
struct Input {
    source: Sampler2D,
}

#[derive(Uniforms)]
struct Settings {
    radious: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct Unfed {
    #[uniform(flatten)]
    input: Input,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct Misspelt {
    source: Sampler2D,
    #[uniform(flatten)]
    settings: Settings,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/blur.frag")]
struct FedTwice {
    source: Sampler2D,
    radius: f32,
    #[uniform(flatten)]
    input: Input,
}

fn main() {}
