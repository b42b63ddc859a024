//! The host's own device, images and buffers, in plain ash. Nothing here calls uniformly.

use std::{cell::RefCell, ffi::c_void};

use anyhow::{Context, Result, ensure};
use uniformly::{
    ash::{self, ext::debug_utils, prelude::VkResult, vk},
    glam::UVec2,
};
use uniformly_examples::validation;

type Destroy = Box<dyn FnOnce()>;

/// Runs the functions that destroy Vulkan objects when it is dropped, in reverse order of creation.
#[derive(Default)]
struct DeletionQueue(RefCell<Vec<Destroy>>);

impl DeletionQueue {
    fn add(&self, destroy: impl FnOnce() + 'static) {
        self.0.borrow_mut().push(Box::new(destroy));
    }
}

impl Drop for DeletionQueue {
    fn drop(&mut self) {
        for destroy in self.0.take().into_iter().rev() {
            destroy();
        }
    }
}

/// The instance and the device. Every object that is made through the host is destroyed with it, so the GPU must be idle
/// when the host is dropped.
pub struct Host {
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub features: vk::PhysicalDeviceFeatures,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub family: u32,
    deletions: DeletionQueue,
    _loader: ash::Entry,
}

#[derive(Clone, Copy)]
pub struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
}

/// A buffer that stays mapped.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub raw: vk::Buffer,
    pub bytes: *mut [u8],
}

impl Host {
    pub fn new(validate: bool) -> Result<Self> {
        // SAFETY: only supported features are enabled, and each object is destroyed before its parent.
        unsafe {
            let loader = ash::Entry::load().context("no usable Vulkan driver")?;
            let deletions = DeletionQueue::default();
            let instance = create_instance(&loader, validate, &deletions).context("no usable Vulkan driver")?;
            let usable = instance.enumerate_physical_devices()?.into_iter().find_map(|device| {
                let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
                let families = instance.get_physical_device_queue_family_properties(device);
                let family = families.iter().position(|family| family.queue_flags.contains(both))?;
                (instance.get_physical_device_properties(device).api_version >= vk::API_VERSION_1_1)
                    .then_some((device, family as u32))
            });
            let (physical_device, family) = usable.context("no usable Vulkan driver: no device has Vulkan 1.1")?;

            // Every device has this feature.
            let features = vk::PhysicalDeviceFeatures::default().robust_buffer_access(true);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
            let device = instance.create_device(physical_device, &info, None)?;
            let queue = device.get_device_queue(family, 0);
            let to_destroy = device.clone();
            deletions.add(move || to_destroy.destroy_device(None));
            Ok(Self { instance, physical_device, features, device, queue, family, deletions, _loader: loader })
        }
    }

    /// Takes a newly created object, and destroys it when the host is dropped.
    ///
    /// # Safety
    ///
    /// The object must belong to this device, and `destroy` must be the function for its type.
    pub unsafe fn own<T: Copy + 'static>(
        &self,
        created: VkResult<T>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> VkResult<T> {
        let object = created?;
        let device = self.device.clone();
        // SAFETY: the caller promises that `destroy` suits the object.
        self.deletions.add(move || unsafe { destroy(&device, object, None) });
        Ok(object)
    }

    /// Creates a 2D image with one level, its memory and its view.
    pub fn image(&self, size: UVec2, format: vk::Format, usage: vk::ImageUsageFlags) -> Result<Image> {
        let is_depth = usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let aspect_mask = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let range = vk::ImageSubresourceRange { aspect_mask, level_count: 1, layer_count: 1, ..Default::default() };
        let device = &self.device;
        let kind = vk::ImageType::TYPE_2D;
        let info =
            vk::ImageCreateInfo::default().image_type(kind).format(format).usage(usage).extent(extent(size).into());
        let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
        // SAFETY: the format and the size are checked first, and the image is bound once, before it is viewed.
        unsafe {
            let properties = self.instance.get_physical_device_image_format_properties(
                self.physical_device,
                format,
                kind,
                vk::ImageTiling::OPTIMAL,
                usage,
                info.flags,
            );
            let fits =
                properties.is_ok_and(|limits| size.x <= limits.max_extent.width && size.y <= limits.max_extent.height);
            ensure!(fits, "the device has no {format:?} image of the size {size}");
            let raw = self.own(device.create_image(&info, None), ash::Device::destroy_image)?;
            let memory =
                self.memory(device.get_image_memory_requirements(raw), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            device.bind_image_memory(raw, memory, 0)?;
            let info =
                vk::ImageViewCreateInfo::default().image(raw).view_type(vk::ImageViewType::TYPE_2D).format(format);
            let view = device.create_image_view(&info.subresource_range(range), None);
            Ok(Image { raw, view: self.own(view, ash::Device::destroy_image_view)?, format, usage })
        }
    }

    /// Creates a buffer in host-visible memory, and maps it.
    pub fn buffer(&self, size: usize, usage: vk::BufferUsageFlags) -> Result<Buffer> {
        let device = &self.device;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the buffer is bound once, to memory that can be mapped.
        unsafe {
            let raw = self.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let memory = self.memory(device.get_buffer_memory_requirements(raw), mappable)?;
            device.bind_buffer_memory(raw, memory, 0)?;
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            Ok(Buffer { raw, bytes: std::ptr::slice_from_raw_parts_mut(start.cast(), size) })
        }
    }

    /// Allocates memory of the first type that meets the requirements and has these properties.
    fn memory(&self, requirements: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        // SAFETY: the type is one of the device's.
        unsafe {
            let types = self.instance.get_physical_device_memory_properties(self.physical_device).memory_types;
            let suits = |&index: &u32| {
                requirements.memory_type_bits >> index & 1 == 1 && types[index as usize].property_flags.contains(flags)
            };
            let info = vk::MemoryAllocateInfo::default().allocation_size(requirements.size);
            let info = info.memory_type_index((0..32).find(suits).context("the device has no such memory")?);
            Ok(self.own(self.device.allocate_memory(&info, None), ash::Device::free_memory)?)
        }
    }
}

pub fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

fn create_instance(loader: &ash::Entry, validate: bool, deletions: &DeletionQueue) -> VkResult<ash::Instance> {
    use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
    unsafe extern "system" fn relay(
        _: Severity,
        _: Kind,
        data: *const vk::DebugUtilsMessengerCallbackDataEXT,
        _: *mut c_void,
    ) -> vk::Bool32 {
        // SAFETY: the data is valid during the call.
        validation::complain(&unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy());
        vk::FALSE
    }

    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let extensions = [debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()];
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
    if validate {
        info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions).push_next(&mut checks);
    }
    // SAFETY: the loader refuses layers and extensions that it lacks.
    unsafe {
        let instance = loader.create_instance(&info, None)?;
        let to_destroy = instance.clone();
        deletions.add(move || to_destroy.destroy_instance(None));
        if validate {
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(relay));
            let utils = debug_utils::Instance::new(loader, &instance);
            let messenger = utils.create_debug_utils_messenger(&info, None)?;
            deletions.add(move || utils.destroy_debug_utils_messenger(messenger, None));
        }
        Ok(instance)
    }
}
