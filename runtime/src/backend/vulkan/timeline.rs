//! Frames: which command buffer is being recorded, and which the GPU has finished.
//!
//! A frame is one command buffer, the host's or ours. Frames are numbered, and finish in order.

use std::{collections::VecDeque, rc::Rc};

use ash::{prelude::VkResult, vk};
use gpu_allocator::vulkan::Allocator;

use super::{
    Functions, Queue, Raw,
    error::{Doing, failure},
    memory::Memory,
    ring::{Ring, Slice},
};
use crate::error::{Error, Result};

/// How many frames of our own the GPU may be behind.
const IN_FLIGHT: usize = 3;
/// A frame of our own ends by itself once it has this many barriers, or holds this many bytes that it alone needs.
const BARRIERS_A_FRAME: usize = 512;
const BYTES_A_FRAME: usize = 32 << 20;

pub(super) struct Timeline {
    pub functions: Rc<Functions>,
    pub memory: Memory,
    ring: Ring,
    /// The frame that is being recorded, or else the next.
    pub frame: u64,
    pub finished: u64,
    pub queue: Option<Queue>,
    recording: Recording,
    in_flight: VecDeque<(u64, Submission)>,
    spare: Vec<Submission>,
    barriers: usize,
    discarded_bytes: usize,
    pub bound: Bound,
    /// After a failed submission, the images are not in the layouts that we think.
    broken: Option<vk::Result>,
}

enum Recording {
    Nothing,
    Hosts,
    Ours(Submission),
}

#[derive(Default)]
struct Submission {
    pool: vk::CommandPool,
    buffer: vk::CommandBuffer,
    fence: vk::Fence,
}

/// What the command buffer is known to hold.
#[derive(Default)]
pub(super) struct Bound {
    /// The target whose render pass is open.
    pub pass: Option<usize>,
    pub pipeline: vk::Pipeline,
    pub viewport: Option<crate::backend::Viewport>,
    /// The program whose sets and push constants it holds.
    pub program: Option<usize>,
    /// All is ready for a draw of the host's, but for uniforms and push constants.
    pub is_steady: bool,
}

impl Timeline {
    pub fn new(raw: &Raw, functions: Rc<Functions>, alignment: usize) -> Result<Self> {
        let (memory, ring, recording) =
            (Memory::new(raw, functions.clone())?, Ring::new(alignment), Recording::Nothing);
        let (queue, in_flight, spare, barriers, discarded_bytes, bound, broken) = Default::default();
        let (frame, finished) = (1, 0);
        Ok(Self {
            functions,
            memory,
            ring,
            frame,
            finished,
            queue,
            recording,
            in_flight,
            spare,
            barriers,
            discarded_bytes,
            bound,
            broken,
        })
    }

    #[inline]
    pub fn device(&self) -> &ash::Device {
        &self.functions.device
    }

    pub fn check(&self) -> Result<()> {
        self.broken.map_or(Ok(()), |result| Err(failure("go on after a failed submission", result)))
    }

    /// The command buffer, begun now if it is to be ours.
    #[inline]
    pub fn commands(&mut self) -> Result<vk::CommandBuffer> {
        if matches!(self.recording, Recording::Nothing) {
            self.begin_ours()?;
        }
        Ok(self.functions.buffer.get())
    }

    /// [`commands`](Self::commands), outside any render pass.
    pub fn transfer_commands(&mut self) -> Result<vk::CommandBuffer> {
        self.end_pass();
        self.commands()
    }

    pub fn end_pass(&mut self) {
        self.bound.is_steady = false;
        if self.bound.pass.take().is_some() {
            // SAFETY: recording, inside that pass.
            unsafe { self.device().cmd_end_render_pass(self.functions.buffer.get()) };
        }
    }

    /// Records a barrier outside any render pass.
    pub fn barrier(
        &mut self,
        [before, after]: [vk::PipelineStageFlags; 2],
        buffers: &[vk::BufferMemoryBarrier],
        images: &[vk::ImageMemoryBarrier],
    ) -> Result<()> {
        let (commands, flags) = (self.transfer_commands()?, vk::DependencyFlags::empty());
        self.barriers += 1;
        // SAFETY: recording, and the callers pass live objects with the accesses of these stages.
        unsafe { self.device().cmd_pipeline_barrier(commands, before, after, flags, &[], buffers, images) };
        Ok(())
    }

    /// Copies bytes to where this frame can read them. The frame must have begun.
    #[inline]
    pub fn stage(&mut self, bytes: &[u8]) -> Result<Slice> {
        self.ring.push(&mut self.memory, self.frame, bytes)
    }

    /// The last frame that can have used anything.
    pub fn latest(&self) -> u64 {
        self.frame - u64::from(matches!(self.recording, Recording::Nothing))
    }

    /// Runs `destroy` once the GPU is done with all that was recorded so far. `bytes` is the memory that it frees.
    pub fn discard(&mut self, bytes: usize, destroy: impl FnOnce(&ash::Device, &mut Allocator) + 'static) {
        self.discarded_bytes += bytes;
        self.memory.after(self.latest(), destroy);
        self.memory.collect(self.finished);
    }

    pub fn begin_hosts(&mut self, buffer: vk::CommandBuffer) {
        self.recording = Recording::Hosts;
        self.functions.buffer.set(buffer);
    }

    pub fn is_hosts(&self) -> bool {
        matches!(self.recording, Recording::Hosts)
    }

