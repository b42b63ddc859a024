//! Frames: which command buffer is being recorded, and which ones the GPU has finished.
//!
//! A frame is one command buffer, the host's or ours. Frames are numbered from 1, and finish in order. We learn that one
//! of ours has finished from its fence, and that one of the host's has from `Vulkan::retire`.

use std::{collections::VecDeque, rc::Rc};

use ash::{prelude::VkResult, vk};
use gpu_allocator::{MemoryLocation, vulkan::Allocator};

use super::{
    Functions, Queue, Raw,
    draw_state::DynamicState,
    error::{Doing, failure},
    labels::Labels,
    memory::{Buffer, Memory},
    meshes::BoundMesh,
    ring::{Ring, Slice},
    spare_buffers::SpareBuffers,
    usage::Use,
};
use crate::{
    error::{Error, Result},
    resource::{ProgramId, TargetId},
};

/// How many frames of our own the GPU may be behind.
const MOST_FRAMES_IN_FLIGHT: usize = 3;
/// A frame of our own ends by itself once it has this many barriers.
const BARRIERS_A_FRAME: usize = 512;
/// It also ends once it holds this many bytes that it alone needs.
const BYTES_A_FRAME: usize = 32 << 20;

pub(super) struct Timeline {
    pub memory: Memory,
    pub bound: Bound,
    pub labels: Labels,
    /// The stages that a barrier may not name, because their features are not enabled.
    missing_stages: vk::PipelineStageFlags,
    functions: Rc<Functions>,
    ring: Ring,
    /// The buffers that reads have finished with.
    read_buffers: SpareBuffers,
    /// The frame that is being recorded, or else the next.
    frame: u64,
    last_finished: u64,
    /// Where frames of our own go. Without a queue, there can be none.
    queue: Option<Queue>,
    recording: Recording,
    /// Our frames that were submitted and are not known to have finished, oldest first.
    in_flight: VecDeque<FrameInFlight>,
    spare: Vec<Submission>,
    /// How many barriers the present frame has.
    barriers: usize,
    /// The memory that will be freed once the present frame has finished.
    discarded_bytes: usize,
    /// Why a submission failed, if one has. After that the images are not in the layouts that we think.
    failed_submission: Option<vk::Result>,
}

enum Recording {
    Nothing,
    HostFrame,
    OwnFrame(Submission),
}

/// The objects that one frame of our own needs. Each is null until it is first needed.
#[derive(Default)]
struct Submission {
    pool: vk::CommandPool,
    buffer: vk::CommandBuffer,
    fence: vk::Fence,
}

struct FrameInFlight {
    frame: u64,
    submission: Submission,
}

/// The state that the command buffer is known to have, and that need not be recorded again.
#[derive(Default)]
pub(super) struct Bound {
    /// The target whose render pass is open.
    pub pass: Option<TargetId>,
    pub pipeline: vk::Pipeline,
    pub dynamic: Option<DynamicState>,
    pub mesh: Option<BoundMesh>,
    /// The program whose descriptor sets and push constants are bound.
    pub program: Option<ProgramId>,
    /// All is bound for another draw like the last, except uniforms and push constants that have changed.
    pub is_ready_for_host: bool,
}

impl Bound {
    /// The host may bind anything, but may not end our render pass.
    pub fn forget_all_but_the_pass(&mut self) {
        *self = Self { pass: self.pass, ..Self::default() };
    }

    pub fn forget_program(&mut self) {
        self.program = None;
        self.pipeline = vk::Pipeline::null();
        self.is_ready_for_host = false;
    }
}

impl Timeline {
    /// A timeline at its first frame, with nothing in flight.
    ///
    /// `alignment` is that of a uniform block's offset.
    pub fn new(raw: &Raw, functions: Rc<Functions>, alignment: usize) -> Result<Self> {
        Ok(Self {
            memory: Memory::new(raw, functions.clone())?,
            bound: Bound::default(),
            labels: Labels::new(raw),
            missing_stages: Use::stages_missing_from(&raw.features),
            functions,
            ring: Ring::new(alignment),
            read_buffers: SpareBuffers::default(),
            frame: 1,
            last_finished: 0,
            queue: None,
            recording: Recording::Nothing,
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            barriers: 0,
            discarded_bytes: 0,
            failed_submission: None,
        })
    }

