//! A device of our own.

use std::{
    collections::BTreeSet,
    ffi::{CStr, c_char, c_void},
    path::PathBuf,
    sync::OnceLock,
};

use ash::{
    ext::{debug_utils, image_robustness, provoking_vertex},
    khr::{portability_enumeration, portability_subset},
    vk,
};

use super::Vulkan;
use crate::{
    backend::vulkan::{
        Queue, Raw,
        device::Device,
        error::Doing,
        owned::{Messenger, Owned},
    },
    error::{Error, Result},
};

/// What [`Vulkan::with_options`] adds to [`Vulkan::headless`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Turns on Khronos' validation layer with its synchronisation checks, and takes each warning and error.
    pub validation: Option<fn(&str)>,
    /// Such as those that a surface needs.
    pub instance_extensions: &'a [&'a CStr],
    /// Such as `VK_KHR_swapchain`. A device that lacks one is passed over.
    pub device_extensions: &'a [&'a CStr],
}

/// Whether a device's queue family can do what its user needs, beyond drawing and computing.
type Suitability<'a> = &'a dyn Fn(&ash::Instance, vk::PhysicalDevice, u32) -> bool;

fn no_driver(reason: impl std::fmt::Display) -> Error {
    let advice = if cfg!(target_os = "macos") {
        "install the Vulkan SDK, or run `brew install vulkan-loader molten-vk`"
    } else if cfg!(any(windows, target_os = "android")) {
        "it comes with the GPU's own driver"
    } else {
        "on Debian, Mesa's is installed by `apt-get install libvulkan1 mesa-vulkan-drivers`"
    };
    Error::Unsupported(format!("no usable Vulkan driver ({reason}); {advice}"))
}

impl Vulkan {
    /// A device of its own, with no window: the best that has Vulkan 1.1, with all of its core features.
    ///
    /// It may be one of the portability subset, such as MoltenVK's, and then has all of the subset's features that it offers.
    pub fn headless() -> Result<Self> {
        // SAFETY: the options name no extension.
        unsafe { Self::with_options(Options::default()) }
    }

    /// [`headless`](Self::headless), with Khronos' validation layer. `report` gets each of its warnings and errors.
    pub fn headless_with_validation(report: fn(&str)) -> Result<Self> {
        // SAFETY: the options name no extension.
        unsafe { Self::with_options(Options { validation: Some(report), ..Options::default() }) }
    }

    /// [`headless`](Self::headless), with extensions.
    ///
    /// # Safety
    ///
    /// Each list must hold the extensions that its own depend on.
    pub unsafe fn with_options(options: Options) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        unsafe { Self::on_suitable_device(options, &|_, _, _| true) }
    }

    /// # Safety
    ///
    /// As for [`with_options`](Self::with_options).
    pub(super) unsafe fn on_suitable_device(options: Options, is_suitable: Suitability) -> Result<Self> {
        let mut owned = Owned::instance(&options)?;
        let (physical_device, family) = choose(&owned.instance, options.device_extensions, is_suitable)?;
        let is_offered = |name: &&CStr| offers(&owned.instance, physical_device, &[name]);
        // It makes a `texelFetch` outside its texture read zeros. A device that has the extension has the feature.
        let robust = Some(image_robustness::NAME).filter(is_offered);
        let mut robust_images = vk::PhysicalDeviceImageRobustnessFeatures::default().robust_image_access(true);
        // A device that offers this must be opened with it, and does not even compare depths unless that is enabled.
        let subset = Some(portability_subset::NAME).filter(is_offered);
        let mut subset_features = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        // A device that has this extension can take `flat` inputs from the last vertex, as OpenGL does.
        let provoking = Some(provoking_vertex::NAME).filter(is_offered);
        let mut last_vertex = vk::PhysicalDeviceProvokingVertexFeaturesEXT::default().provoking_vertex_last(true);
        let extensions = each_once(options.device_extensions.iter().chain(&robust).chain(&subset).chain(&provoking));
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        // SAFETY: only what the device has is enabled, `robustBufferAccess` included. It outlives the backend, which
        // owns it, and which alone submits to the queue unless the user does so in unsafe code.
        unsafe {
            let mut draw_parameters = vk::PhysicalDeviceShaderDrawParametersFeatures::default();
            let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut draw_parameters);
            owned.instance.get_physical_device_features2(physical_device, &mut all);
            let features = all.features;
            if subset.is_some() {
                let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut subset_features);
                owned.instance.get_physical_device_features2(physical_device, &mut all);
            }
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let info = info.enabled_features(&features).push_next(&mut draw_parameters);
            let info = if robust.is_some() { info.push_next(&mut robust_images) } else { info };
            let info = if subset.is_some() { info.push_next(&mut subset_features) } else { info };
            let info = if provoking.is_some() { info.push_next(&mut last_vertex) } else { info };
            let device = owned.instance.create_device(physical_device, &info, None).doing("open the device")?;
            owned.device = Some(device.clone());

            let queue = Queue { raw: device.get_device_queue(family, 0), family };
            let instance = owned.instance.clone();
            let shader_draw_parameters = draw_parameters.shader_draw_parameters == vk::TRUE;
            let vulkan = Self::from_raw(Raw { instance, physical_device, device, features, shader_draw_parameters })?;
            let mut context = vulkan.context()?;
            let backend = Device::of(&mut context)?;
            backend.timeline.lend_queue(queue);
            backend.has_last_provoking_vertex = provoking.is_some();
            backend.owned = Some(owned);
            drop(context);
            Ok(vulkan)
        }
    }

    /// The system's loader, which stays loaded.
    pub fn entry() -> Result<&'static ash::Entry> {
        static ENTRY: OnceLock<Result<ash::Entry, ash::LoadingError>> = OnceLock::new();
        // SAFETY: each is the system's own Vulkan library, and the one that is found is never unloaded.
        let load = || unsafe {
            ash::Entry::load()
                .or_else(|error| other_loaders().iter().find_map(|path| ash::Entry::load_from(path).ok()).ok_or(error))
        };
        ENTRY.get_or_init(load).as_ref().map_err(no_driver)
    }
}

