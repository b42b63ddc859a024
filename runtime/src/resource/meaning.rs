//! What the numbers of a texture stand for.

/// What the numbers that a shader samples from a texture stand for.
///
/// Filters, chains and `save` convert colour by it. Alpha is never converted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Meaning {
    /// Numbers that are never converted: normals, heights, masks, or colour that nobody has declared.
    #[default]
    Unknown,
    /// Linear light, with the primaries of sRGB.
    Linear,
    /// Colour that is encoded by the sRGB curve, as a PNG or a JPEG holds it.
    Encoded,
}

impl Meaning {
    /// Whether the numbers are colour, and so can be converted.
    pub fn is_known(self) -> bool {
        self != Self::Unknown
    }

    /// Whether numbers of this meaning must change to have the other.
    pub(crate) fn differs_from(self, other: Self) -> bool {
        self.is_known() && other.is_known() && self != other
    }
}
