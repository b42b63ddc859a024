//! The backend's objects, and the start and end of its calls.

use std::rc::Rc;

use super::{
    Functions, Raw,
    buffers::Buffer,
    capabilities::Capabilities,
    compile::Compiler,
    draw_state::FixedState,
    host_draws::HostMeshState,
    meshes::{Mesh, VertexInput},
    owned::Owned,
    passes::DrawSetup,
    pending::Pending,
    pipeline_cache::PipelineCache,
    program::Program,
    samplers::SamplerObjects,
    targets::{RenderPasses, Target},
    textures::Texture,
    timeline::Timeline,
    timers::Timers,
};
use crate::{
    backend::{Backend, HostState, Limits, RenderArea, interner::Interner},
    error::Result,
    resource::{BufferId, IdMap, MeshId, PendingId, ProgramId, ResourceId, TargetId, TextureId},
};

/// One Vulkan device, with all that we have made on it.
pub(super) struct Device {
    pub capabilities: Capabilities,
    pub compiler: Compiler,
    pub timeline: Timeline,
    pub textures: IdMap<TextureId, Texture>,
    pub targets: IdMap<TargetId, Target>,
    pub buffers: IdMap<BufferId, Buffer>,
    /// How often a buffer of vertices or indices has moved to other memory.
    pub buffer_moves: u64,
    pub meshes: IdMap<MeshId, Mesh>,
    pub programs: IdMap<ProgramId, Program>,
    pub pending: IdMap<PendingId, Pending>,
    pub timers: Timers,
    /// The textures that are images of the host's, or mirror one.
    pub borrowed_textures: Vec<TextureId>,
    pub program_in_use: ProgramId,
    /// Where the host's draws go.
    pub host_area: Option<RenderArea>,
    pub host_mesh_state: HostMeshState,
    /// The pass that was last opened for meshes, with the layout of its last draw.
    pub mesh_setup: Option<DrawSetup>,
    /// Whether `VK_EXT_provoking_vertex` is enabled. Only with that do `flat` inputs come from the last vertex, as in OpenGL.
    pub has_last_provoking_vertex: bool,
    /// What the last call did with the host's state.
    host_state: HostState,

    // What these hold is made on first need, and lives as long as the device.
    pub fixed_states: Interner<FixedState>,
    pub vertex_inputs: Interner<VertexInput>,
    pub pipeline_cache: PipelineCache,
    pub render_passes: RenderPasses,
    pub samplers: SamplerObjects,
    pub depth_resolve_program: Option<ProgramId>,

    // This field is last, so that the device outlives all that was made on it.
    pub owned: Option<Owned>,
}

impl Device {
    pub fn new(raw: Raw, functions: Rc<Functions>) -> Result<Self> {
        let capabilities = Capabilities::query(raw)?;
        Ok(Self {
            compiler: Compiler::new(&capabilities.device),
            timeline: Timeline::new(&capabilities.raw, functions, capabilities.limits.block_alignment)?,
            timers: Timers::new(&capabilities),
            pipeline_cache: PipelineCache::new(&capabilities.raw)?,
            capabilities,
            textures: IdMap::default(),
            targets: IdMap::default(),
            buffers: IdMap::default(),
            buffer_moves: 0,
            meshes: IdMap::default(),
            programs: IdMap::default(),
            pending: IdMap::default(),
            borrowed_textures: Vec::new(),
            program_in_use: ProgramId::default(),
            host_area: None,
            host_mesh_state: HostMeshState::default(),
            mesh_setup: None,
            has_last_provoking_vertex: false,
            host_state: HostState::Restore,
            fixed_states: Interner::default(),
            vertex_inputs: Interner::default(),
            render_passes: RenderPasses::default(),
            samplers: SamplerObjects::default(),
            depth_resolve_program: None,
            owned: None,
        })
    }

    /// Gives the host its images back, and ends the frame.
    pub fn end_frame(&mut self) -> Result<()> {
        let mut handed_back = Ok(());
        for &id in &self.borrowed_textures {
            self.textures[id].note_host_write();
            handed_back = handed_back.and_then(|()| self.textures[id].image.hand_back(&mut self.timeline));
        }
        // The frame must end even after a failure, or the next call would record into the host's old buffer.
        let ended = self.timeline.end_frame();
        handed_back.and(ended)
    }
}

impl Backend for Device {
    fn limits(&self) -> &Limits {
        &self.capabilities.limits
    }

    fn name(&self) -> &str {
        &self.capabilities.name
    }

    fn begin(&mut self, host_state: HostState) -> Result<()> {
        self.timeline.check_not_broken()?;
        self.timeline.close_label();
        self.timeline.bound.is_ready_for_host = false;
        // This call may refill or free the mesh's buffers.
        self.timeline.bound.mesh = None;
        if self.host_state == HostState::Overwrite {
            // The host has recorded commands of its own since the last call.
            self.timeline.bound.forget_all_but_the_pass();
        }
        self.host_state = host_state;
        match host_state {
            HostState::Restore => self.timeline.end_frame_if_long(),
            HostState::Overwrite => Ok(()),
        }
    }

    fn end(&mut self) {
        // A command buffer's state cannot be queried, so `Vulkan::record` promises to restore none.
        self.timeline.close_label();
    }

    fn free(&mut self, resource: ResourceId) {
        match resource {
            ResourceId::Texture(texture) => self.free_texture(texture),
            ResourceId::Target(target) => self.free_target(target),
            ResourceId::Buffer(buffer) => self.buffers.remove(buffer).free(&mut self.timeline),
            ResourceId::Mesh(mesh) => _ = self.meshes.remove(mesh),
            ResourceId::Program(program) => self.programs.remove(program).free(&mut self.timeline),
            ResourceId::Pending(pending) => self.free_pending(pending),
        }
    }

    fn free_spares(&mut self) {
        self.timers.free_spares(&mut self.timeline);
        self.timeline.free_spare_buffers();
    }

    /// Unlike OpenGL's, the objects of a lost device must still be freed.
    fn forget_everything(&mut self) {
        for target in self.targets.ids() {
            self.free_target(target);
        }
        // The host may still bind a mesh buffer, whose raw handle is promised to last as long as the device.
        for buffer in self.buffers.ids() {
            if !matches!(self.buffers[buffer], Buffer::Mesh(_)) {
                self.free(buffer.into());
            }
        }
        for program in self.programs.drain() {
            program.free(&mut self.timeline);
        }
        for texture in self.textures.drain() {
            texture.free_storage(&mut self.timeline);
        }
        self.meshes = IdMap::default();
        for pending in self.pending.ids() {
            self.free_pending(pending);
        }
        self.free_spares();
        self.borrowed_textures.clear();
        self.depth_resolve_program = None;
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // The host's own frames may be running on a device that is about to go.
        if let Some(owned) = &self.owned {
            owned.wait_until_idle();
        }
        self.forget_everything();
        for buffer in self.buffers.drain() {
            buffer.free(&mut self.timeline);
        }
        self.render_passes.free_all(&mut self.timeline);
        self.samplers.free_all(&mut self.timeline);
        self.pipeline_cache.free(&self.timeline);
    }
}
