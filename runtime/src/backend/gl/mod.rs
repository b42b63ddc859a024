//! OpenGL 3.3 core, GLES 3.0 and WebGL2, on glow.
//!
//! The context is usually someone else's, so nothing here assumes any state. Every change goes through
//! [`state::State`], which queries a setting the first time it is touched and puts it back at the end of the scope.
//!
//! # Safety
//!
//! Every GL call needs its context to be current. The `from_*` constructors make that the caller's promise, and a
//! headless context makes itself current in `begin` and `end`. The backend is reachable only through [`Gpu`], which
//! calls `begin` first and passes only numbers that this backend gave out. A SAFETY comment that says "current" means
//! this. Calls that pass memory say why its length is right.

mod buffers;
mod capabilities;
mod device;
mod extras;
mod formats;
#[cfg(feature = "headless")]
mod headless;
mod host_draws;
mod interop;
mod link;
#[cfg(feature = "egui_glow")]
mod painter;
mod passes;
mod read_back;
mod refusals;
mod samplers;
mod setting;
mod state;
mod targets;
mod textures;
mod uniforms;
#[cfg(target_arch = "wasm32")]
mod web;

use std::{
    any::Any,
    cell::RefCell,
    ops::{Deref, DerefMut},
    rc::Rc,
    sync::{Arc, Weak},
};

use device::Device;
use extras::Extras;

use crate::{
    error::{Error, Result},
    gpu::{
        Api, Gpu,
        api::{Functions, sealed::Sealed},
        context::{Scope, Shared},
    },
};

thread_local! {
    /// The contexts of this thread. An entry outlives its `Gl`s for as long as the host keeps its glow context, so a
    /// callback that makes a `Gl` each frame finds its programs again.
    static CONTEXTS: RefCell<Vec<(Weak<glow::Context>, Rc<Shared>)>> = const { RefCell::new(Vec::new()) };
}

/// An OpenGL context: 3.3 core or later, GLES 3.0 or later, or WebGL2.
///
/// Dropping it makes no GL call, since the host may have destroyed the context first.
pub struct Gl {
    gpu: Gpu,
    glow: Arc<glow::Context>,
    // Last, so that it runs once the fields above have let go.
    _sweep: Sweep,
}

impl Gl {
    /// Works inside your context. Two `Gl`s made from one `Arc` on one thread are one context, with one cache.
    ///
    /// On the web glow cannot read a binding, so those that a call uses are left empty. `from_webgl2` puts them back.
    ///
    /// # Safety
    ///
    /// The context must be current on this thread now, and whenever this `Gl` is used. Using a headless `Gl` on the
    /// same thread makes that one current.
    pub unsafe fn from_glow(glow: Arc<glow::Context>) -> Result<Self> {
        // SAFETY: as the caller promises.
        unsafe { Self::with_extras(glow, Extras::default()) }
    }

    /// # Safety
    ///
    /// As for [`from_glow`](Self::from_glow), and `extras` must be that context's.
    unsafe fn with_extras(glow: Arc<glow::Context>, extras: Extras) -> Result<Self> {
        Sweep::run();
        let known = CONTEXTS.with_borrow(|contexts| {
            contexts.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(&glow)).map(|(_, shared)| shared.clone())
        });
        let shared = match known {
            Some(shared) => shared,
            None => {
                // SAFETY: the context is current, and every `Gpu` that reaches the device holds `glow`.
                let shared = Shared::new(unsafe { Device::new(&glow, extras) }?);
                CONTEXTS.with_borrow_mut(|contexts| contexts.push((Arc::downgrade(&glow), shared.clone())));
                shared
            }
        };
        Ok(Self { gpu: Gpu { shared, functions: Functions::Gl(glow.clone()) }, glow, _sweep: Sweep })
    }

    /// Works inside your context, through its `GetProcAddress`. This suits a host on another version of glow, or none.
    ///
    /// # Safety
    ///
    /// As for [`from_glow`](Self::from_glow), and `loader` must return that context's functions, or null.
    #[cfg(not(target_arch = "wasm32"))]
    pub unsafe fn from_loader(mut loader: impl FnMut(&std::ffi::CStr) -> *const std::ffi::c_void) -> Result<Self> {
        type GetString = unsafe extern "system" fn(u32) -> *const u8;
        // SAFETY: the caller promises that this is `glGetString` or null, and that the context is current.
        unsafe {
            // glow would panic here.
            let get_string = std::mem::transmute::<*const std::ffi::c_void, Option<GetString>>(loader(c"glGetString"));
            if get_string.is_none_or(|get_string| get_string(glow::VERSION).is_null()) {
                return Err(Error::Driver("no OpenGL context is current, or the loader does not reach it".into()));
            }
            let extras = Extras::load(&mut loader);
            Self::with_extras(Arc::new(glow::Context::from_loader_function_cstr(loader)), extras)
        }
    }

    /// The glow context, for your own calls. A headless context is made current.
    pub fn glow(&self) -> &Arc<glow::Context> {
        // If that fails, the next call that can return an error says why.
        _ = self.gpu.context().and_then(|mut context| Device::of(&mut context)?.make_current());
        &self.glow
    }

    /// [`Gpu::scope`], with a `Gl` inside.
    pub fn scope<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let _scope = Scope::enter(self);
        work(self)
    }

    pub(crate) fn raw_program(context: &mut crate::gpu::Context, index: usize) -> Result<glow::Program> {
        let id = context.programs.all[index].linked.id;
        Ok(Device::of(context)?.programs[id].raw)
    }
}

impl Gpu {
    /// This context as a [`Gl`], if it is one.
    pub fn as_gl(&self) -> Option<Gl> {
        match &self.functions {
            Functions::Gl(glow) => Some(Gl { gpu: self.share(), glow: glow.clone(), _sweep: Sweep }),
            #[cfg(feature = "vulkan")]
            Functions::Vulkan(_) => None,
        }
    }
}

impl Sealed for Gl {}

impl Api for Gl {
    type Raw<'a> = &'a glow::Context;
    const DEFERS: bool = false;

    #[inline(always)]
    fn gpu(&mut self) -> &mut Gpu {
        &mut self.gpu
    }

    #[inline(always)]
    fn raw_for_draw(&self) -> &glow::Context {
        &self.glow
    }
}

impl Device {
    fn of(context: &mut crate::gpu::Context) -> Result<&mut Self> {
        let backend: &mut dyn Any = &mut *context.backend;
        backend.downcast_mut().ok_or_else(|| Error::Usage("this context is not OpenGL".into()))
    }
}

impl Deref for Gl {
    type Target = Gpu;

    #[inline(always)]
    fn deref(&self) -> &Gpu {
        &self.gpu
    }
}

impl DerefMut for Gl {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Gpu {
        &mut self.gpu
    }
}

impl std::fmt::Debug for Gl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Gl({})", self.name())
    }
}

/// Drops the entries of contexts that nobody holds any more.
struct Sweep;

impl Sweep {
    fn run() {
        // The list is already gone if a `Gl` is dropped as its thread ends.
        _ = CONTEXTS.try_with(|contexts| contexts.borrow_mut().retain(|(glow, _)| glow.strong_count() > 0));
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        Self::run();
    }
}
