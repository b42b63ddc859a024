//! The backend's objects, and its scope.

use std::sync::{Arc, Weak};

use glow::HasContext;
use slab::Slab;

use super::{
    buffers::Buffer, capabilities::Capabilities, extras::Extras, host_draws::HostState, link::Program,
    setting::Setting, state::State, targets::Framebuffer, textures::Texture,
};
use crate::{
    backend::{Access, Backend, Limits},
    error::{Error, Result},
    resource::{Object, SamplerType, Sampling},
};

const CONTEXT_LOST_WEBGL: u32 = 0x9242;

/// The GL functions, held weakly: glow calls GL as it is dropped, so it must not outlive the host's last `Arc`.
#[derive(Clone)]
pub(super) struct Functions {
    glow: Weak<glow::Context>,
    pub extras: Extras,
}

impl std::ops::Deref for Functions {
    type Target = glow::Context;

    #[inline(always)]
    fn deref(&self) -> &glow::Context {
        // SAFETY: a `Device` is used only through a `Gpu`, which holds a strong `Arc`, and its drop calls no GL.
        unsafe { &*self.glow.as_ptr() }
    }
}

pub(super) struct Device {
    pub gl: Functions,
    pub capabilities: Capabilities,
    pub state: State,
    pub textures: Slab<Texture>,
    pub targets: Slab<Framebuffer>,
    pub buffers: Slab<Buffer>,
    pub programs: Slab<Program>,
    pub helpers: Helpers,
    /// The program of the last `use_program`.
    pub in_use: usize,
    pub host: HostState,
    /// The host was given a program with a storage block, and no barrier has followed its draws yet.
    pub host_may_have_stored: bool,
    pub lookups: u64,
    #[cfg(feature = "headless")]
    pub headless: Option<super::headless::Headless>,
}

/// Objects that are made on first need and live as long as the context.
#[derive(Default)]
pub(super) struct Helpers {
    pub empty_vertex_array: Option<glow::VertexArray>,
    /// For drawing and for reading, each with one colour and with depth alone.
    pub framebuffers: [[Option<glow::Framebuffer>; 2]; 2],
    pub copy_program: Option<usize>,
    /// By sampling, and whether it compares.
    pub samplers: Vec<((Sampling, bool), glow::Sampler)>,
    /// The textures that unset samplers read.
    pub blacks: Vec<(SamplerType, usize)>,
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
            state: State::new(gl.clone(), capabilities.indexed_outputs),
            gl,
            capabilities,
            textures: Slab::new(),
            targets: Slab::new(),
            buffers: Slab::new(),
            programs: Slab::new(),
            helpers: Helpers::default(),
            in_use: 0,
            host: HostState::default(),
            host_may_have_stored: false,
            lookups: 0,
            #[cfg(feature = "headless")]
            headless: None,
        })
    }

    pub fn make_current(&mut self) -> Result<()> {
        #[cfg(feature = "headless")]
        if let Some(headless) = &self.headless {
            return headless.make_current();
        }
        #[cfg(target_arch = "wasm32")]
        self.state.web.check_alive()?;
        Ok(())
    }

    /// Runs calls that can fail for want of memory or support, which GL tells only through its error flag.
    pub fn checked(&self, what: &str, calls: impl FnOnce()) -> Result<()> {
        // SAFETY: current.
        let error = || Some(unsafe { self.gl.get_error() }).filter(|&code| code != glow::NO_ERROR);
        // Errors that the host left are not ours to report. A lost context may return one for ever.
        std::iter::from_fn(error).take(8).for_each(drop);
        calls();
        let reason = match error() {
            None => return Ok(()),
            Some(glow::OUT_OF_MEMORY) => "the device is out of memory".into(),
            Some(glow::CONTEXT_LOST | CONTEXT_LOST_WEBGL) => "the context was lost".into(),
            Some(code) => format!("the driver refused, with error {code:#06x}"),
        };
        Err(Error::Driver(format!("could not {what}: {reason}")))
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
        self.make_current()?;
        self.state.begin(access);
        if std::mem::take(&mut self.host_may_have_stored) {
            // SAFETY: current, and a program with a storage block linked, so the context has this function.
            unsafe { self.gl.memory_barrier(glow::ALL_BARRIER_BITS) };
        }
        Ok(())
    }

    fn end(&mut self) {
        if self.make_current().is_ok() {
            self.state.restore();
        }
    }

    fn free(&mut self, object: Object) {
        // GL reuses names, so neither the cache nor the host's saved state may keep this one.
        self.state.restore();
        match object {
            Object::Texture(id) => self.free_texture(id),
            Object::Target(id) => self.free_target(id),
            // SAFETY: current, and the buffer is ours.
            Object::Buffer(id) => unsafe { self.gl.delete_buffer(self.buffers.remove(id).raw) },
            Object::Program(id) => {
                let raw = self.programs.remove(id).raw;
                // SAFETY: current, and the program is ours.
                unsafe {
                    // `bind` may have left it in use, and then GL would keep it.
                    if self.state.is_bound(Setting::Program(Some(raw))) {
                        self.gl.use_program(None);
                    }
                    self.gl.delete_program(raw);
                }
            }
        }
    }

    fn forget(&mut self) {
        self.state.forget();
        (self.textures, self.targets, self.buffers, self.programs, self.helpers, self.host) = Default::default();
    }
}
