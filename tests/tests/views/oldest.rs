//! OpenGL 3.3 and GLES 3.0 get all that they can do, and for the rest an error that names the version that has it.

use uniformly::{
    Attachments, Border, Error, Format, Gl, Gpu, Image2D, Sampling, Shader, Target, Texture, TextureBuffer,
    TextureCube, TextureCubeArray, Values, Wrap,
    glam::{UVec2, uvec2},
};
use uniformly_tests::*;

use crate::support::*;

/// Runs `test` with the oldest versions, and without these extensions.
fn on_oldest(without: &str, test: impl FnOnce()) {
    let environment = [
        ("MESA_GL_VERSION_OVERRIDE", "3.3"),
        ("MESA_GLSL_VERSION_OVERRIDE", "330"),
        ("MESA_GLES_VERSION_OVERRIDE", "3.0"),
        ("MESA_EXTENSION_OVERRIDE", without),
    ];
    with_environment(&environment, test);
}

fn draw(gpu: &mut Gpu, shader: &mut Shader<Values>) -> uniformly::Result<()> {
    let target = Target::new(gpu, UVec2::ONE, Format::R8)?;
    shader.draw(gpu, &target)
}

#[track_caller]
fn assert_needs<T: std::fmt::Debug>(result: uniformly::Result<T>, version: &str) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Unsupported(_)), "{error}");
    assert_says(error, &[version]);
}

fn views_work(gl: &mut Gl) {
    crate::texels::random_edits_match_a_model(gl);
    crate::texels::ranges_of_levels_are_sampled(gl);
    crate::bytes::every_format_comes_back_as_it_went_in(gl);
    crate::attachments::depth_is_shared(gl);
    crate::attachments::tested_depth_is_sampled(gl);
    crate::formats::compressed_levels_and_layers_are_kept_apart(gl);
}

#[test]
fn views_work_on_opengl_3_3_without_immutable_storage() {
    on_oldest("-GL_ARB_texture_storage -GL_ARB_copy_image", || {
        on(Gl::headless, |gl| assert_eq!(recorder::record(|| views_work(gl)).count("glTexStorage"), 0));
    });
}

#[test]
fn views_work_on_gles_3_0() {
    on_oldest("", || on(Gl::headless_es, views_work));
}

#[test]
fn what_the_oldest_versions_lack_names_the_version_that_has_it() {
    let on_both = |gpu: &mut Gpu| {
        assert_needs(TextureCubeArray::empty(gpu, uvec2(1, 1), Format::R8, 1), "OpenGL 4.0 or GLES 3.2");
        let values = Values::new().with("image", Image2D::default());
        let mut load = shader(values, "layout(r32f) uniform image2D image;", "imageLoad(image, ivec2(0))");
        assert_needs(draw(gpu, &mut load), "OpenGL 4.2 or GLES 3.1");
        let [from, to] = [(); 2].map(|()| Texture::empty(gpu, uvec2(4, 4), Format::Bc1, 1).unwrap());
        assert_needs(from.view().copy_to(gpu, &to.view()), "OpenGL 4.3 or GLES 3.2");
    };
    let without = "-GL_ARB_copy_image -GL_ARB_shader_image_load_store -GL_EXT_texture_norm16 \
                   -GL_EXT_texture_border_clamp -GL_OES_texture_border_clamp";
    on_oldest(without, || {
        on(Gl::headless, |gl| on_both(gl));
        on(Gl::headless_es, |gl| {
            on_both(gl);
            assert_needs(TextureBuffer::new(gl, 1, Format::R8, &[0]), "GLES 3.2");
            assert_needs(Texture::new(gl, UVec2::ONE, Format::R16, &[0; 2]), "EXT_texture_norm16");
            let cube = TextureCube::empty(gl, 1, Format::R8, 1).unwrap();
            assert_needs(Target::over(gl, &[cube.view()], None), "GLES 3.2");
            let bordered = solid(gl, [0; 4]).with(Sampling::LINEAR.wrap(Wrap::Border(Border::White)));
            assert_needs(draw(gl, &mut copy_shader(bordered)), "GLES 3.2");
            let scene =
                Target::with(gl, UVec2::ONE, Attachments { colors: &[Format::R8], depth: None, samples: 4 }).unwrap();
            let mut samples = reading(scene.sampler().multisampled(), "texelFetch(map, ivec2(0), 0)");
            assert_needs(draw(gl, &mut samples), "GLES 3.1");
        });
    });
}
