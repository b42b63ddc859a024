//! The host's own draws, which it records inside a render pass and with a pipeline of ours.

use ash::vk;
use glam::UVec2;

use super::{device::Device, passes::DrawSetup, targets::target_of};
use crate::{
    backend::{Framebuffer, HostDraws, HostDrawsLast, OutputMask, RenderArea},
    error::{Error, Result},
    resource::{ProgramId, TextureId},
};

impl HostDraws for Device {
    fn set_host_area(&mut self, area: RenderArea) -> Result<()> {
        target_of(area.framebuffer)?;
        self.host_area = Some(area);
        self.timeline.end_frame_if_long()
    }

    fn follow_resize(&mut self, framebuffer: Framebuffer, size: UVec2) {
        if let Some(area) = self.host_area.as_mut().filter(|area| area.framebuffer == framebuffer) {
            area.size = size;
        }
    }

    fn host_draws_to(&mut self, texture: TextureId) -> bool {
        let target = self.host_area.and_then(|area| area.framebuffer.target());
        target.is_some_and(|target| self.targets[target].views().iter().any(|view| view.texture == texture))
    }

    fn host_flip_height(&mut self) -> Option<u32> {
        self.host_area?.flip_height()
    }

    fn host_writes(&self, texture: TextureId) -> Option<u64> {
        Some(self.textures[texture].host_writes())
    }

    fn begin_host_draws(&mut self, _: OutputMask, _: HostDrawsLast) -> Result<()> {
        // The pipeline masks the outputs that its program does not write, and has the right winding.
        Ok(())
    }

    fn ready_for_host(&mut self) -> Result<()> {
        if self.timeline.bound.is_ready_for_host {
            return self.bind_uniforms(self.program_in_use, false);
        }
        self.bind_all_for_host()
    }

    fn end_host_draws(&mut self) {
        // `begin_host_draws` changed nothing.
    }

    fn instanced_attribute(&mut self, program: ProgramId, _: usize) -> Option<String> {
        let buffers = &self.mesh_states[self.host_mesh_state].buffers;
        let instanced = buffers.iter().filter(|buffer| buffer.per_instance && buffer.stride > 0);
        let attributes = &self.programs[program].attributes;
        instanced.flat_map(|buffer| &buffer.attributes).find_map(|(location, ..)| {
            Some(attributes.iter().find(|attribute| attribute.locations.contains(location))?.name.clone())
        })
    }
}

impl Device {
    #[inline(never)]
    fn bind_all_for_host(&mut self) -> Result<()> {
        let program = &self.programs[self.program_in_use];
        let writes_storage = program.writes_storage;
        let is_compute = program.bind_point() == vk::PipelineBindPoint::COMPUTE;
        let setup = if is_compute { None } else { Some(self.host_draw_setup()?) };
        self.bind_all(self.program_in_use, setup)?;
        // What one draw writes to a storage block, the next may read, so each of those needs its barrier.
        self.timeline.bound.is_ready_for_host = !writes_storage;
        Ok(())
    }

    fn host_draw_setup(&self) -> Result<DrawSetup> {
        let Some(area) = self.host_area else {
            return Err(Error::Usage("your draws have no target; call `Target::bind` first".into()));
        };
        Ok(DrawSetup {
            target: target_of(area.framebuffer)?,
            viewport: area.viewport(),
            rows: area.rows,
            state: self.host_mesh_state,
            outputs: OutputMask::ALL,
        })
    }
}
