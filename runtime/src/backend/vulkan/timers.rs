//! Timers. Each is a query pool of two timestamps.

use std::time::Duration;

use ash::vk;

use super::{capabilities::Capabilities, error::Doing, timeline::Timeline};
use crate::{
    backend::ticks_between,
    error::{Error, Result},
};

/// A timestamp is written once all earlier commands have left this stage, so a span holds no work from before it.
const STAGE: vk::PipelineStageFlags = vk::PipelineStageFlags::BOTTOM_OF_PIPE;

pub(super) struct Timers {
    /// How many bits of a timestamp count. It is 0 if there are no timestamps.
    bits: u32,
    nanoseconds_per_tick: f64,
    /// The pools of timers that were freed. One may still be in use, since its next reset waits for that on the GPU.
    spare: Vec<vk::QueryPool>,
}

impl Timers {
    pub fn new(capabilities: &Capabilities) -> Self {
        let raw = &capabilities.raw;
        // SAFETY: the device is the instance's.
        let families = unsafe { raw.instance.get_physical_device_queue_family_properties(raw.physical_device) };
        // The host does not say which family its command buffers have, only that it can draw and compute.
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let usable = families.iter().filter(|family| family.queue_flags.contains(needed));
        Self {
            bits: usable.map(|family| family.timestamp_valid_bits.min(64)).min().unwrap_or(0),
            nanoseconds_per_tick: capabilities.device.timestamp_period.into(),
            spare: Vec::new(),
        }
    }

    pub fn check(&self, capabilities: &Capabilities) -> Result<()> {
        if self.bits == 0 {
            let name = &capabilities.name;
            return Err(Error::Unsupported(format!(
                "timers need a queue with `timestampValidBits`, and {name} has none"
            )));
        }
        Ok(())
    }

    pub fn start(&mut self, timeline: &mut Timeline) -> Result<vk::QueryPool> {
        let commands = timeline.transfer_commands()?;
        let device = timeline.device();
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the buffer is recording, outside a pass, on a queue with timestamps. The pool is reset before it is written.
        unsafe {
            let pool = match self.spare.pop() {
                Some(spare) => spare,
                None => device.create_query_pool(&info, None).doing("start a timer")?,
            };
            device.cmd_reset_query_pool(commands, pool, 0, 2);
            device.cmd_write_timestamp(commands, STAGE, pool, 0);
            Ok(pool)
        }
    }

    pub fn stop(&self, timeline: &mut Timeline, pool: vk::QueryPool) -> Result<()> {
        // A GPU that draws in tiles does a render pass's work only as the pass ends.
        let commands = timeline.transfer_commands()?;
        // SAFETY: the buffer is recording, and this query has not been written since `start` reset it.
        unsafe { timeline.device().cmd_write_timestamp(commands, STAGE, pool, 1) };
        Ok(())
    }

    /// The frames that wrote both timestamps must have finished.
    pub fn elapsed(&self, device: &ash::Device, pool: vk::QueryPool) -> Result<Duration> {
        let mut timestamps = [0u64; 2];
        // SAFETY: the pool has two queries, which were reset and written.
        unsafe { device.get_query_pool_results(pool, 0, &mut timestamps, vk::QueryResultFlags::TYPE_64) }
            .doing("read a timer")?;
        let [start, stop] = timestamps;
        let ticks = ticks_between(start, stop, self.bits);
        Ok(Duration::from_nanos((ticks as f64 * self.nanoseconds_per_tick) as u64))
    }

    pub fn give_back(&mut self, pool: vk::QueryPool) {
        self.spare.push(pool);
    }

    pub fn free_spares(&mut self, timeline: &mut Timeline) {
        for pool in self.spare.drain(..) {
            // SAFETY: the GPU is done with it.
            timeline.discard(0, move |device, _| unsafe { device.destroy_query_pool(pool, None) });
        }
    }
}
