//! Wherever OpenGL finds no memory, that is an error that says so, and the next try works.

use uniformly::{
    Attachments, Block, Chain, Error, Format, Sampler2D, Sampling, Target, Texture, Uniforms, Values,
    glam::{UVec2, Vec4, uvec2},
    glow::HasContext,
};
use uniformly_tests::{
    recorder::{out_of_memory, record},
    *,
};

const FULL: &[&str] = &["out of memory"];

#[test]
fn a_texture_that_cannot_grow_keeps_its_size() {
    on_each_gl(|gl| {
        let texture = Texture::new(gl, UVec2::ONE, Format::R8, &[0]).unwrap();
        assert_says(out_of_memory("glTexImage", || texture.replace(gl, uvec2(2, 1), &[255; 2])).unwrap_err(), FULL);
        assert_eq!(texture.size(), UVec2::ONE);
        assert_eq!(record(|| texture.write(gl, &[255]).unwrap()).count("glTexImage"), 1, "its storage may be gone");
        assert_eq!(texture.read(gl).unwrap(), [Vec4::X + Vec4::W]);
        texture.replace(gl, uvec2(2, 1), &[255; 2]).unwrap();
        assert_eq!(texture.read(gl).unwrap(), [Vec4::X + Vec4::W; 2]);
    });
}

#[test]
fn no_value_is_lost_when_an_unset_sampler_finds_no_memory() {
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba32F).unwrap();
        let values = Values::new().with("map", None::<Sampler2D>).with("gain", 0.5);
        let mut sum = shader(values, "uniform sampler2D map; uniform float gain;", "texture(map, uv) + gain");
        assert_says(out_of_memory("glTexImage", || sum.draw(gl, &target)).unwrap_err(), FULL);
        sum.draw(gl, &target).unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::new(0.5, 0.5, 0.5, 1.5)]);
    });
}

#[test]
fn a_target_that_cannot_grow_is_empty_until_the_next_resize() {
    on_each_gl(|gl| {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24), samples: 4 };
        let mut white = shader(Values::new(), "", "vec4(1)");
        let version = gl.glow().version();
        let allocate_samples = match (version.is_embedded, version.major, version.minor) {
            (true, 3, 0) => "glRenderbufferStorage",
            (true, ..) => "glTexStorage2DMultisample",
            (false, ..) => "glTexImage2DMultisample",
        };
        for call in ["glTexImage", allocate_samples] {
            assert_says(out_of_memory(call, || Target::with(gl, UVec2::ONE, attachments)).unwrap_err(), FULL);
            for size in [uvec2(1, 2), uvec2(2, 1)] {
                let mut target = Target::with(gl, uvec2(2, 1), attachments).unwrap();
                assert_says(out_of_memory(call, || target.resize(gl, uvec2(1, 2))).unwrap_err(), FULL);
                white.draw(gl, &target).unwrap();
                assert_eq!((target.size(), target.read(gl).unwrap()), (UVec2::ZERO, vec![]), "after {call}");

                target.resize(gl, size).unwrap();
                white.draw(gl, &target).unwrap();
                assert_eq!(target.read(gl).unwrap(), [Vec4::ONE; 2], "after {call}");
            }
        }
    });
}

#[test]
fn a_block_without_a_buffer_is_sent_by_the_next_draw() {
    #[derive(Uniforms)]
    struct Paint {
        tint: Vec4,
    }
    #[derive(Uniforms)]
    struct Painted {
        paint: Block<Paint>,
    }
    on_each_gl(|gl| {
        let values = Painted { paint: Block::new(Paint { tint: Vec4::ONE }) };
        let mut painted = shader(values, "layout(std140) uniform Paint { vec4 tint; } paint;", "paint.tint");
        assert_says(out_of_memory("glBufferData", || draw_error(gl, &mut painted)), FULL);
        assert_eq!(pixel(gl, &mut painted), Vec4::ONE);
    });
}

#[test]
fn a_texture_without_its_mipmaps_is_never_sampled() {
    on_each_gl(|gl| {
        let texture = Texture::new(gl, uvec2(2, 2), Format::R8, &[255; 4]).unwrap();
        let map = Values::new().with("map", texture.sampler_with(Sampling::TRILINEAR));
        let mut smallest = shader(map, "uniform sampler2D map;", "textureLod(map, uv, 9.0)");
        assert_says(out_of_memory("glGenerateMipmap", || draw_error(gl, &mut smallest)), &["`map`", "out of memory"]);
        assert_eq!(pixel(gl, &mut smallest).x, 1.0);

        texture.replace(gl, uvec2(4, 4), &[255; 16]).unwrap();
        let target = Target::new(gl, UVec2::ONE, Format::R8).unwrap();
        bind_for_host_draws(gl, &target);
        let drawn = smallest.bound(gl, |pass| {
            for _ in 0..2 {
                assert_says(out_of_memory("glGenerateMipmap", || pass.draw(triangle)).unwrap_err(), FULL);
            }
            pass.draw(triangle)
        });
        drawn.unwrap();
        assert_eq!(target.read(gl).unwrap()[0].x, 1.0);

        texture.write(gl, &[0; 16]).unwrap();
        let calls = record(|| smallest.bind(gl).unwrap());
        assert_eq!(
            (calls.count("glGenerateMipmap"), calls.count("glGetError")),
            (1, 0),
            "levels that exist need no check"
        );
    });
}

#[test]
fn the_error_keeps_its_variant_through_a_field_and_a_pass_and_names_both() {
    on_each_gl(|gl| {
        let texture = Texture::new(gl, uvec2(2, 2), Format::R8, &[255; 4]).unwrap();
        let map = Values::new().with("map", texture.sampler_with(Sampling::TRILINEAR));
        let mut chain = Chain::new();
        chain.push(shader(map, "uniform sampler2D map;", "textureLod(map, uv, 9.0)"));
        let target = Target::new(gl, uvec2(2, 2), Format::Rgba8).unwrap();
        let error = out_of_memory("glGenerateMipmap", || chain.draw(gl, &texture.sampler(), &target)).unwrap_err();
        assert!(matches!(error, Error::OutOfMemory(_)), "{error}");
        assert_says(error, &["pass 1", "`map`", "out of memory"]);
    });
}

#[test]
fn new_glsl_is_not_given_up_because_memory_ran_out() {
    on_each_gl(|gl| {
        let texture = Texture::new(gl, uvec2(2, 2), Format::R8, &[255; 4]).unwrap();
        let map = Values::new().with("map", texture.sampler_with(Sampling::TRILINEAR));
        let mut edited = shader(map, "uniform sampler2D map;", "vec4(0.25)");
        assert_eq!(pixel(gl, &mut edited).x, 0.25);
        edited.replace_source(fragment("uniform sampler2D map;", "textureLod(map, uv, 9.0)"));
        assert_says(out_of_memory("glGenerateMipmap", || draw_error(gl, &mut edited)), FULL);
        assert_eq!(pixel(gl, &mut edited).x, 1.0);
    });
}
