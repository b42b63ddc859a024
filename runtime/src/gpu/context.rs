//! A context of any backend.

use std::{
    cell::{Cell, RefCell, RefMut},
    rc::Rc,
    sync::Arc,
};

use super::{
    api::Functions,
    programs::{IDLE_PROGRAMS, Programs},
};
use crate::{
    backend::{Access, Backend, Limits},
    error::{Error, Result},
    resource::{Format, Handle, Object, Owner},
};

/// Counts since the context was made. Subtract two to count a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Values, and spans of arrays and blocks, that were sent.
    pub uploads: u64,
    /// Values that were hashed and found unchanged. One that is not even queued is not counted.
    pub skips: u64,
    /// The bytes of all uploads.
    pub bytes: u64,
    /// Uniform locations that were looked up.
    pub lookups: u64,
    /// Draws and dispatches, those inside `bound` included.
    pub draws: u64,
}

impl Stats {
    #[inline(always)]
    pub(crate) fn count_upload(&mut self, bytes: usize) {
        self.uploads += 1;
        self.bytes += bytes as u64;
    }
}

impl std::ops::Sub for Stats {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            uploads: self.uploads.saturating_sub(earlier.uploads),
            skips: self.skips.saturating_sub(earlier.skips),
            bytes: self.bytes.saturating_sub(earlier.bytes),
            lookups: self.lookups.saturating_sub(earlier.lookups),
            draws: self.draws.saturating_sub(earlier.draws),
        }
    }
}

thread_local! {
    /// Counts the calls into all contexts of this thread. While it stands still, no state of ours has been touched.
    static TURN: Cell<u64> = const { Cell::new(1) };
}

/// A context of any backend. `Gl` and `Vulkan` deref to it, so `&mut gl` serves wherever one is asked for.
pub struct Gpu {
    pub(crate) shared: Rc<Shared>,
    pub(crate) functions: Functions,
}

pub(crate) struct Shared {
    pub context: RefCell<Context>,
    /// Apart from the other counts, so that a draw with nothing to send need not borrow the context.
    draws: Cell<u64>,
    scopes: Cell<usize>,
}

pub(crate) struct Context {
    pub backend: Box<dyn Backend>,
    pub owner: Arc<Owner>,
    pub programs: Programs,
    pub stats: Stats,
    /// Room for an array's words on their way to the driver.
    pub scratch: Vec<u32>,
}

impl Shared {
    pub fn new(backend: impl Backend) -> Rc<Self> {
        let (owner, programs, stats, scratch) = Default::default();
        let context = RefCell::new(Context { backend: Box::new(backend), owner, programs, stats, scratch });
        Rc::new(Self { context, draws: Cell::new(0), scopes: Cell::new(0) })
    }
}

impl Gpu {
    /// Runs `work`, in which only this library calls the API. The host's state is saved once and put back at the end.
    ///
    /// A call outside a scope is a scope of its own. `bind` and `bound` put the host's state back before they act.
    pub fn scope<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let _scope = Scope::enter(self);
        work(self)
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        let context = self.shared.context.borrow();
        Stats { draws: self.shared.draws.get(), lookups: context.backend.lookups(), ..context.stats }
    }

    /// What the device allows.
    pub fn limits(&self) -> Limits {
        self.shared.context.borrow().backend.limits().clone()
    }

    /// The device and its driver, for people to read.
    pub fn name(&self) -> String {
        self.shared.context.borrow().backend.name().to_owned()
    }

    /// Whether a [`Target`](super::Target) can have this format. GLES may lack the float ones.
    pub fn can_draw_to(&self, format: Format) -> bool {
        self.shared.context.borrow().backend.can_draw_to(format)
    }

    /// Whether a sampler can blend texels of this format. Others are read as nearest.
    pub fn can_filter(&self, format: Format) -> bool {
        self.shared.context.borrow().backend.can_filter(format)
    }

    /// Frees all that was dropped, and the programs that no shader uses.
    ///
    /// Every call frees the former, and only a few of the latter are kept, so this matters only when you are done
    /// with a context that lives on.
    pub fn free_unused(&mut self) -> Result<()> {
        self.run(Access::Borrow, |context| {
            context.free_idle_programs(0);
            Ok(())
        })
    }

    /// Starts afresh after the context was lost, without calling the API.
    ///
    /// Shaders, blocks and filters rebuild themselves at their next draw. Textures and targets must be made again.
    pub fn reset_after_loss(&mut self) {
        let mut context = self.shared.context.borrow_mut();
        context.backend.forget();
        context.owner.retire();
        (context.owner, context.programs) = Default::default();
        Self::next_turn();
    }

    /// The one way in: frees what was dropped, and runs `work` on a backend that is ready.
    pub(crate) fn run<R>(&self, access: Access, work: impl FnOnce(&mut Context) -> Result<R>) -> Result<R> {
        let _scope = (access == Access::Borrow).then(|| Scope::enter(self));
        let context = &mut *self.context()?;
        Self::next_turn();
        context.backend.begin(access)?;
        if let Some(dropped) = context.owner.take_dropped() {
            dropped.into_iter().for_each(|object| context.backend.free(object));
            context.free_idle_programs(IDLE_PROGRAMS);
        }
        work(context)
    }

    /// The context as the last [`run`](Self::run) left it, for a caller who has seen that the turn is unchanged.
    #[inline]
    pub(crate) fn context(&self) -> Result<RefMut<'_, Context>> {
        self.shared.context.try_borrow_mut().map_err(|_| reentered())
    }

    /// Another handle to this context.
    pub(crate) fn share(&self) -> Self {
        Self { shared: self.shared.clone(), functions: self.functions.clone() }
    }

    #[inline(always)]
    pub(crate) fn turn() -> u64 {
        TURN.get()
    }

    pub(crate) fn next_turn() {
        TURN.set(TURN.get() + 1);
    }

    #[inline(always)]
    pub(crate) fn count_draw(&self) {
        self.shared.draws.set(self.shared.draws.get() + 1);
    }
}

#[cold]
fn reentered() -> Error {
    Error::Usage("the context was used from a `check` or `visit` function, in the middle of a draw".into())
}

/// Ends the backend's work when the outermost one is dropped, by a panic too.
pub(crate) struct Scope(Gpu);

impl Scope {
    pub fn enter(gpu: &Gpu) -> Self {
        gpu.shared.scopes.set(gpu.shared.scopes.get() + 1);
        Self(gpu.share())
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        let scopes = &self.0.shared.scopes;
        scopes.set(scopes.get() - 1);
        if let (0, Ok(mut context)) = (scopes.get(), self.0.context()) {
            Gpu::next_turn();
            context.backend.end();
        }
    }
}

impl Context {
    pub fn handle(&self, object: Object) -> Handle {
        Handle::new(&self.owner, object)
    }

    /// The backend's number for a handle. `what` names the object in an error.
    pub fn id(&self, handle: &Handle, what: &str) -> Result<usize> {
        handle.id_in(&self.owner).ok_or_else(|| Error::Usage(format!("{what} {}", Self::FOREIGN)))
    }

    pub const FOREIGN: &str = "belongs to another context, or to one that was lost; make it again on this one";
}

impl Drop for Context {
    fn drop(&mut self) {
        self.owner.retire();
    }
}
