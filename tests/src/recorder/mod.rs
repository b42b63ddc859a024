//! The recording layer, which sits between glow or ash and the real driver.
//!
//! It logs each call and passes it on, so that a test can count calls with [`record`]. It can also make calls fail.

mod calls;
mod faults;
mod trampolines;

use std::{
    cell::Cell,
    ffi::{CStr, c_char, c_void},
    sync::OnceLock,
};

pub use calls::{Call, Calls, record, take_errors};
pub use faults::{as_if_lost, failing, out_of_memory};
use glutin::{
    api::egl::{device::Device, display::Display},
    display::GlDisplay,
};
use uniformly::{
    Gl,
    ash::{self, vk},
    glow,
    vulkan::Raw,
};

/// The Vulkan functions whose names start with one of these are recorded.
const RECORDED_ON_VULKAN: [&str; 11] = [
    "vkAllocate",
    "vkCmd",
    "vkCreate",
    "vkDestroy",
    "vkDeviceWait",
    "vkFree",
    "vkMerge",
    "vkQueue",
    "vkSet",
    "vkUpdate",
    "vkWait",
];

/// Makes a `Gl` on the EGL context that is current, whose every call passes through the recording layer.
pub fn wrap_current_context() -> Gl {
    // SAFETY: the caller has made a context current, and each trampoline forwards to that context's function.
    unsafe { Gl::from_loader(|name| trampolines::wrap(name, proc_address(name))) }.unwrap()
}

/// [`wrap_current_context`] through `Gl::from_glow`, so without the functions that glow lacks.
pub fn glow_of_current_context() -> Gl {
    // SAFETY: the caller has made a context current, and each trampoline forwards to that context's function.
    unsafe {
        let glow = glow::Context::from_loader_function_cstr(|name| trampolines::wrap(name, proc_address(name)));
        Gl::from_glow(glow.into()).unwrap()
    }
}

/// Returns the same device, whose calls to create, free, record, submit and wait pass through the recording layer.
pub fn wrap_device(raw: Raw) -> Raw {
    // The functions of an extension are loaded later, through the instance, so that is where the layer goes in.
    let mut functions = raw.instance.fp_v1_0().clone();
    DRIVERS_DEVICE_LOADER.set(Some(functions.get_device_proc_addr));
    functions.get_device_proc_addr = load_device_function;
    let Raw { instance, device, .. } = &raw;
    let instance = ash::Instance::from_parts_1_3(
        instance.handle(),
        functions,
        instance.fp_v1_1().clone(),
        instance.fp_v1_3().clone(),
    );
    // SAFETY: each trampoline forwards to that device's function.
    let device = unsafe { ash::Device::load(instance.fp_v1_0(), device.handle()) };
    Raw { instance, device, ..raw }
}

thread_local! {
    static DRIVERS_DEVICE_LOADER: Cell<Option<vk::PFN_vkGetDeviceProcAddr>> = const { Cell::new(None) };
}

/// Stands in for `vkGetDeviceProcAddr`, and gives a trampoline for each function that is recorded.
unsafe extern "system" fn load_device_function(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller keeps the rules of `vkGetDeviceProcAddr`, and a trampoline can be called as its function can.
    unsafe {
        let function = DRIVERS_DEVICE_LOADER.get()?(device, name)?;
        let name = CStr::from_ptr(name);
        if !RECORDED_ON_VULKAN.iter().any(|prefix| name.to_bytes().starts_with(prefix.as_bytes())) {
            return Some(function);
        }
        std::mem::transmute::<*const c_void, vk::PFN_vkVoidFunction>(trampolines::wrap(name, function as *const c_void))
    }
}

/// The address of the driver's own GL function, which bypasses the recording layer.
pub fn proc_address(name: &CStr) -> *const c_void {
    static DISPLAY: OnceLock<Display> = OnceLock::new();
    // SAFETY: no native display is passed.
    let open = |device| unsafe { Display::with_device(&device, None) }.ok();
    DISPLAY.get_or_init(|| Device::query_devices().unwrap().find_map(open).unwrap()).get_proc_address(name)
}

/// The driver's own GL function, for a call that glow lacks.
///
/// # Safety
///
/// `F` must be a function pointer with the function's signature, and the context must support the function.
pub unsafe fn gl_function<F: Copy>(name: &CStr) -> F {
    // SAFETY: the caller promises that `F` is the type of this address.
    unsafe { std::mem::transmute_copy::<*const c_void, F>(&proc_address(name)) }
}
