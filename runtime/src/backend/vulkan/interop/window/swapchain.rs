//! A swapchain, whose images are borrowed as targets.
//!
//! Our frames are submitted without semaphores. A batch with no commands goes before the frame that draws an image, and
//! waits for that image. Another follows, and signals that it is drawn. That is enough, since a wait covers all that is
//! submitted to the queue after it, and a signal covers all that was submitted before it.

use std::collections::VecDeque;

use ash::{khr, prelude::VkResult, vk};
use glam::{UVec2, uvec2};
use winit::window::Window;

use super::surface::Surface;
use crate::{
    backend::{
        Rows,
        vulkan::{
            Queue,
            error::Doing,
            interop::{HostImage, Vulkan},
        },
    },
    error::{Error, Result},
    gpu::Target,
};

/// How many pictures the CPU may be ahead of the GPU.
const PICTURES_IN_FLIGHT: usize = 2;

pub(super) struct Swapchain {
    functions: khr::swapchain::Device,
    device: ash::Device,
    queue: Queue,
    /// It is null until the window first has pixels.
    raw: vk::SwapchainKHR,
    images: Vec<Image>,
    /// The semaphores for acquiring images, with the one that was used longest ago first.
    acquisitions: VecDeque<Acquisition>,
    /// The window's size when the swapchain was built. `None` means that it must be built again.
    built_for: Option<UVec2>,
    surface: Surface,
    // This field is last, so that the instance outlives the surface.
    vulkan: Vulkan,
}

struct Image {
    target: Target,
    /// Signalled when the image is drawn. Each image has its own, since no fence tells when presenting has waited on it.
    drawn: vk::Semaphore,
}

struct Acquisition {
    semaphore: vk::Semaphore,
    /// The frame that followed the last wait for the semaphore, or 0. Once it has finished, so has that wait.
    frame: u64,
}

/// The index of an image that is ours to draw and present.
pub(super) struct AcquiredImage(u32);

impl Swapchain {
    /// A swapchain that has no images until it is [fitted](Self::fit).
    ///
    /// # Safety
    ///
    /// The device must have been made for this window, and the native window must outlive the swapchain.
    pub unsafe fn new(vulkan: &Vulkan, window: &Window) -> Result<Self> {
        let raw = vulkan.raw()?;
        Ok(Self {
            functions: khr::swapchain::Device::new(&raw.instance, &raw.device),
            queue: vulkan.queue().ok_or_else(|| Error::Usage("a window needs a device with a queue".into()))?,
            raw: vk::SwapchainKHR::null(),
            images: Vec::new(),
            acquisitions: VecDeque::new(),
            built_for: None,
            // SAFETY: the caller keeps the contract above, and `vulkan` below keeps the instance alive.
            surface: unsafe { Surface::new(&raw.instance, raw.physical_device, window) }?,
            device: raw.device,
            vulkan: Vulkan { gpu: vulkan.share() },
        })
    }

    pub fn is_out_of_date(&self) -> bool {
        self.built_for.is_none()
    }

    /// Builds the swapchain again unless it fits a window of this size. Returns the size of its images, if it has any.
    pub fn fit(&mut self, window: UVec2) -> Result<Option<UVec2>> {
        // `reset_after_loss` disowns the targets.
        let has_targets = self.images.first().is_some_and(|image| image.target.belongs_to(&self.vulkan));
        if self.built_for != Some(window) || !has_targets {
            // SAFETY: the device was made for this window.
            let Some(info) = unsafe { self.surface.describe_swapchain(window) }? else { return Ok(None) };
            self.rebuild(info)?;
            self.built_for = Some(window);
        }
        Ok(self.images.first().map(|image| image.target.size()))
    }

