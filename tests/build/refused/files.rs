use uniformly::Uniforms;

#[derive(Uniforms)]
#[shader(fragment = "shaders/nowhere.frag")]
struct MissingFile {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/missing_include.frag")]
struct MissingInclude {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/cycle.frag")]
struct IncludeCycle {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/includes.frag")]
struct WrongTypeInInclude {
    level: i32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/includes.frag")]
struct MisspeltInInclude {
    levl: f32,
}

fn main() {}
