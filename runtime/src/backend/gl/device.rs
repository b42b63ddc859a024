//! The backend's objects, and the start and end of its calls.

use std::sync::{Arc, Weak};

use glow::HasContext;

use super::{
    buffers::Buffer,
    capabilities::Capabilities,
    copy_bits::CopyBitsProgram,
    draw_features::DrawFeatures,
    extras::Extras,
    framebuffers::{ScratchFramebuffers, Target},
    host_draws::HostDrawState,
    link::Program,
    meshes::{Mesh, MeshBinding},
    passes::OpenPass,
    pending::Pending,
    pixel_buffer::PixelBuffer,
    samplers::SamplerObjects,
    state_cache::StateCache,
    state_item::StateItem,
    textures::Texture,
    timers::Timers,
};
use crate::{
    backend::{Backend, HostState, Limits, VertexLayout, interner::Interner},
    error::{Error, Result},
    resource::{BufferId, IdMap, MeshId, PendingId, ProgramId, ResourceId, TargetId, TextureId},
};

const CONTEXT_LOST_WEBGL: u32 = 0x9242;

/// The GL functions. They are held weakly: glow calls GL as it is dropped, so it must not outlive the host's last `Arc`.
#[derive(Clone)]
pub(super) struct Functions {
    glow: Weak<glow::Context>,
    pub extras: Extras,
}

impl std::ops::Deref for Functions {
    type Target = glow::Context;

    #[inline(always)]
    fn deref(&self) -> &glow::Context {
        // SAFETY: a `Device` is used only through a `Gpu`, which holds a strong `Arc`, and dropping it calls no GL.
        unsafe { &*self.glow.as_ptr() }
    }
}

/// A context that we made, and so must make current ourselves.
#[cfg(any(feature = "headless", feature = "window"))]
pub(super) trait OwnedContext {
    fn make_current(&self) -> Result<()>;
    fn has_window(&self) -> bool;
}

/// One OpenGL context, with all that we have made in it.
pub(super) struct Device {
    pub gl: Functions,
    pub capabilities: Capabilities,
    pub features: DrawFeatures,
    pub state: StateCache,
    pub textures: IdMap<TextureId, Texture>,
    pub targets: IdMap<TargetId, Target>,
    pub buffers: IdMap<BufferId, Buffer>,
    pub meshes: IdMap<MeshId, Mesh>,
    pub vertex_layouts: Interner<VertexLayout>,
    pub programs: IdMap<ProgramId, Program>,
    pub pending: IdMap<PendingId, Pending>,
    pub timers: Timers,
    pub helpers: Helpers,
    pub program_in_use: ProgramId,
    pub open_pass: OpenPass,
    pub mesh_binding: MeshBinding,
    pub host: HostDrawState,
    /// The host was given a program that stores. This holds until another is used, since the host may draw again after any call.
    pub host_may_have_stored: bool,
    /// The textures that the host has the names of, and whose range of levels this scope has narrowed.
    pub narrowed_textures: Vec<TextureId>,
    /// How many uniform locations have been looked up.
    pub lookups: u64,
    pub shows_labels: bool,
    #[cfg(any(feature = "headless", feature = "window"))]
    pub owned_context: Option<Box<dyn OwnedContext>>,
}

/// Objects that are made on first need, and live as long as the context.
#[derive(Default)]
pub(super) struct Helpers {
    pub empty_vertex_array: Option<glow::VertexArray>,
    pub framebuffers: ScratchFramebuffers,
    pub copy_bits_programs: Vec<CopyBitsProgram>,
    pub samplers: SamplerObjects,
    /// The buffers that late reads have finished with, oldest first.
    pub pack_buffers: Vec<PixelBuffer>,
    pub unpack_buffer: Option<PixelBuffer>,
    /// The texture through which a large picture was last read upside down.
    pub reversed_copy: Option<TextureId>,
    /// Where rows are gathered that GL cannot take from the caller's memory. Words are aligned for any type of texel.
    pub gathered_rows: Vec<u32>,
}

impl Device {
    /// # Safety
    ///
    /// The context must be current, and `glow` alive, now and at every later call.
    pub unsafe fn new(glow: &Arc<glow::Context>, extras: Extras) -> Result<Self> {
        let mut gl = Functions { glow: Arc::downgrade(glow), extras: Extras::default() };
        let capabilities = Capabilities::query(&gl)?;
        gl.extras = extras.supported_by(&capabilities);
        Ok(Self {
            state: StateCache::new(gl.clone(), capabilities.indexed_outputs),
            timers: Timers::new(gl.clone()),
            features: DrawFeatures::query(&gl, capabilities.compatibility),
            gl,
            capabilities,
            textures: IdMap::default(),
            targets: IdMap::default(),
            buffers: IdMap::default(),
            meshes: IdMap::default(),
            vertex_layouts: Interner::default(),
            programs: IdMap::default(),
            pending: IdMap::default(),
            helpers: Helpers::default(),
            program_in_use: ProgramId::default(),
            open_pass: OpenPass::default(),
            mesh_binding: MeshBinding::default(),
            host: HostDrawState::default(),
            host_may_have_stored: false,
            narrowed_textures: Vec::new(),
            lookups: 0,
            shows_labels: false,
            #[cfg(any(feature = "headless", feature = "window"))]
            owned_context: None,
        })
    }

