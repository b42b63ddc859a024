//! The host's own command buffers and their submission, in plain ash.

use anyhow::Result;
use uniformly::{
    ash::{self, vk},
    glam::UVec2,
};

use crate::host::{Host, Image, extent};

/// The command buffer of one frame in flight, and the fence that tells when it can be used again.
pub struct FrameSlot<'a> {
    host: &'a Host,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
}

impl<'a> FrameSlot<'a> {
    pub fn new(host: &'a Host) -> Result<Self> {
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(host.family);
        let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the pool is made for the queue's family.
        unsafe {
            let pool = host.own(host.device.create_command_pool(&pool, None), ash::Device::destroy_command_pool)?;
            let one_buffer = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let fence = host.own(host.device.create_fence(&signalled, None), ash::Device::destroy_fence)?;
            Ok(Self { host, pool, commands: host.device.allocate_command_buffers(&one_buffer)?[0], fence })
        }
    }

    /// Waits until this slot's last frame has finished, calls `record` to fill the command buffer, and submits it.
    pub fn submit<R>(&mut self, record: impl FnOnce(vk::CommandBuffer) -> R) -> Result<R> {
        let device = &self.host.device;
        let buffers = [self.commands];
        self.wait()?;
        // SAFETY: the GPU is done with the pool and the fence.
        unsafe {
            device.reset_command_pool(self.pool, Default::default())?;
            device.begin_command_buffer(self.commands, &Default::default())?;
            let result = record(self.commands);
            device.end_command_buffer(self.commands)?;
            device.reset_fences(&[self.fence])?;
            device.queue_submit(self.host.queue, &[vk::SubmitInfo::default().command_buffers(&buffers)], self.fence)?;
            Ok(result)
        }
    }

    /// Reads back the bytes of an image, top row first.
    ///
    /// # Safety
    ///
    /// The image must have this size and four bytes a texel, and be in the layout `TRANSFER_SRC_OPTIMAL`.
    pub unsafe fn read(&mut self, image: Image, size: UVec2) -> Result<Vec<u8>> {
        let buffer = self.host.buffer(4 * size.x as usize * size.y as usize, vk::BufferUsageFlags::TRANSFER_DST)?;
        let color = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let regions = [vk::BufferImageCopy::default().image_subresource(color).image_extent(extent(size).into())];
        let to_host = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        let to_host = [to_host.dst_access_mask(vk::AccessFlags::HOST_READ)];
        let device = &self.host.device;
        let from = vk::PipelineStageFlags::TRANSFER;
        let to = vk::PipelineStageFlags::HOST;
        // SAFETY: the caller keeps the contract above, and the buffer is read only after the fence.
        unsafe {
            self.submit(|commands| {
                device.cmd_copy_image_to_buffer(
                    commands,
                    image.raw,
                    vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
                    buffer.raw,
                    &regions,
                );
                device.cmd_pipeline_barrier(commands, from, to, Default::default(), &to_host, &[], &[]);
            })?;
            self.wait()?;
            Ok((*buffer.bytes).to_vec())
        }
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the fence is signalled, or was submitted.
        Ok(unsafe { self.host.device.wait_for_fences(&[self.fence], true, u64::MAX) }?)
    }
}
