//! The line between what to do and how an API does it.
//!
//! A [`Backend`] makes, writes, reads and frees objects, links programs and runs passes. It knows objects by numbers
//! that it chose, and trusts its caller to pass only those. Everything that needs no API lies above it, once: which
//! values to send, which programs are shared, whether a handle belongs here, and whether a size fits.

#[cfg(feature = "gl")]
#[allow(unsafe_code)]
pub(crate) mod gl;
mod limits;
mod pass;
#[cfg(feature = "vulkan")]
#[allow(unsafe_code)]
pub mod vulkan;

use std::any::Any;

use glam::{UVec2, UVec3, Vec4};

pub use limits::{Limits, StageLimits};
pub use pass::{Rows, Stencil, Viewport};

use crate::{
    error::Result,
    resource::{Dimension, Format, Object, Sampled, SamplerType, Sampling},
    source::{Dialect, Stage},
    uniform::{Numeric, Type},
};

/// A graphics API.
pub(crate) trait Backend: Any + Textures + Buffers + Programs + Passes + HostDraws {
    /// What the device allows.
    fn limits(&self) -> &Limits;
    /// The device and its driver, for people to read.
    fn name(&self) -> &str;
    /// Comes before any other call that follows the host's code.
    fn begin(&mut self, access: Access) -> Result<()>;
    /// Puts back the state that the host had, and forgets what was cached.
    fn end(&mut self);
    /// Frees an object once the device is done with it.
    fn free(&mut self, object: Object);
    /// Forgets every object without freeing it, because the device has lost them.
    fn forget(&mut self);
}

/// Whose the state is that a call changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Ours until [`Backend::end`], which gives the host's back.
    Borrow,
    /// The host's, who asked for the change in order to draw with it. Nothing is queried or put back.
    Leave,
}

/// Textures, and the targets made of them.
pub trait Textures {
    /// Whether a target can have this format.
    fn can_draw_to(&self, format: Format) -> bool;
    /// Whether a sampler can blend texels of this format.
    fn can_filter(&self, format: Format) -> bool;
    /// A texture without texels.
    fn create_texture(&mut self, dimension: Dimension, format: Format) -> Result<usize>;
    /// Gives a texture this size and these texels, tightly packed. With `part`, they go there in a 2D texture that holds them.
    fn write_texture(&mut self, texture: usize, part: Option<UVec2>, size: UVec3, bytes: &[u8]) -> Result<()>;
    /// Gives a new texture of [`black_format`] one texel of opaque black on each face.
    fn write_black(&mut self, texture: usize, ty: SamplerType) -> Result<()> {
        let faces = if ty.0 == Dimension::Cube { 6 } else { 1 };
        let texel = &[0, 0, 0, if ty.1 == Sampled::Float { 255 } else { 0 }][..black_format(ty).bytes()];
        self.write_texture(texture, None, UVec3::new(1, 1, faces), &texel.repeat(faces as usize))
    }
    /// Gives a texture this size, with undefined texels.
    #[cfg(feature = "image")]
    fn allocate_texture(&mut self, texture: usize, size: UVec3) -> Result<()>;
    /// Frees the copies of the texels written so far, if the backend holds any and may wait for the device.
    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()> {
        Ok(())
    }
    /// A target of these textures, which has no size until it is resized.
    fn create_target(&mut self, colors: &[usize], depth: Option<usize>, samples: u32) -> Result<usize>;
    /// Resizes a target and its textures. The texels are undefined.
    fn resize_target(&mut self, target: usize, size: UVec3) -> Result<()>;
    /// Whether a target keeps its size and its texels when the driver refuses a resize.
    fn resizes_all_or_nothing(&self) -> bool {
        false
    }
    /// Fills `texels`, which has one for each of `area`, bottom row first. Each has four channels: the integers of an
    /// integer format, and else the bits of floats.
    fn read(&mut self, source: Readable, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()>;
}

/// The format of the texture that an unset sampler of this type reads.
pub fn black_format(ty: SamplerType) -> Format {
    match ty.1 {
        Sampled::Float => Format::Rgba8,
        Sampled::Uint => Format::R32Ui,
        Sampled::Int => Format::R32I,
        Sampled::Shadow => Format::Depth16,
    }
}

/// Where [`Textures::read`] reads.
#[derive(Clone, Copy, Debug)]
pub enum Readable {
    /// A 2D texture.
    Texture(usize),
    /// A target of the host's, or the window.
    Host(Option<usize>),
}

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    /// One uniform block, which may change between any two draws.
    Uniform,
    /// Many uniform blocks, each bound at its own offset. It is large, and much of it lasts from frame to frame.
    Objects,
    /// A storage block.
    Storage,
}

