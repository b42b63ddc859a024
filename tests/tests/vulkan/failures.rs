//! What goes wrong, and what is then said.

use std::process::Command;

use uniformly::{
    Buffer, DrawCommand, DrawState, Encoding, Error, Format, Mesh, PushHistory, Shader, Source, Stage, Target, Texture,
    Uniforms, Values, Vertex, Vulkan,
    ash::vk,
    glam::{UVec2, Vec4, uvec2},
    vulkan::Raw,
};
use uniformly_tests::{recorder::failing, vulkan::*, *};

#[test]
fn no_driver_is_an_error_that_says_so() {
    const NOWHERE: &str = "/no/such/driver.json";
    if std::env::var("VK_DRIVER_FILES").is_ok_and(|files| files == NOWHERE) {
        return println!("{}", Vulkan::headless().unwrap_err());
    }
    let mut this_test = Command::new(std::env::current_exe().unwrap());
    this_test
        .args(["no_driver_is_an_error", "--nocapture"])
        .env("VK_DRIVER_FILES", NOWHERE)
        .env("VK_ICD_FILENAMES", NOWHERE);
    let output = this_test.output().unwrap();
    assert_says(
        String::from_utf8_lossy(&output.stdout),
        &["no usable Vulkan driver", "mesa-vulkan-drivers", "1 passed"],
    );
}

#[test]
fn a_lost_device_is_an_error_that_says_so_from_then_on() {
    on_validated_device(|host| {
        let mut guest = guest_of(host);
        let mut white = shader(Values::new(), "", "vec4(1)");
        let work = |vulkan: &mut Vulkan| {
            pixel(vulkan, &mut white);
            let lost = failing("vkQueueSubmit", vk::Result::ERROR_DEVICE_LOST, || draw_error(vulkan, &mut white));
            assert_says(lost, &["the device was lost"]);
            Target::new(vulkan, UVec2::ONE, Format::R8)
        };
        // SAFETY: the host does not use its queue meanwhile.
        let later = unsafe { guest.with_queue(host.queue().unwrap(), work) }.unwrap_err();
        assert!(matches!(&later, Error::DeviceLost(message) if message.contains("the device was lost")), "{later}");
        assert_eq!(pixel(host, &mut white), Vec4::ONE, "a shader moves to the next device by itself");
    });
}

#[test]
fn no_memory_is_an_error_that_says_so_and_loses_nothing() {
    on_vulkan(|vulkan| {
        let texture = Texture::new(vulkan, UVec2::ONE, Format::R8, &[255]).unwrap();
        let mut target = Target::new(vulkan, UVec2::ONE, Format::Rgba32F).unwrap();
        target.clear(vulkan, Vec4::ONE, 1.0).unwrap();
        let full = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
        failing("vkAllocateMemory", full, || {
            assert_says(
                texture.replace(vulkan, uvec2(8192, 4096), &vec![0; 32 << 20]).unwrap_err(),
                &["out of memory"],
            );
            assert_says(Target::new(vulkan, uvec2(8192, 8192), Format::Rgba32F).unwrap_err(), &["out of memory"]);
            assert!(matches!(target.resize(vulkan, uvec2(8192, 8192)), Err(Error::OutOfMemory(_))));
        });
        assert_eq!(target.read(vulkan).unwrap(), [Vec4::ONE]);
        // Each in its turn is the first to fail, and the draw after it works.
        let makers = [
            "Image",
            "ImageView",
            "Sampler",
            "Framebuffer",
            "ShaderModule",
            "GraphicsPipelines",
            "Descriptor",
            "PipelineLayout",
        ];
        for (index, maker) in makers.into_iter().enumerate() {
            let wrap = if maker == "Sampler" { uniformly::Wrap::Repeat } else { uniformly::Wrap::Clamp };
            let map = Values::new().with("map", texture.sampler_with(uniformly::Sampling::LINEAR.wrap(wrap)));
            let mut copy = shader(map, "uniform sampler2D map;", &format!("texture(map, uv) * {index}.0"));
            assert_says(
                failing(format!("vkCreate{maker}").leak(), full, || draw_error(vulkan, &mut copy)),
                &["out of memory"],
            );
            assert_eq!(pixel(vulkan, &mut copy).x, index as f32, "after {maker}");
        }
    });
}

