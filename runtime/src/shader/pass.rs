//! `bound`: many draws of the user's own with one shader.

use std::ops::{Deref, DerefMut};

use super::{Destination, Holder, Shader, Store};
use crate::{Gl, Gpu, Result, Uniforms, Value, Values, backend::Access, uniform::Queue};

/// A shader inside [`Shader::bound`]. It has the shader's fields and setters.
pub struct Pass<'a, U> {
    shader: &'a mut Shader<U>,
    gl: &'a mut Gl,
    /// The turn in which the program and its bindings were set up. In any other, they must be set up again.
    turn: u64,
    revision: u64,
    /// The fields that hold blocks, which can change without this shader being told.
    blocks: Queue,
}

impl<U: Uniforms> Shader<U> {
    /// Draws many meshes of your own: before each [`Pass::draw`], what changed is sent.
    ///
    /// It touches what [`bind`](Self::bind) does. Inside, leave the program and our bindings alone: they are cached.
    pub fn bound<R>(&mut self, gl: &mut Gl, draws: impl FnOnce(&mut Pass<U>) -> Result<R>) -> Result<R> {
        draws(&mut Pass { shader: self, gl, turn: 0, revision: 0, blocks: Queue::EMPTY })
    }

    /// The GL name of the program, linked now if need be, for setting its `external` uniforms. Shaders of one source
    /// share it, and it is valid until this one is dropped or its source changes.
    pub fn raw(&mut self, gl: &mut Gl) -> Result<glow::Program> {
        gl.run(Access::Leave, |context| {
            self.link(context)?;
            Gl::raw_program(context, self.links.selected().program)
        })
    }
}

impl<U: Uniforms> Pass<'_, U> {
    /// Sends what changed, then calls `draw`, which issues your draw call. After an error it is not called.
    #[inline(always)]
    pub fn draw<R>(&mut self, draw: impl FnOnce(&glow::Context) -> R) -> Result<R> {
        if self.turn != Gpu::turn() || self.shader.has_mail() {
            self.set_up()?;
        } else if self.shader.queue.union(self.blocks) != Queue::EMPTY {
            self.update()?;
        }
        self.gl.count_draw();
        Ok(draw(self.gl.current_glow()))
    }

    #[inline(never)]
    fn update(&mut self) -> Result<()> {
        if self.revision != self.shader.values.revision() {
            return self.set_up();
        }
        let turn = std::mem::take(&mut self.turn);
        self.shader.send(&mut *self.gl.context()?, Destination::Host, false)?;
        self.turn = turn;
        Ok(())
    }

    #[inline(never)]
    fn set_up(&mut self) -> Result<()> {
        self.turn = 0;
        self.shader.run_tasks(self.gl)?;
        self.gl.run(Access::Leave, |context| self.shader.prepare(context, Destination::Host))?;
        (self.turn, self.revision) = (Gpu::turn(), self.shader.values.revision());
        self.blocks = self.shader.links.selected().plan.blocks;
        Ok(())
    }
}

impl Pass<'_, Values> {
    /// See [`Shader::set`].
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.shader.set(name, value);
    }
}

impl<U> Holder for &mut Pass<'_, U> {
    type Values = U;
}

impl<U, T> Store<T> for &mut Pass<'_, U> {
    #[inline(always)]
    fn store(self, index: usize, field: fn(&mut U) -> &mut T, value: T) {
        self.shader.store(index, field, value);
    }
}

impl<U> Deref for Pass<'_, U> {
    type Target = U;

    #[inline(always)]
    fn deref(&self) -> &U {
        self.shader
    }
}

impl<U> DerefMut for Pass<'_, U> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut U {
        self.shader
    }
}
