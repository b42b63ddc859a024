//! Filters that reuse earlier frames.
//!
//! Each is a [`Temporal`] over a [`Technique`]. Its passes see the [`Frame`] through a [`Reprojection`], keep their
//! history in a [`PingPong`], and show it with [`Present`].

mod accumulate;
mod debug;
mod denoise;
mod filter;
mod frame;
mod frameless;
mod motion_blur;
mod ping_pong;
mod present;
mod reprojection;
mod taa;
mod upscale;

pub use debug::DebugViews;
pub use denoise::{Denoise, DenoisePasses, DenoiseSettings, DenoiseSettingsSetters};
pub use filter::{Technique, Temporal};
pub use frame::Frame;
pub use frameless::{Frameless, FramelessSettings};
pub use motion_blur::{MotionBlur, MotionBlurPasses, MotionBlurSettings, MotionBlurSettingsSetters};
pub use ping_pong::{PingPong, Scratch};
pub use present::Present;
pub use reprojection::Reprojection;
pub use taa::{Taa, TaaPasses, TaaQuality, TaaSettings, TaaSettingsSetters};
pub use upscale::{Upscale, UpscalePasses, UpscaleSettings, UpscaleSettingsSetters};
