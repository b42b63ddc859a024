//! The filter that applies or undoes the sRGB curve.

use crate::{
    resource::{Meaning, Sampler2D},
    uniform::Uniforms,
};

/// Converts between sRGB-encoded colour and linear light. A picture that has that meaning already is left as it is.
///
/// Colour of a known meaning is converted wherever it needs to be. This is for numbers of unknown meaning, such as a
/// scene that you drew, and for choosing what a float target gets.
#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
#[shader(fragment = "src/filters/image/transfer.frag", allow_compute)]
pub struct Transfer {
    /// The picture.
    #[uniform(converts_to = self.direction.result())]
    pub source: Sampler2D,
    /// Whether to encode or to decode.
    pub direction: Direction,
}

/// The way that [`Transfer`] converts.
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// From linear light to sRGB.
    #[default]
    Encode,
    /// From sRGB to linear light.
    Decode,
}

impl Direction {
    /// The meaning that the picture has afterwards.
    fn result(self) -> Meaning {
        match self {
            Self::Encode => Meaning::Encoded,
            Self::Decode => Meaning::Linear,
        }
    }
}
