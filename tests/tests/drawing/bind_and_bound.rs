//! The GL calls that `bind` and `bound` make around a host's own draw calls.

use uniformly::{
    Format, Gl, Gpu, Sampler2D, Shader, Target, Uniforms,
    glam::{UVec2, Vec4, vec4},
};
use uniformly_tests::{recorder::record, *};

#[derive(Uniforms)]
struct Tinted {
    source: Sampler2D,
    tint: f32,
}

/// Makes a target of one float pixel, and binds it for the host's draw calls.
fn bound_target(gpu: &mut Gpu) -> Target {
    let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
    bind_for_host_draws(gpu, &target);
    target
}

/// A shader that draws a white texture with a tint of 1.
fn tinted(gpu: &mut Gpu) -> Shader<Tinted> {
    let values = Tinted { source: solid(gpu, [255; 4]), tint: 1.0 };
    shader(values, "uniform sampler2D source; uniform float tint;", "texture(source, uv) * tint")
}

#[test]
fn bind_touches_only_the_program_and_its_bindings_and_leaves_a_program_that_is_still_in_use() {
    on_each_gl(|gl| {
        let mut shader = tinted(gl);
        let target = bound_target(gl);
        shader.bind(gl).unwrap();
        let values = ["glActiveTexture", "glBindTexture", "glBindSampler", "glActiveTexture", "glUniform1fv"];
        shader.tint = 0.25;
        let calls = record(|| shader.bind(gl).unwrap());
        assert_eq!(calls.names(), [&["glGetIntegerv"][..], &values].concat());

        // SAFETY: `glow` makes the context current.
        unsafe { uniformly::glow::HasContext::use_program(&**gl.glow(), None) };
        shader.tint = 0.5;
        let calls = record(|| shader.bind(gl).unwrap());
        assert_eq!(calls.names(), [&["glGetIntegerv", "glGetBooleanv", "glUseProgram"][..], &values].concat());
        triangle(gl.glow());
        assert_eq!(target.read(gl).unwrap(), [Vec4::splat(0.5)]);
    });
}

#[test]
fn inside_bound_only_changes_come_between_the_draws() {
    on_each_gl(|gl| {
        let mut shader = tinted(gl);
        let target = bound_target(gl);
        let white = shader.source.clone();
        let red = solid(gl, [255, 0, 0, 255]);
        let draws = shader.bound(gl, |pass| {
            pass.draw(triangle)?;
            assert_eq!(record(|| pass.draw(triangle)).names(), ["glDrawArrays"]);
            pass.set_tint(2.0);
            assert_eq!(record(|| pass.draw(triangle)).names(), ["glUniform1fv", "glDrawArrays"]);
            pass.tint = 3.0;
            pass.source = white;
            assert_eq!(record(|| pass.draw(triangle)).names(), ["glUniform1fv", "glDrawArrays"]);
            pass.set_source(red);
            let calls = record(|| pass.draw(triangle));
            assert_eq!(calls.names(), ["glActiveTexture", "glBindTexture", "glActiveTexture", "glDrawArrays"]);
            Ok(5)
        });
        assert_eq!(draws.unwrap(), gl.stats().draws);
        assert_eq!(target.read(gl).unwrap(), [vec4(3.0, 0.0, 0.0, 3.0)]);
    });
}

#[test]
fn bound_recovers_when_another_gl_on_the_same_context_binds_in_between() {
    on_each_gl(|gl| {
        let mut shader = tinted(gl);
        let target = bound_target(gl);
        // SAFETY: the context is current.
        let mut twin = unsafe { Gl::from_glow(gl.glow().clone()) }.unwrap();
        let values = Tinted { source: solid(&mut twin, [9; 4]), tint: 9.0 };
        let mut other = Shader::with_source(values, shader.source().clone());
        shader
            .bound(gl, |pass| {
                pass.draw(triangle)?;
                other.bind(&mut twin)?;
                pass.draw(triangle)
            })
            .unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::ONE]);
    });
}
