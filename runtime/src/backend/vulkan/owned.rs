//! An instance and a device that we made, and so must destroy.

use ash::{ext::debug_utils, vk};

/// It is dropped after all that was made on the device.
pub(super) struct Owned {
    pub instance: ash::Instance,
    pub messenger: Option<Messenger>,
    pub device: Option<ash::Device>,
}

/// What passes on the messages of the validation layer.
pub(super) struct Messenger {
    pub functions: debug_utils::Instance,
    pub raw: vk::DebugUtilsMessengerEXT,
}

impl Owned {
    pub fn wait_until_idle(&self) {
        if let Some(device) = &self.device {
            // SAFETY: the queue is used on this thread alone. A lost device is idle too, so the error does not matter.
            _ = unsafe { device.device_wait_idle() };
        }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: all that we made on the device has been destroyed.
        unsafe {
            if let Some(device) = &self.device {
                device.destroy_device(None);
            }
            if let Some(messenger) = &self.messenger {
                messenger.functions.destroy_debug_utils_messenger(messenger.raw, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}
