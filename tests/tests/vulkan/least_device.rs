//! The backend works on the least that Vulkan 1.1 requires of a device.
//!
//! The real driver does the work, but its answers about limits, formats and features are lowered.

use std::{cell::Cell, ffi::CStr};

use uniformly::{
    Attachments, Convention, Epoch, Format, Frame, FrameHistory, Rows, Sampling, Shader, Source, Stage, Taa, Target,
    Texture, Texture3D, Values, Vulkan,
    ash::{
        self,
        vk::{self, FormatFeatureFlags as Feature},
    },
    glam::{Mat4, UVec3, Vec4, uvec2, vec4},
    vulkan::{Blend, HostImage, MeshState, Raw},
};
use uniformly_tests::{vulkan::*, *};

/// The real driver's versions of the two functions that are replaced here.
#[derive(Clone, Copy)]
struct Queries {
    properties: vk::PFN_vkGetPhysicalDeviceProperties,
    format_properties: vk::PFN_vkGetPhysicalDeviceFormatProperties,
}

thread_local!(static REAL: Cell<Option<Queries>> = const { Cell::new(None) });

unsafe extern "system" fn properties(device: vk::PhysicalDevice, out: *mut vk::PhysicalDeviceProperties) {
    // SAFETY: the arguments are the caller's, and the driver fills the struct.
    let limits = unsafe {
        (REAL.get().unwrap().properties)(device, out);
        &mut (*out).limits
    };
    *limits = vk::PhysicalDeviceLimits {
        max_image_dimension2_d: 4096,
        max_image_dimension3_d: 256,
        max_framebuffer_width: 4096,
        max_framebuffer_height: 4096,
        // No device has so few, but many have fewer than a volume can have slices.
        max_framebuffer_layers: 128,
        max_uniform_buffer_range: 16384,
        max_storage_buffer_range: 1 << 27,
        max_per_stage_descriptor_samplers: 16,
        max_per_stage_descriptor_uniform_buffers: 12,
        max_per_stage_descriptor_storage_buffers: 4,
        // No device has so low a total, but with a real one the limit of each kind would be reached first.
        max_per_stage_resources: 18,
        max_descriptor_set_uniform_buffers_dynamic: 8,
        max_vertex_output_components: 64,
        max_color_attachments: 4,
        max_fragment_output_attachments: 4,
        max_fragment_combined_output_resources: 4,
        max_compute_shared_memory_size: 16384,
        max_compute_work_group_invocations: 128,
        min_uniform_buffer_offset_alignment: 256,
        ..*limits
    };
}

unsafe extern "system" fn format_properties(
    device: vk::PhysicalDevice,
    format: vk::Format,
    out: *mut vk::FormatProperties,
) {
    // SAFETY: the arguments are the caller's, and the driver fills the struct.
    let features = unsafe {
        (REAL.get().unwrap().format_properties)(device, format, out);
        &mut (*out).optimal_tiling_features
    };
    let missing = match format {
        vk::Format::X8_D24_UNORM_PACK32 | vk::Format::D24_UNORM_S8_UINT => *features,
        vk::Format::D16_UNORM | vk::Format::D32_SFLOAT | vk::Format::D32_SFLOAT_S8_UINT => {
            Feature::SAMPLED_IMAGE_FILTER_LINEAR | Feature::BLIT_DST
        }
        vk::Format::R32_SFLOAT | vk::Format::R32G32_SFLOAT | vk::Format::R32G32B32A32_SFLOAT => {
            Feature::SAMPLED_IMAGE_FILTER_LINEAR | Feature::COLOR_ATTACHMENT_BLEND
        }
        _ => Feature::empty(),
    };
    *features &= !missing;
}

fn on_least_device(test: impl FnOnce(&mut Vulkan)) {
    let claim = |raw: &mut Raw| {
        let handle = raw.instance.handle();
        let real = raw.instance.fp_v1_0();
        REAL.set(Some(Queries {
            properties: real.get_physical_device_properties,
            format_properties: real.get_physical_device_format_properties,
        }));
        let load = |name: &CStr| match name.to_bytes() {
            b"vkGetPhysicalDeviceProperties" => properties as _,
            b"vkGetPhysicalDeviceFormatProperties" => format_properties as _,
            // SAFETY: the instance is alive.
            _ => unsafe { Vulkan::entry().unwrap().get_instance_proc_addr(handle, name.as_ptr()) }
                .map_or(std::ptr::null(), |function| function as _),
        };
        // SAFETY: each function has the signature of its name.
        raw.instance = unsafe { ash::Instance::load_with(load, handle) };
        raw.features = vk::PhysicalDeviceFeatures::default();
        raw.shader_draw_parameters = false;
        // Without this feature, an array of doubles would be refused before its size is checked.
        raw.features.shader_float64 = vk::TRUE;
    };
    on_vulkan_with(claim, test);
}

#[test]
fn taa_works_on_the_least_device() {
    on_least_device(|vulkan| {
        let size = uvec2(4, 4);
        let color = vec4(2.0, 0.5, 0.25, 0.75);
        let epoch = Epoch::new();
        let attachments = Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth24Stencil8), samples: 4 };
        let scene = Target::with(vulkan, size, attachments).unwrap();
        let output = Target::new(vulkan, size, Format::Rgba32F).unwrap();
        scene.clear(vulkan, color, 0.25).unwrap();
        let mut history = FrameHistory::new(Convention::OPENGL);
        let mut taa = Taa::default();
        for id in 0..2 {
            history.capture(id, Mat4::IDENTITY, size, epoch);
            let frame = Frame::new(&history, taa.jitter(id), scene.sampler(), scene.depth_sampler());
            taa.apply(vulkan, &frame, &output).unwrap();
        }
        assert_same_picture("least-device", size, &output.read(vulkan).unwrap(), &[color; 16], 2e-3);
        assert_eq!(scene.depth().unwrap().read(vulkan).unwrap()[0].x, 0.25);
    });
}

