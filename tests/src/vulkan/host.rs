//! Imitates a renderer that owns its queue, command buffers, fences and images, and lets the library record into them.

use uniformly::{
    Vulkan,
    ash::vk,
    glam::UVec2,
    vulkan::{FrameId, HostImage, Queue, Raw},
};

const FRAMES_IN_FLIGHT: usize = 3;

/// A renderer with three frames in flight.
///
/// It records all three before it submits any, so that the GPU is as far behind as it can be.
pub struct Host {
    pub raw: Raw,
    pub queue: Queue,
    pool: vk::CommandPool,
    slots: Vec<FrameSlot>,
    /// The indices of the slots that were recorded and not yet submitted, oldest first.
    unsubmitted: Vec<usize>,
    frames_recorded: usize,
    images: Vec<OwnedImage>,
}

/// The resources of one frame in flight.
struct FrameSlot {
    buffer: vk::CommandBuffer,
    fence: vk::Fence,
    /// The guest's frame that was last recorded into `buffer`.
    frame: Option<FrameId>,
}

struct OwnedImage {
    image: vk::Image,
    memory: vk::DeviceMemory,
}

impl Host {
    pub(super) fn new(owner: &Vulkan) -> Self {
        let raw = owner.raw().unwrap();
        let queue = owner.queue().unwrap();
        let pool_info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(queue.family);
        // SAFETY: the device is alive.
        unsafe {
            let pool = raw.device.create_command_pool(&pool_info, None).unwrap();
            let buffers_info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(FRAMES_IN_FLIGHT as u32);
            let mut slots = Vec::new();
            for buffer in raw.device.allocate_command_buffers(&buffers_info).unwrap() {
                let fence = raw.device.create_fence(&vk::FenceCreateInfo::default(), None).unwrap();
                slots.push(FrameSlot { buffer, fence, frame: None });
            }
            Self { raw, queue, pool, slots, unsubmitted: Vec::new(), frames_recorded: 0, images: Vec::new() }
        }
    }

    /// Records `work` as the next frame. Returns what `Vulkan::record` does: the frame's id, and the result of `work`.
    pub fn frame<R>(&mut self, guest: &mut Vulkan, work: impl FnOnce(&mut Vulkan) -> R) -> (FrameId, R) {
        let index = self.frames_recorded % FRAMES_IN_FLIGHT;
        if self.unsubmitted.contains(&index) {
            self.submit();
        }
        let device = &self.raw.device;
        let slot = &mut self.slots[index];
        // SAFETY: a slot is reused only after its fence, and the buffers are submitted in order.
        unsafe {
            if let Some(previous) = slot.frame.take() {
                device.wait_for_fences(&[slot.fence], true, u64::MAX).unwrap();
                device.reset_fences(&[slot.fence]).unwrap();
                guest.retire(previous);
            }
            device.begin_command_buffer(slot.buffer, &vk::CommandBufferBeginInfo::default()).unwrap();
            let (frame, result) = guest.record(slot.buffer, work);
            device.end_command_buffer(slot.buffer).unwrap();
            slot.frame = Some(frame);
            self.frames_recorded += 1;
            self.unsubmitted.push(index);
            (frame, result)
        }
    }

    /// Records `work`, which must succeed, as the next frame.
    #[track_caller]
    pub fn record_frame<R>(&mut self, guest: &mut Vulkan, work: impl FnOnce(&mut Vulkan) -> uniformly::Result<R>) -> R {
        let (_, result) = self.frame(guest, work);
        result.unwrap()
    }

    /// Submits the recorded frames, and then runs `work`, which must succeed, while the guest has the queue.
    #[track_caller]
    pub fn lend_queue<R>(&mut self, guest: &mut Vulkan, work: impl FnOnce(&mut Vulkan) -> uniformly::Result<R>) -> R {
        self.submit();
        // SAFETY: every recorded frame has been submitted.
        unsafe { guest.with_queue(self.queue, work) }.unwrap()
    }

    /// Creates an image that lasts as long as the host. Its layout is undefined, and a frame must leave it in `exit`.
    pub fn image(
        &mut self,
        size: UVec2,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
        exit: vk::ImageLayout,
    ) -> HostImage {
        let image_info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .usage(usage)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1);
        let device = &self.raw.device;
        // SAFETY: the memory has a type and a size that the image accepts.
        unsafe {
            let image = device.create_image(&image_info, None).unwrap();
            let requirements = device.get_image_memory_requirements(image);
            let memory_info = vk::MemoryAllocateInfo::default()
                .allocation_size(requirements.size)
                .memory_type_index(requirements.memory_type_bits.trailing_zeros());
            let memory = device.allocate_memory(&memory_info, None).unwrap();
            device.bind_image_memory(image, memory, 0).unwrap();
            self.images.push(OwnedImage { image, memory });
            HostImage { raw: image, format, usage, levels: 1, entry: vk::ImageLayout::UNDEFINED, exit }
        }
    }

    fn submit(&mut self) {
        for index in self.unsubmitted.drain(..) {
            let slot = &self.slots[index];
            let buffers = [slot.buffer];
            let submissions = [vk::SubmitInfo::default().command_buffers(&buffers)];
            // SAFETY: the buffer has ended, and the fence is unsignalled.
            unsafe { self.raw.device.queue_submit(self.queue.raw, &submissions, slot.fence) }.unwrap();
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.submit();
        let device = &self.raw.device;
        // SAFETY: the host created these objects, and destroys them only when the device is idle.
        unsafe {
            device.device_wait_idle().unwrap();
            for slot in &self.slots {
                device.destroy_fence(slot.fence, None);
            }
            device.destroy_command_pool(self.pool, None);
            for owned in &self.images {
                device.destroy_image(owned.image, None);
                device.free_memory(owned.memory, None);
            }
        }
    }
}
