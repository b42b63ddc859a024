//! Holders of a struct of uniforms, and the way from an assignment to the driver.
//!
//! A setter stores a value and sets a bit in the holder's queue. At a draw, `link` finds the program and a `plan` that
//! pairs fields with the program's uniforms, and `send` walks the queued fields, hashes them and uploads what differs.

mod batch;
mod block;
mod block_diff;
mod block_sync;
mod block_undo;
pub(crate) mod color;
mod destination;
mod fallback;
mod fingerprint;
mod inbox;
mod link;
mod links;
mod mirror;
mod once;
mod pass;
mod plan;
mod planner;
#[cfg(feature = "reload")]
mod reload;
mod remote;
mod send;
mod sink;

use std::{
    fmt,
    hash::Hash,
    ops::{Deref, DerefMut},
    sync::{Arc, OnceLock},
};

use glam::{UVec3, Vec4};

pub use batch::Batch;
use batch::Window;
pub use block::{Block, BlockOf, Draft, Storage};
pub use color::{Present, Scratch};
use destination::{Destination, written_outputs};
use inbox::Inbox;
use links::{Links, SourceEdit};
pub use mirror::Mirror;
pub use pass::Pass;
#[cfg(feature = "reload")]
pub use reload::Reload;
pub use remote::{Edit, Remote};

use crate::{
    backend::{Access, Stencil},
    error::{Error, Result},
    gpu::{Context, Gpu, Target},
    resource::Format,
    source::{DefineValue, HasSource, Objects, Source},
    sync::unique_id,
    uniform::{FieldMask, Uniform, Uniforms, Values},
};

/// A reference to something that holds a `Values`: `&mut Shader`, `&Block`, `&Remote` and so on.
///
/// The setter traits are implemented for these, so that one method can need `&mut` on one holder and `&` on another.
pub trait Holder: Sized {
    /// The struct.
    type Values;
}

/// A [`Holder`] that can store a field of type `T`.
pub trait Store<T>: Holder {
    /// Stores `value` in the field at `index` of the schema, which `field` reaches.
    fn store(self, index: usize, field: fn(&mut Self::Values) -> &mut T, value: T);
}

/// A struct of uniforms with its GLSL. It derefs to the struct, holds no context, and draws on any.
///
/// A setter queues its one field, and borrowing the struct mutably queues them all. Either way only what changed is
/// uploaded. To use two fields in one statement, borrow once: `let u = &mut *shader`.
pub struct Shader<U> {
    values: U,
    queue: FieldMask,
    /// This shader's id, and a count of the changes that it has sent to any program.
    stamp: (u64, u64),
    inbox: OnceLock<Arc<Inbox<U>>>,
    links: Links,
    /// The targets in which a filter that is drawn alone converts colour.
    workspace: Option<Box<color::Workspace>>,
    #[cfg(feature = "reload")]
    reloader: Option<Box<reload::Reloader>>,
}

/// Which pixels of its target a full-screen draw writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    /// Those that the shader shades.
    Shaded,
    /// All of them. Those that the shader leaves out become transparent, so that nothing older shows through.
    Whole,
    /// Those that the shader shades, and that the stencil lets through.
    Stencil(Stencil),
}

impl<U: Uniforms> Shader<U> {
    /// A shader with the GLSL that `#[shader(..)]` names. Nothing reaches the GPU before the first draw.
    pub fn new(values: U) -> Self
    where
        U: HasSource,
    {
        Self::with_source(values, U::source())
    }

    /// A shader with GLSL that is known only at run time, and so is checked at the first draw.
    pub fn with_source(values: U, source: impl Into<Source>) -> Self {
        Self::with_links(values, Links::new(source.into()))
    }

    /// Draws over the whole target. It sets all the state that it depends on, and puts the host's back.
    ///
    /// A struct with a field that `expects` a meaning is a filter: its inputs and its result are converted, and pixels
    /// that it discards become transparent. Of any other, the numbers are read and written as they are.
    pub fn draw(&mut self, gpu: &mut Gpu, target: &Target) -> Result<()> {
        self.draw_covering(gpu, target, Coverage::Shaded)
    }

    /// [`draw`](Self::draw), marking or heeding the stencil of a target whose depth is `Depth24Stencil8`.
    pub fn draw_with_stencil(&mut self, gpu: &mut Gpu, target: &Target, stencil: Stencil) -> Result<()> {
        if target.depth().is_none_or(|depth| depth.format() != Format::Depth24Stencil8) {
            return Err(Error::Usage("the target has no stencil; give it the depth format `Depth24Stencil8`".into()));
        }
        self.catch_up(gpu)?;
        self.draw_numbers(gpu, target, Coverage::Stencil(stencil))
    }

    pub(crate) fn draw_covering(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        self.catch_up(gpu)?;
        if const { U::SCHEMA.treats_color() } {
            self.draw_as_filter(gpu, target)
        } else {
            self.draw_numbers(gpu, target, coverage)
        }
    }

