//! A setter reaches as far as its field.

use uniformly::{Block, Shader};

/// Declares the structs.
pub mod filters {
    /// A field of each visibility.
    #[derive(uniformly::Uniforms)]
    pub struct Blur {
        /// Shares its name with a field of `Sharpen`.
        pub radius: f32,
        pub(crate) in_crate: f32,
        pub(super) in_parent: f32,
        pub(in crate::setters) in_path: f32,
        private: f32,
    }

    /// Shares a setter's name with `Blur`.
    #[derive(uniformly::Uniforms)]
    pub struct Sharpen {
        /// Of another type.
        pub radius: i32,
    }

    /// Sets what only this module can.
    pub fn reset(blur: &mut uniformly::Shader<Blur>) {
        blur.set_private(0.0);
    }
}

#[allow(clippy::wildcard_imports)]
use filters::*;

/// Sets through each holder.
pub fn set(mut blur: Shader<Blur>, sharpen: &mut Shader<Sharpen>, block: &Block<Blur>) {
    blur.set_radius(blur.radius + 1.0);
    blur.set_in_crate(1.0);
    blur.set_in_parent(1.0);
    blur.set_in_path(1.0);
    blur.remote().set_radius(1.0);
    sharpen.set_radius(sharpen.radius + 1);
    sharpen.set_radius(2);
    block.set_radius(1.0);
}
