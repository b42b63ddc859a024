//! Drawing, clearing and dispatching.

use ash::vk;
use glam::{UVec2, UVec3, Vec4};

use super::{MeshState, StencilTest, device::Device, formats, textures::NO_WINDOW};
use crate::{
    backend::{Canvas, HostDraws, Passes, Stencil, Viewport},
    error::{Error, Result},
    resource::Sampled,
};

/// Where and how a draw draws.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub canvas: Canvas,
    /// An index of [`Device::intern`].
    pub state: usize,
    pub written: u32,
}

impl Passes for Device {
    fn draw(&mut self, canvas: Canvas, written: u32, stencil: Option<Stencil>) -> Result<()> {
        let stencil = stencil.map(|stencil| {
            let (compare, on_pass) = match stencil {
                Stencil::Mark => (vk::CompareOp::ALWAYS, vk::StencilOp::REPLACE),
                Stencil::WhereMarked => (vk::CompareOp::EQUAL, vk::StencilOp::KEEP),
            };
            StencilTest { compare, reference: 1, actions: [vk::StencilOp::KEEP, vk::StencilOp::KEEP, on_pass] }
        });
        let state = self.intern(&MeshState { stencil, ..MeshState::default() });
        self.cover(self.in_use, Aim { canvas, state, written })
    }

    fn clear(&mut self, canvas: Canvas, color: Vec4, depth: Option<f32>) -> Result<()> {
        let target = target_of(canvas)?;
        let commands = self.begin_pass(target)?;
        let area = [vk::ClearRect { rect: rectangle(canvas.viewport), base_array_layer: 0, layer_count: 1 }];
        for (color_attachment, &id) in (0..).zip(&self.targets[target].attachments) {
            let format = self.textures[id].image.shape.format;
            let color = match format.sampled() {
                Sampled::Uint => vk::ClearColorValue { uint32: color.as_uvec4().into() },
                Sampled::Int => vk::ClearColorValue { int32: color.as_ivec4().into() },
                _ => vk::ClearColorValue { float32: color.into() },
            };
            let clear_value = match (format.is_depth(), depth) {
                (true, Some(depth)) => {
                    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } }
                }
                (true, None) => continue,
                (false, _) => vk::ClearValue { color },
            };
            let clear = vk::ClearAttachment { aspect_mask: formats::aspects(format), color_attachment, clear_value };
            // SAFETY: recording, in the target's pass, and the area lies in the target and is not empty.
            unsafe { self.timeline.device().cmd_clear_attachments(commands, &[clear], &area) };
        }
        Ok(())
    }

    fn dispatch(&mut self, groups: UVec3) -> Result<()> {
        let commands = self.ready(self.in_use, None)?;
        // SAFETY: recording, with all bound, and the counts were checked.
        unsafe { self.timeline.device().cmd_dispatch(commands, groups.x, groups.y, groups.z) };
        Ok(())
    }
}

impl HostDraws for Device {
    fn hand_over(&mut self, canvas: Canvas) -> Result<()> {
        target_of(canvas)?;
        self.handed_over = Some(canvas);
        self.timeline.end_frame_if_long()
    }

    fn follow_resize(&mut self, target: Option<usize>, size: UVec2) {
        if let Some(canvas) = self.handed_over.as_mut().filter(|canvas| canvas.target == target) {
            *canvas = canvas.resized(size);
        }
    }

    fn host_draws_to(&mut self, texture: usize) -> bool {
        self.handed_over.and_then(|canvas| canvas.target).is_some_and(|id| self.targets[id].textures.contains(&texture))
    }

    fn host_flip(&mut self) -> Option<u32> {
        self.handed_over?.flip
    }

    fn ready_for_host(&mut self) -> Result<()> {
        if self.timeline.bound.is_steady {
            return self.send_values(self.in_use, false);
        }
        self.ready_anew_for_host()
    }

