//! Many objects in a few instanced draws.
//!
//! `packed` keeps the objects' words in one buffer. `ranges` finds the part of it that each draw reads as a uniform block.

mod checks;
mod packed;
mod ranges;

use std::{
    fmt,
    ops::{Deref, DerefMut, Index, IndexMut},
};

use checks::{assert_known_to, assert_plain};
use packed::PackedObjects;
use ranges::{BlockCursor, Call, Calls, Run, object_layout};

use crate::{
    backend::HostState,
    error::{Error, Result},
    gpu::{Api, Gpu, Mesh, Scope, Target},
    resource::DrawState,
    shader::{Holder, MeshPass, Pass, Shader, Store},
    source::{HasSource, Source},
    uniform::Uniforms,
};

/// Draws many objects in a few instanced calls, in the order in which they were pushed, with the GLSL of a loop.
///
/// Each field of `Object` feeds its loose uniform for one instance, in place of any field of that name in `Shared`.
/// `Shared` feeds the rest, and the batch derefs to it and has its setters. Objects that follow each other with an
/// equal `Key`, such as a mesh and a texture, are one run.
///
/// A batch keeps its objects until it is cleared. Kept or pushed anew, only those that changed are uploaded.
///
/// ```
/// use uniformly::{Batch, DrawState, Gpu, Mesh, Result, Target, Uniforms, glam::{Mat4, Vec3}};
///
/// #[derive(Uniforms)]
/// struct Camera {
///     view_projection: Mat4,
/// }
///
/// #[derive(Uniforms, Clone)]
/// struct Tree {
///     place: Vec3,
/// }
///
/// fn draw_forest<V>(gpu: &mut Gpu, target: &Target, forest: &mut Batch<Camera, Tree>, places: &[Vec3], mesh: &Mesh<V>) -> Result<()> {
///     forest.clear();
///     forest.extend(places.iter().map(|&place| Tree { place }));
///     forest.draw_mesh(gpu, target, &DrawState::default(), mesh)
/// }
/// ```
pub struct Batch<Shared, Object, Key = ()> {
    shader: Shader<Shared>,
    objects: Vec<Object>,
    runs: Vec<Run<Key>>,
    packed: PackedObjects,
}

impl<S: Uniforms, O: Uniforms, K: PartialEq> Batch<S, O, K> {
    /// An empty batch with the GLSL that `#[shader(..)]` names.
    ///
    /// `cargo build` checks that each field of the object is also one of `shared`, or `external` to it.
    pub fn new(shared: S) -> Self
    where
        S: HasSource,
    {
        const { assert_known_to(S::SCHEMA, O::SCHEMA.fields) };
        Shader::new(shared).into()
    }

    /// An empty batch with GLSL that is known only at run time, and so is checked at the first draw.
    pub fn with_source(shared: S, source: impl Into<Source>) -> Self {
        Shader::with_source(shared, source).into()
    }

    /// Adds an object. It starts a new run unless the last object has an equal key.
    #[inline]
    pub fn push_keyed(&mut self, key: K, object: O) {
        if self.runs.last().is_none_or(|last| last.key != key) {
            self.runs.push(Run { key, start: self.objects.len() });
        }
        self.objects.push(object);
    }

    /// Uploads the objects that changed, and calls `draw` for each run with its key. A run that is longer than a uniform
    /// block takes several calls.
    ///
    /// Set what the key stands for on the [`MeshPass`]. Its `mesh` then draws one instance for each object of the call.
    /// A stream of instances in the mesh has one element for each object of the batch.
    pub fn draw_meshes(
        &mut self,
        gpu: &mut Gpu,
        target: &Target,
        state: &DrawState,
        mut draw: impl FnMut(&mut MeshPass<S>, &K) -> Result<()>,
    ) -> Result<()> {
        let _scope = Scope::enter(gpu);
        let (shader, calls) = self.upload(gpu, HostState::Restore)?;
        let mut pass = MeshPass::new(shader, gpu, target, state);
        for Call { key, indices, range, .. } in calls {
            pass.select_objects(range, indices.start as u32..indices.end as u32)?;
            draw(&mut pass, key)?;
        }
        Ok(())
    }

    /// [`draw_meshes`](Self::draw_meshes) for meshes of your own. `draw` is also given a count of objects.
    ///
    /// Set what the key stands for on the [`Pass`], and in its `draw` issue that many instances, counted from 0.
    /// It touches what [`Shader::bound`] does.
    pub fn draw_runs<A: Api>(
        &mut self,
        api: &mut A,
        mut draw: impl FnMut(&mut Pass<S, A>, &K, u32) -> Result<()>,
    ) -> Result<()> {
        let object_count = self.len();
        let (shader, calls) = self.upload(api.gpu(), HostState::Overwrite)?;
        Pass::run(shader, api, |pass| {
            for Call { key, indices, run, range } in calls {
                pass.select_objects(range)?;
                draw(pass, key, indices.len() as u32)?;
                // The mesh's attributes are known only once it has been drawn, and asking for them can stall the
                // driver. So they are checked only in the first of several calls, and in a run that needs several.
                let starts_a_split_run = indices.start == run.start && indices.end < run.end;
                let is_first_of_several_calls = indices.start == 0 && indices.end < object_count;
                if starts_a_split_run || is_first_of_several_calls {
                    check_attributes(pass, object_count)?;
                }
            }
            Ok(())
        })
    }

