//! Vulkan 1.1, on ash.
//!
//! GLSL means here what it means on OpenGL. Our images keep their bottom row first, so that `gl_FragCoord`, `dFdy` and
//! `uv` need no change; only a target of the host's whose top row is first is drawn mirrored. Loose uniforms become a
//! block, which is copied to a ring for each frame.
//!
//! Commands run in the order in which they are recorded, so each image and buffer remembers its last use, and the barrier
//! to the next follows from that. Nothing is freed or overwritten before the last frame that used it has finished.
//!
//! # Safety
//!
//! The backend is reachable only through [`Gpu`], which passes only numbers that it gave out, and sizes within the
//! device's limits. A SAFETY comment that says "recording" means that the command buffer has begun and is ours to use.

mod bindings;
mod buffers;
mod capabilities;
mod compile;
mod derived;
mod descriptors;
mod device;
mod error;
mod formats;
mod headless;
mod image;
mod interop;
mod link;
mod memory;
mod mesh_buffer;
mod mesh_state;
mod passes;
mod pipelines;
mod program;
mod ring;
mod samplers;
mod targets;
mod textures;
mod timeline;
mod words;

use std::{
    any::Any,
    cell::Cell,
    ops::{Deref, DerefMut},
    rc::Rc,
};

use ash::vk;
use device::Device;
pub use headless::Options;
pub use interop::{HostImage, LentImage};
pub use mesh_buffer::MeshBuffer;
pub use mesh_state::{Blend, MeshState, StencilTest, VertexBuffer};

pub(crate) use words::Place;

use super::Access;
use crate::{
    error::{Error, Result},
    gpu::{Api, Context, Gpu, api},
};

/// A Vulkan device: your own, or one that this makes.
pub struct Vulkan {
    gpu: Gpu,
    functions: Rc<Functions>,
}

/// The device, and the command buffer that is being recorded.
pub(crate) struct Functions {
    device: ash::Device,
    buffer: Cell<vk::CommandBuffer>,
}

impl Functions {
    #[inline(always)]
    pub(crate) fn commands(&self) -> Commands<'_> {
        Commands { device: &self.device, buffer: self.buffer.get() }
    }
}

/// What a draw call of your own needs.
#[derive(Clone, Copy)]
pub struct Commands<'a> {
    /// The device.
    pub device: &'a ash::Device,
    /// The command buffer, inside the target's render pass, with the pipeline and all values bound.
    pub buffer: vk::CommandBuffer,
}

/// A device, and what it was made with.
#[derive(Clone)]
pub struct Raw {
    /// An instance of Vulkan 1.1 or later.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// The features that are enabled. What needs another is an error that names it.
    pub features: vk::PhysicalDeviceFeatures,
    /// Whether `shaderDrawParameters` is enabled, which your own `gl_InstanceID` needs.
    pub shader_draw_parameters: bool,
}

/// A queue that can draw and compute.
#[derive(Clone, Copy, Debug)]
pub struct Queue {
    /// The queue.
    pub raw: vk::Queue,
    /// The index of its family.
    pub family: u32,
}

/// Names what one [`Vulkan::record`] recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[must_use = "a frame's memory is reused only after `retire`"]
pub struct FrameId(u64);

impl Vulkan {
    /// Works on your device. Calls that record commands must then be inside [`record`](Self::record) or
    /// [`with_queue`](Self::with_queue).
    ///
    /// # Safety
    ///
    /// `raw` must be true, and the device must outlive this and every handle from [`Gpu::as_vulkan`]. The last of those
    /// may be dropped only once all recorded frames have finished. Indices in GLSL are clamped, but unless
    /// `robustBufferAccess` is enabled no shader may read an element of an empty array, and unless `robustImageAccess` is, none may
    /// fetch a texel outside its texture.
    pub unsafe fn from_raw(raw: Raw) -> Result<Self> {
        let functions = Rc::new(Functions { device: raw.device.clone(), buffer: Cell::default() });
        let shared = crate::gpu::context::Shared::new(Device::new(raw, functions.clone())?);
        Ok(Self { gpu: Gpu { shared, functions: api::Functions::Vulkan(functions.clone()) }, functions })
    }

    /// Runs `work`, whose commands go to your buffer. Nothing is submitted, and nothing waits.
    ///
    /// Afterwards the buffer is outside any render pass, and its pipelines, sets, push constants, viewport and scissor
    /// are not yours. If `work` returns an error, what came before it was recorded all the same.
    ///
    /// # Safety
    ///
    /// `buffer` must be a primary command buffer of this device that is recording, outside a render pass. `work` may add
    /// to it only the draws of a `bound`, a `bind` or a batch, and what follows a [`lend`](crate::gpu::TextureOf::lend), and may not call `record` or `with_queue`. Each buffer must
    /// be submitted once, and all to one queue that can draw and compute, in the order of the calls here, and
    /// before any call outside `record` that records commands.
    pub unsafe fn record<R>(&mut self, buffer: vk::CommandBuffer, work: impl FnOnce(&mut Self) -> R) -> (FrameId, R) {
        let frame = self.with_device(|device| {
            // If this fails, so does every call in `work`.
            _ = device.end_frame();
            device.timeline.begin_hosts(buffer);
            Ok(device.timeline.frame)
        });
        let _end = AtEnd(self.gpu.share(), |device| _ = device.end_frame());
        (FrameId(frame.unwrap_or(0)), work(self))
    }

