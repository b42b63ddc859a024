//! Shaders of one source share one linked program, which the context keeps for a while after they are dropped.

use uniformly::{
    Values,
    glam::{Mat4, Vec2},
};
use uniformly_tests::{recorder::record, *};

use crate::delegation::{Mixed, level, mixed};

#[test]
fn each_location_is_looked_up_once_for_a_program() {
    on_each_gl(|gl| {
        let mut first = mixed();
        let mut second = mixed();
        let calls = record(|| {
            for round in 0..3 {
                for shader in [&mut first, &mut second] {
                    let value = round as f32;
                    **shader = Mixed {
                        gain: value,
                        offset: Vec2::splat(value),
                        transform: Mat4::IDENTITY * value,
                        steps: [0.0, 0.0, 0.0, value],
                    };
                    pixel(gl, shader);
                }
            }
        });
        assert_eq!((calls.count("glGetUniformLocation"), calls.count("glLinkProgram")), (4, 1));
        assert_eq!((gl.stats().lookups, gl.stats().draws), (4, 6));
    });
}

#[test]
fn a_shader_made_anew_each_frame_links_once() {
    on_each_gl(|gl| {
        let calls = record(|| {
            for frame in 0..5 {
                assert_eq!(pixel(gl, &mut level(frame as f32)).x, frame as f32);
                pixel(gl, &mut mixed());
            }
        });
        assert_eq!(calls.count("glLinkProgram"), 2);
        assert_eq!(record(|| gl.free_unused()).count("glDeleteProgram"), 2);
    });
}

#[test]
fn few_programs_outlive_their_shaders() {
    on_each_gl(|gl| {
        let mut shaders: Vec<_> = (0..12).map(|index| shader(Values::new(), "", &format!("vec4({index})"))).collect();
        for shader in &mut shaders {
            shader.bind(gl).unwrap();
        }
        shaders.truncate(1);
        assert_eq!(record(|| pixel(gl, &mut shaders[0])).count("glDeleteProgram"), 11 - 8);
    });
}
