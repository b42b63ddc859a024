use uniformly::{Shader, Uniforms};

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag")]
struct Misused {
    #[uniform(optinal)]
    unknown: f32,
    #[uniform(skipped)]
    unknown_on_any_type: String,
    #[uniform(optional, optional)]
    twice: f32,
    #[uniform(name = "a")]
    #[uniform(name = "b")]
    twice_apart: f32,
    #[uniform(optional = true)]
    value_on_flag: f32,
    #[uniform(name)]
    no_value: f32,
    #[uniform]
    no_keys: f32,
    #[uniform(prefix = "u_")]
    struct_key: f32,
    #[shader(fragment = "shaders/one.frag")]
    shader_on_field: f32,
    #[uniform(name = "light.color")]
    bad_name: f32,
    #[uniform(range = 1.0)]
    no_range: f32,
    #[uniform(check = "is_even")]
    quoted_check: i32,
    #[uniform(skip, optional)]
    skip_first: f32,
    #[uniform(range = 0..1, skip)]
    skip_last: f32,
    #[uniform(flatten, name = "a")]
    named_flatten: Light,
}

#[derive(Uniforms)]
struct OneName {
    level: f32,
    #[uniform(name = "level")]
    gain: f32,
}

#[derive(Uniforms)]
struct Light {
    color: uniformly::glam::Vec3,
    #[uniform(rang = 0.0..)]
    power: f32,
}

// Using a refused struct adds no error.
#[derive(Uniforms)]
#[shader(fragment = "shaders/light.frag")]
struct Lit {
    light: Light,
}

fn set(shader: &mut Shader<Misused>) {
    shader.set_unknown(1.0);
}

fn main() {}
