//! The backend's objects.

use std::{collections::HashMap, rc::Rc};

use ash::vk;
use slab::Slab;

use super::{
    Functions, MeshState, Raw,
    buffers::Buffer,
    capabilities::Capabilities,
    compile::Compiler,
    headless::Owned,
    program::Program,
    targets::{PassKey, Target},
    textures::Texture,
    timeline::{Bound, Timeline},
};
use crate::{
    backend::{Access, Backend, Canvas, Limits},
    error::Result,
    resource::{Object, SamplerType, Sampling},
};

pub(super) struct Device {
    pub capabilities: Capabilities,
    pub compiler: Compiler,
    pub timeline: Timeline,
    pub textures: Slab<Texture>,
    pub targets: Slab<Target>,
    pub buffers: Slab<Buffer>,
    pub programs: Slab<Program>,
    /// The textures that are images of the host's, or mirror one.
    pub borrowers: Vec<usize>,
    /// The program of the last `use_program`.
    pub in_use: usize,
    /// Where the host's draws go, and the index of their state.
    pub handed_over: Option<Canvas>,
    pub host_state: usize,
    access: Access,

    // These are made on first need, and live as long as the device.
    pub states: Vec<MeshState>,
    pub render_passes: HashMap<PassKey, vk::RenderPass>,
    /// By sampling, and whether it compares.
    pub samplers: Vec<((Sampling, bool), vk::Sampler)>,
    pub blacks: Vec<(SamplerType, usize)>,
    pub depth_resolver: Option<usize>,

    // Last, so that the device outlives all that was made on it.
    pub owned: Option<Owned>,
}

impl Device {
    pub fn new(raw: Raw, functions: Rc<Functions>) -> Result<Self> {
        let capabilities = Capabilities::query(raw)?;
        Ok(Self {
            compiler: Compiler::new(&capabilities.device),
            timeline: Timeline::new(&capabilities.raw, functions, capabilities.limits.block_alignment)?,
            capabilities,
            textures: Slab::new(),
            targets: Slab::new(),
            buffers: Slab::new(),
            programs: Slab::new(),
            borrowers: Vec::new(),
            in_use: 0,
            handed_over: None,
            host_state: 0,
            access: Access::Borrow,
            states: vec![MeshState::default()],
            render_passes: HashMap::new(),
            samplers: Vec::new(),
            blacks: Vec::new(),
            depth_resolver: None,
            owned: None,
        })
    }

    /// Gives the host its images back, and ends the frame.
    pub fn end_frame(&mut self) -> Result<()> {
        let handed_back = self.borrowers.iter().try_for_each(|&id| {
            self.textures[id].note_change();
            self.textures[id].image.hand_back(&mut self.timeline)
        });
        handed_back.and(self.timeline.end_frame())
    }
}

impl Backend for Device {
    fn limits(&self) -> &Limits {
        &self.capabilities.limits
    }

    fn name(&self) -> &str {
        &self.capabilities.name
    }

    fn begin(&mut self, access: Access) -> Result<()> {
        self.timeline.check()?;
        self.timeline.bound.is_steady = false;
        // After a `Leave` the host has recorded, so only the pass is known to stand.
        if std::mem::replace(&mut self.access, access) == Access::Leave {
            self.timeline.bound = Bound { pass: self.timeline.bound.pass, ..Bound::default() };
        }
        if access == Access::Borrow { self.timeline.end_frame_if_long() } else { Ok(()) }
    }

    fn end(&mut self) {}

    fn free(&mut self, object: Object) {
        match object {
            Object::Texture(id) => self.free_texture(id),
            Object::Target(id) => self.free_target(id),
            Object::Program(id) => self.programs.remove(id).free(&mut self.timeline),
            Object::Buffer(id) => {
                if let Buffer::Resident(resident) = self.buffers.remove(id) {
                    resident.free(&mut self.timeline);
                }
            }
        }
    }

    /// Unlike OpenGL's, the objects of a lost device must still be freed.
    fn forget(&mut self) {
        let targets = self.targets.iter().map(|(id, _)| Object::Target(id));
        let buffers = self.buffers.iter().map(|(id, _)| Object::Buffer(id));
        let objects: Vec<_> =
            targets.chain(buffers).chain(self.programs.iter().map(|(id, _)| Object::Program(id))).collect();
        objects.into_iter().for_each(|object| self.free(object));
        self.textures.drain().for_each(|texture| texture.image.free(&mut self.timeline));
        (self.borrowers, self.blacks, self.depth_resolver) = Default::default();
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // The host's own frames may be running on a device that is about to go.
        self.owned.iter().for_each(Owned::wait_until_idle);
        self.forget();
        let (render_passes, samplers) = (std::mem::take(&mut self.render_passes), std::mem::take(&mut self.samplers));
        // SAFETY: the GPU is done with them.
        self.timeline.discard(0, move |device, _| unsafe {
            render_passes.into_values().for_each(|render_pass| device.destroy_render_pass(render_pass, None));
            samplers.into_iter().for_each(|(_, sampler)| device.destroy_sampler(sampler, None));
        });
    }
}
