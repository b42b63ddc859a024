//! We can draw with a host's GL textures and framebuffers, and a host can sample our textures.

use uniformly::{
    Format, Rows, Target, Texture, Values,
    glam::{UVec2, uvec2},
    glow::{self, HasContext},
};
use uniformly_tests::*;

#[test]
fn a_borrowed_texture_and_framebuffer_keep_their_parameters_and_are_not_freed() {
    on_each_gl(|gl| {
        let glow = gl.glow().clone();
        // SAFETY: the context is current, and the objects are as they are described and outlive their handles.
        unsafe {
            let texture = glow.create_texture().unwrap();
            let framebuffer = glow.create_framebuffer().unwrap();
            glow.bind_texture(glow::TEXTURE_2D, Some(texture));
            glow.tex_image_2d(
                glow::TEXTURE_2D,
                0,
                glow::RGBA8 as i32,
                1,
                1,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                glow::PixelUnpackData::Slice(None),
            );
            glow.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            glow.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, Some(texture), 0);

            let target = Target::from_raw(gl, framebuffer, UVec2::ONE, Format::Rgba8, Rows::BottomFirst).unwrap();
            shader(Values::new(), "", "vec4(1, 0, 1, 0)").draw(gl, &target).unwrap();
            let borrowed = Texture::from_raw(gl, texture, UVec2::ONE, Format::Rgba8, Rows::BottomFirst).unwrap();
            let mut copy = copy_shader(borrowed.sampler());
            assert_eq!([pixel(gl, &mut copy), target.read(gl).unwrap()[0]].map(bytes), [[255, 0, 255, 0]; 2]);
            assert_eq!(borrowed.raw(gl).unwrap(), texture);

            drop((target, borrowed, copy));
            gl.free_unused().unwrap();
            assert!(glow.is_texture(texture) && glow.is_framebuffer(framebuffer));
            assert_eq!(
                glow.get_tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER) as u32,
                glow::NEAREST_MIPMAP_LINEAR
            );
        }
    });
}

#[test]
fn a_lent_texture_can_be_sampled_without_a_sampler_object() {
    on_each_gl(|gl| {
        let texture = Texture::new(gl, uvec2(2, 2), Format::R8, &[255; 4]).unwrap();
        let raw = texture.raw(gl).unwrap();
        // SAFETY: the context is current.
        unsafe { gl.glow().bind_texture(glow::TEXTURE_2D, Some(raw)) };
        let mut host_shader = shader(Values::new().with_external("map"), "uniform sampler2D map;", "texture(map, uv)");
        assert_eq!(pixel(gl, &mut host_shader).x, 1.0);
    });
}
