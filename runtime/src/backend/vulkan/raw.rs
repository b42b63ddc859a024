//! The raw Vulkan objects that we share with the host.

use std::cell::Cell;

use ash::vk;

/// The device, and the command buffer that is being recorded.
pub(crate) struct Functions {
    pub(super) device: ash::Device,
    /// It is null between frames.
    pub(super) buffer: Cell<vk::CommandBuffer>,
}

impl Functions {
    #[inline(always)]
    pub(crate) fn commands(&self) -> Commands<'_> {
        Commands { device: &self.device, buffer: self.buffer.get() }
    }
}

/// What a draw call of your own needs.
#[derive(Clone, Copy)]
pub struct Commands<'a> {
    /// The device.
    pub device: &'a ash::Device,
    /// The command buffer, inside the target's render pass, with the pipeline and all values bound.
    pub buffer: vk::CommandBuffer,
}

/// A device, and what it was made with.
#[derive(Clone)]
pub struct Raw {
    /// An instance of Vulkan 1.1 or later.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// The features that are enabled. What needs another is an error that names it.
    pub features: vk::PhysicalDeviceFeatures,
    /// Whether `shaderDrawParameters` is enabled, which `gl_InstanceID` needs in your own draw calls, and in
    /// indirect draws with a stream of instances.
    pub shader_draw_parameters: bool,
}

/// A queue that can draw and compute.
#[derive(Clone, Copy, Debug)]
pub struct Queue {
    /// The queue.
    pub raw: vk::Queue,
    /// The index of its family.
    pub family: u32,
}
