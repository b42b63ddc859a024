//! Vulkan devices for tests: validated, and behind the recording layer.

use std::cell::RefCell;

use uniformly::{
    Vulkan,
    ash::vk,
    glam::UVec2,
    vulkan::{FrameId, HostImage, Options, Queue, Raw},
};

use crate::recorder::{self, Calls};

thread_local!(static MESSAGES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// Runs `test` on a new device of its own. Any message of the validation layer fails it, those about leaks included.
pub fn on_validated_device(test: impl FnOnce(&mut Vulkan)) {
    let validation = |message: &str| {
        // The first few tell the cause.
        if MESSAGES.with_borrow(Vec::len) < 5 {
            println!("{message}");
        }
        MESSAGES.with_borrow_mut(|messages| messages.push(message.to_owned()));
    };
    // SAFETY: there are no extensions.
    let mut host =
        unsafe { Vulkan::with_options(Options { validation: Some(validation), ..Options::default() }) }.unwrap();
    println!("on {}", host.name());
    test(&mut host);
    drop(host);
    assert_eq!(MESSAGES.take().len(), 0, "messages of the validation layer");
}

/// A guest on the host's device, through the recording layer. It must be dropped first, when its frames have finished.
pub fn guest_of(host: &Vulkan) -> Vulkan {
    // SAFETY: as said.
    unsafe { Vulkan::from_raw(recorder::wrap_device(host.raw().unwrap())) }.unwrap()
}

/// Runs `test` on a validated device, through the recording layer.
pub fn on_vulkan(test: impl FnOnce(&mut Vulkan)) {
    on_vulkan_with(|_| (), test);
}

/// [`on_vulkan`], where `claim` changes what the backend is told of the device. It must claim nothing that would not work.
pub fn on_vulkan_with(claim: impl FnOnce(&mut Raw), test: impl FnOnce(&mut Vulkan)) {
    on_validated_device(|host| {
        let mut raw = recorder::wrap_device(host.raw().unwrap());
        claim(&mut raw);
        let work = |vulkan: &mut Vulkan| {
            test(vulkan);
            Ok(())
        };
        // SAFETY: the device can do what is claimed, and the host does not use its queue.
        unsafe { Vulkan::from_raw(raw).unwrap().with_queue(host.queue().unwrap(), work) }.unwrap();
    });
}

/// How many objects the calls made, less those that they freed.
pub fn objects_kept(calls: &Calls) -> isize {
    let made = calls.count("vkCreate") + calls.count("vkAllocateMemory");
    // Freeing a null handle does nothing.
    let freed = calls.named("vkDestroy").chain(calls.named("vkFreeMemory")).filter(|call| call.arguments[1] != 0);
    made as isize - freed.count() as isize
}

/// A host that keeps its queue, its command buffers, its fences and its images, with three frames in flight.
pub struct Host {
    pub raw: Raw,
    pub queue: Queue,
    pool: vk::CommandPool,
    slots: Vec<(vk::CommandBuffer, vk::Fence, Option<FrameId>)>,
    /// The slots that were recorded and not yet submitted.
    waiting: Vec<usize>,
    frames: usize,
    images: Vec<(vk::Image, vk::DeviceMemory)>,
}

/// Runs `test` with a host and its guest.
pub fn on_host(test: impl FnOnce(&mut Host, &mut Vulkan)) {
    on_validated_device(|owner| {
        // In this order, the host waits for its frames before the guest goes.
        let mut guest = guest_of(owner);
        test(&mut Host::new(owner), &mut guest);
    });
}

impl Host {
    fn new(owner: &Vulkan) -> Self {
        let (raw, queue) = (owner.raw().unwrap(), owner.queue().unwrap());
        let pool = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the device is alive.
        unsafe {
            let pool = raw.device.create_command_pool(&pool.queue_family_index(queue.family), None).unwrap();
            let three = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(3);
            let buffers = raw.device.allocate_command_buffers(&three).unwrap().into_iter();
            let slots = buffers
                .map(|buffer| (buffer, raw.device.create_fence(&Default::default(), None).unwrap(), None))
                .collect();
            Self { raw, queue, pool, slots, waiting: Vec::new(), frames: 0, images: Vec::new() }
        }
    }

    /// Records a frame. Three are recorded before any is submitted, so the GPU is as far behind as it can be.
    pub fn frame<R>(&mut self, guest: &mut Vulkan, work: impl FnOnce(&mut Vulkan) -> R) -> (FrameId, R) {
        let (index, device) = (self.frames % 3, self.raw.device.clone());
        if self.waiting.contains(&index) {
            self.submit();
        }
        let (buffer, fence, last) = &mut self.slots[index];
        // SAFETY: a slot is reused only after its fence, and the buffers are submitted in order.
        unsafe {
            if let Some(last) = last.take() {
                device.wait_for_fences(&[*fence], true, u64::MAX).unwrap();
                device.reset_fences(&[*fence]).unwrap();
                guest.retire(last);
            }
            device.begin_command_buffer(*buffer, &Default::default()).unwrap();
            let (frame, result) = guest.record(*buffer, work);
            device.end_command_buffer(*buffer).unwrap();
            (*last, self.frames) = (Some(frame), self.frames + 1);
            self.waiting.push(index);
            (frame, result)
        }
    }

    /// Submits what waits, and lends the guest the queue.
    pub fn lend_queue<R>(&mut self, guest: &mut Vulkan, work: impl FnOnce(&mut Vulkan) -> uniformly::Result<R>) -> R {
        self.submit();
        // SAFETY: all was submitted.
        unsafe { guest.with_queue(self.queue, work) }.unwrap()
    }

    /// An image that lasts as long as the host, and is in no layout yet.
    pub fn image(
        &mut self,
        size: UVec2,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
        exit: vk::ImageLayout,
    ) -> HostImage {
        let extent = vk::Extent3D { width: size.x, height: size.y, depth: 1 };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent)
            .usage(usage);
        let device = &self.raw.device;
        // SAFETY: the memory is of a type and a size that the image takes.
        unsafe {
            let raw = device
                .create_image(&info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1), None)
                .unwrap();
            let needs = device.get_image_memory_requirements(raw);
            let memory = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            let memory = device
                .allocate_memory(&memory.memory_type_index(needs.memory_type_bits.trailing_zeros()), None)
                .unwrap();
            device.bind_image_memory(raw, memory, 0).unwrap();
            self.images.push((raw, memory));
            HostImage { raw, format, usage, levels: 1, entry: vk::ImageLayout::UNDEFINED, exit }
        }
    }

    fn submit(&mut self) {
        for (buffer, fence, _) in self.waiting.drain(..).map(|index| self.slots[index]) {
            let buffers = [buffer];
            // SAFETY: the buffer has ended, and the fence is unsignalled.
            unsafe {
                self.raw.device.queue_submit(
                    self.queue.raw,
                    &[vk::SubmitInfo::default().command_buffers(&buffers)],
                    fence,
                )
            }
            .unwrap();
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.submit();
        let device = &self.raw.device;
        // SAFETY: the device is idle, and these are ours.
        unsafe {
            device.device_wait_idle().unwrap();
            self.slots.iter().for_each(|&(_, fence, _)| device.destroy_fence(fence, None));
            device.destroy_command_pool(self.pool, None);
            for &(image, memory) in &self.images {
                device.destroy_image(image, None);
                device.free_memory(memory, None);
            }
        }
    }
}