    /// Draws with no conversion.
    fn draw_numbers(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        struct Readied {
            written: u32,
            clears: bool,
        }
        if target.viewport().is_empty() {
            return Ok(());
        }
        let stencil = if let Coverage::Stencil(stencil) = coverage { Some(stencil) } else { None };
        let ready = |shader: &mut Self, context: &mut Context| {
            shader.prepare(context, Destination::Target(target))?;
            let link = shader.links.selected();
            let program = &context.programs.all[link.program];
            let written = written_outputs(program, target)?;
            if written == 0 && stencil != Some(Stencil::Mark) {
                let fault = "writes to no colour output of its target, and `draw` writes no depth";
                return Err(Error::Usage(program.interface.with_table(|table| format!("`{}` {fault}", table.origin))));
            }
            Ok(Readied { written, clears: coverage == Coverage::Whole && link.may_skip_pixels })
        };
        self.attempt_then(gpu, Access::Borrow, ready, |Readied { written, clears }, context| {
            let canvas = target.canvas(context)?;
            if clears {
                context.backend.clear(canvas, Vec4::ZERO, None)?;
            }
            context.backend.draw(canvas, written, stencil)
        })?;
        gpu.count_draw();
        Ok(())
    }

    /// Runs a compute shader in this many work groups. Whatever comes next sees what it wrote.
    pub fn dispatch(&mut self, gpu: &mut Gpu, groups: UVec3) -> Result<()> {
        self.run_tasks(gpu)?;
        let ready = |shader: &mut Self, context: &mut Context| {
            shader.prepare(context, Destination::Compute)?;
            for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                let (needed, limit) = (groups[axis] as usize, context.backend.limits().work_groups[axis] as usize);
                Error::check_limit(format_args!("the number of work groups along {name}"), needed, limit)?;
            }
            Ok(())
        };
        self.attempt_then(gpu, Access::Borrow, ready, |(), context| context.backend.dispatch(groups))?;
        gpu.count_draw();
        Ok(())
    }

    /// Makes this the program in use, with its values, textures and blocks, for you to draw with before the next call
    /// of any shader or filter.
    ///
    /// Nothing else is touched, but for what GL ties to those: with samplers, texture unit 0 becomes the active one,
    /// and with blocks, their buffer targets and `GL_COPY_WRITE_BUFFER` are left unbound.
    pub fn bind(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.run_tasks(gpu)?;
        self.attempt(gpu, Access::Leave, |shader, context| shader.prepare(context, Destination::Unknown))
    }

    /// Whether the fragment stage writes to `layout(location = index)`. It links if need be.
    ///
    /// Where its declarations cannot be read, it is taken to write them all.
    pub fn writes_output(&mut self, gpu: &mut Gpu, index: usize) -> Result<bool> {
        gpu.run(Access::Borrow, |context| {
            self.link(context)?;
            Ok(self.selected_writes(context, index))
        })
    }

    /// Fails with `fault` unless [`writes_output`](Self::writes_output). New GLSL that fails is refused.
    pub fn require_output(&mut self, gpu: &mut Gpu, index: usize, fault: impl Fn() -> Error) -> Result<()> {
        gpu.run(Access::Borrow, |context| {
            self.link_and_check(context, None, &|shader, context| {
                if shader.selected_writes(context, index) { Ok(()) } else { Err(fault()) }
            })
        })
    }

    fn selected_writes(&self, context: &Context, index: usize) -> bool {
        let outputs = &context.programs.all[self.links.selected().program].outputs;
        outputs.as_ref().is_none_or(|outputs| matches!(outputs.get(index), Some(Some(_))))
    }

    /// The GLSL that the next draw uses. Once new text has failed, that is the last good text again.
    pub fn source(&self) -> &Source {
        self.links.source()
    }

    /// Relinks at the next draw with other GLSL, and sends every value to the new program.
    ///
    /// If that does not link, or cannot draw where the old program can, that draw returns the error. Later draws go on
    /// with the last program that worked.
    pub fn replace_source(&mut self, source: impl Into<Source>) {
        let source = source.into();
        #[cfg(feature = "reload")]
        self.follow(&source);
        self.links.edit(SourceEdit::Replace(Arc::new(source)));
    }

    /// Defines a macro, as [`replace_source`](Self::replace_source) would. The value that it already has costs no link.
    ///
    /// If several defines wait for one draw and it fails, those that work are kept.
    pub fn define(&mut self, name: &str, value: impl DefineValue) {
        self.links.edit(SourceEdit::Define { name: name.to_owned(), text: Some(value.glsl()) });
    }

    /// Removes a define, as [`replace_source`](Self::replace_source) would.
    pub fn undefine(&mut self, name: &str) {
        self.links.edit(SourceEdit::Define { name: name.to_owned(), text: None });
    }

    /// Queues work for the next draw. Tasks run in order, once, before the uploads.
    ///
    /// If one fails, so does the draw, and the tasks after it wait for the next.
    pub fn run_on_draw(&self, task: impl FnOnce(&mut Gpu) -> Result<()> + Send + 'static) {
        self.inbox().push_task(None::<()>, Box::new(task));
    }

    /// [`run_on_draw`](Self::run_on_draw), but the task takes the place of a waiting one with the same key.
    pub fn run_on_draw_keyed(&self, key: impl Hash, task: impl FnOnce(&mut Gpu) -> Result<()> + Send + 'static) {
        self.inbox().push_task(Some(key), Box::new(task));
    }

    /// A handle with the setters, for other threads.
    pub fn remote(&self) -> Remote<U> {
        Remote::new(self.inbox())
    }

    fn run_tasks(&mut self, gpu: &mut Gpu) -> Result<()> {
        if !self.has_mail() {
            return Ok(());
        }
        let result = self.inbox().run_tasks(gpu);
        // After the tasks, since a save is noted before its task is queued.
        #[cfg(feature = "reload")]
        self.reload(gpu);
        result
    }

    /// Links if need be, uses the program, and brings its values and bindings up to date.
    fn prepare(&mut self, context: &mut Context, destination: Destination) -> Result<()> {
        self.prepare_with(context, destination, None)
    }

    /// [`prepare`](Self::prepare), and with a window, for a batch's objects.
    fn prepare_with(&mut self, context: &mut Context, destination: Destination, window: Option<&Window>) -> Result<()> {
        // Our own draw has done this, and has since converted the pictures that it found.
        if !matches!(destination, Destination::Target(_)) {
            self.receive();
        }
        self.link_for(context, window.map(|window| window.layout))?;
        let (backend, program) = (&mut *context.backend, &mut context.programs.all[self.links.selected().program]);
        destination.check(program, U::SCHEMA.name)?;
        backend.use_program(program.linked.id)?;
        destination.begin(backend, program)?;
        let (flip, is_for_host) = match destination {
            Destination::Target(target) => (target.flip(), false),
            Destination::Host | Destination::Unknown => (backend.host_flip(), true),
            Destination::Compute => (None, false),
        };
        program.set_flip(backend, flip);
        self.check_rules()?;
        self.send(context, destination, None)?;
        if let Some(window) = window {
            window.bind(None, context, self.links.selected())?;
        }
        if is_for_host { context.backend.ready_for_host() } else { Ok(()) }
    }

    fn link(&mut self, context: &mut Context) -> Result<()> {
        self.link_and_check(context, None, &|_, _| Ok(()))
    }

    fn link_for(&mut self, context: &mut Context, objects: Option<Objects>) -> Result<()> {
        if self.links.select(context, &self.values, objects)? {
            self.note_new_plan();
        }
        Ok(())
    }

    /// A new plan may feed other uniforms of the same program, so the program's stamp must not match.
    fn note_new_plan(&mut self) {
        self.stamp.1 += 1;
    }
}

