//! Device memory, and objects that wait for the GPU before they are freed.

use std::{collections::VecDeque, rc::Rc};

use ash::vk;
use gpu_allocator::{
    AllocationError, AllocationSizes, MemoryLocation,
    vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc},
};

use super::{
    Functions, Raw,
    error::{Doing, failure},
};
use crate::{
    error::{Error, Result},
    sync::unique_id,
};

type Destroy = Box<dyn FnOnce(&ash::Device, &mut Allocator)>;

/// An object that has been freed, and that a frame may still be using.
struct Garbage {
    last_frame: u64,
    destroy: Destroy,
}

pub(super) struct Memory {
    functions: Rc<Functions>,
    allocator: Allocator,
    /// The oldest comes first.
    garbage: VecDeque<Garbage>,
}

/// A buffer with its memory. The default is a null one of no bytes.
#[derive(Default)]
pub(super) struct Buffer {
    pub raw: vk::Buffer,
    /// Unlike the handle, which a driver may give out again, this names no other buffer.
    pub serial: u64,
    pub size: usize,
    pub allocation: Allocation,
}

impl Buffer {
    /// Frees the buffer, which the GPU must be done with.
    pub fn destroy(self, device: &ash::Device, allocator: &mut Allocator) {
        // SAFETY: the GPU is done with it, and Vulkan allows it to be null.
        unsafe { device.destroy_buffer(self.raw, None) };
        _ = allocator.free(self.allocation);
    }
}

impl Memory {
    pub fn new(raw: &Raw, functions: Rc<Functions>) -> Result<Self> {
        const MIB: u64 = 1 << 20;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: raw.instance.clone(),
            device: raw.device.clone(),
            physical_device: raw.physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            // The first blocks are small, since we may share the device with a host that needs its memory.
            allocation_sizes: AllocationSizes::new(16 * MIB, 4 * MIB)
                .with_max_device_memblock_size(256 * MIB)
                .with_max_host_memblock_size(64 * MIB),
        });
        Ok(Self { functions, allocator: allocator.map_err(allocation_error)?, garbage: VecDeque::new() })
    }

    /// Allocates memory for an object, and gives it to `bind`.
    pub fn allocate(
        &mut self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
        bind: impl FnOnce(vk::DeviceMemory, u64) -> ash::prelude::VkResult<()>,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted = AllocationCreateDesc { name: "uniformly", requirements, location, linear, allocation_scheme };
        let allocation = self.allocator.allocate(&wanted).map_err(allocation_error)?;
        // SAFETY: the memory is only bound, at the allocation's own offset.
        match bind(unsafe { allocation.memory() }, allocation.offset()) {
            Ok(()) => Ok(allocation),
            Err(result) => {
                _ = self.allocator.free(allocation);
                Err(failure("bind memory", result))
            }
        }
    }

    /// A buffer of at least one byte. Unless it is `GpuOnly`, it is mapped and coherent.
    pub fn buffer(&mut self, size: usize, usage: vk::BufferUsageFlags, location: MemoryLocation) -> Result<Buffer> {
        let functions = self.functions.clone();
        let device = &functions.device;
        let info = vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage);
        // SAFETY: the size is not zero, and the buffer is bound once, or destroyed unused.
        unsafe {
            let raw = device.create_buffer(&info, None).doing("make a buffer")?;
            let bind = |memory, offset| device.bind_buffer_memory(raw, memory, offset);
            let allocation = self.allocate(device.get_buffer_memory_requirements(raw), location, true, bind);
            let allocation = allocation.inspect_err(|_| device.destroy_buffer(raw, None))?;
            Ok(Buffer { raw, serial: unique_id(), size, allocation })
        }
    }

    /// Runs `destroy` once `frame`, and each frame that was given here before, has finished.
    pub fn destroy_after(&mut self, frame: u64, destroy: impl FnOnce(&ash::Device, &mut Allocator) + 'static) {
        self.garbage.push_back(Garbage { last_frame: frame, destroy: Box::new(destroy) });
    }

    /// Frees a buffer that the GPU is done with.
    pub fn free(&mut self, buffer: Buffer) {
        buffer.destroy(&self.functions.device, &mut self.allocator);
    }

    /// Destroys the objects that only the frames up to `finished` used.
    pub fn collect_garbage(&mut self, finished: u64) {
        while let Some(Garbage { destroy, .. }) = self.garbage.pop_front_if(|next| next.last_frame <= finished) {
            destroy(&self.functions.device, &mut self.allocator);
        }
    }
}

fn allocation_error(error: AllocationError) -> Error {
    match error {
        AllocationError::OutOfMemory => failure("allocate memory", vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
        other => Error::Driver(format!("could not allocate memory: {other}")),
    }
}
