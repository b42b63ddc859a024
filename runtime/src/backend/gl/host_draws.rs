//! The host's own draws: where they go, and the state that we change so that they mean what they do on Vulkan.

use glam::UVec2;
use glow::{DRAW_FRAMEBUFFER, HasContext, READ_FRAMEBUFFER};

use super::{device::Device, passes::rectangle, setting::Setting, targets::DrawBuffers};
use crate::{
    backend::{Access, Backend, Canvas, Extent, HostDraws},
    error::{Error, Result},
};

#[derive(Default)]
pub(super) struct HostState {
    /// The canvas that the host was last handed, though it may have bound another since.
    canvas: Option<Canvas>,
    masked: Option<MaskedOutputs>,
    /// Whether we turned the front face from counter-clockwise to clockwise.
    reversed_winding: bool,
    /// A framebuffer without attachments. It takes the place of a bound target that is freed, where GL would bind the
    /// window, and so tells a host that has bound nothing since from one that has bound the window.
    placeholder: Option<glow::Framebuffer>,
    may_have_placeholder: bool,
}

/// A target whose draw buffers leave out the outputs that the program in use does not write.
struct MaskedOutputs {
    target: usize,
    hosts: DrawBuffers,
    ours: DrawBuffers,
}

impl HostDraws for Device {
    fn hand_over(&mut self, canvas: Canvas) -> Result<()> {
        self.undo_changes_for_host();
        self.aim(canvas)?;
        self.state.set(Setting::Framebuffer(READ_FRAMEBUFFER, self.framebuffer(canvas.target)?));
        self.state.set(Setting::Viewport(rectangle(canvas.viewport)));
        self.host.canvas = Some(canvas);
        self.host.may_have_placeholder = false;
        if let Some(target) = canvas.target {
            self.expose(target);
        }
        Ok(())
    }

    fn follow_resize(&mut self, target: Option<usize>, size: UVec2) {
        let Some(old) = self.host.canvas.filter(|canvas| canvas.target == target) else { return };
        let new = old.resized(size);
        self.host.canvas = Some(new);
        // A viewport that the host has set since is the host's to keep up to date.
        if self.is_still_handed_over() && self.state.is_bound(Setting::Viewport(rectangle(old.viewport))) {
            self.state.set(Setting::Viewport(rectangle(new.viewport)));
        }
    }

    fn host_draws_to(&mut self, texture: usize) -> bool {
        self.handed_over_target().is_some_and(|id| self.targets[id].textures.contains(&texture))
            && self.is_still_handed_over()
    }

    fn host_flip(&mut self) -> Option<u32> {
        self.host.canvas?.flip.filter(|_| self.is_still_handed_over())
    }

    fn begin_host_draws(&mut self, written: u32, extent: Extent) -> Result<()> {
        self.undo_changes_for_host();
        if extent == Extent::Bound {
            self.check_target_is_alive()?;
            // The front face is the whole context's, so it is changed only where it can be put back.
            if self.host_flip().is_some() && self.state.is_bound(Setting::FrontFace(glow::CCW)) {
                self.state.force(Setting::FrontFace(glow::CW));
                self.host.reversed_winding = true;
            }
        }
        self.mask_outputs(written);
        Ok(())
    }

    fn end_host_draws(&mut self) {
        if (self.host.masked.is_some() || self.host.reversed_winding) && self.begin(Access::Leave).is_ok() {
            self.undo_changes_for_host();
        }
    }

