//! A linked program, with a record of what was last sent to it.
//!
//! That record belongs to the program and not to a shader, because shaders of one source share a program.

mod cache;
mod link;
mod stages;
mod values;

use std::{collections::BTreeMap, sync::Arc};

pub(super) use cache::{IDLE_PROGRAMS, ProgramCache};
pub(crate) use link::ProgramRequest;
use uniform_glsl::{Facts, Interface, Output};
pub(crate) use values::ValueState;

use crate::{
    backend::{ActiveUniform, Backend, BufferRange, Linked, OutputMask, TextureBinding, UniformIndex, VertexLayoutId},
    uniform::Keys,
};

pub(crate) struct Program {
    /// What the driver kept.
    pub linked: Linked,
    /// What the GLSL declares.
    pub interface: Interface,
    /// What its code does.
    pub facts: Facts,
    pub is_compute: bool,
    /// Whether its vertex stage is the user's, and not the one that covers the target.
    pub has_vertex_stage: bool,
    /// What its tessellation stages, or else its geometry stage, take in. Without those stages it is `None`.
    pub primitive: Option<Primitive>,
    /// What the fragment stage writes to each location. It is `None` if the declarations could not be read.
    pub outputs: Option<Vec<Option<Output>>>,
    /// The locations among those, or all if they are not known.
    pub written: OutputMask,
    /// The first output of a fragment stage that declares some and writes none.
    pub unwritten_output: Option<Output>,
    /// The index of each of `linked.uniforms`, by its name.
    pub uniforms_by_name: BTreeMap<String, UniformIndex>,
    /// How it reads each kind of mesh that it has drawn, by the mesh's layout key.
    pub vertex_layouts: Vec<(u128, VertexLayoutId)>,
    /// Whose values the program holds. It is `None` while it holds a mixture, or none yet.
    pub writer: Option<Writer>,
    /// One for each of `linked.uniforms`.
    pub uniforms: Vec<UniformState>,
    /// At least one for each of `linked.uniforms`, in the order that [`arrange_values`](Self::arrange_values) last gave them.
    pub values: Vec<ValueState>,
    /// One for each of `linked.blocks`.
    pub blocks: Vec<BlockState>,
    /// The uniform that we add in order to draw upside down, if the driver kept it.
    flip_uniform: Option<UniformIndex>,
    /// What `flip_uniform` was last set for.
    flip_height: Option<u32>,
    /// Each shader that uses the program holds a clone of this, so its count tells whether the program is idle.
    users: Arc<()>,
}

/// What the vertices of a draw are assembled into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    Patches,
}

/// Identifies one set of values: those that a shader held at one time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Writer {
    /// The shader's unique id.
    pub shader: u64,
    /// It grows whenever the shader sends a change to any program, which leaves its other programs behind.
    pub generation: u64,
}

/// What one uniform was last given. Which fields are in use depends on the uniform's type.
#[derive(Default)]
pub(crate) struct UniformState {
    /// The index in [`Program::values`] of the last scalar, vector or matrix.
    pub position: usize,
    /// The words of the last array. It is empty if none was sent.
    pub array: Vec<u32>,
    /// The keys of the elements of `array`.
    pub array_keys: Keys,
    /// The texture that a sampler was last given. It is known to be still bound only within one turn.
    pub texture: Option<TextureBinding>,
    /// The words of the GLSL's initializer, which `None` goes back to. It is empty if the uniform starts as zero.
    pub initializer: Box<[u32]>,
}

/// The bytes that a block was last given.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockState {
    /// The version of the block's value that the buffer holds.
    pub version: u64,
    pub range: BufferRange,
}

impl Program {
    /// Makes the program, which is in use, draw for an area with this [`flip_height`](crate::backend::RenderArea::flip_height).
    pub fn set_flip(&mut self, backend: &mut dyn Backend, flip_height: Option<u32>) {
        if self.flip_height == flip_height {
            return;
        }
        self.flip_height = flip_height;
        if let Some(uniform) = self.flip_uniform {
            // The `vec2` holds whether to flip, and the height to flip about.
            let value = flip_height.map_or([0.0; 2], |height| [1.0, height as f32]);
            backend.upload(uniform, 0, &value.map(f32::to_bits));
        }
    }

    /// Whether a full-screen draw may leave pixels as they were, by `discard` or by a vertex stage of the user's.
    pub fn may_skip_pixels(&self) -> bool {
        self.has_vertex_stage || self.facts.may_discard()
    }

    /// Whether it has a storage block or an image, and so may have an effect besides its outputs.
    pub fn may_store(&self) -> bool {
        self.linked.blocks.iter().any(|block| block.size.is_none())
            || self.linked.uniforms.iter().any(ActiveUniform::is_image)
    }

    /// The program is not freed for as long as the result lives.
    pub fn add_user(&self) -> Arc<()> {
        self.users.clone()
    }

    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.users) == 1
    }
}
