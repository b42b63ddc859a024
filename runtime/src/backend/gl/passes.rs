//! Render passes and dispatches.

use glam::UVec3;
use glow::{DRAW_FRAMEBUFFER, HasContext};

use super::{device::Device, state_item::StateItem};
use crate::{
    backend::{
        DrawState, Load, OutputMask, PassDescriptor, PassWork, Passes, RenderArea, Rows, StencilOperation,
        StencilState, Viewport,
    },
    error::Result,
};

impl Passes for Device {
    fn run_pass(&mut self, pass: &PassDescriptor) -> Result<()> {
        if pass.work != PassWork::Nothing {
            self.check_state_for_draw(pass.area.framebuffer)?;
        }
        self.bind_for_drawing(pass.area)?;
        let outputs = pass.area.framebuffer.target().map_or(1, |target| self.targets[target].outputs());
        self.labelled(pass.label, |device| {
            if pass.cleared_outputs() != OutputMask::NONE || pass.depth.load != Load::Keep {
                device.clear(pass, outputs);
            }
            match pass.work {
                PassWork::Nothing => Ok(()),
                PassWork::FullScreenTriangle => {
                    device.set_conventions(pass.area.rows);
                    // GL would fill an output that the shader does not write with anything.
                    device.with_outputs(pass.area.framebuffer, pass.stored_outputs(), |device| {
                        device.draw_full_screen(pass.area.viewport(), outputs, pass.state)
                    })
                }
            }
        })
    }

    fn dispatch(&mut self, label: &str, groups: UVec3) -> Result<()> {
        // SAFETY: the context is current, and has these functions, since a compute program has linked.
        self.labelled(label, |device| unsafe {
            device.gl.dispatch_compute(groups.x, groups.y, groups.z);
            device.gl.memory_barrier(glow::ALL_BARRIER_BITS);
        });
        Ok(())
    }

    fn show_labels(&mut self, show: bool) {
        self.shows_labels = show && self.gl.supports_debug();
    }
}

impl Device {
    /// Binds an area's framebuffer for drawing, with its sRGB encoding.
    pub fn bind_for_drawing(&mut self, area: RenderArea) -> Result<()> {
        self.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, self.raw_framebuffer(area.framebuffer)?));
        self.set_srgb_encoding(area.encodes_srgb);
        Ok(())
    }

    pub fn set_srgb_encoding(&mut self, encodes: bool) {
        if self.capabilities.srgb_switch {
            self.state.set(StateItem::Switch(glow::FRAMEBUFFER_SRGB, encodes));
        }
    }

    /// Draws the full-screen triangle into the bound framebuffer, which has this many outputs.
    pub fn draw_full_screen(&mut self, viewport: Viewport, outputs: usize, state: DrawState) -> Result<()> {
        if self.helpers.empty_vertex_array.is_none() {
            // SAFETY: the context is current.
            let array = unsafe { self.gl.create_vertex_array() }.map_err(|_| self.failure("make a vertex array"))?;
            self.helpers.empty_vertex_array = Some(array);
        }
        self.state.set(StateItem::VertexArray(self.helpers.empty_vertex_array));
        self.state.set(StateItem::Viewport(rectangle(viewport)));
        self.set_draw_state(state);
        self.write_outputs_plainly(outputs);
        // SAFETY: the context is current, and the vertex array has no attributes, so no memory is read.
        unsafe {
            self.gl.draw_arrays(glow::TRIANGLES, 0, 3);
            if self.programs[self.program_in_use].has_storage {
                self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
            }
        }
        Ok(())
    }

    /// Runs `work` inside a debug group, if labels are shown.
    fn labelled<R>(&mut self, label: &str, work: impl FnOnce(&mut Self) -> R) -> R {
        if !self.shows_labels {
            return work(self);
        }
        // SAFETY: the context is current and has `KHR_debug`, and glow passes the label's own length.
        unsafe { self.gl.push_debug_group(glow::DEBUG_SOURCE_APPLICATION, 0, label) };
        let result = work(self);
        // SAFETY: as above.
        unsafe { self.gl.pop_debug_group() };
        result
    }

    /// Sets the state that shows in `gl_FrontFacing`, `gl_FragCoord.z` and `flat` inputs to GL's defaults.
    fn set_conventions(&mut self, rows: Rows) {
        // Drawing upside down reverses the winding.
        self.state.set(StateItem::FrontFace(if rows == Rows::TopFirst { glow::CW } else { glow::CCW }));
        self.state.set(StateItem::DepthRange([0.0, 1.0]));
        if self.gl.extras.clip_control.is_some() {
            self.state.set(StateItem::ClipDepth(glow::NEGATIVE_ONE_TO_ONE));
        }
        if self.gl.extras.provoking_vertex.is_some() {
            self.state.set(StateItem::ProvokingVertex(glow::LAST_VERTEX_CONVENTION));
        }
    }

    /// Turns on what `state` asks for, and turns off all else that could change a draw.
    fn set_draw_state(&mut self, state: DrawState) {
        for &switch in &self.capabilities.pass_switches {
            let is_on = match switch {
                glow::MULTISAMPLE => true,
                glow::STENCIL_TEST => state.stencil.is_some(),
                _ => false,
            };
            self.state.set(StateItem::Switch(switch, is_on));
        }
        if let Some(stencil) = state.stencil {
            self.set_stencil(stencil);
        }
        if !self.capabilities.dialect.es {
            self.state.set(StateItem::PolygonMode([glow::FILL; 2]));
        }
    }

    fn set_stencil(&mut self, stencil: StencilState) {
        let comparison = stencil.compare.to_gl();
        // With no bit to write, a driver can test before the shader runs, even one that discards.
        let (on_pass, written_bits) = match stencil.on_pass {
            StencilOperation::Keep => (glow::KEEP, 0),
            StencilOperation::Replace => (glow::REPLACE, 0xff),
        };
        for face in [glow::FRONT, glow::BACK] {
            self.state.set(StateItem::StencilTest(face, [comparison, stencil.reference.into(), 0xff]));
            self.state.set(StateItem::StencilActions(face, [glow::KEEP, glow::KEEP, on_pass]));
            self.state.set(StateItem::StencilMask(face, written_bits));
        }
    }

    /// Makes the first `count` outputs take all channels, without blending.
    pub fn write_outputs_plainly(&mut self, count: usize) {
        for output in 0..count as u32 {
            self.state.set(StateItem::Blend(output, false));
            self.state.set(StateItem::ColorMask(output, [true; 4]));
        }
    }
}

/// A viewport as `glViewport` and `glScissor` take it.
pub(super) fn rectangle(Viewport { origin, size }: Viewport) -> [i32; 4] {
    [origin.x, origin.y, size.x, size.y].map(|pixels| i32::try_from(pixels).unwrap_or(i32::MAX))
}
