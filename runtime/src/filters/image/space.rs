use crate::Uniforms;

/// The values that a filter's formula is applied to.
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// The input is linear light. It is encoded as sRGB for the formula, as photo editors and browsers have it, and
    /// the result is decoded again.
    #[default]
    Srgb,
    /// The input as it is: for values that are already encoded, or to work on linear light.
    Input,
}
