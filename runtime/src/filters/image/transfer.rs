use crate::{Sampler2D, Uniforms};

/// Converts between sRGB-encoded values and linear light, where no `Srgba8` texture or target does it: for a 16-bit
/// PNG, or a canvas.
#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
#[shader(fragment = "src/filters/image/transfer.frag")]
pub struct Transfer {
    /// The picture.
    pub source: Sampler2D,
    /// Which way.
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