    /// Links, and uploads the objects that changed. It returns the shader, and the calls that draw all objects with it.
    fn upload(&mut self, gpu: &mut Gpu, host_state: HostState) -> Result<(&mut Shader<S>, Calls<'_, K>)> {
        let Self { shader, objects, runs, packed } = self;
        let limits = gpu.limits();
        let layout = object_layout(O::SCHEMA, &limits)?;
        let initialized = shader.link_for_objects(gpu, layout, host_state)?;
        packed.check_rules(objects)?;
        let buffer = gpu.run(host_state, |context| packed.upload(context, objects, layout.block_size, initialized))?;
        Ok((shader, Calls::new(runs, objects.len(), BlockCursor::new(layout, buffer, &limits))))
    }
}

/// Instances count from 0 in each call, so an attribute that advances with them fits only a batch of one call.
fn check_attributes<S: Uniforms, A: Api>(pass: &mut Pass<S, A>, objects: usize) -> Result<()> {
    let Some(name) = pass.instanced_attribute(objects)? else { return Ok(()) };
    Err(Error::Usage(format!(
        "the vertex attribute `{name}` advances with each instance, and would start anew in each of this batch's \
         calls; make it a uniform, and a field of the object"
    )))
}

impl<S: Uniforms, O: Uniforms> Batch<S, O> {
    /// Adds an object.
    #[inline]
    pub fn push(&mut self, object: O) {
        self.push_keyed((), object);
    }

    /// Draws the mesh once for each object. It sets all the state that it depends on, and puts the host's back.
    pub fn draw_mesh<V>(&mut self, gpu: &mut Gpu, target: &Target, state: &DrawState, mesh: &Mesh<V>) -> Result<()> {
        self.draw_meshes(gpu, target, state, |pass, ()| pass.mesh(mesh))
    }

    /// [`draw_runs`](Self::draw_runs) for one mesh: `draw` issues your draw call with that many instances.
    pub fn draw<A: Api>(&mut self, api: &mut A, mut draw: impl FnMut(A::Raw<'_>, u32)) -> Result<()> {
        self.draw_runs(api, |pass, (), count| pass.draw(|raw| draw(raw, count)))
    }
}

impl<S, O, K> Batch<S, O, K> {
    /// Removes every object, and keeps their memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Removes the objects after the first `len`.
    pub fn truncate(&mut self, len: usize) {
        self.runs.truncate(self.runs.partition_point(|run| run.start < len));
        self.packed.mark_dirty_from(len);
        // This comes last, since an object's `Drop` may panic.
        self.objects.truncate(len);
    }

    /// How many objects it holds.
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// Whether it holds no object.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// The objects, in the order in which they are drawn.
    pub fn objects(&self) -> &[O] {
        &self.objects
    }

    /// The objects, all of which the next draw compares. `batch[index]` marks one alone as dirty.
    pub fn objects_mut(&mut self) -> &mut [O] {
        self.packed.mark_dirty_from(0);
        &mut self.objects
    }

    /// The shader that holds the shared struct.
    pub fn shader(&self) -> &Shader<S> {
        &self.shader
    }

    /// The shader, for its defines and its source. Its own `draw` and `bound` still use the GLSL as it was written.
    pub fn shader_mut(&mut self) -> &mut Shader<S> {
        &mut self.shader
    }
}

/// An empty batch.
impl<S, O: Uniforms, K> From<Shader<S>> for Batch<S, O, K> {
    fn from(shader: Shader<S>) -> Self {
        const { assert_plain(O::SCHEMA) };
        Self { shader, objects: Vec::new(), runs: Vec::new(), packed: PackedObjects::new() }
    }
}

impl<S: Uniforms, O: Uniforms> Extend<O> for Batch<S, O> {
    fn extend<I: IntoIterator<Item = O>>(&mut self, objects: I) {
        for object in objects {
            self.push(object);
        }
    }
}

impl<S, O, K> Index<usize> for Batch<S, O, K> {
    type Output = O;

    #[inline]
    fn index(&self, index: usize) -> &O {
        &self.objects[index]
    }
}

impl<S, O, K> IndexMut<usize> for Batch<S, O, K> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut O {
        let object = &mut self.objects[index];
        self.packed.mark_dirty(index);
        object
    }
}

impl<S, O, K> Holder for &mut Batch<S, O, K> {
    type Values = S;
}

impl<S, O, K, T> Store<T> for &mut Batch<S, O, K> {
    #[inline(always)]
    fn store(self, index: usize, field: fn(&mut S) -> &mut T, value: T) {
        self.shader.store(index, field, value);
    }
}

impl<S, O, K> Deref for Batch<S, O, K> {
    type Target = S;

    #[inline(always)]
    fn deref(&self) -> &S {
        &self.shader
    }
}

impl<S, O, K> DerefMut for Batch<S, O, K> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut S {
        &mut self.shader
    }
}

impl<S: fmt::Debug, O, K> fmt::Debug for Batch<S, O, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("shared", &**self)
            .field("objects", &self.len())
            .field("runs", &self.runs.len())
            .finish()
    }
}
