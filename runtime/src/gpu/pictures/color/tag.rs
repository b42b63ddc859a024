//! What a file says about its colour space.

use moxcms::{CicpColorPrimaries, CicpProfile, ColorPrimaries, MatrixCoefficients, TransferCharacteristics};

use super::Primaries;

/// A file's statement of its colour space, as the decoder found it.
pub enum ColorTag {
    /// The file says nothing. Floats are then linear light, and integers are sRGB.
    Untagged,
    /// The bytes of an ICC profile.
    Icc(Vec<u8>),
    /// The code points of ITU-T H.273, which a PNG's `cICP` holds.
    CodePoints(CicpProfile),
    /// A PNG's `cHRM` and `gAMA`, or an EXR's `chromaticities`.
    Chromaticities {
        primaries: Primaries,
        /// Light is the stored number to this power. `None` stands for the sRGB curve.
        exponent: Option<f32>,
    },
}

impl ColorTag {
    /// Adobe RGB (1998).
    pub const ADOBE_RGB: Self = Self::Chromaticities { primaries: Primaries::ADOBE_RGB, exponent: Some(563.0 / 256.0) };

    /// The tag of a file whose only way to state its colour space is an ICC profile.
    pub fn from_profile(profile: Option<Vec<u8>>) -> Self {
        profile.map_or(Self::Untagged, Self::Icc)
    }

    /// Returns `None` if the code points leave the colour space unspecified.
    pub fn from_code_points(chunk: png::CodingIndependentCodePoints) -> Option<Self> {
        let primaries = CicpColorPrimaries::try_from(chunk.color_primaries).ok()?;
        let transfer = TransferCharacteristics::try_from(chunk.transfer_function).ok()?;
        let is_specified = ColorPrimaries::try_from(primaries).is_ok()
            && !matches!(transfer, TransferCharacteristics::Reserved | TransferCharacteristics::Unspecified);
        is_specified.then_some(Self::CodePoints(CicpProfile {
            color_primaries: primaries,
            transfer_characteristics: transfer,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: chunk.is_video_full_range_image,
        }))
    }
}
