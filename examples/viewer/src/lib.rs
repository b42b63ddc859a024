//! A glTF viewer, written on uniformly's public API alone. [`Renderer::draw`] is the frame, and `passes` has its steps.

mod bounds;
mod camera;
pub mod model;
pub mod passes;
mod renderer;
mod scene;
mod targets;
pub mod ui;

pub use bounds::{Bounds, Frustum};
pub use camera::{Camera, View};
pub use renderer::{Antialiasing, Counters, Renderer, Settings};
pub use scene::Scene;
pub use targets::Shown;
