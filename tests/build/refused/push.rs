use uniformly::{Sampler2D, Uniforms, glam::*};

#[derive(Uniforms)]
struct Fits {
    #[uniform(push)]
    model: Mat4,
    view: Mat4,
    #[uniform(push)]
    previous_model: Mat4,
}

#[derive(Uniforms)]
struct TooLarge {
    #[uniform(flatten)]
    matrices: Fits,
    #[uniform(push)]
    time: f32,
}

#[derive(Uniforms)]
struct NotPlain {
    #[uniform(push)]
    source: Sampler2D,
}

fn main() {}
