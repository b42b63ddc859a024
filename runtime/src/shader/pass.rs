//! `bound`: many draws of the host's with one shader.

use std::ops::{Deref, DerefMut};

use super::{Holder, ObjectRange, Shader, Store, destination::Destination};
use crate::{
    backend::Turn,
    error::Result,
    gpu::Api,
    uniform::{FieldMask, Uniform, Uniforms, Values},
};

/// A shader inside [`Shader::bound`]. It has the shader's fields and setters.
pub struct Pass<'a, U, A> {
    shader: &'a mut Shader<U>,
    api: &'a mut A,
    /// The turn in which the program, its textures and its blocks were set up. In any other, they must be set up again.
    ///
    /// It is `Turn::NEVER` during each update, so that an error or a panic makes the next draw start afresh.
    set_up_in: Turn,
    /// The [`Uniforms::revision`] of the values at that time.
    revision: u64,
    /// The fields that hold blocks, which can change without this shader being told.
    block_fields: FieldMask,
    /// The objects that the next draw reads, in a batch.
    objects: Option<ObjectRange<'a>>,
}

/// Gives the host its state back even if its draws panic.
struct EndOnDrop<'a, U: Uniforms, A: Api>(Pass<'a, U, A>);

impl<U: Uniforms, A: Api> Drop for EndOnDrop<'_, U, A> {
    fn drop(&mut self) {
        self.0.end();
    }
}

impl<U: Uniforms> Shader<U> {
    /// Draws many meshes of your own: before each [`Pass::draw`], what changed is sent.
    ///
    /// It touches what [`bind`](Self::bind) does. Inside, leave the program and our bindings alone: they are cached.
    pub fn bound<A: Api, R>(&mut self, api: &mut A, draws: impl FnOnce(&mut Pass<U, A>) -> Result<R>) -> Result<R> {
        Pass::run(self, api, draws)
    }

    /// The GL name of the program, linked now if need be, for setting its `external` uniforms. Shaders of one source
    /// share it, and it is valid until this one is dropped or its source changes.
    #[cfg(feature = "gl")]
    pub fn raw(&mut self, gl: &mut crate::backend::gl::interop::Gl) -> Result<glow::Program> {
        use crate::backend::{HostState, gl::interop::Gl};
        gl.run(HostState::Overwrite, |context| {
            self.link_with_fallback(context, None)?;
            Gl::raw_program(context, self.links.selected().program)
        })
    }
}

impl<'a, U: Uniforms, A: Api> Pass<'a, U, A> {
    /// Sends what changed, then calls `draw`, which issues your draw call. After an error it is not called.
    #[inline(always)]
    pub fn draw<R>(&mut self, draw: impl FnOnce(A::Raw<'_>) -> R) -> Result<R> {
        if self.set_up_in != Turn::current() || self.shader.has_mail() {
            self.set_up()?;
        } else if self.shader.dirty.union(self.block_fields) != FieldMask::EMPTY {
            self.update()?;
        }
        self.api.gpu().count_draw();
        Ok(draw(self.api.raw_for_draw()))
    }

    /// The context, for any other call between two draws. The next draw sets everything up again.
    pub fn api(&mut self) -> &mut A {
        // The caller could even swap it for another context.
        self.end();
        self.api
    }

    #[inline(always)]
    pub(crate) fn run<R>(shader: &'a mut Shader<U>, api: &'a mut A, draws: impl FnOnce(&mut Self) -> R) -> R {
        let pass =
            Self { shader, api, set_up_in: Turn::NEVER, revision: 0, block_fields: FieldMask::EMPTY, objects: None };
        draws(&mut EndOnDrop(pass).0)
    }

    /// Makes the next draws read these objects of a batch.
    pub(crate) fn select_objects(&mut self, objects: ObjectRange<'a>) -> Result<()> {
        let previous = self.objects.replace(objects);
        let is_set_up = self.set_up_in == Turn::current();
        self.set_up_in = Turn::NEVER;
        if is_set_up {
            let context = &mut *self.api.gpu().context()?;
            objects.bind(context, self.shader.links.selected(), previous.as_ref())?;
            context.backend.ready_for_host()?;
            self.set_up_in = Turn::current();
        }
        Ok(())
    }

    /// The name of an attribute that the draw which was just issued advances within this many instances.
    pub(crate) fn instanced_attribute(&mut self, instances: usize) -> Result<Option<String>> {
        if self.set_up_in != Turn::current() {
            return Ok(None);
        }
        let context = &mut *self.api.gpu().context()?;
        let program = self.shader.links.selected().program;
        if context.programs[program].linked.attributes.is_empty() {
            return Ok(None);
        }
        Ok(context.backend.instanced_attribute(program, instances))
    }

    #[inline(never)]
    fn set_up(&mut self) -> Result<()> {
        self.set_up_in = Turn::NEVER;
        self.shader.prepare_for_host(self.api.gpu(), Destination::InsideBound, self.objects.as_ref())?;
        self.shader.begin_steady_uploads(&mut *self.api.gpu().context()?);
        self.set_up_in = Turn::current();
        self.revision = self.shader.values.revision();
        self.block_fields = self.shader.links.selected().bindings.block_fields;
        Ok(())
    }

    /// Sends what changed, to a program that is still set up.
    #[inline]
    fn update(&mut self) -> Result<()> {
        if self.revision != self.shader.values.revision() {
            return self.set_up();
        }
        let set_up_in = std::mem::replace(&mut self.set_up_in, Turn::NEVER);
        let gpu = &*self.api.gpu();
        let context = &mut *gpu.context()?;
        self.shader.check_rules()?;
        self.shader.upload_dirty(context, Destination::InsideBound, gpu.functions())?;
        if A::DEFERS_WORK {
            context.backend.ready_for_host()?;
        }
        self.set_up_in = set_up_in;
        Ok(())
    }

    fn end(&mut self) {
        self.set_up_in = Turn::NEVER;
        if let Ok(mut context) = self.api.gpu().context() {
            context.backend.end_host_draws();
        }
    }
}

impl<A> Pass<'_, Values, A> {
    /// See [`Shader::set`].
    pub fn set(&mut self, name: &str, value: impl Uniform) {
        self.shader.set(name, value);
    }
}

impl<U, A> Holder for &mut Pass<'_, U, A> {
    type Values = U;
}

impl<U, A, T> Store<T> for &mut Pass<'_, U, A> {
    #[inline(always)]
    fn store(self, index: usize, field: fn(&mut U) -> &mut T, value: T) {
        self.shader.store(index, field, value);
    }
}

impl<U, A> Deref for Pass<'_, U, A> {
    type Target = U;

    #[inline(always)]
    fn deref(&self) -> &U {
        self.shader
    }
}

impl<U, A> DerefMut for Pass<'_, U, A> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut U {
        self.shader
    }
}
