//! Scenes whose true picture is known, and the measures that compare a filter's output with it.
//!
//! A [`Clip`] is one [`Shot`] of one [`Scene`]. It draws frames as a renderer would, and references as none could
//! afford to. Time is counted in frames.

mod clip;
mod picture;
mod script;

pub use clip::{Clip, Regions, Rendered};
pub use picture::{Picture, Region, flicker, psnr};
pub use script::{EVENT, Scene, Shot};
