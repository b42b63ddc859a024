//! A window with a Vulkan swapchain. The window owns the frames in flight, and uniformly only records into them.

use anyhow::{Context, Result, ensure};
use uniformly::winit::{
    event_loop::ActiveEventLoop,
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::{Window, WindowAttributes},
};
use uniformly::{
    Target, Vulkan,
    ash::{khr, vk},
    glam::uvec2,
    vulkan::{FrameId, Options, Queue, Raw},
};
use uniformly_examples::validation;

use crate::swapchain::Swapchain;

const FRAMES_IN_FLIGHT: usize = 2;

// The fields are dropped in this order, so each one goes before the objects that it depends on.
pub struct VulkanWindow {
    swapchain: Swapchain,
    /// The frames in flight, oldest first.
    frames: [Frame; FRAMES_IN_FLIGHT],
    pool: vk::CommandPool,
    raw: Raw,
    queue: Queue,
    vulkan: Vulkan,
    pub window: Window,
}

#[derive(Default)]
struct Frame {
    commands: vk::CommandBuffer,
    acquired: vk::Semaphore,
    finished: vk::Fence,
    /// uniformly's id of the frame, from its submission until it is retired.
    submitted: Option<FrameId>,
}

impl VulkanWindow {
    pub fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes, validate: bool) -> Result<Self> {
        let window = event_loop.create_window(attributes)?;
        let display = window.display_handle()?.as_raw();
        let handle = window.window_handle()?.as_raw();
        // SAFETY: ash-window's names are static strings, with all that they depend on. The window outlives the surface,
        // and `drop` can destroy objects that are still null.
        unsafe {
            let names = ash_window::enumerate_required_extensions(display)?;
            let names: Vec<_> = names.iter().map(|&name| std::ffi::CStr::from_ptr(name)).collect();
            let vulkan = Vulkan::with_options(Options {
                validation: validate.then_some(validation::complain),
                instance_extensions: &names,
                device_extensions: &[khr::swapchain::NAME],
            })?;
            let raw = vulkan.raw()?;
            let queue = vulkan.queue().context("the device has no queue")?;
            let surface = ash_window::create_surface(Vulkan::entry()?, &raw.instance, display, handle, None)?;
            let swapchain = Swapchain::new(&raw, surface)?;
            let mut this = Self {
                swapchain,
                frames: Default::default(),
                pool: vk::CommandPool::null(),
                raw,
                queue,
                vulkan,
                window,
            };
            ensure!(this.swapchain.can_present_from(queue)?, "{} cannot show this window", this.vulkan.name());

            let device = &this.raw.device;
            let pool = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            this.pool = device.create_command_pool(&pool.queue_family_index(queue.family), None)?;
            for frame in &mut this.frames {
                let one = vk::CommandBufferAllocateInfo::default().command_pool(this.pool).command_buffer_count(1);
                frame.commands = device.allocate_command_buffers(&one)?[0];
                frame.acquired = device.create_semaphore(&Default::default(), None)?;
                frame.finished = device.create_fence(&Default::default(), None)?;
            }
            Ok(this)
        }
    }

    /// Has `draw` fill the window, and presents the frame. The window applies no sRGB encoding, and `draw` must not read
    /// pixels back.
    ///
    /// Returns false while the window has no pixels, as when it is minimised. If the swapchain turns out to be out of
    /// date, a redraw is requested.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Vulkan, &Target) -> Result<()>) -> Result<bool> {
        let size = self.window.inner_size();
        let size = uvec2(size.width, size.height);
        // The only wait of a steady frame is for the oldest in flight.
        self.retire(0)?;
        if !self.swapchain.fits(size) {
            for frame in 1..FRAMES_IN_FLIGHT {
                self.retire(frame)?;
            }
            // SAFETY: all frames have been retired.
            if !unsafe { self.swapchain.rebuild(&mut self.vulkan, size) }? {
                return Ok(false);
            }
        }

        let device = &self.raw.device;
        let frame = &mut self.frames[0];
        // SAFETY: the GPU is done with the frame's objects, and the buffer is submitted once, straight after `record`.
        unsafe {
            if let Some(image) = self.swapchain.acquire(frame.acquired)? {
                let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
                device.begin_command_buffer(frame.commands, &once)?;
                let (id, drawn) = self.vulkan.record(frame.commands, |vulkan| draw(vulkan, &image.target));
                device.end_command_buffer(frame.commands)?;

                let waits = [frame.acquired];
                let buffers = [frame.commands];
                let signals = [image.drawn];
                let submit = vk::SubmitInfo::default()
                    .wait_semaphores(&waits)
                    .wait_dst_stage_mask(&[vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT])
                    .command_buffers(&buffers)
                    .signal_semaphores(&signals);
                device.queue_submit(self.queue.raw, &[submit], frame.finished)?;
                frame.submitted = Some(id);
                self.frames.rotate_left(1);

                self.window.pre_present_notify();
                drawn.and(self.swapchain.present(self.queue, &image))?;
            }
        }
        if !self.swapchain.fits(size) {
            self.window.request_redraw();
        }
        Ok(true)
    }

    /// Waits for a frame, and lets uniformly reuse its memory.
    fn retire(&mut self, index: usize) -> Result<()> {
        let frame = &mut self.frames[index];
        let Some(id) = frame.submitted.take() else { return Ok(()) };
        // SAFETY: the fence was submitted with that frame.
        unsafe {
            self.raw.device.wait_for_fences(&[frame.finished], true, u64::MAX)?;
            self.raw.device.reset_fences(&[frame.finished])?;
            self.vulkan.retire(id);
        }
        Ok(())
    }
}

impl Drop for VulkanWindow {
    fn drop(&mut self) {
        for frame in 0..FRAMES_IN_FLIGHT {
            _ = self.retire(frame);
        }
        // SAFETY: all frames have been retired, or the device is lost.
        unsafe {
            self.swapchain.destroy(&mut self.vulkan);
            for frame in &self.frames {
                self.raw.device.destroy_semaphore(frame.acquired, None);
                self.raw.device.destroy_fence(frame.finished, None);
            }
            self.raw.device.destroy_command_pool(self.pool, None);
        }
    }
}
