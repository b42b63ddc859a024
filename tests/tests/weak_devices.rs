//! Devices that lack something, or keep something old. Mesa is told so through its environment, so each case runs in a process of its own.

use std::process::Command;

use uniformly::{
    Attachments, Blending, Chain, Convention, Denoise, DrawState, Epoch, Format, Frame, FrameHistory, Gl, MotionBlur,
    Rows, Shader, Source, Stage, Storage, Taa, Target, Texture, Uniforms, Values,
    glam::{Mat4, UVec2, UVec3, Vec4, uvec2},
    glow::{self, HasContext},
    image::{CropResize, Cube, GaussianBlur, Lut, Space, Staged},
};
use uniformly_tests::*;

const FLOOR: [(&str, &str); 2] = [("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLES_VERSION_OVERRIDE", "3.0")];

#[test]
fn no_driver_is_an_error_that_says_what_to_install() {
    with_environment(&[("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent.json")], || {
        assert_says(Gl::headless().unwrap_err(), &["no usable OpenGL driver", "libegl-mesa0"]);
    });
}

#[test]
fn a_context_of_our_own_has_robust_access() {
    /// GLES has this query, and desktop OpenGL a bit among the context's flags.
    const CONTEXT_ROBUST_ACCESS: u32 = 0x90F3;
    let desktop = Gl::headless().unwrap();
    let embedded = Gl::headless_es().unwrap();
    // SAFETY: `glow` makes each context current, and each parameter is one integer.
    unsafe {
        let flags = desktop.glow().get_parameter_i32(glow::CONTEXT_FLAGS).cast_unsigned();
        assert_ne!(flags & glow::CONTEXT_FLAG_ROBUST_ACCESS_BIT, 0);
        assert_eq!(embedded.glow().get_parameter_i32(CONTEXT_ROBUST_ACCESS), 1);
    }
    assert_eq!(uniformly::Vulkan::headless().unwrap().raw().unwrap().features.robust_buffer_access, 1);
}

#[test]
fn a_driver_without_robust_access_serves_too() {
    with_environment(&[("GALLIUM_DRIVER", "softpipe")], || {
        let mut gl = Gl::headless().unwrap();
        assert_says(gl.name(), &["softpipe"]);
        assert_eq!(pixel(&mut gl, &mut shader(Values::new(), "", "vec4(1)")), Vec4::ONE);
    });
}

#[test]
fn an_egl_that_lists_no_device_gives_its_default_display() {
    let real = Command::new("cc").arg("-print-file-name=libEGL.so.1").output().unwrap().stdout;
    let define = format!("-DREAL_EGL=\"{}\"", String::from_utf8(real).unwrap().trim());
    let folder = tempfile::tempdir().unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/deviceless_egl.c");
    let mut build = Command::new("cc");
    build.args(["-shared", "-fPIC", &define, source, "-o"]).arg(folder.path().join("libEGL.so.1"));
    assert!(build.status().unwrap().success());
    with_environment(&[("LD_LIBRARY_PATH", folder.path().to_str().unwrap()), ("EGL_PLATFORM", "surfaceless")], || {
        assert!(glutin::api::egl::device::Device::query_devices().is_err());
        for mut gl in [Gl::headless().unwrap(), Gl::headless_es().unwrap()] {
            assert_eq!(pixel(&mut gl, &mut shader(Values::new(), "", "uv.xyxy")), Vec4::splat(0.5));
        }
    });
}

