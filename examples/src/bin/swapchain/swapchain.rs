//! The swapchain of a Vulkan window. uniformly borrows each of its images as a `Target`.

use anyhow::{Context, Result};
use uniformly::{
    Rows, Target, Vulkan,
    ash::{self, khr, prelude::VkResult, vk},
    glam::{UVec2, uvec2},
    vulkan::{HostImage, Queue, Raw},
};

pub struct Swapchain {
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    physical_device: vk::PhysicalDevice,
    device: ash::Device,
    surface: vk::SurfaceKHR,
    raw: vk::SwapchainKHR,
    images: Vec<Image>,
    /// The window's size when the swapchain was built. `None` means that it must be rebuilt.
    built_for: Option<UVec2>,
}

#[derive(Clone)]
pub struct Image {
    index: u32,
    pub target: Target,
    /// Signalled when the frame is drawn. Each image has its own, since no fence tells when presenting has waited on it.
    pub drawn: vk::Semaphore,
}

impl Swapchain {
    /// Takes the surface over. There are no images until [`rebuild`](Self::rebuild).
    pub fn new(raw: &Raw, surface: vk::SurfaceKHR) -> Result<Self> {
        Ok(Self {
            surfaces: khr::surface::Instance::new(Vulkan::entry()?, &raw.instance),
            swapchains: khr::swapchain::Device::new(&raw.instance, &raw.device),
            physical_device: raw.physical_device,
            device: raw.device.clone(),
            surface,
            raw: vk::SwapchainKHR::null(),
            images: Vec::new(),
            built_for: None,
        })
    }

    /// Whether the queue can present to the surface.
    pub fn can_present_from(&self, queue: Queue) -> VkResult<bool> {
        // SAFETY: the device, the queue family and the surface belong to one instance.
        unsafe { self.surfaces.get_physical_device_surface_support(self.physical_device, queue.family, self.surface) }
    }

    /// Whether the swapchain is up to date for a window of this size.
    pub fn fits(&self, window: UVec2) -> bool {
        self.built_for == Some(window)
    }

    /// Creates the swapchain anew for a window of this size. Returns false if the surface has no pixels just now.
    ///
    /// # Safety
    ///
    /// All frames must have been retired.
    pub unsafe fn rebuild(&mut self, vulkan: &mut Vulkan, window: UVec2) -> Result<bool> {
        // SAFETY: the swapchain is asked only for what the surface offers, and its images outlive their targets.
        unsafe {
            let capabilities =
                self.surfaces.get_physical_device_surface_capabilities(self.physical_device, self.surface)?;
            let [current, min_size, max_size] =
                [capabilities.current_extent, capabilities.min_image_extent, capabilities.max_image_extent]
                    .map(|extent| uvec2(extent.width, extent.height));
            // On Wayland the swapchain decides the size.
            let size = if current == UVec2::MAX { window.max(min_size).min(max_size) } else { current };
            if size.min(window).min_element() == 0 {
                return Ok(false);
            }
            let formats = self.surfaces.get_physical_device_surface_formats(self.physical_device, self.surface)?;
            let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
            let vk::SurfaceFormatKHR { format, color_space } = *formats
                .iter()
                .find(|offered| plain.contains(&offered.format))
                .context("the window has no 8-bit format")?;
            let max_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
            // The lowest bit is OPAQUE, where that is offered.
            let alpha = 1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros();
            let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
            let info = vk::SwapchainCreateInfoKHR::default()
                .surface(self.surface)
                .min_image_count(capabilities.min_image_count.max(3).min(max_images))
                .image_format(format)
                .image_color_space(color_space)
                .image_extent(vk::Extent2D { width: size.x, height: size.y })
                .image_array_layers(1)
                .image_usage(usage)
                .pre_transform(capabilities.current_transform)
                .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
                .present_mode(vk::PresentModeKHR::FIFO)
                .clipped(true)
                .old_swapchain(self.raw);
            self.release_images(vulkan);
            let new = self.swapchains.create_swapchain(&info, None).context("cannot make a swapchain")?;
            self.swapchains.destroy_swapchain(self.raw, None);
            self.raw = new;

            for (index, raw) in (0..).zip(self.swapchains.get_swapchain_images(new)?) {
                let entry = vk::ImageLayout::UNDEFINED;
                let exit = vk::ImageLayout::PRESENT_SRC_KHR;
                let image = HostImage { raw, format, usage, levels: 1, entry, exit };
                let target = Target::from_vulkan(vulkan, &[image], size, Rows::TopFirst)?;
                self.images.push(Image {
                    index,
                    target,
                    drawn: self.device.create_semaphore(&Default::default(), None)?,
                });
            }
        }
        self.built_for = Some(window);
        Ok(true)
    }

    /// The next image, unless the swapchain is out of date.
    ///
    /// # Safety
    ///
    /// The swapchain must fit the window, and the semaphore must be unsignalled and unused.
    pub unsafe fn acquire(&mut self, acquired: vk::Semaphore) -> Result<Option<Image>> {
        // SAFETY: the caller keeps the contract above.
        let next = unsafe { self.swapchains.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) };
        // A suboptimal image has been acquired all the same, and must be shown.
        self.note_if_outdated(next.map(|(_, is_suboptimal)| is_suboptimal))
            .context("cannot get the window's next image")?;
        Ok(next.ok().map(|(index, _)| self.images[index as usize].clone()))
    }

    /// # Safety
    ///
    /// The image must have been acquired, and a submission must signal its semaphore.
    pub unsafe fn present(&mut self, queue: Queue, image: &Image) -> Result<()> {
        let waits = [image.drawn];
        let swapchains = [self.raw];
        let indices = [image.index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the caller keeps the contract above.
        self.note_if_outdated(unsafe { self.swapchains.queue_present(queue.raw, &info) })
            .context("cannot show the frame")
    }

    /// # Safety
    ///
    /// All frames must have been retired, and this must not be used again.
    pub unsafe fn destroy(&mut self, vulkan: &mut Vulkan) {
        // SAFETY: the caller keeps the contract above. The swapchain may be null.
        unsafe {
            self.release_images(vulkan);
            self.swapchains.destroy_swapchain(self.raw, None);
            self.surfaces.destroy_surface(self.surface, None);
        }
    }

    /// Marks the swapchain for rebuilding if the driver calls it suboptimal or out of date. Other errors are returned.
    fn note_if_outdated(&mut self, is_suboptimal: VkResult<bool>) -> VkResult<()> {
        match is_suboptimal {
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.built_for = None;
                Ok(())
            }
            other => other.map(drop),
        }
    }

    unsafe fn release_images(&mut self, vulkan: &mut Vulkan) {
        // SAFETY: presentations hold on to their semaphores, and this is the only wait for them. A lost device is idle.
        unsafe {
            _ = self.device.device_wait_idle();
            for image in self.images.drain(..) {
                self.device.destroy_semaphore(image.drawn, None);
            }
        }
        // uniformly must destroy its views of the images before the swapchain destroys the images.
        _ = vulkan.free_unused();
        self.built_for = None;
    }
}
