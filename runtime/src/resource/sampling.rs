//! The ways to read a texture: filtering, wrapping and comparing.

use super::{Compare, Sampled, SamplerType};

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
    /// One colour. The axes of a sampler that have a border must agree on it, and its texture must not hold integers.
    Border(Border),
}

/// The colour outside a texture. A shadow sampler takes its red as the depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Border {
    /// All four channels are 0.
    Transparent,
    /// Alpha is 1, and the rest are 0.
    Black,
    /// All four channels are 1.
    White,
}

/// How a sampler reads. The default is linear and clamped, without mipmaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Between texels.
    pub filter: Filter,
    /// Along x, y and z.
    pub wrap: [Wrap; 3],
    /// Between mipmaps, which are then made for you and kept current, unless the texture has levels of its own.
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

    /// The border of each axis that has one.
    pub(crate) fn borders(self) -> impl Iterator<Item = Border> {
        self.wrap.into_iter().filter_map(|wrap| if let Wrap::Border(border) = wrap { Some(border) } else { None })
    }
}

/// All that a sampler says about how it reads.
///
/// The settings beside [`Sampling`] are not fields of it, so that a program can go on writing that struct out in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SamplerState {
    pub sampling: Sampling,
    /// It is at least 1, which turns it off.
    pub anisotropy: u8,
    /// Only a shadow sampler compares.
    pub compare: Compare,
    /// Whether a borrowed OpenGL texture is read by its own parameters, in place of all the above.
    pub uses_host_parameters: bool,
}

impl Default for SamplerState {
    fn default() -> Self {
        Sampling::default().into()
    }
}

impl From<Sampling> for SamplerState {
    fn from(sampling: Sampling) -> Self {
        Self { sampling, anisotropy: 1, compare: Compare::LessOrEqual, uses_host_parameters: false }
    }
}

/// All that a backend makes a sampler object of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SamplerKey {
    pub sampling: Sampling,
    /// It is within the device's limit.
    pub anisotropy: u8,
    /// The comparison of a shadow sampler. Any other has none.
    pub compare: Option<Compare>,
}

impl SamplerKey {
    /// The key for a GLSL sampler of type `ty`. A texture that the device cannot filter is read as nearest, except that
    /// comparisons can always be filtered.
    pub fn new(state: SamplerState, ty: SamplerType, can_filter: bool, most_anisotropy: usize) -> Self {
        let mut sampling = state.sampling;
        let compare = (ty.1 == Sampled::Shadow).then_some(state.compare);
        if !can_filter && compare.is_none() {
            sampling.filter = Filter::Nearest;
            sampling.mipmaps = sampling.mipmaps.map(|_| Filter::Nearest);
        }
        // Drivers disagree on whether anisotropy turns a nearest filter into a linear one.
        let most_anisotropy = if sampling.filter == Filter::Linear { most_anisotropy.max(1) } else { 1 };
        let anisotropy = state.anisotropy.min(most_anisotropy.try_into().unwrap_or(u8::MAX));
        Self { sampling, anisotropy, compare }
    }
}