/// Where else the loader may be. macOS has none of its own, and does not look where the SDK or Homebrew put one.
fn other_loaders() -> Vec<PathBuf> {
    if !cfg!(target_os = "macos") {
        return Vec::new();
    }
    let sdk = std::env::var_os("VULKAN_SDK").map(|root| PathBuf::from(root).join("lib"));
    // The empty folder stands for the system's own search.
    let usual = ["", "/usr/local/lib", "/opt/homebrew/lib", "/opt/local/lib"].map(PathBuf::from);
    let folders: Vec<_> = sdk.into_iter().chain(usual).collect();
    // MoltenVK works without a loader too, though then without layers.
    let names = ["libvulkan.1.dylib", "libMoltenVK.dylib"];
    names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).collect()
}

/// The names as Vulkan takes them. The user may have listed one that we add.
fn each_once<'a>(names: impl Iterator<Item = &'a &'a CStr>) -> Vec<*const c_char> {
    names.collect::<BTreeSet<_>>().into_iter().map(|name| name.as_ptr()).collect()
}

impl Owned {
    fn instance(options: &Options) -> Result<Self> {
        let entry = Vulkan::entry()?;
        let layer = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let own: &[&CStr] =
            if options.validation.is_some() { &[debug_utils::NAME, ash::ext::validation_features::NAME] } else { &[] };
        // Since 1.3.216 the loader hides the drivers of the portability subset from an instance that does not ask for them.
        // SAFETY: no layer is named.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        let portability = Some(portability_enumeration::NAME).filter(|name| lists(&offered, name));
        // This one carries the labels of passes to a debugger.
        let labels = Some(debug_utils::NAME).filter(|name| lists(&offered, name));
        let extensions = each_once(own.iter().chain(options.instance_extensions).chain(&portability).chain(&labels));
        let application = vk::ApplicationInfo::default().engine_name(c"uniformly").api_version(vk::API_VERSION_1_1);
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
        if portability.is_some() {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if options.validation.is_some() {
            info = info.enabled_layer_names(&layer).push_next(&mut checks);
        }
        // SAFETY: the loader refuses layers and extensions that it lacks.
        let instance = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::Unsupported(
                "the validation layer is missing; on Debian it is installed by `apt-get install vulkan-validationlayers`".into(),
            ),
            other => no_driver(format_args!("{other:?}")),
        })?;
        let mut owned = Self { instance, messenger: None, device: None };
        if let Some(report) = options.validation {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(relay))
                .user_data(report as *mut c_void);
            let utils = debug_utils::Instance::new(entry, &owned.instance);
            // SAFETY: the extension is enabled.
            let messenger = unsafe { utils.create_debug_utils_messenger(&info, None) }.doing("listen to validation")?;
            owned.messenger = Some(Messenger { functions: utils, raw: messenger });
        }
        Ok(owned)
    }
}

unsafe extern "system" fn relay(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    report: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the data is valid during the call, and the pointer is the function that the messenger was given.
    unsafe {
        let report = std::mem::transmute::<*mut c_void, fn(&str)>(report);
        report(&(*data).message_as_c_str().unwrap_or_default().to_string_lossy());
    }
    vk::FALSE
}

fn offers(instance: &ash::Instance, device: vk::PhysicalDevice, extensions: &[&CStr]) -> bool {
    // SAFETY: the device is the instance's.
    let offered = unsafe { instance.enumerate_device_extension_properties(device) }.unwrap_or_default();
    extensions.iter().all(|name| lists(&offered, name))
}

fn lists(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// The best device, and its family of queues that can both draw and compute.
fn choose(
    instance: &ash::Instance,
    extensions: &[&CStr],
    is_suitable: Suitability,
) -> Result<(vk::PhysicalDevice, u32)> {
    use vk::PhysicalDeviceType as Kind;
    // SAFETY: the instance is alive, and the devices are its own.
    unsafe {
        let devices = instance.enumerate_physical_devices().map_err(|result| no_driver(format_args!("{result:?}")))?;
        let usable = devices.into_iter().filter_map(|device| {
            let properties = instance.get_physical_device_properties(device);
            let families = instance.get_physical_device_queue_family_properties(device);
            let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let (family, _) = (0..)
                .zip(families)
                .find(|(index, family)| family.queue_flags.contains(both) && is_suitable(instance, device, *index))?;
            let rank = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU]
                .iter()
                .position(|&it| it == properties.device_type);
            // Of two devices of one kind, one with all of Vulkan is the better.
            let rank = (rank.unwrap_or(usize::MAX), offers(instance, device, &[portability_subset::NAME]));
            (properties.api_version >= vk::API_VERSION_1_1 && offers(instance, device, extensions))
                .then_some((rank, (device, family)))
        });
        let best = usable.min_by_key(|&(rank, _)| rank).map(|(_, found)| found);
        best.ok_or_else(|| no_driver(format_args!("no device has Vulkan 1.1 and the extensions {extensions:?}")))
    }
}
