//! The contract for textures, and for the targets that are made of their views.

use glam::{UVec2, UVec3};

use super::{SourceRows, TextureRead};
use crate::{
    error::{Error, Result},
    resource::{Dimension, Format, Levels, TargetId, TextureDescriptor, TextureId},
};

pub(crate) trait Textures {
    /// Whether a target can have this format.
    fn can_draw_to(&self, format: Format) -> bool;

    /// Whether a sampler can blend texels of this format.
    fn can_filter(&self, format: Format) -> bool;

    /// Fails, and says what would have it, unless the device has textures of this shape and format.
    fn check_support(&self, dimension: Dimension, format: Format) -> Result<()>;

    /// Whether one draw can bind several ranges of one texture's levels. OpenGL keeps the range in the texture itself.
    fn has_texture_views(&self) -> bool;

    /// Whether a 2D texture can be bound as an image, with no change that the host could notice.
    ///
    /// Caller: the texture has one level and one sample, and its format has an image qualifier. `is_exposed` is whether
    /// the host has its raw name.
    fn can_be_image(&mut self, texture: TextureId, is_exposed: bool) -> bool;

    /// Makes a texture that has no texels yet.
    ///
    /// Caller: has [checked its support](Self::check_support), and the format suits the shape. An attachment's format
    /// can be drawn to. With several samples, it is a 2D attachment of one level that holds no integers.
    fn create_texture(&mut self, descriptor: TextureDescriptor) -> Result<TextureId>;

    /// Gives a texture this size and undefined texels. It leaves every binding as it is.
    ///
    /// Caller: the texture is ours and is no buffer. The size is not zero, is within the limits, and has room for the levels.
    fn allocate_texture(&mut self, texture: TextureId, size: UVec3) -> Result<()>;

    /// Writes texels. After a failure, OpenGL may have lost the old ones.
    ///
    /// It leaves every binding as it is, since a fallback texture is filled while the textures of a draw are being bound.
    ///
    /// Caller: `rows` are those of the write, whose size is not zero and is within the limits. A part lies within the
    /// texture, and cuts through no compressed block. Only a texture of ours with one level and one sample changes its size,
    /// and a buffer is written whole, from tightly packed bytes.
    fn write_texture(&mut self, texture: TextureId, write: TextureWrite, rows: SourceRows) -> Result<()>;

    /// Copies texels, and leaves every binding as it is.
    ///
    /// Caller: the textures have one format, and are no buffers. The boxes have one size that is not zero, and do not
    /// overlap. Each covers whole layers of its texture, and the source has been resolved.
    /// Backend: refuses a format that it cannot copy.
    fn copy_texels(&mut self, from: TextureBox, to: TextureBox) -> Result<()>;

    /// Frees the staging copies of the texels written so far, if the backend holds any and may wait for the GPU.
    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()>;

    /// Fills a texture's first level from what is drawn in its place: its samples, or the host's texture that it mirrors.
    ///
    /// Caller: decides when this is needed. No other method resolves.
    fn resolve(&mut self, texture: TextureId) -> Result<()>;

    /// Makes all smaller levels from the first.
    ///
    /// Caller: decides when this is needed, and the texture is ours and was made with one level.
    /// Backend: refuses a format that the device cannot filter or draw to.
    fn generate_mipmaps(&mut self, texture: TextureId) -> Result<()>;

    /// Makes a target. If its textures have no texels yet, it can be drawn to only after [`resize_target`](Self::resize_target).
    ///
    /// Caller: there is at least one view. Each names a level and a layer that its texture has, and can be drawn to. All
    /// have one size and one number of samples and layers, and the number of outputs is within the limit.
    /// Backend: refuses layered views where it has none.
    fn create_target(&mut self, descriptor: TargetDescriptor) -> Result<TargetId>;

    /// Gives this size, and undefined texels, to those of a target's textures that have another.
    ///
    /// Caller: the views are whole 2D textures of one level, and the size is not zero and is within the limits.
    /// Backend: refuses a target whose images are the host's.
    fn resize_target(&mut self, target: TargetId, size: UVec2) -> Result<(), ResizeFailure>;

    /// Waits for the GPU, and reads texels into `bytes`.
    ///
    /// Caller: `bytes` are exactly as many as the read gives. Backend: fails where waiting is not allowed.
    fn read(&mut self, read: TextureRead, bytes: &mut [u8]) -> Result<()>;
}

/// A box of texels within one level. Its `z` counts faces, layers or slices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TexelBox {
    pub level: u32,
    pub origin: UVec3,
    pub size: UVec3,
}

impl TexelBox {
    /// All of a level that has this size.
    pub fn whole(level: u32, size: UVec3) -> Self {
        Self { level, origin: UVec3::ZERO, size }
    }
}

/// A box of texels, and the texture that it lies in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureBox {
    pub texture: TextureId,
    pub texels: TexelBox,
}

impl TextureBox {
    /// One of the box's layers, counted from its first.
    pub fn layer(self, index: u32) -> Subresource {
        Subresource { texture: self.texture, level: self.texels.level, layer: Some(self.texels.origin.z + index) }
    }
}

/// Which texels [`Textures::write_texture`] writes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TextureWrite {
    /// All of the first level. The texture takes this size, whose `z` is its depth or its number of layers or faces.
    Whole(UVec3),
    Part(TexelBox),
}

impl TextureWrite {
    pub fn texels(self) -> TexelBox {
        match self {
            Self::Whole(size) => TexelBox::whole(0, size),
            Self::Part(texels) => texels,
        }
    }
}

/// The part of a texture that a pass draws to: one level, and one or all of its layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Subresource {
    pub texture: TextureId,
    /// The mipmap level, where 0 is the largest.
    pub level: u32,
    /// A face, a layer or a slice. It is 0 for a 2D texture. Without one, `gl_Layer` chooses among them all.
    pub layer: Option<u32>,
}

impl Subresource {
    /// The first level of a 2D texture.
    pub fn whole(texture: TextureId) -> Self {
        Self { texture, level: 0, layer: Some(0) }
    }

    pub fn lies_in(self, texture: TextureId, levels: Levels) -> bool {
        self.texture == texture && levels.contains(self.level)
    }
}

/// The views that make a target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TargetDescriptor<'a> {
    /// The view for each `layout(location = i) out`.
    pub colors: &'a [Subresource],
    pub depth: Option<Subresource>,
}

impl TargetDescriptor<'_> {
    /// The colour outputs, then the depth buffer.
    pub fn views(&self) -> Vec<Subresource> {
        self.colors.iter().copied().chain(self.depth).collect()
    }
}

/// Why a target was not resized, and what became of it.
pub(crate) struct ResizeFailure {
    pub error: Error,
    /// If not, the target has its old size and texels. An OpenGL driver may drop those before it finds no memory.
    pub has_lost_texels: bool,
}