    /// Makes a context of our own current, and fails if a WebGL context is lost. Any other is the host's to keep current.
    pub fn make_current(&mut self) -> Result<()> {
        #[cfg(any(feature = "headless", feature = "window"))]
        if let Some(context) = &self.owned_context {
            return context.make_current();
        }
        #[cfg(target_arch = "wasm32")]
        self.state.web.check_alive()?;
        Ok(())
    }

    /// Runs `work`, and then undoes its changes of state, even in the middle of a `bind`.
    pub fn restoring_state<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.state.begin_nested();
        let result = work(self);
        self.state.end_nested(outer);
        result
    }

    /// Runs calls that can fail for want of memory or support, which GL tells only through its error flag.
    pub fn checked(&self, what: &str, calls: impl FnOnce()) -> Result<()> {
        // Errors that the host left are not ours to report. A lost context may return one for ever.
        const MOST_OLD_ERRORS: usize = 8;
        for _ in 0..MOST_OLD_ERRORS {
            if self.take_error() == glow::NO_ERROR {
                break;
            }
        }
        calls();
        match self.take_error() {
            glow::NO_ERROR => Ok(()),
            code => Err(error_of(code, what)),
        }
    }

    /// The error for a call that made no object, or that returned null.
    pub fn failure(&self, what: &str) -> Error {
        error_of(self.take_error(), what)
    }

    /// The error for something that this context lacks. `need` says what would have it.
    pub fn unsupported(&self, need: &str) -> Error {
        Error::Unsupported(format!("{need}; this is {}", self.capabilities.name))
    }

    fn take_error(&self) -> u32 {
        // SAFETY: the context is current.
        unsafe { self.gl.get_error() }
    }

    fn free_program(&mut self, program: ProgramId) {
        let raw = self.programs.remove(program).raw;
        // SAFETY: the context is current, and the program is ours.
        unsafe {
            // `bind` may have left it in use, and then GL would keep it.
            if self.state.driver_holds(StateItem::Program(Some(raw))) {
                self.gl.use_program(None);
            }
            self.gl.delete_program(raw);
        }
    }
}

/// The error for a code of `glGetError`, which was raised as we tried to do `what`.
fn error_of(code: u32, what: &str) -> Error {
    match code {
        glow::OUT_OF_MEMORY => Error::OutOfMemory(format!("could not {what}: the device is out of memory")),
        glow::CONTEXT_LOST | CONTEXT_LOST_WEBGL => Error::DeviceLost(format!("could not {what}: the context was lost")),
        glow::NO_ERROR => Error::Driver(format!("could not {what}, and the driver gives no reason")),
        _ => Error::Driver(format!("could not {what}: the driver refused, with error {code:#06x}")),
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
        self.make_current()?;
        self.close_pass();
        self.state.begin(host_state);
        self.finish_host_stores();
        Ok(())
    }

    fn end(&mut self) {
        if self.make_current().is_ok() {
            self.close_pass();
            self.widen_lent_textures();
            self.state.restore();
        }
    }

    fn free(&mut self, resource: ResourceId) {
        // Restoring empties both the cache and the host's saved state. Neither may keep this name, since GL reuses names.
        self.state.restore();
        match resource {
            ResourceId::Texture(texture) => self.free_texture(texture),
            ResourceId::Target(target) => self.free_target(target),
            // SAFETY: the context is current, and the buffer is ours.
            ResourceId::Buffer(buffer) => unsafe { self.gl.delete_buffer(self.buffers.remove(buffer).raw) },
            ResourceId::Mesh(mesh) => self.free_mesh(mesh),
            ResourceId::Program(program) => self.free_program(program),
            ResourceId::Pending(pending) => self.free_pending(pending),
        }
    }

    fn free_spares(&mut self) {
        self.timers.free_spares();
        self.free_pack_buffers();
        self.free_unpack_buffer();
        self.free_reversed_copy();
    }

    fn forget_everything(&mut self) {
        self.state.forget();
        self.textures = IdMap::default();
        self.narrowed_textures.clear();
        self.targets = IdMap::default();
        self.buffers = IdMap::default();
        self.meshes = IdMap::default();
        self.open_pass = OpenPass::default();
        self.programs = IdMap::default();
        self.pending = IdMap::default();
        self.timers.forget();
        self.helpers = Helpers::default();
        self.host = HostDrawState::default();
    }
}
