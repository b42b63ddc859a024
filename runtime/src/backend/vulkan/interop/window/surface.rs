//! A window's surface, and the swapchain that suits it.

use ash::{khr, vk};
use glam::{UVec2, uvec2};
use winit::{
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::Window,
};

use crate::{
    backend::vulkan::{error::Doing, interop::Vulkan},
    error::{Error, Result},
    gpu::window_surface::refused,
};

/// A surface, as one physical device sees it.
pub(super) struct Surface {
    functions: khr::surface::Instance,
    device: vk::PhysicalDevice,
    raw: vk::SurfaceKHR,
}

impl Surface {
    /// # Safety
    ///
    /// The instance must have the window system's extensions, and the device must be one of its own. The instance and the
    /// native window must outlive the surface.
    pub unsafe fn new(instance: &ash::Instance, device: vk::PhysicalDevice, window: &Window) -> Result<Self> {
        let entry = Vulkan::entry()?;
        let display = window.display_handle().map_err(|reason| refused("reach the display", reason))?.as_raw();
        let window = window.window_handle().map_err(|reason| refused("reach the window", reason))?.as_raw();
        // SAFETY: the caller keeps the contract above.
        let raw = unsafe { ash_window::create_surface(entry, instance, display, window, None) };
        Ok(Self { functions: khr::surface::Instance::new(entry, instance), device, raw: raw.doing("make a surface")? })
    }

    /// Whether queues of this family can present to the surface.
    ///
    /// # Safety
    ///
    /// The device must have the family.
    pub unsafe fn is_supported_by(&self, family: u32) -> bool {
        // SAFETY: the device and the surface belong to one instance.
        unsafe { self.functions.get_physical_device_surface_support(self.device, family, self.raw) }.unwrap_or(false)
    }

    /// Describes a swapchain for a window of this size, unless the surface has no pixels just now.
    ///
    /// # Safety
    ///
    /// One of the device's queue families must support the surface.
    pub unsafe fn describe_swapchain(&self, window: UVec2) -> Result<Option<vk::SwapchainCreateInfoKHR<'static>>> {
        // SAFETY: the caller keeps the contract above.
        let offered = unsafe { self.functions.get_physical_device_surface_capabilities(self.device, self.raw) };
        let offered = offered.doing("ask for the window's size")?;
        let [current, min_size, max_size] =
            [offered.current_extent, offered.min_image_extent, offered.max_image_extent]
                .map(|extent| uvec2(extent.width, extent.height));
        // On Wayland the swapchain decides the size.
        let size = if current == UVec2::MAX { window.max(min_size).min(max_size) } else { current };
        if size.min(window).min_element() == 0 {
            return Ok(None);
        }

        // SAFETY: the caller keeps the contract above.
        let formats = unsafe { self.functions.get_physical_device_surface_formats(self.device, self.raw) };
        let plain_bytes = formats.doing("ask for the window's formats")?.into_iter().find(|offered| {
            [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&offered.format)
                && offered.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
        });
        let format = plain_bytes.ok_or_else(|| Error::Unsupported("the window has no 8-bit format".into()))?;

        let max_images = if offered.max_image_count == 0 { u32::MAX } else { offered.max_image_count };
        // With the identity, the compositor turns the picture on a display that is rotated.
        let identity = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let transform =
            if offered.supported_transforms.contains(identity) { identity } else { offered.current_transform };
        // The lowest bit is OPAQUE, where that is offered. Any other mode does the same to a picture whose alpha is 1.
        let alpha = 1 << offered.supported_composite_alpha.as_raw().trailing_zeros();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.raw)
            .min_image_count(offered.min_image_count.max(3).min(max_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true);
        Ok(Some(info))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the instance is alive, and a `Swapchain` destroys its own before it drops its surface.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