#[test]
fn a_portability_driver_is_found() {
    let lavapipe = format!("/usr/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    let manifest = std::fs::read_to_string(lavapipe).unwrap();
    let manifest = manifest.replace("\"1.0.0\"", "\"1.0.1\"");
    let manifest = manifest.replace("\"api_version\"", "\"is_portability_driver\": true, \"api_version\"");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("portable.json");
    std::fs::write(&path, manifest).unwrap();
    with_environment(&[("VK_ICD_FILENAMES", path.to_str().unwrap())], || {
        on_vulkan(|vulkan| assert_eq!(pixel(vulkan, &mut shader(Values::new(), "", "vec4(1)")), Vec4::ONE));
    });
}

#[test]
fn gles_serves_where_desktop_opengl_is_too_old() {
    with_environment(&[("MESA_GL_VERSION_OVERRIDE", "2.1")], || assert!(is_es(&Gl::headless().unwrap())));
}

#[test]
fn compute_and_storage_say_which_version_they_need() {
    #[derive(Uniforms, Default)]
    struct Count {
        count: u32,
    }
    #[derive(Uniforms, Default)]
    struct Counter {
        counter: Storage<Count>,
    }
    with_environment(&FLOOR, || {
        on_each_gl(|gl| {
            let source = Source::new().stage(Stage::Compute, "a.comp", "layout(local_size_x = 1) in; void main() {}");
            assert_says(
                Shader::with_source(Values::new(), source).dispatch(gl, UVec3::ONE).unwrap_err(),
                &["OpenGL 4.3 or GLES 3.1"],
            );
            assert_says(
                uniformly::Buffer::storage(gl, &[0u32]).unwrap_err(),
                &["storage buffers", "OpenGL 4.3 or GLES 3.1"],
            );
            let mut counter = shader(Counter::default(), "#include <uniforms>", "vec4(counter.count)");
            assert_says(draw_error(gl, &mut counter), &["`counter`", "OpenGL 4.3 or GLES 3.1"]);
        })
    });
}

#[test]
fn geometry_and_tessellation_say_which_version_they_need() {
    let vertex = Source::new().stage(Stage::Vertex, "a.vert", format!("void main() {{ {FULL_SCREEN_TRIANGLE} }}"));
    let vertex = vertex.stage(Stage::Fragment, "a.frag", "out vec4 color; void main() { color = vec4(1); }");
    let geometry = "layout(triangles) in; layout(points, max_vertices = 1) out; void main() {}";
    let geometry = vertex.clone().stage(Stage::Geometry, "a.geom", geometry);
    let tessellation =
        vertex.clone().stage(Stage::TessControl, "a.tesc", "").stage(Stage::TessEvaluation, "a.tese", "");
    let shader = |source: &Source| Shader::with_source(Values::new(), source.clone());
    with_environment(&FLOOR, || {
        on_each_gl(|gl| {
            let error = try_pixels(gl, &mut shader(&tessellation), UVec2::ONE).unwrap_err();
            assert!(matches!(error, uniformly::Error::Unsupported(_)), "{error:?}");
            assert_says(error, &["a.tesc", "tessellation", "OpenGL 4.0, GLES 3.2"]);
            if is_es(gl) {
                assert_says(draw_error(gl, &mut shader(&geometry)), &["a.geom", "geometry", "GLES 3.2"]);
            } else {
                try_pixels(gl, &mut shader(&geometry), UVec2::ONE).unwrap();
            }
        })
    });
}

#[test]
fn a_device_that_draws_half_floats_but_not_floats_runs_the_filters() {
    let lacks = ("MESA_EXTENSION_OVERRIDE", "-GL_EXT_color_buffer_float -GL_OES_texture_float_linear");
    with_environment(&[FLOOR[1], lacks], || {
        on(Gl::headless_es, |gl| {
            let size = uvec2(8, 8);
            let color = Vec4::new(2.0, 0.5, 0.25, 0.75);
            let epoch = Epoch::new();
            assert_says(Target::new(gl, size, Format::Rgba32F).unwrap_err(), &["cannot draw to Rgba32F"]);
            let floats = Texture::new(gl, UVec2::ONE, Format::Rgba32F, bytemuck::bytes_of(&color)).unwrap();
            assert_eq!(floats.read(gl).unwrap(), [color]);

            let attachments = Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth24), samples: 1 };
            let [scene, output] = [(); 2].map(|()| Target::with(gl, size, attachments).unwrap());
            shader(Values::new().with("map", floats.sampler()), "uniform sampler2D map;", "texture(map, uv)")
                .draw(gl, &scene)
                .unwrap();
            let mut history = FrameHistory::new(Convention::OPENGL);
            let mut taa = Taa::default();
            for id in 0..3 {
                history.capture(id, Mat4::IDENTITY, size, epoch);
                taa.apply(gl, &Frame::new(&history, taa.jitter(id), scene.sampler(), scene.depth_sampler()), &output)
                    .unwrap();
                assert_same_picture("half-floats", size, &output.read(gl).unwrap(), &[color; 64], 2e-3);
            }

            let mut others = other_passes();
            let mut blur = MotionBlur::default();
            let mut denoise = Denoise::default();
            for id in 3..6 {
                history.capture(id, Mat4::from_rotation_z(0.1 * id as f32), size, epoch);
                let frame = Frame::new(&history, taa.jitter(id), scene.sampler(), scene.depth_sampler());
                blur.apply(gl, &frame, &output).unwrap();
                assert_same_picture("half-floats", size, &output.read(gl).unwrap(), &[color; 64], 2e-3);
                denoise.apply(gl, &frame, &output).unwrap();
                assert_same_picture("half-floats", size, &output.read(gl).unwrap(), &[color; 64], 2e-3);
                others(gl, &frame, taa.passes().state().unwrap(), &output).unwrap();
                assert_same_picture("half-floats", size, &output.read(gl).unwrap(), &[color; 64], 0.0);
            }

            let mut chain = Chain::new();
            let table = Cube::parse("a.cube", b"LUT_1D_SIZE 2\nDOMAIN_MAX 4 4 4\n0 0 0\n2 2 2").unwrap();
            chain.push(Staged::new(CropResize { width: 8, ..CropResize::default() }));
            chain.push(Staged::<GaussianBlur>::default());
            chain.push(Staged::new(Lut { table, space: Space::Input, ..Lut::default() }));
            chain.draw(gl, &floats.sampler(), &output).unwrap();
            let halved = (color / 2.0).with_w(color.w);
            assert_same_picture("half-floats", size, &output.read(gl).unwrap(), &[halved; 64], 5e-3);
        })
    });
}