/// The buffers behind blocks.
pub trait Buffers {
    /// An empty buffer.
    fn create_buffer(&mut self, kind: BufferKind) -> Result<usize>;
    /// Gives a buffer these bytes and their length.
    fn fill_buffer(&mut self, buffer: usize, bytes: &[u8]) -> Result<()>;
    /// Overwrites part of a buffer.
    fn write_buffer(&mut self, buffer: usize, offset: usize, bytes: &[u8]) -> Result<()>;
    /// Lengthens a buffer from `old` bytes, which it keeps, to `new`. The rest are zero.
    fn grow_buffer(&mut self, buffer: usize, old: usize, new: usize) -> Result<()>;
    /// Reads the start of a buffer.
    fn read_buffer(&mut self, buffer: usize, bytes: &mut [u8]) -> Result<()>;
}

/// Programs and their values. Uniforms and blocks go by their index in [`Linked`].
pub trait Programs {
    /// The GLSL version of text that names none.
    fn dialect(&self) -> Dialect;
    /// Whether the compiler defines a macro.
    fn defines(&self, question: &uniform_glsl::Question) -> bool;
    /// Compiles and links. `storage` has the name and the binding of each storage block, and `pushed` the uniforms that
    /// should be push constants. The draws of a batch have no first instance.
    fn link(
        &mut self,
        stages: &[(Stage, &str)],
        storage: &[(String, u32)],
        pushed: &[&str],
        is_batch: bool,
    ) -> Result<Linked, NotLinked>;
    /// Where a fragment stage's `out` variable goes, if the driver kept it.
    fn output_location(&mut self, program: usize, name: &str) -> Option<usize>;
    /// The words that a uniform holds.
    fn read_uniform(&mut self, program: usize, uniform: usize) -> Vec<u32>;
    /// Makes this the program that the methods below, and passes, work on.
    fn use_program(&mut self, program: usize) -> Result<()>;
    /// Sends a value, or elements of an array from `first` on. `first` is a multiple of [`piece_length`].
    fn upload(&mut self, uniform: usize, first: usize, words: &[u32]);
    /// Gives one element of a sampler uniform its texture.
    fn bind_texture(&mut self, uniform: usize, element: usize, texture: Option<(usize, Sampling)>) -> Result<()>;
    /// Gives a block `size` bytes of a buffer. `offset` is a multiple of [`Limits::block_alignment`].
    fn bind_buffer(&mut self, block: usize, buffer: usize, offset: usize, size: usize);
    /// How many locations were looked up so far.
    fn lookups(&self) -> u64;
}

/// How many elements make one piece of an array. An upload starts where a piece does, since OpenGL needs a location
/// for each place that one starts at.
pub const fn piece_length(element: Numeric) -> usize {
    64 / element.words()
}

/// Why there is no program.
#[derive(Debug)]
pub enum NotLinked {
    /// The text is at fault, and would be again.
    Refused(Vec<Log>),
    /// The device is, and another try may work.
    Failed(crate::error::Error),
}

/// What a compiler said about a stage, or with no stage, what the linker said.
#[derive(Debug)]
pub struct Log(pub Option<Stage>, pub String);

/// A linked program, and what the driver kept in it.
#[derive(Debug, Default)]
pub struct Linked {
    /// The backend's number for it.
    pub id: usize,
    /// Its active uniforms outside blocks.
    pub uniforms: Vec<ActiveUniform>,
    /// Its active blocks.
    pub blocks: Vec<ActiveBlock>,
    /// A vertex attribute that it reads, if it reads any.
    pub attribute: Option<String>,
    /// No other code can reach its uniforms, so none can be `external`.
    pub is_closed: bool,
}

