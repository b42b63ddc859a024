//! `draw_meshes`: many draws of ours with one shader and one target.

use std::{
    cell::Cell,
    ops::{Deref, DerefMut, Range},
};

use super::{Holder, ObjectRange, Shader, Store, destination::Destination};
use crate::{
    backend::{HostState, IndirectCommands, MeshDraw, OutputMask, PassDescriptor, PassWork, Turn, VertexLayoutId},
    error::Result,
    gpu::{Bounds, Context, Gpu, Mesh, MeshPart, Scope, Target},
    resource::DrawState,
    uniform::{FieldMask, Uniform, Uniforms, Values},
};

/// A shader inside [`Shader::draw_meshes`]. It has the shader's fields and setters.
pub struct MeshPass<'a, U> {
    shader: &'a mut Shader<U>,
    gpu: &'a mut Gpu,
    target: &'a Target,
    state: DrawState,
    writes_depth: bool,
    /// The turn in which the program and the pass were set up. In any other, they must be set up again.
    ///
    /// It is `Turn::NEVER` while anything that can fail is under way, so that an error or a panic makes the next start afresh.
    set_up_in: Turn,
    /// The [`Uniforms::revision`] of the values at that time.
    revision: u64,
    /// The fields that hold blocks, which can change without this shader being told.
    block_fields: FieldMask,
    /// The layout key of the last mesh, and how the program reads such a mesh.
    layout_key: u128,
    layout: VertexLayoutId,
    /// In a batch, where the next draw reads its objects, and which they are.
    objects: Option<ObjectRange<'a>>,
    object_indices: Option<Range<u32>>,
    _scope: Scope,
}

/// What setting a pass up has found out about its program.
#[derive(Clone, Copy)]
struct Plan {
    layout: VertexLayoutId,
    written: OutputMask,
}

impl<U: Uniforms> Shader<U> {
    /// Draws one mesh. It sets all the state that it depends on, and puts the host's back.
    ///
    /// An output of the target that the shader does not write is left alone.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw). The mesh must also have each attribute that the shader reads, and all the vertices and
    /// instances that are drawn.
    pub fn draw_mesh<V>(&mut self, gpu: &mut Gpu, target: &Target, state: &DrawState, mesh: &Mesh<V>) -> Result<()> {
        self.draw_meshes(gpu, target, state, |pass| pass.mesh(mesh))
    }

    /// Draws many meshes. The state is set once, and each [`MeshPass::mesh`] sends only the values that have changed.
    pub fn draw_meshes<R>(
        &mut self,
        gpu: &mut Gpu,
        target: &Target,
        state: &DrawState,
        draws: impl FnOnce(&mut MeshPass<U>) -> Result<R>,
    ) -> Result<R> {
        draws(&mut MeshPass::new(self, gpu, target, state))
    }
}

impl<'a, U: Uniforms> MeshPass<'a, U> {
    /// Sends what changed, and draws the mesh.
    #[inline(always)]
    pub fn mesh<V>(&mut self, mesh: &Mesh<V>) -> Result<()> {
        let is_drawn = self.try_draw_plainly(mesh.erased())?;
        if is_drawn { Ok(()) } else { self.draw(mesh.erased()) }
    }

    /// Gives the draws that follow another state. Unless it is the same, the next draw sets everything up again.
    pub fn set_state(&mut self, state: &DrawState) {
        if self.state != *state {
            self.state = *state;
            self.writes_depth = state.writes_depth_or_stencil();
            self.set_up_in = Turn::NEVER;
        }
    }

    /// The context, for any other call between two draws. The next draw sets everything up again.
    pub fn gpu(&mut self) -> &mut Gpu {
        // The caller could even swap it for another context.
        self.set_up_in = Turn::NEVER;
        self.gpu
    }

    pub(crate) fn new(shader: &'a mut Shader<U>, gpu: &'a mut Gpu, target: &'a Target, state: &DrawState) -> Self {
        Self {
            _scope: Scope::enter(gpu),
            shader,
            gpu,
            target,
            state: *state,
            writes_depth: state.writes_depth_or_stencil(),
            set_up_in: Turn::NEVER,
            revision: 0,
            block_fields: FieldMask::EMPTY,
            layout_key: 0,
            layout: VertexLayoutId::default(),
            objects: None,
            object_indices: None,
        }
    }

    /// Makes each of the next draws draw these objects of a batch, which have these indices in it.
    pub(crate) fn select_objects(&mut self, objects: ObjectRange<'a>, indices: Range<u32>) -> Result<()> {
        self.object_indices = Some(indices);
        let previous = self.objects.replace(objects);
        if std::mem::replace(&mut self.set_up_in, Turn::NEVER) == Turn::current() {
            objects.bind(&mut *self.gpu.context()?, self.shader.links.selected(), previous.as_ref())?;
            self.set_up_in = Turn::current();
        }
        Ok(())
    }

    #[inline(always)]
    fn is_set_up(&mut self) -> bool {
        self.set_up_in == Turn::current() && !self.shader.has_mail() && self.revision == self.shader.values.revision()
    }

    /// Draws the usual mesh, which is read as the last one was, and returns true. Any other is left to [`draw`](Self::draw).
    #[inline(always)]
    fn try_draw_plainly(&mut self, mesh: &MeshPart) -> Result<bool> {
        if !self.is_set_up() || self.object_indices.is_some() || self.layout_key != mesh.layout_key() {
            return Ok(false);
        }
        let Some(elements) = mesh.plain_elements() else { return Ok(false) };
        let context = &mut *self.gpu.context()?;
        let id = mesh.id_in(context)?;
        if self.shader.dirty.union(self.block_fields) != FieldMask::EMPTY {
            let set_up_in = std::mem::replace(&mut self.set_up_in, Turn::NEVER);
            self.shader.update_for_mesh(context, self.gpu, self.target, self.writes_depth)?;
            self.set_up_in = set_up_in;
        }
        let is_drawn = context.backend.try_draw_plain_mesh(id, self.layout, elements);
        if is_drawn {
            self.gpu.count_draw();
        }
        Ok(is_drawn)
    }