#[test]
fn a_compatibility_profile_gives_the_same_pixels_and_keeps_its_old_state() {
    const ALPHA_TEST: u32 = 0x0BC0;
    const POLYGON_STIPPLE: u32 = 0x0B42;
    with_environment(&[("MESA_GL_VERSION_OVERRIDE", "3.3COMPAT")], || {
        on(Gl::headless, |gl| {
            assert_says(gl.name(), &["Compatibility"]);
            let glow = gl.glow().clone();
            // SAFETY: the context is current, these are the functions' signatures, and a stipple has 128 bytes.
            unsafe {
                use std::{ffi::c_void, mem::transmute};
                let [alpha_func, stipple] = [c"glAlphaFunc", c"glPolygonStipple"].map(recorder::proc_address);
                transmute::<*const c_void, extern "C" fn(u32, f32)>(alpha_func)(glow::NEVER, 0.0);
                transmute::<*const c_void, extern "C" fn(&[u8; 128])>(stipple)(&[0; 128]);
                glow.enable(ALPHA_TEST);
                glow.enable(POLYGON_STIPPLE);
                glow.polygon_mode(glow::BACK, glow::LINE);
            }
            assert_eq!(pixel(gl, &mut shader(Values::new(), "", "vec4(1)")), Vec4::ONE);
            let depth = Texture::new(gl, UVec2::ONE, Format::Depth32F, &0.5f32.to_ne_bytes()).unwrap();
            assert_eq!(depth.read(gl).unwrap(), [Vec4::new(0.5, 0.0, 0.0, 1.0)]);

            let mut modes = [0; 2];
            // SAFETY: the context is current, and there are two modes.
            unsafe {
                glow.get_parameter_i32_slice(glow::POLYGON_MODE, &mut modes);
                assert!(glow.is_enabled(ALPHA_TEST) && glow.is_enabled(POLYGON_STIPPLE));
            }
            assert_eq!(modes.map(i32::cast_unsigned), [glow::FILL, glow::LINE]);
        })
    });
}

#[test]
fn old_state_that_would_change_the_numbers_is_an_error() {
    const RED_SCALE: u32 = 0x0D14;
    const CLAMP_FRAGMENT_COLOR: u32 = 0x891B;
    with_environment(&[("MESA_GL_VERSION_OVERRIDE", "3.3COMPAT")], || {
        on(Gl::headless, |gl| {
            let [transfer, clamp] = [c"glPixelTransferf", c"glClampColor"].map(recorder::proc_address);
            // SAFETY: the context is current, and these are the functions' signatures.
            let (transfer, clamp) = unsafe {
                use std::{ffi::c_void, mem::transmute};
                let transfer = transmute::<*const c_void, extern "C" fn(u32, f32)>(transfer);
                (transfer, transmute::<*const c_void, extern "C" fn(u32, u32)>(clamp))
            };
            let texture = Texture::new(gl, UVec2::ONE, Format::R8, &[255]).unwrap();
            transfer(RED_SCALE, 0.5);
            assert_says(texture.read(gl).unwrap_err(), &["glPixelTransfer"]);
            assert_says(texture.write(gl, &[255]).unwrap_err(), &["glPixelTransfer"]);
            transfer(RED_SCALE, 1.0);

            let mut bright = shader(Values::new(), "", "vec4(8)");
            clamp(CLAMP_FRAGMENT_COLOR, glow::TRUE.into());
            for target in &own_and_borrowed(gl, Format::Rgba32F) {
                assert_says(bright.draw(gl, target).unwrap_err(), &["glClampColor", "GL_FIXED_ONLY"]);
            }
            clamp(CLAMP_FRAGMENT_COLOR, glow::FIXED_ONLY);
            assert_eq!(pixel(gl, &mut bright), Vec4::splat(8.0));
        })
    });
}

