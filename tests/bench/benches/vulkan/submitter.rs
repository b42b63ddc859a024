//! The target, the command buffer and the timing that our rows share with the hand-written ones.

use std::time::Instant;

use uniformly::{
    Format, Target, Vulkan,
    ash::{self, vk},
    glam::UVec2,
};

use crate::{Result, SIDE, Times};

pub struct Submitter {
    pub target: Target,
    pub device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    pub vulkan: Vulkan,
}

impl Submitter {
    pub fn new(vulkan: &mut Vulkan) -> Result<Self> {
        let device = vulkan.raw()?.device;
        let queue = vulkan.queue().ok_or("no queue")?;
        let target = Target::new(vulkan, UVec2::splat(SIDE), Format::Rgba8)?;
        vulkan.finish()?;
        // SAFETY: the family is the queue's.
        unsafe {
            let pool = device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(queue.family), None)?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&one)?[0];
            let vulkan = vulkan.as_vulkan().ok_or("not Vulkan")?;
            Ok(Self { target, device, queue: queue.raw, pool, commands, vulkan })
        }
    }

    /// Records a frame with `record`, submits it, and waits for the GPU.
    pub fn time(&mut self, record: impl FnOnce(&mut Self, vk::CommandBuffer) -> Result<()>) -> Result<Times> {
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let buffers = [self.commands];
        let start = Instant::now();
        // SAFETY: the queue is idle between frames.
        unsafe {
            self.device.begin_command_buffer(self.commands, &once)?;
            record(self, buffers[0])?;
            self.device.end_command_buffer(self.commands)?;
            let recorded = start.elapsed();
            self.device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&buffers)],
                vk::Fence::null(),
            )?;
            let submitted = start.elapsed();
            self.device.queue_wait_idle(self.queue)?;
            self.device.reset_command_pool(self.pool, Default::default())?;
            Ok(Times { recorded, submitted })
        }
    }

    pub fn picture(&mut self) -> Result<Vec<u8>> {
        let texels = self.target.read(&mut self.vulkan)?;
        Ok(texels.iter().flat_map(|texel| (texel * 255.0).round().to_array().map(|byte| byte as u8)).collect())
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        // SAFETY: the queue is idle, and `vulkan` keeps the device alive.
        unsafe { self.device.destroy_command_pool(self.pool, None) };
    }
}
