//! The names that a debugger shows for objects and passes.

use std::ffi::CString;

use ash::{ext::debug_utils, vk};

use super::Raw;

pub(super) struct Labels {
    /// It is `None` unless `VK_EXT_debug_utils` is enabled.
    functions: Option<debug_utils::Device>,
    pub shows_passes: bool,
    is_pass_open: bool,
}

impl Labels {
    pub fn new(raw: &Raw) -> Self {
        let name = c"vkCmdBeginDebugUtilsLabelEXT";
        // SAFETY: the device is the instance's. The function is null unless its extension is enabled.
        let is_enabled = unsafe { raw.instance.get_device_proc_addr(raw.device.handle(), name.as_ptr()) }.is_some();
        let functions = is_enabled.then(|| debug_utils::Device::new(&raw.instance, &raw.device));
        Self { functions, shows_passes: false, is_pass_open: false }
    }

    /// Names a live object of this device.
    pub fn name_object(&self, object: impl vk::Handle, label: &str) {
        let Some(functions) = &self.functions else { return };
        let name = CString::new(label).unwrap_or_default();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: the extension is enabled, and the object is this device's. A label that fails is only missing.
        _ = unsafe { functions.set_debug_utils_object_name(&info) };
    }

    /// Starts a pass's label in a buffer that is recording, and ends the one before.
    pub fn open_pass(&mut self, commands: vk::CommandBuffer, label: &str) {
        self.close_pass(commands);
        let Some(functions) = self.functions.as_ref().filter(|_| self.shows_passes) else { return };
        let name = CString::new(label).unwrap_or_default();
        // SAFETY: the buffer is recording, and the extension is enabled.
        unsafe {
            functions.cmd_begin_debug_utils_label(commands, &vk::DebugUtilsLabelEXT::default().label_name(&name))
        };
        self.is_pass_open = true;
    }

    /// Ends the label that is open, if any. It must come before the frame ends.
    #[inline]
    pub fn close_pass(&mut self, commands: vk::CommandBuffer) {
        if let Some(functions) = self.functions.as_ref().filter(|_| self.is_pass_open) {
            // SAFETY: the buffer that opened the label is still recording.
            unsafe { functions.cmd_end_debug_utils_label(commands) };
            self.is_pass_open = false;
        }
    }
}