#[test]
fn a_call_in_the_wrong_place_says_where_it_belongs() {
    on_host(|host, guest| {
        assert_says(Target::new(guest, UVec2::ONE, Format::R8).unwrap_err(), &["inside `record` or `with_queue`"]);
        // Had it taken the size, the next resize would leave the texels as the memory held them.
        let mut kept = host.lend_queue(guest, |gpu| Target::new(gpu, UVec2::ONE, Format::R8));
        assert_says(kept.resize(guest, uvec2(2, 2)).unwrap_err(), &["inside `record` or `with_queue`"]);
        assert_eq!(kept.size(), UVec2::ONE);
        _ = host.frame(guest, |rec| {
            let target = Target::new(rec, UVec2::ONE, Format::R8).unwrap();
            let mut white = shader(Values::new(), "", "vec4(1)");
            assert_says(target.read(rec).unwrap_err(), &["outside `record`"]);
            assert_says(rec.submit().unwrap_err(), &["the host submits"]);
            assert_says(white.bind(rec).unwrap_err(), &["`Target::bind` first"]);
            assert_says(white.draw(rec, &Target::window(UVec2::ONE, Encoding::Srgb)).unwrap_err(), &["`Target::from_vulkan`"]);

            let vertex = "layout(location = 2) in vec4 corner; out vec2 uv; void main() { uv = corner.xy; gl_Position = corner; }";
            white.replace_source(white.source().clone().stage(Stage::Vertex, "mesh.vert", vertex));
            target.bind(rec).unwrap();
            assert_says(white.bind(rec).unwrap_err(), &["no attribute at location 2", "`corner`"]);
        });
    });
}

#[test]
fn what_no_field_can_reach_is_refused() {
    #[derive(Uniforms, Default)]
    struct Twice {
        first: PushHistory,
        second: PushHistory,
    }
    on_vulkan(|vulkan| {
        let external = Values::new().with_external("time");
        let mut clocked = shader(external, "uniform float time;", "vec4(time)");
        assert_says(draw_error(vulkan, &mut clocked), &["`time`", "on Vulkan no uniform can be external"]);
        let mut image = shader(Values::new(), "layout(r32f) uniform image2D map;", "imageLoad(map, ivec2(0))");
        assert_says(draw_error(vulkan, &mut image), &["no field feeds `map`"]);
        let mut twice = shader(Twice::default(), "#include <uniforms>", "first.params + second.params");
        assert_says(draw_error(vulkan, &mut twice), &["with `second`", "160 bytes", "128"]);
    });
}

#[test]
fn a_feature_that_the_host_did_not_enable_is_named() {
    let none = |raw: &mut Raw| {
        raw.features = Default::default();
        raw.shader_draw_parameters = false;
    };
    on_vulkan_with(none, |vulkan| {
        let vertex = "#extension GL_ARB_shader_draw_parameters : require
            out vec2 uv; void main() { uv = vec2(0); gl_Position = vec4(gl_BaseInstanceARB); }";
        let instanced = Source::from(fragment("", "vec4(1)")).stage(Stage::Vertex, "a.vert", vertex);
        for (source, feature) in [
            (instanced, "`shaderDrawParameters`"),
            (fragment("", "vec4(double(uv.x) * double(uv.y))").into(), "`shaderFloat64`"),
            (
                fragment("uniform sampler2D maps[2]; uniform int pick;", "texture(maps[pick], uv)").into(),
                "`shaderSampledImageArrayDynamicIndexing`",
            ),
            (
                fragment("layout(std430) buffer Sum { float sum; };", "vec4(sum += 1.0)").into(),
                "`fragmentStoresAndAtomics`",
            ),
        ] {
            let mut needy = Shader::with_source(Values::new(), source);
            // The second draw is answered from the record of the first.
            for _ in 0..2 {
                let error = try_pixels(vulkan, &mut needy, UVec2::ONE).unwrap_err();
                assert!(matches!(error, Error::Unsupported(_)), "{error}");
                assert_says(error, &["<fragment>", feature, "not enabled"]);
            }
        }
        assert_eq!(pixel(vulkan, &mut shader(Values::new(), "", "vec4(1)")), Vec4::ONE);
    });
}