    fn instanced_attribute(&mut self, program: usize, _: usize) -> Option<String> {
        let instanced = self.states[self.host_state].buffers.iter().filter(|it| it.per_instance && it.stride > 0);
        let attributes = &self.programs[program].attributes;
        instanced.flat_map(|buffer| &buffer.attributes).find_map(|(location, ..)| {
            Some(attributes.iter().find(|attribute| attribute.locations.contains(location))?.name.clone())
        })
    }
}

impl Device {
    #[inline(never)]
    fn ready_anew_for_host(&mut self) -> Result<()> {
        let program = &self.programs[self.in_use];
        let writes_storage = program.writes_storage;
        let aim = match self.handed_over {
            _ if program.stages == vk::ShaderStageFlags::COMPUTE => None,
            Some(canvas) => Some(Aim { canvas, state: self.host_state, written: u32::MAX }),
            None => return Err(Error::Usage("your draws have no target; call `Target::bind` first".into())),
        };
        self.ready(self.in_use, aim)?;
        // What one draw writes to a storage block, the next may read.
        self.timeline.bound.is_steady = !writes_storage;
        Ok(())
    }

    /// Draws the full-screen triangle.
    pub fn cover(&mut self, program: usize, aim: Aim) -> Result<()> {
        let commands = self.ready(program, Some(aim))?;
        // SAFETY: recording, with all bound, and the program reads no attribute.
        unsafe { self.timeline.device().cmd_draw(commands, 3, 1, 0, 0) };
        Ok(())
    }

    /// Records all that a draw at `aim` needs, or without one a dispatch, except what the command buffer holds already.
    fn ready(&mut self, program: usize, aim: Option<Aim>) -> Result<vk::CommandBuffer> {
        let aim = aim.map(|aim| target_of(aim.canvas).map(|target| (target, aim))).transpose()?;
        let (commands, pipeline) = (self.timeline.commands()?, self.pipeline(program, aim)?);
        self.prepare_resources(program, aim.map(|(target, _)| target))?;
        match aim {
            Some((target, aim)) => {
                self.begin_pass(target)?;
                // A viewport outside the target would be undefined behaviour.
                let whole =
                    Viewport::whole(self.textures[self.targets[target].attachments[0]].image.shape.size.truncate());
                self.set_viewport(commands, whole.crop(aim.canvas.viewport));
            }
            None => self.timeline.end_pass(),
        }
        if std::mem::replace(&mut self.timeline.bound.pipeline, pipeline) != pipeline {
            // SAFETY: recording.
            unsafe {
                self.timeline.device().cmd_bind_pipeline(commands, self.programs[program].bind_point(), pipeline)
            };
        }
        // Sets and push constants belong to the command buffer, so another program's have displaced these.
        let is_new = self.timeline.bound.program.take() != Some(program);
        // In the order of their sets, since binding one with a new layout disturbs those after it.
        self.send_values(program, is_new)?;
        self.send_resources(program, is_new)?;
        self.timeline.bound.program = Some(program);
        Ok(commands)
    }

    fn set_viewport(&mut self, commands: vk::CommandBuffer, viewport: Viewport) {
        if self.timeline.bound.viewport.replace(viewport) != Some(viewport) {
            // Only the scissor may be empty.
            let (origin, size) = (viewport.origin.as_vec2(), viewport.size.max(UVec2::ONE).as_vec2());
            let area = vk::Viewport {
                x: origin.x,
                y: origin.y,
                width: size.x,
                height: size.y,
                min_depth: 0.0,
                max_depth: 1.0,
            };
            // SAFETY: recording, and both lie in the target.
            unsafe {
                self.timeline.device().cmd_set_viewport(commands, 0, &[area]);
                self.timeline.device().cmd_set_scissor(commands, 0, &[rectangle(viewport)]);
            }
        }
    }
}

fn target_of(canvas: Canvas) -> Result<usize> {
    canvas.target.ok_or_else(|| Error::Usage(NO_WINDOW.into()))
}

fn rectangle(Viewport { origin, size }: Viewport) -> vk::Rect2D {
    let offset = vk::Offset2D { x: origin.x as i32, y: origin.y as i32 };
    vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
}
