//! The contract for textures, and for the targets that are made of their views.

use glam::{UVec2, UVec3};

use super::{Framebuffer, Viewport};
use crate::{
    error::{Error, Result},
    resource::{Dimension, Format, TargetId, TextureId},
};

pub(crate) trait Textures {
    /// Whether a target can have this format.
    fn can_draw_to(&self, format: Format) -> bool;

    /// Whether a sampler can blend texels of this format.
    fn can_filter(&self, format: Format) -> bool;

    /// Makes a texture that has no texels yet.
    ///
    /// Caller: a 3D texture has no depth format, and an attachment's format can be drawn to.
    /// Backend: refuses a format that the device lacks.
    fn create_texture(&mut self, descriptor: TextureDescriptor) -> Result<TextureId>;

    /// Gives a texture this size and undefined texels.
    ///
    /// Caller: the texture is ours, and the size is not zero and is within the limits.
    #[cfg(feature = "image")]
    fn allocate_texture(&mut self, texture: TextureId, size: UVec3) -> Result<()>;

    /// Writes texels to the first level. After a failure, OpenGL may have lost the old ones.
    ///
    /// It leaves every binding as it is, since a fallback texture is filled while the textures of a draw are being bound.
    ///
    /// Caller: `bytes` are exactly the tightly packed texels of the write, whose size is not zero and is within the
    /// limits. A region lies within a 2D texture. The size of an attachment or of a borrowed texture stays as it is.
    fn write_texture(&mut self, texture: TextureId, write: TextureWrite, bytes: &[u8]) -> Result<()>;

    /// Frees the staging copies of the texels written so far, if the backend holds any and may wait for the GPU.
    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()>;

    /// Fills a texture's first level from what is drawn in its place: the samples of its multisampled target, or the
    /// host's texture that it mirrors. The last draw of a target that has been freed is not lost.
    ///
    /// Caller: decides when this is needed. No other method resolves.
    fn resolve(&mut self, texture: TextureId) -> Result<()>;

    /// Makes all smaller levels from the first.
    ///
    /// Caller: decides when this is needed, and the texture is not the host's.
    /// Backend: refuses a format that the device cannot filter or draw to.
    fn generate_mipmaps(&mut self, texture: TextureId) -> Result<()>;

    /// Makes a target. If its textures have no texels yet, it can be drawn to only after [`resize_target`](Self::resize_target).
    ///
    /// Caller: there is at least one view. Each names a level and a layer that its texture has, all are of one size,
    /// and each texture was made as an attachment. The numbers of outputs and samples are within the limits. With
    /// several samples, the textures are new 2D ones that hold no integers.
    fn create_target(&mut self, descriptor: TargetDescriptor) -> Result<TargetId>;

    /// Gives a target and its textures this size, and undefined texels.
    ///
    /// Caller: the views are whole 2D textures, and the size is not zero and is within the limits.
    /// Backend: refuses a target whose images are the host's.
    fn resize_target(&mut self, target: TargetId, size: UVec2) -> Result<(), ResizeFailure>;

    /// Waits for the GPU, and reads `area` into `texels`, first row first. Each texel has four channels: the integers of
    /// an integer format, and otherwise the bits of floats.
    ///
    /// Caller: `format` is the source's, `area` lies within the source and is not empty, `texels` has one element for
    /// each of its pixels, and a texture has been resolved. Backend: fails where waiting is not allowed.
    fn read(&mut self, source: Readable, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()>;
}

/// What is fixed about a texture when it is made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureDescriptor {
    pub dimension: Dimension,
    pub format: Format,
    /// Whether a target may be made of it. Vulkan must know that before it makes the image.
    pub is_attachment: bool,
}

/// Which texels [`Textures::write_texture`] writes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TextureWrite {
    /// All of them. The texture takes this size, whose `z` is its depth or its number of layers or faces.
    Whole(UVec3),
    /// A rectangle of a 2D texture.
    Region(Viewport),
}

impl TextureWrite {
    pub fn origin(self) -> UVec2 {
        match self {
            Self::Whole(_) => UVec2::ZERO,
            Self::Region(region) => region.origin,
        }
    }

    pub fn size(self) -> UVec3 {
        match self {
            Self::Whole(size) => size,
            Self::Region(region) => region.size.extend(1),
        }
    }

    /// How many bytes the texels take when they are tightly packed.
    pub fn byte_count(self, format: Format) -> u64 {
        self.size().to_array().into_iter().fold(format.bytes() as u64, |bytes, side| bytes * u64::from(side))
    }
}

/// One 2D picture within a texture, which a pass can draw to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextureView {
    pub texture: TextureId,
    /// The mipmap level, where 0 is the largest.
    pub level: u32,
    /// The layer of an array or the face of a cube map. It is 0 for a 2D texture.
    pub layer: u32,
}

impl TextureView {
    /// The first level of a 2D texture.
    pub fn whole(texture: TextureId) -> Self {
        Self { texture, level: 0, layer: 0 }
    }
}

/// The views that make a target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TargetDescriptor<'a> {
    /// The view for each `layout(location = i) out`.
    pub colors: &'a [TextureView],
    pub depth: Option<TextureView>,
    /// With more than 1, draws go to samples that the backend keeps, and reach the views by [`Textures::resolve`].
    pub samples: u32,
}

impl TargetDescriptor<'_> {
    /// The colour outputs, then the depth buffer.
    pub fn views(&self) -> Vec<TextureView> {
        self.colors.iter().copied().chain(self.depth).collect()
    }
}

/// Why a target was not resized, and what became of it.
pub(crate) struct ResizeFailure {
    pub error: Error,
    /// If not, the target has its old size and texels. An OpenGL driver may drop those before it finds no memory.
    pub has_lost_texels: bool,
}

/// What [`Textures::read`] reads from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Readable {
    /// The first level of a 2D texture.
    Texture(TextureId),
    /// The window, or a framebuffer of the host's, whose textures we do not know.
    Framebuffer(Framebuffer),
}