    /// The next image, unless the swapchain is out of date. All that is submitted from now on waits for it.
    pub fn acquire(&mut self) -> Result<Option<AcquiredImage>> {
        let Some(&Acquisition { semaphore, frame }) = self.acquisitions.front() else { return Ok(None) };
        self.vulkan.with_device(|device| device.timeline.wait_for_frame(frame))?;
        // SAFETY: the swapchain is not retired, and the last wait for the semaphore has finished.
        let next = unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, semaphore, vk::Fence::null()) };
        self.note_if_out_of_date(next.map(|(_, is_suboptimal)| is_suboptimal)).doing("get the window's next image")?;
        // A suboptimal image has been acquired all the same, and must be shown.
        let Ok((index, _)) = next else { return Ok(None) };

        let waits = [semaphore];
        let stages = [vk::PipelineStageFlags::ALL_COMMANDS];
        self.submit_empty(vk::SubmitInfo::default().wait_semaphores(&waits).wait_dst_stage_mask(&stages))?;
        self.acquisitions[0].frame = self.vulkan.with_device(|device| Ok(device.timeline.frame()))?;
        self.acquisitions.rotate_left(1);
        Ok(Some(AcquiredImage(index)))
    }

    pub fn target(&self, image: &AcquiredImage) -> &Target {
        &self.images[image.0 as usize].target
    }

    /// Shows an image. It must have been drawn to, since that is what leaves it in the layout for presenting.
    pub fn present(&mut self, AcquiredImage(index): AcquiredImage) -> Result<()> {
        self.vulkan.submit()?;
        let drawn = [self.images[index as usize].drawn];
        self.submit_empty(vk::SubmitInfo::default().signal_semaphores(&drawn))?;
        let swapchains = [self.raw];
        let indices = [index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image is acquired, its semaphore will be signalled, and the queue supports the surface.
        let presented = unsafe { self.functions.queue_present(self.queue.raw, &info) };
        self.note_if_out_of_date(presented).doing("show the frame")
    }

    fn rebuild(&mut self, info: vk::SwapchainCreateInfoKHR) -> Result<()> {
        self.release_images();
        let size = uvec2(info.image_extent.width, info.image_extent.height);
        // SAFETY: the surface offers all that `info` asks for, and the device is idle. The old swapchain is retired even
        // if no new one can be made.
        let images = unsafe {
            let old = std::mem::take(&mut self.raw);
            let new = self.functions.create_swapchain(&info.old_swapchain(old), None);
            self.functions.destroy_swapchain(old, None);
            self.raw = new.doing("make a swapchain")?;
            self.functions.get_swapchain_images(self.raw).doing("get the window's images")?
        };
        for raw in images {
            let image = HostImage {
                raw,
                format: info.image_format,
                usage: info.image_usage,
                levels: 1,
                entry: vk::ImageLayout::UNDEFINED,
                exit: vk::ImageLayout::PRESENT_SRC_KHR,
            };
            // SAFETY: the image is as described, and `release_images` frees its target before the swapchain goes.
            let target = unsafe { Target::from_vulkan(&mut self.vulkan, &[image], size, Rows::TopFirst) }?;
            self.images.push(Image { target, drawn: self.create_semaphore()? });
        }
        for _ in 0..PICTURES_IN_FLIGHT {
            self.acquisitions.push_back(Acquisition { semaphore: self.create_semaphore()?, frame: 0 });
        }
        Ok(())
    }

    fn create_semaphore(&self) -> Result<vk::Semaphore> {
        // SAFETY: the device is alive.
        unsafe { self.device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) }.doing("make a semaphore")
    }

    fn submit_empty(&self, batch: vk::SubmitInfo) -> Result<()> {
        // SAFETY: only this thread uses the queue. The callers wait for a semaphore that will be signalled, or signal one
        // whose last wait came before its image was acquired again.
        unsafe { self.device.queue_submit(self.queue.raw, &[batch], vk::Fence::null()) }.doing("submit commands")
    }

    /// Marks the swapchain for rebuilding if the driver calls it suboptimal or out of date. Other errors are returned.
    fn note_if_out_of_date(&mut self, is_suboptimal: VkResult<bool>) -> VkResult<()> {
        match is_suboptimal {
            // Android says this of each frame while the compositor has to turn it, and a new swapchain would not help.
            Ok(true) if cfg!(target_os = "android") => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.built_for = None,
            Ok(false) => {}
            Err(result) => return Err(result),
        }
        Ok(())
    }

    /// Waits until the device is idle, and destroys all that was made for the images.
    fn release_images(&mut self) {
        self.built_for = None;
        // These calls fail only on a device that is lost, which is idle too.
        _ = self.vulkan.finish();
        // SAFETY: only this thread uses the queue. Presenting holds on to its semaphores, and no fence waits for that.
        unsafe {
            _ = self.device.device_wait_idle();
            let drawn = self.images.drain(..).map(|image| image.drawn);
            for semaphore in drawn.chain(self.acquisitions.drain(..).map(|acquisition| acquisition.semaphore)) {
                self.device.destroy_semaphore(semaphore, None);
            }
        }
        // Any call frees the targets that were just dropped, with their views of the images.
        _ = self.vulkan.finish();
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.release_images();
        // SAFETY: the device is idle, and Vulkan allows the swapchain to be null.
        unsafe { self.functions.destroy_swapchain(self.raw, None) };
    }
}
