//! The choice of the values that a filter's formula is applied to.

use crate::{resource::Meaning, uniform::Uniforms};

/// The values that a filter's formula is applied to.
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// Colour that is encoded as sRGB, as photo editors and browsers have it. Numbers of unknown meaning are taken for
    /// linear light.
    #[default]
    Srgb,
    /// The numbers of the input as they are, whatever they mean.
    Input,
}

impl Space {
    /// The meaning that `space.glsl` needs its pictures to have.
    pub(super) fn expected(self) -> Meaning {
        match self {
            Self::Srgb => Meaning::Linear,
            Self::Input => Meaning::Unknown,
        }
    }
}