    #[inline(never)]
    fn draw(&mut self, mesh: &MeshPart) -> Result<()> {
        if !self.is_set_up() || mesh.reads_stored_numbers() {
            return self.set_up_and_draw(mesh);
        }
        let set_up_in = std::mem::replace(&mut self.set_up_in, Turn::NEVER);
        let bounds = mesh.bounds(self.object_indices.as_ref())?;
        let context = &mut *self.gpu.context()?;
        if self.shader.dirty.union(self.block_fields) != FieldMask::EMPTY {
            self.shader.update_for_mesh(context, self.gpu, self.target, self.writes_depth)?;
        }
        if self.layout_key != mesh.layout_key() {
            self.layout = self.shader.vertex_layout(context, mesh)?;
            self.layout_key = mesh.layout_key();
        }
        issue(context, mesh, self.layout, bounds, None)?;
        self.gpu.count_draw();
        self.set_up_in = set_up_in;
        Ok(())
    }

    /// Does all that a draw needs. New GLSL that does not suit the target or the mesh is refused here.
    #[inline(never)]
    fn set_up_and_draw(&mut self, mesh: &MeshPart) -> Result<()> {
        self.set_up_in = Turn::NEVER;
        let Self { target, writes_depth, .. } = *self;
        let Self { shader, gpu, state, objects, .. } = self;
        // A task may refill the mesh, so the bounds are taken after the tasks, and hold until the draw.
        shader.catch_up(gpu)?;
        let bounds = mesh.bounds(self.object_indices.as_ref())?;
        if target.viewport().is_empty() {
            return Ok(());
        }
        let mut commands = None;
        if mesh.reads_stored_numbers() {
            let bounder = shader.bounder.get_or_insert_default();
            bounder.bound_indices(gpu, mesh, &bounds)?;
            commands = bounder.bound_commands(gpu, mesh, &bounds)?;
        }

        let prepare = |shader: &mut Shader<U>, context: &mut Context| {
            shader.prepare(context, Destination::Target { target, writes_depth }, objects.as_ref())?;
            let written = shader.check_target(context, target, state)?;
            Ok(Plan { layout: shader.vertex_layout(context, mesh)?, written })
        };
        let last_layout = Cell::default();
        let draw = |Plan { layout, written }, context: &mut Context| {
            let mut pass = PassDescriptor::new(U::SCHEMA.name, target.area_to_write(context, writes_depth)?);
            pass.store_outputs(written);
            pass.state = state;
            pass.work = PassWork::Meshes;
            context.backend.run_pass(&pass)?;
            last_layout.set(layout);
            issue(context, mesh, layout, bounds.clone(), commands)
        };
        shader.with_fallback(gpu, HostState::Restore, prepare, draw)?;
        gpu.count_draw();
        shader.begin_steady_uploads(&mut *gpu.context()?);

        self.layout_key = mesh.layout_key();
        self.layout = last_layout.get();
        self.revision = self.shader.values.revision();
        self.block_fields = self.shader.links.selected().bindings.block_fields;
        self.set_up_in = Turn::current();
        Ok(())
    }
}

impl<U: Uniforms> Shader<U> {
    /// Sends what changed. As a function of its own, the walk over the fields has all registers to itself.
    #[inline(never)]
    fn update_for_mesh(&mut self, context: &mut Context, gpu: &Gpu, target: &Target, writes_depth: bool) -> Result<()> {
        self.check_rules()?;
        self.upload_dirty(context, Destination::Target { target, writes_depth }, gpu.functions())
    }

    /// How the selected program reads a mesh.
    fn vertex_layout(&self, context: &mut Context, mesh: &MeshPart) -> Result<VertexLayoutId> {
        let program = &mut context.programs[self.links.selected().program];
        mesh.layout_for(&mut *context.backend, program, U::SCHEMA.name)
    }
}

/// Draws in the pass that is open, unless there is nothing to draw.
#[inline(always)]
fn issue(
    context: &mut Context,
    mesh: &MeshPart,
    layout: VertexLayoutId,
    bounds: Bounds,
    indirect: Option<IndirectCommands>,
) -> Result<()> {
    let mesh = mesh.id_in(context)?;
    if bounds.is_empty() {
        return Ok(());
    }
    let Bounds { elements, instances, restarts, .. } = bounds;
    context.backend.draw_mesh(&MeshDraw { mesh, layout, elements, instances, restarts, indirect })
}

impl MeshPass<'_, Values> {
    /// See [`Shader::set`].
    pub fn set(&mut self, name: &str, value: impl Uniform) {
        self.shader.set(name, value);
    }
}

impl<U> Holder for &mut MeshPass<'_, U> {
    type Values = U;
}

impl<U, T> Store<T> for &mut MeshPass<'_, U> {
    #[inline(always)]
    fn store(self, index: usize, field: fn(&mut U) -> &mut T, value: T) {
        self.shader.store(index, field, value);
    }
}

impl<U> Deref for MeshPass<'_, U> {
    type Target = U;

    #[inline(always)]
    fn deref(&self) -> &U {
        self.shader
    }
}

impl<U> DerefMut for MeshPass<'_, U> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut U {
        self.shader
    }
}
