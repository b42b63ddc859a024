//! The host's own draws: where they go, and the state that we change so that they mean what they do on Vulkan.

use glam::UVec2;
use glow::{DRAW_FRAMEBUFFER, HasContext, READ_FRAMEBUFFER};

use super::{device::Device, framebuffers::DrawBuffers, passes::rectangle, state_item::StateItem};
use crate::{
    backend::{Backend, Framebuffer, HostDraws, HostDrawsLast, HostState, OutputMask, RenderArea},
    error::{Error, Result},
    resource::{Levels, ProgramId, TargetId, TextureId},
};

#[derive(Default)]
pub(super) struct HostDrawState {
    /// The area that the host was last given. It may have bound another framebuffer since.
    area: Option<RenderArea>,
    masked: Option<MaskedOutputs>,
    /// Whether we turned the front face from counter-clockwise to clockwise.
    has_reversed_winding: bool,
    /// A framebuffer without attachments. It takes the place of a bound target that is freed, where GL would bind the
    /// window, and so tells a host that has bound nothing since from one that has bound the window.
    placeholder: Option<glow::Framebuffer>,
    may_have_placeholder_bound: bool,
}

/// A target whose draw buffers we have changed, to leave out the outputs that the program in use does not write.
struct MaskedOutputs {
    target: TargetId,
    before: DrawBuffers,
    after: DrawBuffers,
}

impl HostDraws for Device {
    fn set_host_area(&mut self, area: RenderArea) -> Result<()> {
        self.undo_changes_for_host();
        self.bind_for_drawing(area)?;
        self.state.set(StateItem::Framebuffer(READ_FRAMEBUFFER, self.raw_framebuffer(area.framebuffer)?));
        self.state.set(StateItem::Viewport(rectangle(area.viewport())));
        self.host.area = Some(area);
        self.host.may_have_placeholder_bound = false;
        self.share_with_host(area.framebuffer);
        Ok(())
    }

    fn follow_resize(&mut self, framebuffer: Framebuffer, size: UVec2) {
        let Some(old) = self.host.area.filter(|area| area.framebuffer == framebuffer) else { return };
        let new = RenderArea { size, ..old };
        self.host.area = Some(new);
        // A viewport that the host has set since is the host's to keep up to date.
        if self.is_host_area_still_bound() && self.state.driver_holds(StateItem::Viewport(rectangle(old.viewport()))) {
            self.state.set(StateItem::Viewport(rectangle(new.viewport())));
        }
    }

    fn host_draws_to(&mut self, texture: TextureId, levels: Levels) -> bool {
        let views = self.host.area.map_or(&[][..], |area| self.views_of(area.framebuffer));
        views.iter().any(|view| view.lies_in(texture, levels)) && self.is_host_area_still_bound()
    }

    fn host_flip_height(&mut self) -> Option<u32> {
        self.host.area?.flip_height().filter(|_| self.is_host_area_still_bound())
    }

    fn host_writes(&self, _: TextureId) -> Option<u64> {
        // The host's GL calls do not pass through us.
        None
    }

    fn begin_host_draws(&mut self, written: OutputMask, until: HostDrawsLast) -> Result<()> {
        self.undo_changes_for_host();
        if until == HostDrawsLast::UntilEnded {
            self.check_target_is_alive()?;
            // The front face is the whole context's, so it is changed only where it can be restored.
            if self.host_flip_height().is_some() && self.state.driver_holds(StateItem::FrontFace(glow::CCW)) {
                self.state.force(StateItem::FrontFace(glow::CW));
                self.host.has_reversed_winding = true;
            }
        }
        self.mask_outputs(written);
        Ok(())
    }

    fn ready_for_host(&mut self) -> Result<()> {
        // Every upload and binding has taken effect already.
        Ok(())
    }

    fn end_host_draws(&mut self) {
        let has_changes = self.host.masked.is_some() || self.host.has_reversed_winding;
        if has_changes && self.begin(HostState::Overwrite).is_ok() {
            self.undo_changes_for_host();
        }
    }

