//! The contract between what to do and how a graphics API does it, and its two implementations.
//!
//! A [`Backend`] makes, writes, reads and frees objects, links programs and runs passes. Everything that needs no API is
//! decided above it, once, in `gpu` and `shader`: which values to send, which programs are shared, whether a handle
//! belongs to this context, whether a size fits, and whether a texture's mipmaps are stale.
//!
//! # Who validates what
//!
//! The methods are safe to call, but they trust their caller. For every method, the caller has made sure that:
//!
//! - [`Backend::begin`] was called since the host's code last ran, unless the method says otherwise. `Gpu::run` does that.
//! - Each id was given out by this backend, and has not been freed. A [`Handle`](crate::resource::Handle) yields its id only
//!   to its own context, and is the only thing that frees it.
//!
//! A method lists what else the caller has checked after "Caller:", and what is left to it after "Backend:". Wherever a
//! wrong length would let a driver read or write past our memory, the backend asserts the length again.
//!
//! Any method that returns a `Result` may fail with `OutOfMemory` or `DeviceLost`. On Vulkan, one that records commands
//! also fails outside a frame.

mod buffers;
mod copy_threads;
mod direct_upload;
#[cfg(feature = "gl")]
#[allow(unsafe_code)]
pub(crate) mod gl;
mod host_draws;
mod interner;
mod limits;
mod meshes;
mod passes;
mod pending;
mod programs;
mod texels;
mod textures;
mod transfer;
mod turn;
#[cfg(feature = "vulkan")]
#[allow(unsafe_code)]
pub(crate) mod vulkan;

use std::any::Any;

pub(crate) use buffers::{BufferRange, Buffers};
pub(crate) use direct_upload::{ApiFunctions, DirectUpload};
pub(crate) use host_draws::{HostDraws, HostDrawsLast};
pub use limits::{Limits, StageLimits};
pub(crate) use meshes::{
    IndexType, IndirectCommands, MAX_STREAMS, MeshDescriptor, MeshDraw, Meshes, StreamLayout, VertexColumn,
    VertexLayout, VertexLayoutId,
};
pub(crate) use passes::{Framebuffer, Groups, Load, OutputMask, PassDescriptor, PassWork, Passes, RenderArea};
pub use passes::{Rows, Viewport};
pub(crate) use pending::{PendingResults, ticks_between};
pub(crate) use programs::{
    ActiveAttribute, ActiveBlock, ActiveUniform, BlockIndex, Linked, Log, NotLinked, ProgramDescriptor, Programs,
    SamplerElement, TextureBinding, UniformIndex, piece_length,
};
pub(crate) use textures::{ResizeFailure, Subresource, TargetDescriptor, TexelBox, TextureBox, TextureWrite, Textures};
pub(crate) use transfer::{Readable, SourceRows, TextureRead};
pub(crate) use turn::Turn;

pub(crate) use crate::resource::MAX_OUTPUTS;
use crate::{error::Result, resource::ResourceId};

/// One context or device of a graphics API.
pub(crate) trait Backend:
    Any + Textures + Buffers + Programs + Passes + Meshes + HostDraws + PendingResults
{
    fn limits(&self) -> &Limits;

    /// The device and its driver, for people to read.
    fn name(&self) -> &str;

    /// Readies the backend for our calls, after code of the host's may have run.
    ///
    /// Backend: makes a headless context current, and fails if the device is known to be lost.
    fn begin(&mut self, host_state: HostState) -> Result<()>;

    /// Ends the outermost scope: restores what was changed under [`HostState::Restore`], and forgets what was cached.
    fn end(&mut self);

    /// Frees an object once the GPU is done with it.
    ///
    /// Caller: never uses the id again, and frees a target before its textures.
    fn free(&mut self, resource: ResourceId);

    /// Frees the objects that are kept only to be used again.
    fn free_spares(&mut self);

    /// Lets go of every object, because the device has lost them. It needs no [`begin`](Self::begin).
    ///
    /// Caller: never uses any earlier id again.
    fn forget_everything(&mut self);
}

/// Whether a [`Backend::name`] is that of a driver which draws on the CPU.
pub(crate) fn is_software(name: &str) -> bool {
    ["llvmpipe", "softpipe", "SwiftShader", "Basic Render"].iter().any(|software| name.contains(software))
}

/// Whether a call restores the host's state afterwards, or leaves its own in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostState {
    /// Whatever the call changes is saved first, and [`Backend::end`] restores it.
    Restore,
    /// The host asked for the change in order to draw with it, so nothing is saved or restored.
    Overwrite,
}
