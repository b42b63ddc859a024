//! Vulkan's results as our errors.

use ash::{prelude::VkResult, vk};

use crate::error::{Error, Result};

pub(super) trait Doing<T> {
    /// An error that says what could not be done, and why.
    fn doing(self, what: &str) -> Result<T>;
}

impl<T> Doing<T> for VkResult<T> {
    fn doing(self, what: &str) -> Result<T> {
        self.map_err(|result| failure(what, result))
    }
}

#[cold]
pub(super) fn failure(what: &str, result: vk::Result) -> Error {
    let reason = match result {
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "the device is out of memory".into(),
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => "the driver is out of memory".into(),
        vk::Result::ERROR_DEVICE_LOST => "the device was lost; make a new `Vulkan`".into(),
        other => format!("the driver refused, with {other:?}"),
    };
    Error::Driver(format!("could not {what}: {reason}"))
}
