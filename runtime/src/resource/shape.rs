//! The shapes of textures, and the types of GLSL that read them.

use glam::UVec3;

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
    /// Cube maps. Each six layers are the faces of one.
    CubeArray,
    /// The samples of a picture. Only a sampler has this shape, and its texture is a `D2` one.
    D2Multisample,
    /// One long row of texels, which are fetched and never filtered.
    Buffer,
    /// A picture from a video decoder or a camera, which only GLES can sample.
    External,
}

impl Dimension {
    /// Whether a texture has faces, layers or slices.
    pub(crate) fn has_layers(self) -> bool {
        matches!(self, Self::D3 | Self::Cube | Self::D2Array | Self::CubeArray)
    }

    /// The size of one level of a texture of this size. Its `z` counts the faces, layers or slices.
    pub(crate) fn level_size(self, size: UVec3, level: u32) -> UVec3 {
        let halved = size.map(|side| side.checked_shr(level).unwrap_or(0).max(side.min(1)));
        if self == Self::D3 { halved } else { halved.with_z(size.z) }
    }

    /// How many levels a texture of this size has if the last is one texel.
    pub(crate) fn most_levels(self, size: UVec3) -> u32 {
        let longest = if self == Self::D3 { size.max_element() } else { size.x.max(size.y) };
        longest.max(1).ilog2() + 1
    }
}

/// What a sampler returns, or what an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sampled {
    /// Floats.
    Float,
    /// Signed integers.
    Int,
    /// Unsigned integers.
    Uint,
    /// 1 where the reference passes the sampler's comparison with the stored depth, else 0.
    Shadow,
    /// Floats, which are loaded and stored through an image.
    FloatImage,
    /// Signed integers, through an image.
    IntImage,
    /// Unsigned integers, through an image.
    UintImage,
}

/// A GLSL sampler or image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerType(pub Dimension, pub Sampled);

/// The names of one shape's types, in the order of [`Sampled`].
macro_rules! names {
    ($shape:literal) => {
        [
            concat!("sampler", $shape),
            concat!("isampler", $shape),
            concat!("usampler", $shape),
            concat!("sampler", $shape, "Shadow"),
            concat!("image", $shape),
            concat!("iimage", $shape),
            concat!("uimage", $shape),
        ]
    };
}

impl SamplerType {
    /// Its name in GLSL.
    pub const fn glsl(self) -> &'static str {
        let by_sampled = match self.0 {
            Dimension::D2 => names!("2D"),
            Dimension::D3 => names!("3D"),
            Dimension::Cube => names!("Cube"),
            Dimension::D2Array => names!("2DArray"),
            Dimension::CubeArray => names!("CubeArray"),
            Dimension::D2Multisample => names!("2DMS"),
            Dimension::Buffer => names!("Buffer"),
            Dimension::External => names!("ExternalOES"),
        };
        by_sampled[self.1 as usize]
    }

    /// Whether it is an image, which a shader may write, and not a sampler.
    pub const fn is_image(self) -> bool {
        matches!(self.1, Sampled::FloatImage | Sampled::IntImage | Sampled::UintImage)
    }

    /// The kind of number that its texture holds, as `Format::sampled` gives it.
    pub(crate) const fn numbers(self) -> Sampled {
        match self.1 {
            Sampled::Float | Sampled::Shadow | Sampled::FloatImage => Sampled::Float,
            Sampled::Int | Sampled::IntImage => Sampled::Int,
            Sampled::Uint | Sampled::UintImage => Sampled::Uint,
        }
    }

    /// Every type that a field can feed.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        use {Dimension::*, Sampled::*};
        let with_every_kind = [D2, D3, Cube, D2Array, CubeArray, Buffer].into_iter().flat_map(|dimension| {
            [Float, Int, Uint, FloatImage, IntImage, UintImage].map(|sampled| Self(dimension, sampled))
        });
        let shadows = [D2, Cube, D2Array, CubeArray].map(|dimension| Self(dimension, Shadow));
        with_every_kind.chain(shadows).chain([Self(D2Multisample, Float), Self(External, Float)])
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
    marker!(CubeArray, UVec2, cubes_extent, |extent: UVec3| UVec2::new(extent.x, extent.z / 6));
    marker!(D2Multisample, UVec2, |size: UVec2| size.extend(1), UVec3::truncate);
    marker!(Buffer, u32, |length| UVec3::new(length, 1, 1), |extent: UVec3| extent.x);
    marker!(External, UVec2, |size: UVec2| size.extend(1), UVec3::truncate);
    marker!(Float Int Uint Shadow FloatImage IntImage UintImage);

    /// The size of a cube array is its side, and then its number of cubes.
    fn cubes_extent(size: UVec2) -> UVec3 {
        UVec3::new(size.x, size.x, size.y.saturating_mul(6))
    }
}
