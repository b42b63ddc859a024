//! A projection for each depth convention.

use uniformly::{
    Convention,
    glam::{
        Mat4,
        camera::rh::proj::{directx, opengl, vulkan},
    },
};

/// A projection with an aspect ratio of 1, and the convention that it follows.
pub struct Lens {
    pub name: &'static str,
    pub convention: Convention,
    pub projection: fn() -> Mat4,
}

/// The lenses that have a far plane have it at 50. The orthographic lenses have their near plane at the eye.
pub const LENSES: [Lens; 7] = [
    Lens { name: "opengl", convention: Convention::OPENGL, projection: || opengl::perspective(1.0, 1.0, 0.1, 50.0) },
    Lens {
        name: "zero-to-one",
        convention: Convention::ZERO_TO_ONE,
        projection: || directx::perspective(1.0, 1.0, 0.1, 50.0),
    },
    Lens {
        name: "reversed",
        convention: Convention::OPENGL.reversed(),
        projection: || opengl::perspective(1.0, 1.0, 50.0, 0.1),
    },
    Lens {
        name: "infinite",
        convention: Convention::ZERO_TO_ONE,
        projection: || directx::perspective_infinite(1.0, 1.0, 0.1),
    },
    Lens {
        name: "infinite-reversed-y-down",
        convention: Convention::VULKAN.reversed(),
        projection: || vulkan::perspective_infinite_reverse(1.0, 1.0, 0.1),
    },
    Lens {
        name: "orthographic",
        convention: Convention::OPENGL,
        projection: || opengl::orthographic(-1.5, 1.5, -1.5, 1.5, 0.0, 50.0),
    },
    Lens {
        name: "orthographic-reversed",
        convention: Convention::ZERO_TO_ONE.reversed(),
        projection: || directx::orthographic(-1.5, 1.5, -1.5, 1.5, 50.0, 0.0),
    },
];