#[test]
fn depth_is_held_as_floats_and_floats_are_not_filtered() {
    on_least_device(|vulkan| {
        for format in [Format::Depth24, Format::Depth24Stencil8] {
            let depth = Texture::new(vulkan, uvec2(2, 1), format, bytemuck::bytes_of(&[1u32 << 30, u32::MAX])).unwrap();
            let read = depth.read(vulkan).unwrap();
            assert!((read[0].x - 0.25).abs() < 1e-6 && read[1].x == 1.0, "{format:?}: {read:?}");
        }
        let floats = Texture::new(vulkan, uvec2(2, 1), Format::R32F, bytemuck::bytes_of(&[1f32, 3.0])).unwrap();
        let map = Values::new().with("map", floats.sampler());
        let mut copy = shader(map, "uniform sampler2D map;", "texture(map, vec2(0.4))");
        assert_eq!(pixel(vulkan, &mut copy), vec4(1.0, 0.0, 0.0, 1.0));
        copy.set("map", floats.sampler_with(Sampling::TRILINEAR));
        assert_says(draw_error(vulkan, &mut copy), &["cannot make mipmaps of R32F"]);
    });
}

#[test]
fn blending_into_floats_that_cannot_be_blended_is_an_error() {
    on_least_device(|vulkan| {
        let target = Target::new(vulkan, uvec2(1, 1), Format::Rgba32F).unwrap();
        // SAFETY: blending needs no feature.
        unsafe { vulkan.set_mesh_state(&MeshState { blend: Some(Blend::ADD), ..MeshState::default() }) };
        target.bind(vulkan).unwrap();
        let drawn = shader(Values::new(), "", "vec4(1)").bound(&mut **vulkan, |pass| pass.draw(any_triangle));
        assert_says(drawn.unwrap_err(), &["cannot blend", "Rgba32F"]);
    });
}

#[test]
fn depth_whose_top_row_is_first_is_mirrored_without_a_blit() {
    on_least_device(|vulkan| {
        let size = uvec2(2, 3);
        let layout = vk::ImageLayout::GENERAL;
        let depths = [0.0f32, 0.125, 0.25, 0.5, 0.75, 1.0];
        let stored = Texture::new(vulkan, size, Format::Depth32F, bytemuck::bytes_of(&depths)).unwrap();
        // SAFETY: the image is as described, and from here on only the borrower uses it.
        let borrowed = unsafe {
            let lent = stored.lend(vulkan, layout).unwrap();
            let usage = vk::ImageUsageFlags::TRANSFER_SRC;
            let image = HostImage { raw: lent.raw, format: lent.format, usage, levels: 1, entry: layout, exit: layout };
            Texture::from_vulkan(vulkan, image, size, Rows::TopFirst).unwrap()
        };
        let read: Vec<_> = borrowed.read(vulkan).unwrap().iter().map(|texel| texel.x).collect();
        assert_eq!(read, [0.75, 1.0, 0.25, 0.5, 0.0, 0.125]);
    });
}

#[test]
fn nothing_that_could_be_drawn_to_is_larger_than_a_framebuffer() {
    on_least_device(|vulkan| {
        assert_eq!(vulkan.limits().cube_size, 4096);
        let volume = Texture3D::new(vulkan, UVec3::new(1, 1, 128), Format::R8, &[0; 128]).unwrap();
        let slices = Target::over(vulkan, &[volume.view()], None).unwrap();
        slices.clear_color(vulkan, Vec4::ONE).unwrap();
        volume.replace(vulkan, UVec3::new(1, 1, 129), &[0; 129]).unwrap();
        assert_says(slices.clear_color(vulkan, Vec4::ONE).unwrap_err(), &["layers", "129"]);
    });
}

#[test]
fn a_program_past_a_limit_is_refused() {
    let draws = [
        (
            "layout(std430) readonly buffer Many { vec4 many[9000000]; };",
            "many[0]",
            "`Many` (<fragment>:1) is 144000000",
        ),
        (
            "layout(std430) readonly buffer One { vec4 one; } four[4];",
            "four[0].one",
            "storage blocks, images and outputs in the fragment stage is 5",
        ),
        (
            "uniform sampler2D maps[16]; layout(std140) uniform One { vec4 one; } two[2];",
            "texture(maps[0], uv) + two[0].one",
            "samplers, blocks and outputs in a stage is 19",
        ),
    ];
    let dispatches = [
        ("vec3 all_of_them[1025]", "is 16400"),
        ("double all_of_them[2049]", "is 16392"),
        ("struct { float a; vec3 b; float c; } all_of_them[513]", "is 16416"),
    ];
    on_least_device(|vulkan| {
        for (declarations, expression, reason) in draws {
            assert_says(draw_error(vulkan, &mut shader(Values::new(), declarations, expression)), &[reason]);
        }
        for (variable, reason) in dispatches {
            let glsl = format!(
                "layout(local_size_x = 1) in; shared {variable}; void main() {{ all_of_them[0] = all_of_them[1]; }}"
            );
            let mut large = Shader::with_source(Values::new(), Source::new().stage(Stage::Compute, "a.comp", glsl));
            assert_says(large.dispatch(vulkan, UVec3::ONE).unwrap_err(), &["shared variables", reason]);
        }
    });
}
