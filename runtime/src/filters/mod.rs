//! The shipped filters. They use only what is public, so each is also an example.

mod chain;
mod temporal;

pub use chain::*;
pub use temporal::*;

/// For the prelude.
pub(crate) mod setters {
    pub use super::DenoiseSettingsSetters as _;
    pub use super::MotionBlurSettingsSetters as _;
    pub use super::TaaSettingsSetters as _;
    pub use super::UpscaleSettingsSetters as _;
}
