use uniformly::Uniforms;

#[derive(Uniforms)]
#[shader(fragment = "shaders/fog.frag", defines(LIGHTS = 1))]
struct SwitchedOff {
    density: f32,
    powers: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/fog.frag", defines(FOG, LIGHTS = 1))]
struct SwitchedOn {
    powers: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/fog.frag", defines(LIGHTS = 4))]
struct LengthFromDefine {
    powers: [f32; 3],
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/dialects.frag")]
struct WrongInEveryDialect {
    level: i32,
}

fn main() {}
