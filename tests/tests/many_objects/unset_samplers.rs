//! An unset sampler reads black. Sampling a texture whose storage was lost to a failed allocation is an error.

use uniformly::{
    Attachments, Format, Gl, Gpu, ISampler2D, ISampler3D, Sampler2D, Sampler2DArray, Sampler2DArrayShadow,
    Sampler2DShadow, Sampler3D, SamplerCube, SamplerCubeShadow, Sampling, Target, Texture, USampler2D, USampler2DArray,
    Uniform, Uniforms, Values,
    glam::{UVec2, Vec4, uvec2},
    glow::{self, HasContext},
};
use uniformly_tests::{recorder::out_of_memory, *};

#[derive(Uniforms, Default)]
struct Unset<S: Uniform> {
    #[uniform(optional)]
    map: S,
}

/// The format arguments of `glTexImage2D`.
#[derive(Clone, Copy)]
struct GlFormat {
    internal: u32,
    layout: u32,
    ty: u32,
}

/// Gives the default texture (number 0) of every shape one texel of this format, with all bits set.
fn fill_texture_zero(gl: &Gl, GlFormat { internal, layout, ty }: GlFormat) {
    let glow = gl.glow();
    let internal = internal as i32;
    let texel = || glow::PixelUnpackData::Slice(Some(&[255; 4]));
    // SAFETY: the context is current, and each texel has four bytes.
    unsafe {
        for target in (0..6).map(|face| glow::TEXTURE_CUBE_MAP_POSITIVE_X + face).chain([glow::TEXTURE_2D]) {
            glow.tex_image_2d(target, 0, internal, 1, 1, 0, layout, ty, texel());
        }
        glow.tex_image_3d(glow::TEXTURE_2D_ARRAY, 0, internal, 1, 1, 1, 0, layout, ty, texel());
        if layout != glow::DEPTH_COMPONENT {
            glow.tex_image_3d(glow::TEXTURE_3D, 0, internal, 1, 1, 1, 0, layout, ty, texel());
        }
    }
}

/// Asserts that the expression `color` is opaque black if `map` is an unset `S`, inside `bound` and in a pass.
fn assert_black<S: Uniform + Default>(gpu: &mut Gpu, format: GlFormat, color: &str) {
    if let Some(gl) = gpu.as_gl() {
        fill_texture_zero(&gl, format);
    }
    let mut unset = shader(Unset::<S>::default(), "#include <uniforms>", color);
    let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
    bind_for_host_draws(gpu, &target);
    unset.bound(gpu, |pass| pass.draw(any_triangle)).unwrap();
    let read = [target.read(gpu).unwrap()[0], pixel(gpu, &mut unset)];
    assert_eq!(read, [Vec4::W; 2], "{}", std::any::type_name::<S>());
}

#[test]
fn an_unset_sampler_of_any_type_reads_black_whatever_texture_zero_holds() {
    let float = GlFormat { internal: glow::RGBA8, layout: glow::RGBA, ty: glow::UNSIGNED_BYTE };
    let signed = GlFormat { internal: glow::RGBA8I, layout: glow::RGBA_INTEGER, ty: glow::BYTE };
    let unsigned = GlFormat { internal: glow::RGBA8UI, layout: glow::RGBA_INTEGER, ty: glow::UNSIGNED_BYTE };
    let depth = GlFormat { internal: glow::DEPTH_COMPONENT24, layout: glow::DEPTH_COMPONENT, ty: glow::UNSIGNED_INT };
    let read_2d = "vec4(texelFetch(map, ivec2(0), 0))";
    let read_3d = "vec4(texture(map, vec3(0.5)))";
    on_each_api(|gpu| {
        assert_black::<Sampler2D>(gpu, float, read_2d);
        assert_black::<Sampler3D>(gpu, float, read_3d);
        assert_black::<SamplerCube>(gpu, float, read_3d);
        assert_black::<Sampler2DArray>(gpu, float, read_3d);
        assert_black::<ISampler2D>(gpu, signed, read_2d);
        assert_black::<ISampler3D>(gpu, signed, read_3d);
        assert_black::<USampler2D>(gpu, unsigned, read_2d);
        assert_black::<USampler2DArray>(gpu, unsigned, read_3d);
        assert_black::<Sampler2DShadow>(gpu, depth, "vec4(vec3(texture(map, vec3(0.5))), 1)");
        assert_black::<SamplerCubeShadow>(gpu, depth, "vec4(vec3(texture(map, vec4(0.5))), 1)");
        assert_black::<Sampler2DArrayShadow>(gpu, depth, "vec4(vec3(texture(map, vec4(0.5))), 1)");
    });
}

#[test]
fn a_texture_that_lost_its_texels_is_an_error_until_it_is_written() {
    const LOST: &[&str] = &["ran out of memory", "again"];
    on_each_gl(|gl| {
        let texture = Texture::new(gl, uvec2(2, 2), Format::R8, &[0; 4]).unwrap();
        let mut copy = shader(Values::new(), "uniform sampler2D map;", "texture(map, uv)");
        for sampling in [Sampling::LINEAR, Sampling::TRILINEAR] {
            copy.set("map", texture.sampler_with(sampling));
            pixel(gl, &mut copy);
            out_of_memory("glTexImage", || texture.replace(gl, uvec2(4, 4), &[255; 16])).unwrap_err();
            assert_says(draw_error(gl, &mut copy), LOST);
            assert_says(texture.read(gl).unwrap_err(), LOST);
            assert_says(texture.write_region(gl, UVec2::ZERO, UVec2::ONE, &[9]).unwrap_err(), LOST);
            texture.write(gl, &[255; 4]).unwrap();
            assert_eq!(pixel(gl, &mut copy).x, 1.0);
        }

        let attachments = Attachments { colors: &[Format::Rgba8; 2], ..Attachments::default() };
        let mut target = Target::with(gl, UVec2::ONE, attachments).unwrap();
        out_of_memory("glTexImage", || target.resize(gl, uvec2(2, 2))).unwrap_err();
        copy.set("map", target.output_sampler(1));
        assert_says(draw_error(gl, &mut copy), LOST);
    });
}
