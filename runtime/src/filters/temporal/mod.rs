//! Filters that reuse earlier frames.
//!
//! Each is a [`Staged`](crate::Staged) whose [`Technique`](crate::Technique) reads a [`Frame`](crate::Frame). Its shaders see the frame
//! through a [`Reprojection`], keep their history in a [`PingPong`], and show it with [`Present`](crate::Present). The
//! targets that are needed only within a frame come from the pool of the [`ChainContext`](crate::ChainContext).
//!
//! A later release may add fields to the settings, so end a struct literal with `..Default::default()`.

mod accumulate;
mod debug;
mod denoise;
mod frameless;
mod motion_blur;
mod ping_pong;
mod reactive_mask;
mod reprojection;
mod sharpen;
mod taa;
mod upscale;

pub use debug::DebugViews;
pub use denoise::{Denoise, DenoisePasses, DenoiseSettings, DenoiseSettingsSetters};
pub use frameless::{Frameless, FramelessSettings};
pub use motion_blur::{MotionBlur, MotionBlurPasses, MotionBlurSettings, MotionBlurSettingsSetters};
pub use ping_pong::PingPong;
pub use reactive_mask::{ReactiveMask, ReactiveMaskSetters};
pub use reprojection::Reprojection;
pub use taa::{Taa, TaaPasses, TaaQuality, TaaSettings, TaaSettingsSetters};
pub use upscale::{Upscale, UpscalePasses, UpscaleSettings, UpscaleSettingsSetters};

/// What the repository's tuner needs. It is no part of the API.
#[doc(hidden)]
pub mod tuning {
    pub use super::accumulate::{Accumulator, Tuning};
}
