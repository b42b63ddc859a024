use uniformly::{Image2D, Sampler2D, Uniforms};

#[derive(Uniforms)]
#[shader(fragment = "shaders/odd_types.frag")]
#[uniform(external(ramp))]
struct Unfed {
    picture: Image2D,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/odd_types.frag")]
#[uniform(external(scale))]
struct Mistyped {
    ramp: Sampler2D,
    picture: Sampler2D,
}

fn main() {}
