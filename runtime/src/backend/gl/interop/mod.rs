//! The public face of the OpenGL backend: making a [`Gl`], and sharing raw objects with the host.

#[cfg(feature = "headless")]
mod headless;
mod objects;
#[cfg(any(feature = "headless", feature = "window"))]
mod owned;
#[cfg(feature = "egui_glow")]
mod painter;
#[cfg(target_arch = "wasm32")]
mod webgl;
#[cfg(feature = "window")]
pub(crate) mod window;

use std::{
    any::Any,
    cell::RefCell,
    fmt,
    ops::{Deref, DerefMut},
    rc::Rc,
    sync::{Arc, Weak},
};

use super::{device::Device, extras::Extras};
use crate::{
    backend::ApiFunctions,
    error::{Error, Result},
    gpu::{Api, Context, Gpu, Scope, Sealed, SharedContext},
    resource::ProgramId,
};

/// An OpenGL context: 3.3 core or later, GLES 3.0 or later, or WebGL2. It derefs to a [`Gpu`].
///
/// Dropping it makes no GL call, since the host may have destroyed the context first.
///
/// ```
/// use uniformly::{Format, Gl, Target, glam::{Vec4, uvec2}};
///
/// let mut gl = Gl::headless()?; // or `Gl::from_glow`, for a context of yours
/// let target = Target::new(&mut gl, uvec2(4, 4), Format::Rgba8)?;
/// target.clear(&mut gl, Vec4::ONE, 1.0)?;
/// assert_eq!(target.read(&mut gl)?[0], Vec4::ONE);
/// # Ok::<(), uniformly::Error>(())
/// ```
pub struct Gl {
    gpu: Gpu,
    // This field is last, so that `gpu` has let go of the glow context by the time that it is dropped.
    _prune: PruneOnDrop,
}

impl Gl {
    /// Works inside your context. Two `Gl`s made from one `Arc` on one thread are one context, with one cache.
    ///
    /// On the web glow cannot read a binding, so those that a call uses are left empty. `from_webgl2` puts them back.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`], if the context is older than OpenGL 3.3 or GLES 3.0.
    ///
    /// # Safety
    ///
    /// The context must be current on this thread now, and whenever this `Gl` is used. Using a headless `Gl` on the
    /// same thread makes that one current.
    pub unsafe fn from_glow(glow: Arc<glow::Context>) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        unsafe { Self::with_extras(glow, Extras::default()) }
    }

    /// Works inside your context, through its `GetProcAddress`. This suits a host on another version of glow, or none.
    ///
    /// # Errors
    ///
    /// As for [`from_glow`](Self::from_glow), and [`Error::Driver`] if no context is current.
    ///
    /// # Safety
    ///
    /// As for [`from_glow`](Self::from_glow), and `loader` must return that context's functions, or null.
    #[cfg(not(target_arch = "wasm32"))]
    pub unsafe fn from_loader(mut loader: impl FnMut(&std::ffi::CStr) -> *const std::ffi::c_void) -> Result<Self> {
        type GetString = unsafe extern "system" fn(u32) -> *const u8;
        // SAFETY: the caller promises that this is `glGetString` or null, and that the context is current. A
        // version that is not null is a string that lasts as long as the context.
        unsafe {
            // glow asks for the version as it loads, and would panic if there were none.
            let get_string = std::mem::transmute::<*const std::ffi::c_void, Option<GetString>>(loader(c"glGetString"));
            let version = get_string.map_or(std::ptr::null(), |get_string| get_string(glow::VERSION));
            if version.is_null() {
                return Err(Error::Driver("no OpenGL context is current, or the loader does not reach it".into()));
            }
            let version = std::ffi::CStr::from_ptr(version.cast()).to_bytes();
            let mut loader = |name: &std::ffi::CStr| loader(super::extras::name_in_context(version, name));
            let extras = Extras::load(&mut loader);
            Self::with_extras(Arc::new(glow::Context::from_loader_function_cstr(loader)), extras)
        }
    }

    /// # Safety
    ///
    /// As for [`from_glow`](Self::from_glow), and `extras` must be that context's.
    unsafe fn with_extras(glow: Arc<glow::Context>, extras: Extras) -> Result<Self> {
        KnownContext::prune();
        let shared = match KnownContext::find(&glow) {
            Some(shared) => shared,
            None => {
                // SAFETY: the context is current, and every `Gpu` that reaches the device holds `glow`.
                let shared = SharedContext::new(unsafe { Device::new(&glow, extras) }?);
                KnownContext::add(&glow, &shared);
                shared
            }
        };
        Ok(Self { gpu: Gpu::new(shared, ApiFunctions::Gl(glow)), _prune: PruneOnDrop })
    }

    /// The glow context, for your own calls. A context that the library made becomes current.
    pub fn glow(&self) -> &Arc<glow::Context> {
        // If this fails, the next call that can return an error says why.
        _ = self.gpu.context().and_then(|mut context| Device::of(&mut context)?.make_current());
        self.functions()
    }

    /// [`Gpu::scope`], with a `Gl` inside.
    pub fn scope<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let _scope = Scope::enter(self);
        work(self)
    }

    pub(crate) fn raw_program(context: &mut Context, program: ProgramId) -> Result<glow::Program> {
        Ok(Device::of(context)?.programs[program].raw)
    }

    /// Safe code can swap the `Gpu` inside a `Gl`, so the functions are always taken from that `Gpu`.
    #[inline(always)]
    fn functions(&self) -> &Arc<glow::Context> {
        match self.gpu.functions() {
            ApiFunctions::Gl(glow) => glow,
            #[cfg(feature = "vulkan")]
            ApiFunctions::Vulkan(_) => panic!("the `Gpu` inside a `Gl` was swapped for one of Vulkan"),
        }
    }
}