    #[inline]
    pub fn functions(&self) -> &Rc<Functions> {
        &self.functions
    }

    #[inline]
    pub fn device(&self) -> &ash::Device {
        &self.functions.device
    }

    /// The frame that is being recorded, or else the next.
    #[inline]
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The last frame that can have used anything.
    pub fn last_begun_frame(&self) -> u64 {
        if let Recording::Nothing = self.recording { self.frame - 1 } else { self.frame }
    }

    pub fn last_finished_frame(&self) -> u64 {
        self.last_finished
    }

    pub fn is_host_frame(&self) -> bool {
        matches!(self.recording, Recording::HostFrame)
    }

    pub fn queue(&self) -> Option<Queue> {
        self.queue
    }

    pub fn lend_queue(&mut self, queue: Queue) {
        self.queue = Some(queue);
    }

    /// Waits for our frames, and lets go of the queue and of the command pools, which belong to its family.
    pub fn return_queue(&mut self) {
        _ = self.finish();
        self.free_spare_pools();
        self.queue = None;
    }

    pub fn check_not_broken(&self) -> Result<()> {
        self.failed_submission.map_or(Ok(()), |result| Err(failure("go on after a failed submission", result)))
    }

    /// The command buffer. Between frames, one of our own is begun.
    #[inline]
    pub fn commands(&mut self) -> Result<vk::CommandBuffer> {
        if let Recording::Nothing = self.recording {
            self.begin_own_frame()?;
        }
        Ok(self.current_commands())
    }

    /// The command buffer of a frame that is known to have begun.
    #[inline]
    pub fn current_commands(&self) -> vk::CommandBuffer {
        self.functions.buffer.get()
    }

    /// [`commands`](Self::commands), outside any render pass.
    pub fn transfer_commands(&mut self) -> Result<vk::CommandBuffer> {
        self.end_pass();
        self.commands()
    }

    /// Starts the label of a pass or a dispatch, and so a frame.
    pub fn open_label(&mut self, label: &str) -> Result<()> {
        let commands = self.commands()?;
        self.labels.open_pass(commands, label);
        Ok(())
    }

    #[inline]
    pub fn close_label(&mut self) {
        self.labels.close_pass(self.functions.buffer.get());
    }

    pub fn end_pass(&mut self) {
        self.bound.is_ready_for_host = false;
        if self.bound.pass.is_some() {
            self.bound.pass = None;
            // SAFETY: the buffer is recording, inside that pass.
            unsafe { self.device().cmd_end_render_pass(self.current_commands()) };
        }
    }

    /// Ends any render pass, and records a barrier between two uses of these buffers and images.
    pub fn barrier(
        &mut self,
        last: Use,
        next: Use,
        buffers: &[vk::BufferMemoryBarrier],
        images: &[vk::ImageMemoryBarrier],
    ) -> Result<()> {
        let commands = self.transfer_commands()?;
        let flags = vk::DependencyFlags::empty();
        self.barriers += 1;
        let [before, after] = [last, next].map(|used| used.stages & !self.missing_stages);
        // SAFETY: the buffer is recording, and the callers pass live objects with the accesses of these stages.
        unsafe { self.device().cmd_pipeline_barrier(commands, before, after, flags, &[], buffers, images) };
        Ok(())
    }

    /// Copies bytes to the ring, where the present frame can read them. The frame must have begun.
    #[inline]
    pub fn stage(&mut self, bytes: &[u8]) -> Result<Slice> {
        self.ring.push(&mut self.memory, self.frame, bytes)
    }

    /// [`stage`](Self::stage), if the bytes can go to the same buffer as an earlier slice of this frame. It returns their offset.
    #[inline(always)]
    pub fn stage_beside(&mut self, earlier: Slice, bytes: &[u8]) -> Option<u32> {
        self.ring.push_beside(earlier, bytes)
    }

    /// [`stage`](Self::stage), for bytes that `fill` writes in place. It should not read them, since the memory is not cached.
    pub fn stage_with(&mut self, length: usize, fill: impl FnOnce(&mut [u8])) -> Result<Slice> {
        self.ring.push_with(&mut self.memory, self.frame, length, fill)
    }

    /// A buffer of at least this size, for the GPU to copy to. The CPU caches its memory, wherever the device has such.
    pub fn take_read_buffer(&mut self, size: usize) -> Result<Buffer> {
        match self.read_buffers.take(&mut self.memory, size) {
            Some(spare) => Ok(spare),
            None => self.memory.buffer(size, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu),
        }
    }

