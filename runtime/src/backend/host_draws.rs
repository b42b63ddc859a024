//! The contract for the draws that the host issues itself, with a program and a target of ours.
//!
//! `Target::bind` calls [`set_host_area`](HostDraws::set_host_area). `Shader::bind` and `Shader::bound` then use their
//! program, call [`begin_host_draws`](HostDraws::begin_host_draws), send their values, and call
//! [`ready_for_host`](HostDraws::ready_for_host) before each draw. All of that runs under
//! [`HostState::Overwrite`](super::HostState::Overwrite).

use glam::UVec2;

use super::{Framebuffer, OutputMask, RenderArea};
use crate::{
    error::Result,
    resource::{Levels, ProgramId, TextureId},
};

pub(crate) trait HostDraws {
    /// Sends the host's draws to this area from now on.
    ///
    /// Caller: has marked the target's textures as exposed. Backend: refuses the window where there is none.
    fn set_host_area(&mut self, area: RenderArea) -> Result<()>;

    /// Makes the host's draws fill a framebuffer that now has this size, if that is where they go.
    fn follow_resize(&mut self, framebuffer: Framebuffer, size: UVec2);

    /// Whether the host's draws now go to any of these levels of a texture.
    fn host_draws_to(&mut self, texture: TextureId, levels: Levels) -> bool;

    /// The [`RenderArea::flip_height`] of where the host's draws now go.
    fn host_flip_height(&mut self) -> Option<u32>;

    /// A count that grows whenever the host may have written to a texture. It is `None` if the backend cannot tell.
    fn host_writes(&self, texture: TextureId) -> Option<u64>;

    /// Keeps the host's next draws to the outputs that the program writes.
    ///
    /// Caller: the program is in use, and is no compute program. Backend: fails if the host's target has been freed.
    fn begin_host_draws(&mut self, written: OutputMask, until: HostDrawsLast) -> Result<()>;

    /// Does whatever was put off until the draw. Inside `bound`, no `begin` comes before it.
    ///
    /// Caller: all of the program's samplers and blocks are bound.
    /// Backend: fails if the host has no target, the mesh state lacks an attribute, or `gl_InstanceID` might not count from 0.
    fn ready_for_host(&mut self) -> Result<()>;

    /// Undoes [`begin_host_draws`](Self::begin_host_draws) after the last draw of a `bound`. No `begin` comes before it.
    fn end_host_draws(&mut self);

    /// The name of an attribute of the program that the host's last draw advanced within this many instances.
    fn instanced_attribute(&mut self, program: ProgramId, instances: usize) -> Option<String>;
}

/// For how long the host draws with a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostDrawsLast {
    /// Until [`HostDraws::end_host_draws`], as in `bound`.
    UntilEnded,
    /// For an unknown time, in which the host may still change its target, as after `bind`.
    Indefinitely,
}
