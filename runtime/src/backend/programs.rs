//! The contract for programs and their values.
//!
//! Like OpenGL, a backend has one program in use. Uploads, bindings, passes and dispatches all work on that one, and
//! name its uniforms and blocks by their indices in its [`Linked`].

use std::ops::{Index, IndexMut};

use uniform_glsl::Draft;

use super::{BufferRange, DirectUpload};
use crate::{
    error::{Error, Result},
    resource::{Levels, ProgramId, SamplerState, Sampling, TextureId},
    source::{Dialect, Stage},
    uniform::{Numeric, Type},
};

pub(crate) trait Programs {
    /// The GLSL version of text that names none.
    fn dialect(&self) -> Dialect;

    /// Whether the driver's compiler defines a macro.
    fn defines(&self, question: &uniform_glsl::Question) -> bool;

    /// Rewrites a stage that was written for OpenGL, so that it means the same to this backend's compiler.
    ///
    /// Caller: has made every other rewrite, and links only text that has been through this one.
    fn adapt(&self, stage: &mut Draft);

    /// Renames whatever the user has named like a function that this backend's compiler has built in, and returns whether
    /// there was anything. This is slow, and so is tried only after [`link`](Self::link) has refused the stages.
    ///
    /// Caller: restores the user's names in [`Linked`] and in logs, where the backend has not.
    fn rename_clashes(&self, stages: &mut [Draft], external: &[&str]) -> bool;

    /// Compiles and links a program.
    ///
    /// Caller: the device has the stages, and they make one pipeline. No declaration is so large that it could crash a
    /// compiler. The rest of the text is the user's, and may hold any mistake.
    fn link(&mut self, descriptor: ProgramDescriptor) -> Result<Linked, NotLinked>;

    /// Gives a program a name for debuggers to show, where the API has those.
    fn label_program(&mut self, program: ProgramId, label: &str);

    /// The location of a fragment stage's `out` variable, if the driver kept it.
    fn output_location(&mut self, program: ProgramId, name: &str) -> Option<usize>;

    /// The words that a uniform of numbers holds now. Straight after the link, those are its initializer.
    fn read_uniform(&mut self, program: ProgramId, uniform: UniformIndex) -> Vec<u32>;

    /// Makes this the program in use.
    ///
    /// Backend: fails if state of the host's, such as a transform feedback that is recording, prevents that.
    fn use_program(&mut self, program: ProgramId) -> Result<()>;

    /// Sends a value, or the elements of an array from `first_element` on.
    ///
    /// Caller: `words` are whole elements of the uniform's type, which lie within its length, and `first_element` is
    /// a multiple of [`piece_length`].
    fn upload(&mut self, uniform: UniformIndex, first_element: usize, words: &[u32]);

    /// The way to send later values of this uniform without going through this trait, if there is one.
    ///
    /// Caller: the uniform is one scalar, vector or matrix, and has been uploaded.
    fn direct_upload(&self, uniform: UniformIndex) -> DirectUpload;

    /// Gives a sampler or an image its texture. The binding lasts until the next [`begin`](super::Backend::begin).
    ///
    /// Caller: the texture has the sampler's dimension and kind of number, and has the levels, which are not being
    /// drawn to. It has been resolved, and has its mipmaps if they are sampled. An image's format is the declared one.
    /// Without [texture views](super::Textures::has_texture_views), one draw's bindings of a texture agree on its levels.
    ///
    /// Backend: refuses more samplers than it has units, and a way of reading or an image's format that it lacks.
    fn bind_texture(&mut self, sampler: SamplerElement, binding: TextureBinding) -> Result<()>;

    /// Gives a block its bytes. The binding lasts until the next [`begin`](super::Backend::begin).
    ///
    /// Caller: the buffer is of the block's kind. The range lies within it, holds all that the block declares, is within
    /// the limits, and starts at a multiple of [`Limits::block_alignment`](super::Limits).
    fn bind_buffer(&mut self, block: BlockIndex, range: BufferRange);

    /// How many uniform locations have been looked up so far.
    fn lookups(&self) -> u64;
}

/// What [`Programs::link`] makes a program of.
#[derive(Clone, Copy)]
pub(crate) struct ProgramDescriptor<'a> {
    /// The complete text of each stage, in the order of the pipeline.
    pub stages: &'a [(Stage, &'a str)],
    /// The [`Draft::prefix`] of the stages, with which every name that a rewrite has added starts.
    pub prefix: &'a str,
    /// The name of each storage block, and the binding that the text gives it.
    pub storage_bindings: &'a [(String, u32)],
    /// The uniforms that should be push constants, where the API has those.
    pub pushed: &'a [&'a str],
    /// Whether it is a batch's. The instances of its draws always count from 0.
    pub is_batch: bool,
    /// How many elements of `gl_ClipDistance` clip in a pass of ours.
    pub clip_distances: u32,
}

