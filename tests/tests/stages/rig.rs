//! Small programs of several stages.

use uniformly::{Shader, Source, Stage, Values, glam::Vec4};

/// A source of these stages. Each file is named after its stage, as in `a.geom`.
pub fn source(stages: &[(Stage, &str)]) -> Source {
    let mut source = Source::new();
    for &(stage, text) in stages {
        let name = match stage {
            Stage::Vertex => "a.vert",
            Stage::TessControl => "a.tesc",
            Stage::TessEvaluation => "a.tese",
            Stage::Geometry => "a.geom",
            _ => "a.frag",
        };
        source = source.stage(stage, name, text.to_owned());
    }
    source
}

/// A shader of these stages, without uniforms.
pub fn program(stages: &[(Stage, &str)]) -> Shader<Values> {
    Shader::with_source(Values::new(), source(stages))
}

/// A vertex stage that covers the target, and runs `statements`.
pub fn covering(declarations: &str, statements: &str) -> String {
    format!("{declarations}\nvoid main() {{ {} {statements} }}", uniformly_tests::FULL_SCREEN_TRIANGLE)
}

/// A geometry stage that passes a triangle on, and runs `statements` for each vertex `i`.
pub fn passing_on(declarations: &str, statements: &str) -> String {
    format!(
        "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n{declarations}
        void main() {{ for (int i = 0; i < 3; i++) {{ gl_Position = gl_in[i].gl_Position; {statements} EmitVertex(); }} }}"
    )
}

/// A fragment stage whose colour is `expression`.
pub fn painting(declarations: &str, expression: &str) -> String {
    format!("{declarations}\nout vec4 color; void main() {{ color = {expression}; }}")
}

/// The rows of a picture from the top, with `#` for each pixel that has an alpha.
pub fn coverage(picture: &[Vec4], width: u32) -> Vec<String> {
    let row = |row: &[Vec4]| row.iter().map(|pixel| if pixel.w > 0.0 { '#' } else { '.' }).collect();
    picture.rchunks(width as usize).map(row).collect()
}

/// Asserts that an interpolated colour is `expected`, but for rounding.
#[track_caller]
pub fn assert_near(color: Vec4, expected: Vec4) {
    assert!(color.abs_diff_eq(expected, 1e-4), "{color} is not {expected}");
}
