//! Render passes and dispatches, and binding all that they need.

use std::ffi::CString;

use ash::{ext::debug_utils, vk};
use glam::{UVec2, UVec3};

use super::{MeshState, StencilTest, device::Device, pipelines::MeshStateId, targets::target_of};
use crate::{
    backend::{DrawState, Load, OutputMask, PassDescriptor, PassWork, Passes, Rows, StencilOperation, Viewport},
    error::Result,
    resource::{ProgramId, TargetId},
};

/// Where and how a draw draws, be it ours or the host's.
#[derive(Clone, Copy)]
pub(super) struct DrawSetup {
    pub target: TargetId,
    pub viewport: Viewport,
    pub rows: Rows,
    pub state: MeshStateId,
    /// The outputs that the draw may change.
    pub outputs: OutputMask,
}

impl Passes for Device {
    fn run_pass(&mut self, pass: &PassDescriptor) -> Result<()> {
        let target = target_of(pass.area.framebuffer)?;
        self.labelled(pass.label, |device| {
            if pass.cleared_outputs() != OutputMask::NONE || pass.depth.load != Load::Keep {
                device.clear(target, pass)?;
            }
            match pass.work {
                PassWork::Nothing => Ok(()),
                PassWork::FullScreenTriangle => {
                    let setup = DrawSetup {
                        target,
                        viewport: pass.area.viewport(),
                        rows: pass.area.rows,
                        state: device.mesh_states.intern(&mesh_state_of(pass.state)),
                        outputs: pass.stored_outputs(),
                    };
                    device.draw_full_screen(device.program_in_use, setup)
                }
            }
        })
    }

    fn dispatch(&mut self, label: &str, groups: UVec3) -> Result<()> {
        self.labelled(label, |device| {
            let commands = device.bind_all(device.program_in_use, None)?;
            // SAFETY: the buffer is recording, with all bound, and the caller has checked the counts.
            unsafe { device.timeline.device().cmd_dispatch(commands, groups.x, groups.y, groups.z) };
            Ok(())
        })
    }

    fn show_labels(&mut self, show: bool) {
        let raw = &self.capabilities.raw;
        let name = c"vkCmdBeginDebugUtilsLabelEXT";
        // SAFETY: the device is the instance's. The function is null unless its extension is enabled.
        let is_enabled = unsafe { raw.instance.get_device_proc_addr(raw.device.handle(), name.as_ptr()) }.is_some();
        self.labels = (show && is_enabled).then(|| debug_utils::Device::new(&raw.instance, &raw.device));
    }
}

impl Device {
    pub fn draw_full_screen(&mut self, program: ProgramId, setup: DrawSetup) -> Result<()> {
        let commands = self.bind_all(program, Some(setup))?;
        // SAFETY: the buffer is recording, with all bound, and the program reads no attribute.
        unsafe { self.timeline.device().cmd_draw(commands, 3, 1, 0, 0) };
        Ok(())
    }

    /// Records all that a draw needs, or without a `setup` a dispatch, except what the command buffer has already.
    pub fn bind_all(&mut self, program: ProgramId, setup: Option<DrawSetup>) -> Result<vk::CommandBuffer> {
        let commands = self.timeline.commands()?;
        let pipeline = self.pipeline(program, setup)?;
        // Barriers end a render pass, so they all come before it begins.
        self.prepare_resources(program, setup.map(|setup| setup.target))?;
        match setup {
            Some(setup) => {
                self.begin_pass(setup.target)?;
                // A viewport outside the target would be undefined behaviour.
                self.set_viewport(commands, Viewport::whole(self.target_size(setup.target)).crop(setup.viewport));
            }
            None => self.timeline.end_pass(),
        }
        if self.timeline.bound.pipeline != pipeline {
            self.timeline.bound.pipeline = pipeline;
            let bind_point = self.programs[program].bind_point();
            // SAFETY: the buffer is recording.
            unsafe { self.timeline.device().cmd_bind_pipeline(commands, bind_point, pipeline) };
        }
        // Sets and push constants belong to the command buffer, so another program's will have displaced these.
        let must_rebind = self.timeline.bound.program != Some(program);
        self.timeline.bound.program = None;
        // The sets go in order, since binding one with a new layout disturbs those after it.
        self.bind_uniforms(program, must_rebind)?;
        self.bind_resources(program, must_rebind)?;
        self.timeline.bound.program = Some(program);
        Ok(commands)
    }

    /// Runs `work` inside a debug label, if labels are shown.
    fn labelled(&mut self, label: &str, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Some(labels) = self.labels.clone() else { return work(self) };
        let commands = self.timeline.commands()?;
        let name = CString::new(label).unwrap_or_default();
        // SAFETY: the buffer is recording, and the extension is enabled.
        unsafe { labels.cmd_begin_debug_utils_label(commands, &vk::DebugUtilsLabelEXT::default().label_name(&name)) };
        let result = work(self);
        // SAFETY: as above, since no pass or dispatch ends its frame.
        unsafe { labels.cmd_end_debug_utils_label(commands) };
        result
    }

    fn set_viewport(&mut self, commands: vk::CommandBuffer, viewport: Viewport) {
        if self.timeline.bound.viewport == Some(viewport) {
            return;
        }
        self.timeline.bound.viewport = Some(viewport);
        // Vulkan allows an empty scissor, but no empty viewport.
        let [width, height] = viewport.size.max(UVec2::ONE).as_vec2().to_array();
        let [x, y] = viewport.origin.as_vec2().to_array();
        let area = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: the buffer is recording, and both rectangles lie in the target.
        unsafe {
            self.timeline.device().cmd_set_viewport(commands, 0, &[area]);
            self.timeline.device().cmd_set_scissor(commands, 0, &[rectangle(viewport)]);
        }
    }
}

/// The pipeline state of a draw of ours, which has no vertex buffers.
fn mesh_state_of(state: DrawState) -> MeshState {
    let stencil = state.stencil.map(|stencil| {
        let compare = stencil.compare.to_vulkan();
        let on_pass = match stencil.on_pass {
            StencilOperation::Keep => vk::StencilOp::KEEP,
            StencilOperation::Replace => vk::StencilOp::REPLACE,
        };
        StencilTest {
            compare,
            reference: stencil.reference,
            actions: [vk::StencilOp::KEEP, vk::StencilOp::KEEP, on_pass],
        }
    });
    MeshState { stencil, ..MeshState::default() }
}

pub(super) fn rectangle(Viewport { origin, size }: Viewport) -> vk::Rect2D {
    let offset = vk::Offset2D { x: origin.x as i32, y: origin.y as i32 };
    vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
}
