//! Samplers: handles to a texture, with the way to read it.

use std::{fmt, marker::PhantomData, sync::Arc};

use glam::UVec3;

use super::{Compare, Format, Meaning, SamplerState, SamplerType, Sampling, Selection, TextureRecord, marker::*};

/// A sampler or an image of any type, as a [`Setting`](crate::Setting) holds it.
#[derive(Clone, Debug, Default)]
pub struct AnySampler {
    pub(crate) texture: Option<Arc<TextureRecord>>,
    pub(crate) selection: Selection,
    pub(crate) state: SamplerState,
}

impl AnySampler {
    /// The size of the first level that it reads.
    pub(super) fn size(&self) -> Option<UVec3> {
        self.texture.as_ref().map(|texture| texture.level_size(self.selection.first_level()))
    }

    pub(super) fn describe(&self, ty: SamplerType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let glsl = ty.glsl();
        match self.texture.as_ref().zip(self.size()) {
            Some((texture, size)) => write!(f, "{glsl}({:?} {size})", texture.format),
            None => write!(f, "{glsl}(unset)"),
        }
    }
}

/// Why a sampler that the user did pass may be unset, for an error.
#[cfg(feature = "chain")]
pub(crate) const WHY_UNSET: &str = "a target gives an unset sampler for an output or a depth buffer that it was not made \
    with (see `Target::with`), and so does a window or a borrowed framebuffer (borrow its texture instead)";

/// A texture and the way to read it. It keeps the texture alive, and follows it through a resize.
///
/// The default is unset: drawing with it is an error, unless the field is `optional`, and then it reads as black.
pub struct Sampler<S, R> {
    pub(crate) any: AnySampler,
    ty: PhantomData<(S, R)>,
}

macro_rules! aliases {
    ($($alias:ident $glsl:literal $shape:ident $reads:ident,)*) => {
        $(#[doc = concat!("A `", $glsl, "`.")] pub type $alias = Sampler<$shape, $reads>;)*
    };
}

aliases! {
    Sampler2D "sampler2D" D2 Float,
    Sampler3D "sampler3D" D3 Float,
    SamplerCube "samplerCube" Cube Float,
    Sampler2DArray "sampler2DArray" D2Array Float,
    Sampler2DShadow "sampler2DShadow" D2 Shadow,
    SamplerCubeShadow "samplerCubeShadow" Cube Shadow,
    Sampler2DArrayShadow "sampler2DArrayShadow" D2Array Shadow,
    ISampler2D "isampler2D" D2 Int,
    ISampler3D "isampler3D" D3 Int,
    ISamplerCube "isamplerCube" Cube Int,
    ISampler2DArray "isampler2DArray" D2Array Int,
    USampler2D "usampler2D" D2 Uint,
    USampler3D "usampler3D" D3 Uint,
    USamplerCube "usamplerCube" Cube Uint,
    USampler2DArray "usampler2DArray" D2Array Uint,
    SamplerCubeArray "samplerCubeArray" CubeArray Float,
    SamplerCubeArrayShadow "samplerCubeArrayShadow" CubeArray Shadow,
    ISamplerCubeArray "isamplerCubeArray" CubeArray Int,
    USamplerCubeArray "usamplerCubeArray" CubeArray Uint,
    SamplerBuffer "samplerBuffer" Buffer Float,
    ISamplerBuffer "isamplerBuffer" Buffer Int,
    USamplerBuffer "usamplerBuffer" Buffer Uint,
    Sampler2DMS "sampler2DMS" D2Multisample Float,
    SamplerExternalOES "samplerExternalOES" External Float,
}

impl<S: Shape, R> Sampler<S, R> {
    pub(crate) fn from_any(any: AnySampler) -> Self {
        Self { any, ty: PhantomData }
    }

    /// The present size of the first level that it reads, unless the sampler is unset.
    pub fn size(&self) -> Option<S::Size> {
        self.any.size().map(S::size)
    }

    /// The texture's format, unless the sampler is unset.
    pub fn format(&self) -> Option<Format> {
        self.any.texture.as_ref().map(|texture| texture.format)
    }

    /// What the numbers that it reads stand for. That of an unset sampler is unknown.
    pub fn meaning(&self) -> Meaning {
        self.any.texture.as_ref().map_or(Meaning::Unknown, |texture| texture.meaning())
    }

    /// How it reads.
    pub fn sampling(&self) -> Sampling {
        self.any.state.sampling
    }

    /// The same texture, read another way.
    pub fn with(mut self, sampling: Sampling) -> Self {
        self.any.state.sampling = sampling;
        self
    }

    /// The same, with up to this many taps along a surface that is seen at a slant. The default of 1 takes no extra ones.
    ///
    /// It needs a linear filter, and is held to the device's `Limits::anisotropy`.
    pub fn anisotropy(mut self, taps: u8) -> Self {
        self.any.state.anisotropy = taps.max(1);
        self
    }

    /// The same, read by the filter, wrap and comparison that the host has set on its OpenGL texture.
    ///
    /// Drawing with it is an error unless the texture is borrowed from OpenGL, with its bottom row first.
    pub fn host_parameters(mut self) -> Self {
        self.any.state.uses_host_parameters = true;
        self
    }

    /// The same texture, read as `other` reads its own.
    pub(crate) fn read_like(mut self, other: &Self) -> Self {
        self.any.state = other.any.state;
        self
    }
}

impl<S: Shape> Sampler<S, Shadow> {
    /// The same, giving 1 where the reference passes this comparison with the stored depth. The default is `LessOrEqual`.
    pub fn compare(mut self, compare: Compare) -> Self {
        self.any.state.compare = compare;
        self
    }
}

impl Sampler2D {
    /// As a `sampler2DMS`, which fetches the unresolved samples of a target that has several.
    pub fn multisampled(self) -> Sampler2DMS {
        Sampler::from_any(self.any)
    }
}

impl<S: Shape> Sampler<S, Float> {
    /// As a shadow sampler, for a depth format.
    pub fn shadow(self) -> Sampler<S, Shadow> {
        Sampler::from_any(self.any)
    }

    /// As an `isampler`, for a format of signed integers.
    pub fn signed(self) -> Sampler<S, Int> {
        Sampler::from_any(self.any)
    }

    /// As a `usampler`, for a format of unsigned integers.
    pub fn unsigned(self) -> Sampler<S, Uint> {
        Sampler::from_any(self.any)
    }
}

impl<S: Shape, R> Default for Sampler<S, R> {
    fn default() -> Self {
        Self::from_any(AnySampler::default())
    }
}

impl<S: Shape, R> Clone for Sampler<S, R> {
    fn clone(&self) -> Self {
        Self::from_any(self.any.clone())
    }
}

impl<S, R> PartialEq for Sampler<S, R> {
    fn eq(&self, other: &Self) -> bool {
        self.any == other.any
    }
}

impl PartialEq for AnySampler {
    fn eq(&self, other: &Self) -> bool {
        let key = |any: &AnySampler| (any.texture.as_ref().map(Arc::as_ptr), any.selection, any.state);
        key(self) == key(other)
    }
}

impl<S: Shape, R: Reads> fmt::Debug for Sampler<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.any.describe(SamplerType(S::DIMENSION, R::SAMPLED), f)
    }
}
