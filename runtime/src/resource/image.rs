//! Images: handles to one level of a texture, which a shader loads from and stores to.

use std::{fmt, marker::PhantomData};

use super::{AnySampler, Format, SamplerType, marker::*};

/// One level of a texture, for `imageLoad` and `imageStore`. It keeps the texture alive, and follows it through a resize.
///
/// The default is unset, and drawing with it is an error.
pub struct Image<S, R> {
    pub(crate) any: AnySampler,
    ty: PhantomData<(S, R)>,
}

macro_rules! aliases {
    ($($shape:ident $glsl:literal: $float:ident $int:ident $uint:ident,)*) => {$(
        #[doc = concat!("An `image", $glsl, "`.")]
        pub type $float = Image<$shape, FloatImage>;
        #[doc = concat!("An `iimage", $glsl, "`.")]
        pub type $int = Image<$shape, IntImage>;
        #[doc = concat!("A `uimage", $glsl, "`.")]
        pub type $uint = Image<$shape, UintImage>;
    )*};
}

aliases! {
    D2 "2D": Image2D IImage2D UImage2D,
    D3 "3D": Image3D IImage3D UImage3D,
    Cube "Cube": ImageCube IImageCube UImageCube,
    D2Array "2DArray": Image2DArray IImage2DArray UImage2DArray,
    CubeArray "CubeArray": ImageCubeArray IImageCubeArray UImageCubeArray,
    Buffer "Buffer": ImageBuffer IImageBuffer UImageBuffer,
}

impl<S: Shape, R> Image<S, R> {
    pub(crate) fn from_any(any: AnySampler) -> Self {
        Self { any, ty: PhantomData }
    }

    /// The present size of its level, unless the image is unset.
    pub fn size(&self) -> Option<S::Size> {
        self.any.size().map(S::size)
    }

    /// The texture's format, unless the image is unset.
    pub fn format(&self) -> Option<Format> {
        self.any.texture.as_ref().map(|texture| texture.format)
    }
}

impl<S: Shape> Image<S, FloatImage> {
    /// As an `iimage`, for a format of signed integers.
    pub fn signed(self) -> Image<S, IntImage> {
        Image::from_any(self.any)
    }

    /// As a `uimage`, for a format of unsigned integers.
    pub fn unsigned(self) -> Image<S, UintImage> {
        Image::from_any(self.any)
    }
}

impl<S: Shape, R> Default for Image<S, R> {
    fn default() -> Self {
        Self::from_any(AnySampler::default())
    }
}

impl<S: Shape, R> Clone for Image<S, R> {
    fn clone(&self) -> Self {
        Self::from_any(self.any.clone())
    }
}

impl<S, R> PartialEq for Image<S, R> {
    fn eq(&self, other: &Self) -> bool {
        self.any == other.any
    }
}

impl<S: Shape, R: Reads> fmt::Debug for Image<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.any.describe(SamplerType(S::DIMENSION, R::SAMPLED), f)
    }
}
