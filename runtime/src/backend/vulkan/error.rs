//! Vulkan's results as our errors.

use ash::{prelude::VkResult, vk};

use crate::error::{Error, Result};

pub(super) trait Doing<T> {
    /// Turns a failure into an error that says that we could not do `what`, and why.
    fn doing(self, what: &str) -> Result<T>;
}

impl<T> Doing<T> for VkResult<T> {
    fn doing(self, what: &str) -> Result<T> {
        self.map_err(|result| failure(what, result))
    }
}

/// The error for a result that Vulkan gave as we tried to do `what`.
#[cold]
pub(super) fn failure(what: &str, result: vk::Result) -> Error {
    let message = |reason: &str| format!("could not {what}: {reason}");
    match result {
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Error::OutOfMemory(message("the device is out of memory")),
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => Error::OutOfMemory(message("the driver is out of memory")),
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost(message("the device was lost; make a new `Vulkan`")),
        vk::Result::ERROR_FORMAT_NOT_SUPPORTED
        | vk::Result::ERROR_FEATURE_NOT_PRESENT
        | vk::Result::ERROR_EXTENSION_NOT_PRESENT => {
            Error::Unsupported(message(&format!("the driver answers {result:?}")))
        }
        _ => Error::Driver(message(&format!("the driver refused, with {result:?}"))),
    }
}
