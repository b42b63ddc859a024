//! How clip space maps to a picture and its depth buffer.

use crate::Uniforms;

/// How your projection's clip space maps to the picture and its depth buffer.
///
/// It is also a uniform struct, declared by `#include <uniformly/frame_history.glsl>`.
#[derive(Uniforms, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convention {
    /// Depths 0 and 1 in the buffer are clip z of 0 and 1, not of -1 and 1. On OpenGL that takes `glClipControl`.
    pub zero_to_one: bool,
    /// Greater depth is nearer.
    pub reversed: bool,
    /// Clip +y points to where a texture's `v` is 0.
    pub y_down: bool,
}

impl Convention {
    /// Clip z from -1 to 1, and y up.
    pub const OPENGL: Self = Self { zero_to_one: false, reversed: false, y_down: false };
    /// Clip z from 0 to 1, and y up.
    pub const ZERO_TO_ONE: Self = Self { zero_to_one: true, ..Self::OPENGL };
    /// Clip z from 0 to 1, and y down.
    pub const VULKAN: Self = Self { y_down: true, ..Self::ZERO_TO_ONE };

    /// The same, with the near plane at depth 1.
    pub const fn reversed(self) -> Self {
        Self { reversed: true, ..self }
    }
}
