//! The driver's cache of compiled pipelines, and the bytes in which a user stores it.
//!
//! Drivers are known to crash on cache data that is damaged, and some take another device's. So the stored bytes start with a
//! hash of the data and of what made it, and the driver sees only data whose hash is right.

use ash::vk;
use xxhash_rust::xxh3::Xxh3;

use super::{Raw, error::Doing, timeline::Timeline};
use crate::error::Result;

type Hash = [u8; 16];

pub(super) struct PipelineCache(vk::PipelineCache);

impl PipelineCache {
    pub fn new(raw: &Raw) -> Result<Self> {
        // SAFETY: there is no data.
        unsafe { create(raw, &[]) }.map(Self)
    }

    pub fn raw(&self) -> vk::PipelineCache {
        self.0
    }

    pub fn to_bytes(&self, raw: &Raw) -> Result<Vec<u8>> {
        // SAFETY: the cache is this device's.
        let data = unsafe { raw.device.get_pipeline_cache_data(self.0) }.doing("get the pipeline cache")?;
        Ok([&hash(raw, &data)[..], &data].concat())
    }

    /// Adds the pipelines of stored bytes, and returns whether they were whole and were this device's.
    ///
    /// # Safety
    ///
    /// If the hash in the bytes is right, they must have come from [`to_bytes`](Self::to_bytes).
    pub unsafe fn add(&mut self, raw: &Raw, bytes: &[u8]) -> Result<bool> {
        let Some((_, data)) = bytes.split_first_chunk().filter(|&(&stored, data)| stored == hash(raw, data)) else {
            return Ok(false);
        };
        // A driver may read its data as larger types, and the user's bytes can lie anywhere.
        let aligned: Vec<u128> = bytemuck::pod_collect_to_vec(data);
        // SAFETY: this driver made the data. Only this thread uses the two caches, and no pipeline needs the stored one.
        unsafe {
            let stored = create(raw, &bytemuck::cast_slice(&aligned)[..data.len()])?;
            let merged = raw.device.merge_pipeline_caches(self.0, &[stored]);
            raw.device.destroy_pipeline_cache(stored, None);
            merged.doing("load the pipeline cache")?;
        }
        Ok(true)
    }

    pub fn free(&mut self, timeline: &Timeline) {
        // SAFETY: no command uses a cache, and Vulkan allows it to be null.
        unsafe { timeline.device().destroy_pipeline_cache(std::mem::take(&mut self.0), None) };
    }
}

/// # Safety
///
/// The data must be empty, or have come from this driver.
unsafe fn create(raw: &Raw, data: &[u8]) -> Result<vk::PipelineCache> {
    let info = vk::PipelineCacheCreateInfo::default();
    // Some drivers fail if they are given an address with no bytes.
    let info = if data.is_empty() { info } else { info.initial_data(data) };
    // SAFETY: the caller makes the same promise.
    unsafe { raw.device.create_pipeline_cache(&info, None) }.doing("make a pipeline cache")
}

/// A hash of a driver's data, and of all that decides whether a driver can use it.
fn hash(raw: &Raw, data: &[u8]) -> Hash {
    // SAFETY: the device is the instance's.
    let device = unsafe { raw.instance.get_physical_device_properties(raw.physical_device) };
    let mut hasher = Xxh3::new();
    // Not every driver changes its UUID with its version, or between its builds for 32 and 64 bits.
    for number in [device.vendor_id, device.device_id, device.driver_version, usize::BITS] {
        hasher.update(&number.to_ne_bytes());
    }
    hasher.update(&device.pipeline_cache_uuid);
    hasher.update(data);
    hasher.digest128().to_le_bytes()
}