    fn instanced_attribute(&mut self, program: ProgramId, instances: usize) -> Option<String> {
        let program = self.programs[program].raw;
        // A core profile raises an error for a query of an attribute while no vertex array is bound.
        let is_core = !self.capabilities.dialect.es && !self.capabilities.compatibility;
        if is_core && self.state.driver_holds(StateItem::VertexArray(None)) {
            return None;
        }
        let gl = &*self.gl;
        let parameter = |location, name| {
            // On the web glow passes on no `bool`, so there every array counts as enabled.
            let mut value = [1.0];
            // SAFETY: the context is current, and both parameters that are asked for are one number.
            unsafe { gl.get_vertex_attrib_parameter_f32_slice(location, name, &mut value) };
            value[0] as usize
        };
        let advances = |location| {
            (1..instances).contains(&parameter(location, glow::VERTEX_ATTRIB_ARRAY_DIVISOR))
                && parameter(location, glow::VERTEX_ATTRIB_ARRAY_ENABLED) != 0
        };
        // SAFETY: the context is current, and the program is linked.
        unsafe {
            (0..gl.get_active_attributes(program))
                .filter_map(|index| Some(gl.get_active_attribute(program, index)?.name))
                .find(|name| !name.starts_with("gl_") && gl.get_attrib_location(program, name).is_some_and(advances))
        }
    }
}

impl Device {
    /// Takes a target that is about to be freed away from the host's draws.
    pub fn withdraw_from_host(&mut self, target: TargetId) {
        self.host.masked.take_if(|masked| masked.target == target);
        if self.host_target() != Some(target) {
            return;
        }
        // A borrowed framebuffer outlives its target, and stays bound.
        if !self.targets[target].is_borrowed() && self.is_host_area_still_bound() {
            if self.host.placeholder.is_none() {
                self.host.placeholder = self.new_framebuffer_object().ok();
            }
            self.state.set_permanently(StateItem::Framebuffer(DRAW_FRAMEBUFFER, self.host.placeholder));
            self.host.may_have_placeholder_bound = self.host.placeholder.is_some();
        }
        self.host.area = None;
    }

    /// Restores what `begin_host_draws` changed.
    #[inline]
    pub fn undo_changes_for_host(&mut self) {
        if self.host.has_reversed_winding {
            self.host.has_reversed_winding = false;
            self.state.force(StateItem::FrontFace(glow::CCW));
        }
        if self.host.masked.is_some() {
            self.unmask_outputs();
        }
    }

    #[cold]
    fn unmask_outputs(&mut self) {
        let Some(masked) = self.host.masked.take() else { return };
        self.restoring_state(|device| {
            device.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, Some(device.targets[masked.target].raw)));
            // After a `bind`, the host may have chosen other draw buffers, and those stay.
            if device.query_draw_buffers() == masked.after {
                device.select_draw_buffers(&masked.before);
            }
        });
    }

    /// Turns off the outputs of the host's target that are not `written`.
    ///
    /// OpenGL fills an output that the program does not write with anything, and WebGL refuses the draw.
    fn mask_outputs(&mut self, written: OutputMask) {
        let Some(target) = self.host_target().filter(|&target| !self.targets[target].is_borrowed()) else { return };
        let writes_all = (0..self.outputs_of(Framebuffer::Target(target)).len()).all(|output| written.contains(output));
        if writes_all || !self.is_host_area_still_bound() {
            return;
        }
        let before = self.query_draw_buffers();
        let after = std::array::from_fn(|output| if written.contains(output) { before[output] } else { glow::NONE });
        self.select_draw_buffers(&after);
        self.host.masked = Some(MaskedOutputs { target, before, after });
    }

    fn check_target_is_alive(&mut self) -> Result<()> {
        let placeholder = StateItem::Framebuffer(DRAW_FRAMEBUFFER, self.host.placeholder);
        if self.host.may_have_placeholder_bound && self.state.driver_holds(placeholder) {
            let fault = "the target that your draws went to was dropped; call `Target::bind` on another";
            return Err(Error::Usage(fault.into()));
        }
        self.host.may_have_placeholder_bound = false;
        Ok(())
    }

    fn host_target(&self) -> Option<TargetId> {
        self.host.area?.framebuffer.target()
    }

    /// Whether the host still draws to the area that we gave it. This queries GL, so it is asked only where it matters.
    fn is_host_area_still_bound(&self) -> bool {
        self.host.area.is_some_and(|area| {
            let raw = area.framebuffer.target().map(|target| self.targets[target].raw);
            self.state.driver_holds(StateItem::Framebuffer(DRAW_FRAMEBUFFER, raw))
        })
    }
}