    /// Takes such a buffer back. It is used again once `frame`, the last that wrote to it, has finished.
    pub fn return_read_buffer(&mut self, buffer: Buffer, frame: u64) {
        self.read_buffers.keep(buffer, frame.max(self.last_finished));
    }

    /// Frees the staging memory that no frame is using.
    pub fn free_spare_buffers(&mut self) {
        self.ring.free_spare_chunks(&mut self.memory);
        self.read_buffers.free(&mut self.memory);
    }

    /// Runs `destroy` once the GPU is done with all that was recorded so far. `bytes` is the memory that it frees.
    pub fn discard(&mut self, bytes: usize, destroy: impl FnOnce(&ash::Device, &mut Allocator) + 'static) {
        self.discarded_bytes += bytes;
        self.memory.destroy_after(self.last_begun_frame(), destroy);
        self.memory.collect_garbage(self.last_finished);
    }

    pub fn begin_host_frame(&mut self, buffer: vk::CommandBuffer) {
        self.recording = Recording::HostFrame;
        self.functions.buffer.set(buffer);
    }

    /// Ends the frame, if one has begun, and submits it if it is ours.
    pub fn end_frame(&mut self) -> Result<()> {
        self.end_pass();
        self.close_label();
        let recording = std::mem::replace(&mut self.recording, Recording::Nothing);
        let submitted = match (recording, self.queue) {
            (Recording::Nothing, _) => return self.check_not_broken(),
            (Recording::OwnFrame(submission), Some(queue)) => self.submit(submission, queue),
            _ => Ok(()),
        };
        self.functions.buffer.set(vk::CommandBuffer::null());
        self.ring.end_frame(self.frame);
        self.barriers = 0;
        self.discarded_bytes = 0;
        self.bound = Bound::default();
        self.frame += 1;
        if let Err(result) = submitted {
            self.failed_submission = Some(result);
        }
        submitted.doing("submit commands")
    }

    /// Keeps a program that never ends a frame from holding ever more memory.
    pub fn end_frame_if_long(&mut self) -> Result<()> {
        let bytes = self.ring.bytes_of_frame() + self.discarded_bytes;
        let is_long = self.barriers >= BARRIERS_A_FRAME || bytes >= BYTES_A_FRAME;
        if is_long && !self.is_host_frame() { self.end_frame() } else { Ok(()) }
    }

    /// Submits, and waits for all frames of our own.
    pub fn finish(&mut self) -> Result<()> {
        let ended = self.end_frame();
        let waited = self.retire_own_frames(0);
        ended.and(waited)
    }

    /// Whether [`finish`](Self::finish) would wait for what is recorded next.
    pub fn can_wait(&self) -> bool {
        !self.is_host_frame() && self.queue.is_some()
    }

    /// Fails unless a read [can wait](Self::can_wait).
    pub fn check_can_wait(&self) -> Result<()> {
        if !self.can_wait() {
            let fault =
                "reading back waits for the GPU; do it outside `record`, inside `with_queue`, or use `read_later`";
            return Err(Error::Usage(fault.into()));
        }
        Ok(())
    }

    /// Whether a frame that has begun has finished. It never waits.
    ///
    /// A frame of our own that is still being recorded is submitted, unless the next would then have to wait for its turn.
    /// In that case the GPU has work enough until this is asked again.
    pub fn poll(&mut self, frame: u64) -> Result<bool> {
        self.retire_own_frames(usize::MAX)?;
        if frame == self.frame && !self.is_host_frame() && self.in_flight.len() + 1 < MOST_FRAMES_IN_FLIGHT {
            self.end_frame()?;
        }
        Ok(frame <= self.last_finished)
    }

    /// Waits until a frame that has begun has finished.
    pub fn wait_for_frame(&mut self, frame: u64) -> Result<()> {
        if frame <= self.last_finished {
            return Ok(());
        }
        if !self.can_wait() {
            return Err(Error::Usage("this waits for the GPU; do it outside `record`, inside `with_queue`, or `poll` until the frame is retired".into()));
        }
        match self.in_flight.iter().position(|own| own.frame >= frame) {
            Some(index) => self.retire_own_frames(self.in_flight.len() - 1 - index),
            None => {
                // We do not have the fence of a host's frame. One of ours that follows it on the queue finishes later.
                self.commands()?;
                self.finish()
            }
        }
    }