#[test]
fn only_a_draw_that_may_skip_instances_needs_a_feature_for_gl_instance_id() {
    #[derive(Vertex, Clone, Copy)]
    struct Weight {
        weight: f32,
    }

    let counting = |declaration: &str, weight: &str| {
        let vertex = format!(
            "{declaration} flat out float sum; void main() {{ sum = {weight} + gl_InstanceID; {FULL_SCREEN_TRIANGLE} }}"
        );
        let fragment = "flat in float sum; out vec4 color; void main() { color = vec4(sum); }";
        Shader::with_source(Values::new(), Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex))
    };
    let without_feature = |raw: &mut Raw| raw.shader_draw_parameters = false;
    on_vulkan_with(without_feature, |vulkan| {
        let target = Target::new(vulkan, UVec2::ONE, Format::Rgba32F).unwrap();
        let state = DrawState::new();
        let weights = Buffer::vertices(vulkan, &[10.0, 20.0, 30.0].map(|weight| Weight { weight })).unwrap();
        let command = DrawCommand { count: 3, instance_count: 2, first: 0, first_instance: 1 };
        let commands = Buffer::storage(vulkan, &[command]).unwrap();
        let triangle = Mesh::without_attributes(3);
        let copies = triangle.clone().with_instances(&weights);

        let mut weighted = counting("in float weight;", "weight");
        weighted.draw_mesh(vulkan, &target, &state, &copies.instances(1..3)).unwrap();
        assert_eq!(target.read(vulkan).unwrap(), [Vec4::splat(31.0)]);
        let drawn = weighted.draw_mesh(vulkan, &target, &state, &copies.indirect(&commands));
        assert_says(drawn.unwrap_err(), &["`gl_InstanceID`", "`shaderDrawParameters`"]);

        let mut plain = counting("", "0.0");
        plain.draw_mesh(vulkan, &target, &state, &triangle.indirect(&commands)).unwrap();
        assert_eq!(target.read(vulkan).unwrap(), [Vec4::ONE]);
        target.bind(vulkan).unwrap();
        let drawn = plain.bound(&mut **vulkan, |pass| pass.draw(any_triangle));
        assert_says(drawn.unwrap_err(), &["`gl_InstanceID`", "`shaderDrawParameters`"]);
    });
}

#[test]
fn an_atomic_operation_on_floats_is_refused() {
    on_vulkan(|vulkan| {
        let cell = Texture::new(vulkan, UVec2::ONE, Format::R32F, &[0; 4]).unwrap();
        let values = Values::new().with("cell", cell.image());
        let mut swap =
            shader(values, "layout(r32f) uniform image2D cell;", "vec4(imageAtomicExchange(cell, ivec2(0), 1.0))");
        assert_says(draw_error(vulkan, &mut swap), &["atomic", "`floatBitsToUint`"]);
    });
}

#[test]
#[should_panic = "messages of the validation layer"]
fn a_missing_barrier_fails_a_test() {
    on_host(|host, guest| {
        let texture = host.lend_queue(guest, |gpu| Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[0; 4]));
        _ = host.frame(guest, |rec| {
            let layout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
            let range = [vk::ImageSubresourceRange::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .level_count(1)
                .layer_count(1)];
            // SAFETY: the two clears race to write the same colour.
            unsafe {
                let image = texture.lend(rec, layout).unwrap().raw;
                let commands = rec.commands();
                for _ in 0..2 {
                    commands.device.cmd_clear_color_image(commands.buffer, image, layout, &Default::default(), &range);
                }
            }
        });
    });
}

#[test]
fn without_the_feature_no_vulkan_crate_and_no_compiler_is_needed() {
    let crates = |features: &str| {
        let arguments =
            ["tree", "--offline", "-p", "uniformly", "-e", "normal,build", "--prefix", "none", "--features", features];
        let tree = Command::new(env!("CARGO")).args(arguments).output().unwrap();
        assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
        let tree = String::from_utf8(tree.stdout).unwrap();
        ["ash ", "gpu-allocator ", "glslang-sys ", "cc "].map(|name| tree.lines().any(|line| line.starts_with(name)))
    };
    assert_eq!([crates("headless,image,mint,reload,serde"), crates("vulkan")], [[false; 4], [true; 4]]);
}
