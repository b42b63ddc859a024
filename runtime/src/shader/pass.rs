//! `bound`: many draws of the user's own with one shader.

use std::ops::{Deref, DerefMut};

use super::{Destination, Holder, Shader, Store, Window};
use crate::{
    backend::Access,
    error::Result,
    gpu::{Api, Gpu},
    uniform::{FieldMask, Uniform, Uniforms, Values},
};

/// A shader inside [`Shader::bound`]. It has the shader's fields and setters.
pub struct Pass<'a, U, A> {
    shader: &'a mut Shader<U>,
    api: &'a mut A,
    /// The turn in which the program and its bindings were set up. In any other, they must be set up again.
    turn: u64,
    revision: u64,
    /// The fields that hold blocks, which can change without this shader being told.
    blocks: FieldMask,
    /// The objects that the next draw reads, in a batch.
    window: Option<Window<'a>>,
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
    pub fn raw(&mut self, gl: &mut crate::backend::gl::Gl) -> Result<glow::Program> {
        gl.run(Access::Leave, |context| {
            self.link(context)?;
            crate::backend::gl::Gl::raw_program(context, self.links.selected().program)
        })
    }
}

impl<'a, U: Uniforms, A: Api> Pass<'a, U, A> {
    #[inline(always)]
    pub(super) fn run<R>(shader: &'a mut Shader<U>, api: &'a mut A, draws: impl FnOnce(&mut Self) -> R) -> R {
        let mut pass = Self { shader, api, turn: 0, revision: 0, blocks: FieldMask::EMPTY, window: None };
        let result = draws(&mut pass);
        pass.end();
        result
    }

    fn end(&mut self) {
        self.turn = 0;
        if let Ok(mut context) = self.api.gpu().context() {
            context.backend.end_host_draws();
        }
    }

    /// Sends what changed, then calls `draw`, which issues your draw call. After an error it is not called.
    #[inline(always)]
    pub fn draw<R>(&mut self, draw: impl FnOnce(A::Raw<'_>) -> R) -> Result<R> {
        if self.turn != Gpu::turn() || self.shader.has_mail() {
            self.set_up()?;
        } else if self.shader.queue.union(self.blocks) != FieldMask::EMPTY {
            self.update()?;
        }
        self.api.gpu().count_draw();
        Ok(draw(self.api.raw_for_draw()))
    }

    /// The context, for any other call between two draws. The next draw sets everything up again.
    pub fn api(&mut self) -> &mut A {
        // It could even be swapped for another context.
        self.end();
        self.api
    }

    #[inline(never)]
    fn update(&mut self) -> Result<()> {
        if self.revision != self.shader.values.revision() {
            return self.set_up();
        }
        let turn = std::mem::take(&mut self.turn);
        let (gpu, shader) = (&*self.api.gpu(), &mut *self.shader);
        let context = &mut *gpu.context()?;
        shader.check_rules()?;
        shader.send(context, Destination::Host, Some(gpu))?;
        if A::DEFERS {
            context.backend.ready_for_host()?;
        }
        self.turn = turn;
        Ok(())
    }

    /// Makes the next draws read other objects.
    pub(super) fn show(&mut self, window: Window<'a>) -> Result<()> {
        let bound = self.window.replace(window);
        if std::mem::take(&mut self.turn) == Gpu::turn() {
            let context = &mut *self.api.gpu().context()?;
            window.bind(bound.as_ref(), context, self.shader.links.selected())?;
            context.backend.ready_for_host()?;
            self.turn = Gpu::turn();
        }
        Ok(())
    }

    /// An attribute that the draw just issued advances within this many instances.
    pub(super) fn instanced_attribute(&mut self, instances: usize) -> Result<Option<String>> {
        if self.turn != Gpu::turn() {
            return Ok(None);
        }
        let context = &mut *self.api.gpu().context()?;
        let linked = &context.programs.all[self.shader.links.selected().program].linked;
        Ok(linked.attribute.as_ref().and_then(|_| context.backend.instanced_attribute(linked.id, instances)))
    }

    #[inline(never)]
    fn set_up(&mut self) -> Result<()> {
        self.turn = 0;
        self.shader.run_tasks(self.api.gpu())?;
        self.shader.attempt(self.api.gpu(), Access::Leave, |shader, context| {
            shader.prepare_with(context, Destination::Host, self.window.as_ref())
        })?;
        (self.turn, self.revision) = (Gpu::turn(), self.shader.values.revision());
        self.blocks = self.shader.links.selected().plan.blocks;
        Ok(())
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