impl<U> Shader<U> {
    fn with_links(values: U, links: Links) -> Self {
        Self {
            values,
            queue: FieldMask::ALL,
            stamp: (unique_id(), 0),
            inbox: OnceLock::new(),
            links,
            workspace: None,
            #[cfg(feature = "reload")]
            reloader: None,
        }
    }

    /// The struct, with what remotes have sent.
    pub fn into_inner(mut self) -> U {
        self.receive();
        self.values
    }

    fn inbox(&self) -> &Arc<Inbox<U>> {
        self.inbox.get_or_init(Arc::default)
    }

    #[inline(always)]
    fn has_mail(&mut self) -> bool {
        self.inbox.get_mut().is_some_and(|inbox| inbox.has_mail())
    }

    /// Takes in what remotes have set. Every local write does this first, so the later write wins.
    #[inline(always)]
    fn receive(&mut self) {
        if let Some(inbox) = self.inbox.get_mut().filter(|inbox| inbox.has_mail()) {
            inbox.deliver(&mut self.values, &mut self.queue);
        }
    }
}

impl Shader<Values> {
    /// Adds or replaces a value, and queues that one alone.
    pub fn set(&mut self, name: &str, value: impl Uniform) {
        self.queue.insert(self.values.store(name, value));
    }
}

impl<U> Holder for &mut Shader<U> {
    type Values = U;
}

impl<U, T> Store<T> for &mut Shader<U> {
    #[inline(always)]
    fn store(self, index: usize, field: fn(&mut U) -> &mut T, value: T) {
        self.receive();
        self.queue.insert(index);
        *field(&mut self.values) = value;
    }
}

/// Reading shows a remote's value only after the next draw or local write.
impl<U> Deref for Shader<U> {
    type Target = U;

    #[inline(always)]
    fn deref(&self) -> &U {
        &self.values
    }
}

impl<U> DerefMut for Shader<U> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut U {
        self.receive();
        self.queue = FieldMask::ALL;
        &mut self.values
    }
}

/// The clone has the values that can be read now, and shares the program. Remotes, tasks and a watch stay with the original.
impl<U: Clone> Clone for Shader<U> {
    fn clone(&self) -> Self {
        Self::with_links(self.values.clone(), self.links.clone())
    }
}

impl<U: Uniforms + HasSource + Default> Default for Shader<U> {
    fn default() -> Self {
        Self::new(U::default())
    }
}

impl<U: fmt::Debug> fmt::Debug for Shader<U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shader").field(&self.values).finish()
    }
}