    /// Ends the frame, if one has begun, and submits it if it is ours.
    pub fn end_frame(&mut self) -> Result<()> {
        self.end_pass();
        let submitted = match (std::mem::replace(&mut self.recording, Recording::Nothing), self.queue) {
            (Recording::Ours(submission), Some(queue)) => self.submit(submission, queue),
            (Recording::Nothing, _) => return self.check(),
            _ => Ok(()),
        };
        self.functions.buffer.set(vk::CommandBuffer::null());
        self.ring.close(self.frame);
        (self.ring.taken, self.barriers, self.discarded_bytes, self.bound) = Default::default();
        self.frame += 1;
        submitted.inspect_err(|&result| self.broken = Some(result)).doing("submit commands")
    }

    /// Keeps a program that never ends a frame from holding ever more memory.
    pub fn end_frame_if_long(&mut self) -> Result<()> {
        let is_long = self.barriers >= BARRIERS_A_FRAME || self.ring.taken + self.discarded_bytes >= BYTES_A_FRAME;
        if is_long && !self.is_hosts() { self.end_frame() } else { Ok(()) }
    }

    /// Submits, and waits for everything of ours.
    pub fn finish(&mut self) -> Result<()> {
        self.end_frame().and(self.wait_until_behind_by(0))
    }

    /// Fails unless [`finish`](Self::finish) would wait for what is recorded next.
    pub fn check_can_wait(&self) -> Result<()> {
        if self.is_hosts() || self.queue.is_none() {
            return Err(Error::Usage(
                "reading back waits for the GPU; do it outside `record`, inside `with_queue`".into(),
            ));
        }
        Ok(())
    }

    pub fn retire(&mut self, frame: u64) {
        self.finished = self.finished.max(frame);
        self.ring.recycle(&mut self.memory, self.finished);
        self.memory.collect(self.finished);
    }

    /// Frees the command pools that no frame uses. They belong to one family of queues.
    pub fn free_spare_pools(&mut self) {
        for Submission { pool, fence, .. } in std::mem::take(&mut self.spare) {
            // SAFETY: the GPU is done with them, and either may be null.
            unsafe {
                self.device().destroy_command_pool(pool, None);
                self.device().destroy_fence(fence, None);
            }
        }
    }

    fn submit(&mut self, submission: Submission, queue: Queue) -> VkResult<()> {
        let (device, buffers) = (self.device(), [submission.buffer]);
        // SAFETY: the buffer is recording, the fence is unsignalled, and the queue was lent to us.
        let result = unsafe {
            let submit = [vk::SubmitInfo::default().command_buffers(&buffers)];
            device
                .end_command_buffer(buffers[0])
                .and_then(|()| device.queue_submit(queue.raw, &submit, submission.fence))
        };
        if result.is_ok() {
            self.in_flight.push_back((self.frame, submission))
        } else {
            self.spare.push(submission)
        }
        result
    }

    fn wait_until_behind_by(&mut self, frames: usize) -> Result<()> {
        while let Some(&(frame, Submission { fence, .. })) = self.in_flight.front() {
            let timeout = if self.in_flight.len() > frames { u64::MAX } else { 0 };
            // SAFETY: the fence was submitted.
            match unsafe { self.device().wait_for_fences(&[fence], true, timeout) } {
                Err(vk::Result::TIMEOUT) => break,
                waited => waited.inspect_err(|&result| self.broken = Some(result)).doing("wait for the GPU")?,
            }
            self.spare.extend(self.in_flight.pop_front().map(|(_, submission)| submission));
            self.retire(frame);
        }
        Ok(())
    }

    #[cold]
    fn begin_ours(&mut self) -> Result<()> {
        let outside = || Error::Usage("this call records commands; make it inside `record` or `with_queue`".into());
        let queue = self.queue.ok_or_else(outside)?;
        self.check()?;
        self.wait_until_behind_by(IN_FLIGHT - 1)?;
        let mut submission = self.spare.pop().unwrap_or_default();
        if let Err(result) = submission.begin(self.device(), queue.family) {
            self.spare.push(submission);
            return Err(failure("begin a command buffer", result));
        }
        self.functions.buffer.set(submission.buffer);
        self.recording = Recording::Ours(submission);
        Ok(())
    }
}

impl Submission {
    /// Makes what is missing, and starts to record.
    fn begin(&mut self, device: &ash::Device, family: u32) -> VkResult<()> {
        // SAFETY: the GPU is done with all three.
        unsafe {
            if self.fence == vk::Fence::null() {
                self.fence = device.create_fence(&Default::default(), None)?;
            }
            if self.pool == vk::CommandPool::null() {
                self.pool = device
                    .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            }
            if self.buffer == vk::CommandBuffer::null() {
                let one = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
                self.buffer = device.allocate_command_buffers(&one)?[0];
            }
            device.reset_fences(&[self.fence])?;
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(self.buffer, &once)
        }
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // What was never submitted is dropped. The host's frames have finished, as `from_raw` demands.
        if let Recording::Ours(submission) = std::mem::replace(&mut self.recording, Recording::Nothing) {
            self.spare.push(submission);
        }
        _ = self.wait_until_behind_by(0);
        self.spare.extend(self.in_flight.drain(..).map(|(_, submission)| submission));
        self.free_spare_pools();
        self.ring.close(self.frame);
        self.ring.recycle(&mut self.memory, u64::MAX);
        self.ring.trim(&mut self.memory);
        self.memory.collect(u64::MAX);
    }
}
