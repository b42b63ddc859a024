//! Draws to a target whose first row is the top one, as a swapchain's is.

use uniformly::{
    Format, Gpu, Rows, Target,
    ash::vk,
    glam::{UVec2, Vec4},
    vulkan::HostImage,
};

/// What `draw` makes in a target of floats, bottom row first. It must be the same in a target whose top row is first.
#[track_caller]
pub fn same_on_top_first_target(gpu: &mut Gpu, size: UVec2, mut draw: impl FnMut(&mut Gpu, &Target)) -> Vec<Vec4> {
    let [plain, storage] = [(); 2].map(|()| Target::new(gpu, size, Format::Rgba32F).unwrap());
    let top_first = borrow_top_first(gpu, &storage);
    let [picture, mirrored] = [&plain, &top_first].map(|target| {
        target.clear_color(gpu, Vec4::ZERO).unwrap();
        draw(gpu, target);
        target.read(gpu).unwrap()
    });
    crate::assert_same_picture("top-first", size, &mirrored, &picture, 1e-4);
    picture
}

fn borrow_top_first(gpu: &mut Gpu, storage: &Target) -> Target {
    let size = storage.size();
    if let Some(mut gl) = gpu.as_gl() {
        let raw = storage.raw(&gl).unwrap().unwrap();
        // SAFETY: the framebuffer is as described, and the caller keeps it while it uses the result.
        return unsafe { Target::from_raw(&mut gl, raw, size, storage.format(), Rows::TopFirst) }.unwrap();
    }
    let mut vulkan = gpu.as_vulkan().unwrap();
    let layout = vk::ImageLayout::GENERAL;
    // SAFETY: any image can have that layout. The caller keeps the image, and uses it only through the result.
    unsafe {
        let lent = storage.output(0).unwrap().lend(&mut vulkan, layout).unwrap();
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let image = HostImage { raw: lent.raw, format: lent.format, usage, levels: 1, entry: layout, exit: layout };
        Target::from_vulkan(&mut vulkan, &[image], size, Rows::TopFirst).unwrap()
    }
}