    fn instanced_attribute(&mut self, program: usize, instances: usize) -> Option<String> {
        let program = self.programs[program].raw;
        let is_core = !self.capabilities.dialect.es && !self.capabilities.compatibility;
        if is_core && self.state.is_bound(Setting::VertexArray(None)) {
            return None;
        }
        let gl = &*self.gl;
        let parameter = |location, name| {
            // On the web glow passes on no `bool`, so there every array counts as enabled.
            let mut value = [1.0];
            // SAFETY: current, and both parameters that are asked for are one number.
            unsafe { gl.get_vertex_attrib_parameter_f32_slice(location, name, &mut value) };
            value[0] as usize
        };
        let advances = |location| {
            (1..instances).contains(&parameter(location, glow::VERTEX_ATTRIB_ARRAY_DIVISOR))
                && parameter(location, glow::VERTEX_ATTRIB_ARRAY_ENABLED) != 0
        };
        // SAFETY: current, and the program is linked.
        unsafe {
            (0..gl.get_active_attributes(program))
                .filter_map(|index| Some(gl.get_active_attribute(program, index)?.name))
                .find(|name| !name.starts_with("gl_") && gl.get_attrib_location(program, name).is_some_and(advances))
        }
    }
}

impl Device {
    /// Comes before a target is freed.
    pub fn withdraw_from_host(&mut self, target: usize) {
        self.host.masked.take_if(|masked| masked.target == target);
        if self.handed_over_target() != Some(target) {
            return;
        }
        // A borrowed framebuffer outlives its target, and stays bound.
        if !self.targets[target].textures.is_empty() && self.is_still_handed_over() {
            if self.host.placeholder.is_none() {
                // SAFETY: current.
                self.host.placeholder = unsafe { self.gl.create_framebuffer() }.ok();
            }
            self.state.replace_hosts(Setting::Framebuffer(DRAW_FRAMEBUFFER, self.host.placeholder));
            self.host.may_have_placeholder = self.host.placeholder.is_some();
        }
        self.host.canvas = None;
    }

    /// Puts back what `begin_host_draws` changed.
    pub fn undo_changes_for_host(&mut self) {
        if std::mem::take(&mut self.host.reversed_winding) {
            self.state.force(Setting::FrontFace(glow::CCW));
        }
        let Some(MaskedOutputs { target, hosts, ours }) = self.host.masked.take() else { return };
        let outer = self.state.detour();
        self.state.set(Setting::Framebuffer(DRAW_FRAMEBUFFER, Some(self.targets[target].raw)));
        // After a `bind`, the host may have chosen others.
        if self.query_draw_buffers() == ours {
            self.select_draw_buffers(&hosts);
        }
        self.state.end_detour(outer);
    }

    /// OpenGL fills an output that the program does not write with anything, and WebGL refuses the draw.
    fn mask_outputs(&mut self, written: u32) {
        let Some(target) = self.handed_over_target() else { return };
        let Some(outputs) = self.targets[target].own_outputs() else { return };
        if written.trailing_ones() as usize >= outputs || !self.is_still_handed_over() {
            return;
        }
        let hosts = self.query_draw_buffers();
        let ours = std::array::from_fn(|output| if written >> output & 1 == 1 { hosts[output] } else { glow::NONE });
        self.select_draw_buffers(&ours);
        self.host.masked = Some(MaskedOutputs { target, hosts, ours });
    }

    fn check_target_is_alive(&mut self) -> Result<()> {
        let placeholder = Setting::Framebuffer(DRAW_FRAMEBUFFER, self.host.placeholder);
        if self.host.may_have_placeholder && self.state.is_bound(placeholder) {
            let fault = "the target that your draws went to was dropped; call `Target::bind` on another";
            return Err(Error::Usage(fault.into()));
        }
        self.host.may_have_placeholder = false;
        Ok(())
    }

    fn handed_over_target(&self) -> Option<usize> {
        self.host.canvas?.target
    }

    /// This is a query, so it is asked only where the answer matters.
    fn is_still_handed_over(&self) -> bool {
        self.host.canvas.is_some_and(|canvas| {
            let framebuffer = canvas.target.map(|id| self.targets[id].raw);
            self.state.is_bound(Setting::Framebuffer(DRAW_FRAMEBUFFER, framebuffer))
        })
    }
}