/// How many elements make one piece of an array.
///
/// An upload starts where a piece does, since OpenGL needs a location for each element that an upload starts at.
pub(crate) const fn piece_length(element: Numeric) -> usize {
    64 / element.words()
}

/// Why there is no program.
#[derive(Debug)]
pub(crate) enum NotLinked {
    /// The text is at fault, and would be again.
    Refused(Vec<Log>),
    /// The device is at fault: it lacks a feature, has no memory, or has failed.
    Failed(Error),
}

/// A fault of the text that the backend has found by itself. It stands as the linker's log.
impl From<String> for NotLinked {
    fn from(fault: String) -> Self {
        Self::Refused(vec![Log(None, fault)])
    }
}

/// This blames the driver, so it is only for a shader of the backend's own, such as the one that resolves depth.
/// A user's link must not end in `?`: its logs have to be mapped to the user's lines.
impl From<NotLinked> for Error {
    fn from(cause: NotLinked) -> Self {
        match cause {
            NotLinked::Refused(logs) => Self::Driver(format!("the driver refuses a shader of ours: {logs:?}")),
            NotLinked::Failed(error) => error,
        }
    }
}

/// What the compiler said about a stage. Without a stage, it is what the linker said.
#[derive(Debug)]
pub(crate) struct Log(pub Option<Stage>, pub String);

/// A linked program, and what the driver kept in it. A driver drops whatever cannot change the result.
#[derive(Debug, Default)]
pub(crate) struct Linked {
    pub id: ProgramId,
    /// Its active uniforms outside blocks.
    pub uniforms: Vec<ActiveUniform>,
    pub blocks: Vec<ActiveBlock>,
    /// The vertex attributes that it reads, other than the built-in ones.
    pub attributes: Vec<ActiveAttribute>,
    /// No other code can reach its uniforms, so none can be `external`.
    pub is_closed: bool,
}

/// A uniform that the driver kept: a scalar, vector, matrix or sampler, or an array of those.
#[derive(Clone, Debug)]
pub(crate) struct ActiveUniform {
    /// Its whole path, such as `lights[1].color`, with no `[0]` at the end.
    pub name: String,
    /// Its type, or that of an element. It is `None` for a type that no field can have, such as a `double`. On Vulkan a
    /// `bool` is reported as a `uint`.
    pub ty: Option<Type>,
    /// For an array, how many elements the driver kept.
    pub length: Option<usize>,
}

impl ActiveUniform {
    pub fn is_image(&self) -> bool {
        matches!(self.ty, Some(Type::Sampler(ty)) if ty.is_image())
    }
}

/// A vertex attribute that the driver kept.
#[derive(Clone, Debug)]
pub(crate) struct ActiveAttribute {
    pub name: String,
    /// The location of its first column. Each further column has the next.
    pub location: u32,
    /// It is `None` for a type that no field can have, such as a `double` or an array.
    pub ty: Option<Numeric>,
}

/// A block that the driver kept.
#[derive(Clone, Debug)]
pub(crate) struct ActiveBlock {
    /// Its block name, with its index if it is in an array.
    pub name: String,
    /// Its size in bytes, where the driver tells that.
    pub size: Option<usize>,
}

/// One sampler or image of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SamplerElement {
    pub uniform: UniformIndex,
    /// Its index in an array of samplers, and otherwise 0.
    pub element: usize,
}

/// A texture, and the way to read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextureBinding {
    pub texture: TextureId,
    /// The levels that a sampler reads, or the one level of an image.
    pub levels: Levels,
    /// The one layer that a 2D image is of.
    pub layer: Option<u32>,
    pub state: SamplerState,
}

impl TextureBinding {
    /// All of a texture, read without filtering.
    pub fn nearest(texture: TextureId) -> Self {
        Self { texture, levels: Levels::ALL, layer: None, state: Sampling::NEAREST.into() }
    }
}

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct $name(pub usize);

        indices!(@index $name, [T]);
        indices!(@index $name, Vec<T>);
    )*};
    (@index $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline(always)]
            fn index(&self, index: $name) -> &T {
                &self[index.0]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline(always)]
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index.0]
            }
        }
    };
}

indices! {
    /// An index of [`Linked::uniforms`], and of any list that has one element for each of those.
    UniformIndex,
    /// An index of [`Linked::blocks`], and of any list that has one element for each of those.
    BlockIndex,
}
