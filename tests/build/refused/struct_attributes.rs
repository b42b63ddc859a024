use uniformly::{Shader, Uniforms};

#[derive(Uniforms)]
#[shader(fragmnet = "shaders/one.frag")]
struct UnknownStage {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag", fragment = "shaders/blur.frag")]
struct StageTwice {
    level: f32,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/one.frag", compute = "shaders/one.frag")]
struct ComputeWithFragment {
    level: f32,
}

#[derive(Uniforms)]
#[shader(geometry = "shaders/place.vert", fragment = "shaders/empty.frag")]
struct GeometryWithoutVertex;

#[derive(Uniforms)]
#[shader(fragment)]
struct NoPath;

#[derive(Uniforms)]
#[shader(fragment = PATH)]
struct PathIsNoString;

#[derive(Uniforms)]
#[shader("shaders/one.frag")]
struct NoKey;

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag", defines(FOG, FOG = 2))]
struct DefineTwice;

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag", defines(FOG = 'a'))]
struct DefineOfChar;

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag", defines(FOG = "1 // thick"))]
struct DefineWithComment;

#[derive(Uniforms)]
#[uniform(rename = "camelCase")]
struct UnknownKey;

#[derive(Uniforms)]
#[uniform(optional)]
struct FieldKey;

#[derive(Uniforms)]
#[shader(fragment = "shaders/names.frag")]
#[uniform(rename_all = "kebab-case")]
struct UnknownCase {
    max_level: f32,
}

#[derive(Uniforms)]
#[uniform(prefix = "u-")]
struct BadPrefix;

#[derive(Uniforms)]
#[uniform(external = "level")]
struct ExternalIsNoList;

#[derive(Uniforms)]
#[shader(fragment = "shaders/empty.frag", defines(GAIN = 2f32))]
struct DefineWithSuffix;

// Using a refused struct adds no error.
fn main() {
    Shader::new(UnknownStage { level: 1.0 }).set_level(0.5);
}
