//! A Vulkan device on which FSR 2 runs at its best, and the functions that it is given.

use std::{
    ffi::{CStr, c_char},
    mem::transmute,
    sync::OnceLock,
};

use uniformly::{
    Result, Vulkan,
    ash::{self, khr, vk},
    vulkan::{Queue, Raw},
};

/// Runs `work` on a second device of the GPU that [`Vulkan::headless`] picks, with its 16-bit arithmetic enabled.
///
/// FSR 2 uses that arithmetic wherever the GPU has it, without asking whether it is enabled.
pub fn with_device<R>(work: impl FnOnce(&mut Vulkan) -> Result<R>) -> Result<R> {
    let headless = Vulkan::headless()?;
    let raw = headless.raw()?;
    let family = headless.queue().unwrap().family;
    let mut halves = vk::PhysicalDeviceShaderFloat16Int8Features::default();
    let mut stored_halves = vk::PhysicalDevice16BitStorageFeatures::default();
    let mut shared_halves = vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::default();
    let mut draw_parameters = vk::PhysicalDeviceShaderDrawParametersFeatures::default();
    let features = vk::PhysicalDeviceFeatures2::default().push_next(&mut halves).push_next(&mut stored_halves);
    let mut features = features.push_next(&mut shared_halves).push_next(&mut draw_parameters);
    let extensions = [khr::shader_float16_int8::NAME, khr::shader_subgroup_extended_types::NAME].map(CStr::as_ptr);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    // SAFETY: only what the GPU has is enabled. Nothing else uses the queue, and the device outlives its `Vulkan`.
    unsafe {
        raw.instance.get_physical_device_features2(raw.physical_device, &mut features);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        let device = raw.instance.create_device(raw.physical_device, &info.push_next(&mut features), None).unwrap();
        let queue = Queue { raw: device.get_device_queue(family, 0), family };
        let result = Vulkan::from_raw(Raw { device: device.clone(), ..raw })?.with_queue(queue, work);
        device.destroy_device(None);
        result
    }
}

/// FSR 2's way into Vulkan.
///
/// FSR 2 refuses device memory that the host can see, and lavapipe has no other. There, three functions are wrapped, so
/// that the one type of memory appears a second time as memory that only the device can see.
pub fn interface(Raw { instance, physical_device, device, .. }: &Raw) -> fsr::Interface {
    let entry = Vulkan::entry().unwrap();
    // SAFETY: the handles belong together. Each wrapper has the signature of the function that it stands in for.
    unsafe {
        if instance.get_physical_device_memory_properties(*physical_device).memory_type_count > 1 {
            return fsr::vk::get_interface(entry, instance, *physical_device).unwrap();
        }
        REAL.get_or_init(|| Real { instance: instance.fp_v1_0().clone(), device: device.fp_v1_0().clone() });
        let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr });
        let instance = ash::Instance::load(entry.static_fn(), instance.handle());
        fsr::vk::get_interface(&entry, &instance, *physical_device).unwrap()
    }
}

/// The functions that the wrappers call.
struct Real {
    instance: ash::InstanceFnV1_0,
    device: ash::DeviceFnV1_0,
}

static REAL: OnceLock<Real> = OnceLock::new();

/// A wrapper as `vkGetInstanceProcAddr` returns it.
macro_rules! erased {
    ($function:ident) => {
        transmute::<*const (), vk::PFN_vkVoidFunction>($function as *const ())
    };
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller keeps the rules of the real function.
    unsafe {
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetDeviceProcAddr" => erased!(get_device_proc_addr),
            b"vkGetPhysicalDeviceMemoryProperties" => erased!(get_memory_properties),
            _ => Vulkan::entry().unwrap().get_instance_proc_addr(instance, name),
        }
    }
}

unsafe extern "system" fn get_device_proc_addr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller keeps the rules of the real function.
    unsafe {
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetImageMemoryRequirements" => erased!(get_image_requirements),
            b"vkAllocateMemory" => erased!(allocate_memory),
            _ => (REAL.wait().instance.get_device_proc_addr)(device, name),
        }
    }
}

unsafe extern "system" fn get_memory_properties(gpu: vk::PhysicalDevice, all: *mut vk::PhysicalDeviceMemoryProperties) {
    // SAFETY: the caller keeps the rules of the real function.
    unsafe {
        (REAL.wait().instance.get_physical_device_memory_properties)(gpu, all);
        (*all).memory_types[1] = (*all).memory_types[0].property_flags(vk::MemoryPropertyFlags::DEVICE_LOCAL);
        (*all).memory_type_count = 2;
    }
}

unsafe extern "system" fn get_image_requirements(
    device: vk::Device,
    image: vk::Image,
    needs: *mut vk::MemoryRequirements,
) {
    // SAFETY: the caller keeps the rules of the real function.
    unsafe {
        (REAL.wait().device.get_image_memory_requirements)(device, image, needs);
        (*needs).memory_type_bits = 0b11;
    }
}

unsafe extern "system" fn allocate_memory(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo,
    allocator: *const vk::AllocationCallbacks,
    memory: *mut vk::DeviceMemory,
) -> vk::Result {
    // SAFETY: the caller keeps the rules of the real function.
    unsafe { (REAL.wait().device.allocate_memory)(device, &(*info).memory_type_index(0), allocator, memory) }
}