    /// Notes that a frame and all before it have finished, and frees what only they used.
    pub fn retire(&mut self, frame: u64) {
        self.last_finished = self.last_finished.max(frame);
        self.ring.recycle(&mut self.memory, self.last_finished);
        self.read_buffers.retire(&mut self.memory, self.last_finished);
        self.memory.collect_garbage(self.last_finished);
    }

    fn free_spare_pools(&mut self) {
        for Submission { pool, fence, .. } in std::mem::take(&mut self.spare) {
            // SAFETY: the GPU is done with them, and Vulkan allows either to be null.
            unsafe {
                self.device().destroy_command_pool(pool, None);
                self.device().destroy_fence(fence, None);
            }
        }
    }

    fn submit(&mut self, submission: Submission, queue: Queue) -> VkResult<()> {
        let device = self.device();
        let buffers = [submission.buffer];
        let info = [vk::SubmitInfo::default().command_buffers(&buffers)];
        // SAFETY: the buffer is recording, the fence is unsignalled, and the queue was lent to us.
        let result = unsafe {
            device
                .end_command_buffer(submission.buffer)
                .and_then(|()| device.queue_submit(queue.raw, &info, submission.fence))
        };
        match result {
            Ok(()) => self.in_flight.push_back(FrameInFlight { frame: self.frame, submission }),
            Err(_) => self.spare.push(submission),
        }
        result
    }

    /// Retires the frames of our own that have finished, and waits until at most `most_left` are in flight.
    fn retire_own_frames(&mut self, most_left: usize) -> Result<()> {
        while let Some(oldest) = self.in_flight.front() {
            let timeout = if self.in_flight.len() > most_left { u64::MAX } else { 0 };
            // SAFETY: the fence was submitted.
            match unsafe { self.device().wait_for_fences(&[oldest.submission.fence], true, timeout) } {
                Ok(()) => {}
                Err(vk::Result::TIMEOUT) => break,
                Err(result) => {
                    self.failed_submission = Some(result);
                    return Err(failure("wait for the GPU", result));
                }
            }
            if let Some(FrameInFlight { frame, submission }) = self.in_flight.pop_front() {
                self.spare.push(submission);
                self.retire(frame);
            }
        }
        Ok(())
    }

    #[cold]
    fn begin_own_frame(&mut self) -> Result<()> {
        let Some(queue) = self.queue else {
            return Err(Error::Usage("this call records commands; make it inside `record` or `with_queue`".into()));
        };
        self.check_not_broken()?;
        self.retire_own_frames(MOST_FRAMES_IN_FLIGHT - 1)?;
        let mut submission = self.spare.pop().unwrap_or_default();
        if let Err(result) = submission.begin(self.device(), queue.family) {
            self.spare.push(submission);
            return Err(failure("begin a command buffer", result));
        }
        self.functions.buffer.set(submission.buffer);
        self.recording = Recording::OwnFrame(submission);
        Ok(())
    }
}

impl Submission {
    /// Makes the objects that are missing, and starts to record.
    fn begin(&mut self, device: &ash::Device, family: u32) -> VkResult<()> {
        // SAFETY: the GPU is done with all three objects.
        unsafe {
            if self.fence == vk::Fence::null() {
                self.fence = device.create_fence(&vk::FenceCreateInfo::default(), None)?;
            }
            if self.pool == vk::CommandPool::null() {
                let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
                self.pool = device.create_command_pool(&info, None)?;
            }
            if self.buffer == vk::CommandBuffer::null() {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
                self.buffer = device.allocate_command_buffers(&info)?[0];
            }
            device.reset_fences(&[self.fence])?;
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(self.buffer, &info)
        }
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // What was never submitted is dropped. The host's frames have finished, as `from_raw` demands.
        let recording = std::mem::replace(&mut self.recording, Recording::Nothing);
        if let Recording::OwnFrame(submission) = recording {
            self.spare.push(submission);
        }
        _ = self.retire_own_frames(0);
        self.spare.extend(self.in_flight.drain(..).map(|own| own.submission));
        self.free_spare_pools();
        self.ring.end_frame(self.frame);
        self.retire(u64::MAX);
        self.free_spare_buffers();
    }
}
