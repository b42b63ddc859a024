//! A window with a Vulkan device of our own.
//!
//! The user's commands go to frames of our own, as on a headless device, so the user may read back or submit at any time.
//! Only the copy to the window waits for an image of the swapchain.

mod surface;
mod swapchain;

use std::ffi::CStr;

use ash::khr;
use glam::UVec2;
use winit::{
    event_loop::{ActiveEventLoop, OwnedDisplayHandle},
    raw_window_handle::HasDisplayHandle,
    window::{Window, WindowAttributes},
};

use super::{Options, Vulkan};
use crate::{
    backend::vulkan::error::Doing,
    error::Result,
    gpu::{
        Gpu, Target,
        window_surface::{WindowSurface, pixel_size, refused},
    },
};
use surface::Surface;
use swapchain::Swapchain;

// The fields are dropped in this order, so each one goes before the objects that it depends on.
pub(crate) struct VulkanWindow {
    /// It is `None` before the first frame, and while the program is suspended.
    swapchain: Option<Swapchain>,
    vulkan: Vulkan,
    window: Window,
    _connection: OwnedDisplayHandle,
}

impl VulkanWindow {
    pub fn open(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        validation: Option<fn(&str)>,
    ) -> Result<Self> {
        let window = event_loop.create_window(attributes).map_err(|reason| refused("open a window", reason))?;
        let display = window.display_handle().map_err(|reason| refused("reach the display", reason))?;
        let names = ash_window::enumerate_required_extensions(display.as_raw()).doing("draw on this window system")?;
        // SAFETY: ash-window's names are static C strings.
        let names: Vec<_> = names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect();
        let options = Options { validation, instance_extensions: &names, device_extensions: &[khr::swapchain::NAME] };
        // SAFETY: ash-window lists its extensions with all that they and a swapchain depend on. Each surface is dropped
        // at once, and is asked about the instance's own devices.
        let vulkan = unsafe {
            Vulkan::on_suitable_device(options, &|instance, device, family| {
                Surface::new(instance, device, &window).is_ok_and(|surface| surface.is_supported_by(family))
            })
        }?;
        Ok(Self { swapchain: None, vulkan, window, _connection: event_loop.owned_display_handle() })
    }
}

impl WindowSurface for VulkanWindow {
    fn gpu(&self) -> Gpu {
        self.vulkan.share()
    }

    fn window(&self) -> &Window {
        &self.window
    }

    fn prepare(&mut self) -> Result<Option<UVec2>> {
        let swapchain = match &mut self.swapchain {
            Some(swapchain) => swapchain,
            // SAFETY: the device was chosen for this window. The native window outlives the swapchain, which goes first
            // in a drop and when Android suspends us.
            None => self.swapchain.insert(unsafe { Swapchain::new(&self.vulkan, &self.window) }?),
        };
        swapchain.fit(pixel_size(&self.window))
    }

    fn present(&mut self, draw: &mut dyn FnMut(&mut Gpu, &Target) -> Result<()>) -> Result<()> {
        let Some(swapchain) = &mut self.swapchain else { return Ok(()) };
        // The GPU can start on the user's commands while we wait for an image.
        self.vulkan.submit()?;
        if let Some(image) = swapchain.acquire()? {
            draw(&mut self.vulkan, swapchain.target(&image))?;
            self.window.pre_present_notify();
            swapchain.present(image)?;
        }
        if swapchain.is_out_of_date() {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn suspend(&mut self) {
        self.swapchain = None;
    }
}
