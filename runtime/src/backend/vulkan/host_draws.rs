//! The host's own draws, which it records inside a render pass and with a pipeline of ours.

use ash::vk;
use glam::UVec2;

use super::{
    MeshState,
    device::Device,
    draw_state::{DynamicState, FixedState},
    meshes::VertexInput,
    passes::DrawSetup,
    targets::target_of,
};
use crate::{
    backend::{Framebuffer, HostDraws, HostDrawsLast, OutputMask, RenderArea, VertexLayoutId},
    error::{Error, Result},
    resource::{Levels, ProgramId, TextureId},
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

    fn host_draws_to(&mut self, texture: TextureId, levels: Levels) -> bool {
        let target = self.host_area.and_then(|area| area.framebuffer.target());
        target.is_some_and(|target| self.targets[target].views().iter().any(|view| view.lies_in(texture, levels)))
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
            return self.bind_changed_uniforms();
        }
        self.bind_all_for_host()
    }

    fn end_host_draws(&mut self) {
        // `begin_host_draws` changed nothing.
    }

    fn instanced_attribute(&mut self, program: ProgramId, _: usize) -> Option<String> {
        let buffers = &self.vertex_inputs[self.host_mesh_state.input.0].buffers;
        let instanced = buffers.iter().filter(|buffer| buffer.per_instance && buffer.stride > 0);
        let attributes = &self.programs[program].attributes;
        instanced.flat_map(|buffer| &buffer.attributes).find_map(|(location, ..)| {
            Some(attributes.iter().find(|attribute| attribute.locations.contains(location))?.name.clone())
        })
    }
}

/// How the host's own meshes are drawn: a [`MeshState`], in the form that a draw needs.
#[derive(Clone, Copy, Default)]
pub(super) struct HostMeshState {
    /// An index of [`Device::fixed_states`].
    fixed: usize,
    dynamic: DynamicState,
    input: VertexLayoutId,
}

impl Device {
    pub fn set_host_mesh_state(&mut self, state: &MeshState) {
        self.host_mesh_state = HostMeshState {
            fixed: self.fixed_states.intern(&FixedState::of_host(state)),
            dynamic: DynamicState::of_host(state),
            input: VertexLayoutId(self.vertex_inputs.intern(&VertexInput::of_host(state))),
        };
    }

    #[inline(never)]
    fn bind_all_for_host(&mut self) -> Result<()> {
        let program = &self.programs[self.program_in_use];
        program.check_first_instance_may_vary("a draw call of your own")?;
        let is_compute = program.bind_point() == vk::PipelineBindPoint::COMPUTE;
        let setup = if is_compute { None } else { Some(self.host_draw_setup()?) };
        self.bind_all_for_repeats(setup)
    }

    fn host_draw_setup(&self) -> Result<DrawSetup> {
        let Some(area) = self.host_area else {
            return Err(Error::Usage("your draws have no target; call `Target::bind` first".into()));
        };
        let HostMeshState { fixed, dynamic, input } = self.host_mesh_state;
        let viewport = area.viewport();
        Ok(DrawSetup {
            target: target_of(area.framebuffer)?,
            rows: area.rows,
            fixed,
            dynamic: dynamic.within(viewport, viewport),
            input,
            outputs: OutputMask::ALL,
        })
    }
}
