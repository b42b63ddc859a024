//! Filters that reuse earlier frames.

mod frame;
mod ping_pong;
mod taa;

pub use frame::Frame;
pub use ping_pong::PingPong;
pub use taa::{Taa, TaaSettings, TaaSettingsSetters};
