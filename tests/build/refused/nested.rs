use uniformly::{Uniforms, glam::*};

#[derive(Uniforms)]
struct WrongMember {
    color: Vec4,
    power: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/light.frag")]
struct WithWrongMember {
    light: WrongMember,
}

#[derive(Uniforms)]
struct MisspeltMember {
    colour: Vec3,
    power: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/light.frag")]
struct WithMisspeltMember {
    light: MisspeltMember,
}

#[derive(Uniforms)]
struct MissingMember {
    color: Vec3,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/light.frag")]
struct WithMissingMember {
    light: MissingMember,
}

#[derive(Uniforms)]
struct ExtraMember {
    color: Vec3,
    power: f32,
    reach: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/light.frag")]
struct WithExtraMember {
    light: ExtraMember,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/light.frag")]
struct VectorForStruct {
    light: Vec4,
}

fn main() {}
