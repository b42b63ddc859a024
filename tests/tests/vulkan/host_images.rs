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
