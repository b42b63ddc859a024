//! Samplers: handles to a texture, with the way to read it.

use std::{fmt, marker::PhantomData, sync::Arc};

use super::{Format, Meaning, TextureRecord};

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dimension {
    /// A picture.
    D2,
    /// A volume.
    D3,
    /// Six square faces: +x, -x, +y, -y, +z, -z.
    Cube,
    /// Layers of pictures.
    D2Array,
}

/// What a sampler returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampled {
    /// Floats.
    Float,
    /// Signed integers.
    Int,
    /// Unsigned integers.
    Uint,
    /// 1 where the reference is at most the stored depth, else 0.
    Shadow,
}

/// A GLSL sampler type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerType(pub Dimension, pub Sampled);

impl SamplerType {
    /// Its name in GLSL.
    pub const fn glsl(self) -> &'static str {
        let by_sampled = match self.0 {
            Dimension::D2 => ["sampler2D", "isampler2D", "usampler2D", "sampler2DShadow"],
            Dimension::D3 => ["sampler3D", "isampler3D", "usampler3D", "sampler3DShadow"],
            Dimension::Cube => ["samplerCube", "isamplerCube", "usamplerCube", "samplerCubeShadow"],
            Dimension::D2Array => ["sampler2DArray", "isampler2DArray", "usampler2DArray", "sampler2DArrayShadow"],
        };
        by_sampled[self.1 as usize]
    }
}

/// How to choose between neighbouring texels or mipmaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Take the nearest.
    Nearest,
    /// Blend. A format that the device cannot filter is read as with `Nearest`.
    #[default]
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// Its edge.
    #[default]
    Clamp,
    /// Copies.
    Repeat,
    /// Copies, every other one mirrored.
    Mirror,
}

/// How a sampler reads. The default is linear and clamped, without mipmaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Between texels.
    pub filter: Filter,
    /// Along x, y and z.
    pub wrap: [Wrap; 3],
    /// Between mipmaps, which are then made for you and kept current.
    pub mipmaps: Option<Filter>,
}

impl Sampling {
    /// Linear and clamped.
    pub const LINEAR: Self = Self { filter: Filter::Linear, wrap: [Wrap::Clamp; 3], mipmaps: None };
    /// Nearest and clamped.
    pub const NEAREST: Self = Self { filter: Filter::Nearest, ..Self::LINEAR };
    /// Linear within and between mipmaps, and clamped.
    pub const TRILINEAR: Self = Self { mipmaps: Some(Filter::Linear), ..Self::LINEAR };

    /// The same, with `wrap` on every axis.
    pub const fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap: [wrap; 3], ..self }
    }
}

/// All that a backend makes a sampler object of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SamplerKey {
    pub sampling: Sampling,
    /// Whether it compares depths, as a shadow sampler does.
    pub compares: bool,
}

impl SamplerKey {
    /// The key for a GLSL sampler of type `ty`. A texture that the device cannot filter is read as nearest, except that
    /// comparisons can always be filtered.
    pub fn new(mut sampling: Sampling, ty: Option<SamplerType>, can_filter: bool) -> Self {
        let compares = matches!(ty, Some(SamplerType(_, Sampled::Shadow)));
        if !can_filter && !compares {
            sampling.filter = Filter::Nearest;
            sampling.mipmaps = sampling.mipmaps.map(|_| Filter::Nearest);
        }
        Self { sampling, compares }
    }
}

/// The types that tell samplers and textures apart at compile time.
pub mod marker {
    use glam::{UVec2, UVec3};

    use super::{Dimension, Sampled};

    mod private {
        pub trait Sealed: Copy + Send + Sync + 'static {}
    }

    /// A [`Dimension`] as a type.
    pub trait Shape: private::Sealed {
        /// The dimension.
        const DIMENSION: Dimension;
        /// How a size is given.
        type Size: Copy;
        /// The size as width, height, and depth, layers or faces.
        fn extent(size: Self::Size) -> UVec3;
        /// The reverse of [`extent`](Self::extent).
        fn size(extent: UVec3) -> Self::Size;
    }

    /// A [`Sampled`] as a type.
    pub trait Reads: private::Sealed {
        /// What is read.
        const SAMPLED: Sampled;
    }

    macro_rules! marker {
        ($name:ident: $role:ident { $($item:item)* }) => {
            #[doc = concat!("See [`", stringify!($role), "`].")]
            #[derive(Clone, Copy, Debug)]
            pub enum $name {}
            impl private::Sealed for $name {}
            impl $role for $name { $($item)* }
        };
        ($name:ident, $size:ty, $extent:expr, $back:expr) => {
            marker!($name: Shape {
                const DIMENSION: Dimension = Dimension::$name;
                type Size = $size;
                fn extent(size: $size) -> UVec3 { $extent(size) }
                fn size(extent: UVec3) -> $size { $back(extent) }
            });
        };
        ($($name:ident)*) => { $(marker!($name: Reads { const SAMPLED: Sampled = Sampled::$name; });)* };
    }

    marker!(D2, UVec2, |size: UVec2| size.extend(1), UVec3::truncate);
    marker!(D3, UVec3, UVec3::from, UVec3::from);
    marker!(Cube, u32, |side| UVec3::new(side, side, 6), |extent: UVec3| extent.x);
    marker!(D2Array, UVec3, UVec3::from, UVec3::from);
    marker!(Float Int Uint Shadow);
}

use marker::*;

/// A sampler of any type, as a [`Setting`](crate::Setting) holds it.
#[derive(Clone, Debug, Default)]
pub struct AnySampler {
    pub(crate) texture: Option<Arc<TextureRecord>>,
    pub(crate) sampling: Sampling,
}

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
}

impl<S: Shape, R> Sampler<S, R> {
    pub(crate) fn from_any(any: AnySampler) -> Self {
        Self { any, ty: PhantomData }
    }

    /// The texture's size now, unless the sampler is unset.
    pub fn size(&self) -> Option<S::Size> {
        self.any.texture.as_ref().map(|texture| S::size(texture.size()))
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
        self.any.sampling
    }

    /// The same texture, read another way.
    pub fn with(mut self, sampling: Sampling) -> Self {
        self.any.sampling = sampling;
        self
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
        let key = |any: &AnySampler| (any.texture.as_ref().map(Arc::as_ptr), any.sampling);
        key(self) == key(other)
    }
}

impl<S: Shape, R: Reads> fmt::Debug for Sampler<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let glsl = SamplerType(S::DIMENSION, R::SAMPLED).glsl();
        match &self.any.texture {
            Some(texture) => write!(f, "{glsl}({:?} {})", texture.format, texture.size()),
            None => write!(f, "{glsl}(unset)"),
        }
    }
}