    /// Says that a frame has finished, and so all before it. Their memory is reused, and what was dropped is freed.
    ///
    /// # Safety
    ///
    /// The frame must be this device's, and the GPU must have finished it, as its fence tells.
    pub unsafe fn retire(&mut self, frame: FrameId) {
        _ = self.with_device(|device| {
            device.timeline.retire(frame.0);
            Ok(())
        });
    }

    /// Runs `work` with command buffers of our own, submits them to your queue, and waits: for loading and reading back.
    ///
    /// # Safety
    ///
    /// All that was recorded must have been submitted to this queue, and nothing else may use the queue meanwhile.
    pub unsafe fn with_queue<R>(&mut self, queue: Queue, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let was_lent = self.with_device(|device| Ok(device.timeline.queue.replace(queue).is_some()))?;
        let _end = (!was_lent).then(|| {
            AtEnd(self.gpu.share(), |device| {
                _ = device.end_frame().and(device.timeline.finish());
                device.timeline.free_spare_pools();
                device.timeline.queue = None;
            })
        });
        let result = work(self);
        let finished = self.finish();
        result.and_then(|result| finished.map(|()| result))
    }

    /// Ends a frame of our own, and submits it. Up to three are in flight; the next waits for the oldest.
    ///
    /// Without this, commands are submitted when many have gathered, and before anything is read back.
    pub fn submit(&mut self) -> Result<()> {
        self.with_device(|device| match device.timeline.is_hosts() {
            true => Err(Error::Usage("inside `record`, the host submits".into())),
            false => device.end_frame(),
        })
    }

    /// Submits, and waits until the GPU has finished all frames of our own.
    pub fn finish(&mut self) -> Result<()> {
        self.submit()?;
        self.with_device(|device| device.timeline.finish())
    }

    /// Sets how your own meshes are drawn from now on. Each state that a shader meets costs one pipeline, which is kept.
    ///
    /// # Safety
    ///
    /// Its values must be valid in a pipeline of this device, with the features that are enabled, and each attribute's
    /// format must suit the type that the shader reads.
    pub unsafe fn set_mesh_state(&mut self, state: &MeshState) {
        _ = self.with_device(|device| {
            device.host_state = device.intern(state);
            Ok(())
        });
    }

    /// For your draws after [`Shader::bind`](crate::Shader::bind), until the next call. Outside a frame its buffer is null.
    pub fn commands(&self) -> Commands<'_> {
        self.functions.commands()
    }

    /// The device, for objects of your own. One that this made is destroyed with it, so destroy those first.
    pub fn raw(&self) -> Result<Raw> {
        Ok(Device::of(&mut *self.context()?)?.capabilities.raw.clone())
    }

    /// The queue of a device that this made, or the one that is lent by [`with_queue`](Self::with_queue).
    pub fn queue(&self) -> Option<Queue> {
        Device::of(&mut *self.context().ok()?).ok()?.timeline.queue
    }

    fn with_device<R>(&mut self, work: impl FnOnce(&mut Device) -> Result<R>) -> Result<R> {
        self.run(Access::Leave, |context| work(Device::of(context)?))
    }
}

/// Runs as it is dropped, so that a panic leaves no frame open.
struct AtEnd(Gpu, fn(&mut Device));

impl Drop for AtEnd {
    fn drop(&mut self) {
        Gpu::next_turn();
        _ = self.0.context().and_then(|mut context| Device::of(&mut context).map(self.1));
    }
}

impl Device {
    fn of(context: &mut Context) -> Result<&mut Self> {
        let backend: &mut dyn Any = &mut *context.backend;
        backend.downcast_mut().ok_or_else(|| Error::Usage("this context is not Vulkan".into()))
    }
}

impl Gpu {
    /// This context as a [`Vulkan`], if it is one.
    pub fn as_vulkan(&self) -> Option<Vulkan> {
        match &self.functions {
            api::Functions::Vulkan(functions) => Some(Vulkan { gpu: self.share(), functions: functions.clone() }),
            #[cfg(feature = "gl")]
            api::Functions::Gl(_) => None,
        }
    }
}

impl api::sealed::Sealed for Vulkan {}

impl Api for Vulkan {
    type Raw<'a> = Commands<'a>;
    const DEFERS: bool = true;

    #[inline(always)]
    fn gpu(&mut self) -> &mut Gpu {
        &mut self.gpu
    }

    #[inline(always)]
    fn raw_for_draw(&self) -> Commands<'_> {
        self.functions.commands()
    }
}

impl Deref for Vulkan {
    type Target = Gpu;

    #[inline(always)]
    fn deref(&self) -> &Gpu {
        &self.gpu
    }
}

impl DerefMut for Vulkan {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Gpu {
        &mut self.gpu
    }
}

impl std::fmt::Debug for Vulkan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Vulkan({})", self.name())
    }
}
