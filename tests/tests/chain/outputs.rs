//! Passes whose output has no alpha, or is never written.

use uniformly::{
    Attachments, Chain, Format, Sampler2D, Shader, Target, Values,
    glam::{UVec2, Vec4, vec3, vec4},
};
use uniformly_tests::*;

use crate::rig::*;

#[test]
fn a_pass_without_alpha_is_opaque() {
    let glsl = "uniform sampler2D source; in vec2 uv; out vec3 color;
                void main() { color = texture(source, uv).rgb * 0.5; }";
    on_each_api(|gpu| {
        let mut chain = Chain::new();
        chain.push(Shader::with_source(Values::new().with("source", Sampler2D::default()), glsl));
        Rig::new(gpu).assert_shows(gpu, &mut chain, |x| x * 0.5);
        chain.push(tint(vec3(2.0, 2.0, 2.0)));
        Rig::new(gpu).assert_shows(gpu, &mut chain, |x| x);
    });
}

#[test]
fn the_channels_that_an_output_lacks_are_0_and_its_alpha_is_1() {
    let cases = [
        ("out float r; void main() { r = vec2(0.5).r; }", vec4(0.5, 0.0, 0.0, 1.0)),
        (
            "out mediump vec2 c; void main() { c = vec2(0.5); if (c.x > 0.0) return; c.x = 0.0; }",
            vec4(0.5, 0.5, 0.0, 1.0),
        ),
        ("out float r; void main() { for (float r = 0.0; r < 2.0; r++) {} r = 0.5; }", vec4(0.5, 0.0, 0.0, 1.0)),
        ("#define RGB vec3\nout RGB c; void main() { c = RGB(0.5); }", Vec4::splat(0.5).with_w(1.0)),
        ("layout(location = 0) out vec3 c[1]; void main() { c[0] = vec3(0.5); }", Vec4::splat(0.5).with_w(1.0)),
        (
            "out vec3 c; struct S { vec3 c; }; void fill(out vec3 c); void fill(out vec3 c) { c = S(vec3(0.5)).c; }
             void main() { { float c = 0.0; } fill(c); }",
            Vec4::splat(0.5).with_w(1.0),
        ),
    ];
    on_each_api(|gpu| {
        for (glsl, expected) in cases {
            assert_eq!(pixel(gpu, &mut Shader::with_source(Values::new(), glsl)), expected, "{glsl}");
        }
    });
}

#[test]
fn an_output_without_alpha_that_is_never_written_leaves_its_texture_alone() {
    let glsl = "layout(location = 1) out vec3 written; layout(location = 0) out vec2 idle;
                void main() { written = vec3(0.5); }";
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba32F; 2], depth: None, samples: 1 };
        let target = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        target.clear(gpu, Vec4::splat(0.25), 1.0).unwrap();
        Shader::with_source(Values::new(), glsl).draw(gpu, &target).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::splat(0.25)]);
        assert_eq!(target.output(1).unwrap().read(gpu).unwrap(), [Vec4::splat(0.5).with_w(1.0)]);
    });
}

#[test]
fn an_output_that_a_local_variable_hides_is_named() {
    on_each_api(|gpu| {
        for ty in ["vec4", "vec3"] {
            let glsl = format!("out {ty} color; void main() {{ {ty} color = {ty}(1.0); color *= 0.5; }}");
            let error = draw_error(gpu, &mut Shader::with_source(Values::new(), glsl));
            assert!(!error.to_string().contains("depth"), "{error}");
            assert_says(error, &["no output is written", "`color`", "local variable"]);
        }
    });
}