/// A uniform that the driver kept: a number or a sampler, or an array of them.
#[derive(Clone, Debug)]
pub struct ActiveUniform {
    /// Such as `lights[1].color`, with no last `[0]`.
    pub name: String,
    /// Its type, or an element's. `None` for a type that no field can have, such as an image. A `bool` may be a `uint`.
    pub ty: Option<Type>,
    /// For an array, how many elements the driver kept.
    pub length: Option<usize>,
}

/// A block that the driver kept.
#[derive(Clone, Debug)]
pub struct ActiveBlock {
    /// Its block name, with the index if it is in an array.
    pub name: String,
    /// Its size, where the driver tells.
    pub size: Option<usize>,
}

/// Work that writes pixels or buffers.
pub trait Passes {
    /// Draws one triangle over the canvas with the program in use, whatever state the host left.
    /// Only the outputs in the bit set `written` change.
    fn draw(&mut self, canvas: Canvas, written: u32, stencil: Option<Stencil>) -> Result<()>;
    /// Fills every output of the canvas with `color` and with `depth` also its depth and its stencil.
    fn clear(&mut self, canvas: Canvas, color: Vec4, depth: Option<f32>) -> Result<()>;
    /// Runs the compute program in use, and makes what it wrote visible to all later work.
    fn dispatch(&mut self, groups: UVec3) -> Result<()>;
}

/// The draws that the host issues itself, with a program and a target of ours.
pub trait HostDraws {
    /// Makes the canvas the one that the host's own draws go to.
    fn hand_over(&mut self, canvas: Canvas) -> Result<()>;
    /// Makes the host's draws fill a target that now has this size, if that is where they go.
    fn follow_resize(&mut self, target: Option<usize>, size: UVec2);
    /// Whether the host's own draws now go to this texture.
    fn host_draws_to(&mut self, texture: usize) -> bool;
    /// The [`Canvas::flip`] of where the host's own draws now go.
    fn host_flip(&mut self) -> Option<u32>;
    /// Comes once the program for the host's draws is in use. It writes the outputs in the bit set `written`.
    fn begin_host_draws(&mut self, _written: u32, _extent: Extent) -> Result<()> {
        Ok(())
    }
    /// Comes after the last upload or binding before the host's own draws.
    fn ready_for_host(&mut self) -> Result<()> {
        Ok(())
    }
    /// Comes after the last draw of an [`Extent::Bound`], with no [`Backend::begin`] before it.
    fn end_host_draws(&mut self) {}
    /// An attribute of the program that the host's last draw advanced within this many instances.
    fn instanced_attribute(&mut self, program: usize, instances: usize) -> Option<String>;
}

/// How long the host draws with a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// From now until [`HostDraws::end_host_draws`].
    Bound,
    /// For an unknown time, in which it may still change its target.
    Open,
}

/// Where a pass draws.
#[derive(Clone, Copy, Debug)]
pub struct Canvas {
    /// A target, or the window.
    pub target: Option<usize>,
    /// The part of it that is drawn, from its first row.
    pub viewport: Viewport,
    /// The part that was asked for, from the bottom left, before it was cropped to the target.
    pub region: Option<Viewport>,
    /// Its height, if its first row is the top one. The program then mirrors what it draws.
    pub flip: Option<u32>,
    /// Whether colours are encoded as sRGB where the target can do so.
    pub srgb: bool,
}

impl Canvas {
    /// The same region of the target when that has this size.
    pub fn resized(self, size: UVec2) -> Self {
        let whole = Viewport::whole(size);
        let mut viewport = self.region.map_or(whole, |region| whole.crop(region));
        if self.flip.is_some() {
            viewport.origin.y = size.y - viewport.origin.y - viewport.size.y;
        }
        Self { viewport, flip: self.flip.map(|_| size.y), ..self }
    }
}
