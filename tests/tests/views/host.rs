//! An OpenGL host's own textures, and its state after the calls that concern views and images.

use uniformly::{
    Attachments, Format, Gl, Rows, Sampling, Target, Texture, TextureBuffer, TextureCubeArray, TextureExternal, Values,
    glam::{UVec2, UVec3, Vec4, uvec2},
    glow::{self, HasContext},
};
use uniformly_tests::*;

use crate::support::*;

const TEXTURE_EXTERNAL: u32 = 0x8D65;
const TEXTURE_BINDING_EXTERNAL: u32 = 0x8D67;

/// Each texture target that the new calls bind, and the parameter that tells what is bound there.
const TARGETS: [(u32, u32); 6] = [
    (glow::TEXTURE_2D, glow::TEXTURE_BINDING_2D),
    (glow::TEXTURE_CUBE_MAP, glow::TEXTURE_BINDING_CUBE_MAP),
    (glow::TEXTURE_2D_ARRAY, glow::TEXTURE_BINDING_2D_ARRAY),
    (glow::TEXTURE_CUBE_MAP_ARRAY, glow::TEXTURE_BINDING_CUBE_MAP_ARRAY),
    (glow::TEXTURE_2D_MULTISAMPLE, glow::TEXTURE_BINDING_2D_MULTISAMPLE),
    (glow::TEXTURE_BUFFER, glow::TEXTURE_BINDING_BUFFER),
];

/// A texture of the host's with two texels, black and then white, in immutable storage.
fn host_texture(gl: &glow::Context) -> glow::Texture {
    // SAFETY: the context is current, and the bytes are two texels.
    unsafe {
        let raw = gl.create_texture().unwrap();
        gl.bind_texture(glow::TEXTURE_2D, Some(raw));
        gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::RGBA8, 2, 1);
        let data = glow::PixelUnpackData::Slice(Some(&[0, 0, 0, 0, 255, 255, 255, 255]));
        gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, 2, 1, glow::RGBA, glow::UNSIGNED_BYTE, data);
        raw
    }
}

/// Binds objects of the host's to every texture unit, image unit and framebuffer that we might use.
fn occupy(gl: &Gl) {
    let (images, gl) = (gl.limits().images as u32, gl.glow());
    let image = host_texture(gl);
    // SAFETY: the context is current, and has these units and targets.
    unsafe {
        for unit in 0..images {
            gl.bind_image_texture(unit, Some(image), 0, false, 0, glow::READ_ONLY, glow::R32UI);
        }
        for unit in 0..32 {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_sampler(unit, gl.create_sampler().ok());
            for (target, _) in TARGETS {
                gl.bind_texture(target, gl.create_texture().ok());
            }
        }
        gl.active_texture(glow::TEXTURE3);
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.bind_buffer(glow::COPY_WRITE_BUFFER, gl.create_buffer().ok());
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, gl.create_buffer().ok());
        gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, 7);
        gl.enable(glow::SCISSOR_TEST);
        gl.scissor(0, 0, 0, 0);
    }
}

fn state_of(gl: &Gl) -> Vec<i32> {
    use glow::*;
    let (images, gl) = (gl.limits().images as u32, gl.glow());
    // SAFETY: the context is current, and each parameter is one integer.
    unsafe {
        let plain = [ACTIVE_TEXTURE, DRAW_FRAMEBUFFER_BINDING, READ_FRAMEBUFFER_BINDING, COPY_WRITE_BUFFER_BINDING];
        let more = [PIXEL_UNPACK_BUFFER_BINDING, UNPACK_ROW_LENGTH, SCISSOR_TEST, CURRENT_PROGRAM];
        let mut state: Vec<_> =
            plain.into_iter().chain(more).map(|parameter| gl.get_parameter_i32(parameter)).collect();
        for unit in 0..images {
            let parameters = [
                IMAGE_BINDING_NAME,
                IMAGE_BINDING_LEVEL,
                IMAGE_BINDING_LAYERED,
                IMAGE_BINDING_ACCESS,
                IMAGE_BINDING_FORMAT,
            ];
            state.extend(parameters.map(|parameter| gl.get_parameter_indexed_i32(parameter, unit)));
        }
        for unit in 0..32 {
            gl.active_texture(TEXTURE0 + unit);
            state.push(gl.get_parameter_i32(SAMPLER_BINDING));
            state.extend(TARGETS.map(|(_, parameter)| gl.get_parameter_i32(parameter)));
        }
        gl.active_texture(state[0] as u32);
        state
    }
}

#[test]
fn the_hosts_state_comes_back_after_each_new_call() {
    let calls: [fn(&mut Gl); 8] = [
        |gl| crate::texels::ranges_of_levels_are_sampled(gl),
        |gl| crate::attachments::depth_is_shared(gl),
        |gl| crate::attachments::tested_depth_is_sampled(gl),
        |gl| crate::formats::compressed_levels_and_layers_are_kept_apart(gl),
        |gl| {
            let table = TextureBuffer::new(gl, 1, Format::R8, &[255]).unwrap();
            assert_eq!(sample(gl, table.sampler(), "texelFetch(map, 0)").x, 1.0);
        },
        |gl| {
            let cubes = TextureCubeArray::empty(gl, uvec2(1, 1), Format::Depth16, 1).unwrap();
            assert_eq!(reds(gl, &cubes.view()), [1.0; 6]);
        },
        |gl| {
            let scene =
                Target::with(gl, UVec2::ONE, Attachments { colors: &[Format::R8], depth: None, samples: 4 }).unwrap();
            assert_eq!(sample(gl, scene.sampler().multisampled(), "texelFetch(map, ivec2(0), 3)"), Vec4::W);
        },
        |gl| {
            let texture = Texture::new(gl, UVec2::ONE, Format::R32F, &[0; 4]).unwrap();
            let values = Values::new().with("image", texture.image());
            let mut store =
                compute(values, "layout(r32f) uniform image2D image;", "imageStore(image, at.xy, vec4(2));");
            store.dispatch(gl, UVec3::ONE).unwrap();
            texture.replace(gl, uvec2(2, 1), &[0; 8]).unwrap();
            store.dispatch(gl, UVec3::ONE).unwrap();
            assert_eq!(reds(gl, &texture.view()), [2.0, 0.0]);
        },
    ];
    on_each_gl(|gl| {
        occupy(gl);
        let before = state_of(gl);
        for (index, call) in calls.into_iter().enumerate() {
            call(gl);
            assert_eq!(state_of(gl), before, "after call {index}");
            gl.scope(call);
            assert_eq!(state_of(gl), before, "after call {index} in a scope");
        }
    });
}