/// A target of one pixel, and its framebuffer as if that were the host's.
fn own_and_borrowed(gl: &mut Gl, format: Format) -> [Target; 2] {
    let own = Target::new(gl, UVec2::ONE, format).unwrap();
    let raw = own.raw(gl).unwrap().unwrap();
    // SAFETY: the framebuffer is as described, and the caller keeps the two together.
    let borrowed = unsafe { Target::from_raw(gl, raw, UVec2::ONE, format, Rows::BottomFirst) }.unwrap();
    [own, borrowed]
}

#[test]
fn blending_into_floats_is_an_error_on_gles_without_the_extension() {
    with_environment(&[("MESA_EXTENSION_OVERRIDE", "-GL_EXT_float_blend")], || {
        on(Gl::headless_es, |gl| {
            let mut white = shader(Values::new(), "", "vec4(1)");
            for target in &own_and_borrowed(gl, Format::Rgba32F) {
                let drawn = white.draw_with(gl, target, &DrawState::default().blend(Blending::ADD));
                assert_says(drawn.unwrap_err(), &["GL_EXT_float_blend"]);
            }
        })
    });
}

#[test]
fn gles_reads_deep_formats_in_full_and_without_a_draw() {
    on(Gl::headless_es, |gl| {
        for format in [Format::R16, Format::Rg16, Format::Rgba16, Format::Rgb10A2] {
            let targets = own_and_borrowed(gl, format);
            targets[0].clear_color(gl, Vec4::splat(0.3)).unwrap();
            for target in &targets {
                let calls = recorder::record(|| assert!((target.read(gl).unwrap()[0].x - 0.3).abs() < 5e-4));
                assert_eq!(calls.count("glDrawArrays"), 0, "{format:?}");
            }
        }
    });
}

/// Mesa answers to both names of each function, but ANGLE raises an error for the one that the version lacks.
#[test]
fn labels_before_gles_3_2_use_only_the_extensions_functions() {
    let labelling_calls = |gl: &mut Gl| {
        gl.show_labels(true);
        let mut names = recorder::record(|| pixel(gl, &mut shader(Values::new(), "", "vec4(1)"))).names();
        names.retain(|name| name.contains("Label") || name.contains("DebugGroup"));
        names
    };
    with_environment(&FLOOR, || {
        on(Gl::headless_es, |gl| {
            let names = labelling_calls(gl);
            assert!(!names.is_empty() && names.iter().all(|name| name.ends_with("KHR")), "{names:?}");
            assert_eq!(labelling_calls(&mut recorder::glow_of_current_context()), [""; 0]);
        })
    });
}

#[test]
fn opengl_4_2_stores_to_an_image_without_the_barrier_of_storage_blocks() {
    with_environment(&[("MESA_GL_VERSION_OVERRIDE", "4.2")], || {
        on(Gl::headless, |gl| {
            let texture = Texture::empty(gl, UVec2::ONE, Format::R32F, 1).unwrap();
            let glsl = "layout(r32f) uniform image2D image; out vec4 color;
                void main() { imageStore(image, ivec2(0), vec4(2)); color = vec4(0); }";
            let mut store = Shader::with_source(Values::new().with("image", texture.image()), glsl);
            let calls = recorder::record(|| pixel(gl, &mut store));
            let barriers: Vec<_> = calls.named("glMemoryBarrier").map(|call| call.arguments[0] as u32).collect();
            assert_eq!(barriers, [glow::SHADER_IMAGE_ACCESS_BARRIER_BIT, glow::ALL_BARRIER_BITS]);
            assert_eq!(texture.read(gl).unwrap()[0].x, 2.0);
        })
    });
}
