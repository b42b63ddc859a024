//! We borrow a host's images, and lend it ours. The validation layer checks that each is in the promised layout.

use uniformly::{
    Format, Rows, Target, Texture, Values,
    ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage},
    glam::{UVec2, uvec2, vec4},
    vulkan::HostImage,
};
use uniformly_tests::{vulkan::*, *};

#[test]
fn an_image_like_a_swapchains_is_drawn_top_row_first_and_left_in_its_exit_layout() {
    on_host(|host, guest| {
        let size = uvec2(1, 2);
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC;
        let image = host.image(size, vk::Format::B8G8R8A8_SRGB, usage, Layout::GENERAL);
        // SAFETY: the image is as described, and each frame uses only one of the two handles.
        let screen = unsafe { Target::from_vulkan(guest, &[image], size, Rows::TopFirst) }.unwrap();
        let drawn_image = HostImage { entry: Layout::GENERAL, ..image };
        // SAFETY: the image is read through this handle only after a frame has left it in that layout.
        let as_stored = unsafe { Texture::from_vulkan(guest, drawn_image, size, Rows::BottomFirst) }.unwrap();
        let mut gradient = shader(Values::new(), "", "vec4(uv.y > 0.5, 0.2159, 0, 1)");
        for _ in 0..4 {
            host.record_frame(guest, |vulkan| gradient.draw(vulkan, &screen));
        }
        let stored = host.lend_queue(guest, |gpu| as_stored.read(gpu));
        assert!(stored.into_iter().map(bytes).eq([[255, 128, 0, 255], [0, 128, 0, 255]]));
    });
}

#[test]
fn an_input_that_cannot_be_read_as_it_was_borrowed_is_an_error_that_says_why() {
    on_host(|host, guest| {
        let undefined = host.image(UVec2::ONE, vk::Format::R16G16_SFLOAT, Usage::SAMPLED, Layout::GENERAL);
        for (rows, words) in [(Rows::BottomFirst, "`entry` layout is UNDEFINED"), (Rows::TopFirst, "`Rows::TopFirst`")]
        {
            // SAFETY: the image is as described.
            let input = unsafe { Texture::from_vulkan(guest, undefined, UVec2::ONE, rows) }.unwrap();
            host.lend_queue(guest, |gpu| {
                assert_says(draw_error(gpu, &mut copy_shader(input.sampler())), &["R16G16_SFLOAT", words]);
                Ok(())
            });
        }
    });
}

#[test]
fn what_a_borrowed_image_cannot_do_is_an_error_that_loses_nothing() {
    on_host(|host, guest| {
        let mut image =
            host.image(UVec2::ONE, vk::Format::A2R10G10B10_UNORM_PACK32, Usage::COLOR_ATTACHMENT, Layout::GENERAL);
        // SAFETY: the image is as described, or is refused.
        let mut borrow = |image| unsafe { Target::from_vulkan(guest, &[image], UVec2::ONE, Rows::BottomFirst) };
        let mut target = borrow(image).unwrap();
        image.exit = Layout::UNDEFINED;
        assert_says(borrow(image).unwrap_err(), &["layout UNDEFINED"]);
        image.format = vk::Format::BC1_RGB_UNORM_BLOCK;
        assert_says(borrow(image).unwrap_err(), &["BC1_RGB_UNORM_BLOCK cannot be borrowed"]);
        host.lend_queue(guest, |gpu| {
            assert_says(target.resize(gpu, uvec2(2, 2)).unwrap_err(), &["the host's to change"]);
            assert_says(target.read(gpu).unwrap_err(), &["A2R10G10B10", "not read"]);
            let mut copy = copy_shader(target.sampler());
            assert_says(draw_error(gpu, &mut copy), &["usage SAMPLED"]);
            shader(Values::new(), "", "vec4(1)").draw(gpu, &target)
        });
        assert_eq!(target.size(), UVec2::ONE);
    });
}

#[test]
fn a_format_that_no_qualifier_names_is_an_image_only_without_a_qualifier() {
    on_host(|host, guest| {
        for (format, qualifier) in [(vk::Format::R8G8B8A8_SNORM, "rgba16f"), (vk::Format::B8G8R8A8_UNORM, "rgba8")] {
            let image = host.image(UVec2::ONE, format, Usage::STORAGE | Usage::SAMPLED, Layout::GENERAL);
            // SAFETY: the image is as described.
            let texture = unsafe { Texture::from_vulkan(guest, image, UVec2::ONE, Rows::BottomFirst) }.unwrap();
            let store = |layout: &str| {
                let declaration = format!("{layout} uniform writeonly image2D cell;");
                let values = Values::new().with("cell", texture.image());
                shader(values, &declaration, "vec4(0); imageStore(cell, ivec2(0), vec4(1, 0, 0, 1))")
            };
            host.lend_queue(guest, |gpu| {
                let error = draw_error(gpu, &mut store(&format!("layout({qualifier})")));
                assert_says(error, &[&format!("{format:?}"), "`writeonly`"]);
                pixel(gpu, &mut store(""));
                assert_eq!(pixel(gpu, &mut copy_shader(texture.sampler())), vec4(1.0, 0.0, 0.0, 1.0));
                Ok(())
            });
        }
    });
}

#[test]
fn a_compressed_image_cannot_have_its_top_row_first() {
    on_host(|host, guest| {
        let size = uvec2(4, 4);
        let image = host.image(size, vk::Format::BC1_RGBA_UNORM_BLOCK, Usage::TRANSFER_SRC, Layout::GENERAL);
        host.lend_queue(guest, |gpu| {
            // SAFETY: the image is as described.
            let read = unsafe { Texture::from_vulkan(gpu, image, size, Rows::TopFirst) }.and_then(|map| map.read(gpu));
            assert_says(read.unwrap_err(), &["Bc1", "`Rows::BottomFirst`"]);
            Ok(())
        });
    });
}

#[test]
fn the_host_can_write_to_a_texture_that_is_lent() {
    on_host(|host, guest| {
        let target = host.lend_queue(guest, |gpu| Target::new(gpu, UVec2::ONE, Format::Rgba32F));
        _ = host.frame(guest, |vulkan| {
            let layout = Layout::TRANSFER_DST_OPTIMAL;
            let color = vk::ClearColorValue { float32: [1.0, 2.0, 3.0, 4.0] };
            let range = [vk::ImageSubresourceRange::default()
                .aspect_mask(vk::ImageAspectFlags::COLOR)
                .level_count(1)
                .layer_count(1)];
            // SAFETY: the image is in that layout, and no pass is open.
            unsafe {
                let image = target.output(0).unwrap().lend(vulkan, layout).unwrap().raw;
                let commands = vulkan.commands();
                commands.device.cmd_clear_color_image(commands.buffer, image, layout, &color, &range);
            }
        });
        assert_eq!(host.lend_queue(guest, |gpu| target.read(gpu)), [vec4(1.0, 2.0, 3.0, 4.0)]);
    });
}