#[test]
fn a_lent_texture_has_all_of_its_levels_after_a_view_was_sampled() {
    on_each_gl(|gl| {
        let texture = Texture::empty(gl, uvec2(4, 4), Format::R8, 3).unwrap();
        let raw = texture.raw(gl).unwrap();
        assert_eq!(sample(gl, texture.level(1).sampler(), "vec4(textureSize(map, 0).x)").x, 2.0);
        // SAFETY: the context is current, and each parameter is one integer.
        let range = unsafe {
            gl.glow().bind_texture(glow::TEXTURE_2D, Some(raw));
            [glow::TEXTURE_BASE_LEVEL, glow::TEXTURE_MAX_LEVEL]
                .map(|name| gl.glow().get_tex_parameter_i32(glow::TEXTURE_2D, name))
        };
        assert_eq!(range, [0, 2]);
    });
}

#[test]
fn a_borrowed_texture_keeps_the_hosts_parameters_on_request_and_can_be_an_image() {
    on_each_gl(|gl| {
        let raw = host_texture(gl.glow());
        // SAFETY: the context is current, and the texture is as described.
        let texture = unsafe {
            gl.glow().tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            Texture::from_raw(gl, raw, uvec2(2, 1), Format::Rgba8, Rows::BottomFirst).unwrap()
        };
        // The host has left the wrap at OpenGL's default, which repeats.
        let past_the_edge = "texture(map, vec2(1.25, 0.5))";
        assert_eq!(sample(gl, texture.sampler_with(Sampling::NEAREST), past_the_edge), Vec4::ONE);
        assert_eq!(sample(gl, texture.sampler().host_parameters(), past_the_edge), Vec4::ZERO);

        let values = Values::new().with("image", texture.image());
        let mut store =
            compute(values, "layout(rgba8) writeonly uniform image2D image;", "imageStore(image, at.xy, vec4(1));");
        store.dispatch(gl, UVec3::ONE).unwrap();
        assert_eq!(texture.read(gl).unwrap(), [Vec4::ONE; 2]);
    });
    on_each_api(|gpu| {
        let ours = solid(gpu, [0; 4]).host_parameters();
        assert_says(draw_error(gpu, &mut copy_shader(ours)), &["`map`", "borrowed"]);
    });
}

/// Makes an external texture of the current context that shows a 2D one, as a video decoder would hand one over.
fn external_view_of(gl: &glow::Context, source: glow::Texture) -> glow::Texture {
    use std::ffi::c_void;
    type Object = *const c_void;
    const EGL_GL_TEXTURE_2D: u32 = 0x30B1;
    // SAFETY: the context is current, these are the functions' signatures, and the source is complete.
    unsafe {
        let [display, context] = [c"eglGetCurrentDisplay", c"eglGetCurrentContext"]
            .map(|name| recorder::gl_function::<extern "C" fn() -> Object>(name)());
        let create: extern "C" fn(Object, Object, u32, usize, Object) -> Object =
            recorder::gl_function(c"eglCreateImageKHR");
        let image = create(display, context, EGL_GL_TEXTURE_2D, source.0.get() as usize, std::ptr::null());
        assert!(!image.is_null());
        let external = gl.create_texture().unwrap();
        gl.bind_texture(TEXTURE_EXTERNAL, Some(external));
        recorder::gl_function::<extern "C" fn(u32, Object)>(c"glEGLImageTargetTexture2DOES")(TEXTURE_EXTERNAL, image);
        external
    }
}

#[test]
fn a_hosts_video_texture_is_sampled_on_gles_and_refused_elsewhere() {
    let declarations = "#extension GL_OES_EGL_image_external_essl3 : require\n#include <uniforms>";
    on(Gl::headless_es, |gl| {
        let raw = external_view_of(gl.glow(), host_texture(gl.glow()));
        // SAFETY: the texture is as described.
        let video =
            unsafe { TextureExternal::from_raw(gl, raw, uvec2(2, 1), Format::Rgba8, Rows::BottomFirst) }.unwrap();
        let mut show = shader(Values::new().with("video", video.sampler()), declarations, "texture(video, uv)");
        assert_eq!(try_pixels(gl, &mut show, uvec2(2, 1)).unwrap(), [Vec4::ZERO, Vec4::ONE]);
        // SAFETY: the context is current, and the parameter is one integer.
        assert_eq!(unsafe { gl.glow().get_parameter_texture(TEXTURE_BINDING_EXTERNAL) }, Some(raw));
        assert_says(video.write(gl, &[0; 8]).unwrap_err(), &["the host's to write"]);
    });
    on_each_desktop_api(|gpu| {
        let values = Values::new().with("video", uniformly::SamplerExternalOES::default());
        let error = draw_error(gpu, &mut shader(values, declarations, "texture(video, uv)"));
        assert_says(error, &["`video`", "need GLES with `OES_EGL_image_external_essl3`"]);
    });
}