impl Gpu {
    /// This context as a [`Gl`], if it is one.
    pub fn as_gl(&self) -> Option<Gl> {
        matches!(self.functions(), ApiFunctions::Gl(_)).then(|| Gl { gpu: self.share(), _prune: PruneOnDrop })
    }
}

impl Sealed for Gl {}

impl Api for Gl {
    type Raw<'a> = &'a glow::Context;
    const DEFERS_WORK: bool = false;

    #[inline(always)]
    fn gpu(&mut self) -> &mut Gpu {
        &mut self.gpu
    }

    #[inline(always)]
    fn raw_for_draw(&self) -> &glow::Context {
        self.functions()
    }
}

impl Device {
    /// The backend of a context, if that is an OpenGL one.
    fn of(context: &mut Context) -> Result<&mut Self> {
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

impl fmt::Debug for Gl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gl({})", self.name())
    }
}

/// A context that this thread has made a `Gl` of.
///
/// The entry outlives its `Gl`s for as long as the host keeps the glow context, so a callback that makes a `Gl` in each
/// frame finds its programs again.
struct KnownContext {
    glow: Weak<glow::Context>,
    shared: Rc<SharedContext>,
}

thread_local! {
    static KNOWN_CONTEXTS: RefCell<Vec<KnownContext>> = const { RefCell::new(Vec::new()) };
}

impl KnownContext {
    fn find(glow: &Arc<glow::Context>) -> Option<Rc<SharedContext>> {
        KNOWN_CONTEXTS.with_borrow(|contexts| {
            contexts.iter().find(|known| known.glow.as_ptr() == Arc::as_ptr(glow)).map(|known| known.shared.clone())
        })
    }

    fn add(glow: &Arc<glow::Context>, shared: &Rc<SharedContext>) {
        KNOWN_CONTEXTS.with_borrow_mut(|all| all.push(Self { glow: Arc::downgrade(glow), shared: shared.clone() }));
    }

    /// Drops the entries whose glow context nobody holds any more.
    fn prune() {
        // The list is already gone if a `Gl` is dropped as its thread ends.
        _ = KNOWN_CONTEXTS.try_with(|all| all.borrow_mut().retain(|known| known.glow.strong_count() > 0));
    }
}

struct PruneOnDrop;

impl Drop for PruneOnDrop {
    fn drop(&mut self) {
        KnownContext::prune();
    }
}
