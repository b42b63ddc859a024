//! The shipped filters, and the chain that runs them.

mod chain;
pub mod image;
mod temporal;

pub use chain::*;
pub use temporal::*;

/// For the prelude.
pub(crate) mod setters {
    pub use super::DenoiseSettingsSetters as _;
    pub use super::MotionBlurSettingsSetters as _;
    pub use super::TaaSettingsSetters as _;
    pub use super::UpscaleSettingsSetters as _;
    pub use super::image::{
        BlendSetters as _, BloomSetters as _, ColorMatrixSetters as _, ContrastSetters as _, CropResizeSetters as _,
        ExposureSetters as _, GaussianBlurSetters as _, HueSetters as _, LevelsSetters as _, LutSetters as _,
        OpacitySetters as _, SaturationSetters as _, SharpenSetters as _, ToneMapSetters as _, TransferSetters as _,
        VignetteSetters as _, WhiteBalanceSetters as _,
    };
}
